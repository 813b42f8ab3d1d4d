//! A server on a port of its own.

use std::fmt;
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream, ToSocketAddrs};
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::service::HttpService;
use super::timeouts::{LINGER, TimedStream};
use crate::base::{CancelOnDrop, Cancellation, ServerError, opaque_debug};
use crate::server::Server;

/// A server that is listening. When the last clone is dropped, it frees its port and stops.
///
/// ```
/// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
/// # use generated::Greeter;
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let server = generated::server(Greeter).build()?;
/// let http = server.serve_http("127.0.0.1:0").await?;
/// assert_eq!(http.url(), format!("http://{}/mcp", http.local_addr()));
/// http.shutdown().await;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
#[must_use = "the server stops when this is dropped"]
pub struct HttpServer(Arc<Bound>);

struct Bound {
    address: SocketAddr,
    url: String,
    stop: Cancellation,
    stopped: Cancellation,
    _stop_on_drop: CancelOnDrop,
}

impl Server {
    /// Listens on an address such as `127.0.0.1:8080`, and serves in the background. Port 0 picks
    /// a free port.
    ///
    /// # Errors
    ///
    /// If the design has no `http` path, if the address cannot be bound, or if it is not loopback
    /// and the server has no authentication.
    pub async fn serve_http(
        &self,
        address: impl ToSocketAddrs + fmt::Display,
    ) -> Result<HttpServer, ServerError> {
        let path = self.settings().http_path.clone().ok_or_else(|| {
            ServerError::new("this server is stdio only; to serve HTTP, add `http: {path: /mcp}` to its design and regenerate")
        })?;
        // A listener that came any sooner would miss the other replicas' events.
        self.http().store().started().await;
        let listener = self.bind(address).await?;
        let address = listener
            .local_addr()
            .map_err(|error| ServerError::io("cannot read the bound address", error))?;
        let mut reachable = address;
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => reachable.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => reachable.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        let url = format!("{}://{reachable}{path}", self.http().scheme());
        let (stop, stopped) = (Cancellation::default(), Cancellation::default());
        let accepting = accept(
            listener,
            HttpService::new(self, Some(path)),
            stop.clone(),
            CancelOnDrop(Some(stopped.clone())),
        );
        // Boxed, like the other rare tasks: each type of future is a copy of tokio's code for tasks.
        tokio::spawn(accepting.boxed());
        Ok(HttpServer(Arc::new(Bound {
            address,
            url,
            _stop_on_drop: CancelOnDrop(Some(stop.clone())),
            stop,
            stopped,
        })))
    }

    async fn bind(
        &self,
        address: impl ToSocketAddrs + fmt::Display,
    ) -> Result<TcpListener, ServerError> {
        let shown = address.to_string();
        let resolved = tokio::net::lookup_host(address).await;
        let advice = format!("{shown:?} is not an address such as 127.0.0.1:8080");
        let unresolved = |error| ServerError::io(advice, error);
        let addresses: Vec<_> = resolved.map_err(unresolved)?.collect();
        let http = self.http();
        let is_local = addresses
            .iter()
            .all(|address| address.ip().to_canonical().is_loopback());
        if !is_local && !http.authentication.is_set() && !http.allows_unauthenticated {
            return Err(ServerError::new(format!(
                "refusing to listen on {shown} with no authentication: set MCP_TOKEN, use a loopback \
                 address, or pass --allow-unauthenticated if something in front authenticates"
            )));
        }
        TcpListener::bind(&*addresses).await.map_err(|error| {
            let advice = match error.kind() {
                ErrorKind::AddrInUse => "; stop what uses that port, or pick another",
                _ => "",
            };
            ServerError::io(format!("cannot listen on {shown}{advice}"), error)
        })
    }
}

impl HttpServer {
    /// The address that was bound.
    pub fn local_addr(&self) -> SocketAddr {
        self.0.address
    }

    /// The URL of the MCP endpoint, for a client on this machine.
    pub fn url(&self) -> &str {
        &self.0.url
    }

    /// Stops the server for all clones, and waits until it has: the port is free, calls in flight
    /// have had their [grace period](crate::Limits::shutdown_grace), and streams are closed.
    pub async fn shutdown(&self) {
        self.0.stop.cancel();
        self.stopped().await;
    }

    /// Waits until another clone has [shut the server down](Self::shutdown).
    pub async fn stopped(&self) {
        self.0.stopped.cancelled().await;
    }
}

opaque_debug!(HttpServer, url = [url()]);

async fn accept(
    listener: TcpListener,
    service: HttpService,
    stop: Cancellation,
    _stopped: CancelOnDrop,
) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            biased;
            () = stop.cancelled() => break,
            Some(_) = connections.join_next() => {}
            stream = next_connection(&listener) => drop(connections.spawn(serve_connection(stream, service.clone(), stop.clone()))),
        }
    }
    drop(listener);
    let began = Instant::now();
    service.shutdown().await;
    // A reply that is being read is a part of its call, and has what is left of the grace period.
    let grace = service.0.server.settings().limits.shutdown_grace;
    let left = grace.saturating_sub(began.elapsed()).max(LINGER);
    let _ = tokio::time::timeout(left, connections.join_all()).await;
}

pub(super) async fn next_connection(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => return stream,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            Err(error) => {
                // Most likely out of file descriptors, which spinning would not cure.
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn serve_connection(mut stream: TcpStream, service: HttpService, stop: Cancellation) {
    let _ = stream.set_nodelay(true);
    let mut builder = http1::Builder::new();
    let timed = TimedStream::new(
        &mut stream,
        &service.0.server.settings().limits,
        &mut builder,
    );
    #[cfg(feature = "tls")]
    match &service.0.server.http().tls {
        // Boxed, so that a plain connection has no room for it.
        Some(acceptor) => Box::pin(serve_tls(acceptor, timed, &builder, &service, &stop)).await,
        None => serve_http1(timed, &builder, &service, &stop).await,
    }
    #[cfg(not(feature = "tls"))]
    serve_http1(timed, &builder, &service, &stop).await;
    // Closing with unread input resets the connection, and a client that is still sending an
    // oversized body would never see its 413.
    let drain = async {
        let _ = stream.shutdown().await;
        let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
    };
    let _ = tokio::time::timeout(LINGER, stop.unless_cancelled(drain)).await;
}

async fn serve_http1(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    builder: &http1::Builder,
    service: &HttpService,
    stop: &Cancellation,
) {
    let respond = service_fn(|request| service.clone().respond(request));
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), respond));
    if stop.unless_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

#[cfg(feature = "tls")]
async fn serve_tls(
    acceptor: &tokio_rustls::TlsAcceptor,
    stream: TimedStream<'_>,
    builder: &http1::Builder,
    service: &HttpService,
    stop: &Cancellation,
) {
    let limit = service.0.server.settings().limits.header_timeout;
    let handshake = tokio::time::timeout(limit, acceptor.accept(stream));
    let stream = match stop.unless_cancelled(handshake).await {
        Some(Ok(Ok(stream))) => stream,
        Some(Ok(Err(error))) => {
            tracing::debug!(%error, "a TLS handshake failed");
            return;
        }
        Some(Err(_)) | None => return,
    };
    let is_http2 = stream.get_ref().1.alpn_protocol() == Some(super::certificate::HTTP_2);
    match is_http2 {
        true => super::http2::serve(stream, service, stop).await,
        false => serve_http1(stream, builder, service, stop).await,
    }
}
