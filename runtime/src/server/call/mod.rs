//! One call of a method. It owns all that it needs, so it can outlive the request that began it.

mod ask;
mod backpressure;
mod failure;
mod handler;
mod invocation;
#[cfg(feature = "links")]
mod links;
mod middleware;
mod operation;
mod output;
mod questions;
mod relay;
mod report;
mod stream;
mod task;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use http::{Extensions, HeaderMap};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;

pub use ask::{Elicited, Form, Root};
pub(crate) use handler::{Handler, Starter};
pub use handler::{NoInput, blocking, start};
#[cfg(feature = "links")]
pub use links::LinkError;
pub(crate) use middleware::Middleware;
pub use middleware::{CallInfo, Next};
pub use operation::Operation;
pub(crate) use output::Output;
pub use output::{Blob, CallOutput, IntoOutput, Json, json, output};
pub use report::Progress;
pub use stream::{Changes, StreamSender};
pub(crate) use task::{TaskLink, TaskProgress};

use self::questions::Answers;
use self::stream::Items;
use super::Server;
use super::origin::Origin;
use crate::base::{Caller, Cancellation, opaque_debug};
use crate::protocol::{ClientInfo, Method, Revision, meta};
use crate::session::Broadcaster;
use crate::value::{Member, Node};

/// The request that a method is serving: who sent it, and ways to talk back before the result.
///
/// Clones are cheap, and can move to other tasks. Once the request is answered or cancelled,
/// nothing more is sent through any of them.
///
/// ```
/// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
/// # use generated::{GreetInput, Service};
/// use mcp_gen_runtime::{Context, Error, LogLevel, Progress};
///
/// struct Greeter;
///
/// impl Service for Greeter {
///     async fn greet(&self, ctx: &Context, input: GreetInput) -> Result<String, Error> {
///         ctx.log(LogLevel::Debug, "choosing words").await;
///         ctx.progress(Progress::new(1.0).with_total(2.0)).await;
///         let sender = ctx.caller().subject().unwrap_or("the owner");
///         Ok(format!("Hello, {}, from {sender}!", input.name))
///     }
/// }
/// # let server = generated::server(Greeter).build()?;
/// # assert_eq!(generated::call(&server, "greet", "Ada"), "Hello, Ada, from the owner!");
/// # Ok::<(), mcp_gen_runtime::ServerError>(())
/// ```
#[derive(Clone)]
pub struct Context(Arc<Call>);

struct Call {
    server: Server,
    origin: Arc<Origin>,
    operation: Arc<Operation>,
    /// Absent where the operation's name is the method, and for `watch`.
    method: Option<Method>,
    /// The resource that is read or subscribed to, or the canonical URI that is watched.
    uri: Option<String>,
    revision: Revision,
    /// The whole message, from which what few methods need is read on demand.
    message: Bytes,
    client: OnceLock<ClientInfo>,
    /// The request's `_meta`, without the keys that describe the client.
    meta: Vec<Member<'static>>,
    cancel: Cancellation,
    /// Whether the method has looked at who is asking, so that no shared cache may hold its result.
    is_personal: AtomicBool,
    /// Holds the request's span, for work that leaves its task.
    #[cfg(feature = "otel")]
    trace: opentelemetry::Context,
    state: Mutex<CallState>,
}

#[derive(Default)]
struct CallState {
    finished: bool,
    /// Whether the call was cancelled because its client stopped reading.
    is_reader_stalled: bool,
    /// The requests to APIs that may have changed something.
    writes: isize,
    last_progress: Option<f64>,
    items: Option<Items>,
    answers: Option<Box<Answers>>,
    task: Option<TaskLink>,
    /// The call's place among those in flight. A blocking call may outlast its reply, and keeps it.
    permit: Option<Arc<OwnedSemaphorePermit>>,
}

/// What a call takes from the request that begins it.
pub(crate) struct CallRequest<'a> {
    pub(crate) origin: Arc<Origin>,
    pub(crate) method: Option<Method>,
    pub(crate) uri: Option<String>,
    pub(crate) revision: Revision,
    pub(crate) message: Bytes,
    pub(crate) meta: &'a [Member<'a>],
    pub(crate) cancel: Cancellation,
}

