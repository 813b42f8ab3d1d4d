//! Connects directly, or through the proxy that the environment names.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::Uri;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tower_service::Service;

use super::url::{is_https, is_loopback};

#[derive(Clone)]
pub(super) struct ProxyConnector {
    proxies: Arc<Matcher>,
    #[cfg(feature = "sign-in")]
    pub(super) boundary: Option<super::boundary::Boundary>,
}

impl ProxyConnector {
    pub(super) fn from_env() -> Self {
        Self {
            proxies: Arc::new(Matcher::from_env()),
            #[cfg(feature = "sign-in")]
            boundary: None,
        }
    }

    /// A proxy would take these addresses for its own.
    pub(super) fn proxy_for(&self, url: &Uri) -> Option<Intercept> {
        let is_here = || is_loopback(url) || matches!(url.host(), Some("0.0.0.0" | "[::]"));
        self.proxies.intercept(url).filter(|_| !is_here())
    }
}

impl Service<Uri> for ProxyConnector {
    type Response = Stream;
    type Error = Box<dyn std::error::Error + Send + Sync>;
    type Future = Pin<Box<dyn Future<Output = Result<Stream, Self::Error>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, url: Uri) -> Self::Future {
        let (mut tcp, proxy) = (HttpConnector::new(), self.proxy_for(&url));
        #[cfg(feature = "sign-in")]
        if let (Some(boundary), None) = (&self.boundary, &proxy) {
            let mut tcp = HttpConnector::new_with_resolver(boundary.clone());
            tcp.enforce_http(false);
            return Box::pin(async move {
                let (io, is_forwarded) = (tcp.call(url).await?, false);
                Ok(Stream { io, is_forwarded })
            });
        }
        tcp.set_nodelay(true);
        tcp.enforce_http(false);
        Box::pin(async move {
            let is_forwarded = proxy.is_some() && !is_https(&url);
            let io = match proxy {
                None => tcp.call(url).await?,
                Some(proxy) if proxy.uri().scheme_str() != Some("http") => {
                    return Err("only http:// proxies are supported".into());
                }
                Some(proxy) if is_forwarded => tcp.call(proxy.uri().clone()).await?,
                Some(proxy) => {
                    let tunnel = Tunnel::new(proxy.uri().clone(), tcp);
                    let credentials = proxy.basic_auth().cloned().into_iter();
                    credentials
                        .fold(tunnel, Tunnel::with_auth)
                        .call(url)
                        .await?
                }
            };
            Ok(Stream { io, is_forwarded })
        })
    }
}

/// A TCP stream that can tell hyper to send whole URLs, as a forwarding proxy needs.
pub(super) struct Stream {
    io: TokioIo<TcpStream>,
    is_forwarded: bool,
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        self.io.connected().proxy(self.is_forwarded)
    }
}

type Polled<T> = Poll<io::Result<T>>;

impl Read for Stream {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buf: ReadBufCursor) -> Polled<()> {
        Pin::new(&mut self.io).poll_read(cx, buf)
    }
}

impl Write for Stream {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, buf: &[u8]) -> Polled<usize> {
        Pin::new(&mut self.io).poll_write(cx, buf)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Polled<()> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Polled<()> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
