//! What the clones of a client share, and how a message is put together.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::task::TaskTracker;

use super::builder::DEFAULT_TIMEOUT;
use super::link::{HeaderChanges, Link, Outgoing};
use super::messages::JsonObject;
use super::mirror::{self, Mirrors};
#[cfg(feature = "schema")]
use super::output_schema::OutputSchema;
use super::router::{MessageId, NOBODY, Router, closed_by_client};
use super::transport::Kind;
use super::{ClientBuilder, ClientError, input};
use crate::protocol::{Method, NotificationMethod, Revision, meta};

pub(super) struct Connection {
    pub(super) settings: ClientBuilder,
    pub(super) router: Arc<Router>,
    pub(super) link: Link,
    /// The revision that requests describe themselves in; `None` in the revisions with a handshake.
    pub(super) stateless: Mutex<Option<Revision>>,
    /// The `x-mcp-header` arguments of each tool, once tools have been listed.
    pub(super) mirrors: Mutex<Option<HashMap<String, Mirrors>>>,
    #[cfg(feature = "schema")]
    pub(super) output_schemas: Mutex<HashMap<String, Arc<OutputSchema>>>,
    /// How many subscriptions share each `resources/subscribe`.
    pub(super) subscribers: Mutex<HashMap<String, usize>>,
    /// Held while an expired session is replaced.
    pub(super) renewal: tokio::sync::Mutex<()>,
    /// The `tasks/cancel` of each call that was dropped, until the server has taken it.
    pub(super) cancellations: TaskTracker,
    next_id: AtomicU64,
}

/// A request or a notification to send.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Its method.
    pub method: String,
    /// Its params. Keys in their `_meta` replace the client's own, or remove them if `null`.
    pub params: JsonObject,
    /// Whether to ask for progress.
    pub progress: bool,
    /// Changes to its HTTP headers.
    pub headers: HeaderChanges,
}

impl Request {
    pub(super) fn new(method: impl AsRef<str>, params: JsonObject) -> Self {
        Self {
            method: method.as_ref().to_owned(),
            params,
            ..Self::default()
        }
    }

    /// The tool that it calls, if it does.
    pub(super) fn tool(&self) -> Option<&str> {
        let name = self.params.get("name").and_then(Value::as_str);
        name.filter(|_| self.method == Method::CallTool.as_str())
    }
}

impl Connection {
    /// Opens the transport, and sends no message.
    pub(super) async fn open(
        settings: &ClientBuilder,
        kind: Kind,
    ) -> Result<Arc<Self>, ClientError> {
        let (router, requests) = Router::new(settings);
        #[cfg(feature = "sign-in")]
        let kind = kind.signing_in(settings.sign_in.clone(), settings.testing);
        let link = Link::open(kind, &router)?;
        let replying = link.clone();
        let send = move |reply| drop(replying.send(Outgoing::new(&reply), NOBODY));
        tokio::spawn(router.until_ended(input::serve(requests, settings.handlers.clone(), send)));
        let this = Self {
            settings: settings.clone(),
            router,
            link,
            stateless: Mutex::default(),
            mirrors: Mutex::default(),
            #[cfg(feature = "schema")]
            output_schemas: Mutex::default(),
            subscribers: Mutex::default(),
            renewal: tokio::sync::Mutex::default(),
            cancellations: TaskTracker::new(),
            // A scenario's ids stay clear of those that people write in raw messages.
            next_id: AtomicU64::new(if settings.testing { 1_000_001 } else { 1 }),
        };
        let opening = this.within(None, "the opening GET", this.link.ready());
        opening.await.map(|()| Arc::new(this))
    }

    pub(super) fn new_id(&self) -> MessageId {
        self.next_id.fetch_add(1, Ordering::Relaxed)
    }

    /// With no `id` it makes a notification.
    pub(super) fn compose(&self, request: &Request, id: Option<MessageId>) -> Outgoing {
        let (method, mut params) = (&request.method, request.params.clone());
        // Without a session, `_meta` is all that tells a server how to read a notification.
        if method != NotificationMethod::Cancelled.as_str() || id.is_some() {
            self.add_meta(method, &mut params, id.filter(|_| request.progress));
        }
        let mut message = json!({"jsonrpc": "2.0", "method": method});
        if !params.is_empty() {
            message["params"] = params.into();
        }
        if let Some(id) = id {
            message["id"] = id.into();
        }
        self.outgoing(&message, &request.headers)
    }

    pub(super) fn outgoing(&self, message: &Value, changes: &HeaderChanges) -> Outgoing {
        let mut outgoing = Outgoing::new(message);
        if self.link.is_streamable_http() {
            outgoing.mirrored = mirror::headers(message, self.mirrors.lock().as_ref());
        }
        outgoing.changes.clone_from(changes);
        outgoing
    }

    /// Whether tool arguments are to be mirrored into headers.
    pub(super) fn mirrors_arguments(&self) -> bool {
        self.link.is_streamable_http() && self.stateless.lock().is_some()
    }

    fn add_meta(&self, method: &str, params: &mut JsonObject, progress_token: Option<MessageId>) {
        let settings = &self.settings;
        let mut entries = JsonObject::new();
        let discovering = (method == Method::Discover.as_str()).then_some(Revision::V2026_07_28);
        if let Some(revision) = self.stateless.lock().or(discovering) {
            let mut put = |key: &str, value| entries.insert(key.into(), value);
            put(meta::PROTOCOL_VERSION, revision.as_str().into());
            put(meta::CLIENT_INFO, settings.identity.clone());
            put(meta::CLIENT_CAPABILITIES, settings.declared_capabilities());
            if let Some(level) = &settings.log_level {
                put(meta::LOG_LEVEL, level.as_str().into());
            }
        }
        if let Some(token) = progress_token {
            entries.insert(meta::PROGRESS_TOKEN.into(), token.into());
        }
        match params.get("_meta") {
            Some(Value::Object(given)) => entries.extend(given.clone()),
            Some(_) => return,
            None => {}
        }
        entries.retain(|_, value| !value.is_null());
        if entries.is_empty() {
            params.remove("_meta");
        } else {
            params.insert("_meta".into(), entries.into());
        }
    }

    pub(super) fn timeout(&self) -> Duration {
        self.settings.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// With no `limit`, the client's own timeout holds.
    pub(super) async fn within<T>(
        &self,
        limit: Option<Duration>,
        method: &str,
        work: impl Future<Output = Result<T, ClientError>>,
    ) -> Result<T, ClientError> {
        let limit = limit.unwrap_or(self.timeout());
        self.link.timeout(limit, work).await.unwrap_or_else(|| {
            Err(ClientError::Timeout {
                method: method.to_owned(),
                after: limit,
                skipped: self.router.last_skipped.lock().clone(),
                stderr: self.link.stderr(),
            })
        })
    }

    pub(super) async fn close(&self) {
        self.cancellations.close();
        self.cancellations.wait().await;
        self.router.end(closed_by_client());
        self.link.finished().await;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.router.end(closed_by_client());
    }
}
