//! From the bytes of a message to its reply, whatever carried them.

#[cfg(feature = "search")]
mod forward;
mod methods;
mod negotiation;
mod observe;
mod reply;
mod request;

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Either, join_all};
use http::StatusCode;
use tracing::Instrument;

#[cfg(feature = "tasks")]
pub(crate) use methods::rerun_task;
#[cfg(feature = "otel")]
pub(crate) use observe::TRACER;
pub(crate) use observe::{SPAN_TARGET, TraceParent};

use self::methods::take_notification;
use self::observe::{Observation, request_span};
use self::reply::{ErrorResponse, Reply};
use self::request::{Forwarded, Request};
use crate::base::{Cancellation, yield_once};
use crate::protocol::{
    CallToolResult, Feature, Id, Malformed, Message, Method, Revision, RpcError, Unreadable, meta,
    unreadable, version_header, writer,
};
use crate::server::{Channel, ErrorReply, Fault, Origin, Outcome, Server, caught};
use crate::value::Node;

/// Bounds the work and the reply that one message can cause.
const MAX_BATCH: usize = 1024;

pub(crate) enum Handled {
    Reply(Reply),
    /// A notification or a response was taken.
    Accepted,
    /// A request was cancelled, and gets no reply.
    Cancelled,
}

impl Handled {
    /// Refuses a message that has no id to reply to, and that may be sent again in a moment.
    pub(crate) fn for_now(reason: &str) -> Self {
        let error = RpcError::new(RpcError::INTERNAL_ERROR, reason);
        let body = writer::error(None, None, &error);
        Self::Reply(Reply {
            status: StatusCode::SERVICE_UNAVAILABLE,
            retry_after: Some(Duration::ZERO),
            ..Reply::ok(body, Outcome::Error(error.code))
        })
    }
}

pub(crate) fn dispatch(
    server: Server,
    origin: Arc<Origin>,
    bytes: Bytes,
) -> BoxFuture<'static, Handled> {
    dispatch_as(server, origin, bytes, None)
}

/// Every request allocates this future, and glibc is quickest up to 1 KiB. The steps below take
/// references to keep it small: an `async fn` stores each argument twice.
#[inline(never)]
fn dispatch_as(
    server: Server,
    origin: Arc<Origin>,
    bytes: Bytes,
    forwarded: Option<Forwarded>,
) -> BoxFuture<'static, Handled> {
    Box::pin(async move {
        let incoming = Incoming {
            server: &server,
            origin: &origin,
            bytes: &bytes,
            forwarded,
        };
        let mut message = match unreadable::parse(&bytes, server.settings().limits.nesting) {
            Ok(message) => message,
            Err(unreadable) => {
                let Some(mended) = unreadable::mend(&bytes) else {
                    return incoming.unreadable(unreadable);
                };
                let (server, origin) = (server.clone(), Arc::clone(&origin));
                return dispatch_as(server, origin, mended.into(), forwarded).await;
            }
        };
        match &mut message {
            Node::Array(batch) => incoming.batch(batch).boxed().await,
            message => incoming.message(message).await,
        }
    })
}

/// For a message that a transport would not take whole.
pub(crate) fn refuse(server: &Server, origin: &Arc<Origin>, message: Unreadable) -> Handled {
    Incoming {
        server,
        origin,
        bytes: &Bytes::new(),
        forwarded: None,
    }
    .unreadable(message)
}

struct Incoming<'a> {
    server: &'a Server,
    origin: &'a Arc<Origin>,
    bytes: &'a Bytes,
    forwarded: Option<Forwarded>,
}

