//! The tree.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::model::{Json, Number};
use crate::source::{Span, Spanned};

/// A value and its place. A clone shares the content.
#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Value {
    Scalar(Scalar),
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
    /// A mistake that has been reported. Say nothing more about it.
    Invalid,
}

#[derive(Clone, Debug)]
pub struct Scalar {
    /// After unquoting and folding. Empty where no value was written.
    pub text: Arc<str>,
    /// Whether it has neither quotes nor `|` or `>`. Only then can it be null, a boolean or a number.
    pub plain: bool,
    pub(super) anchor: Option<Arc<Anchor>>,
}

#[derive(Debug)]
pub(super) struct Anchor {
    pub(super) span: Span,
    pub(super) used: AtomicBool,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Spanned<Arc<str>>,
    /// Whether the key has no quotes.
    pub plain_key: bool,
    pub value: Node,
}

impl Entry {
    pub fn name(&self) -> &str {
        &self.key.value
    }
}

impl Node {
    /// The spelling of any scalar: `1.10` gives `"1.10"`, and `null` gives `"null"`.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(scalar) => Some(&scalar.text),
            _ => None,
        }
    }

    /// The spelling of a scalar that has no quotes.
    pub fn plain(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(scalar) if scalar.plain => Some(&scalar.text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.plain(), Some("" | "~" | "null" | "Null" | "NULL"))
    }

    pub fn is_invalid(&self) -> bool {
        matches!(self.value, Value::Invalid)
    }

    /// As in YAML 1.2, `no` and `on` are text.
    pub fn as_bool(&self) -> Option<bool> {
        match self.plain()? {
            "true" | "True" | "TRUE" => Some(true),
            "false" | "False" | "FALSE" => Some(false),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<Number> {
        Number::parse(self.plain()?)
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// The value under `key`, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let entry = self.as_map()?.iter().find(|entry| entry.name() == key);
        entry.map(|entry| &entry.value)
    }

    /// The value by YAML's core schema. What JSON cannot hold, such as `.inf`, stays text.
    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Invalid => Json::Null,
            Value::Scalar(_) if self.is_null() => Json::Null,
            Value::Scalar(scalar) => (self.as_bool().map(Json::Bool))
                .or_else(|| self.as_number().map(Json::Number))
                .unwrap_or_else(|| Json::from(&*scalar.text)),
            Value::List(items) => Json::Array(items.iter().map(Self::to_json).collect()),
            Value::Map(entries) => {
                let member = |entry: &Entry| (entry.name().to_owned(), entry.value.to_json());
                Json::Object(entries.iter().map(member).collect())
            }
        }
    }

    /// What it is, to follow "found" in a message: "a list", "text".
    pub fn describe(&self) -> &'static str {
        match &self.value {
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
            _ if self.is_null() => "nothing",
            _ if self.as_bool().is_some() => "a boolean",
            _ if self.as_number().is_some() => "a number",
            _ => "text",
        }
    }

    /// An `&word` before a plain scalar that no alias refers to: most likely the scalar's first word.
    pub fn unused_anchor(&self) -> Option<Span> {
        let Value::Scalar(scalar) = &self.value else {
            return None;
        };
        let anchor = scalar.anchor.as_ref().filter(|_| scalar.plain)?;
        (!anchor.used.load(Ordering::Relaxed)).then_some(anchor.span)
    }
}
