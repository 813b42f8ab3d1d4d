//! rustc's diagnostics, as `cargo check --message-format json` prints them.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct Message {
    pub(crate) message: String,
    pub(crate) code: Option<Code>,
    pub(crate) level: String,
    pub(crate) spans: Vec<Excerpt>,
    pub(crate) children: Vec<Message>,
    pub(crate) rendered: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Code {
    pub(crate) code: String,
}

/// Lines and columns count from 1, columns in characters. Unlike bytes, they hold whatever the line ends are.
#[derive(Deserialize)]
pub(crate) struct Excerpt {
    /// Absolute, or from the workspace's root.
    pub(crate) file_name: PathBuf,
    pub(crate) line_start: usize,
    pub(crate) line_end: usize,
    pub(crate) column_start: usize,
    pub(crate) column_end: usize,
    pub(crate) is_primary: bool,
    pub(crate) label: Option<String>,
    pub(crate) suggested_replacement: Option<String>,
    pub(crate) suggestion_applicability: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Excerpt,
}

impl Message {
    /// The errors and warnings in cargo's output. Its other lines tell of artifacts, or are what a macro printed.
    pub(crate) fn all(output: &str) -> impl Iterator<Item = Self> {
        #[derive(Deserialize)]
        struct Event {
            message: Message,
        }
        let events = (output.lines()).filter_map(|line| serde_json::from_str::<Event>(line).ok());
        (events.map(|event| event.message)).filter(|one| one.is_error() || one.level == "warning")
    }

    pub(crate) fn is_error(&self) -> bool {
        self.level.starts_with("error")
    }
}

impl Excerpt {
    /// Itself, and then each macro call that it came from.
    pub(crate) fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |inner| Some(&inner.expansion.as_ref()?.span))
    }
}
