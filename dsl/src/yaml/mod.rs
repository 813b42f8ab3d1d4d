//! YAML as a tree with a span on every value.
//!
//! Aliases and merge keys are already expanded, keys are unique text, and a scalar keeps its spelling until its
//! reader says what type it wants. Mistakes are pushed to `found`; where reading can go on past one, the tree
//! holds [`Value::Invalid`] in its place, so a tree does not mean that there were none.

mod build;
mod decode;
mod mend;
mod node;
mod syntax;

use std::path::Path;

pub(crate) use decode::read_limited;
pub use mend::mend;
pub use node::{Entry, Node, Scalar, Value};
pub(crate) use syntax::quoting_fix;
pub use syntax::quoting_help;

use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Sources, Span};

/// The largest file, in bytes.
pub const LARGEST_FILE: usize = 32 << 20;
/// The deepest nesting of maps and lists, aliases expanded.
pub const DEEPEST_NESTING: usize = 128;
/// The most values that aliases may add to a file.
pub const MOST_ALIASED_VALUES: usize = 1_000_000;
/// Each mended line costs another pass over the file.
const MOST_MENDED_LINES: usize = 20;

/// Reads the one document of a file, adding its text to `sources`.
pub fn load(path: &Path, sources: &mut Sources, found: &mut Vec<Diagnostic>) -> Option<Node> {
    match read_limited(path) {
        Ok(bytes) => parse(path, &bytes, sources, found),
        Err(error) => {
            let message = format!("cannot read `{}`: {error}", path.display());
            found.push(Code::UnreadableFile.error(message));
            None
        }
    }
}

/// Reads the one document of `bytes`, which `path` only names.
pub fn parse(
    path: &Path,
    bytes: &[u8],
    sources: &mut Sources,
    found: &mut Vec<Diagnostic>,
) -> Option<Node> {
    let file = decode::decode(path, bytes, sources)
        .map_err(|error| found.push(*error))
        .ok()?;
    let mut text = sources.file(file)?.text().to_owned();
    let mut mended = Vec::new();
    loop {
        let failure = match build::build(&text, file, &mended) {
            Ok((root, mistakes)) => {
                found.extend(mistakes);
                if root.is_none() {
                    let message = format!("`{}` is empty", path.display());
                    let error = Code::EmptyFile.error(message);
                    found.push(error.at(Span::new(file, 0..0), ""));
                }
                return root;
            }
            Err(failure) => failure,
        };
        let unquoted = failure
            .may_be_text
            .then(|| syntax::Unquoted::at(&text, failure.offset));
        let Some(unquoted) = unquoted.flatten() else {
            found.push(*failure.error);
            return None;
        };
        found.push(unquoted.error(&text, file));
        if mended.len() == MOST_MENDED_LINES {
            return None;
        }
        mended.push(unquoted.blank_out(&mut text));
    }
}
