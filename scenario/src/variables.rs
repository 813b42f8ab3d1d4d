//! `${name}` and `${env.NAME}`.

use std::collections::HashMap;

use mcp_gen_dsl::yaml::{Node, Value as Yaml};
use serde_json::Value;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Piece<'a> {
    Text(&'a str),
    Reference(&'a str),
    Unclosed(&'a str),
}

/// Splits a text at its references. `$${` stands for `${`.
pub(crate) fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            pieces.extend([Piece::Text(before), Piece::Text("${")]);
            text = after;
            continue;
        }
        let (reference, rest) = match after.split_once('}') {
            Some((name, rest)) => (Piece::Reference(name), rest),
            None => (Piece::Unclosed(after), ""),
        };
        pieces.extend([Piece::Text(before), reference]);
        text = rest;
    }
    pieces.push(Piece::Text(text));
    pieces.retain(|piece| *piece != Piece::Text(""));
    pieces
}

/// Whether a scalar depends on anything that is known only when its step runs.
pub(crate) fn is_variable(node: &Node) -> bool {
    let pieces = pieces(node.text().unwrap_or_default());
    pieces
        .iter()
        .any(|piece| matches!(piece, Piece::Reference(_)))
}

/// The values saved so far. Reading a file has made sure that every reference has one.
#[derive(Default)]
pub(crate) struct Variables(HashMap<String, Value>);

impl Variables {
    pub(crate) fn save(&mut self, name: &str, value: Value) {
        self.0.insert(name.to_owned(), value);
    }

    pub(crate) fn value(&self, node: &Node) -> Value {
        match &node.value {
            Yaml::List(items) => items.iter().map(|item| self.value(item)).collect(),
            Yaml::Map(entries) => entries
                .iter()
                .map(|entry| (entry.name(), self.value(&entry.value)))
                .collect(),
            Yaml::Scalar(scalar) if scalar.text.contains("${") => {
                match pieces(&scalar.text).as_slice() {
                    [Piece::Reference(name)] => self.get(name),
                    _ => self.text(node).into(),
                }
            }
            _ => node.to_json().to_value(),
        }
    }

    /// A scalar as it is spelled, with its references filled in.
    pub(crate) fn text(&self, node: &Node) -> String {
        let fill = |piece| match piece {
            Piece::Text(text) | Piece::Unclosed(text) => text.to_owned(),
            Piece::Reference(name) => match self.get(name) {
                Value::String(text) => text,
                other => other.to_string(),
            },
        };
        pieces(node.text().unwrap_or_default())
            .into_iter()
            .map(fill)
            .collect()
    }

    fn get(&self, name: &str) -> Value {
        match name.strip_prefix("env.") {
            Some(name) => std::env::var(name).ok().into(),
            None => self.0.get(name).cloned().unwrap_or_default(),
        }
    }
}

/// Follows a JSON Pointer, going on into any string that holds JSON.
pub(crate) fn follow(value: &Value, pointer: &str) -> Option<Value> {
    pointer
        .split('/')
        .skip(1)
        .try_fold(value.clone(), |value, token| {
            let mut value = match value {
                Value::String(text) => serde_json::from_str(&text).ok()?,
                other => other,
            };
            value.pointer_mut(&format!("/{token}")).map(Value::take)
        })
}

/// A key as one step of a JSON Pointer.
pub(crate) fn pointer_token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
