//! Runs the `mcp-gen` binary as its users do.

mod generate;
mod inspect;
mod new;
mod scaffolds;
mod support;
#[cfg(unix)]
mod talk;
