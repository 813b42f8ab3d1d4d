//! Streamable HTTP: a POST for each message, a GET for a session's own stream, a DELETE to end it.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use http::header::{ALLOW, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{HeaderMap, HeaderName, StatusCode};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::ResponseBody;
use super::body::{COMMENT, Events, write_event};
use super::incoming::{self, Accept, SESSION_HEADER};
use super::respond::{self, Refusal, Response};
use super::service::Endpoint;
use super::sessions::{Lease, OWN_STREAM};
use crate::Caller;
use crate::outbox::{Outbox, Reader};
use crate::revision::Feature;
use crate::server::dispatch::{Outcome, dispatch};
use crate::server::{HttpParts, Origin, Session, Transport};

const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");

/// How many times `stream_bytes` a stream may fall behind on broadcasts.
const STREAM_QUEUE_FACTOR: usize = 4;

impl Endpoint {
    pub(super) async fn post(
        &self,
        request: Parts,
        caller: Caller,
        message: Bytes,
    ) -> Result<Response, Refusal> {
        let accept = Accept::of(&request.headers);
        if !accept.json && !accept.events {
            return Err(Refusal::new(
                StatusCode::NOT_ACCEPTABLE,
                "Accept must allow application/json or text/event-stream",
            ));
        }
        let is_stateless = !incoming::may_have_session(&request.headers);
        let id = incoming::text(&request.headers, &SESSION_HEADER).filter(|_| !is_stateless);
        let lease = id.map(|id| self.sessions.find(id, &caller)).transpose()?;
        // It becomes a session if the message turns out to be an `initialize`.
        let candidate = (!is_stateless && lease.is_none()).then(|| Session::new(self.outbox(true)));

        let origin = Arc::new(Origin {
            transport: Transport::Post,
            session: lease
                .as_ref()
                .map(|lease| Arc::clone(&lease.session))
                .or(candidate.clone()),
            http: Some(HttpParts {
                headers: request.headers,
                extensions: request.extensions,
            }),
            outlet: accept.events.then(|| self.outbox(lease.is_some())),
            disconnect: is_stateless.then(CancellationToken::new),
            lifetime: Arc::clone(&self.lifetime),
            caller,
        });
        let mut response = self.exchange(&origin, lease, accept, message).await;
        if let Some(session) = candidate.filter(|session| session.handshake.get().is_some()) {
            let (id, _) = self.sessions.insert(session, &origin.caller)?;
            respond::set(&mut response, SESSION_HEADER, &id);
        }
        Ok(response)
    }

    /// Answers with JSON, unless the method sends something ahead of its result.
    async fn exchange(
        &self,
        origin: &Arc<Origin>,
        lease: Option<Lease>,
        accept: Accept,
        message: Bytes,
    ) -> Response {
        let reader = origin.outlet.as_ref().map(|outlet| outlet.reader(None));
        let mut serving = Box::pin(dispatch(self.server.clone(), Arc::clone(origin), message));
        let hang_up = origin.disconnect.clone().map(CancellationToken::drop_guard);
        let unstreamed = match serving.as_mut().now_or_never() {
            Some(outcome) => conclude(origin, outcome),
            None => {
                // A task of its own: in a session a call outlives its connection, and a client
                // that stops reading must not stop the call's timeout.
                let (origin, lease) = (Arc::clone(origin), lease.clone());
                let task = self.lifetime.requests.spawn(async move {
                    let _lease = lease;
                    conclude(&origin, serving.await)
                });
                tokio::select! {
                    biased;
                    outcome = task => outcome.ok().flatten(),
                    Some(()) = OptionFuture::from(reader.as_ref().map(Reader::touched)) => None,
                }
            }
        };
        if let Some(outcome) = unstreamed {
            hang_up.map(DropGuard::disarm);
            return whole(outcome, accept);
        }
        let (Some(reader), Some(outlet)) = (reader, &origin.outlet) else {
            return respond::empty(StatusCode::INTERNAL_SERVER_ERROR);
        };
        let stream = lease
            .as_ref()
            .map(|lease| lease.add_stream(Arc::clone(outlet)));
        let events = Events::new(
            reader,
            stream,
            self.server.settings().limits.heartbeat,
            (hang_up, lease),
        );
        let is_primed = stream.is_some() && origin.session.as_deref().is_some_and(primes);
        let opening = if is_primed {
            events.priming(0)
        } else {
            Bytes::new()
        };
        respond::event_stream(ResponseBody::events(opening, events))
    }

