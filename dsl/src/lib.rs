//! Reads an mcp-gen design and checks it.
//!
//! [`Design::load`] gives a [`Design`] that a generator can trust, or [`Diagnostics`] that show every mistake.

mod check;
mod design;
mod lint;
mod pattern;
mod read;

#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod editor;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod suggest;
#[doc(hidden)]
pub mod yaml;

pub use design::Design;
pub use diagnostic::Diagnostics;
pub use editor::design_schema;
