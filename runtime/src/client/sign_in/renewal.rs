//! Decides what to do about a refusal: take a newer token, refresh, or ask the user.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;
use url::Url;

use super::challenge::Challenge;
use super::discovery::{Authority, discover, is_same_issuer, lists};
use super::fetch::{Fetcher, secure_url};
use super::grants::{Grants, OFFLINE_ACCESS, Tokens, redact, require_pkce};
use super::keeper::Keeper;
use super::oauth_client::OAuthClient;
use super::redirect::{self, WayBack};
use super::registration;
use super::saved::{Grant, Registration};
use super::settings::{SignIn, Turn, User};
use super::store::{Memory, TokenStore, digest};
use crate::client::error::excerpt;
use crate::http_client::network::Network;

/// For this long, a connection does not ask the user again for what they have just given or denied.
const QUIET_TIME: Duration = Duration::from_secs(60);

pub(super) struct Refusal {
    pub(super) challenge: Challenge,
    pub(super) network: Network,
    pub(super) token: Option<String>,
    pub(super) sent_at: Instant,
    pub(super) may_refresh: bool,
    pub(super) may_ask: bool,
}

#[derive(PartialEq, Eq)]
pub(super) enum Renewal {
    /// Another call or process has got a token meanwhile.
    Adopted,
    Issued,
    Impossible,
}

struct Asked {
    at: Instant,
    issuer: String,
    scopes: BTreeSet<String>,
    outcome: Result<(), String>,
}

/// One connection's access to its server.
pub(super) struct Access {
    /// With no query, which may hold a key.
    pub(super) server: Url,
    /// With its query, so it is neither shown nor saved.
    url: Url,
    pub(super) turn: Arc<Turn>,
    pub(super) keeper: Keeper,
    settings: SignIn,
    client: OAuthClient,
    roots: Vec<Vec<u8>>,
    last_asked: Mutex<Option<Asked>>,
}

impl Access {
    pub(super) fn new(
        url: Url,
        settings: SignIn,
        client: OAuthClient,
        roots: Vec<Vec<u8>>,
    ) -> Self {
        let store: Arc<dyn TokenStore> = match client.has_no_user {
            true => Arc::new(Memory::default()),
            false => Arc::clone(&settings.store),
        };
        let mut server = url.clone();
        server.set_query(None);
        // A query may choose the resource (RFC 8707), so each has its own tokens.
        let name = match url.query() {
            Some(query) => format!("{server}?{}", digest(query)),
            None => server.to_string(),
        };
        Self {
            turn: settings.turn(&name),
            keeper: Keeper::new(store, name),
            server,
            url,
            settings,
            client,
            roots,
            last_asked: Mutex::default(),
        }
    }

    pub(super) fn token(&self) -> Option<String> {
        self.usable_grant().map(|grant| grant.access_token)
    }

    /// A grant from another client or issuer than the chosen one, or without the chosen scopes, is not used.
    fn usable_grant(&self) -> Option<Grant> {
        let OAuthClient {
            id, issuer, scopes, ..
        } = &self.client;
        self.keeper.grant().filter(|grant| {
            id.as_ref().is_none_or(|id| *id == grant.client.id)
                && (issuer.as_ref()).is_none_or(|issuer| is_same_issuer(issuer, &grant.issuer))
                && scopes.is_subset(&grant.scopes)
        })
    }

    pub(super) async fn renew(self: &Arc<Self>, refusal: Refusal) -> Result<Renewal, String> {
        let mut last_failure = self.turn.last_failure.lock().await;
        if self.token() == refusal.token {
            self.keeper
                .load()
                .await
                .map_err(|error| error.to_string())?;
        }
        if self.token() != refusal.token {
            return Ok(Renewal::Adopted);
        }
        if let Some((at, challenge, reason)) = &*last_failure
            && *at > refusal.sent_at
            && *challenge == refusal.challenge
        {
            return Err(reason.clone());
        }
        let renewal = self.renew_at_issuer(&refusal).await;
        if let Err(reason) = &renewal {
            *last_failure = Some((Instant::now(), refusal.challenge, reason.clone()));
        }
        renewal
    }

    /// Asks the user, whatever tokens there are.
    pub(super) async fn login(
        &self,
        challenge: &Challenge,
        network: Network,
    ) -> Result<(), String> {
        let _turn = self.turn.last_failure.lock().await;
        self.keeper
            .load()
            .await
            .map_err(|error| error.to_string())?;
        let authority = self.discover(challenge, network).await?;
        let authority = authority.ok_or("it publishes no OAuth metadata")?;
        let scopes = self.scopes(&authority, challenge);
        match self.client.has_no_user {
            true => self.present_credentials(&authority, scopes).await,
            false => self.ask(&authority, scopes).await,
        }
    }

