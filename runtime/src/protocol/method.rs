//! The names of MCP's requests, notifications and result types.

use serde_json::Value;

use super::revision::Revision;

macro_rules! wire_names {
    ($(#[$doc:meta])* pub(crate) enum $kind:ident { $($variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum $kind { $($variant,)* }

        impl $kind {
            pub(crate) const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub(crate) fn parse(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl AsRef<str> for $kind {
            fn as_ref(&self) -> &str {
                self.as_str()
            }
        }
    };
}

wire_names! {
    /// A request from a client.
    pub(crate) enum Method {
        CallTool = "tools/call",
        ListTools = "tools/list",
        Initialize = "initialize",
        Discover = "server/discover",
        Ping = "ping",
        SetLogLevel = "logging/setLevel",
        ListPrompts = "prompts/list",
        GetPrompt = "prompts/get",
        ListResources = "resources/list",
        ListResourceTemplates = "resources/templates/list",
        ReadResource = "resources/read",
        Subscribe = "resources/subscribe",
        Unsubscribe = "resources/unsubscribe",
        Listen = "subscriptions/listen",
        Complete = "completion/complete",
    }
}

/// The name of the tasks extension, among capabilities.
pub(crate) const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

wire_names! {
    /// A request of the tasks extension.
    pub(crate) enum TaskMethod {
        Get = "tasks/get",
        Update = "tasks/update",
        Cancel = "tasks/cancel",
    }
}

wire_names! {
    /// A request from a server, for input.
    pub(crate) enum InputMethod {
        Elicitation = "elicitation/create",
        Sampling = "sampling/createMessage",
        Roots = "roots/list",
    }
}

wire_names! {
    /// A notification, in either direction.
    pub(crate) enum NotificationMethod {
        Initialized = "notifications/initialized",
        Cancelled = "notifications/cancelled",
        Progress = "notifications/progress",
        Log = "notifications/message",
        ElicitationComplete = "notifications/elicitation/complete",
        Acknowledged = "notifications/subscriptions/acknowledged",
        ResourceUpdated = "notifications/resources/updated",
        ToolsChanged = "notifications/tools/list_changed",
        PromptsChanged = "notifications/prompts/list_changed",
        ResourcesChanged = "notifications/resources/list_changed",
        // Ours. It stands in a session's stream where broadcasts are missing, or may be.
        Missed = "notifications/mcp-gen/missed",
    }
}

wire_names! {
    /// What a 2026-07-28 result is. Earlier ones are all complete.
    pub(crate) enum ResultType {
        Complete = "complete",
        InputRequired = "input_required",
        Task = "task",
    }
}

impl ResultType {
    /// `None` for a type that this crate does not know.
    pub(crate) fn of(result: &Value) -> Option<Self> {
        match &result["resultType"] {
            Value::Null => Some(Self::Complete),
            name => Self::parse(name.as_str()?),
        }
    }
}

impl Method {
    pub(crate) fn is_in(self, revision: Revision) -> bool {
        match self {
            Self::Initialize
            | Self::Ping
            | Self::SetLogLevel
            | Self::Subscribe
            | Self::Unsubscribe => revision.has_handshake(),
            Self::Discover | Self::Listen => !revision.has_handshake(),
            _ => true,
        }
    }

    /// The parameter that names the tool, prompt or resource to run. Only a request that has one
    /// repeats it in a header, and may end by asking for input.
    pub(crate) fn target_parameter(self) -> Option<&'static str> {
        match self {
            Self::CallTool | Self::GetPrompt => Some("name"),
            Self::ReadResource => Some("uri"),
            _ => None,
        }
    }
}

impl InputMethod {
    /// What a client declares if it can answer.
    pub(crate) fn capability(self) -> &'static str {
        match self {
            Self::Elicitation => "elicitation",
            Self::Sampling => "sampling",
            Self::Roots => "roots",
        }
    }
}

impl NotificationMethod {
    /// For a list's change, the key that asks for it in `subscriptions/listen`.
    pub(crate) fn filter_key(self) -> Option<&'static str> {
        match self {
            Self::ToolsChanged => Some("toolsListChanged"),
            Self::PromptsChanged => Some("promptsListChanged"),
            Self::ResourcesChanged => Some("resourcesListChanged"),
            _ => None,
        }
    }
}
