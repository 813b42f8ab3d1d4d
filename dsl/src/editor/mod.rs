//! The JSON Schema of a design file, for editors.
//!
//! These types only describe the format: their documentation is what an editor shows. A test keeps their keys in
//! step with the reader's.

pub mod apis;
pub mod code;
pub mod operations;
pub mod types;
pub mod views;

use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::diagnostic::Code;
use crate::read::top::REVISIONS;

/// The JSON Schema of `design.yaml`, with which an editor completes keys and shows their documentation.
///
/// It is written in draft 7, which YAML editors understand best.
///
/// ```
/// assert!(mcp_gen_dsl::design_schema()["properties"]["tools"].is_object());
/// ```
pub fn design_schema() -> serde_json::Value {
    let generator = SchemaSettings::draft07().into_generator();
    generator.into_root_schema_for::<Design>().to_value()
}

/// A section: a map from names to entries.
type Section<T> = Option<BTreeMap<String, T>>;

/// Describes an MCP server, from which mcp-gen writes its code.
#[derive(JsonSchema)]
#[schemars(
    title = "mcp-gen design",
    rename_all = "camelCase",
    deny_unknown_fields,
    extend("patternProperties" = {"^x-": {"description": "Ignored; a place for YAML anchors."}})
)]
pub struct Design {
    /// The server's name.
    pub name: Text,
    /// The server's version, kept as typed.
    pub version: Text,
    /// A name for people.
    pub title: Option<Text>,
    /// What the server is for.
    pub description: Option<Text>,
    /// Advice to the model on using the server.
    pub instructions: Option<Text>,
    /// The server's home page.
    pub website_url: Option<String>,
    /// Pictures that a host may show.
    pub icons: Option<Vec<Icon>>,
    /// Files, relative to this one, that add entries to its sections.
    pub include: Option<OneOrMore>,
    /// Serves HTTP as well as stdio.
    pub http: Option<Http>,
    /// Defaults that the server's builder can override.
    pub server: Option<Server>,
    /// Generates a typed client too, with a method for each tool, resource and prompt.
    pub client: Option<bool>,
    /// Lint warnings to silence everywhere.
    pub allow: Option<Vec<Lint>>,
    /// Rust paths to import for `call` and `when`, such as `futures::StreamExt`.
    pub r#use: Option<OneOrMore>,
    /// Settings, each from a flag or a variable, that `call`, `build` and `apis` can use. `name?` is optional.
    pub config: Section<types::Type>,
    /// Existing Rust types that a `call` reaches by name.
    pub services: Section<code::TypeOrService>,
    /// HTTP APIs that a `request` or a `call` reaches.
    pub apis: Section<Option<apis::Api>>,
    /// Named types.
    pub types: Section<types::Type>,
    /// Failures that the model should read.
    pub errors: Section<operations::Error>,
    /// Actions that a model can call.
    pub tools: Section<operations::Tool>,
    /// Content that a client reads by URI.
    pub resources: Section<operations::Resource>,
    /// Messages that a user picks to start a conversation.
    pub prompts: Section<operations::Prompt>,
    /// One-way messages, to the client or from it.
    pub notifications: Section<Option<operations::Notification>>,
    /// Resources whose changes a client can follow.
    pub subscriptions: Section<operations::Subscription>,
    /// Folders, relative to this file, each with a `SKILL.md` that teaches a model a task.
    pub skills: Option<OneOrMore>,
    /// Where an editor finds this schema.
    #[schemars(rename = "$schema")]
    pub schema: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Http {
    /// The URL path of the endpoint, such as `/mcp`.
    #[schemars(pattern("^/"))]
    pub path: String,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct Server {
    /// Which codes errors get. With `mcp`, a model sees its own argument mistakes as a tool's result.
    #[schemars(extend("enum" = ["jsonrpc", "mcp"]))]
    pub error_codes: Option<String>,
    /// `coerce`, the default, repairs what hosts send, such as `"5"` for a number; `lenient` also drops unknown keys.
    #[schemars(extend("enum" = ["strict", "coerce", "lenient"]))]
    pub arguments: Option<String>,
    /// The MCP revisions to speak; all by default.
    #[schemars(extend("items" = {"enum": REVISIONS}))]
    pub protocol_versions: Option<Vec<String>>,
    /// Repeats each field's constraints in its description, for hosts that strip them.
    pub describe_constraints: Option<bool>,
    /// With `search`, the server lists `search_tools` and two tools that call what it finds, in place of the catalogue.
    #[schemars(extend("enum" = ["list", "search"]))]
    pub discovery: Option<String>,
    /// The tools that stay listed under `discovery: search`.
    pub pinned: Option<OneOrMore>,
    /// Publishes input schemas in what OpenAI's `strict` mode, or Gemini, accepts. The original ones are still enforced.
    #[schemars(extend("enum" = ["full", "strict", "gemini"]))]
    pub schemas: Option<String>,
    /// How clients may cache lists and resources.
    pub cache: Option<Cache>,
    /// The size in bytes that a tool's result is shortened to; 0 for no limit.
    pub result_bytes: Option<u32>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Cache {
    /// How long a result stays fresh, such as `5m`.
    pub ttl: Option<Duration>,
    /// Whether a cache that callers share may keep it.
    #[schemars(extend("enum" = ["private", "public"]))]
    pub scope: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct Icon {
    /// An `https:` or `data:` URI.
    pub src: String,
    /// Such as `image/png`.
    pub mime_type: Option<String>,
    /// Such as `48x48`, or `any`.
    pub sizes: Option<Vec<String>>,
    /// The background that it suits.
    #[schemars(extend("enum" = ["light", "dark"]))]
    pub theme: Option<String>,
}

/// Text. A number or a boolean is kept as it was typed.
#[derive(JsonSchema)]
#[schemars(inline)]
pub struct Text(#[schemars(extend("type" = ["string", "number", "boolean"]))] pub String);

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum OneOrMore {
    One(String),
    More(Vec<String>),
}

/// A length of time, such as `500ms`, `30s`, `1.5m`, `2h` or `1d`.
#[derive(JsonSchema)]
pub struct Duration(#[schemars(schema_with = "duration")] pub String);

fn duration(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"anyOf": [{"type": "string", "pattern": "^([0-9]+(\\.[0-9]+)? *(ms|s|m|h|d)|0)$"}, {"const": 0}]})
}

#[derive(JsonSchema)]
pub struct Lint(#[schemars(extend("enum" = Code::LINTS))] pub String);

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::read::keys::{self, Place};

    const PLACES: &[(&str, Place)] = &[
        ("", keys::DESIGN),
        ("/definitions/Http", keys::HTTP),
        ("/definitions/Server", keys::SERVER),
        ("/definitions/Cache", keys::CACHE),
        ("/definitions/Icon", keys::ICON),
        ("/definitions/Definition", keys::DEFINITION),
        ("/definitions/Service", keys::SERVICE),
        ("/definitions/FromConfig", keys::FROM_CONFIG),
        ("/definitions/Call", keys::HOOK),
        ("/definitions/Error", keys::ERROR),
        ("/definitions/Tool", keys::TOOL),
        ("/definitions/Task", keys::TASK),
        ("/definitions/Ui", keys::UI),
        ("/definitions/Csp", keys::CSP),
        ("/definitions/Resource", keys::RESOURCE),
        ("/definitions/Prompt", keys::PROMPT),
        ("/definitions/Message", keys::MESSAGE),
        ("/definitions/Media", keys::MEDIA),
        ("/definitions/EmbeddedResource", keys::EMBEDDED_RESOURCE),
        ("/definitions/Notification", keys::NOTIFICATION),
        ("/definitions/Subscription", keys::SUBSCRIPTION),
        ("/definitions/Api", keys::API),
        ("/definitions/Credential", keys::CREDENTIAL),
        ("/definitions/Secret", keys::SECRET),
        ("/definitions/Basic", keys::BASIC),
        ("/definitions/ApiKey", keys::API_KEY),
        ("/definitions/OAuthClient", keys::OAUTH_CLIENT),
        ("/definitions/Request", keys::REQUEST),
        ("/definitions/Fixed", keys::FIXED),
        ("/definitions/Next", keys::NEXT),
        ("/definitions/Poll", keys::POLL),
        ("/definitions/Filename", keys::FILENAME),
    ];

    #[test]
    fn documents_exactly_the_keys_that_the_reader_takes() {
        let schema = super::design_schema();
        for (pointer, place) in PLACES {
            let properties = schema.pointer(&format!("{pointer}/properties"));
            let properties = properties
                .and_then(|value| value.as_object())
                .expect(pointer);
            let described: BTreeSet<_> = properties.keys().map(String::as_str).collect();
            assert_eq!(described, place.keys().collect(), "{}", place.noun);
            for (key, property) in properties {
                assert!(
                    property["description"].is_string(),
                    "`{key}` in {}",
                    place.noun
                );
            }
        }
        let definitions = schema["definitions"].as_object().unwrap().values();
        let maps = definitions.filter(|definition| definition.get("properties").is_some());
        assert_eq!(maps.count() + 1, PLACES.len());
    }
}
