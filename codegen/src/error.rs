//! Why generated files could not be made, written or accepted.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{Changes, Diagnostics};

/// Why generated files could not be made, written or accepted. Its message includes the cause.
#[non_exhaustive]
pub enum Error {
    /// The design has mistakes.
    Design(Diagnostics),
    /// A file or folder could not be read or written.
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        source: io::Error,
    },
    /// A file that mcp-gen did not write is where a generated one belongs.
    #[non_exhaustive]
    Occupied {
        /// That file.
        path: PathBuf,
    },
    /// Committed files differ from what the design generates.
    #[non_exhaustive]
    Stale {
        /// The design.
        design: PathBuf,
        /// The folder of the files.
        folder: PathBuf,
        /// What generating would change.
        changes: Changes,
    },
    /// `OUT_DIR` is not set, so this is not a build script.
    #[non_exhaustive]
    NoOutDir,
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |source| Self::Io { path, source }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Design(diagnostics) => write!(f, "{diagnostics}"),
            Self::Io { path, source } => write!(f, "cannot use `{}`: {source}", path.display()),
            Self::Occupied { path } => write!(
                f,
                "`{}` was not written by mcp-gen, so nothing was changed; move it, or generate into another folder",
                path.display()
            ),
            Self::Stale {
                design,
                folder,
                changes,
            } => write!(
                f,
                "{}`{folder}` is stale; run `mcp-gen {design} --out {folder}`",
                changes.diff(),
                folder = folder.display(),
                design = design.display(),
            ),
            Self::NoOutDir => {
                f.write_str("`OUT_DIR` is not set; generate into it only from `build.rs`")
            }
        }
    }
}

/// Readable too, because a build script's `main` prints this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Design(diagnostics)
    }
}
