//! Writes the JSON of outgoing messages straight into their buffer.

use bytes::Bytes;
use serde::Serialize;

use super::message::Id;
use super::revision::{Feature, Revision};
use super::rpc_error::RpcError;

/// Escaped, this many bytes still fit a buffer that a `u8` indexes with no bounds check.
const ESCAPE_CHUNK: usize = 120;

/// Most messages fit in this, which is as much as glibc allocates without a lock.
const USUAL_BYTES: usize = 1024;

/// The members of an object, or the items of an array, being written. Keys are ours, so they need no escaping.
pub(crate) struct JsonWriter(Vec<u8>);

/// A JSON-RPC message with these members.
#[inline]
pub(crate) fn message(members: impl FnOnce(&mut JsonWriter) -> &mut JsonWriter) -> Bytes {
    let mut message = JsonWriter(Vec::with_capacity(USUAL_BYTES));
    message.0.extend_from_slice(br#"{"jsonrpc":"2.0""#);
    members(&mut message).0.push(b'}');
    message.0.into()
}

/// The text of an object with these members.
pub(crate) fn object(members: impl FnOnce(&mut JsonWriter) -> &mut JsonWriter) -> String {
    let mut object = JsonWriter(Vec::new());
    object.enclosed(*b"{}", members);
    String::from_utf8(object.0).unwrap_or_default()
}

/// It may wait long in a queue, which counts lengths and not capacities, so it has no room to spare.
pub(crate) fn notification(
    method: &str,
    params: impl FnOnce(&mut JsonWriter) -> &mut JsonWriter,
) -> Bytes {
    Bytes::copy_from_slice(&message(|message| {
        message.member("method", method).object("params", params)
    }))
}

/// JSON-RPC says `"id": null` where the id is unknown; newer revisions forbid that.
pub(crate) fn error(revision: Option<Revision>, id: Option<&Id>, error: &RpcError) -> Bytes {
    let has_id =
        id.is_some() || !revision.is_some_and(|revision| revision.has(Feature::ErrorsWithoutId));
    message(|reply| {
        reply
            .optional("id", has_id.then_some(id))
            .member("error", error)
    })
}

impl JsonWriter {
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
    #[inline]
    pub(crate) fn raw(&mut self, key: &str, json: &str) -> &mut Self {
        self.key(key);
        self.0.extend_from_slice(json.as_bytes());
        self
    }

    /// A member whose value is a string of ours, which needs no escaping.
    #[inline]
    pub(crate) fn word(&mut self, key: &str, word: &str) -> &mut Self {
        self.key(key);
        self.enclosed(*b"\"\"", |string| {
            string.0.extend_from_slice(word.as_bytes());
            string
        })
    }

    /// A member whose value is JSON text, as a string. Like all that `one_line` gives, the text
    /// has no control character.
    pub(crate) fn json_as_string(&mut self, key: &str, json: &str) -> &mut Self {
        self.key(key);
        self.0.push(b'"');
        let mut escaped = [0; _];
        for chunk in json.as_bytes().chunks(ESCAPE_CHUNK) {
            let length = escape(chunk, &mut escaped);
            self.0.extend_from_slice(&escaped[..usize::from(length)]);
        }
        self.0.push(b'"');
        self
    }

    /// Array items or object members that are JSON already.
    #[inline]
    pub(crate) fn splice(&mut self, json: &str) -> &mut Self {
        if !json.is_empty() {
            self.separate();
            self.0.extend_from_slice(json.as_bytes());
        }
        self
    }

    /// The members that a struct serializes to.
    pub(crate) fn flatten(&mut self, value: &impl Serialize) -> &mut Self {
        self.splice(members(&serde_json::to_string(value).unwrap_or_default()))
    }

    #[inline]
    pub(crate) fn object(
        &mut self,
        key: &str,
        members: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        self.key(key);
        self.enclosed(*b"{}", members)
    }

    #[inline]
    pub(crate) fn array(
        &mut self,
        key: &str,
        items: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        self.key(key);
        self.enclosed(*b"[]", items)
    }

    #[inline]
    pub(crate) fn object_item(
        &mut self,
        members: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        self.separate();
        self.enclosed(*b"{}", members)
    }

    #[inline]
    fn enclosed(
        &mut self,
        [open, close]: [u8; 2],
        inside: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        self.0.push(open);
        inside(self).0.push(close);
        self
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

    #[inline]
    fn separate(&mut self) {
        if !matches!(self.0.last(), Some(b'{' | b'[')) {
            self.0.push(b',');
        }
    }
}

/// Puts a backslash before each quote and backslash of a chunk, and gives the new length.
///
/// They are too dense in JSON for `memchr` to pay, so this takes eight bytes at a time.
fn escape(chunk: &[u8], escaped: &mut [u8; 256 + 8]) -> u8 {
    const ONES: u64 = u64::MAX / 0xFF;
    const LOW_BITS: u64 = ONES * 0x7F;
    // Sets the top bit of each byte that differs.
    let differs = |word: u64, byte: u8| {
        let difference = word ^ (ONES * u64::from(byte));
        ((difference & LOW_BITS) + LOW_BITS) | difference
    };
    let mut write =
        |at: u8, word: u64| escaped[usize::from(at)..][..8].copy_from_slice(&word.to_le_bytes());
    let (words, tail) = chunk.as_chunks();
    let last = tail
        .iter()
        .rfold(0, |word, byte| word << 8 | u64::from(*byte));
    let mut length = 0_u8;
    let mut add = |word: u64, bytes: u8| {
        write(length, word);
        let mut marks = !(differs(word, b'"') & differs(word, b'\\') | LOW_BITS);
        while marks != 0 {
            let index = (marks.trailing_zeros() / 8) as u8;
            write(length + index, u64::from(b'\\'));
            length += 1;
            write(length + index, word >> (index * 8));
            marks &= marks - 1;
        }
        length += bytes;
    };
    words
        .iter()
        .for_each(|word| add(u64::from_le_bytes(*word), 8));
    add(last, tail.len() as u8);
    length
}

/// A small message without the room that its buffer has to spare.
pub(crate) fn compact(message: Bytes) -> Bytes {
    match message.len() {
        ..USUAL_BYTES => Bytes::copy_from_slice(&message),
        _ => message,
    }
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
        for json in [&quotes, "", &"\"".repeat(500), "\"#\\]¢\u{722}"] {
            assert_eq!(
                message(|ours| ours.json_as_string("text", json)),
                message(|expected| expected.member("text", json))
            );
        }
    }

    #[test]
    fn a_raw_value_loses_its_control_characters() {
        let raw: &serde_json::value::RawValue = serde_json::from_str("[1,\t\r\n\"\\t\"]").unwrap();
        assert_eq!(crate::value::one_line(&raw).unwrap(), r#"[1,   "\t"]"#);
    }
}
