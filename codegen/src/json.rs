//! Building JSON objects, and laying them out for people.

use mcp_gen_dsl::model::Json;

/// The longest line that holds a whole array or object.
const WIDTH: usize = 100;

/// A JSON object under construction, in the order of its keys' arrival.
#[derive(Default)]
pub(crate) struct Object(Vec<(String, Json)>);

impl Object {
    pub(crate) fn with(mut self, key: &str, value: impl Into<Json>) -> Self {
        self.set(key, value);
        self
    }

    pub(crate) fn with_some(self, key: &str, value: Option<impl Into<Json>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        other
            .0
            .into_iter()
            .fold(self, |merged, (key, value)| merged.with(&key, value))
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Into<Json>) {
        match self.get_mut(key) {
            Some(old) => *old = value.into(),
            None => self.0.push((key.to_owned(), value.into())),
        }
    }

    /// Sets a key that is not there yet.
    pub(crate) fn fill(&mut self, key: &str, value: impl Into<Json>) {
        if self.get(key).is_none() {
            self.set(key, value);
        }
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.0.retain(|(name, _)| name != key);
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Json> {
        self.0
            .iter()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value)
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        self.0
            .iter_mut()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Object> for Json {
    fn from(object: Object) -> Self {
        Self::Object(object.0)
    }
}

impl From<&Json> for Object {
    fn from(json: &Json) -> Self {
        match json {
            Json::Object(members) => Self(members.clone()),
            _ => Self::default(),
        }
    }
}

/// Indented JSON in which a short array or object stays on one line.
pub(crate) fn pretty(json: &Json) -> String {
    let mut text = String::new();
    write_broken(&mut text, json, 0);
    text
}

fn write_broken(text: &mut String, json: &Json, depth: usize) {
    let Some((brackets, entries)) = entries(json) else {
        return write_scalar(text, json);
    };
    text.push(brackets[0]);
    for (index, (key, value)) in entries.enumerate() {
        text.push_str(if index == 0 { "\n" } else { ",\n" });
        let line_start = text.len();
        text.push_str(&"  ".repeat(depth + 1));
        write_key(text, key);
        let value_start = text.len();
        // Each tool, and each property, has lines of its own, so that a change to it is a small diff.
        if depth == 0 || key == Some("properties") || !write_flat(text, value, line_start + WIDTH) {
            text.truncate(value_start);
            write_broken(text, value, depth + 1);
        }
    }
    text.extend(["\n", &"  ".repeat(depth)]);
    text.push(brackets[1]);
}

/// Gives up once the text is longer than `limit`.
fn write_flat(text: &mut String, json: &Json, limit: usize) -> bool {
    let Some((brackets, entries)) = entries(json) else {
        write_scalar(text, json);
        return text.len() < limit;
    };
    text.push(brackets[0]);
    for (index, (key, value)) in entries.enumerate() {
        text.push_str(if index == 0 { "" } else { ", " });
        write_key(text, key);
        if text.len() >= limit || !write_flat(text, value, limit) {
            return false;
        }
    }
    text.push(brackets[1]);
    text.len() < limit
}

fn write_key(text: &mut String, key: Option<&str>) {
    if let Some(key) = key {
        write_string(text, key);
        text.push_str(": ");
    }
}

fn write_scalar(text: &mut String, json: &Json) {
    match json {
        Json::String(string) => write_string(text, string),
        other => text.push_str(&other.to_string()),
    }
}

/// Nearly every string needs no escape, and this is most of the time that a large catalog takes.
fn write_string(text: &mut String, string: &str) {
    if string
        .bytes()
        .any(|byte| matches!(byte, ..b' ' | b'"' | b'\\'))
    {
        text.push_str(&Json::from(string).to_string());
    } else {
        text.extend(["\"", string, "\""]);
    }
}

type Entries<'a> = Box<dyn Iterator<Item = (Option<&'a str>, &'a Json)> + 'a>;

/// The brackets and the contents of an array or object that is not empty.
fn entries(json: &Json) -> Option<([char; 2], Entries<'_>)> {
    match json {
        Json::Array(items) if !items.is_empty() => {
            Some((['[', ']'], Box::new(items.iter().map(|item| (None, item)))))
        }
        Json::Object(members) if !members.is_empty() => Some((
            ['{', '}'],
            Box::new(
                members
                    .iter()
                    .map(|(key, value)| (Some(key.as_str()), value)),
            ),
        )),
        _ => None,
    }
}
