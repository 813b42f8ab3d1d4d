//! Fetches an authorization server's metadata and keys. Nothing in a token picks a URL.

use std::io;

use bytes::Bytes;
use http::header::{ACCEPT, USER_AGENT};
use http::{Request, Uri};
use serde_json::Value;

use crate::base::{Error, ServerError};
use crate::http_client::url::{is_https, is_loopback, issuer_metadata_urls, of_server};
use crate::http_client::{self, HttpClient, SystemRoots};
use crate::protocol::quoted;

const MAX_DOCUMENT_BYTES: usize = 1 << 20;

pub(super) struct Issuer {
    name: String,
    url: Uri,
    jwks_url: Option<Uri>,
    client: HttpClient,
}

impl Issuer {
    pub(super) fn new(name: String, url: Uri, jwks_url: Option<Uri>) -> Result<Self, ServerError> {
        // An issuer on loopback needs no certificates, unless its metadata leads elsewhere.
        let roots = if is_https(jwks_url.as_ref().unwrap_or(&url)) {
            SystemRoots::Required
        } else {
            SystemRoots::Optional
        };
        let client = HttpClient::new(roots, &[]).map_err(|reason| {
            let cause = io::Error::new(io::ErrorKind::NotFound, reason);
            ServerError::io("cannot set up HTTPS for the issuer", cause)
        })?;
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

    async fn discover(&self) -> Result<Uri, Error> {
        let mut failures = Vec::new();
        for place in issuer_metadata_urls(&origin(&self.url), self.url.path()) {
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
                .header(USER_AGENT, http_client::USER_AGENT);
            let response = self.client.send(request.body(Bytes::new())?).await?;
            if !response.status().is_success() {
                return Err(Error::from(format!("HTTP {}", response.status())));
            }
            let body = http_client::read_body(response.into_body(), MAX_DOCUMENT_BYTES);
            Ok(serde_json::from_slice(&body.await?)?)
        };
        let document = getting.await;
        document.map_err(|error: Error| format!("{url}: {error:#}").into())
    }
}

/// Tokens and keys cross a network only under TLS. The error completes "the URL …".
pub(super) fn secure_url(text: &str) -> Result<Uri, &'static str> {
    let url = of_server(text)?;
    match is_https(&url) || is_loopback(&url) {
        true => Ok(url),
        false => Err("must use https, unless it is on loopback"),
    }
}

/// As it is written, since metadata must repeat it exactly.
pub(super) fn origin(url: &Uri) -> String {
    let authority = url.authority().map(|authority| authority.as_str());
    format!(
        "{}://{}",
        url.scheme_str().unwrap_or_default(),
        authority.unwrap_or_default()
    )
}
