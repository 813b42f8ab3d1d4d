//! Metrics and probes on an address of their own, which answers until the last call has ended.

use std::convert::Infallible;
use std::future::ready;
use std::net::SocketAddr;

use http::{Request, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use super::listener::next_connection;
use super::probes;
use super::respond::{self, Response};
use super::timeouts::TimedStream;
use crate::base::{Cancellation, ServerError};
use crate::server::Server;

impl Server {
    /// Records and serves metrics, if a flag asks, for as long as `work` is kept. Gives their own address.
    pub(crate) async fn start_metrics(
        &self,
        work: &mut JoinSet<()>,
        draining: Cancellation,
    ) -> Result<Option<SocketAddr>, ServerError> {
        let metrics = &self.http().metrics;
        if self.settings().observers.is_scraped {
            work.spawn(metrics.record()?);
        }
        let Some(address) = &metrics.address else {
            return Ok(None);
        };
        let failed = |error| ServerError::io(format!("cannot serve metrics on {address:?}"), error);
        let listener = TcpListener::bind(address.as_str()).await.map_err(failed)?;
        let (bound, server) = (listener.local_addr().map_err(failed)?, self.clone());
        work.spawn(async move {
            loop {
                let stream = next_connection(&listener).await;
                tokio::spawn(serve_connection(stream, server.clone(), draining.clone()));
            }
        });
        Ok(Some(bound))
    }
}

async fn serve_connection(mut stream: TcpStream, server: Server, draining: Cancellation) {
    let mut builder = http1::Builder::new();
    let timed = TimedStream::new(&mut stream, &server.settings().limits, &mut builder);
    let service = service_fn(|request: Request<Incoming>| {
        ready(Ok::<_, Infallible>(answer(
            &server,
            request.uri().path(),
            &draining,
        )))
    });
    let _ = builder.serve_connection(TokioIo::new(timed), service).await;
}

fn answer(server: &Server, path: &str, draining: &Cancellation) -> Response {
    match path {
        "/metrics" => server.http().metrics.scrape(server),
        "/ready" if draining.is_cancelled() => respond::json(
            StatusCode::SERVICE_UNAVAILABLE,
            r#"{"status":"stopping"}"#.into(),
        ),
        _ => probes::answer(server, path).unwrap_or_else(|| respond::empty(StatusCode::NOT_FOUND)),
    }
}
