//! A schema with its `$ref` and `allOf` folded in, since the design language has no inheritance.

use std::collections::HashSet;

use indexmap::IndexMap;
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::{Inspect, object};
use mcp_gen_listing::schema::is_assertion;

use super::source::Source;

/// The keywords of one schema. The schemas within them are still as the document has them.
pub(super) type Keywords = IndexMap<String, Json>;

pub(super) fn all_of(parts: impl IntoIterator<Item = Json>) -> Json {
    object([("allOf", Json::Array(parts.into_iter().collect()))])
}

pub(super) fn to_json(keywords: Keywords) -> Json {
    Json::Object(keywords.into_iter().collect())
}

/// The names in `type`, or the one that the other keywords imply.
pub(super) fn types(keywords: &Keywords) -> Vec<&str> {
    match keywords.get("type") {
        Some(Json::String(name)) => vec![name],
        Some(names) => names.items().iter().filter_map(Json::as_str).collect(),
        None if keywords.contains_key("properties")
            || keywords.contains_key("additionalProperties") =>
        {
            vec!["object"]
        }
        None if keywords.contains_key("items") => vec!["array"],
        None => Vec::new(),
    }
}

/// What cannot be folded in stays under `unmerged`, as a list of schemas.
/// Beside a `discriminator`, `family` lists the schemas that it may stand for.
pub(super) fn merged(source: Source<'_>, schema: &Json) -> Result<Keywords, String> {
    source.follow(schema)?;
    let (mut keywords, mut seen) = (Keywords::new(), HashSet::new());
    let mut pending = vec![(schema, false)];
    while let Some((part, is_inherited)) = pending.pop() {
        if !seen.insert(&raw const *part) {
            continue;
        }
        pending.extend(part.items_at("allOf").iter().rev().map(|one| (one, true)));
        if let Some(reference) = part.text_at("$ref") {
            pending.push((source.target(reference)?, is_inherited));
        }
        // A base often lists its heirs, and here one of them has been chosen.
        let mut heirs = part
            .items_at("oneOf")
            .iter()
            .chain(part.items_at("anyOf"))
            .peekable();
        let is_decided = is_inherited
            && part.get("discriminator").is_some()
            && (heirs.peek().is_none()
                || heirs.any(|heir| {
                    source
                        .follow(heir)
                        .is_ok_and(|heir| seen.contains(&&raw const *heir))
                }));
        for (key, value) in part.members() {
            match key.as_str() {
                "$ref" | "allOf" => {}
                "discriminator" | "oneOf" | "anyOf" if is_decided => {}
                "discriminator" => {
                    add(&mut keywords, key, value);
                    if let Some(family) = source.family.members(source, part) {
                        add(&mut keywords, "family", &family);
                    }
                }
                // Documents in many files refer to these too, which the specification does not allow.
                "properties" | "required" | "enum" => {
                    add(&mut keywords, key, source.follow(value)?)
                }
                _ => add(&mut keywords, key, value),
            }
        }
    }
    Ok(keywords)
}

fn add(keywords: &mut Keywords, key: &str, value: &Json) {
    let Some(own) = keywords.get_mut(key) else {
        keywords.insert(key.to_owned(), value.clone());
        return;
    };
    match (key, &mut *own, value) {
        (_, own, _) if own == value || !is_assertion(key) || key == "format" => {}
        ("properties", Json::Object(own), Json::Object(more)) => {
            let mut all: Keywords = std::mem::take(own).into_iter().collect();
            for (name, schema) in more {
                let both = |known: &mut Json| *known = all_of([known.clone(), schema.clone()]);
                all.entry(name.clone())
                    .and_modify(both)
                    .or_insert_with(|| schema.clone());
            }
            own.extend(all);
        }
        ("required", Json::Array(own), Json::Array(more)) => own.extend_from_slice(more),
        ("required", own, more) if more.items().len() > own.items().len() => *own = more.clone(),
        ("required", ..) | ("additionalProperties" | "items", _, Json::Bool(true)) => {}
        ("additionalProperties", own, Json::Bool(false)) => *own = false.into(),
        ("additionalProperties", Json::Bool(false), _) => {}
        ("additionalProperties" | "items", own, _) => *own = all_of([own.clone(), value.clone()]),
        ("enum", Json::Array(own), Json::Array(more)) => {
            let more: HashSet<_> = more.iter().map(Inspect::key).collect();
            own.retain(|one| more.contains(&one.key()));
        }
        ("type", own, Json::String(name)) if own.items().contains(value) || name == "integer" => {
            *own = value.clone()
        }
        ("type", ..) => {}
        (_, Json::Number(own), Json::Number(other)) if key != "multipleOf" && key != "const" => {
            let is_lower_bound = key.starts_with("min") || key == "exclusiveMinimum";
            if (other.as_f64() > own.as_f64()) == is_lower_bound {
                *own = other.clone();
            }
        }
        _ => {
            let rest = keywords
                .entry("unmerged".to_owned())
                .or_insert(Json::Array(Vec::new()));
            if let Json::Array(rest) = rest {
                rest.push(object([(key, value.clone())]));
            }
        }
    }
}

/// Makes the schema refuse `null`, which only JSON can spell. Gives whether it changed.
pub(super) fn refuse_null(source: Source<'_>, keywords: &mut Keywords) -> bool {
    let mut has_changed = false;
    for key in ["nullable", "x-nullable"] {
        has_changed |= keywords.shift_remove(key).is_some();
    }
    for key in ["type", "enum", "anyOf", "oneOf"] {
        if let Some(Json::Array(all)) = keywords.get_mut(key) {
            let is_null = |one: &mut Json| match key {
                "type" => one.as_str() == Some("null"),
                _ => *one == Json::Null || one.text_at("type") == Some("null"),
            };
            has_changed |= all.extract_if(.., is_null).count() > 0;
        }
    }
    for key in ["anyOf", "oneOf"] {
        if let Some([only]) = keywords.get(key).map(Inspect::items)
            && let Ok(only) = merged(source, only)
        {
            keywords.shift_remove(key);
            only.iter()
                .for_each(|(key, value)| add(keywords, key, value));
            has_changed = true;
        }
    }
    has_changed
}
