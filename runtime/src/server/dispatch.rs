//! From the bytes of a message to the bytes of its reply.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::join_all;
use http::StatusCode;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::message::{self, Id, Malformed, Message};
use super::mirrored::VERSION_HEADER;
use super::request::Request;
use super::{Fault, Origin, Server, Transport, methods, negotiation};
use crate::json::Object;
use crate::revision::Feature;
use crate::signing::random_token;
use crate::value::Node;
use crate::{Content, Revision, RpcError};

/// Bounds the work and the reply that one message can cause.
const MAX_BATCH: usize = 1024;

pub(crate) enum Outcome {
    Reply(Reply),
    /// A notification or a response was taken.
    Accepted,
    /// A request was cancelled, and gets no reply.
    Cancelled,
}

pub(crate) struct Reply {
    pub(crate) body: Bytes,
    pub(crate) status: StatusCode,
    /// For the challenge of a 403.
    pub(crate) scopes: Vec<String>,
}

pub(crate) async fn dispatch(server: Server, origin: Arc<Origin>, bytes: Bytes) -> Outcome {
    let exchange = Exchange {
        server: &server,
        origin: &origin,
        bytes: &bytes,
    };
    match message::parse(&bytes, server.settings().limits.nesting) {
        Ok(Node::Array(batch)) => Box::pin(exchange.batch(batch)).await,
        Ok(message) => exchange.message(message).await,
        Err(malformed) => exchange.refuse(malformed),
    }
}

#[derive(Clone, Copy)]
struct Exchange<'a> {
    server: &'a Server,
    origin: &'a Arc<Origin>,
    bytes: &'a Bytes,
}

