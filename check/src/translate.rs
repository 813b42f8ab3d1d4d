//! rustc's messages as our own diagnostics.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use mcp_gen_codegen::{Generated, Origin};
use mcp_gen_dsl::Diagnostics;
use mcp_gen_dsl::diagnostic::{Diagnostic, Fix};
use mcp_gen_dsl::encoding::read_text;
use mcp_gen_dsl::outline::Outline;
use mcp_gen_dsl::source::{FileId, SourceFile, Sources, Span};

use crate::message::{Excerpt, Message};
use crate::source_map::{self, Fit, Place};

/// What `cargo check` found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The design's files, under their own ids, and then the Rust files that the findings name.
    pub sources: Sources,
    pub in_design: Vec<Diagnostic>,
    pub elsewhere: Vec<Elsewhere>,
}

/// A finding about Rust that is not the design's.
#[derive(Clone, Debug)]
pub struct Elsewhere {
    pub diagnostic: Diagnostic,
    /// As rustc shows it.
    pub rendered: String,
}

impl Report {
    /// Adds an error that is about no file.
    pub fn fail(&mut self, diagnostic: Diagnostic) {
        let rendered = Diagnostics::new(Sources::default(), vec![diagnostic.clone()]).to_string();
        self.elsewhere.push(Elsewhere {
            diagnostic,
            rendered,
        });
    }

    /// Every finding, with `others` about the same design.
    pub fn all(&self, others: &Diagnostics) -> Diagnostics {
        let elsewhere = self.elsewhere.iter().map(|one| &one.diagnostic);
        let all = others.iter().chain(&self.in_design).chain(elsewhere);
        Diagnostics::new(self.sources.clone(), all.cloned().collect())
    }
}

pub(crate) fn translate(
    messages: &[Message],
    workspace: &Path,
    outline: &Outline,
    generated: &Generated,
) -> Report {
    let mut translator = Translator {
        workspace,
        outline,
        generated,
        sources: outline.sources.clone(),
        opened: HashMap::new(),
    };
    let mut report = Report::default();
    // A file that two targets share is reported for each.
    let mut seen = HashSet::new();
    for message in messages.iter().filter(|one| seen.insert(&one.rendered)) {
        match translator.in_design(message) {
            Some(diagnostic) => report.in_design.push(diagnostic),
            None => report.elsewhere.push(translator.elsewhere(message)),
        }
    }
    report.sources = translator.sources;
    report
}

struct Translator<'a> {
    workspace: &'a Path,
    outline: &'a Outline,
    generated: &'a Generated,
    sources: Sources,
    opened: HashMap<&'a Path, Option<RustFile<'a>>>,
}

#[derive(Clone, Copy)]
struct RustFile<'a> {
    id: FileId,
    /// If it is this design's generated code.
    origins: Option<&'a [Origin]>,
}

impl<'a> Translator<'a> {
    /// The message at its place in the design, if it has one.
    fn in_design(&mut self, message: &'a Message) -> Option<Diagnostic> {
        // Each excerpt with what is said of it, the main one first.
        let mut excerpts: Vec<(&Excerpt, &str)> = (message.spans.iter())
            .map(|one| (one, label(one, "")))
            .collect();
        excerpts.sort_by_key(|(one, _)| !one.is_primary);
        for note in message
            .children
            .iter()
            .filter(|child| child.level == "note")
        {
            let text =
                |one: &'a Excerpt| label(one, if one.is_primary { &note.message } else { "" });
            excerpts.extend(note.spans.iter().map(|one| (one, text(one))));
        }
        // That a future is not `Send` is said of the generated code that spawns it, and a note has the cause.
        let mut main = excerpts.first()?.0.outwards();
        if !main.any(|one| self.open(one).is_some_and(|file| file.origins.is_some())) {
            return None;
        }
        let mut places = excerpts.iter().enumerate();
        let (first, place) =
            places.find_map(|(index, (one, _))| Some((index, self.place(one)?)))?;
        let mut diagnostic = heading(message).at(place.span, excerpts.remove(first).1);
        for (excerpt, text) in excerpts {
            let span = match self.place(excerpt) {
                Some(place) => (place.fit != Fit::Around).then_some(place.span),
                None => self.in_users_rust(excerpt),
            };
            if let Some(span) = span.filter(|_| !text.is_empty()) {
                diagnostic = diagnostic.at(span, text);
            }
        }
        for child in &message.children {
            let is_label = diagnostic
                .labels
                .iter()
                .any(|one| one.text == child.message);
            diagnostic = match child.level.as_str() {
                "help" => diagnostic.help(help(child)).fixes(self.fixes(child)),
                _ if is_label => diagnostic,
                _ => diagnostic.note(&child.message),
            };
        }
        Some(diagnostic)
    }

    fn elsewhere(&mut self, message: &'a Message) -> Elsewhere {
        let mut diagnostic = heading(message);
        for excerpt in message.spans.iter().filter(|one| one.is_primary) {
            let outermost = excerpt.outwards().last().unwrap_or(excerpt);
            if let Some(span) = self.span(outermost) {
                diagnostic = diagnostic.at(span, label(excerpt, ""));
            }
        }
        for child in &message.children {
            diagnostic = match child.level.as_str() {
                "help" => diagnostic.help(help(child)),
                _ => diagnostic.note(&child.message),
            };
        }
        Elsewhere {
            diagnostic,
            rendered: message.rendered.clone().unwrap_or_default(),
        }
    }

