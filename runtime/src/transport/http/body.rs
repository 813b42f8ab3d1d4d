//! The body of a response: all at once, or as server-sent events.

use std::convert::Infallible;
use std::io::Write as _;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use tokio::time::{Instant, Sleep};

use crate::base::opaque_debug;
use crate::server::Server;
use crate::session::Reader;

/// Events that are waiting go out in one frame, up to about this size. A longer one goes in parts,
/// which need no copy and show that a slow client is still reading.
pub(super) const FRAME_BYTES: usize = 32 * 1024;

/// How long a client should wait before it resumes a stream.
const RETRY_MILLISECONDS: u32 = 1000;

/// The body of an [`HttpService`](super::HttpService)'s response.
#[derive(Default)]
pub struct ResponseBody {
    ready: Bytes,
    events: Option<Box<Events>>,
}

pub(super) struct Events {
    messages: Reader,
    /// Present if events have ids, which are this and their number.
    stream: Option<u64>,
    /// What is left of a long message, whose event has yet to be ended.
    rest: Option<Bytes>,
    heartbeat: Duration,
    next_heartbeat: Pin<Box<Sleep>>,
    /// What must last as long as the client is reading.
    _held: Box<dyn Send + Sync>,
}

impl Events {
    pub(super) fn new(
        server: &Server,
        messages: Reader,
        stream: Option<u64>,
        held: impl Send + Sync + 'static,
    ) -> Self {
        let heartbeat = server.settings().limits.heartbeat;
        let next_heartbeat = Box::pin(tokio::time::sleep(heartbeat));
        Self {
            messages,
            stream,
            rest: None,
            heartbeat,
            next_heartbeat,
            _held: Box::new(held),
        }
    }

    /// An event with an id and no data, which lets a client resume before it has had a message.
    pub(super) fn priming(&self, position: u64) -> Bytes {
        let id = self
            .stream
            .map(|stream| format!("id: {stream}-{position}\n"))
            .unwrap_or_default();
        format!("{id}retry: {RETRY_MILLISECONDS}\ndata: \n\n").into()
    }

    fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Option<Bytes>> {
        if let Some(rest) = self.rest.as_mut().filter(|rest| !rest.is_empty()) {
            self.messages.note_progress();
            return Poll::Ready(Some(rest.split_to(rest.len().min(FRAME_BYTES))));
        }
        let mut frame = self
            .rest
            .take()
            .map_or_else(Vec::new, |_| EVENT_END.to_vec());
        while frame.len() < FRAME_BYTES {
            match self.messages.poll_next(cx) {
                Poll::Ready(Some((number, message))) => {
                    if let Some(stream) = self.stream {
                        let _ = writeln!(frame, "id: {stream}-{number}");
                    }
                    if message.len() > FRAME_BYTES {
                        frame.extend_from_slice(EVENT_START);
                        self.rest = Some(message);
                        break;
                    }
                    write_event(&mut frame, &message);
                }
                Poll::Ready(None) if frame.is_empty() => return Poll::Ready(None),
                Poll::Pending if frame.is_empty() => {
                    std::task::ready!(self.next_heartbeat.as_mut().poll(cx));
                    frame.extend_from_slice(COMMENT);
                    break;
                }
                _ => break,
            }
        }
        self.next_heartbeat
            .as_mut()
            .reset(Instant::now() + self.heartbeat);
        Poll::Ready(Some(frame.into()))
    }
}

/// Ignored by clients. It keeps proxies from closing a quiet stream, or holding back its headers.
pub(super) const COMMENT: &[u8] = b":\n\n";

const EVENT_START: &[u8] = b"event: message\ndata: ";
const EVENT_END: &[u8] = b"\n\n";

pub(super) fn write_event(frame: &mut Vec<u8>, message: &[u8]) {
    for part in [EVENT_START, message, EVENT_END] {
        frame.extend_from_slice(part);
    }
}

impl ResponseBody {
    pub(super) fn whole(bytes: impl Into<Bytes>) -> Self {
        Self {
            ready: bytes.into(),
            events: None,
        }
    }

    pub(super) fn events(opening: Bytes, events: Events) -> Self {
        Self {
            ready: opening,
            events: Some(Box::new(events)),
        }
    }
}

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let this = &mut *self;
        let bytes = match &mut this.events {
            _ if !this.ready.is_empty() => Some(std::mem::take(&mut this.ready)),
            Some(events) => std::task::ready!(events.poll_frame(cx)),
            None => None,
        };
        Poll::Ready(bytes.map(Frame::data).map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        self.ready.is_empty() && self.events.is_none()
    }

    fn size_hint(&self) -> SizeHint {
        match self.events {
            Some(_) => SizeHint::default(),
            None => SizeHint::with_exact(self.ready.len() as u64),
        }
    }
}

opaque_debug!(ResponseBody);
