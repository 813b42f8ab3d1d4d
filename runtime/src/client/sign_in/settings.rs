//! How a program reaches its user, and where it keeps tokens.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;
use url::Url;

use super::challenge::Challenge;
use super::fetch::secure_url;
use super::store::{Memory, TokenStore};
use crate::base::{Error, opaque_debug};

pub(super) type LinkHandler<T> =
    Arc<dyn Fn(String) -> BoxFuture<'static, Result<T, Error>> + Send + Sync>;

#[derive(Clone)]
pub(super) enum User {
    /// With what to do about that.
    Absent(String),
    OnThisMachine(LinkHandler<()>),
    /// With the URL that they come back to.
    Elsewhere(String, LinkHandler<String>),
}

/// What all the connections to one server share, so that only one at a time gets a token.
#[derive(Default)]
pub(super) struct Turn {
    /// Held during an attempt. The calls that waited for one that failed share its failure.
    pub(super) last_failure: tokio::sync::Mutex<Option<(Instant, Challenge, String)>>,
    pub(super) awaits_user: watch::Sender<bool>,
}

/// How to reach the user and where to keep tokens, for [`ClientBuilder::sign_in`](crate::client::ClientBuilder::sign_in).
///
/// It stands for one user, at any number of servers. Clones share their tokens.
#[derive(Clone)]
#[must_use]
pub struct SignIn {
    pub(super) name: String,
    pub(super) metadata_url: Option<String>,
    pub(super) store: Arc<dyn TokenStore>,
    pub(super) user: User,
    pub(super) on_ended: Arc<dyn Fn(&str) + Send + Sync>,
    turns: Arc<Mutex<HashMap<String, Arc<Turn>>>>,
}

impl SignIn {
    /// `name` is the program's, which an issuer shows to the user. Tokens are kept in memory.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            metadata_url: None,
            store: Arc::new(Memory::default()),
            user: User::Absent("this client has no way to show the link".into()),
            on_ended: Arc::new(|notice: &str| tracing::warn!("{notice}")),
            turns: Arc::default(),
        }
    }

    /// Keeps tokens here.
    pub fn store(mut self, store: impl TokenStore) -> Self {
        self.store = Arc::new(store);
        self
    }

    /// The `https` URL, with a path, of the program's client ID metadata document. It is the client's ID
    /// at issuers that take such documents.
    pub fn client_metadata_url(mut self, url: impl Into<String>) -> Self {
        self.metadata_url = Some(url.into());
        self
    }

    /// For a user on this machine: `show` opens or prints the link, and the client takes the redirect on loopback.
    pub fn on_link<F>(mut self, show: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        self.user = User::OnThisMachine(Arc::new(move |link| Box::pin(show(link))));
        self
    }

    /// For a program that takes the redirect itself, at `redirect_url`: `visit` sends the user to the
    /// link, and gives the whole URL that they came back to.
    pub fn redirect_to<F>(
        mut self,
        redirect_url: impl Into<String>,
        visit: impl Fn(String) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<String, Error>> + Send + 'static,
    {
        let visit: LinkHandler<String> = Arc::new(move |link| Box::pin(visit(link)));
        self.user = User::Elsewhere(redirect_url.into(), visit);
        self
    }

    /// Uses and refreshes saved tokens, but asks nobody. Where that is not enough, the error ends with `advice`.
    pub fn unattended(mut self, advice: impl Into<String>) -> Self {
        self.user = User::Absent(advice.into());
        self
    }

    /// `tell` hears why an issuer refused a refresh, before the user is asked again. By default that is logged.
    pub fn on_ended(mut self, tell: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_ended = Arc::new(tell);
        self
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        let is_client_id =
            |url: Url| url.scheme() == "https" && url.path() != "/" && url.fragment().is_none();
        match self
            .metadata_url
            .as_deref()
            .map(secure_url)
            .is_none_or(|url| url.is_ok_and(is_client_id))
        {
            true => Ok(()),
            false => Err(
                "the URL of a client ID metadata document must be https, with a path, and with no user name or fragment",
            ),
        }
    }

    pub(super) fn turn(&self, server: &str) -> Arc<Turn> {
        Arc::clone(self.turns.lock().entry(server.into()).or_default())
    }
}

opaque_debug!(SignIn, name = [name]);
