//! A client's settings.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Notification;
use super::input::{self, Handlers};
use super::transport::ToolFilter;
use crate::base::opaque_debug;
use crate::protocol::{InputMethod, LogLevel, Revision, RpcError};

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) type Observer = Arc<dyn Fn(&Notification) + Send + Sync>;

/// Settings for a [`Client`](super::Client). One builder can make many connections.
///
/// ```
/// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
/// # use generated::Greeter;
/// use mcp_gen_runtime::Revision;
/// use mcp_gen_runtime::client::{Client, Transport};
/// use serde_json::json;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let server = generated::server(Greeter).build()?;
/// let client = Client::builder()
///     .identity("my-agent", "1.0.0")
///     .revision(Revision::V2025_11_25)
///     .on_elicitation(async |_params| Ok(json!({"action": "decline"})))
///     .connect(Transport::in_process(&server))
///     .await?;
/// assert_eq!(client.revision(), Revision::V2025_11_25);
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct ClientBuilder {
    pub(super) identity: Value,
    pub(super) revision: Option<Revision>,
    pub(super) timeout: Option<Duration>,
    pub(super) tool_filter: ToolFilter,
    pub(super) max_message_bytes: usize,
    pub(super) log_level: Option<LogLevel>,
    pub(super) capabilities: Option<Value>,
    pub(super) handlers: Handlers,
    pub(super) observer: Option<Observer>,
    #[cfg(feature = "sign-in")]
    pub(super) sign_in: Option<super::sign_in::SignIn>,
    /// Whether a scenario is testing the server, and so must see its protocol errors and all its notifications.
    pub(super) testing: bool,
}

impl Default for ClientBuilder {
    fn default() -> Self {
        Self {
            identity: json!({"name": "mcp-gen", "version": env!("CARGO_PKG_VERSION")}),
            revision: None,
            timeout: None,
            tool_filter: ToolFilter::default(),
            max_message_bytes: 64 << 20,
            log_level: None,
            capabilities: None,
            handlers: Handlers::default(),
            observer: None,
            #[cfg(feature = "sign-in")]
            sign_in: None,
            testing: false,
        }
    }
}

impl ClientBuilder {
    /// The name and version to give to the server.
    pub fn identity(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.identity = json!({"name": name.into(), "version": version.into()});
        self
    }

    /// Speaks only this revision; connecting fails if the server does not.
    pub fn revision(mut self, revision: Revision) -> Self {
        self.revision = Some(revision);
        self
    }

    /// How long connecting, and each call, may take. The default is the `timeout` of the server's
    /// entry in a [`HubConfig`](super::HubConfig), or else 60 seconds for each request, and
    /// no limit for a task as a whole.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// The largest message to accept, in bytes. The default is 64 MiB.
    pub fn max_message_bytes(mut self, bytes: usize) -> Self {
        self.max_message_bytes = bytes;
        self
    }

    /// Asks for log messages of this level and above. They reach
    /// [`on_notification`](Self::on_notification).
    pub fn log_level(mut self, level: LogLevel) -> Self {
        self.log_level = Some(level);
        self
    }

    /// Declares exactly these capabilities, in place of those that follow from the handlers and
    /// of the tasks extension.
    pub fn capabilities(mut self, capabilities: Value) -> Self {
        self.capabilities = Some(capabilities);
        self
    }

    /// Shows every notification to `observer` as it arrives. It must not block.
    pub fn on_notification(
        mut self,
        observer: impl Fn(&Notification) + Send + Sync + 'static,
    ) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    /// Answers `elicitation/create`: from its params to its result, such as
    /// `{"action": "accept", "content": {…}}`.
    pub fn on_elicitation<F>(self, handler: impl Fn(Value) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Value, RpcError>> + Send + 'static,
    {
        self.on_input(InputMethod::Elicitation, handler)
    }

    /// Answers `elicitation/create` in URL mode: from its params, with a `message` and an HTTP `url`,
    /// to `{"action": "accept"}` or `{"action": "decline"}`.
    ///
    /// Show the user the whole URL, and open it only with their consent. The call goes on when this
    /// returns, so it should wait until they are done; a server that is not yet satisfied asks again.
    pub fn on_url_elicitation<F>(
        mut self,
        handler: impl Fn(Value) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, RpcError>> + Send + 'static,
    {
        self.handlers.of_links = Some(Arc::new(move |params| Box::pin(handler(params))));
        self
    }

    /// Answers `sampling/createMessage`: from its params to its result.
    pub fn on_sampling<F>(self, handler: impl Fn(Value) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Value, RpcError>> + Send + 'static,
    {
        self.on_input(InputMethod::Sampling, handler)
    }

    /// Answers `roots/list`: from its params to its result, `{"roots": […]}`.
    pub fn on_roots<F>(self, handler: impl Fn(Value) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Value, RpcError>> + Send + 'static,
    {
        self.on_input(InputMethod::Roots, handler)
    }

    fn on_input<F>(
        mut self,
        method: InputMethod,
        handler: impl Fn(Value) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, RpcError>> + Send + 'static,
    {
        (self.handlers.by_method).insert(method, Arc::new(move |params| Box::pin(handler(params))));
        self
    }

    pub(super) fn declared_capabilities(&self) -> Value {
        let implied = || input::capabilities(&self.handlers);
        self.capabilities.clone().unwrap_or_else(implied)
    }
}

opaque_debug!(ClientBuilder, revision = [revision], timeout = [timeout]);
