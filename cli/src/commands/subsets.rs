//! A design's input schemas, as they are within a subset of JSON Schema.

use mcp_gen_codegen::{Catalog, Design};
use mcp_gen_dsl::diagnostic::Diagnostic;
use mcp_gen_dsl::model::{Host, Json, SchemaSubset};
use mcp_gen_values::Node;
use mcp_gen_values::subset::{Rewritten, Subset};

const TOOLS_NAMED: usize = 10;

/// The catalog, with the input schemas that the design's server publishes.
pub(super) fn published(design: &Design, catalog: &Catalog) -> Option<String> {
    let (subset, text) = (design.server.schemas?, catalog.to_json());
    let mut lists = Node::parse(&text, usize::MAX).ok()?;
    if let Some(Node::Array(tools)) = lists.get_mut("tools") {
        for schema in tools
            .iter_mut()
            .filter_map(|tool| tool.get_mut("inputSchema"))
        {
            *schema = rewrite(schema, subset).schema();
        }
    }
    serde_json::to_string_pretty(&lists).ok()
}

/// One warning for all the listed tools whose schemas are outside the host's subset.
pub(super) fn outside(design: &Design, catalog: &Catalog, host: &Host) -> Option<Diagnostic> {
    let subset = host
        .subset
        .filter(|it| design.server.schemas != Some(*it))?;
    let Some(Json::Array(listings)) = catalog.lists().get("tools") else {
        return None;
    };
    let tools = design.tools.iter().zip(listings);
    let tools = tools.filter(|(tool, _)| design.server.lists(&tool.name));
    let refused = Vec::from_iter(tools.filter_map(|(tool, listing)| {
        let mut schema = Node::from(listing.get("inputSchema")?.to_value());
        if let Some(own) = design.server.schemas {
            schema = rewrite(&schema, own).schema();
        }
        let obstacles = Vec::from_iter(rewrite(&schema, subset).obstacles().map(String::from));
        (!obstacles.is_empty()).then(|| (&tool.name, obstacles.join(", ")))
    }));
    let (first, _) = refused.first()?;
    let mode = if subset == SchemaSubset::Strict {
        " in strict mode"
    } else {
        ""
    };
    let (count, noun) = (
        refused.len(),
        if refused.len() == 1 { "tool" } else { "tools" },
    );
    let message = format!(
        "{}{mode} may refuse the input schema of {count} {noun}",
        host.title
    );
    let mut warning = Diagnostic::warning("schema-subset", message).at(first.span, "");
    for (name, obstacles) in refused.iter().take(TOOLS_NAMED) {
        warning = warning.note(format!("`{name}` has {obstacles}"));
    }
    Some(warning.help(format!("set `server: {{schemas: {}}}`", subset.as_str())))
}

fn rewrite(schema: &Node<'_>, subset: SchemaSubset) -> Rewritten {
    Rewritten::new(
        schema,
        match subset {
            SchemaSubset::Strict => Subset::OpenAi,
            SchemaSubset::Gemini => Subset::Gemini,
        },
    )
}
