//! Gets and keeps OAuth access tokens: by client credentials, or in exchange for the caller's own.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, USER_AGENT};
use http::{HeaderValue, Request, Uri};
use parking_lot::Mutex;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::time::Instant;

use super::description::{ClientAuth, OAuthClient};
use super::error::internal;
use super::secrets::Secrets;
use super::styles::{Pair, encode, join};
use crate::base::{Error, char_boundary};
use crate::http_client::{self, HttpClient};
use crate::server::Context;

const MAX_REPLY_BYTES: usize = 1 << 20;
const MAX_KEPT_TOKENS: usize = 4096;

/// For a token that does not say how long it lives.
const USUAL_LIFE: Duration = Duration::from_secs(300);
const LONGEST_LIFE: Duration = Duration::from_secs(24 * 3600);

const ACCESS_TOKEN: &str = "urn:ietf:params:oauth:token-type:access_token";

/// Locked while a token is fetched, so that calls which need it at once share one request.
type Slot = Arc<tokio::sync::Mutex<Option<Token>>>;

struct Token {
    text: String,
    renew_at: Instant,
    /// The API's secrets with this token. Exchanged tokens are too many to keep them.
    secrets: Option<Secrets>,
}

pub(super) struct TokenSource {
    url: Uri,
    form: Vec<Pair>,
    authorization: Option<HeaderValue>,
    is_exchange: bool,
    /// By the digest of the caller's token.
    slots: Mutex<HashMap<[u8; 32], Slot>>,
}

impl TokenSource {
    pub(super) fn new(
        client: &OAuthClient,
        url: Uri,
        [id, secret]: [String; 2],
        is_exchange: bool,
        secrets: &mut Secrets,
    ) -> Self {
        let grant = match is_exchange {
            true => "urn:ietf:params:oauth:grant-type:token-exchange",
            false => "client_credentials",
        };
        let in_body = client.client_auth == Some(ClientAuth::Body);
        let scope = client.scopes.join(" ");
        let form = [
            ("grant_type", Some(grant)),
            ("subject_token_type", is_exchange.then_some(ACCESS_TOKEN)),
            ("scope", Some(&*scope).filter(|scope| !scope.is_empty())),
            ("audience", client.audience.as_deref()),
            ("resource", client.resource.as_deref()),
            ("client_id", in_body.then_some(&*id)),
            ("client_secret", in_body.then_some(&*secret)),
        ];
        // RFC 6749 has both form-encoded first.
        let basic = BASE64_STANDARD.encode(format!("{}:{}", encode(&id), encode(&secret)));
        secrets.add(&secret);
        secrets.add(&basic);
        let authorization = HeaderValue::try_from(format!("Basic {basic}")).ok();
        Self {
            url,
            form: (form.into_iter())
                .filter_map(|(name, value)| Some((name.to_owned(), encode(value?))))
                .collect(),
            authorization: authorization.filter(|_| !in_body).map(|mut value| {
                value.set_sensitive(true);
                value
            }),
            is_exchange,
            slots: Mutex::default(),
        }
    }

    /// Adds every token that it handles to `secrets`, which are the API's own at every call.
    pub(super) async fn token(
        &self,
        client: &HttpClient,
        context: &Context,
        secrets: &mut Secrets,
    ) -> Result<String, Error> {
        let subject = self.subject(context)?;
        secrets.add(subject);
        let slot = self.slot(subject);
        let mut slot = slot.lock().await;
        let mut token = match slot.take().filter(|token| Instant::now() < token.renew_at) {
            Some(token) => token,
            // Boxed, so that a request does not carry its state.
            None => Box::pin(self.fetch(client, subject, secrets))
                .await
                .map_err(|cause| internal("No access token for the API could be had", cause))?,
        };
        match &token.secrets {
            Some(kept) => secrets.clone_from(kept),
            None => {
                secrets.add(&token.text);
                token.secrets = (!self.is_exchange).then(|| secrets.clone());
            }
        }
        Ok(slot.insert(token).text.clone())
    }

    /// Drops a token that the API refused, unless another call has replaced it already.
    pub(super) async fn forget(&self, context: &Context, refused: &HeaderValue) {
        if let Ok(subject) = self.subject(context) {
            let is_refused =
                |token: &mut Token| refused.as_bytes().ends_with(token.text.as_bytes());
            self.slot(subject).lock().await.take_if(is_refused);
        }
    }

    /// The caller's own token, or nothing where all callers share one.
    fn subject<'c>(&self, context: &'c Context) -> Result<&'c str, Error> {
        if !self.is_exchange {
            return Ok("");
        }
        let header = context.headers().and_then(|all| all.get(AUTHORIZATION));
        let parts = header.and_then(|value| value.to_str().ok()?.split_once(' '));
        match parts {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
            _ => Err(internal(
                "The API is called in the user's name, but this call came with no bearer token",
                "token exchange needs HTTP, and callers that send an access token",
            )),
        }
    }

    fn slot(&self, subject: &str) -> Slot {
        let (mut slots, key) = (self.slots.lock(), Sha256::digest(subject).into());
        if slots.len() >= MAX_KEPT_TOKENS && !slots.contains_key(&key) {
            slots.clear();
        }
        Arc::clone(slots.entry(key).or_default())
    }

    /// Follows no redirect.
    async fn fetch(
        &self,
        client: &HttpClient,
        subject: &str,
        secrets: &Secrets,
    ) -> Result<Token, Error> {
        let mut form = join(&self.form, "&");
        if self.is_exchange {
            form += &format!("&subject_token={}", encode(subject));
        }
        let mut request = Request::post(&self.url)
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(USER_AGENT, http_client::USER_AGENT);
        if let Some(authorization) = &self.authorization {
            request = request.header(AUTHORIZATION, authorization);
        }
        let asked_at = Instant::now();
        let response = client.send(request.body(Bytes::from(form))?).await?;
        let status = response.status();
        let body = http_client::read_body(response.into_body(), MAX_REPLY_BYTES).await?;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let text = answer["access_token"].as_str();
        let Some(text) = text.filter(|text| status.is_success() && !text.is_empty()) else {
            // The rest of the reply may hold a token.
            let reason = ["error", "error_description"].map(|key| answer[key].as_str());
            let reason =
                secrets.scrub(&reason.into_iter().flatten().collect::<Vec<_>>().join(": "));
            let reason = &reason[..char_boundary(&reason, 500)];
            return Err(format!("the token endpoint gave {status} and no token {reason:?}").into());
        };
        let life = &answer["expires_in"];
        let life = (life.as_u64()).or_else(|| life.as_str()?.parse().ok());
        let life = life
            .map_or(USUAL_LIFE, Duration::from_secs)
            .min(LONGEST_LIFE);
        Ok(Token {
            text: text.to_owned(),
            renew_at: asked_at + life - (life / 10).min(Duration::from_secs(60)),
            secrets: None,
        })
    }
}
