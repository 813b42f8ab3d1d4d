//! A language server for mcp-gen designs. What it knows of them comes from `mcp-gen-dsl` and `mcp-gen-check`.
//!
//! This crate serves the other mcp-gen crates of the same version. It may change in any release.

#![allow(missing_docs, reason = "no item is for users")]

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
