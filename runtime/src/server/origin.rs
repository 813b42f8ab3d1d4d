//! Where a message came from, and how long that transport lives.

use std::sync::Arc;
use std::time::Duration;

use http::{Extensions, HeaderMap};
use tokio_util::task::TaskTracker;

use crate::base::{Caller, Cancellation};
use crate::protocol::Revision;
use crate::session::{Handshake, Outbox, Session};

pub(crate) struct Origin {
    pub(crate) channel: Channel,
    /// A pipe always has one, even before a handshake; a stateless POST never does.
    pub(crate) session: Option<Arc<Session>>,
    pub(crate) http: Option<HttpParts>,
    pub(crate) caller: Caller,
    /// The queue that the client reads while it is there.
    pub(crate) outlet: Option<Arc<Outbox>>,
    pub(crate) streaming: Streaming,
    /// For a stateless POST: tripped when the client hangs up.
    pub(crate) disconnect: Option<Cancellation>,
    pub(crate) lifetime: Arc<Lifetime>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Channel {
    /// One channel each way for all messages: stdio, in process, HTTP+SSE.
    Pipe,
    /// Streamable HTTP: a POST for each message.
    Post,
}

/// Whether messages may go ahead of the reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Streaming {
    Never,
    WhenNeeded,
    /// The stream opens as soon as a method waits, with nothing to send yet.
    Early,
}

#[derive(Clone)]
pub(crate) struct HttpParts {
    pub(crate) headers: HeaderMap,
    pub(crate) extensions: Extensions,
}

impl HttpParts {
    pub(crate) fn take(request: &mut http::request::Parts) -> Self {
        Self {
            headers: std::mem::take(&mut request.headers),
            extensions: std::mem::take(&mut request.extensions),
        }
    }
}

impl Origin {
    /// For work that the server begins by itself, with no client to hear of it.
    pub(crate) fn internal() -> Arc<Self> {
        Arc::new(Self {
            channel: Channel::Pipe,
            session: None,
            http: None,
            caller: Caller::OWNER,
            outlet: None,
            streaming: Streaming::Never,
            disconnect: None,
            lifetime: Arc::default(),
        })
    }

    /// The same caller, for a task: it sends nothing, and does not end with the transport.
    pub(crate) fn for_task(&self) -> Arc<Self> {
        Arc::new(Self {
            channel: self.channel,
            session: None,
            http: self.http.clone(),
            caller: self.caller.clone(),
            outlet: None,
            streaming: Streaming::Never,
            disconnect: None,
            lifetime: Arc::default(),
        })
    }

    pub(crate) fn handshake(&self) -> Option<&Handshake> {
        self.session.as_ref()?.handshake.get()
    }

    /// The revision that its session's handshake chose.
    pub(crate) fn revision(&self) -> Option<Revision> {
        self.handshake().map(|handshake| handshake.revision)
    }

    /// Where messages go ahead of the reply, if the client can take any.
    pub(crate) fn stream(&self) -> Option<&Arc<Outbox>> {
        self.outlet
            .as_ref()
            .filter(|_| self.streaming != Streaming::Never)
    }

    /// Whether a client that loses this request's stream can take it up again.
    pub(crate) fn is_resumable(&self) -> bool {
        self.channel == Channel::Post && self.session.is_some()
    }

    /// The headers that must mirror the body.
    pub(crate) fn mirrored_headers(&self) -> Option<&HeaderMap> {
        self.http
            .as_ref()
            .filter(|_| self.channel == Channel::Post)
            .map(|http| &http.headers)
    }
}

/// The requests in flight on one pipe or one HTTP service, and its two steps of stopping.
#[derive(Default)]
pub(crate) struct Lifetime {
    pub(crate) requests: TaskTracker,
    /// Listeners end, and calls get their grace period.
    pub(crate) stopping: Cancellation,
    /// The calls that are left fail.
    pub(crate) aborted: Cancellation,
}

impl Lifetime {
    pub(crate) async fn wind_down(&self, grace: Duration) {
        /// Only a method that blocks its thread needs longer to notice.
        const AFTER_ABORT: Duration = Duration::from_secs(1);
        self.stopping.cancel();
        self.requests.close();
        let _ = tokio::time::timeout(grace, self.requests.wait()).await;
        self.aborted.cancel();
        let _ = tokio::time::timeout(AFTER_ABORT, self.requests.wait()).await;
    }
}
