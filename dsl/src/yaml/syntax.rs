//! Syntax errors, explained in terms of what the author meant.

use std::ops::Range;

use granit_parser::{ErrorKind, Parser, ScanError};

use super::DEEPEST_NESTING;
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::source::{FileId, Span};

/// Keys whose value is free text, even when it starts as a YAML list, map or string does.
const TEXT_KEYS: [&str; 8] = [
    "call",
    "description",
    "instructions",
    "pattern",
    "text",
    "title",
    "uri",
    "when",
];
/// How far to look for the ends of a line. A whole JSON file may be one line.
const LONGEST_LINE: usize = 4096;

/// A mistake that stops the parser.
pub(super) struct Failure {
    pub(super) error: Box<Diagnostic>,
    pub(super) offset: usize,
    /// Whether text that lacks its quotes could be the cause.
    pub(super) may_be_text: bool,
}

impl Failure {
    pub(super) fn fatal(error: Diagnostic) -> Self {
        Self {
            offset: error.span().unwrap_or_default().range().start,
            error: Box::new(error),
            may_be_text: false,
        }
    }

    fn or_text(error: Diagnostic) -> Self {
        Self {
            may_be_text: true,
            ..Self::fatal(error)
        }
    }
}

pub(super) fn explain(error: &ScanError, text: &str, file: FileId) -> Failure {
    let offset = error.marker().byte_offset().unwrap_or(0).min(text.len());
    let span = Span::new(file, offset..offset);
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return Failure::fatal(too_deep(span));
    }
    if let Some(tab) = indenting_tab(error, text, offset) {
        let error = Code::TabIndentation
            .error("YAML cannot be indented with tabs")
            .at(Span::new(file, tab..tab + 1), "a tab")
            .help("indent with spaces, two for each level");
        return Failure::fatal(error);
    }
    if let Some(error) = pasted(text, offset, file) {
        return Failure::fatal(error);
    }
    let help = match error.kind() {
        ErrorKind::MappingValueNotAllowed | ErrorKind::InvalidColonPlacement => {
            "line this key up with its siblings, and check that the key above ends in `: `; \
             text that holds `: ` needs quotes"
        }
        ErrorKind::SimpleKeyExpected => "write `key: value`, with a space after the colon",
        ErrorKind::UnknownQuotedScalarEscape => "use single quotes, where `\\` means itself",
        ErrorKind::UnclosedQuotedScalar | ErrorKind::InvalidQuotedScalarIndent => "close the quote",
        ErrorKind::ExpectedFlowMappingSeparator
        | ErrorKind::ExpectedFlowSequenceSeparator
        | ErrorKind::MismatchedFlowCollectionEnd { .. }
        | ErrorKind::UnclosedFlowCollection { .. } => {
            "check the commas and brackets; between brackets, text that holds `,[]{}` needs quotes"
        }
        _ => "check the indentation and the quotes of this line and the one above",
    };
    let error = Code::YamlSyntax.error(format!("invalid YAML: {}", error.info()));
    Failure::or_text(error.at(span, "").help(help))
}

/// What comes along with text copied from a page, on the line of `offset` or the one before.
fn pasted(text: &str, offset: usize, file: FileId) -> Option<Diagnostic> {
    let line = line_around(text, offset)?;
    let previous = line_around(text, line.start.saturating_sub(1))?;
    [line, previous].into_iter().find_map(|line| {
        let content = text.get(line.clone())?;
        let error = |start: usize, length: usize, what: &str, help: &str| {
            let span = Span::new(file, line.start + start..line.start + start + length);
            let error = Code::YamlSyntax.error(format!("invalid YAML: this is {what}"));
            Some(error.at(span, "").help(help))
        };
        if content.starts_with("```") {
            return error(
                0,
                3,
                "a Markdown fence",
                "remove it, here and at the other end",
            );
        }
        // Only in the indentation or around the colon does such a space change the structure.
        let key_end = content.find(':').map_or(0, |colon| colon + 1);
        let mut characters = content.char_indices().take_while(|(at, _)| *at <= key_end);
        let (start, space) = characters.find(|(_, c)| c.is_whitespace() && !c.is_ascii())?;
        let what = format!("U+{:04X}, which only looks like a space", u32::from(space));
        error(
            start,
            space.len_utf8(),
            &what,
            "type an ordinary space in its place",
        )
    })
}

