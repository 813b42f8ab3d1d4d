//! The one client for every HTTP request that this crate makes.
//!
//! It adds no header but `Host`, `Content-Length` and a proxy's credentials, because scenarios
//! test what a server does without one. An error never shows a path or a query, which may hold a key.
#![cfg_attr(
    not(all(feature = "api", feature = "client", feature = "oauth")),
    allow(dead_code)
)]

#[cfg(feature = "sign-in")]
pub(crate) mod boundary;
#[cfg(feature = "sign-in")]
pub(crate) mod network;
mod proxy;
#[cfg(feature = "__https-client")]
mod tls;
pub(crate) mod url;

use std::error::Error;
use std::fmt;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, LOCATION, PROXY_AUTHORIZATION};
use http::{HeaderValue, Request};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use mediatype::MediaType;

use self::proxy::ProxyConnector;

pub(crate) const MAX_REDIRECTS: usize = 5;

pub(crate) const USER_AGENT: HeaderValue =
    HeaderValue::from_static(concat!("mcp-gen/", env!("CARGO_PKG_VERSION")));

pub(crate) type Response = http::Response<Incoming>;

#[cfg(feature = "__https-client")]
type Connector = hyper_rustls::HttpsConnector<ProxyConnector>;
#[cfg(not(feature = "__https-client"))]
type Connector = ProxyConnector;

/// Whether to trust the system's CA certificates, which are slow to load.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SystemRoots {
    Unused,
    /// A small container may have none.
    Optional,
    Required,
}

pub(crate) struct HttpClient {
    client: Client<Connector, Full<Bytes>>,
    proxies: ProxyConnector,
}

impl HttpClient {
    /// Also trusts the certificates in each PEM text of `added`.
    pub(crate) fn new(system: SystemRoots, added: &[Vec<u8>]) -> Result<Self, String> {
        Self::over(ProxyConnector::from_env(), system, added)
    }

    /// For URLs that a server names.
    #[cfg(feature = "sign-in")]
    pub(crate) fn within(boundary: boundary::Boundary, added: &[Vec<u8>]) -> Result<Self, String> {
        let mut proxies = ProxyConnector::from_env();
        proxies.boundary = Some(boundary);
        Self::over(proxies, SystemRoots::Optional, added)
    }

    /// Where the server that gave `response` is. Behind a proxy that is not known.
    #[cfg(feature = "sign-in")]
    pub(crate) fn network_of(&self, url: &http::Uri, response: &Response) -> network::Network {
        let peer = response
            .extensions()
            .get::<hyper_util::client::legacy::connect::HttpInfo>();
        match peer.filter(|_| self.proxies.proxy_for(url).is_none()) {
            Some(peer) => network::Network::of(peer.remote_addr().ip()),
            None => network::Network::Public,
        }
    }

    #[cfg_attr(not(feature = "__https-client"), allow(unused_variables))]
    fn over(
        proxies: ProxyConnector,
        system: SystemRoots,
        added: &[Vec<u8>],
    ) -> Result<Self, String> {
        let connector = proxies.clone();
        #[cfg(feature = "__https-client")]
        let connector = {
            let roots = (system != SystemRoots::Unused)
                .then(tls::system_roots)
                .flatten();
            if system == SystemRoots::Required && roots.is_none() {
                return Err(
                    "cannot load the system's CA certificates; install them, or set SSL_CERT_FILE"
                        .into(),
                );
            }
            tls::connector(connector, roots, added)?
        };
        let mut builder = Client::builder(TokioExecutor::new());
        let client = builder.pool_timer(TokioTimer::new()).build(connector);
        Ok(Self { client, proxies })
    }

    /// Follows no redirect.
    pub(crate) async fn send(&self, mut request: Request<Bytes>) -> Result<Response, HttpError> {
        let target = request.uri().clone();
        let proxy = self.proxies.proxy_for(&target);
        let credentials = proxy.as_ref().and_then(|proxy| proxy.basic_auth());
        // In a tunnel the header would reach the server.
        if let Some(credentials) = credentials.filter(|_| !url::is_https(&target)) {
            let _ = (request.headers_mut()).try_insert(PROXY_AUTHORIZATION, credentials.clone());
        }
        let response = self.client.request(request.map(Full::new)).await;
        response.map_err(|error| {
            let mut route = url::origin(&target);
            if let Some(proxy) = proxy {
                route += &format!(" through the proxy {}", url::origin(proxy.uri()));
            }
            let reason = explain(&format!("cannot reach {route}"), &error);
            match error.is_connect() {
                true => HttpError::NotSent(reason),
                false => HttpError::Connection(reason),
            }
        })
    }

    /// Follows the redirects that keep the method, within the origin only, since headers hold credentials.
    pub(crate) async fn send_following(
        &self,
        mut request: Request<Bytes>,
    ) -> Result<Response, HttpError> {
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send(request.clone()).await?;
            match response.headers().get(LOCATION).map(HeaderValue::to_str) {
                Some(Ok(location)) if matches!(response.status().as_u16(), 307 | 308) => {
                    let target = url::resolve_within_origin(request.uri(), location);
                    *request.uri_mut() = target.map_err(HttpError::Redirect)?;
                }
                _ => return Ok(response),
            }
        }
        let reason = format!("the server redirected more than {MAX_REDIRECTS} times");
        Err(HttpError::Redirect(reason))
    }
}

pub(crate) async fn read_body(body: Incoming, limit: usize) -> Result<Bytes, HttpError> {
    match Limited::new(body, limit).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(HttpError::TooLarge(limit)),
        Err(error) => Err(HttpError::broken_body(&*error)),
    }
}

/// Whether the `Content-Type` is `essence`, with any parameters.
pub(crate) fn has_media_type(response: &Response, essence: &str) -> bool {
    let header = response.headers().get(CONTENT_TYPE);
    let found = header.and_then(|value| MediaType::parse(value.to_str().ok()?).ok());
    found.is_some_and(|found| MediaType::parse(essence) == Ok(found.essence()))
}

#[derive(Debug)]
pub(crate) enum HttpError {
    /// No connection came about.
    NotSent(String),
    Connection(String),
    Redirect(String),
    /// With the limit, in bytes.
    TooLarge(usize),
}

impl HttpError {
    pub(crate) fn broken_body(cause: &dyn Error) -> Self {
        Self::Connection(explain("the server's response broke off", cause))
    }
}

fn explain(what: &str, mut cause: &dyn Error) -> String {
    while let Some(source) = cause.source() {
        cause = source;
    }
    format!("{what}: {cause}")
}

impl fmt::Display for HttpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSent(reason) | Self::Connection(reason) | Self::Redirect(reason) => {
                f.write_str(reason)
            }
            Self::TooLarge(limit) => {
                write!(f, "the server sent a message of more than {limit} bytes")
            }
        }
    }
}

impl Error for HttpError {}
