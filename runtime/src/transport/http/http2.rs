//! One HTTP/2 connection.

use std::convert::Infallible;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{Method, Request, Response};
use http_body::{Body, Frame, SizeHint};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::rt::Executor;
use hyper::server::conn::http2;
use hyper::service::Service;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;

use super::body::{FRAME_BYTES, ResponseBody};
use super::service::HttpService;
use super::timeouts::LINGER;
use crate::base::Cancellation;

/// hyper's own limit has no room for the largest OAuth token.
const HEADER_BYTES: u32 = 64 * 1024;

tokio::task_local! {
    /// Whether a part of this stream's reply waits for the client.
    static IS_UNREAD: watch::Sender<bool>;
}

pub(super) async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    service: &HttpService,
    stop: &Cancellation,
) {
    let limits = &service.0.server.settings().limits;
    let open = watch::Sender::new(0);
    let mut builder = http2::Builder::new(Streams {
        open: open.clone(),
        write_timeout: limits.write_timeout,
    });
    builder.max_header_list_size(HEADER_BYTES);
    let responder = Responder(service.clone());
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), responder));
    tokio::select! {
        _ = connection.as_mut() => return,
        () = stop.cancelled() => {}
        () = stays(&open, 0, limits.idle_timeout.unwrap_or(limits.header_timeout)) => {}
    }
    connection.as_mut().graceful_shutdown();
    // That waits for the client, which may never answer.
    tokio::select! {
        _ = connection => {}
        () = stays(&open, 0, limits.write_timeout) => {}
    }
}

/// Ends once `watched` has had this value for so long, with nothing sent to it.
async fn stays<T: PartialEq>(watched: &watch::Sender<T>, value: T, limit: Duration) {
    let mut seen = watched.subscribe();
    loop {
        let is_quiet = tokio::time::timeout(limit, seen.changed()).await.is_err();
        if is_quiet && *seen.borrow() == value {
            return;
        }
    }
}

struct Responder(HttpService);

impl Service<Request<Incoming>> for Responder {
    type Response = Response<InParts>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<InParts>, Infallible>>;

    fn call(&self, request: Request<Incoming>) -> Self::Future {
        let service = self.0.clone();
        Box::pin(async move {
            let (head, mut body) = request.into_parts();
            let is_head = head.method == Method::HEAD;
            let request = Request::from_parts(head, &mut body);
            let mut response = service.respond(request).await?;
            // A refusal resets a stream that is still sending, and some clients then lose it.
            if !body.is_end_stream() {
                let drain = async { while let Some(Ok(_)) = body.frame().await {} };
                let _ = tokio::time::timeout(LINGER, drain).await;
            }
            // Only in HTTP/1 does hyper leave the body out of the answer to HEAD.
            if is_head {
                *response.body_mut() = ResponseBody::default();
            }
            Ok(response.map(|body| InParts {
                body,
                rest: Bytes::new(),
            }))
        })
    }
}

/// hyper would take a long reply all at once, and its stream would seem to have ended.
struct InParts {
    body: ResponseBody,
    rest: Bytes,
}

impl Body for InParts {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let this = &mut *self;
        // hyper asks for a part only when the client has made room for the one before.
        let _ = IS_UNREAD.try_with(|it| it.send_replace(false));
        if this.rest.is_empty() {
            let Some(Ok(frame)) = ready!(Pin::new(&mut this.body).poll_frame(cx)) else {
                return Poll::Ready(None);
            };
            this.rest = frame.into_data().unwrap_or_default();
        }
        let _ = IS_UNREAD.try_with(|it| it.send_replace(true));
        let length = this.rest.len().min(FRAME_BYTES);
        Poll::Ready(Some(Ok(Frame::data(this.rest.split_to(length)))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        let unsplit = self.body.size_hint().exact();
        let left = unsplit.map(|bytes| bytes + self.rest.len() as u64);
        left.map(SizeHint::with_exact).unwrap_or_default()
    }
}

/// Runs a connection's streams, since hyper has no idle or write timeout for HTTP/2.
#[derive(Clone)]
struct Streams {
    open: watch::Sender<usize>,
    write_timeout: Duration,
}

impl<F: Future + Send + 'static> Executor<F> for Streams {
    fn execute(&self, stream: F) {
        let (open, limit) = (self.open.clone(), self.write_timeout);
        open.send_modify(|open| *open += 1);
        tokio::spawn(async move {
            let is_unread = watch::Sender::new(false);
            tokio::select! {
                biased;
                () = IS_UNREAD.scope(is_unread.clone(), stream.map(drop)) => {}
                () = stays(&is_unread, true, limit) => {}
            }
            open.send_modify(|open| *open -= 1);
        });
    }
}
