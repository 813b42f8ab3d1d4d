//! Fetches an authorization server's metadata and keys. Nothing in a token picks a URL.

use bytes::Bytes;
use http::header::{ACCEPT, USER_AGENT};
use http::{Request, Uri};
use http_body_util::{BodyExt, Empty, Limited};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use serde_json::Value;

use crate::server::message::quoted;
use crate::tls::provider;
use crate::transport::http::guard::is_loopback;
use crate::{Error, ServerError};

const MAX_DOCUMENT_BYTES: usize = 1 << 20;

pub(super) struct Issuer {
    name: String,
    url: Uri,
    jwks_url: Option<Uri>,
    client: Client<HttpsConnector<HttpConnector>, Empty<Bytes>>,
}

impl Issuer {
    pub(super) fn new(name: String, url: Uri, jwks_url: Option<Uri>) -> Result<Self, ServerError> {
        let connector = match HttpsConnectorBuilder::new()
            .with_provider_and_native_roots(provider())
        {
            Ok(connector) => connector,
            // An issuer on loopback needs no certificates, and a small container may have none.
            Err(_) if !is_https(jwks_url.as_ref().unwrap_or(&url)) => {
                let config = rustls::ClientConfig::builder_with_provider(provider())
                    .with_safe_default_protocol_versions()
                    .map_err(|error| ServerError::new(format!("cannot set up TLS: {error}")))?
                    .with_root_certificates(rustls::RootCertStore::empty());
                HttpsConnectorBuilder::new().with_tls_config(config.with_no_client_auth())
            }
            Err(error) => {
                return Err(ServerError::io(
                    "cannot load the system's CA certificates; install them, or set SSL_CERT_FILE",
                    error,
                ));
            }
        };
        let client = Client::builder(TokioExecutor::new())
            .pool_max_idle_per_host(0)
            .build(connector.https_or_http().enable_http1().build());
        Ok(Self {
            name,
            url,
            jwks_url,
            client,
        })
    }

    /// The JSON Web Key Set.
    pub(super) async fn keys(&self) -> Result<Value, Error> {
        match &self.jwks_url {
            Some(url) => self.get(url).await,
            None => self.get(&self.discover().await?).await,
        }
    }

    /// Looks where RFC 8414 and OpenID Connect put the metadata, in the order that MCP gives.
    async fn discover(&self) -> Result<Uri, Error> {
        let (origin, path) = (origin(&self.url), self.url.path().trim_end_matches('/'));
        let mut places = vec![
            format!("{origin}/.well-known/oauth-authorization-server{path}"),
            format!("{origin}/.well-known/openid-configuration{path}"),
            format!("{origin}{path}/.well-known/openid-configuration"),
        ];
        places.dedup();
        let mut failures = Vec::new();
        for place in places {
            let metadata = self.get(&place.parse()?).await;
            match metadata.and_then(|metadata| self.jwks_url_in(&metadata, &place)) {
                Ok(url) => return Ok(url),
                Err(failure) => failures.push(format!("{failure:#}")),
            }
        }
        Err(failures.join("; ").into())
    }

    fn jwks_url_in(&self, metadata: &Value, place: &str) -> Result<Uri, Error> {
        let text = |key| {
            metadata
                .get(key)
                .and_then(Value::as_str)
                .unwrap_or_default()
        };
        if text("issuer") != self.name {
            let found = quoted(text("issuer"));
            return Err(format!("{place} is of the issuer {found}, not {:?}", self.name).into());
        }
        let url = secure_url(text("jwks_uri"))
            .map_err(|reason| format!("the jwks_uri in {place} {reason}"))?;
        if is_https(&self.url) && !is_https(&url) {
            return Err(format!("the jwks_uri in {place} must use https").into());
        }
        Ok(url)
    }

    /// Follows no redirect.
    async fn get(&self, url: &Uri) -> Result<Value, Error> {
        let getting = async {
            let request = Request::get(url)
                .header(ACCEPT, "application/json, application/jwk-set+json")
                .header(USER_AGENT, concat!("mcp-gen/", env!("CARGO_PKG_VERSION")));
            let response = self.client.request(request.body(Empty::new())?).await?;
            if !response.status().is_success() {
                return Err(Error::from(format!("HTTP {}", response.status())));
            }
            let body = Limited::new(response.into_body(), MAX_DOCUMENT_BYTES);
            Ok(serde_json::from_slice(&body.collect().await?.to_bytes())?)
        };
        let document = getting.await;
        document.map_err(|error: Error| format!("{url}: {error:#}").into())
    }
}

/// Tokens and keys cross a network only under TLS. The error completes "the URL …".
pub(super) fn secure_url(text: &str) -> Result<Uri, &'static str> {
    const NOT_A_URL: &str = "is not a URL, such as https://example.com/path";
    let url: Uri = text.parse().map_err(|_| NOT_A_URL)?;
    let authority = url.authority().ok_or(NOT_A_URL)?.as_str();
    match url.scheme_str() {
        _ if authority.contains('@') => Err("must have no user name"),
        Some("https") => Ok(url),
        Some("http") if is_loopback(authority) => Ok(url),
        Some("http") => Err("must use https, unless it is on loopback"),
        _ => Err(NOT_A_URL),
    }
}

pub(super) fn origin(url: &Uri) -> String {
    let authority = url.authority().map(|authority| authority.as_str());
    format!(
        "{}://{}",
        url.scheme_str().unwrap_or_default(),
        authority.unwrap_or_default()
    )
}

fn is_https(url: &Uri) -> bool {
    url.scheme_str() == Some("https")
}
