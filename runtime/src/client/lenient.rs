//! JSON as servers really write it.

use serde_json::Value;

use crate::value::mend_surrogates;

/// Parses a message, and mends two common errors that would otherwise cost the whole reply.
///
/// Half a surrogate pair, which JavaScript leaves when it cuts a string, becomes U+FFFD. Python's
/// `NaN` and `Infinity` become strings unless `strict`; as `null` they would pass for absent values.
pub(super) fn parse(text: &str, strict: bool) -> serde_json::Result<Value> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).or_else(|_| match mend_surrogates(text) {
        mended if strict => serde_json::from_str(&mended),
        mended => serde_json::from_str(&quote_non_finite(&mended)),
    })
}

fn quote_non_finite(mut rest: &str) -> String {
    let (mut mended, mut in_string) = (String::with_capacity(rest.len()), false);
    while let Some(first) = rest.chars().next() {
        let number = ["NaN", "Infinity", "-Infinity"]
            .into_iter()
            .find(|word| !in_string && rest.starts_with(word));
        let (length, quote) = match number {
            Some(word) => (word.len(), "\""),
            None if rest.starts_with(r"\\") || rest.starts_with(r#"\""#) => (2, ""),
            None => (first.len_utf8(), ""),
        };
        in_string ^= first == '"';
        mended.extend([quote, &rest[..length], quote]);
        rest = &rest[length..];
    }
    mended
}

/// If `text`, which is not JSON, was meant as a reply: its id, or `null` if that cannot be found.
pub(super) fn id_of_broken_reply(text: &str) -> Option<Value> {
    let keys = [r#""result":"#, r#""error":"#];
    let body = keys.iter().filter_map(|key| text.find(key)).min();
    let head = &text[..body.unwrap_or(text.len())];
    let is_reply = text.trim_start_matches(['\u{feff}', ' ']).starts_with('{')
        && (body.is_some() || head.contains(r#""jsonrpc""#))
        && !head.contains(r#""method""#);
    // The id stands before the body, or among the last members. Any other belongs to the body.
    let is_last = |(_, rest): &(&str, &str)| rest.matches('}').count() == 1;
    let id = head.split_once(r#""id":"#);
    let id = id.or_else(|| text.rsplit_once(r#""id":"#).filter(is_last));
    let id = id.and_then(|(_, rest)| rest.split([',', '}']).next()?.parse().ok());
    is_reply.then(|| id.unwrap_or_default())
}

/// Some servers give the id 7 back as `"7"` or `7.0`.
pub(super) fn id(id: &Value) -> Option<u64> {
    let text = id.to_string();
    text.trim_matches('"').trim_end_matches(".0").parse().ok()
}

pub(super) fn is_reply(message: &Value) -> bool {
    message["jsonrpc"] == "2.0" && message.get("result").or(message.get("error")).is_some()
}

/// Whether it is a reply without `jsonrpc`, and not a line of a log with an `id` and an `error`.
pub(super) fn is_bare_reply(message: &Value) -> bool {
    let has_body = message["result"].is_object() || message["error"]["code"].is_i64();
    has_body && !message["id"].is_null() && message["method"].is_null()
}
