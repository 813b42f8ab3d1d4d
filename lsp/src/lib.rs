//! A language server for mcp-gen designs. What it knows of them comes from `mcp-gen-dsl` and `mcp-gen-check`.
//!
//! This crate is a part of the `mcp-gen` command, and has no API of its own. Its items can change in any release.

#![doc(hidden)]

mod compile;
mod discover;
mod documents;
mod findings;
mod hover;
mod navigate;
mod project;
mod protocol;
mod server;

pub use server::{OnSave, serve};
