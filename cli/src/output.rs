//! Results on stdout, the rest on stderr. Unlike `println!`, nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use mcp_gen_dsl::Diagnostics;
use mcp_gen_dsl::diagnostic::Diagnostic;
use mcp_gen_dsl::source::Sources;

use crate::fault::{Fault, Outcome};

/// The value of `--format`.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// For people
    #[default]
    Text,
    /// For tools, on stdout
    Json,
}

impl Fault {
    /// With `--format json`, prints a fault in the input on stdout, as `{"diagnostics": […]}`.
    pub(crate) fn in_format(self, format: Format) -> Self {
        let found = match (self, format) {
            (Self::Diagnostics(found), Format::Json) => found,
            (Self::Input(cause), Format::Json) => Diagnostics::new(
                Sources::default(),
                vec![Diagnostic::error("unusable-file", cause)],
            ),
            (fault, _) => return fault,
        };
        let printed = json(&serde_json::json!({"diagnostics": found.to_json()}));
        printed.err().unwrap_or(Self::Reported)
    }

    /// Prints the cause on stderr.
    pub(crate) fn report(self) -> ExitCode {
        match &self {
            Self::Input(cause) | Self::Internal(cause) | Self::Usage(cause) => error(cause),
            Self::Diagnostics(found) => diagnostics(found),
            Self::Reported | Self::Exited(_) => {}
        }
        match self {
            Self::Usage(_) => ExitCode::from(2),
            Self::Exited(code) => code,
            _ => ExitCode::FAILURE,
        }
    }
}

/// Prints a result, with a line end if it lacks one. A reader that has left, as `head` does, is no fault.
pub(crate) fn result(text: impl Display) -> Outcome {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(terminated(text).as_bytes());
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Fault::input(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn json(value: &serde_json::Value) -> Outcome {
    result(format_args!("{value:#}"))
}

/// A path as it would be typed in a shell.
pub(crate) fn shell_word(path: &std::path::Path) -> String {
    let text = path.to_string_lossy();
    let is_plain =
        |c: char| c.is_alphanumeric() || "_-./:+".contains(c) || c == std::path::MAIN_SEPARATOR;
    match text.chars().all(is_plain) {
        true => text.into_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// Prints something that is not a result.
pub(crate) fn status(text: impl Display) {
    // There is nowhere left to report a failure to write to stderr.
    let _ = io::stderr().write_all(terminated(text).as_bytes());
}

pub(crate) fn error(text: impl Display) {
    labelled("error", AnsiColor::BrightRed, text);
}

pub(crate) fn note(text: impl Display) {
    labelled("note", AnsiColor::BrightGreen, text);
}

pub(crate) fn diagnostics(found: &Diagnostics) {
    if found.is_empty() {
        return;
    }
    if is_colored(&io::stderr()) {
        status(found.colored());
    } else {
        status(found);
    }
}

/// Whether `stream` is a terminal that shows colour. `NO_COLOR` and `CLICOLOR_FORCE` are obeyed.
pub(crate) fn is_colored(stream: &impl anstream::stream::RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

fn labelled(label: &str, color: AnsiColor, text: impl Display) {
    let style = match is_colored(&io::stderr()) {
        true => color.on_default().bold(),
        false => Style::new(),
    };
    status(format_args!("{style}{label}{style:#}: {text}"));
}

fn terminated(text: impl Display) -> String {
    let mut text = text.to_string();
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text
}
