//! The keywords of one schema, as its author meant them.

use mcp_gen_dsl::model::{Json, Number};
use mcp_gen_listing::json::{Inspect, object};
use mcp_gen_listing::schema::JsonType;

use super::merge::{Keywords, all_of, types};
use super::{prose, text_of};

/// Mends the slips that are common in documents, and drops what tells a model nothing.
pub(super) fn tidy(keywords: &mut Keywords) {
    let implied = types(keywords)
        .iter()
        .find(|name| **name != "null")
        .map(|name| (*name).to_owned());
    let name = implied.as_deref().unwrap_or_default();
    let format = keywords.get("format").map(text_of).unwrap_or_default();
    if format == "int-or-string" {
        keywords.insert(
            "type".to_owned(),
            Json::Array(vec!["integer".into(), "string".into()]),
        );
    } else if name == "file" || (!name.is_empty() && !keywords.contains_key("type")) {
        keywords.insert("type".to_owned(), name.replace("file", "string").into());
    }
    let has_bounds =
        name == "integer" && ["int8", "int16", "int32"].contains(&format.trim_start_matches('u'));
    if (name != "string" && !has_bounds) || format == "int-or-string" {
        keywords.shift_remove("format");
    }
    if keywords
        .get("enum")
        .is_some_and(|values| values.items().is_empty())
    {
        keywords.shift_remove("enum");
    }
    if name == "array" {
        enum_for_items(keywords);
    }
    close(keywords);
    let is_single = keywords
        .get("type")
        .is_some_and(|names| names.as_str().is_some());
    if is_single && name != "array" {
        keywords.shift_remove("uniqueItems");
    }
    let retype = |value: &mut Json| match (name, &*value) {
        _ if !is_single => {}
        ("string", Json::Number(_) | Json::Bool(_)) => *value = text_of(value).into(),
        ("integer" | "number", Json::String(text)) => {
            *value = Number::parse(text).map_or(value.clone(), Json::Number)
        }
        ("boolean", Json::String(text)) if text == "true" || text == "false" => {
            *value = (text == "true").into()
        }
        _ => {}
    };
    keywords.get_mut("default").into_iter().for_each(retype);
    if let Some(values) = keywords.get_mut("enum") {
        values.items_mut().iter_mut().for_each(retype);
    }
    if name != "array" && (keywords.contains_key("enum") || keywords.contains_key("const")) {
        keywords.retain(|key, _| key != "format" && JsonType::of_keyword(key).is_none());
    }
    // No boolean would pass such an `enum` as `[0, 1]`.
    let has_boolean =
        |values: &Json| (values.items().iter()).any(|one| matches!(one, Json::Bool(_)));
    if is_single && name == "boolean" && !keywords.get("enum").is_none_or(has_boolean) {
        keywords.shift_remove("enum");
    }
    let is_usable = |default: &Json| {
        *default != Json::Null
            && (!is_single || JsonType::of(default).name() == name.replace("integer", "number"))
            && keywords
                .get("enum")
                .is_none_or(|values| values.items().contains(default))
    };
    if !keywords.get("default").is_none_or(is_usable) {
        keywords.shift_remove("default");
    }
    let [title, description] = ["title", "description"]
        .map(|key| prose(keywords.shift_remove(key).as_ref().and_then(Json::as_str)));
    // A title of one word is the name of a class.
    let title = title.filter(|title| {
        description.is_none() && (title.contains(' ') || keywords.contains_key("const"))
    });
    keywords.extend(title.map(|text| ("title".to_owned(), text.into())));
    keywords.extend(description.map(|text| ("description".to_owned(), text.into())));
}

/// No array equals a scalar, so such an `enum` is meant for its items.
fn enum_for_items(keywords: &mut Keywords) {
    let has_array =
        |values: &Json| (values.items().iter()).any(|one| matches!(one, Json::Array(_)));
    if !keywords.get("enum").is_none_or(has_array)
        && let Some(values) = keywords.shift_remove("enum")
    {
        let items = keywords.entry("items".to_owned()).or_insert(object([]));
        *items = all_of([items.clone(), object([("enum", values)])]);
    }
}

/// Once `allOf` is folded in, the unevaluated properties are the additional ones.
fn close(keywords: &mut Keywords) {
    let others = ["allOf", "anyOf", "oneOf", "if", "dependentSchemas"];
    if !others.iter().any(|key| keywords.contains_key(*key))
        && let Some(rest) = keywords.shift_remove("unevaluatedProperties")
    {
        keywords
            .entry("additionalProperties".to_owned())
            .or_insert(rest);
    }
}
