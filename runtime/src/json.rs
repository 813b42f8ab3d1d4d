//! Writes the JSON of outgoing messages straight into their buffer.

use bytes::Bytes;
use serde::Serialize;

/// Escaped, this many bytes still fit a buffer that a `u8` indexes with no bounds check.
const ESCAPE_CHUNK: usize = 127;

/// A JSON object being written. Keys are ours, so they need no escaping.
pub(crate) struct Object(Vec<u8>);

impl Object {
    /// A JSON-RPC message.
    pub(crate) fn message() -> Self {
        let mut buffer = Vec::with_capacity(512);
        buffer.extend_from_slice(br#"{"jsonrpc":"2.0""#);
        Self(buffer)
    }

    /// A notification, with its `params` open.
    pub(crate) fn notification(method: &str) -> Self {
        let mut message = Self::message();
        message.member("method", method).open("params", b'{');
        message
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional);
    }

    pub(crate) fn member(&mut self, key: &str, value: &(impl Serialize + ?Sized)) -> &mut Self {
        self.key(key);
        self.value(value)
    }

    pub(crate) fn optional(&mut self, key: &str, value: Option<impl Serialize>) -> &mut Self {
        match value {
            Some(value) => self.member(key, &value),
            None => self,
        }
    }

    /// A member whose value is JSON already.
    pub(crate) fn raw(&mut self, key: &str, json: &str) -> &mut Self {
        self.key(key);
        self.0.extend_from_slice(json.as_bytes());
        self
    }

    /// A member whose value is JSON text, as a string.
    pub(crate) fn json_as_string(&mut self, key: &str, json: &str) -> &mut Self {
        // JSON from `one_line` has no control character but, in a `RawValue`, a tab.
        if memchr::memchr(b'\t', json.as_bytes()).is_some() {
            return self.member(key, json);
        }
        self.key(key);
        self.0.push(b'"');
        // Quotes are too dense in JSON for a branch on each to be predicted.
        for chunk in json.as_bytes().chunks(ESCAPE_CHUNK) {
            let mut escaped = [b'\\'; 256];
            let mut length = 0_u8;
            for &byte in chunk {
                length += u8::from(byte == b'"' || byte == b'\\');
                escaped[usize::from(length)] = byte;
                length += 1;
            }
            self.0.extend_from_slice(&escaped[..usize::from(length)]);
        }
        self.close(b'"')
    }

    /// Array items or object members that are JSON already.
    pub(crate) fn splice(&mut self, json: &str) -> &mut Self {
        if !json.is_empty() {
            self.separate();
            self.0.extend_from_slice(json.as_bytes());
        }
        self
    }

    pub(crate) fn item(&mut self, value: &impl Serialize) -> &mut Self {
        self.separate();
        self.value(value)
    }

    /// Starts an object or an array; [`close`](Self::close) ends it.
    pub(crate) fn open(&mut self, key: &str, bracket: u8) -> &mut Self {
        self.key(key);
        self.0.push(bracket);
        self
    }

    pub(crate) fn close(&mut self, bracket: u8) -> &mut Self {
        self.0.push(bracket);
        self
    }

    /// Ends the message.
    pub(crate) fn finish(mut self) -> Bytes {
        self.0.push(b'}');
        self.0.into()
    }

    /// Ends the open `params` or `result`, and the message.
    pub(crate) fn finish_nested(mut self) -> Bytes {
        self.0.push(b'}');
        self.finish()
    }

    /// Like [`finish_nested`](Self::finish_nested), for a message that may wait long in a queue,
    /// which counts lengths and not capacities.
    pub(crate) fn finish_compact(mut self) -> Bytes {
        self.0.extend_from_slice(b"}}");
        self.0.into_boxed_slice().into()
    }

    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        // Only the crate's own types come here, and none of them fails to serialize.
        let _ = serde_json::to_writer(&mut self.0, value);
        self
    }

    #[inline]
    fn key(&mut self, key: &str) {
        self.separate();
        self.0.push(b'"');
        self.0.extend_from_slice(key.as_bytes());
        self.0.extend_from_slice(b"\":");
    }

    fn separate(&mut self) {
        if !matches!(self.0.last(), Some(b'{' | b'[')) {
            self.0.push(b',');
        }
    }
}

/// Serializes a user's value onto one line. Only a `RawValue` can hold a line break, and there
/// it is mere white space; left in, it would end the message on stdio and in an event stream.
pub(crate) fn one_line(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    Ok(match memchr::memchr2(b'\n', b'\r', json.as_bytes()) {
        Some(_) => json.replace(['\n', '\r'], " "),
        None => json,
    })
}

/// The members of a JSON object's text, without its braces.
pub(crate) fn members(object: &str) -> &str {
    object
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
        .unwrap_or_default()
        .trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_as_a_string_is_what_serde_would_write() {
        let quotes = serde_json::json!({"é": "\"\\\n".repeat(200), "b": ["", "", "x".repeat(300)]})
            .to_string();
        for json in [&quotes, "", "[1,\t2]", &"\"".repeat(500)] {
            let (mut ours, mut expected) = (Object::message(), Object::message());
            ours.json_as_string("text", json);
            expected.member("text", json);
            assert_eq!(ours.finish(), expected.finish());
        }
    }
}
