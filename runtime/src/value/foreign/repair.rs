//! The repairs of [`Arguments::Coerce`] and [`Arguments::Lenient`], guided by a raw schema.
//!
//! They run only on a value that failed validation, and the result is validated again, so this
//! may follow a schema loosely.

use serde_json::{Map, Value};

use crate::value::{Arguments, DEFAULT_NESTING, Node};

/// Bounds the walk through `$ref` and combinators, which may form a cycle.
const MAX_BRANCHES: usize = 256;

pub(super) fn repair(root: &Value, value: &mut Value, mode: Arguments) {
    Repair { root, mode }.value(vec![root], value, 0);
}

/// Leaves out each `null` that serde wrote for an absent field. Tells whether there was one.
pub(super) fn drop_absent(root: &Value, node: &mut Node<'_>) -> bool {
    Repair {
        root,
        mode: Arguments::Strict,
    }
    .drop_absent(vec![root], node)
}

struct Repair<'s> {
    root: &'s Value,
    mode: Arguments,
}

impl<'s> Repair<'s> {
    fn value(&self, schemas: Vec<&'s Value>, value: &mut Value, depth: usize) {
        if depth >= DEFAULT_NESTING {
            return;
        }
        let branches = self.branches(schemas);
        if let Value::String(text) = value
            && !declares(&branches, "string")
            && let Ok(parsed) = serde_json::from_str::<Value>(text)
            && type_names(&parsed)
                .iter()
                .any(|name| declares(&branches, name))
        {
            *value = parsed;
        }
        match value {
            Value::Object(object) => self.object(&branches, object, depth),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.value(item_schemas(&branches, index), item, depth + 1);
                }
            }
            _ => {}
        }
    }

    fn object(&self, branches: &[&'s Value], object: &mut Map<String, Value>, depth: usize) {
        let is_closed = branches
            .iter()
            .all(|branch| branch.get("patternProperties").is_none())
            && branches.iter().any(|branch| {
                branch["additionalProperties"] == false || branch["unevaluatedProperties"] == false
            });
        object.retain(|key, value| {
            let declared = property_schemas(branches, key);
            if declared.is_empty() {
                self.value(other_schemas(branches), value, depth + 1);
                return !(is_closed && self.mode >= Arguments::Lenient);
            }
            if value.is_null() {
                let is_required =
                    |branch: &&Value| list(&branch["required"]).any(|name| name == key);
                return branches.iter().any(is_required) || self.allows_null(declared);
            }
            self.value(declared, value, depth + 1);
            true
        });
    }

    fn drop_absent(&self, schemas: Vec<&'s Value>, node: &mut Node<'_>) -> bool {
        let (branches, mut dropped) = (self.branches(schemas), false);
        let is_nested = |node: &Node<'_>| matches!(node, Node::Array(_) | Node::Object(_));
        match node {
            Node::Array(items) => {
                for (index, item) in items
                    .iter_mut()
                    .enumerate()
                    .filter(|(_, item)| is_nested(item))
                {
                    dropped |= self.drop_absent(item_schemas(&branches, index), item);
                }
            }
            Node::Object(members) => members.retain_mut(|member| {
                let declared = || property_schemas(&branches, &member.key);
                if is_nested(&member.value) {
                    let schemas = Some(declared()).filter(|schemas| !schemas.is_empty());
                    dropped |= self.drop_absent(
                        schemas.unwrap_or_else(|| other_schemas(&branches)),
                        &mut member.value,
                    );
                }
                let is_absent = member.value.is_null() && !self.allows_null(declared());
                dropped |= is_absent;
                !is_absent
            }),
            _ => {}
        }
        dropped
    }

    fn allows_null(&self, schemas: Vec<&'s Value>) -> bool {
        let branches = self.branches(schemas);
        declares(&branches, "null") || branches.iter().all(|branch| branch.get("type").is_none())
    }

    /// These schemas, and all that apply to the same value through them.
    fn branches(&self, mut schemas: Vec<&'s Value>) -> Vec<&'s Value> {
        let mut next = 0;
        while let Some(&schema) = schemas.get(next).filter(|_| next < MAX_BRANCHES) {
            let pointer = schema["$ref"]
                .as_str()
                .and_then(|target| target.strip_prefix('#'));
            schemas.extend(pointer.and_then(|pointer| self.root.pointer(pointer)));
            for combinator in ["allOf", "anyOf", "oneOf"] {
                schemas.extend(list(&schema[combinator]));
            }
            next += 1;
        }
        schemas
    }
}

fn item_schemas<'s>(branches: &[&'s Value], index: usize) -> Vec<&'s Value> {
    let schema_of = |branch: &&'s Value| {
        branch["prefixItems"]
            .get(index)
            .or_else(|| branch.get("items"))
    };
    branches.iter().filter_map(schema_of).collect()
}

fn property_schemas<'s>(branches: &[&'s Value], key: &str) -> Vec<&'s Value> {
    branches
        .iter()
        .filter_map(|branch| branch["properties"].get(key))
        .collect()
}

fn other_schemas<'s>(branches: &[&'s Value]) -> Vec<&'s Value> {
    branches
        .iter()
        .filter_map(|branch| branch.get("additionalProperties"))
        .collect()
}

fn declares(branches: &[&Value], name: &str) -> bool {
    let names = |kind: &Value| kind == name || list(kind).any(|kind| kind == name);
    branches.iter().any(|branch| names(&branch["type"]))
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn type_names(value: &Value) -> &'static [&'static str] {
    match value {
        Value::Bool(_) => &["boolean"],
        Value::Number(_) => &["integer", "number"],
        Value::Array(_) => &["array"],
        Value::Object(_) => &["object"],
        Value::Null | Value::String(_) => &[],
    }
}
