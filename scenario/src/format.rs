//! The file format as a JSON Schema, so that editors complete keys and show what they mean.
//!
//! These types only describe. Files are read from a tree that knows its places; a test keeps the two alike.

#![expect(dead_code, reason = "the types exist for their schema")]

use std::collections::BTreeMap;

use mcp_gen_runtime::{LogLevel, Revision};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use crate::model::{Action, TransportKind};
use crate::pattern::TYPES;

/// The JSON Schema of a scenario file.
pub fn json_schema() -> Value {
    SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<File>()
        .to_value()
}

/// Tests of an MCP server, which `mcp-gen test` and `cargo test` run.
#[derive(JsonSchema)]
#[schemars(title = "mcp-gen scenarios", deny_unknown_fields, extend("patternProperties" = {"^x-": true}))]
struct File {
    /// The tests. Each gets a new connection, and a new process if the runner starts the server.
    #[schemars(length(min = 1))]
    scenarios: Vec<Scenario>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, rename_all = "camelCase")]
struct Scenario {
    /// What it shows, unique in its file.
    name: String,
    /// Notes for readers.
    description: Option<String>,
    /// What to do, in order. The first step that fails ends the scenario.
    #[schemars(length(min = 1))]
    steps: Vec<Step>,
    /// Run only in these protocol revisions.
    #[schemars(extend("items" = {"enum": Revision::ALL.iter().map(|revision| revision.as_str()).collect::<Vec<_>>()}))]
    protocols: Option<Vec<String>>,
    /// Run only on these transports. A server in process counts as `stdio`.
    #[schemars(extend("items" = {"enum": TransportKind::ALL.map(TransportKind::as_str)}))]
    transports: Option<Vec<String>>,
    /// HTTP headers for every request.
    headers: Option<BTreeMap<String, Scalar>>,
    /// The client's capabilities. The default is those that the steps have `answers` for.
    capabilities: Option<Map<String, Value>>,
    /// Ask for log messages of this level and above.
    #[schemars(extend("enum" = LogLevel::ALL))]
    log_level: Option<String>,
    /// With `false`, the runner makes no handshake and adds no `_meta` of its own.
    handshake: Option<bool>,
    /// APIs of the design to stand in for, beside those that the steps name.
    apis: Option<Vec<String>>,
}

