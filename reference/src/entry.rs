//! The layout of one entry of a reference.

use std::fmt;

use mcp_gen_dsl::model::Presentation;

use crate::markdown::{anchor, code, paragraphs, text};
use crate::shape::Shape;

/// One heading and what is under it. Every text in here is Markdown already.
#[derive(Default)]
pub(crate) struct Entry {
    kind: &'static str,
    pub(crate) name: String,
    pub(crate) anchor: String,
    description: String,
    facts: Vec<(&'static str, String)>,
    parts: Vec<(&'static str, Shape)>,
    example: Option<String>,
    lacks_example: bool,
}

impl Entry {
    pub(crate) fn new(kind: &'static str, name: &str, description: Option<&str>) -> Self {
        Self {
            kind,
            name: code(name),
            anchor: anchor(&format!("{kind} {name}")),
            description: paragraphs(description.unwrap_or_default()),
            ..Self::default()
        }
    }

    pub(crate) fn presented(kind: &'static str, name: &str, shown: &Presentation) -> Self {
        let description = shown
            .description
            .as_ref()
            .map(|description| description.as_str());
        Self::new(kind, name, description)
            .fact("Title", shown.title.iter().map(|title| text(title)))
            .fact(
                "Deprecated",
                shown.deprecated.iter().map(|advice| match advice.trim() {
                    "" => "yes".to_owned(),
                    advice => text(advice),
                }),
            )
    }

    /// Adds a line, unless it has no values.
    pub(crate) fn fact(
        mut self,
        label: &'static str,
        values: impl IntoIterator<Item = String>,
    ) -> Self {
        let values: Vec<_> = values.into_iter().collect();
        self.facts
            .extend((!values.is_empty()).then(|| (label, values.join(", "))));
        self
    }

    pub(crate) fn part(mut self, label: &'static str, shape: impl Into<Option<Shape>>) -> Self {
        self.parts.extend(shape.into().map(|shape| (label, shape)));
        self
    }

    pub(crate) fn example(self, example: Option<String>) -> Self {
        Self {
            lacks_example: example.is_none(),
            example,
            ..self
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n### {} {}", self.kind, self.name)?;
        if !self.description.is_empty() {
            writeln!(f, "\n{}", self.description)?;
        }
        if !self.facts.is_empty() {
            writeln!(f)?;
        }
        for (label, value) in &self.facts {
            writeln!(f, "* {label}: {value}")?;
        }
        for (label, shape) in &self.parts {
            write!(f, "\n**{label}:** {shape}")?;
        }
        match &self.example {
            Some(example) => writeln!(f, "\n```json\n{example}\n```"),
            None if self.lacks_example => f.write_str(
                "\nNo example could be derived. Add `examples` to the fields in the design, \
                 or see the server's `--catalog`.\n",
            ),
            None => Ok(()),
        }
    }
}
