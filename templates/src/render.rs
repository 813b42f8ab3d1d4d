//! The one way in which templates are rendered.

use std::fmt;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};

/// A template could not be rendered.
#[derive(Debug)]
pub struct Error(minijinja::Error);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot render a template: {}", self.0)
    }
}

impl std::error::Error for Error {}

pub(crate) fn render(template: &str, context: impl serde::Serialize) -> Result<String, Error> {
    let mut syntax = SyntaxConfig::builder();
    syntax
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true);
    let mut environment = Environment::new();
    environment.set_syntax(syntax.build().map_err(Error)?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("quoted", quoted);
    // A checkout on Windows may have changed the template's line ends.
    let template = template.replace("\r\n", "\n");
    environment
        .render_str(&template, Serde(context))
        .map_err(Error)
}

/// A string literal that JSON, TOML and YAML all read alike.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text)
        .to_string()
        .replace('\u{7f}', "\\u007f")
}
