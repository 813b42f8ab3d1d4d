//! Who the client is at one server's issuer.

use std::collections::BTreeSet;

use crate::base::opaque_debug;

/// Who the client is at the issuer of one server, for [`Transport::oauth`](crate::client::Transport::oauth).
///
/// ```
/// use mcp_gen_runtime::client::Transport;
/// use mcp_gen_runtime::client::sign_in::OAuthClient;
///
/// # let secret = "";
/// let client = OAuthClient::new()
///     .id("nightly-report")
///     .secret(secret)
///     .issuer("https://auth.example.com")
///     .client_credentials();
/// let transport = Transport::http("https://example.com/mcp").oauth(client);
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct OAuthClient {
    pub(super) id: Option<String>,
    pub(super) secret: Option<String>,
    pub(super) private_key: Option<Vec<u8>>,
    pub(super) issuer: Option<String>,
    pub(super) scopes: BTreeSet<String>,
    pub(super) redirect_url: Option<String>,
    pub(super) has_no_user: bool,
}

impl OAuthClient {
    /// A client that registers itself, and asks for the scopes that the server names.
    pub fn new() -> Self {
        Self::default()
    }

    /// The ID under which the issuer already knows the client.
    pub fn id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// The secret that goes with the [`id`](Self::id).
    pub fn secret(mut self, secret: impl Into<String>) -> Self {
        self.secret = Some(secret.into());
        self
    }

    /// Proves the [`id`](Self::id) with a signed JWT, in place of a secret. The key is PEM text, and
    /// decides the algorithm: ES256, ES384, RS256 or EdDSA.
    pub fn private_key(mut self, pem: impl Into<Vec<u8>>) -> Self {
        self.private_key = Some(pem.into());
        self
    }

    /// Deals with no other issuer, so that the server cannot send the secret elsewhere.
    /// This one may have a private address.
    pub fn issuer(mut self, issuer: impl Into<String>) -> Self {
        self.issuer = Some(issuer.into());
        self
    }

    /// Asks for this scope too, or for several with spaces between them.
    pub fn scope(mut self, scope: &str) -> Self {
        self.scopes
            .extend(scope.split_whitespace().map(String::from));
        self
    }

    /// Where [`SignIn::on_link`](super::SignIn::on_link) listens, for an issuer that insists on one
    /// URL. It must be `http`, on loopback. The default is `http://127.0.0.1:0/callback`, with a free port.
    pub fn redirect_url(mut self, url: impl Into<String>) -> Self {
        self.redirect_url = Some(url.into());
        self
    }

    /// Acts for itself, with no user, as in CI. Its tokens are kept only in memory.
    pub fn client_credentials(mut self) -> Self {
        self.has_no_user = true;
        self
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        let has_proof = self.secret.is_some() || self.private_key.is_some();
        match self.id {
            None if has_proof => Err("a client secret or a private key needs a client ID"),
            _ if self.has_no_user && !has_proof => {
                Err("client credentials need a client ID, and its secret or private key")
            }
            _ => Ok(()),
        }
    }
}

opaque_debug!(OAuthClient, id = [id], issuer = [issuer]);
