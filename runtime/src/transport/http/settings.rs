//! The builder's options for HTTP.

use http::uri::{Authority, PathAndQuery};

use super::authentication::Authentication;
use crate::{Builder, ServerError};

#[derive(Default)]
pub(crate) struct HttpSettings {
    pub(crate) path: Option<String>,
    /// Lower case, with no slash at the end.
    pub(super) origins: Vec<String>,
    /// Lower case.
    pub(super) hosts: Vec<String>,
    pub(super) authentication: Authentication,
    pub(super) allows_unauthenticated: bool,
    pub(super) event_streams: EventStreams,
}

/// When a POST whose client accepts both forms is answered with an event stream and not with JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventStreams {
    /// When its method sends something ahead of its result.
    #[default]
    WhenNeeded,
    /// Also when its `Accept` header names `text/event-stream` first.
    WhenPreferred,
    /// For every reply with status 200.
    Always,
}

impl HttpSettings {
    pub(crate) fn settle(&mut self) -> Result<(), ServerError> {
        let refuse = |message: String| Err(ServerError::new(message));
        let is_path = |path: &str| {
            path.starts_with('/') && path.parse::<PathAndQuery>().is_ok_and(|p| p.path() == path)
        };
        if let Some(path) = self.path.as_ref().filter(|path| !is_path(path)) {
            return refuse(format!(
                "the HTTP path {path:?} is not a path, such as /mcp"
            ));
        }
        let is_host = |host: &str| host == "*" || host.parse::<Authority>().is_ok();
        let is_origin = |origin: &str| {
            origin == "*"
                || origin
                    .split_once("://")
                    .is_some_and(|(_, host)| is_host(host))
        };
        if let Some(origin) = self.origins.iter().find(|origin| !is_origin(origin)) {
            return refuse(format!(
                "{origin:?} is not an origin, such as https://app.example.com"
            ));
        }
        if let Some(host) = self.hosts.iter().find(|host| !is_host(host)) {
            return refuse(format!(
                "{host:?} is not a host, such as mcp.example.com or mcp.example.com:8080"
            ));
        }
        self.authentication.settle()?;
        #[cfg(feature = "oauth")]
        if let Some(oauth) = &self.authentication.oauth {
            self.hosts.extend(oauth.host().map(str::to_ascii_lowercase));
        }
        Ok(())
    }
}

impl Builder {
    /// Picks when replies are event streams. One that is chosen in advance opens as soon as its
    /// method waits, so a long, silent call gets heartbeats through a proxy, and can be resumed.
    /// The price is that a later error can no longer set the HTTP status.
    pub fn event_streams(mut self, when: EventStreams) -> Self {
        self.settings.http.event_streams = when;
        self
    }

    /// Lets web pages from this origin, such as `https://app.example.com`, call the server, and
    /// answers their CORS checks. `*` lets any. By default only loopback origins pass.
    pub fn allow_origin(mut self, origin: impl AsRef<str>) -> Self {
        self.settings
            .http
            .origins
            .push(origin.as_ref().trim_end_matches('/').to_ascii_lowercase());
        self
    }

    /// Accepts this `Host` header: a name on any port, or a name with one port. `*` accepts any.
    /// By default only loopback names pass, which stops DNS rebinding.
    pub fn allow_host(mut self, host: impl AsRef<str>) -> Self {
        self.settings
            .http
            .hosts
            .push(host.as_ref().to_ascii_lowercase());
        self
    }

    /// Lets the server listen beyond loopback with no authentication, for when something in front
    /// of it authenticates. Whoever reaches it has every scope.
    pub fn allow_unauthenticated(mut self, allow: bool) -> Self {
        self.settings.http.allows_unauthenticated = allow;
        self
    }
}