    /// Opens a session's own stream, or resumes any of its streams.
    pub(super) fn get(&self, headers: &HeaderMap, caller: &Caller) -> Result<Response, Refusal> {
        let (_, lease) = self.session_of(headers, caller)?;
        Accept::of(headers).require_events()?;
        let (stream, after) = match incoming::text(headers, &LAST_EVENT_ID) {
            None => (OWN_STREAM, None),
            Some(id) => id
                .split_once('-')
                .and_then(|(stream, number)| {
                    Some((stream.parse().ok()?, Some(number.parse().ok()?)))
                })
                .ok_or_else(|| {
                    Refusal::new(
                        StatusCode::BAD_REQUEST,
                        "Last-Event-ID is not an id that this server gave",
                    )
                })?,
        };
        let outbox = lease.stream(stream);
        let outbox = outbox.ok_or_else(|| {
            Refusal::new(StatusCode::GONE, "That stream can no longer be resumed")
        })?;
        let reader = outbox.reader(after);
        if stream == OWN_STREAM {
            lease.session.listening(self.server.hub(), |_| ());
        }
        let (position, is_primed) = (reader.position(), after.is_none() && primes(&lease.session));
        let events = Events::new(
            reader,
            Some(stream),
            self.server.settings().limits.heartbeat,
            lease,
        );
        let opening = if is_primed {
            events.priming(position)
        } else {
            COMMENT.into()
        };
        Ok(respond::event_stream(ResponseBody::events(opening, events)))
    }

    pub(super) fn delete(&self, headers: &HeaderMap, caller: &Caller) -> Result<Response, Refusal> {
        let (id, _) = self.session_of(headers, caller)?;
        self.sessions.remove(id);
        Ok(respond::empty(StatusCode::OK))
    }

    fn session_of<'h>(
        &self,
        headers: &'h HeaderMap,
        caller: &Caller,
    ) -> Result<(&'h str, Lease), Refusal> {
        let has_sessions = self
            .server
            .settings()
            .revisions
            .iter()
            .any(|revision| revision.has_handshake());
        match incoming::revision(headers) {
            None if !incoming::may_have_session(headers) => {
                return Err(Refusal::new(
                    StatusCode::BAD_REQUEST,
                    "MCP-Protocol-Version names no revision that this server speaks",
                ));
            }
            revision
                if !has_sessions || revision.is_some_and(|revision| !revision.has_handshake()) =>
            {
                let refusal = Refusal::new(
                    StatusCode::METHOD_NOT_ALLOWED,
                    "Protocol revision 2026-07-28 has only POST",
                );
                return Err(refusal.with_header(ALLOW, "POST"));
            }
            _ => {}
        }
        let id = incoming::text(headers, &SESSION_HEADER).ok_or_else(|| {
            Refusal::new(
                StatusCode::BAD_REQUEST,
                "This needs the Mcp-Session-Id header that a POST of initialize gives",
            )
        })?;
        Ok((id, self.sessions.find(id, caller)?))
    }

    fn outbox(&self, resumable: bool) -> Arc<Outbox> {
        let comfortable = self.server.settings().limits.stream_bytes;
        Outbox::new(
            comfortable,
            comfortable.saturating_mul(STREAM_QUEUE_FACTOR),
            resumable,
        )
    }
}

fn primes(session: &Session) -> bool {
    session
        .handshake
        .get()
        .is_some_and(|handshake| handshake.revision.has(Feature::StreamPriming))
}

/// Ends the request's stream with its reply; or, if no stream has begun, hands the outcome back.
fn conclude(origin: &Origin, outcome: Outcome) -> Option<Outcome> {
    let Some(outlet) = origin
        .outlet
        .as_ref()
        .filter(|outlet| !outlet.is_untouched())
    else {
        return Some(outcome);
    };
    if let Outcome::Reply(reply) = outcome {
        outlet.push(reply.body);
    }
    outlet.close();
    None
}

fn whole(outcome: Outcome, accept: Accept) -> Response {
    match outcome {
        Outcome::Cancelled if accept.events => respond::event_stream(ResponseBody::default()),
        Outcome::Accepted | Outcome::Cancelled => respond::empty(StatusCode::ACCEPTED),
        Outcome::Reply(reply) if !accept.json && reply.status == StatusCode::OK => {
            let mut event = Vec::new();
            write_event(&mut event, &reply.body);
            respond::event_stream(ResponseBody::whole(event))
        }
        Outcome::Reply(reply) => {
            let mut response = respond::json(reply.status, reply.body);
            if let Some(wait) = reply.retry_after {
                respond::set(
                    &mut response,
                    http::header::RETRY_AFTER,
                    &(wait.as_secs() + 1).to_string(),
                );
            }
            if !reply.scopes.is_empty() {
                let scopes = reply.scopes.join(" ").replace(['"', '\\'], "");
                respond::set(
                    &mut response,
                    WWW_AUTHENTICATE,
                    &format!(r#"Bearer error="insufficient_scope", scope="{scopes}""#),
                );
            }
            response
        }
    }
}
