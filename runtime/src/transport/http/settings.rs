//! The builder's options for HTTP.

use std::sync::LazyLock;

use http::uri::Authority;

use super::authentication::Authentication;
use super::incoming::EventStreams;
use crate::base::ServerError;
use crate::server::{Builder, Options, Server, Setup};
use crate::session::Missed;
use crate::store::{MemoryStore, Store};

#[derive(Default)]
pub(crate) struct HttpSettings {
    /// Lower case, with no slash at the end.
    pub(super) origins: Vec<String>,
    /// Lower case.
    pub(super) hosts: Vec<String>,
    pub(super) authentication: Authentication,
    pub(super) allows_unauthenticated: bool,
    pub(super) event_streams: EventStreams,
    redis_url: Option<String>,
    /// Absent for a server that runs alone.
    shared_store: Option<Box<dyn Store>>,
    #[cfg(feature = "prometheus")]
    pub(super) metrics: super::prometheus::Metrics,
    #[cfg(feature = "tls")]
    tls_files: Option<[std::path::PathBuf; 2]>,
    #[cfg(feature = "tls")]
    pub(super) tls: Option<tokio_rustls::TlsAcceptor>,
}

impl HttpSettings {
    pub(super) fn store(&self) -> &dyn Store {
        self.shared_store.as_deref().unwrap_or(&MemoryStore)
    }

    pub(super) fn scheme(&self) -> &'static str {
        #[cfg(feature = "tls")]
        if self.tls.is_some() {
            return "https";
        }
        "http"
    }
}

impl Server {
    pub(super) fn http(&self) -> &HttpSettings {
        static DEFAULT: LazyLock<HttpSettings> = LazyLock::new(HttpSettings::default);
        self.first_settings()
            .options::<HttpSettings>()
            .unwrap_or_else(|| &DEFAULT)
    }
}

impl Builder {
    /// For a server that will only lend its operations to one that is listening already.
    pub(crate) fn without_http_options(mut self) -> Self {
        self.settings
            .change_options(|http: &mut HttpSettings| *http = HttpSettings::default());
        self
    }
}

impl Options for HttpSettings {
    fn finish(&mut self, setup: &Setup<'_>) -> Result<(), ServerError> {
        let refuse = |message: String| Err(ServerError::new(message));
        let is_host = |host: &str| host == "*" || host.parse::<Authority>().is_ok();
        let is_origin = |origin: &str| {
            origin == "*"
                || origin
                    .split_once("://")
                    .is_some_and(|(_, host)| is_host(host))
        };
        if let Some(origin) = self.origins.iter().find(|origin| !is_origin(origin)) {
            return refuse(format!(
                "{origin:?} is not an origin, such as https://app.example.com"
            ));
        }
        if let Some(host) = self.hosts.iter().find(|host| !is_host(host)) {
            return refuse(format!(
                "{host:?} is not a host, such as mcp.example.com or mcp.example.com:8080"
            ));
        }
        self.authentication.settle()?;
        #[cfg(feature = "oauth")]
        if let Some(oauth) = &self.authentication.oauth {
            self.hosts.extend(oauth.host().map(str::to_ascii_lowercase));
        }
        #[cfg(feature = "tls")]
        if let Some([certificate, key]) = &self.tls_files {
            self.tls = Some(super::certificate::acceptor(certificate, key)?);
        }
        if let Some(url) = &self.redis_url {
            self.shared_store = Some(join_redis(url, setup)?);
        }
        Ok(())
    }
}

#[cfg(feature = "redis")]
fn join_redis(url: &str, setup: &Setup<'_>) -> Result<Box<dyn Store>, ServerError> {
    let registry = setup.registry;
    if !setup.has_shared_key {
        return Err(ServerError::new(
            "replicas must share a signing key: set MCP_SIGNING_KEY to the same secret on each",
        ));
    }
    let name = registry.info.text("name").unwrap_or_default();
    let every_kind = Missed {
        updates: true,
        resource_list: !registry.resources.is_empty(),
        broadcasts: !registry.outgoing.is_empty(),
    };
    let (signer, broadcaster) = (setup.signer, setup.broadcaster);
    let store =
        crate::store::RedisStore::join(url, name, signer, broadcaster, setup.limits, every_kind)?;
    Ok(Box::new(store))
}

