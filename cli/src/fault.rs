//! Why a command failed, and the exit status that says so.

use std::fmt::Display;
use std::process::ExitCode;

use mcp_gen_dsl::Diagnostics;

use crate::output;

/// What every command returns.
pub(crate) type Outcome<T = ()> = Result<T, Fault>;

#[derive(Debug)]
pub(crate) enum Fault {
    /// A fault in the input, with its cause.
    Input(String),
    /// Mistakes in a design or a scenario file.
    Diagnostics(Diagnostics),
    /// A failed check whose findings are already printed.
    Reported,
    /// A wrong call that the argument parser could not see.
    Usage(String),
}

impl Fault {
    pub(crate) fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    pub(crate) fn usage(cause: impl Display) -> Self {
        Self::Usage(cause.to_string())
    }

    /// Prints the cause on stderr.
    pub(crate) fn report(self) -> ExitCode {
        match &self {
            Self::Input(cause) | Self::Usage(cause) => output::error(cause),
            Self::Diagnostics(found) => output::diagnostics(found),
            Self::Reported => {}
        }
        match self {
            Self::Usage(_) => ExitCode::from(2),
            _ => ExitCode::FAILURE,
        }
    }
}

impl From<Diagnostics> for Fault {
    fn from(found: Diagnostics) -> Self {
        Self::Diagnostics(found)
    }
}