/// One thing to do. In any value, `${name}` is a saved value and `${env.NAME}` an environment variable.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, extend("oneOf" = Action::ALL.map(|(name, _)| json!({"required": [name]}))))]
struct Step {
    /// Call this tool.
    call: Option<String>,
    /// Read the resource at this URI.
    read: Option<String>,
    /// Get this prompt.
    prompt: Option<String>,
    /// Send a request with this method.
    request: Option<String>,
    /// Send a notification with this method.
    notify: Option<String>,
    /// Subscribe to the resource at this URI.
    subscribe: Option<String>,
    /// End the subscription to this URI.
    unsubscribe: Option<String>,
    /// Wait for the next notification with this method.
    wait: Option<String>,
    /// Cancel the background step of this name.
    cancel: Option<String>,
    /// Wait for the background step of this name, and check it.
    join: Option<String>,
    /// Send this text as it is.
    raw: Option<Scalar>,
    /// Follow the task with this id to its end.
    follow: Option<String>,
    /// The arguments or params. For `wait`, params that the notification must have to count.
    with: Option<Object>,
    /// What must come back. Without it, the step fails only on an error.
    expect: Option<Expect>,
    /// Names for parts of what came back, each a JSON Pointer such as `/structuredContent/id`.
    save: Option<BTreeMap<String, String>>,
    /// HTTP headers for this request. `null` leaves one out.
    headers: Option<BTreeMap<String, Option<Scalar>>>,
    /// How long to wait, such as `500ms` or `30s`.
    #[schemars(regex(pattern = r"^[0-9.]+(ms|s|m|h)$"))]
    timeout: Option<String>,
    /// Replies to the server's requests for input, such as `{action: accept, content: {…}}`.
    answers: Option<Answers>,
    /// Go on without waiting. The name is for `cancel` and `join`.
    background: Option<String>,
    /// With `false`, the request has no progress token.
    progress: Option<bool>,
    /// The requests that the server must send to a stand-in for its API. `[]` means none.
    api: Option<ApiRequests>,
    /// With `true`, the call must become a task, which is followed. With `handle`, the task is the result.
    #[schemars(extend("enum" = [true, false, "handle"]))]
    task: Option<Value>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum ApiRequests {
    One(Box<ApiRequest>),
    More(Vec<ApiRequest>),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct ApiRequest {
    /// The method and the path after the API's `url`, as in `GET /orders/7`.
    request: String,
    /// Which of the design's `apis` it goes to, if there are several.
    name: Option<String>,
    /// Its query. A name that repeats has an array.
    query: Option<Pattern>,
    /// Its headers.
    headers: Option<Pattern>,
    /// Its body, if that is a URL-encoded form.
    form: Option<Pattern>,
    /// Its body: JSON, or else text.
    body: Option<Pattern>,
    /// What the stand-in answers.
    reply: Option<ApiReply>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct ApiReply {
    /// The default is 200, or 204 with nothing to send.
    #[schemars(range(min = 200, max = 599))]
    status: Option<u16>,
    /// Its headers.
    headers: Option<BTreeMap<String, Scalar>>,
    /// A value to send as JSON.
    body: Option<Value>,
    /// Text to send as it is.
    text: Option<Scalar>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, extend("minProperties" = 1))]
struct Expect {
    /// The result.
    result: Option<Pattern>,
    /// The JSON-RPC error: `code`, `message` and `data`.
    error: Option<Pattern>,
    /// The JSON Pointer of an argument that the server must refuse, by an error or by `isError`.
    invalid: Option<String>,
    /// The params of the notification that `wait` got.
    params: Option<Pattern>,
    /// The notifications sent before the result, in order, each with `method` and `params`.
    notifications: Option<Pattern>,
    /// The HTTP status.
    status: Option<Pattern>,
    /// The HTTP response's headers.
    headers: Option<Pattern>,
    /// Nothing arrives, for the step's `timeout` or half a second.
    #[schemars(extend("const" = true))]
    none: Option<bool>,
}

/// An object matches if the keys given match; an array, element by element; a scalar, by type and value.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Pattern {
    Scalar(Option<Scalar>),
    Elements(Vec<Pattern>),
    Members(Box<Operators>),
}

#[derive(JsonSchema)]
struct Operators {
    /// Equal to this, with no other keys.
    #[schemars(rename = "$exact")]
    exact: Option<Value>,
    /// A string with this in it, or an array with an element that matches this.
    #[schemars(rename = "$contains")]
    contains: Option<Pattern>,
    /// A string in which this regular expression finds a match.
    #[schemars(rename = "$regex")]
    regex: Option<String>,
    /// A string, array or object whose length matches this.
    #[schemars(rename = "$length")]
    length: Option<Pattern>,
    /// A value of this JSON type.
    #[schemars(rename = "$type", extend("enum" = type_names()))]
    kind: Option<String>,
    /// With `true`, the key is not there; with `false`, it is.
    #[schemars(rename = "$absent")]
    absent: Option<bool>,
    /// A number above this.
    #[schemars(rename = "$gt")]
    gt: Option<Scalar>,
    /// A number of at least this.
    #[schemars(rename = "$gte")]
    gte: Option<Scalar>,
    /// A number below this.
    #[schemars(rename = "$lt")]
    lt: Option<Scalar>,
    /// A number of at most this.
    #[schemars(rename = "$lte")]
    lte: Option<Scalar>,
    /// A string that holds JSON which matches this.
    #[schemars(rename = "$json")]
    json: Option<Pattern>,
    #[schemars(flatten)]
    members: BTreeMap<String, Pattern>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum Answers {
    InOrder(Vec<Object>),
    Labelled(BTreeMap<String, Object>),
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum Object {
    Written(Map<String, Value>),
    Saved(#[schemars(regex(pattern = r"^\$\{.+\}$"))] String),
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum Scalar {
    Text(String),
    Number(f64),
    Boolean(bool),
}

/// YAML reads an unquoted `null` as the value, not as the name of its type.
fn type_names() -> Value {
    TYPES
        .map(Value::from)
        .into_iter()
        .chain([Value::Null])
        .collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::read::{API_KEYS, EXPECT_KEYS, OPERATORS, REPLY_KEYS, SCENARIO_KEYS, STEP_KEYS};

    #[test]
    fn the_schema_documents_exactly_the_keys_that_are_read() {
        let schema = json_schema();
        let step_keys = [&STEP_KEYS[..], &Action::ALL.map(|(name, _)| name)].concat();
        for (name, keys) in [
            ("Scenario", &SCENARIO_KEYS[..]),
            ("Step", &step_keys),
            ("Expect", &EXPECT_KEYS),
            ("ApiRequest", &API_KEYS),
            ("ApiReply", &REPLY_KEYS),
            ("Operators", &OPERATORS),
        ] {
            let properties = schema["definitions"][name]["properties"]
                .as_object()
                .unwrap();
            let documented = properties
                .iter()
                .filter(|(_, property)| property["description"].is_string());
            assert_eq!(
                documented
                    .map(|(key, _)| key.as_str())
                    .collect::<BTreeSet<_>>(),
                keys.iter().copied().collect()
            );
        }
    }
}
