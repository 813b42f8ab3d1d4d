//! Writes a checked tree as JSON, with the digits that its numbers had in the text that it came from.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;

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
    let mut json = String::new();
    write(node, source, defaults, &mut json);
    json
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

fn write(node: &Node<'_>, source: Option<JsonText<'_>>, defaults: Defaults, out: &mut String) {
    let text = source.filter(|_| has_float(node));
    let text = text.map(|text| text.unquoted(DEFAULT_NESTING));
    let source = text.as_deref().map(JsonText);
    match node.plain() {
        Node::Array(items) => {
            let mut sources = source.into_iter().flat_map(JsonText::children);
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write(item, sources.next().map(|child| child.1), defaults, out);
            }
            out.push(']');
        }
        Node::Object(members) => {
            let rest = source.and_then(|source| source.get(REST));
            let rest = rest.map(|rest| rest.unquoted(DEFAULT_NESTING));
            let sources = rest.as_deref().map(JsonText).into_iter().chain(source);
            let sources: HashMap<_, _> = sources.flat_map(entries).collect();
            let sent = (members.iter()).filter(|it| defaults == Defaults::Kept || !it.defaulted);
            out.push('{');
            for (index, member) in sent.enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                *out += &Value::from(&*member.key).to_string();
                out.push(':');
                write(
                    &member.value,
                    sources.get(&*member.key).copied(),
                    defaults,
                    out,
                );
            }
            out.push('}');
        }
        Node::Number(Number::Float(float)) => match source {
            Some(JsonText(digits)) if digits.parse() == Ok(*float) => out.push_str(digits),
            _ => *out += &node.to_json(),
        },
        scalar => *out += &scalar.to_json(),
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
