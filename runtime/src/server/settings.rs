//! What a server's builder sets, and the defaults.

use std::any::Any;
use std::time::Duration;

use futures_util::future::BoxFuture;

use super::Server;
use super::call::Middleware;
use super::config::Config;
use super::error_codes::ErrorCodes;
use super::hooks::Hooks;
use super::observers::Observers;
use super::policy::Exposure;
use super::registry::Registry;
use super::throttle::Throttle;
use crate::base::{Limits, ServerError, Signer};
use crate::protocol::{CacheHint, Revision};
use crate::session::Broadcaster;
use crate::value::Arguments;

pub(crate) struct Settings {
    pub(crate) error_codes: ErrorCodes,
    pub(crate) arguments: Arguments,
    /// Newest first.
    pub(crate) revisions: Vec<Revision>,
    pub(crate) cache: CacheHint,
    pub(crate) page_size: Option<usize>,
    pub(crate) result_bytes: Option<usize>,
    /// If not, only the pinned ones.
    pub(crate) lists_all_tools: bool,
    #[cfg(feature = "search")]
    pub(super) finder: super::discovery::Finder,
    #[cfg(feature = "subsets")]
    pub(super) subset: Option<crate::value::subset::Subset>,
    pub(crate) limits: Limits,
    pub(crate) config: Config,
    pub(crate) exposure: Exposure,
    pub(crate) throttle: Throttle,
    pub(crate) hooks: Hooks,
    pub(crate) observers: Observers,
    /// Outermost first.
    pub(crate) chain: Vec<Middleware>,
    pub(crate) http_path: Option<String>,
    pub(super) plugged_in: Vec<Box<dyn Options>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            error_codes: ErrorCodes::default(),
            arguments: Arguments::default(),
            revisions: Revision::ALL.to_vec(),
            cache: CacheHint::private(Duration::ZERO),
            page_size: None,
            result_bytes: None,
            lists_all_tools: true,
            #[cfg(feature = "search")]
            finder: Default::default(),
            #[cfg(feature = "subsets")]
            subset: None,
            limits: Limits::default(),
            config: Config::default(),
            exposure: Exposure::default(),
            throttle: Throttle::default(),
            hooks: Hooks::default(),
            observers: Observers::default(),
            chain: Vec::new(),
            http_path: None,
            plugged_in: Vec::new(),
        }
    }
}

/// The options and state of a part that lies above the server, such as the HTTP transport.
pub(crate) trait Options: Any + Send + Sync {
    /// Checks them and starts what they need, as the server is built.
    fn finish(&mut self, setup: &Setup<'_>) -> Result<(), ServerError>;

    /// A transport has begun to serve.
    fn start(&self, _server: &Server) {}

    /// The last transport has stopped. The user's shutdown hooks run after this.
    fn stop<'a>(&'a self, _server: &'a Server) -> Option<BoxFuture<'a, ()>> {
        None
    }
}

/// A server that is being built.
pub(crate) struct Setup<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) limits: &'a Limits,
    pub(crate) config: &'a Config,
    pub(crate) broadcaster: &'a Broadcaster,
    pub(crate) signer: &'a Signer,
    /// Whether the signing key was given, and is not this process's own.
    pub(crate) has_shared_key: bool,
}

impl Settings {
    pub(crate) fn options<T: Options>(&self) -> Option<&T> {
        self.plugged_in
            .iter()
            .find_map(|options| (&**options as &dyn Any).downcast_ref())
    }

    pub(crate) fn change_options<T: Options + Default>(&mut self, change: impl FnOnce(&mut T)) {
        let mut all = self.plugged_in.iter_mut();
        match all.find_map(|options| (&mut **options as &mut dyn Any).downcast_mut()) {
            Some(options) => change(options),
            None => {
                let mut options = T::default();
                change(&mut options);
                self.plugged_in.push(Box::new(options));
            }
        }
    }

    /// Whether any middleware runs before this resource is read.
    pub(crate) fn guards(&self, resource: &str) -> bool {
        self.chain.iter().any(|member| member.wraps(Some(resource)))
    }
}
