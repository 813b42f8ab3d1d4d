//! The text that mcp-gen writes for people to own or read.
//!
//! [`Scaffold`] makes the files of a new crate.

mod render;
mod scaffold;

pub use render::Error;
pub use scaffold::{Layout, Scaffold, Source};