    async fn renew_at_issuer(self: &Arc<Self>, refusal: &Refusal) -> Result<Renewal, String> {
        let (challenge, has_no_user) = (&refusal.challenge, self.client.has_no_user);
        let can_refresh = refusal.may_refresh
            && !challenge.is_step_up
            && (has_no_user
                || self
                    .usable_grant()
                    .is_some_and(|grant| grant.refresh_token.is_some()));
        if !can_refresh && !refusal.may_ask {
            return Ok(Renewal::Impossible);
        }
        let Some(authority) = self.discover(challenge, refusal.network).await? else {
            return Ok(Renewal::Impossible);
        };
        let authority = Arc::new(authority);
        let (scopes, earlier) = (
            self.scopes(&authority, challenge),
            self.grant_of(&authority),
        );
        if has_no_user {
            if !can_refresh && earlier.is_some_and(|earlier| earlier.scopes == scopes) {
                return Ok(Renewal::Impossible);
            }
            self.present_credentials(&authority, scopes).await?;
            return Ok(Renewal::Issued);
        }
        if can_refresh && earlier.is_some() {
            // It outlives a cancelled call, since the issuer may already have replaced the refresh token.
            let refreshing =
                Arc::clone(self).refresh(Arc::clone(&authority), refusal.token.clone());
            let renewal = tokio::spawn(refreshing).await;
            let renewal = renewal.map_err(|error| error.to_string())??;
            if renewal != Renewal::Impossible {
                return Ok(renewal);
            }
        }
        match refusal.may_ask {
            true => self.ask_unless_just_asked(&authority, scopes).await,
            false => Ok(Renewal::Impossible),
        }
    }

    async fn discover(
        &self,
        challenge: &Challenge,
        network: Network,
    ) -> Result<Option<Authority>, String> {
        let (required, earlier) = (self.client.issuer.as_deref(), self.keeper.grant());
        let familiar = earlier.as_ref().map(|grant| grant.issuer.as_str());
        let fetcher = Fetcher::new(&self.server, network, required, &self.roots)?;
        let found = discover(fetcher, &self.url, challenge, required, familiar).await?;
        let Some(authority) = found else {
            return Ok(None);
        };
        secure_url(self.server.as_str())?;
        // An ID that is a URL names a metadata document, which is good at any issuer.
        if let Some(Grant { client, issuer, .. }) = &earlier
            && self.client.id.as_ref() == Some(&client.id)
            && (client.secret.is_some() || !client.id.starts_with("https://"))
            && required.is_none()
            && *issuer != authority.metadata.issuer
        {
            return Err(format!(
                "the client {:?} belongs to {issuer}, but the server now names {}; name that issuer if you trust it",
                client.id, authority.metadata.issuer
            ));
        }
        Ok(Some(authority))
    }

    /// Nothing of a grant goes to another issuer, or is used for another resource.
    fn grant_of(&self, authority: &Authority) -> Option<Grant> {
        self.keeper.grant().filter(|grant| {
            grant.issuer == authority.metadata.issuer && grant.resource == authority.resource
        })
    }

    fn scopes(&self, authority: &Authority, challenge: &Challenge) -> BTreeSet<String> {
        let mut scopes = &self.client.scopes | &challenge.scopes;
        scopes.extend(
            self.grant_of(authority)
                .into_iter()
                .flat_map(|grant| grant.scopes),
        );
        if scopes.is_empty() {
            scopes.extend(authority.resource_scopes.iter().cloned());
        }
        // Alone, it would take the place of the issuer's default scopes.
        let offers_refresh = lists(authority.metadata.scopes_supported.as_ref(), OFFLINE_ACCESS);
        if offers_refresh && !scopes.is_empty() && !self.client.has_no_user {
            scopes.insert(OFFLINE_ACCESS.into());
        }
        scopes
    }

    async fn present_credentials(
        &self,
        authority: &Authority,
        scopes: BTreeSet<String>,
    ) -> Result<(), String> {
        let client = registration::known(&self.client, None, &authority.metadata);
        let client = client.ok_or("client credentials need a client ID")?;
        let tokens = self
            .grants(authority, &client)
            .client_credentials(&scopes)
            .await?;
        self.keeper
            .save(self.new_grant(authority, client, scopes, tokens))
            .await
    }

