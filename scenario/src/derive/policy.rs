//! What derived cases need to know beyond a catalog.

use std::collections::HashMap;

use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::{ArgumentMode, ErrorCodes, Kind, Location, Tool};

/// The settings of a design that its catalog does not show.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// `arguments: lenient`.
    pub drops_unknown_keys: bool,
    /// `errorCodes: mcp`: a tool may refuse arguments with `isError`.
    pub refuses_by_result: bool,
    /// `discovery: search`: the list of tools is not the design's.
    pub searches: bool,
    /// `schemas`: nor are the input schemas in it.
    pub rewrites_schemas: bool,
    /// By tool, the strings that fill the path of its request.
    pub path_strings: HashMap<String, Vec<String>>,
    /// The APIs that no request may reach.
    pub stand_ins: Vec<String>,
}

impl Policy {
    /// For a server that the runner starts, and so can point at stand-ins.
    pub fn of(design: &Design) -> Self {
        let path_strings = |tool: &Tool| {
            let binding = design.bind(tool.handler.request()?, tool.input.as_ref());
            let fields = (binding.parameters.iter())
                .filter(|one| one.location == Location::Path && one.placement.style.is_none())
                .filter(|one| matches!(design.resolve(&one.field.ty), Kind::String))
                .map(|one| one.field.name.value.clone());
            Some((tool.name.value.clone(), fields.collect()))
        };
        Self {
            drops_unknown_keys: design.server.arguments == Some(ArgumentMode::Lenient),
            refuses_by_result: design.server.error_codes == Some(ErrorCodes::Mcp),
            searches: design.server.searches,
            rewrites_schemas: design.server.schemas.is_some(),
            path_strings: design.tools.iter().filter_map(path_strings).collect(),
            stand_ins: Vec::from_iter(design.apis.iter().map(|api| api.name.value.clone())),
        }
    }
}
