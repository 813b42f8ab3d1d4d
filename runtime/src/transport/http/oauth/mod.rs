//! The server as an OAuth 2.1 resource server.

mod issuer;
mod key_set;
mod keys;
mod resource_server;
mod signature;
mod token_type;

use std::time::Duration;

use serde_json::{Map, Value};

pub(super) use resource_server::ResourceServer;

use crate::server::Builder;

/// Whose access tokens a server takes: see [`Builder::oauth`].
///
/// A token must be a JWT that the issuer signed with an RSA, ECDSA or Ed25519 key, with the claims
/// `iss`, `aud`, `exp` and `sub`. Its scopes come from `scope` or `scp`. One that is marked as an
/// ID, refresh or logout token is refused.
///
/// ```
/// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
/// # use generated::Greeter;
/// use mcp_gen_runtime::{Claims, Context, OAuth};
///
/// let oauth = OAuth::new("https://login.example.com", "https://mcp.example.com/mcp")
///     .require_scopes(["greeter:use"]);
/// let builder = generated::server(Greeter).oauth(oauth);
///
/// // In a method:
/// fn email(ctx: &Context) -> Option<&str> {
///     ctx.caller().data::<Claims>()?.get("email")?.as_str()
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct OAuth {
    pub(crate) issuer: String,
    pub(crate) resource: String,
    audiences: Vec<String>,
    jwks_url: Option<String>,
    required_scopes: Vec<String>,
    advertised_scopes: Option<Vec<String>>,
    clock_skew: Duration,
    key_lifetime: Duration,
    key_cooldown: Duration,
}

impl OAuth {
    /// `issuer` is the authorization server, exactly as its tokens' `iss` spells it. `resource` is
    /// the URL at which clients reach this server, such as `https://mcp.example.com/mcp`; its host
    /// becomes an [allowed host](Builder::allow_host).
    pub fn new(issuer: impl Into<String>, resource: impl Into<String>) -> Self {
        Self {
            issuer: issuer.into(),
            resource: resource.into(),
            audiences: Vec::new(),
            jwks_url: None,
            required_scopes: Vec::new(),
            advertised_scopes: None,
            clock_skew: Duration::from_secs(60),
            key_lifetime: Duration::from_secs(10 * 60),
            key_cooldown: Duration::from_secs(10),
        }
    }

    /// Accepts this `aud` in place of the resource's URL, for an issuer that names APIs in its own
    /// way. Call it again to accept several.
    pub fn audience(mut self, audience: impl Into<String>) -> Self {
        self.audiences.push(audience.into());
        self
    }

    /// Fetches the issuer's keys from this URL. By default the issuer's metadata names it.
    pub fn jwks_url(mut self, url: impl Into<String>) -> Self {
        self.jwks_url = Some(url.into());
        self
    }

    /// Requires these scopes of every request, beside those of its operation. A 401 names them,
    /// so clients ask for them first.
    pub fn require_scopes(mut self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.required_scopes
            .extend(scopes.into_iter().map(Into::into));
        self
    }

    /// Sets `scopes_supported` in the metadata. By default it has the design's scopes and the
    /// [required](Self::require_scopes) ones.
    pub fn advertise_scopes(mut self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.advertised_scopes = Some(scopes.into_iter().map(Into::into).collect());
        self
    }

    /// How far the issuer's clock may differ from ours: 60 seconds, and at most an hour.
    pub fn clock_skew(mut self, skew: Duration) -> Self {
        self.clock_skew = skew;
        self
    }

    /// How long keys are used before they are fetched again, and so how long a withdrawn key
    /// still works: 10 minutes. If the issuer is down then, they serve for one more hour.
    pub fn key_lifetime(mut self, lifetime: Duration) -> Self {
        self.key_lifetime = lifetime;
        self
    }

    /// The least time between two fetches of the keys, however many tokens name an unknown one:
    /// 10 seconds.
    pub fn key_cooldown(mut self, cooldown: Duration) -> Self {
        self.key_cooldown = cooldown;
        self
    }
}

/// The claims of a verified access token: `ctx.caller().data::<Claims>()`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claims(Map<String, Value>);

impl Claims {
    /// One claim, such as `email`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// Every claim.
    pub fn as_map(&self) -> &Map<String, Value> {
        &self.0
    }
}

impl Builder {
    /// Requires an OAuth access token of every HTTP request, and publishes the metadata from which
    /// clients learn where to get one.
    ///
    /// A server has one scheme: with a token or a hook as well, it fails to build.
    pub fn oauth(self, oauth: OAuth) -> Self {
        self.with_http(|http| http.authentication.oauth_options = Some(oauth))
    }
}
