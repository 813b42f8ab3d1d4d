//! The results of MCP's methods.

use std::borrow::Cow;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};

use super::content::{Content, PromptMessage};
use super::method::ResultType;
use super::resource::ResourceContents;
use super::revision::{Feature, Revision};
use super::writer::JsonWriter;
use crate::value::Node;

/// The members of a result, beside `resultType` and `_meta`. Any serde struct is one; a type that
/// holds finished JSON writes itself, so that nothing is serialized twice.
pub(crate) trait MethodResult {
    const TYPE: ResultType = ResultType::Complete;

    fn write<'w>(&self, revision: Revision, result: &'w mut JsonWriter) -> &'w mut JsonWriter;
}

impl<T: Serialize> MethodResult for T {
    fn write<'w>(&self, _: Revision, result: &'w mut JsonWriter) -> &'w mut JsonWriter {
        result.flatten(self)
    }
}

#[derive(Serialize)]
pub(crate) struct EmptyResult {}

/// How long, and by whom, a list or a resource may be cached. Sent from 2026-07-28 on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CacheHint {
    ttl: Duration,
    public: bool,
}

impl CacheHint {
    /// Only for the caller that asked.
    pub const fn private(ttl: Duration) -> Self {
        Self { ttl, public: false }
    }

    /// For anyone. What differs by caller is still sent as private.
    pub const fn public(ttl: Duration) -> Self {
        Self { ttl, public: true }
    }

    /// Its `ttlMs` and `cacheScope`.
    pub(crate) fn members(self) -> (u64, &'static str) {
        let ttl = u64::try_from(self.ttl.as_millis()).unwrap_or(u64::MAX);
        (ttl, if self.public { "public" } else { "private" })
    }

    /// The same, but private if the result `differs_by_caller`.
    pub(crate) fn narrowed(self, differs_by_caller: bool) -> Self {
        Self {
            public: self.public && !differs_by_caller,
            ..self
        }
    }
}

/// A result with a cache hint.
pub(crate) struct Cacheable<T>(pub(crate) CacheHint, pub(crate) T);

impl<T: MethodResult> MethodResult for Cacheable<T> {
    fn write<'w>(&self, revision: Revision, result: &'w mut JsonWriter) -> &'w mut JsonWriter {
        let Self(hint, inner) = self;
        if revision.has(Feature::CacheHints) {
            let (ttl, scope) = hint.members();
            result.member("ttlMs", &ttl).word("cacheScope", scope);
        }
        inner.write(revision, result)
    }
}

pub(crate) enum CallToolResult {
    Content(Vec<Content>),
    /// The JSON of an object, and a note for the model.
    Structured(String, Option<String>),
    Failed(String),
}

impl MethodResult for CallToolResult {
    fn write<'w>(&self, revision: Revision, result: &'w mut JsonWriter) -> &'w mut JsonWriter {
        match self {
            Self::Content(blocks) => result.member("content", blocks),
            Self::Failed(text) => result
                .member("content", &[Content::text(text)])
                .member("isError", &true),
            // The same bytes go out as they are, and escaped as the text copy.
            Self::Structured(json, note) => {
                result.reserve(json.len() * 5 / 2);
                result.array("content", |blocks| {
                    blocks
                        .object_item(|text| text.word("type", "text").json_as_string("text", json));
                    note.iter().fold(blocks, |blocks, note| {
                        blocks.object_item(|text| text.word("type", "text").member("text", note))
                    })
                });
                match revision.has(Feature::StructuredContent) {
                    true => result.raw("structuredContent", json),
                    false => result,
                }
            }
        }
    }
}

/// One page of any of the four lists.
pub(crate) struct ListResult<'a> {
    pub(crate) key: &'static str,
    /// Each is JSON.
    pub(crate) entries: Vec<Cow<'a, str>>,
    pub(crate) next_cursor: Option<String>,
}

impl MethodResult for ListResult<'_> {
    fn write<'w>(&self, _: Revision, result: &'w mut JsonWriter) -> &'w mut JsonWriter {
        let entries = self.entries.iter();
        result.array(self.key, |list| {
            entries.fold(list, |list, one| list.splice(one))
        });
        result.optional("nextCursor", self.next_cursor.as_ref())
    }
}

#[derive(Serialize)]
pub(crate) struct GetPromptResult<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) description: Option<&'a str>,
    pub(crate) messages: Vec<PromptMessage>,
}

pub(crate) struct ReadResourceResult(pub(crate) ResourceContents);

impl MethodResult for ReadResourceResult {
    fn write<'w>(&self, _: Revision, result: &'w mut JsonWriter) -> &'w mut JsonWriter {
        result.member("contents", &[&self.0])
    }
}

#[derive(Serialize)]
pub(crate) struct CompleteResult {
    pub(crate) completion: Completions,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Completions {
    pub(crate) has_more: bool,
    pub(crate) total: usize,
    pub(crate) values: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct InitializeResult<'a> {
    pub(crate) protocol_version: &'static str,
    pub(crate) server_info: Node<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) instructions: Option<&'a str>,
    pub(crate) capabilities: Map<String, Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DiscoverResult<'a> {
    pub(crate) supported_versions: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) instructions: Option<&'a str>,
    pub(crate) capabilities: Map<String, Value>,
}

/// A request for input: its method, and its parameters as JSON.
#[derive(Debug)]
pub(crate) struct InputRequest {
    pub(crate) name: String,
    pub(crate) method: &'static str,
    pub(crate) params: String,
}

#[derive(Debug)]
pub(crate) struct InputRequiredResult {
    pub(crate) requests: Vec<InputRequest>,
    pub(crate) state: String,
}

impl MethodResult for InputRequiredResult {
    const TYPE: ResultType = ResultType::InputRequired;

    fn write<'w>(&self, _: Revision, result: &'w mut JsonWriter) -> &'w mut JsonWriter {
        let requests = result.object("inputRequests", |all| {
            for InputRequest {
                name,
                method,
                params,
            } in &self.requests
            {
                // The name is the user's, so it is escaped.
                let name = Value::from(name.as_str()).to_string();
                all.object(&name[1..name.len() - 1], |one| {
                    one.member("method", method).raw("params", params)
                });
            }
            all
        });
        requests.member("requestState", &self.state)
    }
}
