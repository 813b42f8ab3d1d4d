//! Cutting a schema out of its document, for `schema:`.

use mcp_gen_dsl::model::{Json, Subschemas};

use crate::import::{type_name, unique};
use crate::json::Inspect;
use crate::schema::resolve;

/// `schema` as JSON Schema 2020-12, with what it refers to under `$defs` of its own.
pub(super) fn standalone(root: &Json, schema: &Json) -> Json {
    let mut cutter = Cutter {
        root,
        targets: Vec::new(),
    };
    let mut copy = cutter.schema(schema);
    let mut definitions = Vec::new();
    while let Some((name, target)) = cutter.targets.get(definitions.len()).cloned() {
        definitions.push((name, cutter.schema(target)));
    }
    if let Json::Object(members) = &mut copy {
        members.extend(
            (!definitions.is_empty()).then(|| ("$defs".to_owned(), Json::Object(definitions))),
        );
        return copy;
    }
    // Only `false` gets here, or something that is no schema and will be refused.
    match copy {
        Json::Bool(false) => crate::json::object([("not", Json::Object(Vec::new()))]),
        other => other,
    }
}

struct Cutter<'a> {
    root: &'a Json,
    targets: Vec<(String, &'a Json)>,
}

impl<'a> Cutter<'a> {
    fn schema(&mut self, schema: &Json) -> Json {
        let Json::Object(members) = schema else {
            return schema.clone();
        };
        let is_tuple = matches!(schema.get("items"), Some(Json::Array(_)));
        let mut copy = Vec::new();
        for (keyword, value) in members {
            let (keyword, value) = match keyword.as_str() {
                "$defs" | "definitions" | "$schema" => continue,
                "$ref" => ("$ref", self.reference(value)),
                // Older drafts spell tuples, exclusive bounds and dependencies in other ways.
                "items" if is_tuple => ("prefixItems", self.list(value)),
                "additionalItems" if is_tuple => ("items", self.schema(value)),
                "minimum" if schema.flag_at("exclusiveMinimum") == Some(true) => {
                    ("exclusiveMinimum", value.clone())
                }
                "maximum" if schema.flag_at("exclusiveMaximum") == Some(true) => {
                    ("exclusiveMaximum", value.clone())
                }
                "exclusiveMinimum" | "exclusiveMaximum" if matches!(value, Json::Bool(_)) => {
                    continue;
                }
                "dependencies"
                    if value
                        .members()
                        .iter()
                        .all(|(_, one)| matches!(one, Json::Array(_))) =>
                {
                    ("dependentRequired", value.clone())
                }
                "dependencies" => ("dependencies", self.map(value)),
                key => match Subschemas::of(key) {
                    Some(Subschemas::One) => (key, self.schema(value)),
                    Some(Subschemas::List) => (key, self.list(value)),
                    Some(Subschemas::Map) => (key, self.map(value)),
                    None => (key, value.clone()),
                },
            };
            copy.push((keyword.to_owned(), value));
        }
        Json::Object(copy)
    }

    fn list(&mut self, schemas: &Json) -> Json {
        Json::Array(
            schemas
                .items()
                .iter()
                .map(|schema| self.schema(schema))
                .collect(),
        )
    }

    fn map(&mut self, schemas: &Json) -> Json {
        let cut = |(name, schema): &(String, Json)| (name.clone(), self.schema(schema));
        Json::Object(schemas.members().iter().map(cut).collect())
    }

    fn reference(&mut self, reference: &Json) -> Json {
        let text = reference.as_str().unwrap_or_default();
        let Some(target): Option<&'a Json> = resolve(self.root, text) else {
            return reference.clone();
        };
        let known = self
            .targets
            .iter()
            .find(|(_, known)| std::ptr::eq(*known, target));
        let name = known.map(|(name, _)| name.clone()).unwrap_or_else(|| {
            let wanted = type_name(text.rsplit('/').next().unwrap_or_default());
            let name = unique(&wanted, |name| {
                self.targets.iter().any(|(taken, _)| taken == name)
            });
            self.targets.push((name.clone(), target));
            name
        });
        format!("#/$defs/{name}").into()
    }
}
