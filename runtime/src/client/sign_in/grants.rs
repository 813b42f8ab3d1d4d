//! The three ways to get a token from an issuer: with a user, with none, and by refreshing.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use futures_util::future::BoxFuture;
use http::StatusCode;
use oauth2::basic::{
    BasicErrorResponse, BasicErrorResponseType, BasicRequestTokenError,
    BasicRevocationErrorResponse, BasicTokenIntrospectionResponse, BasicTokenType,
};
use oauth2::{
    AccessToken, AsyncHttpClient, AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret,
    CsrfToken, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, PkceCodeChallenge,
    RedirectUrl, RefreshToken, RequestTokenError, Scope, StandardRevocableToken, TokenResponse,
    TokenUrl,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::assertion;
use super::discovery::{Authority, lists};
use super::fetch::Fetcher;
use super::redirect::WayBack;
use super::registration::reason;
use super::saved::{AuthMethod, Registration, is_token};
use crate::client::error::excerpt;

pub(super) const OFFLINE_ACCESS: &str = "offline_access";

type Client<HasAuthUrl = EndpointNotSet> = oauth2::Client<
    BasicErrorResponse,
    Tokens,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    HasAuthUrl,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointSet,
>;

/// Only what is used, since issuers spell the rest in many ways. The server says when a token has expired.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Tokens {
    pub(super) access_token: AccessToken,
    pub(super) refresh_token: Option<RefreshToken>,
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
        let redirect_url = RedirectUrl::new(redirect_url)
            .map_err(|error| format!("the redirect URL is not valid: {error}"))?;
        let client: Client<EndpointSet> = (self.oauth_client().await?)
            .set_auth_uri(AuthUrl::from_url(fetcher.check(endpoint).await?))
            .set_redirect_uri(redirect_url);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (link, state) = {
            let mut request = (client.authorize_url(CsrfToken::new_random))
                .add_scopes(scopes.iter().cloned().map(Scope::new))
                .set_pkce_challenge(challenge)
                .add_extra_param("resource", resource);
            // OpenID Connect ignores that scope without this.
            if scopes.contains(OFFLINE_ACCESS) {
                request = request.add_extra_param("prompt", "consent");
            }
            request.url()
        };

        let answer = way_back.visit(link, state.secret()).await?;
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

        let mut request =
            (client.exchange_code(AuthorizationCode::new(code.into()))).set_pkce_verifier(verifier);
        for (name, value) in self.parameters()? {
            request = request.add_extra_param(name, value);
        }
        self.outcome(request.request_async(fetcher).await, code)
    }

    pub(super) async fn client_credentials(
        &self,
        scopes: &BTreeSet<String>,
    ) -> Result<Tokens, String> {
        let client = self.oauth_client().await?;
        let mut request = (client.exchange_client_credentials())
            .add_scopes(scopes.iter().cloned().map(Scope::new));
        for (name, value) in self.parameters()? {
            request = request.add_extra_param(name, value);
        }
        self.outcome(request.request_async(&self.authority.fetcher).await, "")
    }

    /// The inner error is a refusal that a new sign-in may mend. An outage is none, nor is the
    /// refusal of a client that would be used again.
    pub(super) async fn refresh(&self, token: &str) -> Result<Result<Tokens, String>, String> {
        let (client, refresh_token) = (self.oauth_client().await?, RefreshToken::new(token.into()));
        let mut request = client.exchange_refresh_token(&refresh_token);
        for (name, value) in self.parameters()? {
            request = request.add_extra_param(name, value);
        }
        let answer = request.request_async(&self.authority.fetcher).await;
        let sign_in_may_help = match &answer {
            Ok(_) | Err(RequestTokenError::Request(_)) => false,
            Err(RequestTokenError::ServerResponse(refusal)) => {
                self.client.is_dynamic || *refusal.error() != BasicErrorResponseType::InvalidClient
            }
            Err(_) => true,
        };
        match self.outcome(answer, token) {
            Err(reason) if !sign_in_may_help => Err(reason),
            outcome => Ok(outcome),
        }
    }

    async fn oauth_client(&self) -> Result<Client, String> {
        let Authority {
            fetcher, metadata, ..
        } = self.authority;
        let url = TokenUrl::from_url(fetcher.check(&metadata.token_endpoint).await?);
        let client: Client =
            oauth2::Client::new(ClientId::new(self.client.id.clone())).set_token_uri(url);
        let secret = self.client.secret.clone().map(ClientSecret::new);
        Ok(match (self.client.auth_method, secret) {
            (AuthMethod::ClientSecretBasic, Some(secret)) => client.set_client_secret(secret),
            (AuthMethod::ClientSecretPost, Some(secret)) => {
                (client.set_client_secret(secret)).set_auth_type(AuthType::RequestBody)
            }
            _ => client,
        })
    }

    /// What every request for a token has besides its grant.
    fn parameters(&self) -> Result<Vec<(&'static str, String)>, String> {
        let mut parameters = vec![("resource", self.authority.resource.clone())];
        if self.client.auth_method == AuthMethod::PrivateKeyJwt {
            let id = &self.client.id;
            let key = (self.private_key)
                .ok_or_else(|| format!("the client {id:?} needs its private key"))?;
            let jwt = assertion::sign(key, id, &self.authority.metadata.issuer)?;
            parameters.push(("client_assertion_type", assertion::TYPE.into()));
            parameters.push(("client_assertion", jwt));
        }
        Ok(parameters)
    }

    /// An issuer's refusal may repeat the `grant` or the secret, and a reply that is not understood may hold tokens.
    fn outcome(
        &self,
        answer: Result<Tokens, BasicRequestTokenError<io::Error>>,
        grant: &str,
    ) -> Result<Tokens, String> {
        match answer {
            Ok(tokens) if is_token(tokens.access_token.secret()) => Ok(tokens),
            Err(RequestTokenError::Request(error)) => Err(error.to_string()),
            Err(RequestTokenError::ServerResponse(refusal)) => {
                let secrets = [grant, self.client.secret.as_deref().unwrap_or_default()];
                let text = secrets.into_iter().fold(refusal.to_string(), redact);
                Err(format!("its issuer gave no token: {}", excerpt(&text)))
            }
            _ => Err("its issuer answered with neither a token nor an OAuth error".into()),
        }
    }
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