impl Exchange<'_> {
    async fn message(self, message: Node<'_>) -> Outcome {
        match Message::read(message) {
            Ok(Message::Request { id, method, params }) => self.request(&id, &method, params).await,
            Ok(Message::Notification { method, params }) => {
                Box::pin(self.notification(&method, params)).await
            }
            Ok(Message::Response { id, body }) => {
                match (self.origin.handshake(), &self.origin.session, id) {
                    (Some(_), Some(session), Some(id)) => {
                        session.answer(&id, body);
                        Outcome::Accepted
                    }
                    (None, ..) => self.unanswerable(negotiation::no_handshake()),
                    _ => Outcome::Accepted,
                }
            }
            Err(malformed) => self.refuse(malformed),
        }
    }

    async fn batch(self, batch: Vec<Node<'_>>) -> Outcome {
        let is_stateless = |message: &Node<'_>| {
            let version = || {
                message
                    .get("params")?
                    .get("_meta")?
                    .text(message::PROTOCOL_VERSION)
            };
            version().is_some_and(|name| !name.parse().is_ok_and(Revision::has_handshake))
        };
        let has_batches = self
            .origin
            .handshake()
            .is_some_and(|shaken| shaken.revision.has(Feature::Batches));
        if !has_batches || batch.iter().any(is_stateless) {
            return self.refuse(Malformed::invalid(
                None,
                "only protocol revision 2025-03-26 has batches",
            ));
        }
        if batch.is_empty() || batch.len() > MAX_BATCH {
            return self.refuse(Malformed::invalid(
                None,
                &format!("a batch holds 1 to {MAX_BATCH} messages"),
            ));
        }
        let mut body = Vec::new();
        for outcome in join_all(batch.into_iter().map(|message| self.message(message))).await {
            if let Outcome::Reply(reply) = outcome {
                body.push(if body.is_empty() { b'[' } else { b',' });
                body.extend_from_slice(&reply.body);
            }
        }
        if body.is_empty() {
            return Outcome::Accepted;
        }
        body.push(b']');
        Outcome::Reply(Reply::ok(body.into()))
    }

    async fn request(self, id: &Id, method: &str, params: Node<'_>) -> Outcome {
        let revision = match negotiation::revision_of(self.server, self.origin, method, &params) {
            Ok(revision) => revision,
            Err(fault) => return self.error(Some(id), method, fault),
        };
        let request = self.begin(
            Some(id),
            method,
            revision,
            self.origin.disconnect.clone().unwrap_or_default(),
        );
        let _in_flight = match self
            .origin
            .session
            .as_ref()
            .map(|session| session.begin(id, &request.cancel))
        {
            Some(None) => {
                return self.refuse(Malformed::invalid(
                    Some(id.clone()),
                    "this id is still in flight",
                ));
            }
            reserved => reserved,
        };
        let result = match caught(methods::serve(&request, params)).await {
            Ok(result) => result,
            Err(Fault::ToolFailed(message)) => {
                let mut result = request.result();
                result
                    .member("content", &[Content::text(message)])
                    .member("isError", &true);
                result
            }
            Err(Fault::InputRequired { requests, state }) => {
                let mut result =
                    request.result_of_type("input_required", &self.server.registry().stamp);
                result
                    .open("inputRequests", b'{')
                    .splice(&requests)
                    .close(b'}')
                    .member("requestState", &state);
                result
            }
            Err(fault) => return self.error(Some(id), method, fault),
        };
        Outcome::Reply(Reply::ok(result.finish_nested()))
    }

    async fn notification(self, method: &str, params: Node<'_>) -> Outcome {
        let revision = match (self.known_revision(), self.origin.handshake()) {
            (Some(revision), None) if revision.has_handshake() => None,
            (None, _) if self.origin.transport == Transport::Pipe => {
                self.server.settings().revisions.first().copied()
            }
            (revision, _) => revision,
        };
        let Some(revision) = revision else {
            return self.unanswerable(negotiation::no_handshake());
        };
        let request = self.begin(None, method, revision, CancellationToken::new());
        match caught(methods::take_notification(&request, params)).await {
            Ok(()) | Err(Fault::Cancelled) => Outcome::Accepted,
            Err(fault @ Fault::Internal(_)) => {
                tracing::error!(
                    method,
                    cause = fault.to_string(),
                    "a notification's method failed"
                );
                Outcome::Accepted
            }
            Err(fault) => {
                tracing::warn!(
                    method,
                    cause = fault.to_string(),
                    "a notification was refused"
                );
                self.unanswerable(fault)
            }
        }
    }

    fn begin<'r>(
        &'r self,
        id: Option<&'r Id>,
        method: &'r str,
        revision: Revision,
        cancel: CancellationToken,
    ) -> Request<'r> {
        Request {
            server: self.server,
            origin: self.origin,
            message: self.bytes,
            id,
            method,
            revision,
            cancel,
        }
    }

    fn refuse(self, Malformed { id, error }: Malformed) -> Outcome {
        self.error(id.as_ref(), "", Fault::bad_request(error))
    }

    /// A message that gets no JSON-RPC reply can still be refused by its HTTP status.
    fn unanswerable(self, fault: Fault) -> Outcome {
        match (self.origin.transport, fault) {
            (Transport::Pipe, _) => Outcome::Accepted,
            (Transport::Post, Fault::Rpc(error, StatusCode::OK)) => {
                self.error(None, "", Fault::bad_request(error))
            }
            (Transport::Post, fault) => self.error(None, "", fault),
        }
    }

    fn error(self, id: Option<&Id>, method: &str, fault: Fault) -> Outcome {
        let message = fault.to_string();
        let (error, status, scopes) = match fault {
            Fault::Cancelled => return Outcome::Cancelled,
            Fault::Rpc(error, status) => (error, status, Vec::new()),
            Fault::Scopes(scopes) => {
                let data = json!({"error": "insufficient_scope", "scopes": scopes});
                (
                    RpcError::new(RpcError::INVALID_REQUEST, message).with_data(data),
                    StatusCode::FORBIDDEN,
                    scopes,
                )
            }
            _ => {
                let reference: String = random_token()
                    .unwrap_or_default()
                    .chars()
                    .take(12)
                    .collect();
                tracing::error!(reference, method, cause = message, "internal error");
                let error = RpcError::new(
                    RpcError::INTERNAL_ERROR,
                    format!("Internal error (reference {reference})"),
                );
                (
                    error.with_data(json!({"reference": reference})),
                    StatusCode::OK,
                    Vec::new(),
                )
            }
        };
        Outcome::Reply(Reply {
            body: error_body(self.known_revision(), id, &error),
            status,
            scopes,
        })
    }

    /// The revision as far as it is known without the body.
    fn known_revision(self) -> Option<Revision> {
        let header = || {
            self.origin
                .mirrored_headers()?
                .get(VERSION_HEADER)?
                .to_str()
                .ok()?
                .parse()
                .ok()
        };
        self.origin
            .handshake()
            .map(|handshake| handshake.revision)
            .or_else(header)
    }
}

impl Reply {
    fn ok(body: Bytes) -> Self {
        Self {
            body,
            status: StatusCode::OK,
            scopes: Vec::new(),
        }
    }
}

/// JSON-RPC says `"id": null` where the id is unknown; newer revisions forbid that.
pub(crate) fn error_body(revision: Option<Revision>, id: Option<&Id>, error: &RpcError) -> Bytes {
    let mut reply = Object::message();
    if id.is_some() || !revision.is_some_and(|revision| revision.has(Feature::ErrorsWithoutId)) {
        reply.member("id", &id);
    }
    reply.member("error", error);
    reply.finish()
}

/// Turns a panic, in a method or in a user's serde code, into an internal error.
pub(super) fn caught<T>(
    serving: impl Future<Output = Result<T, Fault>>,
) -> impl Future<Output = Result<T, Fault>> {
    AssertUnwindSafe(serving).catch_unwind().map(|outcome| {
        outcome.unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<&str>().copied();
            let text = text.or(panic.downcast_ref::<String>().map(String::as_str));
            Err(Fault::internal(format!(
                "panicked: {}",
                text.unwrap_or("with no message")
            )))
        })
    })
}
