//! A design's settings, and what is built from them.

use std::sync::Arc;

use super::Blueprint;
use crate::base::ServerError;
use crate::server::{Declarations, Erased, Startup};
use crate::value::Shape;

impl<S: Send + Sync + 'static> Blueprint<S> {
    /// Declares the settings that the catalog's `config` lists. `shape` has a field for each.
    pub fn config(&mut self, shape: &'static Shape) {
        let mut declared = None;
        self.change(|registry| {
            declared = Some(Declarations::new(
                &std::mem::take(&mut registry.config),
                shape,
            )?);
            Ok(())
        });
        self.config.sources = declared.map(|declared| Box::new(declared) as _);
    }

    /// Sets the function that makes the generated `Setup`, once the settings are checked.
    pub fn setup<T, F>(&mut self, build: impl FnOnce(Arc<S>, Startup) -> F + Send + Sync + 'static)
    where
        T: Send + Sync + 'static,
        F: Future<Output = Result<T, ServerError>> + Send + 'static,
    {
        let state = Arc::clone(&self.state);
        self.config.start = Some(Box::new(move |startup| {
            Box::pin(async move { Ok(Box::new(build(state, startup).await?) as Erased) })
        }));
    }

    /// For a server of mocks, which takes the flags of settings and needs none of them.
    pub fn mock_config(&mut self) {
        self.config.is_unused = true;
    }
}
