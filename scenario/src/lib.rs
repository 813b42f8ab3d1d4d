//! Runs YAML test scenarios against any MCP server, each as a test of `cargo test`.
//!
//! Give the crate a test target with `harness = false`, and this as its `main`:
//!
//! ```no_run
//! # macro_rules! env { ($name:literal) => { "my-server" }; }
//! fn main() -> std::process::ExitCode {
//!     mcp_gen_scenario::run("scenarios", env!("CARGO_BIN_EXE_my-server"))
//! }
//! ```
//!
//! A [`Suite`] adds other transports and revisions.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `tls` | `https` URLs for [`Target::url`] |
//! | `sign-in` | `Target::sign_in`, for a server that asks for OAuth |

mod case;
mod derive;
mod format;
mod junit;
mod model;
mod pattern;
mod read;
mod run;
mod suite;
mod target;
mod variables;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::ExitCode;

pub use mcp_gen_runtime::Revision;
pub use suite::Suite;
pub use target::Target;

/// What the `mcp-gen` command needs. Not part of the public API: it may change in any release.
#[doc(hidden)]
pub mod command {
    pub use crate::case::{Case, CaseReport, Verdict};
    pub use crate::derive::{Derivation, Policy, derive};
    pub use crate::format::json_schema;
    pub use crate::junit::junit;
}

/// Runs the scenarios of a file or a folder against `program` over stdio, as the tests of this binary.
#[must_use = "return this from `main`"]
pub fn run(scenarios: impl Into<PathBuf>, program: impl AsRef<OsStr>) -> ExitCode {
    Suite::new()
        .scenarios(scenarios)
        .target(Target::stdio(program))
        .run()
}
