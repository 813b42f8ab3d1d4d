//! Puts a token on each request to a server, and sends a refused one again with a new token.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use ::url::Url;
use bytes::Bytes;
use http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use http::{HeaderValue, Request, Uri};
use serde_json::Value;
use tokio::sync::OnceCell;
use tokio::time::{Instant, timeout};

use super::challenge::Challenge;
use super::grants::redact;
use super::oauth_client::OAuthClient;
use super::renewal::{Access, Refusal, Renewal};
use super::settings::SignIn;
use crate::client::ClientError;
use crate::http_client::{HttpClient, Response, url};

/// How many new tokens one request may try, so that a server cannot ask for scopes without end.
const MAX_RENEWALS: usize = 3;

/// What the builder and the transport say about signing in.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    pub(crate) settings: Option<SignIn>,
    pub(crate) client: Option<OAuthClient>,
    /// A scenario's steps must see the server's refusals.
    pub(crate) asks_only_to_connect: bool,
}

pub(crate) struct Authorizer {
    access: Arc<Access>,
    loaded: OnceCell<()>,
    pub(crate) asks_only_to_connect: bool,
}

impl Authorizer {
    /// `None` for a client that does not sign in.
    pub(crate) fn new(
        server: &Uri,
        setup: Setup,
        roots: &[Vec<u8>],
    ) -> Result<Option<Self>, ClientError> {
        if setup.settings.is_none() && setup.client.is_none() {
            return Ok(None);
        }
        let settings = setup.settings.unwrap_or_else(|| SignIn::new("mcp-gen"));
        let client = setup.client.unwrap_or_default();
        client
            .check()
            .and(settings.check())
            .map_err(|why| ClientError::Invalid(why.into()))?;
        let mut url = Url::parse(&(url::origin(server) + server.path().trim_end_matches('/')))
            .map_err(|why| ClientError::Invalid(format!("the server's URL is not valid: {why}")))?;
        url.set_query(server.query().filter(|query| !query.is_empty()));
        Ok(Some(Self {
            access: Arc::new(Access::new(url, settings, client, roots.to_vec())),
            loaded: OnceCell::new(),
            asks_only_to_connect: setup.asks_only_to_connect,
        }))
    }

    /// Gives the server's last refusal if no token helps.
    pub(crate) async fn send(
        &self,
        http: &HttpClient,
        request: Request<Bytes>,
        may_ask: bool,
    ) -> Result<Response, ClientError> {
        self.loaded.get_or_try_init(|| self.load()).await?;
        let (mut renewals, mut may_refresh) = (0, true);
        loop {
            let (token, sent_at, mut attempt) =
                (self.access.token(), Instant::now(), request.clone());
            if let Some(Ok(mut value)) =
                (token.as_ref()).map(|token| HeaderValue::try_from(format!("Bearer {token}")))
            {
                value.set_sensitive(true);
                let _ = attempt.headers_mut().try_insert(AUTHORIZATION, value);
            }
            let response = http.send_following(attempt).await?;
            let Some(challenge) = Challenge::of(&response).filter(|_| renewals < MAX_RENEWALS)
            else {
                return Ok(self.redact_challenge(response));
            };
            let refusal = Refusal {
                challenge,
                network: http.network_of(request.uri(), &response),
                token,
                sent_at,
                may_refresh,
                may_ask,
            };
            match self.access.renew(refusal).await {
                Ok(Renewal::Adopted) => {}
                Ok(Renewal::Issued) => may_refresh = false,
                Ok(Renewal::Impossible) => return Ok(self.redact_challenge(response)),
                Err(reason) => return Err(self.failed("sign in to", reason)),
            }
            renewals += 1;
        }
    }

    /// `probe` has no token, so that the server says how to get one.
    pub(crate) async fn login(
        &self,
        http: &HttpClient,
        probe: Request<Bytes>,
    ) -> Result<(), ClientError> {
        let url = probe.uri().clone();
        let response = http.send_following(probe).await?;
        let challenge = Challenge::of(&response).unwrap_or_default();
        let network = http.network_of(&url, &response);
        let signed_in = self.access.login(&challenge, network).await;
        signed_in.map_err(|reason| self.failed("sign in to", reason))
    }

    pub(crate) async fn logout(&self) -> Result<bool, ClientError> {
        let removed = self.access.keeper.remove().await;
        removed.map_err(|error| self.failed("sign out of", error.to_string()))
    }

    /// Ends once `limit` has passed with no waiting for the user in it.
    pub(crate) async fn deadline(&self, limit: Duration) {
        let mut awaits_user = self.access.turn.awaits_user.subscribe();
        loop {
            let _ = awaits_user.wait_for(|awaits| !awaits).await;
            if timeout(limit, awaits_user.changed()).await.is_err() {
                return;
            }
        }
    }

    /// A good result is the caller's data, and stays as it came.
    pub(crate) fn redact_unless_result<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let is_result = |json: Value| {
            json["jsonrpc"] == "2.0"
                && json["result"].is_object()
                && json["result"]["isError"] != true
        };
        match self.access.token() {
            Some(token) if text.contains(&token) && !text.parse::<Value>().is_ok_and(is_result) => {
                redact(text.into(), &token).into()
            }
            _ => text.into(),
        }
    }

    /// Some servers repeat a token that they refuse.
    fn redact(&self, text: String) -> String {
        redact(text, &self.access.token().unwrap_or_default())
    }

    fn redact_challenge(&self, mut response: Response) -> Response {
        if let Some(value) = response.headers_mut().get_mut(WWW_AUTHENTICATE)
            && let Ok(text) = value.to_str()
            && let Ok(redacted) = self.redact(text.into()).parse()
        {
            *value = redacted;
        }
        response
    }

    /// A store that is out of reach matters only once a server asks for a token.
    async fn load(&self) -> Result<(), ClientError> {
        match self.access.keeper.load().await {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                Err(self.failed("sign in to", format!("{error}; sign out to start afresh")))
            }
            _ => Ok(()),
        }
    }

    fn failed(&self, action: &str, reason: String) -> ClientError {
        let reason = format!("cannot {action} {}: {reason}", self.access.server);
        ClientError::SignIn {
            reason: self.redact(reason),
        }
    }
}
