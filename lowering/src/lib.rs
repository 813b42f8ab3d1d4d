//! Turns a checked design into plain data: its catalog, its operations, and the names of its types.
//!
//! The generator prints this data and the interpreter serves it, so the two cannot disagree. The
//! checks of each type are lowered by `mcp-gen-dsl`, which needs them to check defaults.
//!
//! This crate serves the other mcp-gen crates, and has no API of its own. Its items can change in any release.

#![doc(hidden)]

pub mod apis;
pub mod catalog;
pub mod config;
pub mod definitions;
pub mod environment;
pub mod json;
pub mod members;
pub mod naming;
pub mod operations;
pub mod schema;
pub mod skills;
pub mod slots;
