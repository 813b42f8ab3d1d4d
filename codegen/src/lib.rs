//! Generates Rust and JSON Schemas from an mcp-gen design.
//!
//! | To | Use |
//! |---|---|
//! | Generate from `build.rs` | [`Build`] |
//! | Generate in memory, then write or check a folder | [`generate`], [`Generated`] |
//! | See what the server will list | [`Catalog`] |
//!
//! ```
//! use mcp_gen_codegen::{Design, generate};
//!
//! let text = "
//! name: calculator
//! version: 1.0.0
//! tools:
//!   add:
//!     description: Add two integers.
//!     input: {a: i32, b: i32}
//!     output: integer
//! ";
//! let generated = generate(&Design::parse("design.yaml", text)?)?;
//!
//! # let temporary = tempfile::tempdir()?;
//! # let folder = temporary.path().join("generated");
//! let changes = generated.write(&folder)?;
//! assert!(changes.written().any(|path| path.ends_with("types.rs")));
//! assert!(generated.check(&folder)?.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What is hidden from this documentation serves the other mcp-gen crates of the same version. It
//! may change in any release.

mod build;
mod catalog;
mod changes;
mod describe;
mod emit;
mod error;
mod file;
mod folder;
mod generated;
mod interface;
mod lint;
mod origin;
mod plan;

pub use build::Build;
pub use catalog::Catalog;
pub use changes::Changes;
pub use emit::generate;
pub use error::Error;
pub use file::File;
pub use generated::Generated;
#[doc(inline)]
pub use mcp_gen_dsl::{Design, Diagnostics};

#[doc(hidden)]
pub use catalog::ToolSize;
#[doc(hidden)]
pub use interface::{Interface, ServiceField, Stub};
#[doc(hidden)]
pub use {describe::describe_type, lint::lint, origin::Origin};
