//! The tool `search_tools`.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::excerpt::{Excerpts, within};
use super::{Finder, listing};
use crate::base::Error;
use crate::search::{Corpus, Document, SEARCH_TOOLS};
use crate::server::call::{Context, Handler, Operation, Output};
use crate::server::registry::{Registry, Tool};
use crate::value::{Field, Number, Rule, Shape, decode};

const LONGEST_QUERY: usize = 4096;
const USUAL_LIMIT: usize = 5;
const MOST_RESULTS: usize = 100;
/// About 6,000 tokens, unless the server limits its results otherwise.
const RESULT_BYTES: usize = 24_000;

#[derive(Deserialize)]
struct Input {
    query: String,
    limit: Option<usize>,
}

pub(super) fn tool(server: &str) -> Tool {
    static INPUT: Shape = Shape::object(&[
        Field::required(
            "query",
            Shape::STRING.rules(&[Rule::MaxLength(LONGEST_QUERY)]),
        ),
        Field::optional(
            "limit",
            Shape::USIZE.rules(&[Rule::Minimum(Number::Unsigned(1))]),
        ),
    ]);
    let description = format!(
        "Find the tools of {server}, most of which are not listed. Gives the best matches first, \
         each with its input schema; then use call_tool or call_read_only_tool. If none fits, try \
         other words. To see more of a tool that is marked shortened, search for its name with limit 1."
    );
    let properties = json!({
        "query": {
            "type": "string",
            "description": "An action and its object, such as \"list invoices\"; or a tool's name.",
            "maxLength": LONGEST_QUERY,
        },
        "limit": {
            "type": "integer",
            "description": format!("The most tools to give; {USUAL_LIMIT} by default."),
            "minimum": 1,
        },
    });
    let hints = json!({"readOnlyHint": true, "openWorldHint": false});
    let mut operation = Operation::new(SEARCH_TOOLS).input(&INPUT);
    (operation.is_untyped, operation.usual_result_bytes) = (true, Some(RESULT_BYTES));
    let handler = Handler::untyped(|context, input| {
        Ok(Box::pin(search(context.clone(), decode(&INPUT, input)?)))
    });
    let listing = listing(SEARCH_TOOLS, &description, hints, properties, "query");
    Tool::new(operation, listing, handler)
}

async fn search(context: Context, input: Input) -> Result<Output, Error> {
    let server = context.server();
    let (finder, view) = (&server.settings().finder, server.view(context.caller()));
    let searchable = finder.searchable(server.registry());
    let Searchable { tools, corpus } = &*searchable;
    let visible = Vec::from_iter(tools.iter().map(|one| view.shows_tool(&one.tool)));
    let order = corpus
        .search(&input.query, &visible, finder.ranker.as_ref())
        .await;
    let limit = input.limit.unwrap_or(USUAL_LIMIT).min(MOST_RESULTS);
    let found = order.into_iter().take(limit).map(|at| &tools[at]);
    Ok(Output::Json(within(found, context.result_bytes())))
}

pub(super) struct Searchable {
    tools: Vec<Excerpts>,
    corpus: Corpus,
}

impl Finder {
    fn searchable(&self, registry: &Registry) -> Arc<Searchable> {
        let tools = registry.tools.read_recursive();
        let tools = || (tools.values()).filter(|tool| !tool.is_built_in && tool.is_for_model());
        let is_fresh = |known: &Arc<Searchable>| {
            let known = known.tools.iter().map(|one| Arc::as_ptr(&one.tool));
            known.eq(tools().map(Arc::as_ptr))
        };
        let document = |tool: &Arc<Tool>| {
            let operation = &tool.operation;
            Document::new(
                &tool.listing.node,
                operation.access.tags.clone(),
                &operation.route,
            )
            .aliases(operation.aliases.clone())
        };
        let mut known = self.searchable.lock();
        let fresh = known.take().filter(is_fresh).unwrap_or_else(|| {
            Arc::new(Searchable {
                tools: tools().cloned().map(Excerpts::new).collect(),
                corpus: Corpus::new(tools().map(document)),
            })
        });
        Arc::clone(known.insert(fresh))
    }
}