impl Incoming<'_> {
    /// Leaves the message's `params` in its place.
    async fn message(&self, message: &mut Node<'_>) -> Handled {
        let (id, method);
        (id, method, *message) = match Message::read(std::mem::take(message)) {
            Ok(Message::Request { id, method, params }) => (Some(id), method, params),
            Ok(Message::Notification { method, params }) => (None, method, params),
            Ok(Message::Response { id, body }) => return self.response(id, body),
            Err(malformed) => return Handled::Reply(self.refuse(malformed)),
        };
        let (id, params) = (id.as_ref(), message);
        #[cfg(feature = "search")]
        if !self.server.settings().lists_all_tools
            && let Some(forwarding) = self.forward(id, &method, params)
        {
            return forwarding.await;
        }
        let span = request_span(self.origin, id, &method, params);
        let observation =
            span.in_scope(|| Observation::begin(self.server, self.origin, id, &method, params));
        let Some(id) = id else {
            let taking = self.notification(&method, std::mem::take(params));
            #[cfg(feature = "otel")]
            let taking = opentelemetry::context::FutureExt::with_context(
                taking,
                Observation::trace(observation.as_deref())
                    .unwrap_or_else(opentelemetry::Context::current),
            );
            let refusal = taking.instrument(span.clone()).boxed().await.err();
            let outcome = refusal
                .as_ref()
                .map_or(Outcome::Success, |refusal| refusal.outcome);
            span.in_scope(|| observation.inspect(|observation| observation.finish(outcome, None)));
            return refusal.map_or(Handled::Accepted, |refusal| self.unanswerable(refusal));
        };
        let mut serving = pin!(self.request(id, &method, params));
        let reply = std::future::poll_fn(|cx| {
            #[cfg(feature = "otel")]
            let _attached = Observation::trace(observation.as_deref()).map(|trace| trace.attach());
            span.in_scope(|| serving.as_mut().poll(cx))
        })
        .await;
        if let Some(observation) = observation {
            let outcome = reply
                .as_ref()
                .map_or(Outcome::Cancelled, |reply| reply.outcome);
            span.in_scope(|| observation.finish(outcome, reply.as_ref().map(|reply| &*reply.body)));
        }
        reply.map_or(Handled::Cancelled, Handled::Reply)
    }

    async fn batch(&self, batch: &mut [Node<'_>]) -> Handled {
        let is_stateless = |message: &Node<'_>| {
            let meta = message.get("params").and_then(|params| params.get("_meta"));
            let version = meta.and_then(|meta| meta.text(meta::PROTOCOL_VERSION));
            version.is_some_and(|name| !name.parse().is_ok_and(Revision::has_handshake))
        };
        let refuse = |reason: &str| Handled::Reply(self.refuse(Malformed::invalid(None, reason)));
        let has_batches = (self.origin.revision()).is_some_and(|one| one.has(Feature::Batches));
        if !has_batches || batch.iter().any(is_stateless) {
            return refuse("only protocol revision 2025-03-26 has batches");
        }
        if batch.is_empty() || batch.len() > MAX_BATCH {
            return refuse(&format!("a batch holds 1 to {MAX_BATCH} messages"));
        }
        // Poll each once now, so that ids and places in the queue are taken in order.
        let start = |message| {
            let mut serving = self.message(message).boxed();
            match serving.as_mut().now_or_never() {
                Some(outcome) => Either::Left(std::future::ready(outcome)),
                None => Either::Right(serving),
            }
        };
        let started: Vec<_> = batch.iter_mut().map(start).collect();
        // On a pipe this moves the batch to a task, so that its methods do not block the reader.
        yield_once().await;
        let mut body = Vec::new();
        for outcome in join_all(started).await {
            if let Handled::Reply(reply) = outcome {
                body.push(if body.is_empty() { b'[' } else { b',' });
                body.extend_from_slice(&reply.body);
            }
        }
        if body.is_empty() {
            return Handled::Accepted;
        }
        body.push(b']');
        Handled::Reply(Reply::ok(body.into(), Outcome::Success))
    }

    /// `None` if it was cancelled.
    async fn request(&self, id: &Id, method: &str, params: &mut Node<'_>) -> Option<Reply> {
        let negotiate = || negotiation::revision_of(self.server, self.origin, method, params);
        let revision = match self
            .forwarded
            .map_or_else(negotiate, |outer| Ok(outer.revision))
        {
            Ok(revision) => revision,
            Err(fault) => return Some(self.error(Some(id), method, fault)),
        };
        let cancel = self.origin.disconnect.clone().unwrap_or_default();
        let request = self.begin(Some(id), method, revision, cancel);
        let session = self.origin.session.as_ref();
        let in_flight = session.map(|session| session.begin(id, &request.cancel));
        if let Some(None) = in_flight {
            let taken = Malformed::invalid(Some(id.clone()), "this id is still in flight");
            return Some(self.refuse(taken));
        }
        let serving = pin!(methods::serve(&request, params));
        let (result, outcome) = match caught(serving).await {
            Ok(result) => (result, Outcome::Success),
            Err(Fault::Cancelled) => return None,
            Err(Fault::InputRequired(asking)) => (request.reply(&asking), Outcome::InputRequired),
            Err(fault) => match ErrorResponse::of(self.server, self.origin, method, fault) {
                ErrorResponse {
                    error: ErrorReply::ToolResult(message),
                    ..
                } if Method::parse(method) == Some(Method::CallTool) => (
                    request.reply(&CallToolResult::Failed(message)),
                    Outcome::ToolFailed,
                ),
                response => return Some(response.into_reply(Some(revision), Some(id))),
            },
        };
        Some(Reply::ok(result, outcome))
    }

    async fn notification(&self, method: &str, params: Node<'_>) -> Result<(), Reply> {
        let revision = match (self.known_revision(), self.origin.handshake()) {
            (Some(revision), None) if revision.has_handshake() => None,
            (None, _) if self.origin.channel == Channel::Pipe => {
                self.server.settings().revisions.first().copied()
            }
            (revision, _) => revision,
        };
        let revision =
            revision.ok_or_else(|| self.error(None, method, negotiation::no_handshake()))?;
        let request = self.begin(None, method, revision, Cancellation::default());
        caught(take_notification(&request, params))
            .await
            .map_err(|fault| {
                // On a pipe, the log is the only place where this shows.
                if !matches!(fault, Fault::Internal(_)) {
                    let cause = fault.to_string();
                    tracing::warn!(method, cause, "a notification was refused");
                }
                self.error(None, method, fault)
            })
    }

    fn response(&self, id: Option<Id>, body: Node<'_>) -> Handled {
        match (self.origin.handshake(), &self.origin.session, id) {
            (None, ..) => {
                return self.unanswerable(self.error(None, "", negotiation::no_handshake()));
            }
            (_, Some(session), Some(id)) => session.answer(&id, body),
            _ => {}
        }
        Handled::Accepted
    }

    fn begin<'r>(
        &'r self,
        id: Option<&'r Id>,
        method: &'r str,
        revision: Revision,
        cancel: Cancellation,
    ) -> Request<'r> {
        Request {
            server: self.server,
            origin: self.origin,
            message: self.bytes,
            id,
            method_name: method,
            method: Method::parse(method),
            revision,
            cancel,
            forwarded: self.forwarded,
        }
    }

    fn unreadable(&self, message: Unreadable) -> Handled {
        let mut malformed = message.malformed;
        if !message.is_response {
            return Handled::Reply(self.refuse(malformed));
        }
        // The method that asked fails now, and not at its timeout.
        if let (Some(session), Some(id)) = (&self.origin.session, malformed.id.take()) {
            session.answer(&id, serde_json::json!({"error": malformed.error}).into());
        }
        self.unanswerable(self.refuse(malformed))
    }

    fn refuse(&self, Malformed { id, error }: Malformed) -> Reply {
        self.error(id.as_ref(), "", Fault::bad_request(error))
    }

    /// A message that gets no JSON-RPC reply is still refused by its HTTP status, unless it was
    /// taken and only its method failed.
    fn unanswerable(&self, mut refusal: Reply) -> Handled {
        let was_taken = refusal.status == StatusCode::OK
            && refusal.outcome == Outcome::Error(RpcError::INTERNAL_ERROR);
        if self.origin.channel == Channel::Pipe || was_taken {
            return Handled::Accepted;
        }
        if refusal.status == StatusCode::OK {
            refusal.status = StatusCode::BAD_REQUEST;
        }
        Handled::Reply(refusal)
    }

    fn error(&self, id: Option<&Id>, method: &str, fault: Fault) -> Reply {
        ErrorResponse::of(self.server, self.origin, method, fault)
            .into_reply(self.known_revision(), id)
    }

    /// The revision as far as it is known without the body.
    fn known_revision(&self) -> Option<Revision> {
        let header = || version_header(self.origin.mirrored_headers()?);
        self.origin.revision().or_else(|| header()?.parse().ok())
    }
}
