//! A design's `config`, and the services that it builds: what a server does once, as it starts.

mod sources;
mod startup;

use std::any::Any;
use std::sync::Arc;

use futures_util::future::BoxFuture;

pub(crate) use self::sources::{ConfigText, Declarations, Sources};
pub use self::startup::Startup;
use super::{Builder, Context, Server};
use crate::base::{Error, ServerError};
use crate::value::Node;

pub(crate) type Erased = Box<dyn Any + Send + Sync>;
pub(crate) type Start =
    Box<dyn FnOnce(Startup) -> BoxFuture<'static, Result<Erased, ServerError>> + Send + Sync>;

#[derive(Default)]
pub(crate) struct Config {
    /// Behind a trait, so that a server with no `config` links none of it.
    pub(crate) sources: Option<Box<dyn Sources>>,
    /// Makes the generated `Setup`.
    pub(crate) start: Option<Start>,
    /// The server only prints its catalog or is a mock, so it needs no setting and no service.
    pub(crate) is_unused: bool,
    /// The first name that `Builder::setting` was given in vain.
    unknown: Option<String>,
    services: Vec<(String, Erased)>,
    /// Once they are read and checked.
    values: Option<Node<'static>>,
    setup: Option<Erased>,
}

impl Config {
    /// Reads and checks the settings, unless that is done.
    pub(crate) fn read(&mut self) -> Result<(), String> {
        if let Some(name) = &self.unknown {
            return Err(format!("the design's `config` has no setting {name:?}"));
        }
        if let (Some(sources), None, false) = (&self.sources, &self.values, self.is_unused) {
            self.values = Some(sources.read()?);
        }
        Ok(())
    }

    /// Reads the settings, and builds the services.
    pub(super) async fn start(&mut self) -> Result<(), ServerError> {
        self.read().map_err(ServerError::new)?;
        let services = std::mem::take(&mut self.services);
        match self.start.take() {
            _ if self.is_unused => {}
            Some(start) => {
                let values = self.values.clone().unwrap_or_default();
                let shape = self.sources.as_ref().map(|sources| sources.shape());
                self.setup = Some(start(Startup::new(values, shape, services)).await?);
            }
            None => startup::refuse_left_over(&services)?,
        }
        Ok(())
    }

    /// One setting, for `apis`.
    pub(crate) fn text(&self, name: &str) -> Option<ConfigText> {
        self.sources.as_ref()?.text(self.values.as_ref()?, name)
    }
}

impl Builder {
    /// Gives a setting of the design's `config`, as its variable would. It wins over that variable, and a
    /// flag wins over it.
    pub fn setting(mut self, name: &str, value: impl Into<String>) -> Self {
        let config = &mut self.settings.config;
        let sources = config.sources.as_mut();
        if sources
            .and_then(|all| all.give(name, value.into()))
            .is_none()
        {
            config.unknown.get_or_insert_with(|| name.to_owned());
        }
        self
    }

    /// Gives a service in place of the one that the design would `build`, such as a fake for a test.
    /// `T` must be the very `type` that the design names.
    pub fn service<T: ?Sized + Send + Sync + 'static>(
        mut self,
        name: &str,
        service: Arc<T>,
    ) -> Self {
        let services = &mut self.settings.config.services;
        services.retain(|(given, _)| given != name);
        services.push((name.to_owned(), Box::new(service)));
        self
    }

    /// Like [`build`](Self::build), for a design in which a service's `build` has an `.await`.
    ///
    /// # Errors
    ///
    /// As [`build`](Self::build).
    pub async fn build_async(mut self) -> Result<Server, ServerError> {
        self.settings.config.start().await?;
        self.build()
    }
}

impl Context {
    /// The generated `Setup`.
    #[doc(hidden)]
    pub fn setup<T: 'static>(&self) -> Result<&T, Error> {
        let setup = self.server().settings().config.setup.as_deref();
        let setup = setup.and_then(|setup| setup.downcast_ref());
        setup.ok_or_else(|| "this `Setup` belongs to another design's server".into())
    }
}
