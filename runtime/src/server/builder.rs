//! Options, from a generated `server` function to a [`Server`].

use std::sync::Arc;

use futures_util::FutureExt;
use http::uri::PathAndQuery;

use super::error_codes::ErrorCodes;
use super::gate::Gate;
use super::quota::Quota;
use super::registry::Registry;
use super::settings::{Settings, Setup};
use super::{Builder, Server, Shared};
use crate::base::{Limits, ServerError, Signer, opaque_debug, random_token};
use crate::protocol::{CacheHint, Revision};
use crate::session::Broadcaster;
use crate::value::Arguments;

const MIN_KEY_BYTES: usize = 16;

/// A generated `Notifier`, as [`Builder::notifier`] takes it. Only generated code implements this.
pub trait NotifierHandle {
    #[doc(hidden)]
    fn broadcaster(&self) -> &Broadcaster;
}

#[doc(hidden)]
impl<T: AsRef<Broadcaster>> NotifierHandle for T {
    fn broadcaster(&self) -> &Broadcaster {
        self.as_ref()
    }
}

impl Builder {
    pub(crate) fn new(registry: Result<Registry, ServerError>) -> Self {
        Self {
            registry,
            settings: Settings::default(),
            broadcaster: Broadcaster::default(),
            signing_key: None,
        }
    }

    /// Builds the server, to be served by the host program.
    ///
    /// # Errors
    ///
    /// If an option is wrong, such as an allow-list that names no tool of this server; if a setting is
    /// missing or wrong; or if a service cannot be built.
    pub fn build(self) -> Result<Server, ServerError> {
        let Self {
            registry,
            mut settings,
            broadcaster,
            signing_key,
        } = self;
        let registry = registry?;
        #[cfg(feature = "search")]
        let registry = settings
            .finder
            .install(registry, settings.lists_all_tools)?;
        #[cfg(feature = "subsets")]
        let registry = registry.published_within(settings.subset);
        settings.limits.settle().map_err(ServerError::new)?;
        settings.exposure.check(&registry)?;
        settings.throttle.check(&registry)?;
        let mut validated = settings
            .chain
            .iter()
            .filter_map(|member| member.resource.as_ref());
        if let Some(name) = validated.find(|name| !registry.resources.contains_key(*name)) {
            return Err(ServerError::new(format!(
                "there is no resource {name:?} to validate"
            )));
        }
        let is_path = |path: &str| {
            path.starts_with('/') && path.parse::<PathAndQuery>().is_ok_and(|p| p.path() == path)
        };
        if let Some(path) = settings.http_path.as_ref().filter(|path| !is_path(path)) {
            return Err(ServerError::new(format!(
                "the HTTP path {path:?} is not a path, such as /mcp"
            )));
        }
        if settings.revisions.is_empty() {
            return Err(ServerError::new(
                "the server must speak at least one protocol revision",
            ));
        }
        if settings.page_size == Some(0) {
            return Err(ServerError::new("the page size must not be zero"));
        }
        let has_shared_key = signing_key.is_some();
        let key = match signing_key {
            Some(key) if key.len() < MIN_KEY_BYTES => {
                return Err(ServerError::new(format!(
                    "the signing key must have at least {MIN_KEY_BYTES} bytes"
                )));
            }
            Some(key) => key,
            None => random_token()?.into_bytes(),
        };
        let signer = Signer::new(&key)?;
        let started = settings.config.start().now_or_never();
        started.ok_or_else(|| {
            ServerError::new("a service's `build` has to wait: call `build_async`, not `build`")
        })??;
        let setup = Setup {
            registry: &registry,
            limits: &settings.limits,
            config: &settings.config,
            broadcaster: &broadcaster,
            signer: &signer,
            has_shared_key,
        };
        for options in &mut settings.plugged_in {
            options.finish(&setup)?;
        }
        Ok(Server(Arc::new(Shared {
            signer,
            gate: Gate::new(&settings.limits),
            watchdog: Default::default(),
            successor: Default::default(),
            listeners: Quota::new(settings.limits.listeners),
            registry,
            settings,
            broadcaster,
        })))
    }