#[cfg(not(feature = "redis"))]
fn join_redis(_: &str, _: &Setup<'_>) -> Result<Box<dyn Store>, ServerError> {
    Err(ServerError::new(
        "Redis needs the `redis` feature of mcp-gen-runtime",
    ))
}

impl Builder {
    #[cfg(feature = "oauth")]
    pub(crate) fn oauth_options(&self) -> Option<&super::OAuth> {
        let http: &HttpSettings = self.settings.options()?;
        http.authentication.oauth_options.as_ref()
    }

    pub(super) fn with_http(mut self, change: impl FnOnce(&mut HttpSettings)) -> Self {
        self.settings.change_options(change);
        self
    }

    /// Shares notifications, sessions and tasks with the other replicas that have this Redis or Valkey
    /// (`redis://host:6379`), this server's name, and the same [signing key](Self::signing_key).
    ///
    /// The server must then be built within a tokio runtime. It starts even if Redis is down, and
    /// connects whenever it can.
    #[cfg(feature = "redis")]
    pub fn redis(self, url: impl Into<String>) -> Self {
        let url = url.into();
        let builder = self.with_http(|http| http.redis_url = Some(url.clone()));
        #[cfg(feature = "tasks")]
        let builder = builder.share_tasks(&url);
        builder
    }

    /// Makes [`Server::serve_http`] speak HTTPS, with HTTP/2 and HTTP/1.1. The files are in PEM
    /// form, and are read as the server is built. The certificate comes first in its file, and then its chain.
    #[cfg(feature = "tls")]
    pub fn tls(
        self,
        certificate: impl Into<std::path::PathBuf>,
        key: impl Into<std::path::PathBuf>,
    ) -> Self {
        self.with_http(|http| http.tls_files = Some([certificate.into(), key.into()]))
    }

    /// On this address, or else beside the MCP endpoint.
    #[cfg(feature = "prometheus")]
    pub(crate) fn serve_metrics(mut self, address: Option<String>) -> Self {
        self.settings.observers.is_scraped = true;
        self.with_http(|http| match address {
            Some(address) => http.metrics.address = Some(address),
            None => http.metrics.is_beside_mcp = true,
        })
    }

    /// Picks when replies are event streams. One that is chosen in advance opens as soon as its
    /// method waits, so a long, silent call gets heartbeats through a proxy, and can be resumed.
    /// The price is that a later error can no longer set the HTTP status.
    pub fn event_streams(self, when: EventStreams) -> Self {
        self.with_http(|http| http.event_streams = when)
    }

    /// Lets web pages from this origin, such as `https://app.example.com`, call the server, and
    /// answers their CORS checks. `*` lets any. By default only loopback origins pass.
    pub fn allow_origin(self, origin: impl AsRef<str>) -> Self {
        self.with_http(|http| {
            http.origins
                .push(origin.as_ref().trim_end_matches('/').to_ascii_lowercase())
        })
    }

    /// Accepts this `Host` header: a name on any port, or a name with one port. `*` accepts any.
    /// By default only loopback names pass, which stops DNS rebinding.
    pub fn allow_host(self, host: impl AsRef<str>) -> Self {
        self.with_http(|http| http.hosts.push(host.as_ref().to_ascii_lowercase()))
    }

    /// Lets the server listen beyond loopback with no authentication, for when something in front
    /// of it authenticates. Whoever reaches it has every scope.
    pub fn allow_unauthenticated(self, allow: bool) -> Self {
        self.with_http(|http| http.allows_unauthenticated = allow)
    }
}
