//! The three ways to get a token from an issuer: with a user, with none, and by refreshing.

use std::collections::BTreeSet;

use base64::Engine as _;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{Request, Response, StatusCode};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use super::assertion;
use super::discovery::{Authority, lists};
use super::fetch::secure_url;
use super::redirect::WayBack;
use super::registration::reason;
use super::saved::{AuthMethod, Registration, is_token};
use crate::base::random_token;
use crate::client::error::excerpt;

pub(super) const OFFLINE_ACCESS: &str = "offline_access";

type Form = Vec<(&'static str, String)>;

/// Only what is used, since issuers spell the rest in many ways. The server says when a token has expired.
#[derive(Deserialize)]
pub(super) struct Tokens {
    pub(super) access_token: String,
    pub(super) refresh_token: Option<String>,
}

struct Refusal {
    /// OAuth's `error`, or empty.
    code: String,
    reason: String,
}

/// A client at its issuer.
pub(super) struct Grants<'a> {
    pub(super) authority: &'a Authority,
    pub(super) client: &'a Registration,
    pub(super) private_key: Option<&'a [u8]>,
}

impl Grants<'_> {
    pub(super) async fn authorization_code(
        &self,
        scopes: &BTreeSet<String>,
        redirect_url: String,
        way_back: WayBack,
    ) -> Result<Tokens, String> {
        let Authority {
            fetcher,
            resource,
            metadata,
            ..
        } = self.authority;
        let endpoint = metadata.authorization_endpoint.as_deref();
        let endpoint = endpoint.ok_or("its issuer has no `authorization_endpoint`")?;
        Url::parse(&redirect_url)
            .map_err(|error| format!("the redirect URL is not valid: {error}"))?;
        // The user is not sent to sign in for a code that could not be exchanged.
        fetcher.check(&metadata.token_endpoint).await?;
        let mut link = fetcher.check(endpoint).await?;
        let random = || random_token().map_err(|error| error.to_string());
        // RFC 7636 asks for 256 bits.
        let (state, verifier) = (random()?, random()? + random()?.as_str());
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier));
        link.query_pairs_mut()
            .append_pair("response_type", "code")
            .append_pair("client_id", &self.client.id)
            .append_pair("state", &state)
            .append_pair("code_challenge", &challenge)
            .append_pair("code_challenge_method", "S256")
            .append_pair("redirect_uri", &redirect_url)
            .extend_pairs(scope(scopes))
            .append_pair("resource", resource)
            // OpenID Connect ignores that scope without this.
            .extend_pairs(scopes.get(OFFLINE_ACCESS).map(|_| ("prompt", "consent")));

        let answer = way_back.visit(link, &state).await?;
        let part = |name: &str| answer.get(name).map(String::as_str);
        let promises_iss = metadata.authorization_response_iss_parameter_supported == Some(true);
        match part("iss") {
            Some(other) if other != metadata.issuer => {
                let other = excerpt(other);
                return Err(format!("the redirect came from another issuer, {other:?}"));
            }
            None if promises_iss => {
                return Err("the redirect lacks the `iss` that the issuer promises".into());
            }
            _ => {}
        }
        let Some(code) = part("code") else {
            let reason = reason([part("error"), part("error_description")]);
            return Err(format!("its issuer gave no access{reason}"));
        };

        let form = vec![
            ("code", code.to_owned()),
            ("code_verifier", verifier),
            ("redirect_uri", redirect_url),
        ];
        let answer = self.exchange("authorization_code", form, code).await?;
        answer.map_err(|refusal| refusal.reason)
    }

    pub(super) async fn client_credentials(
        &self,
        scopes: &BTreeSet<String>,
    ) -> Result<Tokens, String> {
        let form = Vec::from_iter(scope(scopes));
        let answer = self.exchange("client_credentials", form, "").await?;
        answer.map_err(|refusal| refusal.reason)
    }

    /// The inner error is a refusal that a new sign-in may mend. An outage is none, nor is the
    /// refusal of a client that would be used again.
    pub(super) async fn refresh(&self, token: &str) -> Result<Result<Tokens, String>, String> {
        let form = vec![("refresh_token", token.to_owned())];
        match self.exchange("refresh_token", form, token).await? {
            Ok(tokens) => Ok(Ok(tokens)),
            Err(Refusal { code, reason })
                if code == "invalid_client" && !self.client.is_dynamic =>
            {
                Err(reason)
            }
            Err(Refusal { reason, .. }) => Ok(Err(reason)),
        }
    }

    /// An issuer's refusal may repeat the `grant` or the secret, and a reply that is not understood may hold tokens.
    async fn exchange(
        &self,
        grant_type: &str,
        mut form: Form,
        grant: &str,
    ) -> Result<Result<Tokens, Refusal>, String> {
        form.insert(0, ("grant_type", grant_type.to_owned()));
        let response = self.post(form).await?;
        let status = response.status();
        if matches!(status.as_u16(), 300..400 | 408 | 429 | 500..) {
            return Err(format!("its issuer answered HTTP {status}"));
        }
        let json: Value = serde_json::from_slice(response.body()).unwrap_or_default();
        let (code, text) = match json["error"].as_str() {
            // Some issuers refuse with a 200.
            Some(code) if status != StatusCode::OK || json["access_token"].is_null() => {
                let more = json["error_description"]
                    .as_str()
                    .map(|more| format!(": {more}"));
                let page = json["error_uri"]
                    .as_str()
                    .map(|page| format!(" (see {page})"));
                let parts = [Some(code.to_owned()), more, page];
                (code.to_owned(), parts.into_iter().flatten().collect())
            }
            _ if status.is_client_error() => (String::new(), format!("HTTP {status}")),
            _ => return Ok(tokens(&response, &json)),
        };
        let secrets = [grant, self.client.secret.as_deref().unwrap_or_default()];
        let text = secrets.into_iter().fold(text, redact);
        let reason = format!("its issuer gave no token: {}", excerpt(&text));
        Ok(Err(Refusal { code, reason }))
    }

    /// Adds the resource and the client's credentials to `form`, and sends it to the token endpoint.
    async fn post(&self, mut form: Form) -> Result<Response<Vec<u8>>, String> {
        let Authority {
            fetcher,
            resource,
            metadata,
            ..
        } = self.authority;
        let Registration {
            id,
            secret,
            auth_method,
            ..
        } = self.client;
        let url = secure_url(&metadata.token_endpoint)?;
        let mut request = Request::post(url.as_str())
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        if let (AuthMethod::ClientSecretBasic, Some(secret)) = (auth_method, secret) {
            // RFC 6749 encodes each half first, which plain Basic does not.
            let encode =
                |text: &String| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
            let pair = BASE64_STANDARD.encode([id, secret].map(encode).join(":"));
            request = request.header(AUTHORIZATION, format!("Basic {pair}"));
        } else {
            form.push(("client_id", id.clone()));
        }
        if let (AuthMethod::ClientSecretPost, Some(secret)) = (auth_method, secret) {
            form.push(("client_secret", secret.clone()));
        }
        if *auth_method == AuthMethod::PrivateKeyJwt {
            let key = (self.private_key)
                .ok_or_else(|| format!("the client {id:?} needs its private key"))?;
            let jwt = assertion::sign(key, id, &metadata.issuer)?;
            form.push(("client_assertion_type", assertion::TYPE.into()));
            form.push(("client_assertion", jwt));
        }
        form.push(("resource", resource.clone()));
        let body = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(form)
            .finish();
        let request = request
            .body(body.into_bytes())
            .map_err(|error| error.to_string())?;
        fetcher.send(request).await
    }
}