    /// Replacements for one place are choices, and those for several belong together.
    fn fixes(&mut self, help: &'a Message) -> Vec<Fix> {
        let edit = |excerpt: &'a Excerpt| {
            let (text, place) = (excerpt.suggested_replacement.clone()?, self.place(excerpt)?);
            let is_whole = excerpt.suggestion_applicability.as_deref() != Some("HasPlaceholders");
            (is_whole && place.fit == Fit::Exact && suits_any_scalar(&text, &place))
                .then(|| place.span.with(text))
        };
        let edits: Option<Vec<_>> = help.spans.iter().map(edit).collect();
        let edits = edits.unwrap_or_default();
        if edits.windows(2).all(|two| two[0].span == two[1].span) {
            let choices = edits.into_iter().map(|edit| Fix {
                title: format!("{}: `{edit}`", help.message),
                edits: vec![edit],
            });
            return choices.collect();
        }
        let title = help.message.clone();
        vec![Fix { title, edits }]
    }

    fn place(&mut self, excerpt: &'a Excerpt) -> Option<Place> {
        excerpt.outwards().find_map(|excerpt| {
            let (file, span) = (self.open(excerpt)?, self.span(excerpt)?);
            source_map::place(
                self.sources.file(file.id)?,
                file.origins?,
                span.range(),
                self.outline,
            )
        })
    }

    /// Cargo names the workspace's files by relative paths, and those of dependencies by absolute ones.
    fn in_users_rust(&mut self, excerpt: &'a Excerpt) -> Option<Span> {
        let is_users = excerpt.file_name.is_relative() && self.open(excerpt)?.origins.is_none();
        self.span(excerpt).filter(|_| is_users)
    }

    fn span(&mut self, excerpt: &'a Excerpt) -> Option<Span> {
        let id = self.open(excerpt)?.id;
        Some(Span::new(id, bytes(self.sources.file(id)?, excerpt)))
    }

    /// Generated code is known by its text, so it may lie anywhere, as in a build script's `OUT_DIR`.
    fn open(&mut self, excerpt: &'a Excerpt) -> Option<RustFile<'a>> {
        *self.opened.entry(&excerpt.file_name).or_insert_with(|| {
            let path = self.workspace.join(&excerpt.file_name);
            let text = File::open(&path)
                .and_then(read_text)
                .ok()?
                .replace("\r\n", "\n");
            let generated = self
                .generated
                .files()
                .iter()
                .find(|file| file.contents() == text);
            let here = std::env::current_dir().unwrap_or_default();
            Some(RustFile {
                id: self
                    .sources
                    .add(path.strip_prefix(here).unwrap_or(&path), text),
                origins: generated.map(mcp_gen_codegen::File::origins),
            })
        })
    }
}

fn heading(message: &Message) -> Diagnostic {
    let heading = match message.is_error() {
        true => Diagnostic::error("rustc", &message.message),
        false => Diagnostic::warning("rustc", &message.message),
    };
    Diagnostic {
        rustc_code: message.code.as_ref().map(|code| code.code.clone()),
        ..heading
    }
}

fn label<'a>(excerpt: &'a Excerpt, otherwise: &'a str) -> &'a str {
    excerpt.label.as_deref().unwrap_or(otherwise)
}

/// The advice, with the code that rustc would show below it. An import is shown as the design spells one.
fn help(help: &Message) -> String {
    let spelling = |code: &str| match code.strip_prefix("use ") {
        Some(path) => format!("`use: [{}]`", path.trim_end_matches(';')),
        None => format!("`{code}`"),
    };
    let replacements =
        (help.spans.iter()).filter_map(|one| Some(one.suggested_replacement.as_ref()?.trim()));
    let shown: Vec<_> = replacements
        .filter(|code| !code.is_empty())
        .map(spelling)
        .collect();
    match shown.is_empty() {
        true => help.message.clone(),
        false => format!("{}: {}", help.message, shown.join(", ")),
    }
}

/// Whether YAML reads `code` as itself at that place, however the value is quoted.
fn suits_any_scalar(code: &str, place: &Place) -> bool {
    let is_special =
        code.contains(['\'', '"', '\\', '\n', '#', ',', '[', ']', '{', '}']) || code.contains(": ");
    let is_indicator =
        place.span.start == place.value.start && code.starts_with(['&', '*', '!', '|', '-']);
    !is_special && !is_indicator
}

fn bytes(file: &SourceFile, excerpt: &Excerpt) -> Range<usize> {
    let offset = |line, column: usize| {
        let line = file.line_range(line);
        let before = file.text()[line.clone()]
            .chars()
            .take(column.saturating_sub(1));
        line.start + before.map(char::len_utf8).sum::<usize>()
    };
    offset(excerpt.line_start, excerpt.column_start)..offset(excerpt.line_end, excerpt.column_end)
}
