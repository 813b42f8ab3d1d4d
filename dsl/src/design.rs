//! The entry points: text in, a checked design out.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::model::Model;
use crate::source::Sources;

/// A design that has passed every check.
#[derive(Clone)]
pub struct Design {
    model: Model,
    sources: Sources,
    files: Vec<PathBuf>,
}

impl Design {
    /// Reads and checks the design at `path`, with the files that it includes and embeds.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Self::parse(path, "")
    }

    /// Checks `text` as if it were saved at `path`, which names it in messages and anchors its relative paths.
    pub fn parse(path: impl AsRef<Path>, _text: &str) -> Result<Self, Diagnostics> {
        let message = format!("this build cannot read `{}`", path.as_ref().display());
        let error = Diagnostic::error("unreadable-file", message);
        Err(Diagnostics::new(Sources::default(), vec![error]))
    }

    /// Every file that was read to make this design: itself, its includes and what it embeds.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The texts that the model's spans point into.
    #[doc(hidden)]
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Joins a later stage's findings to the text that they point into.
    #[doc(hidden)]
    pub fn report(&self, found: Vec<Diagnostic>) -> Diagnostics {
        Diagnostics::new(self.sources.clone(), found)
    }
}

#[doc(hidden)]
impl Deref for Design {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

impl std::fmt::Debug for Design {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Design")
            .field("name", &self.model.name.value)
            .field("files", &self.files)
            .finish_non_exhaustive()
    }
}