/// The parser may blame the line before the tab.
fn indenting_tab(error: &ScanError, text: &str, offset: usize) -> Option<usize> {
    let line = line_around(text, offset)?;
    let next = error.info().contains("tab").then_some(line.end + 1);
    std::iter::once(line.start).chain(next).find_map(|start| {
        let rest = text.get(start..)?;
        let indented = rest.trim_start_matches([' ', '\n']);
        (indented.starts_with('\t')).then_some(start + rest.len() - indented.len())
    })
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    let message = format!("maps and lists nest more than {DEEPEST_NESTING} deep");
    Code::LimitExceeded.error(message).at(span, "")
}

pub(super) fn complex_key(span: Span) -> Failure {
    let error = Code::YamlSyntax.error("a key must be text");
    let help = "if this is meant as text, such as `{{ name }}`, put it in quotes";
    Failure::or_text(error.at(span, "this is a map or a list").help(help))
}

pub(super) fn tag_error(text: &str, tag: Span) -> Diagnostic {
    let error = Code::YamlTag
        .error("YAML tags are not supported")
        .at(tag, "YAML reads this as a tag, and would drop it");
    match text.get(tag.range()) {
        Some(written) if written.starts_with("!!") => error.help("remove it"),
        _ => (error.help(quoting_help(text, tag))).fixes(quoting_fix(text, tag)),
    }
}

pub(super) fn alias_error(text: &str, name: &str, span: Span) -> Diagnostic {
    Code::UnknownAnchor
        .error(format!("no anchor `&{name}` comes before this alias"))
        .at(span, "YAML reads `*` as the start of an alias")
        .help(format!(
            "mark the value to reuse with `&{name}`, earlier in this file"
        ))
        .help(quoting_help(text, span))
        .fixes(quoting_fix(text, span))
}

/// Shows the line of `span` rewritten so that YAML keeps all of its value as text.
pub fn quoting_help(text: &str, span: Span) -> String {
    let line = KeyValue::at(text, span.range().start);
    match line.filter(|line| line.range.start == span.range().start) {
        Some(line) => line.help(),
        None => "if it is text, put it in single quotes".to_owned(),
    }
}

/// Quotes the value that starts at `span`, unless it goes on below its line.
pub(crate) fn quoting_fix(text: &str, span: Span) -> Option<Fix> {
    let line = KeyValue::at(text, span.range().start)?;
    let mut below = text.get(line.range.end..)?.lines().skip(1);
    let next = below.find(|next| !next.trim().is_empty());
    let goes_on = next.is_some_and(|next| next.len() - next.trim_start().len() > line.indent);
    let quoted = format!("'{}'", line.value.replace('\'', "''"));
    (line.range.start == span.range().start && !goes_on).then(|| Fix {
        title: "Put the text in quotes".to_owned(),
        edits: vec![Span::new(span.file, line.range).with(quoted)],
    })
}

fn line_around(text: &str, offset: usize) -> Option<Range<usize>> {
    let (before, after) = text.as_bytes().split_at_checked(offset)?;
    let in_line = |byte: &&u8| **byte != b'\n';
    let back = before.iter().rev().take(LONGEST_LINE).take_while(in_line);
    let forth = after.iter().take(LONGEST_LINE).take_while(in_line);
    let line = offset - back.count()..offset + forth.count();
    (line.len() < LONGEST_LINE).then_some(line)
}

