//! The names of the typed client's methods.

use mcp_gen_dsl::model::{Prompt, Resource, Tool};
use mcp_gen_lowering::naming::{Case, NameRequest, assign_names};
use proc_macro2::Ident;

use super::Plan;

/// What the client has anyway.
const OWN_METHODS: &[&str] = &["clone", "connect", "from", "into", "untyped"];

/// What one method of the client asks for.
#[derive(Clone, Copy)]
pub(crate) enum Request<'d> {
    Tool(&'d Tool),
    Resource(&'d Resource),
    Prompt(&'d Prompt),
}

impl<'d> Plan<'d> {
    /// In the order of the design.
    pub(crate) fn client_methods(&self) -> Vec<(Ident, Request<'d>)> {
        let design = self.design;
        let tools = design.tools.iter().map(Request::Tool);
        let resources = design.resources.iter().filter(|it| it.extension.is_none());
        let resources = resources.map(Request::Resource);
        let prompts = design.prompts.iter().map(Request::Prompt);
        let requests: Vec<_> = tools.chain(resources).chain(prompts).collect();
        let names: Vec<_> = requests.iter().map(|request| request.name()).collect();
        let idents = assign_names(Case::Snake, &names, OWN_METHODS);
        idents.into_iter().zip(requests).collect()
    }
}

impl Request<'_> {
    fn name(self) -> NameRequest {
        match self {
            Self::Tool(tool) => NameRequest::written(&tool.name),
            Self::Resource(Resource { name, .. }) => {
                NameRequest::derived(format!("read {name}"), &format!("resources.{name}"))
            }
            Self::Prompt(Prompt { name, .. }) => {
                NameRequest::derived(format!("{name} prompt"), &format!("prompts.{name}"))
            }
        }
    }
}
