//! The tools of the generated server's design. rmcp publishes constraints without enforcing them,
//! so the methods check them again.

use std::sync::LazyLock;

use regex::Regex;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::{ErrorData, ServerHandler, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const LABEL: &str = "^[a-z][a-z0-9-]*$";

static LABEL_REGEX: LazyLock<Regex> = LazyLock::new(|| Regex::new(LABEL).expect("a valid pattern"));
static ROUTER: LazyLock<ToolRouter<Bench>> = LazyLock::new(Bench::tool_router);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AddInput {
    a: i64,
    b: i64,
}

#[derive(Serialize, JsonSchema)]
struct AddOutput {
    sum: i64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Priority {
    Low,
    Medium,
    High,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Assignee {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CreateTicketInput {
    #[schemars(length(min = 1, max = 200))]
    title: String,
    priority: Priority,
    #[schemars(inner(regex(pattern = LABEL)))]
    labels: Vec<String>,
    assignee: Option<Assignee>,
}

#[derive(Serialize, JsonSchema)]
struct CreateTicketOutput {
    id: u64,
    title: String,
    priority: Priority,
    labels: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assignee: Option<Assignee>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SearchInput {
    query: String,
    #[schemars(range(min = 1, max = 100))]
    limit: u32,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    id: u32,
    title: String,
    url: String,
    score: f64,
    open: bool,
    owner: String,
}

#[derive(Serialize, JsonSchema)]
struct SearchOutput {
    rows: Vec<Row>,
}

#[derive(Clone)]
pub struct Bench;

#[tool_router]
impl Bench {
    #[tool(description = "Add two integers.")]
    fn add(&self, Parameters(AddInput { a, b }): Parameters<AddInput>) -> Json<AddOutput> {
        Json(AddOutput {
            sum: a.wrapping_add(b),
        })
    }

    #[tool(description = "Create a ticket.")]
    fn create_ticket(
        &self,
        Parameters(input): Parameters<CreateTicketInput>,
    ) -> Result<Json<CreateTicketOutput>, ErrorData> {
        let CreateTicketInput {
            title,
            priority,
            labels,
            assignee,
        } = input;
        if !(1..=200).contains(&title.chars().count()) {
            return Err(ErrorData::invalid_params(
                "title must have 1 to 200 characters",
                None,
            ));
        }
        if !labels.iter().all(|label| LABEL_REGEX.is_match(label)) {
            return Err(ErrorData::invalid_params(
                format!("labels must match {LABEL}"),
                None,
            ));
        }
        Ok(Json(CreateTicketOutput {
            id: 4242,
            title,
            priority,
            labels,
            assignee,
        }))
    }

    #[tool(description = "Search.")]
    fn search(
        &self,
        Parameters(SearchInput { query, limit }): Parameters<SearchInput>,
    ) -> Result<Json<SearchOutput>, ErrorData> {
        if !(1..=100).contains(&limit) {
            return Err(ErrorData::invalid_params(
                "limit must be from 1 to 100",
                None,
            ));
        }
        let row = |id| Row {
            id,
            title: format!("{query} result {id}"),
            url: format!("https://example.com/items/{id}"),
            score: f64::from(id) + 0.5,
            open: id % 2 == 0,
            owner: "alice".to_owned(),
        };
        Ok(Json(SearchOutput {
            rows: (0..limit).map(row).collect(),
        }))
    }
}

#[tool_handler(router = ROUTER)]
impl ServerHandler for Bench {}
