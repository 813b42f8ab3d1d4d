//! What a server exposes.
//!
//! An `input`, `output`, `stream`, `params`, `arguments` or `payload` is a [`Type`] with no keywords of its own.
//! Its kind is `Kind::Struct` exactly when the design wrote a field map there; a type name gives `Kind::Named`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::{
    Cache, Extension, Field, Handler, Json, Name, Replies, Request, Rust, Spanned, Template, Type,
    UriTemplate, When,
};

/// How something is shown to people and models.
#[derive(Clone, Debug, Default)]
pub struct Presentation {
    pub title: Option<Spanned<String>>,
    /// A tool always has one.
    pub description: Option<Spanned<String>>,
    /// What to use in its place, which may be empty.
    pub deprecated: Option<String>,
    /// MCP `Icon` objects, ready to publish.
    pub icons: Vec<Json>,
    /// An object, published as `_meta`.
    pub meta: Option<Json>,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: Name,
    /// Old names that a call may still use. None is another tool's name or alias.
    pub aliases: Vec<Name>,
    /// The entries of `errors` that it can give, if the design says.
    pub errors: Option<Vec<Name>>,
    pub presentation: Presentation,
    /// Beneath all names a struct, a map, a `schema:` of `type: object`, or opaque; never nullable.
    pub input: Option<Type>,
    pub output: Output,
    pub stream: Option<Type>,
    pub hints: Hints,
    pub tags: Vec<Spanned<String>>,
    /// OAuth scope tokens.
    pub scopes: Vec<Spanned<String>>,
    /// Whole milliseconds, above zero.
    pub timeout: Option<Duration>,
    pub task: Option<Task>,
    /// Zero for no limit.
    pub result_bytes: Option<usize>,
    pub handler: Handler,
    /// Lint codes that are silenced for this tool.
    pub allow: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub enum Output {
    /// An empty success, or a stream's items.
    None,
    Text,
    Content,
    Value(Box<Type>),
}

/// How a tool's calls become tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Task {
    /// Whether a client without the extension is refused.
    pub required: bool,
    /// Whether the method says when the task begins. Never for a `request`.
    pub deferred: bool,
    /// Whole milliseconds, above zero.
    pub ttl: Option<Duration>,
}

/// MCP's hints; only those that the design gives, or that a request's method implies, are published.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    pub read_only: Option<bool>,
    pub destructive: Option<bool>,
    pub idempotent: Option<bool>,
    pub open_world: Option<bool>,
}

