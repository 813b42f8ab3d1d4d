//! Runs `cargo check` on a design's crate, and moves what rustc says of the design's own Rust to the YAML.
//!
//! This crate is a part of the `mcp-gen` command, and has no API of its own. Its items can change in any release.

#![doc(hidden)]

mod cargo;
mod folder;
mod message;
mod source_map;
mod tokens;
mod translate;

pub use cargo::{Package, Progress};
pub use folder::generated_folder;
pub use translate::{Elsewhere, Report};
