//! Errors and warnings that point into source text.

mod code;
mod render;

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use crate::source::{Sources, Span, Spanned};

pub use code::Code;

/// Everything that one run found, in the order of the files. It displays as rustc's messages do, without colour.
///
/// ```
/// let found = mcp_gen_dsl::Design::parse("design.yaml", "name: a\nversoin: 1").unwrap_err();
/// assert!(found.has_errors());
/// assert!(found.to_string().contains("did you mean `version`?"));
///
/// let json = found.to_json();
/// let mut each = json.as_array().into_iter().flatten();
/// assert!(each.any(|one| one["code"] == "unknown-key" && one["line"] == 2));
/// ```
#[derive(Clone, Default)]
pub struct Diagnostics {
    sources: Sources,
    found: Vec<Diagnostic>,
}

impl Diagnostics {
    /// Sorts the findings by place, and drops repeats, which YAML aliases cause.
    #[doc(hidden)]
    pub fn new(sources: Sources, mut found: Vec<Diagnostic>) -> Self {
        let mut seen = HashSet::new();
        found.retain(|one| seen.insert((one.code, one.span(), one.message.clone())));
        found.sort_by_key(|one| one.span().map(|span| (span.file, span.start)));
        Self { sources, found }
    }

    /// Whether nothing was found.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// How many errors and warnings there are.
    pub fn len(&self) -> usize {
        self.found.len()
    }

    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.iter().any(|one| one.severity == Severity::Error)
    }

    /// The same text as `Display`, with a terminal's colour codes.
    pub fn colored(&self) -> String {
        render::text(self, &annotate_snippets::Renderer::styled())
    }

    /// An array of `{severity, code, message, file, line, column, labels, help, notes}`, for tools.
    /// The codes are stable; the wording is not, and more keys may come.
    pub fn to_json(&self) -> serde_json::Value {
        let each = self.iter().map(|one| render::json(one, &self.sources));
        each.collect()
    }

    #[doc(hidden)]
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.found.iter()
    }

    /// The texts that the findings point into.
    #[doc(hidden)]
    pub fn sources(&self) -> &Sources {
        &self.sources
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render::text(self, &annotate_snippets::Renderer::plain()))
    }
}

/// Readable too, because `unwrap` and a `main` that returns an error print this form.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// One finding, built as `Diagnostic::error(code, message).at(span, label).help(fix)`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Diagnostic {
    pub severity: Severity,
    /// A stable name in kebab case, such as `unknown-key`.
    pub code: &'static str,
    /// rustc's own code, such as `E0308`, which is shown in place of `code`.
    pub rustc_code: Option<String>,
    pub message: String,
    /// The first is the place of the mistake; the others give context.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Vec<String>,
    pub fixes: Vec<Fix>,
}

/// A suggestion that an editor can apply.
#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    /// Each text takes the place of what is under its span.
    pub edits: Vec<Spanned<String>>,
}

impl Fix {
    pub fn write(span: Span, text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            title: format!("Write `{text}`"),
            edits: vec![span.with(text)],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    /// May be empty.
    pub text: String,
}

impl Diagnostic {
    pub fn error(code: impl Into<&'static str>, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: code.into(),
            rustc_code: None,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            help: Vec::new(),
            fixes: Vec::new(),
        }
    }

    pub fn warning(code: impl Into<&'static str>, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(code, message)
        }
    }

    /// Adds a label. The first call gives the place of the mistake.
    pub fn at(mut self, span: Span, text: impl Into<String>) -> Self {
        let text = text.into();
        self.labels.push(Label { span, text });
        self
    }

    /// Says how to fix it. The text may have several lines.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help.push(text.into());
        self
    }

    /// Gives background.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    pub fn fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }

    /// Adds the fix that writes `meant` for `word`, if that is all there is at the place of the mistake, quotes aside.
    pub fn replace(self, word: &str, meant: Option<&str>) -> Self {
        let fix = self.span().zip(meant).and_then(|(span, meant)| {
            let Range { start, end } = span.range();
            let range = match span.range().len().checked_sub(word.len())? {
                0 => start..end,
                2 => start + 1..end - 1,
                _ => return None,
            };
            Some(Fix::write(Span::new(span.file, range), meant))
        });
        self.fixes(fix)
    }

    /// Offers `meant` for the `word` at the place of the mistake.
    pub fn did_you_mean(self, word: &str, meant: &str) -> Self {
        (self.help(format!("did you mean `{meant}`?"))).replace(word, Some(meant))
    }

    /// Offers the candidate that `word` misspells, or else lists them.
    pub fn suggest<'a, I>(self, word: &str, candidates: I) -> Self
    where
        I: IntoIterator<Item = &'a str> + Clone,
    {
        match crate::suggest::nearest(word, candidates.clone()) {
            Some(near) => self.did_you_mean(word, near),
            None => match crate::suggest::one_of(candidates) {
                choices if choices.is_empty() => self,
                choices => self.help(format!("use {choices}")),
            },
        }
    }

    pub fn shown_code(&self) -> &str {
        self.rustc_code.as_deref().unwrap_or(self.code)
    }

    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }
}
