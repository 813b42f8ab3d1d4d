//! Writes a design for a Rust type, an MCP server or an HTTP API that exists.
//!
//! This crate is a part of the `mcp-gen` command, and has no API of its own. Its items can change in any release.

#![doc(hidden)]

mod definition;
mod mcp;
pub mod openapi;
mod rust;
mod yaml;

pub use mcp::import_mcp;
pub use mcp_gen_listing::{Error, Listing};
pub use rust::{RustImport, import_rust};

/// A design that has passed every check, and what its reader should know about it.
#[derive(Clone, Debug)]
pub struct Imported {
    design: String,
    notes: Vec<String>,
}

impl Imported {
    fn new(design: String, notes: &[String]) -> Self {
        let notes = notes
            .iter()
            .map(|note| mcp_gen_listing::json::printable(note))
            .collect();
        Self { design, notes }
    }

    /// The text of `design.yaml`.
    pub fn design(&self) -> &str {
        &self.design
    }

    /// What was left out or changed, and why; one line each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// `wanted`, or that with the next free number after it. It is found by halving, as thousands may want one name.
fn unique(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let name = |number: usize| match number {
        1 => wanted.to_owned(),
        _ => format!("{wanted}{number}"),
    };
    let (mut taken, mut free) = (0, 1);
    while is_taken(&name(free)) {
        (taken, free) = (free, free * 2);
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        match is_taken(&name(middle)) {
            true => taken = middle,
            false => free = middle,
        }
    }
    name(free)
}

/// A name for a type, made of nothing but ASCII letters and digits.
fn type_name(text: &str) -> String {
    use heck::ToUpperCamelCase;

    let name = text
        .replace(|c: char| !c.is_ascii_alphanumeric(), " ")
        .to_upper_camel_case();
    match name.starts_with(|c: char| c.is_ascii_alphabetic()) && name != "Self" {
        true => name,
        false => format!("Type{name}"),
    }
}
