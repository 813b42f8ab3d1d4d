//! Generates Rust and JSON Schemas from an mcp-gen design.
//!
//! | To | Use |
//! |---|---|
//! | Generate from `build.rs` | [`Build`] |
//! | Generate in memory, then write or check a folder | [`generate`], [`Generated`] |
//! | See what the server will list | [`Catalog`] |
//! | See what is left to write by hand | [`Interface`] |

mod build;
mod catalog;
mod emit;
mod error;
mod folder;
mod generated;
mod interface;
mod json;
mod naming;
mod plan;
mod schema;

pub use build::Build;
pub use catalog::{Catalog, ToolSize};
pub use error::Error;
pub use folder::Changes;
pub use generated::{File, Generated, generate};
pub use interface::{Interface, ServiceField, Stub};
pub use mcp_gen_dsl::{Design, Diagnostics};
