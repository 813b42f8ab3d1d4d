//! The format of APIs and requests.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde_json::{Map, Value};

use super::{Duration, OneOrMore, Text};

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct Api {
    /// What it is, for the reference.
    pub description: Option<Text>,
    /// What every path follows, such as `https://api.example.com/v1`. `--api` replaces it.
    pub url: Option<Url>,
    /// Its credentials; or a list, of which the first that is set is used.
    pub auth: Option<Auth>,
    /// Sent with every request.
    pub headers: Option<BTreeMap<String, Setting>>,
    /// How long a request may take, with its retries; `30s` by default.
    pub timeout: Option<Duration>,
    /// How often an idempotent request is tried again; 2 by default.
    pub retries: Option<u32>,
    /// The largest reply, after decompression; 16 MiB by default.
    pub reply_bytes: Option<u32>,
    /// PEM files of certificates to trust beside the system's, read when the server starts.
    pub roots: Option<OneOrMore>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Auth {
    Word(#[schemars(extend("enum" = ["hook", "none"]))] String),
    One(Box<Credential>),
    More(Vec<Auth>),
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields, extend("minProperties" = 1, "maxProperties" = 1))]
pub struct Credential {
    /// A token, sent as `Authorization: Bearer`.
    pub bearer: Option<Secret>,
    /// A user and a password.
    pub basic: Option<Basic>,
    /// A key in a header, the query or a cookie.
    pub api_key: Option<ApiKey>,
    /// A token that OAuth gives this server.
    pub client_credentials: Option<OAuthClient>,
    /// A token that OAuth gives in exchange for the caller's own.
    pub token_exchange: Option<OAuthClient>,
    /// Several credentials at once.
    pub all: Option<Vec<Auth>>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, extend("minProperties" = 1, "maxProperties" = 1))]