/// A line of the form `key: value`.
struct KeyValue<'a> {
    indent: usize,
    key: &'a str,
    value: &'a str,
    range: Range<usize>,
}

impl<'a> KeyValue<'a> {
    fn at(text: &'a str, offset: usize) -> Option<Self> {
        let range = line_around(text, offset)?;
        let line = text.get(range.clone())?.trim_end();
        let content = line.trim_start_matches([' ', '-']);
        let (key, value) = content.split_once(": ")?;
        let value = value.trim_start();
        let end = range.start + line.len();
        (!key.starts_with(['{', '[', '"', '\'', '#'])).then_some(Self {
            indent: line.len() - content.len(),
            key,
            value,
            range: end - value.len()..end,
        })
    }

    fn help(&self) -> String {
        let Self { key, value, .. } = self;
        if matches!(
            *key,
            "call" | "description" | "instructions" | "text" | "when"
        ) {
            format!("to keep it all as text, put it under `|`:\n{key}: |\n  {value}")
        } else {
            let value = value.replace('\'', "''");
            format!("to keep it all as text, quote it:\n{key}: '{value}'")
        }
    }
}

/// A value that is surely meant as text, but that YAML cannot read without quotes.
pub(super) struct Unquoted {
    value: Range<usize>,
    /// Where the more indented lines below it end.
    end: usize,
    cause: &'static str,
}

impl Unquoted {
    pub(super) fn at(text: &str, offset: usize) -> Option<Self> {
        let line = KeyValue::at(text, offset).filter(|line| line.range.start <= offset)?;
        let value = line.value;
        let breaks_alone = || Parser::new_from_str(&format!("k: {value}")).any(|e| e.is_err());
        let cause = if value.starts_with("{{") || value.starts_with("{%") {
            "YAML reads `{` as the start of a map"
        } else if value.len() < 2 || !breaks_alone() {
            return None;
        } else if value.starts_with(['"', '\'', '[', '{']) {
            let is_text = TEXT_KEYS.contains(&line.key) && !value.starts_with("{type:");
            let ends_early = value.match_indices(['"', '\'', ']', '}']).any(|(at, _)| {
                let start = value.get(..=at).unwrap_or(value);
                at + 1 < value.len() && Parser::new_from_str(start).all(|event| event.is_ok())
            });
            (is_text && ends_early)
                .then_some("YAML ends the value at its closing quote or bracket")?
        } else if value.starts_with(['*', '&', '!', '@', '`', '%', '|', '>', '-', '?', ',']) {
            "YAML gives its first character a meaning"
        } else if value.contains(": ") || value.ends_with(':') {
            "YAML reads `: ` as the start of a map"
        } else {
            return None;
        };
        let below = text.get(line.range.end..)?.split_inclusive('\n');
        let deeper = below.take_while(|next| {
            next.trim().is_empty() || next.len() - next.trim_start().len() > line.indent
        });
        Some(Self {
            end: line.range.end + deeper.map(str::len).sum::<usize>(),
            value: line.range,
            cause,
        })
    }

    pub(super) fn error(&self, text: &str, file: FileId) -> Diagnostic {
        let span = Span::new(file, self.value.clone());
        Code::UnquotedText
            .error("this text needs quotes")
            .at(span, self.cause)
            .help(quoting_help(text, span))
            .fixes(quoting_fix(text, span))
    }

    /// Swaps the value for an alias to nothing, keeping every offset, so that the rest can be read.
    pub(super) fn blank_out(&self, text: &mut String) -> usize {
        let rest = text.as_bytes().get(self.value.start + 2..self.end);
        let blanks = rest.unwrap_or_default().iter();
        let blanks = blanks.map(|&byte| if byte == b'\n' { '\n' } else { ' ' });
        let filler: String = "*_".chars().chain(blanks).collect();
        text.replace_range(self.value.start..self.end, &filler);
        self.value.start
    }
}
