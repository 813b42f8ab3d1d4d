//! Looks into JSON as text, so that every number keeps its digits.

use std::borrow::Cow;

use crate::value::Node;

/// The text of one valid JSON value, with no white space around it.
#[derive(Clone, Copy)]
pub(crate) struct JsonText<'a>(pub(crate) &'a str);

impl<'a> JsonText<'a> {
    pub(crate) fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub(crate) fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub(crate) fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    /// A string's own text, or the JSON of anything else.
    pub(crate) fn to_text(self) -> Cow<'a, str> {
        match self.is_string().then(|| Node::parse(self.0, 1)) {
            Some(Ok(Node::String(text))) => text,
            _ => Cow::Borrowed(self.0),
        }
    }

    /// The JSON that a string spells, or else the value itself. A host sends JSON text where its
    /// schemas cannot say "any value".
    #[cfg(feature = "search")]
    pub(crate) fn unquoted(self, nesting: usize) -> Cow<'a, str> {
        match self.is_string().then(|| self.to_text()) {
            Some(text) if Node::parse(&text, nesting).is_ok() => {
                text.trim_ascii().to_owned().into()
            }
            _ => self.0.into(),
        }
    }

    /// The items of an array, or the members of an object with their keys.
    pub(crate) fn children(self) -> impl Iterator<Item = (Option<Self>, Self)> {
        let mut rest = match self.is_array() || self.is_object() {
            true => &self.0[1..],
            false => "",
        };
        let mut part = move || {
            let (part, after) = rest.split_at(part_length(rest.as_bytes()));
            rest = after.get(1..).unwrap_or_default();
            Some(Self(part.trim_ascii())).filter(|part| !part.0.is_empty())
        };
        std::iter::from_fn(move || {
            let key = if self.is_object() { part() } else { None };
            Some((key, part()?))
        })
    }

    /// Empty unless this is an object.
    pub(crate) fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        self.children()
            .map_while(|(key, value)| Some((key?.to_text(), value)))
    }

    pub(crate) fn get(self, key: &str) -> Option<Self> {
        let found = self.members().filter(|(name, _)| name == key).last();
        found.map(|(_, value)| value)
    }

    /// Follows a JSON Pointer.
    pub(crate) fn pointer(self, pointer: &str) -> Option<Self> {
        let mut segments = pointer.split('/').skip(1);
        segments.try_fold(self, |json, segment| match json.is_array() {
            true => Some(json.children().nth(segment.parse().ok()?)?.1),
            false => json.get(&segment.replace("~1", "/").replace("~0", "~")),
        })
    }

    /// Each string, other scalar and mark, without the white space between them.
    pub(crate) fn tokens(self) -> impl Iterator<Item = Self> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let ends_scalar = |byte: &u8| b",:[]{} \t\r\n".contains(byte);
            let length = match rest.as_bytes() {
                [] => return None,
                string @ [b'"', ..] => string_length(string),
                other => (other.iter().position(ends_scalar)).map_or(other.len(), |at| at.max(1)),
            };
            let (token, after) = rest.split_at(length);
            rest = after.trim_ascii_start();
            Some(Self(token))
        })
    }
}

/// How far it is to the first comma, colon or closing bracket that is not inside a value.
fn part_length(bytes: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => at += string_length(&bytes[at..]) - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' | b',' | b':' if depth == 0 => break,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    at
}

/// With both quotes.
fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(next) = (bytes.get(at..)).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        match bytes[at + next] {
            b'"' => return at + next + 1,
            _ => at += next + 2,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: JsonText = JsonText(r#"{ "a/b": [1.50, {"c\"": "],:\\"}, [ ]], "é": {} }"#);

    #[test]
    fn a_pointer_finds_the_text_as_it_was_written() {
        let at = |pointer| SAMPLE.pointer(pointer).map(|json| json.0);
        assert_eq!(at("/a~1b/0"), Some("1.50"));
        assert_eq!(at("/a~1b/1/c\""), Some(r#""],:\\""#));
        assert_eq!(at("/é"), Some("{}"));
        assert_eq!(at(""), Some(SAMPLE.0));
        assert_eq!([at("/a~1b/2/0"), at("/é/x"), at("/a~1b/0/0")], [None; 3]);
    }

    #[test]
    fn tokens_leave_out_only_white_space() {
        let joined: String = SAMPLE.tokens().map(|token| token.0).collect();
        assert_eq!(joined, r#"{"a/b":[1.50,{"c\"":"],:\\"},[]],"é":{}}"#);
    }
}
