//! `schema:`, checked so that the server's validator will take it.

use std::collections::{HashMap, HashSet};

use super::Reader;
use crate::check::graph::components;
use crate::diagnostic::Code;
use crate::model::{Json, Subschemas};
use crate::yaml::{Entry, Node};

const TYPES: [&str; 7] = [
    "null", "boolean", "object", "array", "number", "string", "integer",
];

const REFERENCES: &[&str] = &["$ref", "$dynamicRef"];

/// What a schema defines and refers to.
#[derive(Default)]
struct Links<'n> {
    anchors: HashSet<&'n str>,
    ids: HashSet<&'n str>,
    references: Vec<&'n Node>,
    schemas: Vec<&'n Node>,
}

impl Links<'_> {
    /// An inner `$id` moves the root that references start from, and the validator knows best then.
    fn has_inner_root(&self, root: &Node) -> bool {
        self.ids.len() > usize::from(root.get("$id").is_some())
    }
}

impl Reader<'_> {
    pub(super) fn schema(&mut self, root: &Node) -> Option<Json> {
        if root.as_map().is_none() {
            let help = "for any value at all, write `type: any`";
            self.wrong_shape(root, "a JSON Schema object", Some(help.to_owned()));
            return None;
        }
        let mistakes = self.found.len();
        let mut links = Links::default();
        self.subschema(root, &mut links);
        for reference in &links.references {
            self.reference(reference, root, &links);
        }
        if self.found.len() == mistakes && !links.has_inner_root(root) {
            self.reference_cycles(root, &links.schemas);
        }
        (self.found.len() == mistakes).then(|| root.to_json())
    }

    fn subschema<'n>(&mut self, node: &'n Node, links: &mut Links<'n>) {
        if node.as_map().is_none() && node.as_bool().is_none() {
            self.bad_schema(node, "a schema is a map, `true` or `false`");
        }
        links.schemas.push(node);
        for entry in node.as_map().unwrap_or_default() {
            if let Some(expected) = self.keyword(entry, links) {
                self.bad_schema(&entry.value, &format!("`{}` takes {expected}", entry.key));
            }
        }
    }

    /// What the keyword takes, if its value is something else. Unknown keywords are annotations.
    fn keyword<'n>(&mut self, entry: &'n Entry, links: &mut Links<'n>) -> Option<&'static str> {
        let node = &entry.value;
        let text = string(node);
        let unless = |fits: bool, expected| (!fits).then_some(expected);
        let holds = Subschemas::of(entry.name());
        match entry.name() {
            _ if holds == Some(Subschemas::One) => {
                self.subschema(node, links);
                None
            }
            _ if holds == Some(Subschemas::List) => {
                let schemas = node.as_list().unwrap_or_default();
                schemas
                    .iter()
                    .for_each(|schema| self.subschema(schema, links));
                unless(!schemas.is_empty(), "a list of at least one schema")
            }
            _ if holds == Some(Subschemas::Map) => {
                for member in node.as_map().unwrap_or_default() {
                    self.subschema(&member.value, links);
                }
                unless(node.as_map().is_some(), "a map of schemas")
            }
            "$ref" | "$dynamicRef" => {
                links.references.push(node);
                None
            }
            "$anchor" | "$dynamicAnchor" | "$id" => {
                let set = if entry.name() == "$id" {
                    &mut links.ids
                } else {
                    &mut links.anchors
                };
                set.extend(text);
                unless(text.is_some(), "text")
            }
            "type" => {
                let words = node.as_list().unwrap_or(std::slice::from_ref(node));
                let known = |word| string(word).is_some_and(|word| TYPES.contains(&word));
                let expected = "`object`, `array`, `string`, `number`, `integer`, `boolean` or a quoted `'null'`";
                unless(!words.is_empty() && words.iter().all(known), expected)
            }
            "pattern" => unless(
                text.is_some_and(crate::pattern::suits_schema),
                "an ECMA-262 regular expression of at most 10 MiB compiled",
            ),
            "required" => unless(
                (node.as_list())
                    .is_some_and(|names| names.iter().all(|name| string(name).is_some())),
                "a list of property names",
            ),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
            | "maxProperties" | "minContains" | "maxContains" => {
                let count = node.as_number().and_then(|number| number.as_i128());
                unless(
                    count.is_some_and(|count| count >= 0),
                    "a whole number, 0 or more",
                )
            }
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
                unless(node.as_number().is_some(), "a number")
            }
            "multipleOf" => unless(
                node.as_number().is_some_and(|step| step.as_f64() > 0.0),
                "a number above zero",
            ),
            "enum" | "examples" => unless(node.as_list().is_some(), "a list"),
            "uniqueItems" | "deprecated" | "readOnly" | "writeOnly" => {
                unless(node.as_bool().is_some(), "`true` or `false`")
            }
            "title" | "description" | "format" | "$schema" | "$comment" => {
                unless(text.is_some(), "text")
            }
            _ => None,
        }
    }

    fn reference(&mut self, node: &Node, root: &Node, links: &Links<'_>) {
        let Some(reference) = string(node) else {
            return self.bad_schema(
                node,
                "a reference is text; one that starts with `#` needs quotes",
            );
        };
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        if !document.is_empty() && !links.ids.contains(document) {
            let error = Code::BadSchema
                .error("a schema cannot refer to another document")
                .at(node.span, "a server never fetches schemas")
                .help("copy it under `$defs`, and write `$ref: '#/$defs/Name'`");
            return self.report(error);
        }
        let resolves = match fragment.strip_prefix('/') {
            Some(pointer) => links.has_inner_root(root) || follow(root, pointer).is_some(),
            None => fragment.is_empty() || links.anchors.contains(fragment),
        };
        if !resolves {
            self.bad_schema(node, &format!("nothing in this schema is at `{reference}`"));
        }
    }

    /// Refuses references that lead back to themselves while the value stays the same.
    fn reference_cycles(&mut self, root: &Node, schemas: &[&Node]) {
        let addresses = schemas.iter().map(|schema| std::ptr::from_ref(*schema));
        let indexes: HashMap<_, usize> = addresses.zip(0..).collect();
        let index = |schema: &Node| indexes.get(&std::ptr::from_ref(schema)).copied();
        let mut anchors = HashMap::from([("", root)]);
        for schema in schemas {
            let names = members(schema, &["$anchor", "$dynamicAnchor"]).filter_map(string);
            anchors.extend(names.map(|name| (name, *schema)));
        }
        let target = |reference: &Node| {
            let (_, fragment) = string(reference)?.split_once('#').unwrap_or_default();
            index(match fragment.strip_prefix('/') {
                Some(pointer) => follow(root, pointer)?,
                None => anchors.get(fragment)?,
            })
        };
        let edges = schemas.iter().map(|schema| {
            let targets = members(schema, REFERENCES).filter_map(target);
            targets
                .chain(applied_in_place(schema).filter_map(index))
                .collect()
        });
        for cycle in components(&Vec::from_iter(edges))
            .iter()
            .filter(|one| one.is_cycle)
        {
            let references = (cycle.nodes.iter())
                .filter_map(|&node| schemas.get(node))
                .flat_map(|schema| members(schema, REFERENCES))
                .filter(|one| target(one).is_some_and(|to| cycle.nodes.binary_search(&to).is_ok()));
            let error = Code::BadSchema
                .error("this reference leads back to itself, so checking a value would never end")
                .help("a schema can recur only for a part of the value, as under `properties` or `items`");
            self.report(
                references
                    .take(3)
                    .fold(error, |error, one| error.at(one.span, "")),
            );
        }
    }

    fn bad_schema(&mut self, node: &Node, cause: &str) {
        if !node.is_invalid() {
            let error = Code::BadSchema.error("this is not JSON Schema 2020-12");
            self.report(error.at(node.span, cause));
        }
    }
}

