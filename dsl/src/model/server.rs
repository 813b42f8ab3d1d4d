//! Settings of the server as a whole. What a design leaves out is `None`, and the runtime's default holds.

use std::time::Duration;

use super::Spanned;

#[derive(Clone, Debug)]
pub struct Http {
    /// A URL path that starts with `/`, with no query.
    pub path: Spanned<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Server {
    pub error_codes: Option<ErrorCodes>,
    pub arguments: Option<ArgumentMode>,
    /// Known revisions such as `2025-11-25`: at least one, and none twice.
    pub protocol_versions: Option<Vec<Spanned<String>>>,
    pub describe_constraints: bool,
    pub cache: Option<Cache>,
    /// Zero for no limit.
    pub result_bytes: Option<usize>,
    /// `discovery: search`.
    pub searches: bool,
    /// Names of tools, none twice.
    pub pinned: Vec<Spanned<String>>,
    /// `None` for all of JSON Schema.
    pub schemas: Option<SchemaSubset>,
}

impl Server {
    /// Whether `tools/list` has the tool of this name.
    pub fn lists(&self, tool: &str) -> bool {
        !self.searches || self.pinned.iter().any(|name| name.as_str() == tool)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaSubset {
    Strict,
    Gemini,
}

impl SchemaSubset {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Strict => "strict",
            Self::Gemini => "gemini",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorCodes {
    JsonRpc,
    Mcp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentMode {
    Strict,
    Coerce,
    Lenient,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cache {
    /// Whole milliseconds that fit a `u64`.
    pub ttl: Option<Duration>,
    pub scope: Option<CacheScope>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheScope {
    Private,
    Public,
}
