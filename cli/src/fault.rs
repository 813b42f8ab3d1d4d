//! Why a command failed.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use mcp_gen_dsl::Diagnostics;

/// What every command returns.
pub(crate) type Outcome<T = ()> = Result<T, Fault>;

#[derive(Debug)]
pub(crate) enum Fault {
    /// A fault in the input, with its cause.
    Input(String),
    /// A server's internal error, whose cause is in its own log.
    Internal(String),
    /// Mistakes in a design or a scenario file.
    Diagnostics(Diagnostics),
    /// A failed check whose findings are already printed.
    Reported,
    /// A wrong call that the argument parser could not see.
    Usage(String),
    /// A server that failed, and has said why.
    Exited(ExitCode),
}

impl Fault {
    pub(crate) fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    pub(crate) fn usage(cause: impl Display) -> Self {
        Self::Usage(cause.to_string())
    }

    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let path = path.to_owned();
        move |error| Self::input(format!("cannot use `{}`: {error}", path.display()))
    }
}

impl From<Diagnostics> for Fault {
    fn from(found: Diagnostics) -> Self {
        Self::Diagnostics(found)
    }
}

impl From<mcp_gen_codegen::Error> for Fault {
    fn from(error: mcp_gen_codegen::Error) -> Self {
        match error {
            mcp_gen_codegen::Error::Design(found) => found.into(),
            error => Self::input(error),
        }
    }
}

impl From<mcp_gen_listing::Error> for Fault {
    fn from(error: mcp_gen_listing::Error) -> Self {
        match error {
            mcp_gen_listing::Error::Design(found) => found.into(),
            error => Self::input(error),
        }
    }
}
