//! Import and diff, through the library.

mod diff;
mod import_mcp;
mod import_rust;
mod properties;
mod random;
