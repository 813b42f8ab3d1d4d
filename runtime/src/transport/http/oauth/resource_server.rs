//! What a resource server says to clients: its metadata and its challenges.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::Uri;
use serde_json::json;

use super::OAuth;
use super::issuer::{Issuer, secure_url};
use super::key_set::{Expected, Invalid};
use super::keys::Keys;
use crate::base::{Caller, ServerError};
use crate::server::Server;
use crate::transport::http::rejection::{Rejection, bearer_challenge, no_token};

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";
const MOST_SKEW: Duration = Duration::from_secs(3600);

pub(in crate::transport::http) struct ResourceServer {
    options: OAuth,
    resource: Uri,
    metadata_url: String,
    expected: Expected,
    keys: Arc<Keys>,
}

impl ResourceServer {
    pub(in crate::transport::http) fn new(options: OAuth) -> Result<Self, ServerError> {
        let url = |what: &str, text: &str| {
            secure_url(text)
                .map_err(|reason| ServerError::new(format!("the OAuth {what} {text:?} {reason}")))
        };
        let identifier = |what: &str, text: &str| match text.contains(['?', '#']) {
            true => Err(ServerError::new(format!(
                "the OAuth {what} {text:?} must have no query and no fragment"
            ))),
            false => url(what, text),
        };
        let issuer = identifier("issuer", &options.issuer)?;
        let resource = identifier("resource", &options.resource)?;
        let jwks_url = options.jwks_url.as_ref().map(|text| url("JWKS URL", text));
        if options.clock_skew > MOST_SKEW {
            return Err(ServerError::new(
                "the OAuth clock skew must be at most an hour",
            ));
        }

        let path = resource.path().trim_end_matches('/');
        let origin = super::issuer::origin(&resource);
        let audiences = match &options.audiences[..] {
            // Clients and issuers disagree on the slash after a bare host.
            [] if path.is_empty() => vec![format!("{origin}/"), origin.clone()],
            [] => vec![options.resource.clone()],
            given => given.to_vec(),
        };
        let source = Issuer::new(options.issuer.clone(), issuer, jwks_url.transpose()?)?;
        Ok(Self {
            metadata_url: format!("{origin}{WELL_KNOWN}{path}"),
            expected: Expected {
                issuer: options.issuer.clone(),
                audiences,
                clock_skew: options.clock_skew,
            },
            keys: Keys::new(source, options.key_lifetime, options.key_cooldown),
            resource,
            options,
        })
    }

    pub(in crate::transport::http) async fn caller(
        &self,
        token: Option<&str>,
    ) -> Result<Caller, Rejection> {
        let Some(token) = token else {
            return Err(no_token().with_challenge(self.challenge("", "", &[])));
        };
        let verdict = self.keys.verify(token, &self.expected).await;
        let caller = verdict
            .map_err(Rejection::unavailable)?
            .map_err(|invalid: Invalid| {
                let challenge = self.challenge("invalid_token", &invalid.to_string(), &[]);
                Rejection::unauthorized(invalid.to_string()).with_challenge(challenge)
            })?;
        let required = &self.options.required_scopes;
        if !required.iter().all(|scope| caller.has_scope(scope)) {
            let message = format!("This needs the scopes: {}", required.join(" "));
            return Err(Rejection::forbidden(message).with_challenge(self.scope_challenge(&[])));
        }
        Ok(caller)
    }

    pub(in crate::transport::http) fn scope_challenge(&self, scopes: &[String]) -> String {
        self.challenge("insufficient_scope", "", scopes)
    }

    pub(in crate::transport::http) fn host(&self) -> Option<&str> {
        self.resource.host()
    }

    /// The document of RFC 9728, if `path` is one of the two where clients look for it.
    pub(in crate::transport::http) fn metadata(
        &self,
        path: &str,
        server: &Server,
    ) -> Option<Bytes> {
        let suffix = path.strip_prefix(WELL_KNOWN)?.trim_end_matches('/');
        if !suffix.is_empty() && suffix != self.resource.path().trim_end_matches('/') {
            return None;
        }
        let scopes = self.options.advertised_scopes.clone().unwrap_or_else(|| {
            let mut scopes = server.scopes();
            scopes.extend(self.options.required_scopes.iter().cloned());
            scopes.into_iter().collect()
        });
        let mut metadata = json!({
            "resource": self.options.resource,
            "authorization_servers": [self.options.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !scopes.is_empty() {
            metadata["scopes_supported"] = scopes.into();
        }
        Some(metadata.to_string().into())
    }

    /// Always names the required scopes: some clients ask for exactly those of the last challenge.
    fn challenge(&self, error: &str, description: &str, scopes: &[String]) -> String {
        let scopes = self.options.required_scopes.iter().chain(scopes);
        let scopes: BTreeSet<_> = scopes.map(String::as_str).collect();
        bearer_challenge(&[
            ("error", error),
            ("error_description", description),
            ("scope", &Vec::from_iter(scopes).join(" ")),
            ("resource_metadata", &self.metadata_url),
        ])
    }
}
