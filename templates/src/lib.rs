//! The text that the `mcp-gen` command writes for people to own or read: the files of `mcp-gen new`, and the
//! Markdown reference of `mcp-gen docs`.
//!
//! This crate is a part of that command, and has no API of its own. Its items can change in any version.

mod reference;
mod render;
mod scaffold;

#[doc(hidden)]
pub use {
    reference::reference,
    render::Error,
    scaffold::{DEFAULT_FEATURES, Layout, Scaffold, Source},
};
