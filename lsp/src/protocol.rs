//! The parts of the protocol's messages that the server reads, and its URIs.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

/// Both count from 0, and `character` in UTF-16 units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) character: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Range {
    pub(crate) start: Position,
    pub(crate) end: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Location {
    pub(crate) uri: String,
    pub(crate) range: Range,
}

/// The parameters of any method that is about one document. Each has only some of them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Params {
    pub(crate) text_document: Document,
    #[serde(default)]
    pub(crate) content_changes: Vec<Change>,
    #[serde(default)]
    pub(crate) position: Position,
    #[serde(default)]
    pub(crate) range: Range,
    pub(crate) context: Option<Context>,
}

#[derive(Deserialize)]
pub(crate) struct Document {
    pub(crate) uri: String,
    pub(crate) text: Option<String>,
}

/// The whole new text, since the server asks for no smaller changes.
#[derive(Deserialize)]
pub(crate) struct Change {
    pub(crate) text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Context {
    #[serde(default)]
    pub(crate) include_declaration: bool,
}

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// The path of a `file:` URI.
pub(crate) fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let path = percent_decode_str(rest.strip_prefix("//").unwrap_or(rest))
        .decode_utf8()
        .ok()?;
    // A drive follows a slash there, as in `/C:/`.
    Some(
        path.strip_prefix('/')
            .filter(|_| cfg!(windows))
            .unwrap_or(&path)
            .into(),
    )
}

/// The URI of an absolute path.
pub(crate) fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = path
        .trim_start_matches(r"\\?\")
        .replace(std::path::MAIN_SEPARATOR, "/");
    format!(
        "file:///{}",
        utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
    )
}
