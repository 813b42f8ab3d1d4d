//! What a reply usually looks like, as a schema that any reply of its kind fits.

use std::borrow::Cow;

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::{Inspect, object};

use super::merge::{Keywords, refuse_null, types};
use super::operations::Operation;
use super::schemas::Schemas;
use super::{media, prose};

/// How many objects deep fields are named. The replies of a large API all lead to each other.
const LEVELS: usize = 2;
/// The same for objects and arrays together.
const DEEPEST: usize = 5;

/// None unless every success is JSON of one schema, which is an object or an array.
pub(super) fn schema(schemas: &mut Schemas<'_>, operation: &Operation<'_>) -> Option<Json> {
    let source = schemas.source;
    let successes = operation
        .json
        .members_at("responses")
        .iter()
        .filter(|(status, _)| status.starts_with('2'));
    let mut each = successes.map(|(_, reply)| {
        let reply = source.follow(reply).ok()?;
        let mut contents = reply.members_at("content").iter();
        let json = contents.find(|(media_type, _)| media::is_json(&media::kind(media_type)));
        let owner = json.map_or(reply, |(_, content)| content);
        source.follow(owner).ok()?.get("schema")
    });
    let first = each.next()??;
    if operation.method == "HEAD" || !each.all(|other| other == Some(first)) {
        return None;
    }
    let keywords = schemas.merged(first);
    match types(&keywords)[..] {
        ["object" | "array"] => shape(schemas, &keywords, 0, 0),
        _ => None,
    }
}

fn shape(
    schemas: &mut Schemas<'_>,
    keywords: &Keywords,
    level: usize,
    depth: usize,
) -> Option<Json> {
    let [name] = types(keywords)[..] else {
        return None;
    };
    let mut shape = vec![("type", name.into())];
    match (name, keywords.get("items"), keywords.get("properties")) {
        ("array", Some(items), _) if depth < DEEPEST => {
            shape.push(("items", usually(schemas, items, level, depth + 1)))
        }
        ("object", _, Some(fields)) if level < LEVELS => {
            let mut all = Vec::new();
            for (name, field) in fields.members() {
                if !schemas.has_flag(field, "writeOnly") {
                    let mut loose = usually(schemas, field, level + 1, depth + 1);
                    if let (Json::Object(members), Some(text), 0) =
                        (&mut loose, prose(field.text_at("description")), level)
                    {
                        members.push(("description".to_owned(), text.into()));
                    }
                    all.push((name.clone(), loose));
                }
            }
            shape.extend([
                ("properties", Json::Object(all)),
                ("additionalProperties", true.into()),
            ]);
        }
        ("array" | "object" | "string" | "integer" | "number" | "boolean", ..) => {}
        _ => return None,
    }
    Some(object(shape))
}

/// The shape that the document promises, or else anything.
fn usually(schemas: &mut Schemas<'_>, schema: &Json, level: usize, depth: usize) -> Json {
    let mut keywords = schemas.merged(schema);
    refuse_null(schemas.source, &mut keywords);
    let Some(shape) = shape(schemas, &keywords, level, depth) else {
        return object([]);
    };
    let name =
        (shape.members().len() == 1).then(|| format!("usually {}", types(&keywords).concat()));
    let either = object([("anyOf", Json::Array(vec![shape, object([])]))]);
    match name {
        Some(name) => schemas.define(&name, &name, Cow::Owned(either)),
        None => either,
    }
}