    async fn refresh(
        self: Arc<Self>,
        authority: Arc<Authority>,
        refused: Option<String>,
    ) -> Result<Renewal, String> {
        let _lock = self.keeper.lock().await?;
        self.keeper
            .load()
            .await
            .map_err(|error| error.to_string())?;
        if self.token() != refused {
            return Ok(Renewal::Adopted);
        }
        let Some(Grant {
            client,
            scopes,
            refresh_token: Some(token),
            ..
        }) = self.grant_of(&authority)
        else {
            return Ok(Renewal::Impossible);
        };
        let known = registration::known(&self.client, Some(&client), &authority.metadata);
        let client = known.unwrap_or(client);
        let tokens = match self.grants(&authority, &client).refresh(&token).await? {
            Ok(tokens) => tokens,
            Err(reason) => {
                let notice = format!("the sign-in to {} has ended: {reason}", self.server);
                (self.settings.on_ended)(&redact(notice, &refused.unwrap_or_default()));
                return Ok(Renewal::Impossible);
            }
        };
        let mut grant = self.new_grant(&authority, client, scopes, tokens);
        grant.refresh_token.get_or_insert(token);
        self.keeper.save(grant).await.map(|()| Renewal::Issued)
    }

    async fn ask_unless_just_asked(
        &self,
        authority: &Authority,
        scopes: BTreeSet<String>,
    ) -> Result<Renewal, String> {
        let issuer = authority.metadata.issuer.clone();
        if let Some(asked) = &*self.last_asked.lock()
            && asked.at.elapsed() < QUIET_TIME
            && asked.issuer == issuer
            && asked.scopes == scopes
        {
            return asked.outcome.clone().map(|()| Renewal::Impossible);
        }
        let outcome = self.ask(authority, scopes.clone()).await;
        *self.last_asked.lock() = Some(Asked {
            at: Instant::now(),
            issuer,
            scopes,
            outcome: outcome.clone(),
        });
        outcome.map(|()| Renewal::Issued)
    }

    async fn ask(&self, authority: &Authority, scopes: BTreeSet<String>) -> Result<(), String> {
        let earlier = self.grant_of(authority).map(|grant| grant.client);
        let known = registration::known(&self.client, earlier.as_ref(), &authority.metadata);
        let chosen_url =
            (self.client.redirect_url.clone()).or_else(|| known.as_ref()?.redirect_url.clone());
        let (redirect_url, way_back) = match &self.settings.user {
            User::Absent(advice) if scopes.is_empty() => {
                return Err(format!("it needs the user's consent; {advice}"));
            }
            User::Absent(advice) => {
                let scopes = excerpt(&Vec::from_iter(scopes).join(" "));
                return Err(format!(
                    "it needs the user's consent to the scopes {scopes:?}; {advice}"
                ));
            }
            User::OnThisMachine(show) => {
                let (listener, url) = redirect::listen(chosen_url.as_deref()).await?;
                (url, WayBack::Loopback(listener, Arc::clone(show)))
            }
            User::Elsewhere(url, visit) => (url.clone(), WayBack::Program(Arc::clone(visit))),
        };
        require_pkce(authority)?;
        // A store that cannot be written is found before the user has spent any time.
        drop(self.keeper.lock().await?);
        let mut client = match known {
            Some(known) => known,
            None => {
                registration::introduce(authority, &self.settings, &redirect_url, &scopes).await?
            }
        };
        client.redirect_url = chosen_url;

        let waiting = AwaitingUser::begin(&self.turn.awaits_user);
        let grants = self.grants(authority, &client);
        let tokens = grants
            .authorization_code(&scopes, redirect_url, way_back)
            .await?;
        drop(waiting);
        let _lock = self.keeper.lock().await?;
        self.keeper
            .save(self.new_grant(authority, client, scopes, tokens))
            .await
    }

    fn grants<'a>(&'a self, authority: &'a Authority, client: &'a Registration) -> Grants<'a> {
        Grants {
            authority,
            client,
            private_key: self.client.private_key.as_deref(),
        }
    }

    fn new_grant(
        &self,
        authority: &Authority,
        client: Registration,
        scopes: BTreeSet<String>,
        tokens: Tokens,
    ) -> Grant {
        Grant {
            server: self.keeper.server.clone(),
            resource: authority.resource.clone(),
            issuer: authority.metadata.issuer.clone(),
            client,
            scopes,
            access_token: tokens.access_token,
            refresh_token: tokens.refresh_token.filter(|token| !token.is_empty()),
        }
    }
}

/// Stops the clocks of the server's calls until it is dropped.
struct AwaitingUser<'a>(&'a watch::Sender<bool>);

impl<'a> AwaitingUser<'a> {
    fn begin(awaits_user: &'a watch::Sender<bool>) -> Self {
        awaits_user.send_replace(true);
        Self(awaits_user)
    }
}

impl Drop for AwaitingUser<'_> {
    fn drop(&mut self) {
        self.0.send_replace(false);
    }
}
