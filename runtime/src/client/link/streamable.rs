//! Streamable HTTP: a POST for each message and, before 2026-07-28, a session with its own stream.

use std::sync::Arc;
use std::time::Duration;

use http::header::ACCEPT;
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::endpoint::{JSON_OR_EVENTS, ServerUrl, is_event_stream};
use super::event_stream::EventStream;
use super::outgoing::Outgoing;
use crate::client::router::{Event, MessageId, NOBODY, Router};
use crate::client::transport::Address;
use crate::client::{ClientError, lenient};
use crate::http_client::{Response, read_body};
use crate::protocol::headers::{LAST_EVENT_ID, SESSION_ID, VERSION};
use crate::protocol::{self, NotificationMethod};

const RESUME_ATTEMPTS: u32 = 4;

/// How long to wait for what the client can do without, such as the end of the session.
const SHORT_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Session {
    /// Its id and its revision.
    headers: HeaderMap,
    is_lost: bool,
    /// The task that reads the session's stream, and a token that is cancelled once the GET is answered.
    stream: Option<(AbortHandle, CancellationToken)>,
}

pub(crate) struct Streamable {
    pub(super) endpoint: ServerUrl,
    router: Arc<Router>,
    runtime: Handle,
    session: Mutex<Session>,
    /// POSTs that nobody waits for, such as cancellations. They go out before the session is ended.
    background: TaskTracker,
    pub(super) finished: CancellationToken,
}

impl Streamable {
    pub(super) fn open(address: &Address, router: &Arc<Router>) -> Result<Arc<Self>, ClientError> {
        let link = Arc::new(Self {
            endpoint: ServerUrl::new(address)?,
            router: Arc::clone(router),
            runtime: Handle::current(),
            session: Mutex::default(),
            background: TaskTracker::new(),
            finished: CancellationToken::new(),
        });
        let (closing, finished) = (Arc::clone(&link), link.finished.clone().drop_guard());
        tokio::spawn(async move {
            closing.router.stop.cancelled().await;
            timeout(SHORT_WAIT, closing.end_session()).await.ok();
            drop(finished);
        });
        Ok(link)
    }

    pub(super) fn send(self: &Arc<Self>, message: Outgoing, id: MessageId) -> AbortHandle {
        let link = Arc::clone(self);
        let (until, tracked) = match id {
            NOBODY => (self.finished.clone(), Some(self.background.token())),
            _ => (self.router.stop.clone(), None),
        };
        let posting = until.run_until_cancelled_owned(async move {
            match link.post(&message, id).await {
                Ok(true) => {}
                Ok(false) => link.router.emit(id, Event::Ended),
                Err(error) => link.router.emit(id, Event::Failed(error)),
            }
            drop(tracked);
        });
        self.runtime.spawn(posting).abort_handle()
    }

    pub(super) fn lost_session(&self) -> bool {
        self.session.lock().is_lost
    }

    /// Some servers send no headers until they have an event, so the wait is bounded.
    pub(super) async fn listen(self: &Arc<Self>) {
        let _ = timeout(SHORT_WAIT, self.open_session_stream().cancelled()).await;
    }

    /// Tells whether the reply came.
    async fn post(
        self: &Arc<Self>,
        message: &Outgoing,
        id: MessageId,
    ) -> Result<bool, ClientError> {
        let initializing = message.method == protocol::Method::Initialize.as_str();
        let mut headers = if message.is_stateless || (initializing && self.lost_session()) {
            message.mirrored.clone()
        } else {
            self.session.lock().headers.clone()
        };
        headers.insert(ACCEPT, JSON_OR_EVENTS);
        let own_session = !message.changes.iter().any(|(name, _)| name == SESSION_ID);
        let session = headers.get(SESSION_ID).filter(|_| own_session).cloned();
        let (endpoint, router) = (&self.endpoint, &self.router);
        let posting = endpoint.send(Method::POST, &endpoint.url, headers, Some(message));
        let response = posting.await?;

        let (status, headers) = (response.status(), response.headers().clone());
        if let Some(id) = headers.get(SESSION_ID)
            && initializing
            && status.is_success()
        {
            self.session.lock().headers.insert(SESSION_ID, id.clone());
        } else if message.method == NotificationMethod::Initialized.as_str()
            && !status.is_server_error()
        {
            self.session.lock().is_lost = false;
            self.open_session_stream();
        }
        // Only a POST is believed: servers that have no route for GET answer 404 to that too.
        let expired = session.filter(|_| status == StatusCode::NOT_FOUND);
        expired.iter().for_each(|id| self.forget_session(id));
        router.emit(id, Event::Http(status.as_u16(), headers.clone()));
        if status.is_success() && !message.awaits_reply {
            return Ok(false);
        }
        let deliver = |text: &str| {
            if initializing
                && let Ok(reply) = lenient::parse(text, false)
                && let Some(Ok(name)) = reply["result"]["protocolVersion"].as_str().map(str::parse)
            {
                self.session.lock().headers.insert(VERSION, name);
            }
            router.receive(text, Some(id))
        };
        if is_event_stream(&response) {
            return self
                .read_until_reply(response, !message.is_stateless, |text| {
                    deliver(&endpoint.redact(text))
                })
                .await;
        }

        let body = read_body(response.into_body(), router.max_message_bytes).await?;
        let body = String::from_utf8_lossy(&body);
        let mut body = endpoint.redact(&body);
        // Neither an error about an expired session nor a gateway's own JSON may hide the status.
        let is_message = |json: serde_json::Value| json["jsonrpc"] == "2.0" || json.is_array();
        let counts = status.is_success()
            || ((expired.is_none() || router.testing)
                && lenient::parse(&body, true).is_ok_and(is_message));
        if counts && deliver(&body) {
            return Ok(true);
        }
        if status == StatusCode::ACCEPTED || (status.is_success() && body.trim().is_empty()) {
            return Ok(false);
        } else if status.is_success() {
            body = format!("not a reply to the request: {body}").into();
        }
        Err(ClientError::http(status.as_u16(), &headers, &body))
    }

