//! Texts with holes.

use super::Span;

/// A minijinja template that compiles, and names only declared fields, by their wire names.
///
/// It is rendered with no escaping, and keeps its last newline. An absent optional field prints as nothing.
#[derive(Clone, Debug)]
pub struct Template {
    pub source: String,
    pub form: TemplateForm,
    /// The fields that it reads, sorted.
    pub variables: Vec<String>,
    pub span: Span,
}

/// How much machinery a template needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TemplateForm {
    /// None: the source is the text.
    Plain,
    /// Only `{{ name }}` holes, so it can be joined without minijinja.
    Holes(Vec<TemplatePart>),
    Jinja,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TemplatePart {
    /// Never empty.
    Text(String),
    /// The wire name of a field.
    Hole(String),
}
