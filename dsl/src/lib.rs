//! Reads an mcp-gen design and checks it.
//!
//! [`Design::load`] gives a [`Design`] that a generator can trust, or [`Diagnostics`] that show every mistake.
//!
//! ```
//! use mcp_gen_dsl::Design;
//!
//! let text = "
//! name: notes
//! version: 1.0.0
//! tools:
//!   search:
//!     description: Search the notes.
//!     input: {limit: int}
//! ";
//! let errors = Design::parse("design.yaml", text).unwrap_err();
//! assert!(errors.to_string().contains("write `integer`"));
//! assert!(Design::parse("design.yaml", &text.replace("int", "integer")).is_ok());
//! ```
//!
//! What is hidden from this documentation, the contents of a [`Design`] included, serves the other mcp-gen crates
//! of the same version. It may change in any release.

mod check;
mod design;
mod graph;
mod lint;
mod read;

#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod editor;
#[doc(hidden)]
pub mod encoding;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod outline;
#[doc(hidden)]
pub mod shapes;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod suggest;
#[doc(hidden)]
pub mod yaml;

pub use design::Design;
pub use diagnostic::Diagnostics;
pub use editor::design_schema;
#[doc(hidden)]
pub use graph::components;

/// The names of the language's own types.
#[doc(hidden)]
pub fn built_in_types() -> impl Iterator<Item = &'static str> {
    read::BUILT_IN.into_iter().map(|(name, _)| name)
}

/// The keys at the top of a design.
#[doc(hidden)]
pub fn design_keys() -> impl Iterator<Item = &'static str> {
    read::keys::DESIGN.keys()
}