fn members<'n>(schema: &'n Node, keys: &[&str]) -> impl Iterator<Item = &'n Node> {
    keys.iter().filter_map(|key| schema.get(key))
}

/// The subschemas that see the same value as `schema`.
fn applied_in_place(schema: &Node) -> impl Iterator<Item = &Node> {
    let single: &[&str] = match schema.get("if") {
        Some(_) => &["not", "if", "then", "else"],
        None => &["not"],
    };
    let lists = members(schema, &["allOf", "anyOf", "oneOf"]).filter_map(Node::as_list);
    let dependent = schema.get("dependentSchemas").and_then(Node::as_map);
    members(schema, single)
        .chain(lists.flatten())
        .chain(dependent.into_iter().flatten().map(|entry| &entry.value))
}

/// A scalar that JSON would hold as a string.
fn string(node: &Node) -> Option<&str> {
    node.text().filter(|_| node.describe() == "text")
}

fn follow<'n>(root: &'n Node, pointer: &str) -> Option<&'n Node> {
    let pointer = super::uri::percent_decoded(pointer);
    pointer
        .split('/')
        .try_fold(root, |node, step| match node.as_list() {
            Some(items) => items.get(step.parse::<usize>().ok()?),
            None => node.get(&step.replace("~1", "/").replace("~0", "~")),
        })
}
