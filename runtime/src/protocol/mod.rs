//! MCP as types, for both the server and the client: methods, keys, headers, results and revisions.

mod base64_bytes;
mod client_info;
mod completion;
mod content;
mod form;
pub(crate) mod headers;
mod json_text;
mod log_level;
mod message;
pub(crate) mod meta;
mod method;
mod mirrored;
mod resource;
mod results;
mod revision;
mod rpc_error;
mod sampling;
pub(crate) mod unreadable;
pub(crate) mod writer;

pub use client_info::ClientInfo;
pub use completion::Completion;
pub use content::{Content, PromptMessage, Role};
pub(crate) use form::{FittedForm, TypedLists};
pub(crate) use json_text::JsonText;
pub use log_level::LogLevel;
pub(crate) use message::{Id, Malformed, Message, quoted, without_bom};
pub(crate) use method::{
    InputMethod, Method, NotificationMethod, ResultType, TASKS_EXTENSION, TaskMethod,
};
pub(crate) use mirrored::{MirroredArgument, MirroredHeaders, version_header};
pub use resource::{Resource, ResourceContents, ResourcePage};
pub use results::CacheHint;
pub(crate) use results::{
    Cacheable, CallToolResult, CompleteResult, Completions, DiscoverResult, EmptyResult,
    GetPromptResult, InitializeResult, InputRequest, InputRequiredResult, ListResult, MethodResult,
    ReadResourceResult,
};
pub(crate) use revision::Feature;
pub use revision::{Revision, UnknownRevision};
pub use rpc_error::RpcError;
pub use sampling::{Sampled, Sampling};
pub(crate) use unreadable::Unreadable;
pub(crate) use writer::JsonWriter;
