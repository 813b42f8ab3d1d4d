//! Lists a search, and two tools that call what it finds, in place of the catalogue.

mod excerpt;
mod search;

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use self::search::Searchable;
use super::Builder;
use super::call::{Handler, Operation};
use super::fault::Fault;
use super::listing::Listing;
use super::registry::{Registry, Tool};
use crate::base::{Error, ServerError};
use crate::search::{CALL_READ_ONLY_TOOL, CALL_TOOL, Candidate, Ranker, SEARCH_TOOLS};
use crate::value::{Field, Node, Shape};

/// How a model learns of a server's tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Discovery {
    /// `tools/list` has them all.
    #[default]
    List,
    /// `tools/list` has `search_tools`, `call_tool`, `call_read_only_tool` and the
    /// [pinned](Builder::pin_tools) tools. The others can still be called by name.
    Search,
}

#[derive(Default)]
pub(crate) struct Finder {
    pinned: Vec<String>,
    ranker: Option<Ranker>,
    /// Made by the first search, and again when tools have come or gone.
    searchable: Mutex<Option<Arc<Searchable>>>,
}

impl Builder {
    /// Picks how a model learns of the tools.
    pub fn discovery(mut self, discovery: Discovery) -> Self {
        self.settings.lists_all_tools = discovery == Discovery::List;
        self
    }

    /// Keeps these tools in the list under [`Discovery::Search`].
    pub fn pin_tools(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let pinned = &mut self.settings.finder.pinned;
        pinned.extend(names.into_iter().map(Into::into));
        self
    }

    /// Ranks the results of `search_tools` in your own way, such as by embeddings.
    ///
    /// `rank` gets the query, and every tool that the caller may see, in the built-in order. It
    /// gives the names of the matches, best first. If it fails, that is logged, and the built-in
    /// order is used.
    ///
    /// ```
    /// use mcp_gen_runtime::{Builder, Candidate};
    /// # fn similarity(query: &str, text: &str) -> f32 { 0.0 }
    ///
    /// fn by_meaning(server: Builder) -> Builder {
    ///     server.ranker(async |query, mut tools| {
    ///         let score = |tool: &Candidate| similarity(&query, tool.description());
    ///         tools.sort_by(|a, b| score(b).total_cmp(&score(a)));
    ///         Ok(tools.iter().map(|tool| tool.name().to_owned()).collect())
    ///     })
    /// }
    /// ```
    pub fn ranker<F>(
        mut self,
        rank: impl Fn(String, Vec<Candidate>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Vec<String>, Error>> + Send + 'static,
    {
        self.settings.finder.ranker = Some(Ranker::new(rank));
        self
    }
}

impl Finder {
    /// Marks the pinned tools and, unless all are listed, adds the three that stand for the rest.
    pub(super) fn install(
        &self,
        mut registry: Registry,
        lists_all: bool,
    ) -> Result<Registry, ServerError> {
        if let Some(name) =
            (self.pinned.iter()).find(|name| !registry.tools.get_mut().contains_key(*name))
        {
            return Err(ServerError::new(format!(
                "there is no tool {name:?} to pin"
            )));
        }
        if lists_all {
            return Ok(registry);
        }
        for tool in registry
            .tools
            .get_mut()
            .values_mut()
            .filter_map(Arc::get_mut)
        {
            let is_named = self.pinned.iter().any(|name| name == tool.operation.name());
            // A host shows a view, and lets a view make a call, only for a tool that it has listed.
            tool.is_pinned = is_named || view_settings(tool).is_some();
        }
        let server = registry.info.text("title").or(registry.info.text("name"));
        let tools = [
            search::tool(server.unwrap_or_default()),
            caller(
                CALL_TOOL,
                "Call a tool that search_tools found. If its readOnlyHint is true, use call_read_only_tool instead.",
                false,
            ),
            caller(
                CALL_READ_ONLY_TOOL,
                "Call a tool that search_tools found, and whose readOnlyHint is true. Any other is refused.",
                true,
            ),
        ];
        for (position, mut tool) in tools.into_iter().enumerate() {
            let name = tool.operation.name().to_owned();
            if registry.tool(&name).is_some() {
                return Err(ServerError::new(format!(
                    "a server that lists {SEARCH_TOOLS} cannot have a tool of its own named {name:?}; rename it"
                )));
            }
            (tool.is_pinned, tool.is_built_in) = (true, true);
            let tools = registry.tools.get_mut();
            tools.shift_insert(position, name, Arc::new(tool));
        }
        Ok(registry)
    }
}

impl Tool {
    /// Whether it may be called through `call_tool`, or through the caller that only reads.
    pub(crate) fn accept_forwarded(&self, only_reads: bool) -> Result<(), Fault> {
        let refusal = match (self.is_for_model(), only_reads && !self.read_only) {
            (false, _) => "is only for a view to call".to_owned(),
            (_, true) => format!("is not read-only; use {CALL_TOOL}"),
            _ => return Ok(()),
        };
        let name = self.operation.name();
        Err(Fault::invalid_params(format!(
            "The tool {name:?} {refusal}"
        )))
    }

    /// A tool that is only for a view is kept from the model by the host, which cannot look inside `call_tool`.
    fn is_for_model(&self) -> bool {
        let audience = view_settings(self).and_then(|view| view.get("visibility"));
        audience.is_none_or(|all| all.items().iter().any(|one| one.as_str() == Some("model")))
    }
}

fn view_settings(tool: &Tool) -> Option<&Node<'static>> {
    tool.listing.node.get("_meta")?.get("ui")
}

/// Dispatch turns a well-formed call of this into a call of the tool that it names. What is left
/// is refused here, and its arguments, which may be another tool's secrets, are kept out of logs.
fn caller(name: &'static str, description: &str, is_read_only: bool) -> Tool {
    static INPUT: Shape = Shape::object(&[
        Field::required("name", Shape::STRING),
        Field::optional("arguments", Shape::ANY.sensitive()),
    ]);
    let hints = match is_read_only {
        true => json!({"readOnlyHint": true}),
        false => json!({"readOnlyHint": false, "destructiveHint": true}),
    };
    let properties = json!({
        "name": {"type": "string", "description": "The tool's name."},
        "arguments": {
            "type": "object",
            "description": "The tool's arguments, as its inputSchema describes them.",
            "additionalProperties": true,
        },
    });
    let refuse = Handler::untyped(move |_, _| {
        let usage = format!(
            r#"{name} takes {{"name": …, "arguments": {{…}}}} with no other key, and cannot call itself or the other caller"#
        );
        Ok(Box::pin(std::future::ready(Err(Fault::invalid_params(
            usage,
        )
        .into()))))
    });
    let listing = listing(name, description, hints, properties, "name");
    Tool::new(Operation::new(name).input(&INPUT), listing, refuse)
}

fn listing(
    name: &str,
    description: &str,
    hints: Value,
    properties: Value,
    required: &str,
) -> Listing {
    let schema = json!({
        "type": "object",
        "properties": properties,
        "required": [required],
        "additionalProperties": false,
    });
    let tool = json!({"name": name, "description": description, "inputSchema": schema, "annotations": hints});
    let mut tool = Node::from(tool);
    // A model writes the keys in this order, and should choose the tool before its arguments.
    let schema = tool.get_mut("inputSchema");
    if let Some(Node::Object(fields)) = schema.and_then(|schema| schema.get_mut("properties")) {
        fields.sort_by_key(|field| field.key != required);
    }
    Listing::new(tool)
}
