//! A server's state: its operations, its options, and the calls that run on it.
//!
//! A [`Server`] holds methods, each of which takes a [`Context`], which leads back to the server.
//! So the two are one layer.

mod builder;
mod call;
mod config;
#[cfg(feature = "search")]
mod discovery;
#[cfg(feature = "schema")]
mod dynamic_tool;
mod error_codes;
mod extension;
mod fault;
mod gate;
mod hooks;
mod listing;
mod not_found;
mod observers;
mod origin;
mod policy;
mod quota;
mod registry;
mod scopes;
mod settings;
#[cfg(feature = "skills")]
mod skills;
mod stream_access;
mod subscriptions;
#[cfg(feature = "subsets")]
mod subset;
mod throttle;

use std::sync::{Arc, OnceLock, Weak};

pub use builder::NotifierHandle;
#[cfg(feature = "links")]
pub use call::LinkError;
pub use call::{
    Blob, CallInfo, CallOutput, Changes, Context, Elicited, Form, IntoOutput, Json, Next, NoInput,
    Operation, Progress, Root, StreamSender, blocking, json, output, start,
};
pub(crate) use call::{CallRequest, Handler, Output, Starter, TaskLink, TaskProgress};
pub use config::Startup;
pub(crate) use config::{Config, ConfigText, Declarations, Erased};
#[cfg(feature = "search")]
pub use discovery::Discovery;
#[cfg(feature = "schema")]
pub use dynamic_tool::DynamicTool;
pub use error_codes::ErrorCodes;
pub use extension::Extension;
pub(crate) use fault::{Fault, caught};
pub(crate) use hooks::RunningTransport;
pub(crate) use listing::{Listing, keep_defined_keys};
pub use observers::{AuditRecord, ErrorReply, ErrorReport, LoggedMessage, Outcome};
pub(crate) use observers::{Observers, shielded};
pub(crate) use origin::{Channel, HttpParts, Lifetime, Origin, Streaming};
pub(crate) use policy::View;
pub(crate) use registry::{
    Classify, MAX_URI_BYTES, Prompt, Registry, ResourceEntry, Tool, damaged,
};
pub(crate) use settings::{Options, Setup};
pub(crate) use stream_access::Denial;
#[cfg(feature = "subsets")]
pub use subset::Schemas;
pub use throttle::Rate;

use self::gate::Gate;
use self::quota::Quota;
use self::settings::Settings;
use crate::base::{ServerError, Signer, Switch, Watchdog, opaque_debug};
use crate::protocol::NotificationMethod::{self, PromptsChanged, ResourcesChanged, ToolsChanged};
use crate::session::Broadcaster;

/// A server with its design's defaults, which any option here overrides.
///
/// ```
/// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
/// # use generated::Greeter;
/// use std::time::Duration;
///
/// use mcp_gen_runtime::{ErrorCodes, Rate};
///
/// let server = generated::server(Greeter)
///     .error_codes(ErrorCodes::Mcp)
///     .rate_limit(Rate::per_minute(600))
///     .limits(|limits| limits.call_timeout = Some(Duration::from_secs(30)))
///     .build()?;
/// # assert_eq!(generated::call(&server, "greet", "Ada"), "Hello, Ada!");
///
/// // Options are checked together, when the server is built.
/// let misspelt = generated::server(Greeter).allow_tools(["great"]).build();
/// assert!(misspelt.is_err());
/// # Ok::<(), mcp_gen_runtime::ServerError>(())
/// ```
#[must_use = "a builder serves nothing until it is run or built"]
pub struct Builder {
    registry: Result<Registry, ServerError>,
    pub(crate) settings: Settings,
    broadcaster: Broadcaster,
    pub(crate) signing_key: Option<Vec<u8>>,
}

/// A built server, ready to serve any number of transports at once. Clones share it.
///
/// | Method | Serves |
/// |---|---|
/// | [`serve_stdio`](Self::serve_stdio) | The host that started this process |
/// | [`serve_pipe`](Self::serve_pipe) | One client, over any pair of streams |
/// | `serve_http` | HTTP, on a port of its own |
/// | `http_service` | HTTP, in your router |
///
/// ```
/// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
/// # use generated::Greeter;
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let server = generated::server(Greeter).build()?;
///
/// let input = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
/// let mut output = Vec::new();
/// server.serve_pipe(input.as_bytes(), &mut output).await?;
///
/// let reply: serde_json::Value = serde_json::from_slice(&output)?;
/// assert_eq!(reply["result"], serde_json::json!({}));
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Server(Arc<Shared>);

