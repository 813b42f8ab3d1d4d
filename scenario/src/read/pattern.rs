//! Patterns and their operators.

use std::cmp::Ordering;

use mcp_gen_dsl::diagnostic::{Code, Diagnostic};
use mcp_gen_dsl::yaml::{Entry, Node, Value as Yaml};
use regex::Regex;

use super::Reader;
use crate::pattern::{Comparison, Condition, Pattern, TYPES};
use crate::variables::{Variables, is_variable};

pub(crate) const OPERATORS: [&str; 11] = [
    "$exact",
    "$contains",
    "$regex",
    "$length",
    "$type",
    "$absent",
    "$gt",
    "$gte",
    "$lt",
    "$lte",
    "$json",
];

/// Ordinary keys despite their `$`, since results often hold schemas.
const SCHEMA_KEYWORDS: [&str; 5] = ["$schema", "$id", "$ref", "$defs", "$comment"];

impl Reader<'_> {
    pub(super) fn pattern(&mut self, node: &Node) -> Pattern {
        let conditions = match &node.value {
            Yaml::List(items) => vec![Condition::Elements(
                items.iter().map(|item| self.pattern(item)).collect(),
            )],
            Yaml::Map(entries) => self.conditions(entries),
            Yaml::Scalar(_) | Yaml::Invalid => vec![Condition::Equals(self.template(node))],
        };
        Pattern {
            span: node.span,
            conditions,
        }
    }

    fn conditions(&mut self, entries: &[Entry]) -> Vec<Condition> {
        let (mut members, mut conditions) = (Vec::new(), Vec::new());
        for entry in entries {
            let key = entry.name();
            match key.strip_prefix('$') {
                Some(escaped) if escaped.starts_with('$') => {
                    members.push((escaped.to_owned(), self.pattern(&entry.value)))
                }
                Some(_) if !SCHEMA_KEYWORDS.contains(&key) => {
                    conditions.extend(self.operator(entry))
                }
                _ => members.push((key.to_owned(), self.pattern(&entry.value))),
            }
        }
        if !members.is_empty() || entries.is_empty() {
            conditions.push(Condition::Members(members));
        }
        conditions
    }

    fn operator(&mut self, entry: &Entry) -> Option<Condition> {
        let node = &entry.value;
        Some(match entry.name() {
            "$exact" => Condition::Exact(self.template(node)),
            "$contains" => Condition::Contains(self.pattern(node)),
            "$json" => Condition::Json(self.pattern(node)),
            "$length" => Condition::Length(self.pattern(node)),
            "$regex" => Condition::Regex(self.regex(node)?),
            "$type" => Condition::Type(
                self.choice(node, "type", &TYPES.map(|name| (name, name)))?
                    .to_owned(),
            ),
            "$absent" => Condition::Absent(self.flag(Some(node))?),
            "$gt" => self.comparison(node, "above", Ordering::is_gt)?,
            "$gte" => self.comparison(node, "of at least", Ordering::is_ge)?,
            "$lt" => self.comparison(node, "below", Ordering::is_lt)?,
            "$lte" => self.comparison(node, "of at most", Ordering::is_le)?,
            unknown => {
                let error =
                    Diagnostic::error("unknown-operator", format!("unknown operator `{unknown}`"))
                        .suggest(unknown, OPERATORS)
                        .note(format!("a key of that name is written `${unknown}`"));
                self.report(error, entry.key.span);
                return None;
            }
        })
    }

    fn regex(&mut self, node: &Node) -> Option<Node> {
        self.text(node)?;
        if !is_variable(node)
            && let Err(error) = Regex::new(&Variables::default().text(node))
        {
            self.report(
                Code::BadPattern
                    .error("this is not a regular expression")
                    .note(error.to_string()),
                node.span,
            );
        }
        Some(self.template(node))
    }

    fn comparison(
        &mut self,
        node: &Node,
        words: &'static str,
        holds: fn(Ordering) -> bool,
    ) -> Option<Condition> {
        if node.as_number().is_none() && !is_variable(node) {
            return self.wrong_shape(node, "a number");
        }
        Some(Condition::Compare(
            Comparison { words, holds },
            self.template(node),
        ))
    }
}
