//! What the tools of one import share while they are made.

use super::describe::Types;
use super::failures::Failures;
use super::index::Index;

/// The names that a `call` has before any field's.
pub(super) const IN_SCOPE: [&str; 3] = ["ctx", "input", "stream"];

pub(super) struct ToolBuilder<'i> {
    pub(super) index: &'i Index,
    /// The service's name in a `call`.
    pub(super) service: &'i str,
    /// Bytes cross as base64, and not as UTF-8 text.
    pub(super) binary: bool,
    pub(super) types: Types<'i>,
    pub(super) failures: Failures,
}