impl Context {
    #[inline]
    pub(crate) fn new(
        server: &Server,
        operation: &Arc<Operation>,
        request: CallRequest<'_>,
    ) -> Self {
        const OF_THE_CLIENT: [&str; 3] = [
            meta::PROTOCOL_VERSION,
            meta::CLIENT_INFO,
            meta::CLIENT_CAPABILITIES,
        ];
        let entries = request
            .meta
            .iter()
            .filter(|entry| !OF_THE_CLIENT.contains(&&*entry.key));
        let entries = entries
            .map(|entry| Member::new(entry.key.to_string(), entry.value.clone().into_owned()));
        Self(Arc::new(Call {
            server: server.clone(),
            origin: request.origin,
            operation: Arc::clone(operation),
            method: request.method,
            uri: request.uri,
            revision: request.revision,
            message: request.message,
            client: OnceLock::new(),
            meta: entries.collect(),
            cancel: request.cancel,
            #[cfg(feature = "otel")]
            trace: opentelemetry::Context::current(),
            is_personal: false.into(),
            state: Mutex::default(),
        }))
    }

    /// Whether its result may depend on who asked, or on that client's answers.
    pub(crate) fn is_personal(&self) -> bool {
        self.0.is_personal.load(Ordering::Relaxed) || self.0.state.lock().answers.is_some()
    }

    fn method_name(&self) -> &str {
        self.0
            .method
            .map_or(self.0.operation.name(), |method| method.as_str())
    }

    /// The name of the resource that it reads or subscribes to.
    fn resource_name(&self) -> Option<&str> {
        self.0.uri.as_ref().map(|_| self.0.operation.name())
    }
}

// No method may be named `notifier` or `notify_…`: it would hide one of the generated `Notify`.
impl Context {
    /// The caller's identity and scopes.
    pub fn caller(&self) -> &Caller {
        &self.sender().caller
    }

    /// What the client says it is and can do.
    pub fn client(&self) -> &ClientInfo {
        match self.sender().handshake() {
            Some(handshake) if self.0.revision.has_handshake() => &handshake.client,
            _ => self.0.client.get_or_init(|| {
                let params = self.parsed_message().take("params").unwrap_or_default();
                ClientInfo::from_meta(params.get("_meta"))
            }),
        }
    }

    /// The protocol revision of this request. Methods work the same in all of them.
    pub fn revision(&self) -> Revision {
        self.0.revision
    }

    /// The HTTP request's headers; `None` on other transports.
    pub fn headers(&self) -> Option<&HeaderMap> {
        self.sender().http.as_ref().map(|http| &http.headers)
    }

    /// The HTTP request's extensions; `None` on other transports.
    pub fn extensions(&self) -> Option<&Extensions> {
        self.sender().http.as_ref().map(|http| &http.extensions)
    }

    /// A value that middleware put in the HTTP request's extensions.
    pub fn extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.extensions()?.get()
    }

    /// An entry of the request's `_meta`, such as `traceparent`.
    pub fn meta(&self, key: &str) -> Option<Value> {
        self.0.is_personal.store(true, Ordering::Relaxed);
        self.meta_node(key).map(Node::to_value)
    }

    /// Whether the request was cancelled or timed out. An `async` method is simply dropped at its
    /// next `.await`; this is for blocking loops and for tasks that it started.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancel.is_cancelled()
    }

    /// Resolves once [`is_cancelled`](Self::is_cancelled) is true.
    pub async fn cancelled(&self) {
        self.0.cancel.cancelled().await;
    }

    /// The running server, to switch operations on and off.
    pub fn server(&self) -> &Server {
        &self.0.server
    }

    #[doc(hidden)]
    pub fn hub(&self) -> &Broadcaster {
        self.0.server.broadcaster()
    }

    fn meta_node(&self, key: &str) -> Option<&Node<'static>> {
        let member = self.0.meta.iter().find(|member| member.key == key)?;
        Some(&member.value).filter(|value| !value.is_null())
    }

    pub(crate) fn parsed_message(&self) -> Node<'_> {
        let text = std::str::from_utf8(&self.0.message).unwrap_or_default();
        Node::parse(text, self.0.server.settings().limits.nesting).unwrap_or_default()
    }

    /// The request, for a method that may fit its result to whoever sent it.
    fn sender(&self) -> &Origin {
        self.0.is_personal.store(true, Ordering::Relaxed);
        &self.0.origin
    }
}

opaque_debug!(Context, caller = [caller()], revision = [revision()]);
