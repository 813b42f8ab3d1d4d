//! Our diagnostics as the protocol's, each with its quick fixes.

use std::collections::HashMap;
use std::ops::Range as Bytes;

use mcp_gen_check::Report;
use mcp_gen_dsl::Diagnostics;
use mcp_gen_dsl::diagnostic::{Diagnostic, Fix, Severity};
use mcp_gen_dsl::source::{Sources, Span, identity};
use serde_json::{Value, json};

use crate::documents::Documents;
use crate::protocol::{Location, Range};

pub(crate) struct Finding {
    pub(crate) location: Location,
    pub(crate) diagnostic: Value,
    /// Code actions.
    pub(crate) fixes: Vec<Value>,
}

/// What has no place goes at the top of `main`, the URI of the design's main file.
pub(crate) fn of_design(found: &Diagnostics, documents: &Documents, main: &str) -> Vec<Finding> {
    let locate = |span| documents.location(found.sources(), span);
    let each = found.iter().map(|one| {
        let location = one.span().and_then(locate).unwrap_or_else(|| top(main));
        finding(one, "mcp-gen", location, 1, &locate)
    });
    each.collect()
}

/// What rustc said at the last save. A finding moves with its text, and goes when that is edited.
pub(crate) fn of_rustc(report: &Report, documents: &Documents, main: &str) -> Vec<Finding> {
    let mut now = Sources::default();
    let mut edits = HashMap::new();
    for (id, then) in report.sources.files() {
        let text = documents.text(&identity(then.path())).unwrap_or_default();
        edits.insert(id, Edit::between(then.text(), &text));
        now.add(then.path(), text);
    }
    let locate = |span: Span| {
        let moved = edits.get(&span.file)?.apply(span.range())?;
        documents.location(&now, Span::new(span.file, moved))
    };
    let in_design = (report.in_design.iter())
        .filter_map(|one| Some(finding(one, "rustc", locate(one.span()?)?, 1, &locate)));
    // A Rust file has a language server of its own, but a design's author should know that the crate is broken.
    let elsewhere = report.elsewhere.iter().map(|one| &one.diagnostic);
    let elsewhere = (elsewhere.filter(|one| one.severity == Severity::Error)).map(|one| {
        let mut placed = one.clone();
        if let Some(place) = one.span().and_then(|span| report.sources.location(span)) {
            placed.message = format!("{place}: {}", one.message);
        }
        finding(&placed, "rustc", top(main), 0, &locate)
    });
    in_design.chain(elsewhere).collect()
}

fn top(uri: &str) -> Location {
    Location {
        uri: uri.to_owned(),
        range: Range::default(),
    }
}

/// The first `own_labels` are about `location` itself, and the others become related places.
fn finding(
    one: &Diagnostic,
    source: &str,
    location: Location,
    own_labels: usize,
    locate: &dyn Fn(Span) -> Option<Location>,
) -> Finding {
    let labels = one
        .labels
        .iter()
        .take(own_labels)
        .map(|label| label.text.clone());
    let lines: Vec<_> = (std::iter::once(one.message.clone()))
        .chain(labels.filter(|text| !text.is_empty()))
        .chain(one.notes.iter().map(|text| format!("note: {text}")))
        .chain(one.help.iter().map(|text| format!("help: {text}")))
        .collect();
    let related = one.labels.iter().skip(own_labels).filter_map(|label| {
        let text = if label.text.is_empty() {
            "here"
        } else {
            &label.text
        };
        Some(json!({"location": locate(label.span)?, "message": text}))
    });
    let diagnostic = json!({
        "range": location.range,
        "severity": match one.severity {
            Severity::Error => 1,
            Severity::Warning => 2,
        },
        "code": one.shown_code(),
        "source": source,
        "message": lines.join("\n"),
        "relatedInformation": related.collect::<Value>(),
    });
    let action = |fix: &Fix| {
        let mut changes: HashMap<String, Vec<Value>> = HashMap::new();
        for edit in &fix.edits {
            let Location { uri, range } = locate(edit.span)?;
            changes
                .entry(uri)
                .or_default()
                .push(json!({"range": range, "newText": edit.value}));
        }
        Some(json!({
            "title": fix.title,
            "kind": "quickfix",
            "diagnostics": [diagnostic],
            "isPreferred": one.fixes.len() == 1,
            "edit": {"changes": changes},
        }))
    };
    let fixes = one.fixes.iter().filter_map(action).collect();
    Finding {
        location,
        diagnostic,
        fixes,
    }
}

/// How a text has changed: all that differs lies in one stretch of it.
struct Edit {
    replaced: Bytes<usize>,
    length: usize,
}

impl Edit {
    fn between(then: &str, now: &str) -> Self {
        let is_same = |(one, other): &(u8, u8)| one == other;
        let head = then.bytes().zip(now.bytes()).take_while(is_same).count();
        let backwards = then
            .bytes()
            .skip(head)
            .rev()
            .zip(now.bytes().skip(head).rev());
        let tail = backwards.take_while(is_same).count();
        Self {
            replaced: head..then.len() - tail,
            length: now.len() - tail - head,
        }
    }

    /// Where these bytes are now, unless the change touches them.
    fn apply(&self, bytes: Bytes<usize>) -> Option<Bytes<usize>> {
        let moved = |offset: usize| offset - self.replaced.len() + self.length;
        if bytes.end < self.replaced.start || (self.replaced.is_empty() && self.length == 0) {
            Some(bytes)
        } else {
            (bytes.start > self.replaced.end).then(|| moved(bytes.start)..moved(bytes.end))
        }
    }
}