impl<'c> AsyncHttpClient<'c> for Fetcher {
    type Error = io::Error;
    type Future = BoxFuture<'c, io::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let mut response = self.send(request).await.map_err(io::Error::other)?;
            // Some issuers refuse with a 200.
            let json: Value = serde_json::from_slice(response.body()).unwrap_or_default();
            if response.status().is_success()
                && json["error"].is_string()
                && json["access_token"].is_null()
            {
                *response.status_mut() = StatusCode::BAD_REQUEST;
            }
            match response.status() {
                status if matches!(status.as_u16(), 300..400 | 408 | 429 | 500..) => Err(
                    io::Error::other(format!("its issuer answered HTTP {status}")),
                ),
                // The library would drop the status, which is all that such a refusal says.
                status if status.is_client_error() && !json["error"].is_string() => {
                    let refusal = json!({"error": format!("HTTP {status}")});
                    Ok(response.map(|_| refusal.to_string().into_bytes()))
                }
                _ => Ok(response),
            }
        })
    }
}

impl TokenResponse for Tokens {
    type TokenType = BasicTokenType;

    fn access_token(&self) -> &AccessToken {
        &self.access_token
    }

    fn token_type(&self) -> &BasicTokenType {
        &BasicTokenType::Bearer
    }

    fn expires_in(&self) -> Option<Duration> {
        None
    }

    fn refresh_token(&self) -> Option<&RefreshToken> {
        self.refresh_token.as_ref()
    }

    fn scopes(&self) -> Option<&Vec<Scope>> {
        None
    }
}
