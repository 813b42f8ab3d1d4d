//! The format of operations.

use schemars::JsonSchema;
use serde_json::{Map, Value};

use super::apis::{RouteOrRequest, Statuses};
use super::code::{Code, Hook};
use super::types::{FieldMap, Shape};
use super::views::FileOrUi;
use super::{Cache, Duration, Icon, Lint, OneOrMore, Text};

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct Tool {
    /// What the tool does. A model chooses tools by it.
    pub description: Text,
    /// The tool's name for people.
    pub title: Option<Text>,
    /// Pictures for the tool.
    pub icons: Option<Vec<Icon>>,
    /// Published as the tool's `_meta`.
    pub meta: Option<Map<String, Value>>,
    /// Tells clients and models to stop using it: `true`, or what to use in its place.
    pub deprecated: Option<Text>,
    /// Old names, which a call may still use, and which are not listed.
    pub alias: Option<OneOrMore>,
    /// The entries of `errors` that it can give, for the reference.
    pub errors: Option<OneOrMore>,
    /// An HTML file that a host shows with its result, or that with settings.
    pub ui: Option<FileOrUi>,
    /// Its arguments: a field map, or the name of a struct.
    pub input: Option<Shape>,
    /// Its result: a type, a field map, `text`, or `content` for any blocks.
    pub output: Option<Shape>,
    /// The type of the items that it sends before it returns.
    pub stream: Option<Shape>,
    /// It changes nothing.
    pub read_only: Option<bool>,
    /// It may delete or overwrite.
    pub destructive: Option<bool>,
    /// Calling it again with the same arguments does nothing more.
    pub idempotent: Option<bool>,
    /// It reaches an open world, such as the web.
    pub open_world: Option<bool>,
    /// Groups that `--tags` chooses among.
    pub tags: Option<Vec<Text>>,
    /// OAuth scopes needed to call it.
    pub scopes: Option<Vec<Text>>,
    /// How long a call may take, such as `30s`.
    pub timeout: Option<Duration>,
    /// Runs each call as a task, for a client that can follow one; `required` refuses any other.
    pub task: Option<TaskSetting>,
    /// The size in bytes that its result is shortened to; 0 for no limit.
    pub result_bytes: Option<u32>,
    #[schemars(flatten)]
    pub code: Code,
    /// The HTTP request that it makes, in place of a `call`.
    pub request: Option<RouteOrRequest>,
    /// Lint warnings to silence for this tool.
    pub allow: Option<Vec<Lint>>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Error {
    /// The message: a template over the fields.
    pub description: Text,
    /// What the error carries.
    pub fields: Option<FieldMap>,
    /// Decides how the error is sent; `failed` by default.
    #[schemars(extend("enum" = ["failed", "invalid", "notFound"]))]
    pub kind: Option<String>,
    /// Rust patterns over existing errors that become this one, each with an optional `if` guard.
    pub when: Option<OneOrMore>,
    /// The HTTP statuses of an API that become this error.
    pub status: Option<Statuses>,
    /// Keeps `status` to this API.
    pub api: Option<Text>,
    /// Keeps `status` to these tools and resources.
    pub operations: Option<OneOrMore>,
    /// A web page on which the person can mend this. They are sent there, and the call is tried again.
    pub link: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct Resource {
    /// A URI, or a template with `{id}`, `{+path}` or `{?limit,tags*}`.
    pub uri: String,
    /// What the resource holds.
    pub description: Option<Text>,
    /// The resource's name for people.
    pub title: Option<Text>,
    /// Pictures for the resource.
    pub icons: Option<Vec<Icon>>,
    /// Published as the resource's `_meta`.
    pub meta: Option<Map<String, Value>>,
    /// Tells clients and models to stop using it: `true`, or what to use in its place.
    pub deprecated: Option<Text>,
    /// Such as `text/markdown`.
    pub mime_type: Option<String>,
    /// OAuth scopes needed to read it.
    pub scopes: Option<Vec<Text>>,
    /// How clients may cache it.
    pub cache: Option<Cache>,
    /// Fixed content.
    pub text: Option<Text>,
    /// A file, relative to this one, to embed as fixed content.
    pub file: Option<String>,
    /// What its method returns: a type sent as JSON, `text` or `bytes`.
    pub output: Option<Shape>,
    /// The types of the template's variables.
    pub params: Option<Shape>,
    #[schemars(flatten)]
    pub code: Code,
    /// The HTTP request that gives its content, in place of a `call`.
    pub request: Option<RouteOrRequest>,
    /// Enumerates the template's instances, in pages.
    pub list: Option<Hook>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Prompt {
    /// What the prompt is for.
    pub description: Option<Text>,
    /// The prompt's name for people.
    pub title: Option<Text>,
    /// Pictures for the prompt.
    pub icons: Option<Vec<Icon>>,
    /// Published as the prompt's `_meta`.
    pub meta: Option<Map<String, Value>>,
    /// Tells clients and models to stop using it: `true`, or what to use in its place.
    pub deprecated: Option<Text>,
    /// OAuth scopes needed to get it.
    pub scopes: Option<Vec<Text>>,
    /// What the user fills in. Each arrives as a string, and is converted to its type.
    pub arguments: Option<Shape>,
    /// Fixed messages, whose texts are templates over the arguments.
    pub messages: Option<Vec<Message>>,
    /// Asks `PromptProvider` for the messages. If it declines, `messages` answer.
    pub dynamic: Option<bool>,
    #[schemars(flatten)]
    pub code: Code,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Message {
    /// Who speaks.
    #[schemars(extend("enum" = ["user", "assistant"]))]
    pub role: String,
    /// A minijinja template over the arguments.
    pub text: Option<Text>,
    /// A picture.
    pub image: Option<Media>,
    /// A sound.
    pub audio: Option<Media>,
    /// A resource, embedded in the message.
    pub resource: Option<EmbeddedResource>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct Media {
    /// A file, relative to this one, to embed.
    pub file: String,
    /// Needed only if the extension does not tell.
    pub mime_type: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct EmbeddedResource {
    /// Its URI: a template over the arguments.
    pub uri: Text,
    /// Such as `text/plain`.
    pub mime_type: Option<String>,
    /// Its content: a template over the arguments.
    pub text: Text,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Notification {
    /// Who receives it; the client by default.
    #[schemars(extend("enum" = ["toClient", "toServer"]))]
    pub direction: Option<String>,
    /// What it announces.
    pub description: Option<Text>,
    /// What it carries: a field map, or the name of a struct.
    pub payload: Option<Shape>,
    /// Its JSON-RPC method; `notifications/<server>/<name>` by default.
    pub method: Option<String>,
    #[schemars(flatten)]
    pub code: Code,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Subscription {
    /// The name of the resource.
    pub resource: Text,
    /// What changes it reports.
    pub description: Option<Text>,
    /// Runs for each URI while it has subscribers, and reports changes.
    pub watch: Option<Hook>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum TaskSetting {
    Switch(bool),
    Required(#[schemars(extend("const" = "required"))] String),
    Task(Task),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Task {
    /// Refuses a client that cannot follow a task.
    pub required: Option<bool>,
    /// How long the task may run, and how long its result is then kept; `1h` by default, and at most `3650d`.
    pub ttl: Option<Duration>,
    /// The task begins only when the method calls `ctx.start_task()`.
    pub deferred: Option<bool>,
}
