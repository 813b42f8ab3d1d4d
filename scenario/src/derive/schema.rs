//! One tool's input schema, and questions about its parts.

use jsonschema::Validator;
use serde_json::{Map, Value, json};

const ROOT: &str = "mcp-gen-root";

/// How many `$ref` and `allOf` are followed in a row.
const MOST_HOPS: usize = 16;

pub(super) struct Document {
    pub(super) root: Value,
}

impl Document {
    /// Moves a self-reference into `$defs`, so that any part can be checked with just those beside it.
    pub(super) fn new(schema: &Value) -> Self {
        let text = schema.to_string();
        let moved = text.replace(r##""$ref":"#""##, &format!(r##""$ref":"#/$defs/{ROOT}""##));
        let mut root: Map<String, Value> = serde_json::from_str(&moved).unwrap_or_default();
        if moved != text {
            let copy = root
                .iter()
                .filter(|(key, _)| !key.starts_with('$'))
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect();
            if let Value::Object(definitions) = root.entry("$defs").or_insert_with(|| json!({})) {
                definitions.insert(ROOT.into(), copy);
            }
        }
        Self { root: root.into() }
    }

    /// The keywords of a schema, with those of its `$ref` and `allOf`. The nearest of each name wins.
    pub(super) fn keywords(&self, schema: &Value) -> Value {
        let mut keywords = Map::new();
        let mut parts = vec![schema];
        for _ in 0..MOST_HOPS {
            let Some(part) = parts.pop() else { break };
            parts.extend(
                part["$ref"]
                    .as_str()
                    .and_then(|target| self.root.pointer(target.strip_prefix('#')?)),
            );
            parts.extend(items(&part["allOf"]));
            for (keyword, value) in part
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(keyword, _)| !matches!(keyword.as_str(), "$ref" | "allOf"))
            {
                keywords.entry(keyword).or_insert_with(|| value.clone());
            }
        }
        keywords.into()
    }

    pub(super) fn validator(&self, schema: &Value) -> Option<Validator> {
        let mut whole = json!({"allOf": [schema]});
        for key in ["$defs", "definitions"] {
            whole[key] = self.root.get(key).cloned().unwrap_or_else(|| json!({}));
        }
        jsonschema::options()
            .should_validate_formats(true)
            .build(&whole)
            .ok()
    }

    pub(super) fn refuses(&self, schema: &Value, value: &Value) -> bool {
        self.validator(schema)
            .is_some_and(|validator| !validator.is_valid(value))
    }
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The forms of a union, but for `null`.
pub(super) fn variants(keywords: &Value) -> Vec<&Value> {
    let all = items(&keywords["oneOf"])
        .iter()
        .chain(items(&keywords["anyOf"]));
    all.filter(|variant| variant["type"] != "null").collect()
}

/// The first declared type other than `null`.
pub(super) fn type_of(keywords: &Value) -> Option<&str> {
    let declared = &keywords["type"];
    declared.as_str().or_else(|| {
        items(declared)
            .iter()
            .filter_map(Value::as_str)
            .find(|name| *name != "null")
    })
}

/// Each size at and just outside the bounds `min` and `max`, up to `most`.
pub(super) fn sizes(keywords: &Value, min: &str, max: &str, most: usize) -> Vec<usize> {
    let bound = |keyword: &str| {
        keywords[keyword]
            .as_u64()
            .and_then(|size| usize::try_from(size).ok())
    };
    let least = bound(min).unwrap_or(0);
    let sizes = [
        Some(least.max(1)),
        Some(least),
        least.checked_sub(1),
        bound(max).and_then(|size| size.checked_add(1)),
    ];
    sizes
        .into_iter()
        .flatten()
        .filter(|size| *size <= most)
        .collect()
}
