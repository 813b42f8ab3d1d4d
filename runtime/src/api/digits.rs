//! Writes a checked tree as JSON, with the digits that its numbers had in the text that it came from.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Serialize;

use crate::protocol::JsonText;
use crate::value::subset::REST;
use crate::value::{DEFAULT_NESTING, Node, Number};

/// Whether to write the members that the checker filled in from defaults.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Defaults {
    Kept,
    Omitted,
}

/// The tree may have changed since it was read. A number that has is written anew.
pub(super) fn to_json(node: &Node<'_>, source: Option<JsonText<'_>>, defaults: Defaults) -> String {
    let mut json = Vec::with_capacity(64);
    write(node, source, defaults, &mut json);
    String::from_utf8(json).unwrap_or_default()
}

/// With its colon.
pub(super) fn write_key(key: &str, out: &mut Vec<u8>) {
    write_scalar(key, out);
    out.push(b':');
}

fn write_scalar(scalar: impl Serialize, out: &mut Vec<u8>) {
    // The sink is memory, so this cannot fail.
    let _ = serde_json::to_writer(out, &scalar);
}

/// Only a float can have lost digits.
pub(super) fn has_float(node: &Node<'_>) -> bool {
    match node.plain() {
        Node::Number(Number::Float(_)) => true,
        Node::Array(items) => items.iter().any(has_float),
        Node::Object(members) => members.iter().any(|member| has_float(&member.value)),
        _ => false,
    }
}

/// The members of an object, or those of a map that a strict host sent as a list of pairs.
fn entries(source: JsonText<'_>) -> impl Iterator<Item = (Cow<'_, str>, JsonText<'_>)> {
    source.children().filter_map(|(key, value)| match key {
        Some(key) => Some((key.to_text(), value)),
        None => Some((value.get("key")?.to_text(), value.get("value")?)),
    })
}

fn write(node: &Node<'_>, source: Option<JsonText<'_>>, defaults: Defaults, out: &mut Vec<u8>) {
    let text = source.filter(|_| has_float(node));
    let text = text.map(|text| text.unquoted(DEFAULT_NESTING));
    let source = text.as_deref().map(JsonText);
    match node.plain() {
        Node::Array(items) => {
            let mut sources = source.into_iter().flat_map(JsonText::children);
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                write(item, sources.next().map(|child| child.1), defaults, out);
            }
            out.push(b']');
        }
        Node::Object(members) => {
            let rest = source.and_then(|source| source.get(REST));
            let rest = rest.map(|rest| rest.unquoted(DEFAULT_NESTING));
            let sources = rest.as_deref().map(JsonText).into_iter().chain(source);
            let sources: HashMap<_, _> = sources.flat_map(entries).collect();
            let sent = (members.iter()).filter(|it| defaults == Defaults::Kept || !it.defaulted);
            out.push(b'{');
            for (index, member) in sent.enumerate() {
                out.extend((index > 0).then_some(b','));
                write_key(&member.key, out);
                write(
                    &member.value,
                    sources.get(&*member.key).copied(),
                    defaults,
                    out,
                );
            }
            out.push(b'}');
        }
        Node::Number(Number::Float(float)) => match source {
            Some(JsonText(digits)) if digits.parse() == Ok(*float) => out.extend(digits.as_bytes()),
            _ => write_scalar(node, out),
        },
        scalar => write_scalar(scalar, out),
    }
}

#[test]
fn digits_are_found_in_every_form_of_a_subset() {
    let meant = r#"{"a":{"b":0.10000000000000000001}}"#;
    let node = Node::parse(meant, DEFAULT_NESTING).unwrap();
    for sent in [
        r#"{"a": [{"key": "b", "value": 0.10000000000000000001}]}"#,
        r#"{"a": " {\"b\": 0.10000000000000000001}"}"#,
        r#"{"a": {"b": "0.10000000000000000001"}}"#,
        r#"{"other_properties": [{"key": "a", "value": {"b": 0.10000000000000000001}}]}"#,
        r#"{"other_properties": "{\"a\": {\"b\": 0.10000000000000000001}}"}"#,
    ] {
        assert_eq!(to_json(&node, Some(JsonText(sent)), Defaults::Kept), meant);
    }
    // Rust reads this number, and JSON does not.
    let signed = JsonText(r#"{"a": {"b": "+0.1"}}"#);
    assert_eq!(
        to_json(&node, Some(signed), Defaults::Kept),
        r#"{"a":{"b":0.1}}"#
    );
}