    /// Picks the codes for unknown names and bad arguments.
    pub fn error_codes(mut self, codes: ErrorCodes) -> Self {
        self.settings.error_codes = codes;
        self
    }

    /// Picks how forgiving the server is of arguments.
    pub fn arguments(mut self, mode: Arguments) -> Self {
        self.settings.arguments = mode;
        self
    }

    /// Speaks only these protocol revisions.
    pub fn revisions(mut self, revisions: impl IntoIterator<Item = Revision>) -> Self {
        self.settings.revisions = revisions.into_iter().collect();
        self.settings.revisions.sort_by(|one, other| other.cmp(one));
        self.settings.revisions.dedup();
        self
    }

    /// Sets the cache hint of lists, and of resources that have none of their own.
    pub fn cache(mut self, cache: CacheHint) -> Self {
        self.settings.cache = cache;
        self
    }

    /// Lists in pages of this many. By default a page holds 9 MiB: some hosts read only the first.
    pub fn page_size(mut self, entries: usize) -> Self {
        self.settings.page_size = Some(entries);
        self
    }

    /// Shortens a tool's result that is larger than this, unless the tool has a limit of its own.
    /// Long arrays and strings are cut within the tool's schema, and a note tells the model so.
    ///
    /// 0 means no limit. By default a `request` tool has 100,000 bytes, and others have no limit.
    pub fn result_bytes(mut self, bytes: usize) -> Self {
        self.settings.result_bytes = Some(bytes);
        self
    }

    /// Changes limits: `.limits(|limits| limits.calls_in_flight = 1)`.
    pub fn limits(mut self, change: impl FnOnce(&mut Limits)) -> Self {
        change(&mut self.settings.limits);
        self
    }

    /// Connects a generated `Notifier` that was made before the server, so that a service can hold it.
    pub fn notifier(mut self, notifier: &impl NotifierHandle) -> Self {
        self.broadcaster = notifier.broadcaster().clone();
        self
    }

    /// Sets the secret, of 16 bytes or more, that signs cursors and input state. Replicas must
    /// share it. By default it is random, so a restart ends whatever was signed.
    pub fn signing_key(mut self, key: impl Into<Vec<u8>>) -> Self {
        self.signing_key = Some(key.into());
        self
    }

    /// Hides every tool that is not marked `readOnly`.
    pub fn read_only(mut self, read_only: bool) -> Self {
        self.settings.exposure.read_only = read_only;
        self
    }

    /// Hides every tool but these, and those that [`allow_tags`](Self::allow_tags) lets through.
    pub fn allow_tools(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let allowed = self.settings.exposure.tools.get_or_insert_default();
        allowed.extend(names.into_iter().map(Into::into));
        self
    }

    /// Hides every tool without one of these tags, but for those that
    /// [`allow_tools`](Self::allow_tools) names.
    pub fn allow_tags(mut self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let allowed = self.settings.exposure.tags.get_or_insert_default();
        allowed.extend(tags.into_iter().map(Into::into));
        self
    }

    /// Hides every resource whose URI matches none of these patterns, in which `*` is any text.
    /// URIs are compared without their query, decoded, and with `.` and `..` resolved.
    pub fn allow_uris(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let patterns = patterns.into_iter().map(Into::into);
        self.settings.exposure.uris.allow(patterns);
        self
    }

    /// Hides every resource whose URI matches one of these patterns in any letter case, even if
    /// [`allow_uris`](Self::allow_uris) allows it.
    pub fn deny_uris(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let patterns = patterns.into_iter().map(Into::into);
        self.settings.exposure.uris.deny(patterns);
        self
    }

    /// Sets the path of the HTTP endpoint, such as `/mcp`. A server without one is stdio only.
    pub fn http_path(mut self, path: impl Into<String>) -> Self {
        self.settings.http_path = Some(path.into());
        self
    }

    pub(crate) fn reloaded(mut self, is_reloaded: bool) -> Self {
        self.registry
            .iter_mut()
            .for_each(|registry| registry.is_reloaded = is_reloaded);
        self
    }

    pub(crate) fn info(&self, key: &str) -> Option<&str> {
        self.registry.as_ref().ok()?.info.text(key)
    }
}

opaque_debug!(Builder);
