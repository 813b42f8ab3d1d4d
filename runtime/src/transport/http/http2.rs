//! One HTTP/2 connection.

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::BoxFuture;
use http::{Method, Request};
use hyper::body::Incoming;
use hyper::rt::Executor;
use hyper::server::conn::http2;
use hyper::service::Service;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;

use super::body::ResponseBody;
use super::respond::Response;
use super::service::HttpService;
use crate::base::Cancellation;

pub(super) async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    service: &HttpService,
    stop: &Cancellation,
) {
    let limits = &service.0.server.settings().limits;
    let streams = Streams(watch::Sender::new(0));
    let builder = http2::Builder::new(streams.clone());
    let responder = Responder(service.clone());
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), responder));
    tokio::select! {
        _ = connection.as_mut() => return,
        () = stop.cancelled() => {}
        () = streams.idle_for(limits.idle_timeout.unwrap_or(limits.header_timeout)) => {}
    }
    connection.as_mut().graceful_shutdown();
    // That waits for the client, which may never answer.
    tokio::select! {
        _ = connection => {}
        () = streams.idle_for(limits.write_timeout) => {}
    }
}

struct Responder(HttpService);

impl Service<Request<Incoming>> for Responder {
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    /// Only in HTTP/1 does hyper leave the body out of the answer to HEAD.
    fn call(&self, request: Request<Incoming>) -> Self::Future {
        let is_head = request.method() == Method::HEAD;
        let responding = self.0.clone().respond(request);
        Box::pin(async move {
            let mut response = responding.await?;
            if is_head {
                *response.body_mut() = ResponseBody::default();
            }
            Ok(response)
        })
    }
}

/// Runs a connection's streams and counts them, since hyper has no idle timeout for HTTP/2.
#[derive(Clone)]
struct Streams(watch::Sender<usize>);

impl Streams {
    async fn idle_for(&self, limit: Duration) {
        let mut open = self.0.subscribe();
        loop {
            let is_quiet = tokio::time::timeout(limit, open.changed()).await.is_err();
            if is_quiet && *open.borrow() == 0 {
                return;
            }
        }
    }
}

impl<F: Future + Send + 'static> Executor<F> for Streams {
    fn execute(&self, stream: F) {
        let open = self.0.clone();
        open.send_modify(|open| *open += 1);
        tokio::spawn(async move {
            stream.await;
            open.send_modify(|open| *open -= 1);
        });
    }
}