/// For background work, which must not keep its server alive.
pub(crate) struct WeakServer(Weak<Shared>);

impl WeakServer {
    pub(crate) fn upgrade(&self) -> Option<Server> {
        self.0.upgrade().map(Server)
    }
}

struct Shared {
    registry: Registry,
    settings: Settings,
    broadcaster: Broadcaster,
    signer: Signer,
    gate: Gate,
    watchdog: Watchdog,
    listeners: Quota,
    /// The server whose operations and settings have replaced these. Calls in flight may still borrow these.
    successor: OnceLock<Server>,
}

impl Server {
    /// Shows or hides a tool, and tells clients that the list changed.
    ///
    /// # Errors
    ///
    /// If there is no such tool.
    pub fn set_tool_enabled(&self, name: &str, enabled: bool) -> Result<(), ServerError> {
        let tool = self.registry().tool(name);
        let switch = tool.as_ref().map(|tool| &tool.enabled);
        self.switch(ToolsChanged, name, switch, enabled)
    }

    /// Shows or hides a prompt, and tells clients that the list changed.
    ///
    /// # Errors
    ///
    /// If there is no such prompt.
    pub fn set_prompt_enabled(&self, name: &str, enabled: bool) -> Result<(), ServerError> {
        let prompt = self.registry().prompts.get(name);
        let switch = prompt.map(|prompt| &prompt.enabled);
        self.switch(PromptsChanged, name, switch, enabled)
    }

    /// Shows or hides a resource, by its name in the design, and tells clients that the list changed.
    ///
    /// # Errors
    ///
    /// If there is no such resource.
    pub fn set_resource_enabled(&self, name: &str, enabled: bool) -> Result<(), ServerError> {
        let resource = self.registry().resources.get(name);
        let switch = resource.map(|resource| &resource.enabled);
        self.switch(ResourcesChanged, name, switch, enabled)?;
        self.0.broadcaster.release_withheld();
        Ok(())
    }

    #[doc(hidden)]
    pub fn hub(&self) -> &Broadcaster {
        &self.0.broadcaster
    }

    pub(crate) fn downgrade(&self) -> WeakServer {
        WeakServer(Arc::downgrade(&self.0))
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.newest().settings
    }

    /// Those that the transports started with, which [`reload`](Self::reload) leaves alone.
    pub(crate) fn first_settings(&self) -> &Settings {
        &self.0.settings
    }

    /// Takes over the operations and settings of another server, and tells clients that the lists changed.
    pub(crate) fn reload(&self, successor: Self) {
        self.newest().successor.get_or_init(|| successor);
        use NotificationMethod::{PromptsChanged, ResourcesChanged, ToolsChanged};
        for list in [ToolsChanged, ResourcesChanged, PromptsChanged] {
            self.0.broadcaster.list_changed(list);
        }
    }

    fn newest(&self) -> &Shared {
        let mut newest = &*self.0;
        while let Some(successor) = newest.successor.get() {
            newest = &successor.0;
        }
        newest
    }

    pub(crate) fn broadcaster(&self) -> &Broadcaster {
        &self.0.broadcaster
    }

    pub(crate) fn listeners(&self) -> &Quota {
        &self.0.listeners
    }

    pub(crate) fn gate(&self) -> &Gate {
        &self.0.gate
    }

    pub(crate) fn signer(&self) -> &Signer {
        &self.0.signer
    }

    pub(crate) fn form_schema(&self, name: &str) -> Option<&str> {
        self.registry().forms.get(name).map(String::as_str)
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.newest().registry
    }

    fn switch(
        &self,
        changed: NotificationMethod,
        name: &str,
        switch: Option<&Switch>,
        enabled: bool,
    ) -> Result<(), ServerError> {
        let switch = switch.ok_or_else(|| {
            let list = changed.as_str().split('/').nth(1).unwrap_or_default();
            ServerError::new(format!("{name:?} is not among the server's {list}"))
        })?;
        if switch.set(enabled) != enabled {
            self.0.broadcaster.list_changed(changed);
        }
        Ok(())
    }
}

opaque_debug!(Server, name = [registry().info.text("name")]);
