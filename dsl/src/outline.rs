//! What an editor asks about a design, which even one with mistakes can tell.

use std::path::Path;

use crate::source::{Sources, Spanned};

/// Gives the text to read in place of the YAML file with this [`identity`](crate::source::identity), if there is one.
pub type Unsaved<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// What the reader came across. A YAML alias repeats the entries of what it names.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub sources: Sources,
    /// The names under `types`.
    pub definitions: Vec<Spanned<String>>,
    /// The name in each type expression, whether it is defined, built in or neither.
    pub references: Vec<Spanned<String>>,
    /// Each value that is Rust.
    pub rust: Vec<Spanned<String>>,
}
