//! A scenario that has been read and checked.
//!
//! Values that may hold `${name}` stay YAML nodes until their step runs.

use std::time::Duration;

use http::StatusCode;
use mcp_gen_dsl::source::Span;
use mcp_gen_dsl::yaml::Node;
use mcp_gen_runtime::{LogLevel, Revision};
use serde_json::Value;

use crate::pattern::Pattern;

pub(crate) struct Scenario {
    pub(crate) name: String,
    pub(crate) span: Span,
    /// Empty for all.
    pub(crate) protocols: Vec<Revision>,
    /// Empty for all.
    pub(crate) transports: Vec<TransportKind>,
    pub(crate) headers: Option<Node>,
    pub(crate) capabilities: Option<Value>,
    pub(crate) log_level: Option<LogLevel>,
    pub(crate) handshake: bool,
    /// APIs to stand in for, beside those that its steps name.
    pub(crate) apis: Vec<String>,
    pub(crate) steps: Vec<Step>,
}

impl Scenario {
    pub(crate) fn has_stand_in(&self) -> bool {
        !self.apis.is_empty() || self.steps.iter().any(|step| step.api.is_some())
    }
}

/// A transport, as scenarios name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TransportKind {
    Stdio,
    Http,
    Sse,
}

impl TransportKind {
    pub(crate) const ALL: [Self; 3] = [Self::Stdio, Self::Http, Self::Sse];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "http",
            Self::Sse => "sse",
        }
    }
}

pub(crate) struct Step {
    pub(crate) action: Action,
    /// The tool, URI, method, name or text after the action's key.
    pub(crate) subject: Node,
    pub(crate) with: Option<Node>,
    pub(crate) expect: Expect,
    pub(crate) save: Vec<Save>,
    pub(crate) headers: Option<Node>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) answers: Vec<Node>,
    pub(crate) background: Option<String>,
    pub(crate) progress: bool,
    pub(crate) api: Option<Vec<ApiRequest>>,
    pub(crate) task: Option<TaskUse>,
}

/// What a step that asks for a task takes as its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TaskUse {
    /// `task: true`.
    Result,
    /// `task: handle`.
    Handle,
}

impl Step {
    pub(crate) fn api_requests(&self) -> &[ApiRequest] {
        self.api.as_deref().unwrap_or_default()
    }
}

/// A request that must reach the stand-in for an API.
pub(crate) struct ApiRequest {
    /// `METHOD /path`.
    pub(crate) route: Node,
    /// Absent for whichever has a stand-in.
    pub(crate) api: Option<String>,
    /// Each with its key, such as `query`.
    pub(crate) parts: Vec<(&'static str, Pattern)>,
    pub(crate) reply: ApiReply,
}

#[derive(Default)]
pub(crate) struct ApiReply {
    pub(crate) status: Option<StatusCode>,
    pub(crate) headers: Option<Node>,
    pub(crate) json: Option<Node>,
    pub(crate) text: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Call,
    Read,
    Prompt,
    Request,
    Notify,
    Subscribe,
    Unsubscribe,
    Wait,
    Cancel,
    Join,
    Raw,
    Follow,
}

impl Action {
    pub(crate) const ALL: [(&str, Self); 12] = [
        ("call", Self::Call),
        ("read", Self::Read),
        ("prompt", Self::Prompt),
        ("request", Self::Request),
        ("notify", Self::Notify),
        ("subscribe", Self::Subscribe),
        ("unsubscribe", Self::Unsubscribe),
        ("wait", Self::Wait),
        ("cancel", Self::Cancel),
        ("join", Self::Join),
        ("raw", Self::Raw),
        ("follow", Self::Follow),
    ];
}

#[derive(Default)]
pub(crate) struct Expect {
    /// For a `wait`, the notification's params.
    pub(crate) result: Option<Pattern>,
    pub(crate) error: Option<Pattern>,
    /// The JSON Pointer of an argument that must be refused.
    pub(crate) invalid: Option<Node>,
    pub(crate) notifications: Option<Pattern>,
    pub(crate) status: Option<Pattern>,
    pub(crate) headers: Option<Pattern>,
    pub(crate) none: Option<Span>,
}

impl Expect {
    pub(crate) fn wants_reply(&self) -> bool {
        self.result.is_some() || self.error.is_some() || self.invalid.is_some()
    }

    /// The first expectation that only HTTP can meet.
    pub(crate) fn of_http(&self) -> Option<&Pattern> {
        self.status.as_ref().or(self.headers.as_ref())
    }
}

pub(crate) struct Save {
    pub(crate) name: String,
    pub(crate) pointer: String,
    pub(crate) span: Span,
}
