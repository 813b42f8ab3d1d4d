//! Writes YAML as people write designs: short maps on one line, long texts as blocks, quotes only where needed.

use std::ops::Range;

use mcp_gen_dsl::model::Json;

/// A map or a list that would make its line longer than this is written as a block.
const WIDTH: usize = 110;

/// Tells an importer which piece of its input some lines came from.
pub(crate) type Origin = *const Json;

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Scalar(Json),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
    /// A map that is never put on one line.
    Block(Vec<(String, Node)>),
    /// A block with an empty line between its entries.
    Section(Vec<(String, Node)>),
    From(Origin, Box<Node>),
}

impl From<&Json> for Node {
    fn from(json: &Json) -> Self {
        match json {
            Json::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Json::Object(members) => Self::Map(
                members
                    .iter()
                    .map(|(key, value)| (key.clone(), value.into()))
                    .collect(),
            ),
            scalar => Self::Scalar(scalar.clone()),
        }
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Self::Scalar(text.into())
    }
}

/// A YAML document, and where its parts came from.
#[derive(Default)]
pub(crate) struct YamlText {
    pub(crate) text: String,
    /// Inner parts come before those around them.
    origins: Vec<(Range<usize>, Origin)>,
}

impl YamlText {
    pub(crate) fn document(entries: &[(String, Node)]) -> Self {
        let mut written = Self::default();
        for entry @ (_, value) in entries {
            if matches!(value, Node::Block(_) | Node::Section(_)) && !written.text.is_empty() {
                written.text.push('\n');
            }
            written.entry(entry, 0);
        }
        written
    }

    /// The origins of the byte at `offset`, innermost first.
    pub(crate) fn origins_at(&self, offset: usize) -> impl Iterator<Item = Origin> {
        let ended = self
            .origins
            .partition_point(|(range, _)| range.end <= offset);
        let around =
            (self.origins.iter().skip(ended)).filter(move |(range, _)| range.contains(&offset));
        around.map(|(_, origin)| *origin)
    }

    /// Writes `key: value` where the text ends, which is at column `indent`.
    fn entry(&mut self, (key, value): &(String, Node), indent: usize) {
        let start = self.text.len();
        // YAML takes a key of over 1,024 characters only in this form.
        match scalar(key, false) {
            key if key.len() > 1000 => self.text += &format!("? {key}\n{:indent$}:", ""),
            key => self.text += &format!("{key}:"),
        }
        self.value(value, start, indent, indent + key.len() + 2);
    }

    fn value(&mut self, value: &Node, start: usize, indent: usize, column: usize) {
        let inner = indent + 2;
        let in_list = self.text.ends_with('-');
        let line = match value {
            Node::Scalar(_) | Node::From(..) => None,
            _ if !has_at_most(value, &mut { WIDTH }) => None,
            _ => one_line(value)
                .filter(|line| line.len() <= 2 || column + line.chars().count() <= WIDTH),
        };
        match (value, line) {
            (_, Some(line)) => self.text += &format!(" {line}\n"),
            (Node::From(origin, node), _) => {
                self.value(node, start, indent, column);
                self.origins.push((start..self.text.len(), *origin));
            }
            (Node::Scalar(Json::String(text)), _) if suits_a_block(text) => {
                self.text += if text.ends_with('\n') {
                    " |\n"
                } else {
                    " |-\n"
                };
                for line in text.lines() {
                    let inner = if line.is_empty() { 0 } else { inner };
                    self.text += &format!("{:inner$}{line}\n", "");
                }
            }
            (Node::Scalar(Json::String(text)), _) => {
                self.text += &format!(" {}\n", scalar(text, false))
            }
            (Node::Scalar(json), _) => self.text += &format!(" {json}\n"),
            (Node::List(items), _) => {
                self.text.push('\n');
                for item in items {
                    let start = self.text.len();
                    self.text += &format!("{:inner$}-", "");
                    self.value(item, start, inner, inner + 2);
                }
            }
            (Node::Map(entries) | Node::Block(entries) | Node::Section(entries), _) => {
                for (index, entry) in entries.iter().enumerate() {
                    match (index, in_list, value) {
                        (0, true, _) => self.text.push(' '),
                        (0, false, _) | (_, _, Node::Section(_)) => {
                            self.text += &format!("\n{:inner$}", "")
                        }
                        _ => self.text += &format!("{:inner$}", ""),
                    }
                    self.entry(entry, inner);
                }
            }
        }
    }
}

/// Whether a node has so few parts, found without visiting more.
fn has_at_most(node: &Node, parts: &mut usize) -> bool {
    *parts = parts.saturating_sub(1);
    *parts > 0
        && match node {
            Node::List(items) => items.iter().all(|item| has_at_most(item, parts)),
            Node::Map(entries) => entries.iter().all(|(_, value)| has_at_most(value, parts)),
            _ => true,
        }
}

/// The node in flow style, if it can be written so. A part with an origin needs lines of its own.
fn one_line(node: &Node) -> Option<String> {
    let joined = |parts: Option<Vec<String>>| parts.map(|parts| parts.join(", "));
    Some(match node {
        Node::Scalar(Json::String(text)) if suits_a_block(text) => return None,
        Node::Scalar(Json::String(text)) => scalar(text, true),
        Node::Scalar(json) => json.to_string(),
        Node::List(items) => format!("[{}]", joined(items.iter().map(one_line).collect())?),
        Node::Map(entries) => {
            let entry = |(key, value): &(String, Node)| {
                Some(format!("{}: {}", scalar(key, true), one_line(value)?))
            };
            format!("{{{}}}", joined(entries.iter().map(entry).collect())?)
        }
        Node::Block(entries) | Node::Section(entries) if entries.is_empty() => "{}".to_owned(),
        Node::Block(_) | Node::Section(_) | Node::From(..) => return None,
    })
}

/// Whether YAML lets a character stand for itself.
fn is_printable(c: char) -> bool {
    !c.is_control()
        && !matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

fn suits_a_block(text: &str) -> bool {
    text.trim_end().contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && text.lines().all(|line| line.trim_end() == line)
        && text.chars().all(|c| is_printable(c) || c == '\n')
}

fn scalar(text: &str, in_flow: bool) -> String {
    const WORDS: [&str; 11] = [
        "true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf",
    ];
    if !text.chars().all(is_printable) {
        let escaped = |c: char| match c {
            '"' | '\\' => format!("\\{c}"),
            '\n' => "\\n".to_owned(),
            '\t' => "\\t".to_owned(),
            _ if is_printable(c) => c.to_string(),
            _ => format!("\\u{:04x}", u32::from(c)),
        };
        return format!("\"{}\"", text.chars().map(escaped).collect::<String>());
    }
    let is_release =
        text.split('.').count() > 2 && text.chars().all(|c| c.is_ascii_digit() || c == '.');
    let starts_safely =
        is_release || text.starts_with(|c: char| c.is_alphabetic() || "_/$(".contains(c));
    let is_flow_mark = |byte| matches!(byte, b',' | b'[' | b']' | b'{' | b'}' | b':' | b'?');
    let is_ambiguous = text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || (in_flow && text.bytes().any(is_flow_mark))
        || WORDS.iter().any(|word| text.eq_ignore_ascii_case(word));
    match starts_safely && !is_ambiguous {
        true => text.to_owned(),
        false if text.contains('\'') && !text.contains(['"', '\\']) => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\'', "''")),
    }
}
