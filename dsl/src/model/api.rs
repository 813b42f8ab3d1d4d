//! The HTTP APIs that requests go to. What a design leaves out is `None`, and the runtime's default holds.

use std::time::Duration;

use super::{Name, Spanned};

/// An entry of `apis`.
#[derive(Clone, Debug)]
pub struct Api {
    /// Only ASCII letters, digits, `_` and `-`, so that `--api NAME=URL` can say it.
    pub name: Name,
    pub description: Option<Spanned<String>>,
    /// `http` or `https`, with no user, query or fragment. Without it, `--api` must give one.
    pub url: Option<Spanned<String>>,
    /// The setting that holds the URL, in place of `url`.
    pub url_setting: Option<String>,
    /// The first that is set is used.
    pub auth: Vec<Credential>,
    pub headers: Vec<(Name, Setting)>,
    pub timeout: Option<Duration>,
    pub retries: Option<u64>,
    pub reply_bytes: Option<u64>,
    /// PEM files of certificates to trust, which the server reads when it starts.
    pub roots: Vec<String>,
}

/// Where a server finds a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Secret {
    Env(String),
    File(String),
    /// An entry of `config`. It is `sensitive`, unless plain text could stand in its place.
    Config(String),
}

/// Text that a design may hold, or else keep secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    Text(String),
    Secret(Secret),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Credential {
    Bearer(Secret),
    Basic {
        user: Setting,
        password: Option<Secret>,
    },
    ApiKey {
        /// A header, the query or a cookie.
        location: super::Location,
        name: String,
        value: Secret,
        prefix: Option<String>,
    },
    ClientCredentials(OAuthClient),
    TokenExchange(OAuthClient),
    /// Several at once.
    All(Vec<Credential>),
    /// Whatever the program's Rust hook gives.
    Hook,
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OAuthClient {
    /// A URL, or a path at the API's origin.
    pub token_url: String,
    pub client_id: Setting,
    pub client_secret: Secret,
    pub scopes: Vec<String>,
    pub audience: Option<String>,
    pub resource: Option<String>,
    /// `basic` or `body`.
    pub client_auth: Option<&'static str>,
}

/// The replies that stand for an entry of `errors`, whose message then has nothing but holes.
#[derive(Clone, Debug)]
pub struct Replies {
    /// At least one, each from 300 to 599.
    pub statuses: Vec<Spanned<u16>>,
    /// Absent for every API.
    pub api: Option<Name>,
    /// Tools and resources. Empty for all.
    pub operations: Vec<Name>,
}

impl Replies {
    pub fn apply_to(&self, api: &str, operation: &str) -> bool {
        self.api.as_ref().is_none_or(|name| name.value == api)
            && (self.operations.is_empty()
                || self.operations.iter().any(|name| name.value == operation))
    }
}
