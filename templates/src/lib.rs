//! The text that mcp-gen writes for people to own or read.
//!
//! [`Scaffold`] makes the files of a new crate, and [`reference()`] a design's Markdown reference.

mod reference;
mod render;
mod scaffold;

pub use reference::reference;
pub use render::Error;
pub use scaffold::{Layout, Scaffold, Source};
