//! What a server offers, read from its catalog or its design, and what its schemas accept.
//!
//! This crate is a part of the `mcp-gen` command, and has no API of its own. Its items can change in any release.

#![doc(hidden)]

mod error;
pub mod json;
mod listing;
pub mod rust_types;
pub mod schema;
pub mod typescript;
mod unlisted;

pub use error::Error;
pub use listing::{Listing, read_text, schemas_mut};