pub struct Secret {
    /// The name of an environment variable that holds it.
    pub env: Option<String>,
    /// The path of a file that holds it, where the server runs.
    pub file: Option<String>,
    /// The entry of `config` that holds it.
    pub config: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum Url {
    Written(
        #[schemars(pattern("^https?://"))]
        String,
    ),
    Setting(FromConfig),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct FromConfig {
    /// The entry of `config` that holds it.
    pub config: String,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Setting {
    Text(Text),
    Secret(Secret),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Basic {
    /// The user's name.
    pub user: Setting,
    /// The password; empty by default.
    pub password: Option<Secret>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ApiKey {
    /// Where it goes; a header by default.
    #[schemars(extend("enum" = ["header", "query", "cookie"]))]
    pub r#in: Option<String>,
    /// The name of the header, query key or cookie.
    pub name: String,
    /// The key.
    pub value: Secret,
    /// Text before the key, such as `'Token '`.
    pub prefix: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct OAuthClient {
    /// The token endpoint: a URL, or a path at the API's origin.
    pub token_url: String,
    /// This server's name at the issuer.
    pub client_id: Setting,
    /// This server's secret at the issuer.
    pub client_secret: Secret,
    /// The scopes to ask for.
    pub scopes: Option<Vec<Text>>,
    /// The audience to ask for.
    pub audience: Option<Text>,
    /// The resource to ask for.
    pub resource: Option<String>,
    /// How the id and the secret are sent; `basic` by default.
    #[schemars(extend("enum" = ["basic", "body"]))]
    pub client_auth: Option<String>,
}

/// A route such as `GET /orders/{id}`, or a map that has one.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum RouteOrRequest {
    Route(#[schemars(pattern("^[A-Z-]+ +/"))] String),
    Request(Box<Request>),
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    /// A method and a path, such as `GET /orders/{id}`. `{+path}` may hold `/`.
    #[schemars(pattern("^[A-Z-]+ +/"))]
    pub route: String,
    /// Which of the `apis` it goes to, if there are several.
    pub api: Option<Text>,
    /// How its body is written: `json` by default, `form`, `multipart`, or a media type.
    #[schemars(extend("examples" = ["json", "form", "multipart"]))]
    pub body: Option<String>,
    /// Values that the model never sees.
    pub fixed: Option<Fixed>,
    /// The media types to ask for.
    pub accept: Option<String>,
    /// A JSON Pointer to the part of the reply that is the result.
    #[schemars(pattern("^/"))]
    pub select: Option<String>,
    /// Where a reply tells of its next page.
    pub next: Option<Next>,
    /// Waits for the job that it starts. `true` polls the `Location` of a 202 until that answers otherwise.
    pub poll: Option<FlagOrPoll>,
    /// With `false`, defaults are shown to the model, but not sent.
    pub send_defaults: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Fixed {
    /// Variables of the path.
    pub path: Option<Map<String, Value>>,
    /// Keys of the query.
    pub query: Option<Map<String, Value>>,
    /// Headers.
    pub header: Option<Map<String, Value>>,
    /// Cookies.
    pub cookie: Option<Map<String, Value>>,
    /// Members of the body.
    pub body: Option<Map<String, Value>>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Next {
    /// A JSON Pointer into the whole reply.
    #[schemars(pattern("^/"))]
    pub pointer: Option<String>,
    /// A header of the reply. `Link` means its `rel="next"`.
    pub header: Option<String>,
    /// The input field that takes what is found as a cursor. Without it, that is a link.
    pub field: Option<Text>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum FlagOrPoll {
    Flag(bool),
    Poll(Box<Poll>),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Poll {
    /// The header of the first reply that has the job's URL, or with `route` its id; `Location` by default.
    pub header: Option<String>,
    /// A JSON Pointer to that in the first reply's body.
    #[schemars(pattern("^/"))]
    pub pointer: Option<String>,
    /// What to poll, such as `GET /jobs/{job}`. It may also have the variables of the request's own path.
    #[schemars(pattern("^GET +/"))]
    pub route: Option<String>,
    /// A JSON Pointer to the job's status. Without it, the job runs for as long as the API answers 202.
    #[schemars(pattern("^/"))]
    pub status: Option<String>,
    /// The statuses of a job that has succeeded.
    pub done: Option<JobStatuses>,
    /// The statuses of a job that has ended in another way.
    pub failed: Option<JobStatuses>,
    /// A JSON Pointer to how much is done.
    #[schemars(pattern("^/"))]
    pub progress: Option<String>,
    /// How much there is in all: a number, or a JSON Pointer to one.
    pub total: Option<Text>,
    /// A JSON Pointer to a line about the job, for people; its status by default.
    #[schemars(pattern("^/"))]
    pub message: Option<String>,
    /// The pause between polls, unless the API sends `Retry-After`. By default it grows from `250ms` to `5s`.
    pub every: Option<Duration>,
    /// Where the result is, if it is not the last reply: a JSON Pointer to its URL, or a route.
    pub result: Option<String>,
    /// What stops the job when the call is cancelled or times out: `DELETE` or `POST` to its URL, or a route.
    pub cancel: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum JobStatuses {
    One(Text),
    More(Vec<Text>),
}

// The keys of a field that say how a request sends it. A doc comment would describe the whole definition.
#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub struct Placement {
    /// Where a request sends this field.
    #[schemars(extend("enum" = words(crate::model::Location::ALL)))]
    pub r#in: Option<String>,
    /// The API's name for this field.
    pub r#as: Option<Text>,
    /// How an array or an object is written, as in OpenAPI.
    #[schemars(extend("enum" = words(crate::model::Style::ALL)))]
    pub style: Option<String>,
    /// Whether each item or member is written on its own, as in OpenAPI.
    pub explode: Option<bool>,
    /// Makes this field the whole body.
    pub whole: Option<bool>,
    /// The name of this file part, or the field that holds it.
    pub filename: Option<NameOrField>,
    /// The media type of this part of a multipart body.
    pub content_type: Option<String>,
    /// With `false`, its defaults are shown to the model, but not sent.
    pub send_default: Option<bool>,
}

fn words<T>(choices: &[(&'static str, T)]) -> Vec<&'static str> {
    choices.iter().map(|(word, _)| *word).collect()
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum NameOrField {
    Name(Text),
    Field(Filename),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Filename {
    /// The input field that holds the file's name.
    pub field: Text,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum Statuses {
    One(u16),
    More(Vec<u16>),
}
