//! The server as a `tower` service, and the order of the steps that every HTTP request goes through.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::request::Parts;
use http::{Method, Request, StatusCode};
use http_body::Body;

use super::incoming::VersionHeader;
use super::respond::{Refusal, Response};
use super::{guard, incoming, probes, respond};
use crate::protocol::quoted;
use crate::server::{Lifetime, RunningTransport, Server};
use crate::store::SessionTable;

/// A server as a [`tower_service::Service`], to mount in a router behind its middleware.
///
/// It answers on whatever path it is given, and speaks HTTP+SSE on one that ends in `/sse`; with
/// axum, use `nest_service("/mcp", service)`. The request's headers and extensions reach methods
/// through their [`Context`](crate::Context), and a [`Caller`](crate::Caller) among the extensions
/// becomes the caller. Clones share their sessions.
#[derive(Clone)]
pub struct HttpService(pub(super) Arc<Endpoint>);

pub(super) struct Endpoint {
    pub(super) server: Server,
    /// Absent when a router has matched the path already.
    pub(super) path: Option<String>,
    pub(super) sessions: SessionTable,
    pub(super) legacy_sessions: SessionTable,
    pub(super) lifetime: Arc<Lifetime>,
    serving: parking_lot::Mutex<Option<RunningTransport>>,
}

enum Route {
    Streamable,
    Legacy,
}

impl Server {
    /// This server as a service to mount in your own router.
    pub fn http_service(&self) -> HttpService {
        HttpService::new(self, None)
    }
}

impl HttpService {
    pub(super) fn new(server: &Server, path: Option<String>) -> Self {
        let limits = &server.settings().limits;
        let table = || {
            let server = server.clone();
            SessionTable::new(
                limits,
                Arc::new(move |uri, topic| server.subscription_from_replica(uri, topic)),
            )
        };
        Self(Arc::new(Endpoint {
            server: server.clone(),
            path,
            sessions: table(),
            legacy_sessions: table(),
            lifetime: Arc::default(),
            serving: Some(RunningTransport::begin(server)).into(),
        }))
    }

    /// Refuses new requests, gives calls in flight their [grace
    /// period](crate::Limits::shutdown_grace), and ends every stream. Await it in a router's
    /// shutdown signal: open streams would otherwise keep a graceful shutdown waiting.
    pub async fn shutdown(&self) {
        let grace = self.0.server.settings().limits.shutdown_grace;
        self.0.lifetime.wind_down(grace).await;
        self.0.server.http().store().flush().await;
        self.0.sessions.close_all();
        self.0.legacy_sessions.close_all();
        let serving = self.0.serving.lock().take();
        if let Some(serving) = serving {
            serving.finish().await;
        }
    }

    pub(super) fn respond<B: Body>(
        self,
        request: Request<B>,
    ) -> impl Future<Output = Result<Response, Infallible>> {
        let (mut request, body) = request.into_parts();
        async move {
            let cors_origin = self.0.server.http().cors_origin(&request.headers);
            let version = VersionHeader::of(&request.headers);
            let served = self.0.serve(&mut request, version, body).await;
            let mut response =
                served.unwrap_or_else(|refusal| refusal.into_response(version.revision()));
            if let Some(origin) = cors_origin {
                guard::allow_cors(&mut response, origin);
            }
            Ok(response)
        }
    }
}

impl Endpoint {
    async fn serve<B: Body>(
        self: &Arc<Self>,
        request: &mut Parts,
        version: VersionHeader,
        body: B,
    ) -> Result<Response, Refusal> {
        let (limits, http) = (&self.server.settings().limits, self.server.http());
        if self.lifetime.requests.is_closed() {
            return Err(Refusal::for_now("The server is stopping"));
        }
        // Before the `Host` check: a probe or a scraper names the server by its address.
        let may_be_probe = matches!(request.method, Method::GET | Method::HEAD)
            && self.path.as_deref() != Some(request.uri.path());
        if may_be_probe && let Some(response) = probes::answer(&self.server, request.uri.path()) {
            return Ok(response);
        }
        #[cfg(feature = "prometheus")]
        if may_be_probe && http.metrics.is_beside_mcp && request.uri.path() == "/metrics" {
            if !http.authentication.is_set() {
                http.check_source(request)?;
            }
            let _caller = http
                .authentication
                .caller(request, limits.body_timeout)
                .await?;
            return Ok(http.metrics.scrape(&self.server));
        }
        http.check_source(request)?;
        #[cfg(feature = "oauth")]
        if let Some(oauth) = &http.authentication.oauth
            && let Some(metadata) = oauth.metadata(request.uri.path(), &self.server)
        {
            return match request.method {
                Method::GET | Method::HEAD => Ok(respond::json(StatusCode::OK, metadata)),
                Method::OPTIONS => Ok(guard::preflight(&request.headers)),
                _ => Err(Refusal::wrong_method(
                    "Metadata is read with GET",
                    "GET, HEAD, OPTIONS",
                )),
            };
        }
        let route = self.route(request.uri.path())?;
        if request.method == Method::OPTIONS {
            return Ok(guard::preflight(&request.headers));
        }
        let caller = http
            .authentication
            .caller(request, limits.body_timeout)
            .await?;
        match (&request.method, route) {
            (&Method::POST, route) => {
                let message = incoming::read_message(&request.headers, body, limits).await?;
                match route {
                    Route::Streamable => self.post(request, version, caller, message).await,
                    Route::Legacy => self.post_legacy(request, caller, message).boxed().await,
                }
            }
            (&Method::GET, Route::Streamable) => self.get(&request.headers, &caller).boxed().await,
            (&Method::GET, Route::Legacy) => self.open_legacy(request, &caller),
            (&Method::DELETE, Route::Streamable) => self.delete(&request.headers, &caller).await,
            _ => Err(Refusal::wrong_method(
                "MCP messages are sent with POST",
                guard::ALLOWED_METHODS,
            )),
        }
    }

    fn route(&self, asked: &str) -> Result<Route, Refusal> {
        let trimmed = asked.trim_end_matches('/');
        match self.path.as_deref() {
            None if trimmed.ends_with("/sse") => Ok(Route::Legacy),
            None => Ok(Route::Streamable),
            Some(path) => match trimmed.strip_prefix(path.trim_end_matches('/')) {
                Some("") => Ok(Route::Streamable),
                Some("/sse") => Ok(Route::Legacy),
                _ => {
                    let asked = quoted(asked);
                    let message = format!("Nothing is at {asked}; the MCP endpoint is {path}");
                    Err(Refusal::new(StatusCode::NOT_FOUND, message))
                }
            },
        }
    }
}

impl<B> tower_service::Service<Request<B>> for HttpService
where
    B: Body<Data: Send, Error: Send> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        Box::pin(self.clone().respond(request))
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HttpService").field(&self.0.server).finish()
    }
}
