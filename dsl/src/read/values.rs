//! Scalars, lists and maps of any meaning.

use std::ops::RangeInclusive;
use std::time::Duration;

use mcp_gen_values::duration;

use super::Reader;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Json, Name, Number};
use crate::source::{Span, Spanned};
use crate::yaml::{self, Entry, Node};

impl Reader<'_> {
    pub(super) fn wrong_shape(&mut self, node: &Node, expected: &str, help: Option<String>) {
        if !node.is_invalid() {
            let message = format!("expected {expected}, found {}", node.describe());
            let error = Code::WrongShape.error(message).at(node.span, "");
            self.report(help.into_iter().fold(error, Diagnostic::help));
        }
    }

    pub(super) fn bad_value<T>(&mut self, node: &Node, what: &str, help: &str) -> Option<T> {
        let text = node.text().unwrap_or_default();
        let error = Code::BadValue.error(format!("`{text}` is not {what}"));
        self.fail(error.at(node.span, "").help(help))
    }

    /// Any scalar but null, as it was typed.
    pub(super) fn text(&mut self, node: &Node) -> Option<Spanned<String>> {
        if let Some(text) = node.text().filter(|_| !node.is_null()) {
            return Some(node.span.with(text.to_owned()));
        }
        let help = match node.plain() {
            Some("") => {
                "give it a value, or remove the key; text that starts with `#` needs quotes".into()
            }
            _ => yaml::quoting_help(self.file_text(node.span), node.span),
        };
        self.wrong_shape(node, "text", Some(help));
        None
    }

    /// Text that passes a test.
    pub(super) fn text_that(
        &mut self,
        node: &Node,
        test: impl Fn(&str) -> bool,
        (what, help): (&str, &str),
    ) -> Option<Spanned<String>> {
        let text = self.text(node)?;
        if test(&text) {
            Some(text)
        } else {
            self.bad_value(node, what, help)
        }
    }

    /// Text with no line break or other control character.
    pub(super) fn line(&mut self, node: &Node) -> Option<String> {
        let is_line = |text: &str| !text.contains(char::is_control);
        let expected = ("one line of text", "remove the line breaks and tabs");
        Some(self.text_that(node, is_line, expected)?.value)
    }

    /// Free text, of which YAML may have silently taken the start as an anchor or the end as a comment.
    pub(super) fn prose(&mut self, node: &Node) -> Option<Spanned<String>> {
        let file = self.file_text(node.span);
        if let Some(anchor) = node.unused_anchor() {
            let error = Code::UnquotedText
                .error("this text needs quotes")
                .at(anchor, "YAML reads this as an anchor, and would drop it")
                .help(yaml::quoting_help(file, anchor))
                .fixes(yaml::quoting_fix(file, anchor));
            return self.fail(error);
        }
        if let Some((comment, spaced)) = self.comment_after(node) {
            let label = "YAML reads the rest of the line as a comment";
            let help = yaml::quoting_help(file, node.span);
            let fix = yaml::quoting_fix(file, node.span);
            if !spaced {
                let error = Code::UnquotedText.error("this text needs quotes");
                return self.fail(error.at(comment, label).help(help).fixes(fix));
            }
            let warning = Diagnostic::warning(Code::CommentAfterText, "a `#` cuts this text short")
                .at(comment, label)
                .help(help)
                .help("if it is a comment, put two spaces before it")
                .fixes(fix);
            self.warnings.push(warning);
        }
        self.text(node)
    }

    /// A `#` one space after unquoted text, and whether a space follows it, as in most comments.
    pub(super) fn comment_after(&self, node: &Node) -> Option<(Span, bool)> {
        node.plain()?;
        let end = node.span.range().end;
        let comment = self.file_text(node.span).get(end..)?.strip_prefix(" #")?;
        let spaced = comment.chars().next().is_none_or(char::is_whitespace);
        Some((Span::new(node.span.file, end + 1..end + 2), spaced))
    }

    pub(super) fn file_text(&self, span: Span) -> &str {
        self.sources.file(span.file).map_or("", |file| file.text())
    }

    pub(super) fn boolean(&mut self, node: &Node) -> Option<bool> {
        if node.as_bool().is_none() {
            let help = match node.text().map(str::to_lowercase).as_deref() {
                Some("yes" | "on" | "y" | "1" | "true") => Some("write `true`, without quotes"),
                Some("no" | "off" | "n" | "0" | "false") => Some("write `false`, without quotes"),
                _ => None,
            };
            self.wrong_shape(node, "`true` or `false`", help.map(str::to_owned));
        }
        node.as_bool()
    }

    pub(super) fn number(&mut self, node: &Node) -> Option<Number> {
        let number = node.as_number();
        if number.is_none() {
            let help = "write a finite number such as `10` or `0.5`, without quotes or separators";
            self.wrong_shape(node, "a number", Some(help.to_owned()));
        }
        number
    }

    pub(super) fn count(&mut self, node: &Node) -> Option<u64> {
        let whole = self.number(node)?.as_i128();
        (whole.and_then(|whole| u64::try_from(whole).ok()))
            .or_else(|| self.bad_value(node, "a count", "write a whole number, 0 or more"))
    }

    pub(super) fn count_within(&mut self, node: &Node, range: RangeInclusive<u64>) -> Option<u64> {
        let count = self.count(node)?;
        let help = format!("write a number from {} to {}", range.start(), range.end());
        (range.contains(&count).then_some(count))
            .or_else(|| self.bad_value(node, "in range", &help))
    }

    /// `resultBytes`.
    pub(super) fn result_bytes(&mut self, node: &Node) -> Option<usize> {
        usize::try_from(self.count_within(node, 0..=u32::MAX.into())?).ok()
    }

    pub(super) fn timeout(&mut self, node: &Node) -> Option<Duration> {
        let help = "give the call some time, as in `30s`";
        match self.duration(node)? {
            timeout if timeout.is_zero() => self.bad_value(node, "a usable timeout", help),
            timeout => Some(timeout),
        }
    }

    pub(super) fn duration(&mut self, node: &Node) -> Option<Duration> {
        let help = format!("write a number and a unit: {}", duration::EXAMPLES);
        let in_millis = |time: &Duration| {
            time.subsec_nanos().is_multiple_of(1_000_000) && u64::try_from(time.as_millis()).is_ok()
        };
        (duration::parse(&self.text(node)?).filter(in_millis))
            .or_else(|| self.bad_value(node, "a duration", &help))
    }

    /// The value that goes with one of some words.
    pub(super) fn choice<T: Copy>(&mut self, node: &Node, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text(node)?;
        let chosen = choices.iter().find(|(word, _)| *word == text.value);
        chosen.map(|(_, value)| *value).or_else(|| {
            let error = Code::BadValue.error(format!("`{text}` is not allowed here"));
            let words = choices.iter().map(|(word, _)| *word);
            self.fail(error.at(node.span, "").suggest(&text, words))
        })
    }

    /// The items of a list that could be read. No value is an empty list.
    pub(super) fn list<T>(
        &mut self,
        node: Option<&Node>,
        mut read: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> Vec<T> {
        let Some(node) = node.filter(|node| !node.is_null()) else {
            return Vec::new();
        };
        let Some(items) = node.as_list() else {
            let help = match node.text() {
                Some(text) => format!("write `[{text}]`"),
                None => "start each item with `- `".to_owned(),
            };
            self.wrong_shape(node, "a list", Some(help));
            return Vec::new();
        };
        items.iter().filter_map(|item| read(self, item)).collect()
    }

    /// A list, or its only item.
    pub(super) fn one_or_more<T>(
        &mut self,
        node: Option<&Node>,
        mut read: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> Vec<T> {
        match node {
            Some(node) if node.as_list().is_none() => read(self, node).into_iter().collect(),
            _ => self.list(node, read),
        }
    }

    /// A map from names to entries. No value is an empty map.
    pub(super) fn entries<'n>(&mut self, node: &'n Node, of: &str) -> Option<&'n [Entry]> {
        if node.is_null() {
            return Some(&[]);
        }
        if node.as_map().is_none() {
            let first = node.as_list().and_then(<[Node]>::first);
            let help = first.map(|first| match first.get("name").and_then(Node::text) {
                Some(name) => format!("write `{name}:` in place of `- name: {name}`"),
                None => "write each as `name: …`, without a `-` before it".to_owned(),
            });
            self.wrong_shape(node, &format!("a map from names to {of}"), help);
        }
        node.as_map()
    }

    pub(super) fn object(&mut self, node: &Node) -> Option<Json> {
        if node.as_map().is_none() {
            self.wrong_shape(node, "a map", None);
        }
        node.as_map().map(|_| node.to_json())
    }
}

pub(super) fn name_of(entry: &Entry) -> Name {
    entry.key.span.with(entry.name().to_owned())
}
