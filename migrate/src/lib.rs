//! Start from what you have, and change it safely.
//!
//! | To | Use |
//! |---|---|
//! | Write a design for an existing Rust type | [`import_rust`] |
//! | Write a design for an existing MCP server | [`import_mcp`], from a [`Listing`] |
//! | Learn whether a change breaks clients | [`diff`], of two [`Listing`]s |

mod diff;
mod error;
mod import;
mod json;
mod listing;
mod schema;

pub use diff::{Change, Diff, diff};
pub use error::Error;
pub use import::{Imported, import_mcp, import_rust};
pub use listing::Listing;
