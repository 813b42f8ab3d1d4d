//! What generated code builds its `Setup` from.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::Erased;
use crate::base::{Error, ServerError};
use crate::value::{Node, Shape, decode};

/// The checked settings, and the services that the program gave in place of built ones.
pub struct Startup {
    values: Node<'static>,
    shape: Option<&'static Shape>,
    given: Vec<(String, Erased)>,
}

impl Startup {
    pub(super) fn new(
        values: Node<'static>,
        shape: Option<&'static Shape>,
        given: Vec<(String, Erased)>,
    ) -> Self {
        Self {
            values,
            shape,
            given,
        }
    }

    /// The settings as their Rust type, of which a `rust:` part may still refuse its value.
    pub fn config<T: DeserializeOwned>(&mut self) -> Result<T, ServerError> {
        decode(&Shape::ANY, std::mem::take(&mut self.values)).map_err(|violations| {
            let faults = violations.0.iter().map(|violation| {
                let name = violation.path.split('/').nth(1).unwrap_or_default();
                match self.shape.and_then(|shape| shape.field(name)) {
                    Some(field) if !field.shape.holds_secrets() => {
                        format!("the setting `{name}` {}", violation.message)
                    }
                    // Serde's messages quote the value.
                    _ => format!("the setting `{name}` is not valid"),
                }
            });
            ServerError::new(faults.collect::<String>())
        })
    }

    /// The service that the program gave under this name, or else the one that `build` makes.
    pub async fn service<T: ?Sized + 'static>(
        &mut self,
        name: &str,
        build: impl Future<Output = Result<Arc<T>, Error>>,
    ) -> Result<Arc<T>, ServerError> {
        let Some(index) = self.given.iter().position(|(given, _)| given == name) else {
            let explain = |error| format!("cannot build the service `{name}`: {error:#}");
            return build
                .await
                .map_err(|error| ServerError::new(explain(error)));
        };
        let given = self.given.remove(index).1.downcast();
        given.map(|service| *service).map_err(|_| {
            let wanted = std::any::type_name::<T>();
            ServerError::new(format!("the service `{name}` must be an `Arc<{wanted}>`"))
        })
    }

    /// Passes `setup` on, if every given service has found its place.
    pub fn finish<T>(self, setup: T) -> Result<T, ServerError> {
        refuse_left_over(&self.given).map(|()| setup)
    }
}

pub(super) fn refuse_left_over(given: &[(String, Erased)]) -> Result<(), ServerError> {
    given.first().map_or(Ok(()), |(name, _)| {
        Err(ServerError::new(format!(
            "the design builds no service {name:?}"
        )))
    })
}