    async fn read_until_reply(
        &self,
        response: Response,
        is_resumable: bool,
        deliver: impl Fn(&str) -> bool,
    ) -> Result<bool, ClientError> {
        let mut events = EventStream::new(response, self.router.max_message_bytes);
        loop {
            let end = match events.next().await {
                Ok(Some(event)) if event.event == "message" && deliver(&event.data) => {
                    // A body read to its end leaves a connection that can be used again.
                    timeout(SHORT_WAIT, events.next()).await.ok();
                    return Ok(true);
                }
                Ok(Some(_)) => continue,
                Ok(None) => Ok(false),
                Err(error @ ClientError::Disconnected { .. }) => Err(error),
                Err(error) => return Err(error),
            };
            if !is_resumable || events.last_id().is_none() {
                return end;
            }
            // Not an HTTP error, which would say that the request never ran and may be repeated.
            if let Err(why) = self.resume(&mut events).await {
                let why = format!("the server's response broke off, and cannot be resumed: {why}");
                return Err(ClientError::disconnected(why));
            }
        }
    }

    fn open_session_stream(self: &Arc<Self>) -> CancellationToken {
        let mut session = self.session.lock();
        if let Some((task, answered)) = &session.stream
            && !task.is_finished()
        {
            return answered.clone();
        }
        let answered = CancellationToken::new();
        let (link, guard) = (Arc::clone(self), answered.clone().drop_guard());
        let reading = self.router.until_ended(async move {
            let first = link.get(None).await;
            drop(guard);
            match first {
                Ok(response) => link.read_session_stream(response).await,
                // The server offers no such stream.
                Err(ClientError::Http { .. }) => return,
                Err(_) => {}
            }
            link.router.interrupt_subscriptions();
        });
        session.stream = Some((self.runtime.spawn(reading).abort_handle(), answered.clone()));
        answered
    }

    async fn read_session_stream(&self, response: Response) {
        let mut events = EventStream::new(response, self.router.max_message_bytes);
        loop {
            while let Ok(Some(event)) = events.next().await {
                if event.event == "message" {
                    self.router
                        .receive(&self.endpoint.redact(&event.data), Some(NOBODY));
                }
            }
            if let Err(error) = self.resume(&mut events).await {
                return tracing::debug!("the session's stream is lost: {error}");
            }
        }
    }

    async fn resume(&self, events: &mut EventStream) -> Result<(), ClientError> {
        let may_pass = |error: &ClientError| match error {
            ClientError::Http { status, .. } => matches!(status, 409 | 500..),
            other => matches!(other, ClientError::Disconnected { .. }),
        };
        let mut attempt = 1;
        loop {
            sleep(events.retry * attempt).await;
            match self.get(events.last_id()).await {
                Err(error) if may_pass(&error) && attempt < RESUME_ATTEMPTS => attempt += 1,
                response => return response.map(|response| events.resume(response)),
            }
        }
    }

    async fn get(&self, last_event_id: Option<HeaderValue>) -> Result<Response, ClientError> {
        let mut headers = self.session.lock().headers.clone();
        if let Some(id) = last_event_id {
            headers.insert(LAST_EVENT_ID, id);
        }
        self.endpoint.get_events(headers, false).await
    }

    /// Does nothing if a newer session has already taken the place of `expired`.
    fn forget_session(&self, expired: &HeaderValue) {
        let mut session = self.session.lock();
        if session.headers.get(SESSION_ID) == Some(expired) {
            (session.headers, session.is_lost) = (HeaderMap::new(), true);
            session.stream.take().inspect(|(task, _)| task.abort());
            self.router.interrupt_subscriptions();
        }
    }

    async fn end_session(&self) {
        self.background.close();
        self.background.wait().await;
        let (headers, url) = (self.session.lock().headers.clone(), &self.endpoint.url);
        if headers.contains_key(SESSION_ID) {
            let _ = self.endpoint.send(Method::DELETE, url, headers, None).await;
        }
    }
}
