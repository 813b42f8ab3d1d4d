//! The validation keywords: what each one tests, and how it says so.

use std::collections::HashSet;

use super::{Format, Node, Number};

/// A JSON Schema keyword with its value. As in JSON Schema, it passes values of other types.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Rule {
    /// `minLength`, in code points.
    MinLength(usize),
    /// `maxLength`, in code points.
    MaxLength(usize),
    /// `pattern`.
    #[cfg(feature = "pattern")]
    Pattern(&'static super::Pattern),
    /// `format`.
    Format(Format),
    /// `minimum`.
    Minimum(Number),
    /// `maximum`.
    Maximum(Number),
    /// `exclusiveMinimum`.
    ExclusiveMinimum(Number),
    /// `exclusiveMaximum`.
    ExclusiveMaximum(Number),
    /// `multipleOf`.
    MultipleOf(Number),
    /// `minItems`.
    MinItems(usize),
    /// `maxItems`.
    MaxItems(usize),
    /// `uniqueItems`.
    UniqueItems,
    /// `minProperties`.
    MinProperties(usize),
    /// `maxProperties`.
    MaxProperties(usize),
}

impl Rule {
    pub(super) fn holds(&self, node: &Node<'_>) -> bool {
        let keys_sent = || {
            node.members()
                .iter()
                .filter(|member| !member.defaulted)
                .count()
        };
        match (*self, node) {
            (Self::MinLength(min), Node::String(text)) => text.chars().take(min).count() >= min,
            (Self::MaxLength(max), Node::String(text)) => {
                text.len() <= max || text.chars().count() <= max
            }
            #[cfg(feature = "pattern")]
            (Self::Pattern(pattern), Node::String(text)) => pattern.is_match(text),
            (Self::Format(format), Node::String(text)) => (format.test)(text),
            (Self::Minimum(min), Node::Number(number)) => number.compare(min).is_ge(),
            (Self::Maximum(max), Node::Number(number)) => number.compare(max).is_le(),
            (Self::ExclusiveMinimum(min), Node::Number(number)) => number.compare(min).is_gt(),
            (Self::ExclusiveMaximum(max), Node::Number(number)) => number.compare(max).is_lt(),
            (Self::MultipleOf(divisor), Node::Number(number)) => number.is_multiple_of(divisor),
            (Self::MinItems(min), Node::Array(items)) => items.len() >= min,
            (Self::MaxItems(max), Node::Array(items)) => items.len() <= max,
            (Self::UniqueItems, Node::Array(items)) => {
                let mut seen = HashSet::new();
                items.len() < 2 || items.iter().all(|item| seen.insert(item.fingerprint()))
            }
            (Self::MinProperties(min), Node::Object(_)) => keys_sent() >= min,
            (Self::MaxProperties(max), Node::Object(_)) => keys_sent() <= max,
            _ => true,
        }
    }

    /// The keyword, and what it demands.
    pub(super) fn explain(&self) -> (&'static str, String) {
        let have = |bound: &str, count: usize, noun: &str| {
            format!(
                "must have {bound} {count} {noun}{}",
                if count == 1 { "" } else { "s" }
            )
        };
        match *self {
            Self::MinLength(min) => ("minLength", have("at least", min, "character")),
            Self::MaxLength(max) => ("maxLength", have("at most", max, "character")),
            #[cfg(feature = "pattern")]
            Self::Pattern(pattern) => (
                "pattern",
                format!("must match the pattern {}", pattern.source),
            ),
            Self::Format(format) => ("format", format!("must be {}", format.expected)),
            Self::Minimum(min) => ("minimum", format!("must be at least {min}")),
            Self::Maximum(max) => ("maximum", format!("must be at most {max}")),
            Self::ExclusiveMinimum(min) => {
                ("exclusiveMinimum", format!("must be greater than {min}"))
            }
            Self::ExclusiveMaximum(max) => ("exclusiveMaximum", format!("must be less than {max}")),
            Self::MultipleOf(divisor) => ("multipleOf", format!("must be a multiple of {divisor}")),
            Self::MinItems(min) => ("minItems", have("at least", min, "item")),
            Self::MaxItems(max) => ("maxItems", have("at most", max, "item")),
            Self::UniqueItems => ("uniqueItems", "must not repeat an item".to_owned()),
            Self::MinProperties(min) => ("minProperties", have("at least", min, "key")),
            Self::MaxProperties(max) => ("maxProperties", have("at most", max, "key")),
        }
    }
}
