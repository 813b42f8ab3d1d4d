//! Diagnostics as text and as JSON.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::{Value, json};

use super::{Diagnostic, Diagnostics, Label, Severity};
use crate::source::{SourceFile, Sources};

/// Nobody reads further, and JSON still has them all.
const MOST_SHOWN: usize = 100;
/// Labels further apart than this many lines get an excerpt each, so the cost does not grow with the file.
const NEAR: usize = 200;

pub(super) fn text(all: &Diagnostics, renderer: &Renderer) -> String {
    let shown = all.iter().take(MOST_SHOWN);
    let mut blocks: Vec<_> = shown
        .map(|one| renderer.render(&[group(one, &all.sources)]))
        .collect();
    if all.len() > MOST_SHOWN {
        blocks.push(format!("and {} more", all.len() - MOST_SHOWN));
    }
    blocks.join("\n\n")
}

fn group<'a>(one: &'a Diagnostic, sources: &'a Sources) -> Group<'a> {
    let level = match one.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut excerpts: Vec<Excerpt<'a>> = Vec::new();
    for (index, label) in one.labels.iter().enumerate() {
        let Some(file) = sources.file(label.span.file) else {
            continue;
        };
        let line = file.line_of(label.span.range().start);
        let kind = match index {
            0 => AnnotationKind::Primary,
            _ => AnnotationKind::Context,
        };
        let near = |excerpt: &&mut Excerpt<'_>| {
            std::ptr::eq(excerpt.file, file) && excerpt.first_line.abs_diff(line) <= NEAR
        };
        if let Some(excerpt) = excerpts.iter_mut().find(near) {
            excerpt.first_line = excerpt.first_line.min(line);
            excerpt.last_line = excerpt.last_line.max(line);
            excerpt.labels.push((kind, label));
        } else {
            excerpts.push(Excerpt {
                file,
                first_line: line,
                last_line: line,
                labels: vec![(kind, label)],
            });
        }
    }
    let message = |level: Level<'a>, text: &str| level.message(printable(text));
    Group::with_title(level.primary_title(&one.message).id(one.shown_code()))
        .elements(excerpts.iter().map(Excerpt::snippet))
        .elements(one.notes.iter().map(|text| message(Level::NOTE, text)))
        .elements(one.help.iter().map(|text| message(Level::HELP, text)))
}

/// The renderer passes notes through as they are, and they may quote a design.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

struct Excerpt<'a> {
    file: &'a SourceFile,
    first_line: usize,
    last_line: usize,
    labels: Vec<(AnnotationKind, &'a Label)>,
}

impl<'a> Excerpt<'a> {
    fn snippet(&self) -> Snippet<'a, Annotation<'a>> {
        let start = self.file.line_range(self.first_line).start;
        let end = self.file.line_range(self.last_line).end;
        let annotations = self.labels.iter().map(|(kind, label)| {
            let range = self.first_line_of(label);
            let text = Some(label.text.as_str()).filter(|text| !text.is_empty());
            kind.span(range.start - start..range.end - start)
                .label(text)
        });
        Snippet::source(self.file.text().get(start..end).unwrap_or(""))
            .path(self.file.path().display().to_string())
            .line_start(self.first_line)
            .annotations(annotations)
    }

    /// A value of many lines is marked by its first, which is enough to find it.
    fn first_line_of(&self, label: &Label) -> Range<usize> {
        let range = label.span.range();
        let line = self.file.line_range(self.file.line_of(range.start));
        let range = range.start.min(line.end)..range.end.min(line.end);
        match self.file.text().get(range.clone()) {
            Some(_) => range,
            None => line,
        }
    }
}

pub(super) fn json(one: &Diagnostic, sources: &Sources) -> Value {
    let labels = one.labels.iter().filter_map(|label| {
        let file = sources.file(label.span.file)?;
        let start = file.location(label.span.range().start);
        let end = file.location(label.span.range().end);
        Some(json!({
            "file": start.path.display().to_string(),
            "line": start.line,
            "column": start.column,
            "endLine": end.line,
            "endColumn": end.column,
            "text": label.text,
        }))
    });
    let place = one.span().and_then(|span| sources.location(span));
    json!({
        "severity": match one.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        },
        "code": one.shown_code(),
        "message": one.message,
        "file": place.map(|place| place.path.display().to_string()),
        "line": place.map(|place| place.line),
        "column": place.map(|place| place.column),
        "labels": labels.collect::<Value>(),
        "help": one.help,
        "notes": one.notes,
    })
}
