//! Runs `cargo check` on a design's crate, and moves what rustc says of the design's own Rust to the YAML.
//!
//! This crate serves the other mcp-gen crates of the same version. It may change in any release.

#![allow(missing_docs, reason = "no item is for users")]

mod cargo;
mod folder;
mod message;
mod source_map;
mod tokens;
mod translate;

pub use cargo::{Package, Progress};
pub use folder::generated_folder;
pub use translate::{Elsewhere, Report};