impl Request {
    /// Adds what the method implies, wherever `given` neither says nor implies otherwise.
    pub(crate) fn hints(&self, given: Hints) -> Hints {
        let method = self.method.as_str();
        let is_safe = matches!(method, "GET" | "HEAD" | "OPTIONS" | "QUERY" | "TRACE");
        let read_only = (given.read_only).unwrap_or(is_safe && given.destructive != Some(true));
        let overwrites = !read_only && matches!(method, "PUT" | "PATCH" | "DELETE");
        let is_idempotent = (is_safe && read_only) || matches!(method, "PUT" | "DELETE");
        Hints {
            read_only: Some(read_only),
            destructive: given.destructive.or(overwrites.then_some(true)),
            idempotent: given.idempotent.or(is_idempotent.then_some(true)),
            open_world: given.open_world,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub name: Name,
    pub presentation: Presentation,
    /// Has variables only if the content is dynamic.
    pub uri: UriTemplate,
    /// As written or, for a `file:`, as its extension suggests.
    pub mime_type: Option<String>,
    pub scopes: Vec<Spanned<String>>,
    pub cache: Option<Cache>,
    pub content: Content,
    pub extension: Option<Extension>,
}

impl Resource {
    pub fn dynamic(&self) -> Option<&DynamicResource> {
        match &self.content {
            Content::Dynamic(dynamic) => Some(dynamic),
            Content::Text(_) | Content::File(_) => None,
        }
    }

    /// The type of its URI's variables.
    pub fn params(&self) -> Option<&Type> {
        self.dynamic()?.params.as_ref()
    }
}

#[derive(Clone, Debug)]
pub enum Content {
    /// Not a template.
    Text(Spanned<String>),
    File(EmbeddedFile),
    Dynamic(Box<DynamicResource>),
}

#[derive(Clone, Debug)]
pub struct DynamicResource {
    /// A struct beneath all names, with one field for each variable of the URI; absent if there are none.
    /// Each field is a scalar, an enum or `any`, or for an exploded variable an array of them.
    pub params: Option<Type>,
    pub output: ResourceOutput,
    pub handler: Handler,
    /// Only with a template.
    pub list: Option<Spanned<Handler>>,
}

#[derive(Clone, Debug)]
pub enum ResourceOutput {
    Text,
    Bytes,
    Json(Box<Type>),
    /// A request with no `output`: whatever the API gives.
    Reply,
}

/// A file that the server carries in its binary.
#[derive(Clone, Debug)]
pub struct EmbeddedFile {
    /// Joined to the folder of the design file that names it, so it is relative if the design's path was.
    pub path: Spanned<PathBuf>,
    pub bytes: Arc<[u8]>,
}

impl EmbeddedFile {
    /// The content, if it is UTF-8 without a NUL.
    pub fn text(&self) -> Option<&str> {
        let text = std::str::from_utf8(&self.bytes).ok();
        text.filter(|text| !text.contains('\0'))
    }
}

/// It has messages, a handler, or both; with both, the handler may decline.
#[derive(Clone, Debug)]
pub struct Prompt {
    pub name: Name,
    pub presentation: Presentation,
    pub scopes: Vec<Spanned<String>>,
    /// A struct beneath all names.
    pub arguments: Option<Type>,
    pub messages: Vec<Message>,
    /// Present with `dynamic: true` or a `call`.
    pub handler: Option<Handler>,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub role: Role,
    pub content: MessageContent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
}

#[derive(Clone, Debug)]
pub enum MessageContent {
    Text(Template),
    Image {
        file: EmbeddedFile,
        mime_type: String,
    },
    Audio {
        file: EmbeddedFile,
        mime_type: String,
    },
    Resource {
        uri: Template,
        mime_type: Option<String>,
        text: Template,
    },
}

#[derive(Clone, Debug)]
pub struct Notification {
    pub name: Name,
    pub description: Option<Spanned<String>>,
    /// As written, or `notifications/<server name>/<name>`. Unique in its direction, and none of MCP's own.
    pub method: Spanned<String>,
    /// An object, as a tool's input is.
    pub payload: Option<Type>,
    pub direction: Direction,
}

#[derive(Clone, Debug)]
pub enum Direction {
    ToClient,
    ToServer(Handler),
}

#[derive(Clone, Debug)]
pub struct Subscription {
    pub name: Name,
    pub description: Option<Spanned<String>>,
    /// An index into [`super::Model::resources`]. No resource has two subscriptions.
    pub resource: Spanned<usize>,
    pub watch: Option<Spanned<Handler>>,
}

/// An entry of `errors`.
#[derive(Clone, Debug)]
pub struct Failure {
    pub name: Name,
    /// The `description`: a template over the fields.
    pub message: Template,
    pub fields: Vec<Field>,
    pub kind: FailureKind,
    pub when: Vec<Rust<When>>,
    pub replies: Option<Replies>,
    /// The HTTP URL of a page on which the person can mend it.
    pub link: Option<String>,
}

impl Failure {
    /// Whether the design shows that this operation gives it: its `call` names it, or its request has that status.
    pub fn is_given_by(&self, operation: &str, handler: &Handler) -> bool {
        let squeezed = |text: &str| text.replace(['_', '-', ' '], "").to_lowercase();
        match handler {
            Handler::Method => false,
            Handler::Request(request) => {
                (self.replies.as_ref()).is_some_and(|one| one.apply_to(&request.api, operation))
            }
            Handler::Call(call) => {
                let paths = call.body.source.split("Failure::").skip(1);
                let mut named = paths.filter_map(|rest| {
                    rest.split(|c: char| !c.is_alphanumeric() && c != '_')
                        .next()
                });
                named.any(|name| squeezed(name) == squeezed(&self.name))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    Failed,
    Invalid,
    NotFound,
}
