//! `oneOf`, `anyOf` and `discriminator`, rewritten so that each choice says all that holds for it.

use std::collections::HashSet;
use std::ptr;

use indexmap::IndexMap;
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::{Inspect, object};
use mcp_gen_listing::schema::is_assertion;

use super::merge::{Keywords, all_of, merged, to_json};
use super::source::Source;
use super::text_of;

/// Whether the choices only add rules, such as `required`, to the keywords beside them.
pub(super) fn only_adds_rules(choices: &Json) -> bool {
    let forms = ["$ref", "allOf", "properties", "items", "enum", "const"];
    choices.items().iter().all(|choice| {
        forms.iter().all(|key| choice.get(key).is_none())
            && choice.get("type").is_none_or(|name| {
                name.as_str() == Some("object") && choice.get("required").is_some()
            })
    })
}

/// Whether an `enum` picks from choices that are constants, so that they add nothing to it.
fn picks_constants(keywords: &Keywords, choices: &Json) -> bool {
    let picked = keywords.get("enum").map_or(&[][..], Inspect::items);
    let constants = choices.items().iter().filter_map(|one| one.get("const"));
    let constants: HashSet<_> = constants.map(Inspect::key).collect();
    !picked.is_empty() && picked.iter().all(|one| constants.contains(&one.key()))
}

pub(super) fn spell_out(source: Source<'_>, keywords: &mut Keywords) {
    let discriminator = keywords.shift_remove("discriminator").unwrap_or(Json::Null);
    let tag = discriminator
        .text_at("propertyName")
        .or(discriminator.as_str());
    let family = keywords.shift_remove("family");
    // By the address of its schema, a reference to each choice, and the values that stand for it.
    let mut mapping: IndexMap<*const Json, (Json, Vec<Json>)> = IndexMap::new();
    for (value, target) in discriminator.members_at("mapping") {
        let reference = match text_of(target) {
            pointer if pointer.starts_with('#') => pointer,
            name => source.reference(&name),
        };
        let choice = object([("$ref", reference.into())]);
        let schema = source.follow(&choice).map_or(ptr::null(), ptr::from_ref);
        let (_, values) = mapping.entry(schema).or_insert((choice, Vec::new()));
        values.push(value.as_str().into());
    }
    let key = ["oneOf", "anyOf"].into_iter().find(|key| {
        keywords
            .get(*key)
            .is_some_and(|choices| !only_adds_rules(choices))
    });
    let mut choices = match key.and_then(|key| keywords.shift_remove(key)) {
        Some(choices) if picks_constants(keywords, &choices) => return,
        Some(choices) => choices.items().to_vec(),
        None if tag.is_none() => return,
        None if !mapping.is_empty() => mapping.values().map(|(one, _)| one.clone()).collect(),
        None => match family {
            Some(family) => family.items().to_vec(),
            // Its heirs are elsewhere, so their fields must pass as unknown ones.
            None => {
                keywords
                    .entry("additionalProperties".to_owned())
                    .or_insert(true.into());
                return;
            }
        },
    };
    // An import closes objects, which tells apart most of those that overlap in a document.
    let is_object = |choice: &Json| {
        ["$ref", "allOf", "properties"]
            .iter()
            .any(|key| choice.get(key).is_some())
    };
    let key = key
        .filter(|_| !choices.iter().all(is_object))
        .unwrap_or("anyOf");
    let mut shared: Keywords = keywords
        .extract_if(.., |key, _| is_assertion(key) || key == "unmerged")
        .collect();
    for choice in &mut choices {
        let mut parts = vec![choice.clone()];
        if let (Some(tag), Some(_), Ok(schema)) = (tag, choice.get("$ref"), source.follow(choice)) {
            let values = match mapping.get(&&raw const *schema) {
                Some((_, values)) => values.clone(),
                None => Vec::from_iter(implied_tag(source, choice, schema, tag)),
            };
            let values = (!values.is_empty()).then_some(("enum", Json::Array(values)));
            parts.push(object([
                ("properties", object([(tag, object(values))])),
                ("required", Json::Array(vec![tag.into()])),
            ]));
        }
        if choice.get("type").is_some() && shared.len() == 1 {
            shared.shift_remove("type");
        }
        parts.extend((!shared.is_empty()).then(|| to_json(shared.clone())));
        if parts.len() > 1 && choice.text_at("type") != Some("null") {
            *choice = all_of(parts);
        }
    }
    keywords.insert(key.to_owned(), Json::Array(choices));
}

/// The value that stands for a choice which no mapping names. None where its own schema must say.
fn implied_tag(source: Source<'_>, choice: &Json, schema: &Json, tag: &str) -> Option<Json> {
    let stated = ["x-discriminator-value", "x-ms-discriminator-value"];
    if let Some(value) = stated.iter().find_map(|key| schema.get(key)) {
        return Some(value.clone());
    }
    let last_step = choice.text_at("$ref")?.rsplit('/').next();
    let name = Json::from(source.family.name(schema).or(last_step)?);
    let keywords = merged(source, choice).unwrap_or_default();
    let field = keywords
        .get("properties")
        .and_then(|fields| fields.get(tag));
    let field = field
        .and_then(|field| merged(source, field).ok())
        .unwrap_or_default();
    let is_allowed = !field.contains_key("const")
        && field
            .get("enum")
            .is_none_or(|values| values.items().contains(&name));
    is_allowed.then_some(name)
}
