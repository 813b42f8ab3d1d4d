//! Writing a design for something that exists.

mod definition;
mod mcp;
mod rust;
mod yaml;

pub use mcp::import_mcp;
pub use rust::import_rust;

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
            .map(|note| crate::json::printable(note))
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

/// `wanted`, or that with the lowest number after it that is not taken.
fn unique(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}{number}"));
    let mut names = std::iter::once(wanted.to_owned()).chain(numbered);
    names.find(|name| !is_taken(name)).unwrap_or_default()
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
