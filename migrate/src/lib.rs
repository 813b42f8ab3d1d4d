//! What the commands `mcp-gen import` and `mcp-gen diff` are made of.
//!
//! This crate has no public API: use the commands. Its hidden items serve only the `mcp-gen` of the
//! same version, and may change in any release.

mod diff;
mod error;
mod import;
mod json;
mod listing;
mod schema;

#[doc(hidden)]
pub use self::{
    diff::{Change, Diff, diff},
    error::Error,
    import::{Imported, import_mcp, import_rust},
    listing::Listing,
};