fn tokens(response: &Response<Vec<u8>>, json: &Value) -> Result<Tokens, Refusal> {
    let kind = response.headers().get(CONTENT_TYPE);
    let is_json = kind.is_none_or(|kind| {
        kind.as_bytes()
            .to_ascii_lowercase()
            .starts_with(b"application/json")
    });
    match Tokens::deserialize(json) {
        Ok(tokens)
            if response.status() == StatusCode::OK && is_json && is_token(&tokens.access_token) =>
        {
            Ok(tokens)
        }
        _ => Err(Refusal {
            code: String::new(),
            reason: "its issuer answered with neither a token nor an OAuth error".into(),
        }),
    }
}

fn scope(scopes: &BTreeSet<String>) -> Option<(&'static str, String)> {
    let names = Vec::from_iter(scopes.iter().map(String::as_str));
    (!names.is_empty()).then(|| ("scope", names.join(" ")))
}

/// Refuses an issuer at which a stolen code would be as good as a token.
pub(super) fn require_pkce(authority: &Authority) -> Result<(), String> {
    match lists(
        authority.metadata.code_challenge_methods_supported.as_ref(),
        "S256",
    ) {
        true => Ok(()),
        false => Err("its issuer does not offer PKCE with S256, which MCP requires".into()),
    }
}

pub(super) fn redact(text: String, secret: &str) -> String {
    match secret {
        "" => text,
        _ => text.replace(secret, "[redacted]"),
    }
}
