//! A change to any key of the language is noticed. The keys come from the language's own schema.

use std::collections::BTreeMap;

use mcp_gen_diff::diff;
use mcp_gen_dsl::{Design, design_schema};
use mcp_gen_listing::Listing;
use serde_json::{Value, json};

const PATH: &str = "tests/keys/every_key.yaml";

/// Values of which some fit each key. A key that none fits needs a place in the design, or a value here.
fn candidates() -> Vec<Value> {
    let scalars = json!([
        true,
        false,
        2,
        "second",
        "2s",
        "/second",
        "string",
        "u8",
        "form",
        "GET /other/{job}",
        "email",
        "gone",
        "sent",
        "image/gif",
        "https://example.com/b",
        "shop://other",
        "POST /other",
        "other_file.yaml"
    ]);
    let others = json!([["second"], ["bare"], ["https://example.org"], [410], {"second": "string"}, {"ttl": "2s"}, {"env": "B"}, {"call": "b"},
        [{"src": "https://example.com/b.png"}], {"route": "GET /b", "api": "main"}, {"id": "u8"},
        {"query": {"b": 1}}, {"Form": {"fields": {"name": "u8"}}}]);
    [scalars, others]
        .iter()
        .flat_map(|all| all.as_array().unwrap().clone())
        .collect()
}

/// Notes the pointer of each map in `value`, under the name of its definition in the schema.
fn find_places(
    root: &Value,
    schema: &Value,
    value: &Value,
    at: &str,
    found: &mut BTreeMap<String, Vec<String>>,
) {
    if let Some(target) = schema["$ref"].as_str() {
        if value.is_object() {
            found
                .entry(target[1..].to_owned())
                .or_default()
                .push(at.to_owned());
        }
        return find_places(root, root.pointer(&target[1..]).unwrap(), value, at, found);
    }
    for choice in ["anyOf", "allOf"]
        .iter()
        .filter_map(|key| schema[key].as_array())
        .flatten()
    {
        find_places(root, choice, value, at, found);
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        let schema = schema["properties"]
            .get(key)
            .unwrap_or(&schema["additionalProperties"]);
        find_places(root, schema, inner, &format!("{at}/{key}"), found);
    }
    for (index, inner) in value.as_array().into_iter().flatten().enumerate() {
        find_places(
            root,
            &schema["items"],
            inner,
            &format!("{at}/{index}"),
            found,
        );
    }
}

/// The words that a key's schema offers, alone and in a list.
fn words(root: &Value, schema: &Value) -> Vec<Value> {
    let target = schema["$ref"]
        .as_str()
        .and_then(|target| root.pointer(&target[1..]));
    let choices = schema["anyOf"].as_array().into_iter().flatten();
    let mut all = schema["enum"].as_array().cloned().unwrap_or_default();
    all.extend(
        target
            .into_iter()
            .chain(choices)
            .filter(|one| one.get("items").is_none())
            .flat_map(|one| words(root, one)),
    );
    all.extend(
        schema
            .get("items")
            .into_iter()
            .flat_map(|items| words(root, items))
            .map(|word| json!([word])),
    );
    all
}

/// The value with one part removed or changed.
fn smaller_or_other(value: &Value) -> Vec<Value> {
    let mut all = Vec::new();
    if let Some([rest @ .., _]) = value.as_array().map(Vec::as_slice) {
        all.push(json!(rest));
    }
    for key in value
        .as_object()
        .into_iter()
        .flat_map(|members| members.keys())
    {
        let (mut without, mut other) = (value.clone(), value.clone());
        without.as_object_mut().unwrap().remove(key);
        other[key] = json!("/second");
        all.extend([without, other]);
    }
    all
}

#[test]
fn a_change_to_each_key_is_noticed() {
    let (schema, design) = (design_schema(), Design::load(PATH).unwrap());
    let (written, old) = (design.written().to_value(), Listing::of_design(&design));
    let listing = |written: &Value| {
        Some(Listing::of_design(
            &Design::parse(PATH, &written.to_string()).ok()?,
        ))
    };
    assert_eq!(diff(&old, &listing(&written).unwrap()).changes(), []);
    let mut places = BTreeMap::from([(String::new(), vec![String::new()])]);
    find_places(&schema, &schema, &written, "", &mut places);

    let definitions = schema["definitions"].as_object().unwrap().keys();
    let (mut tried, mut unnoticed) = (0, Vec::new());
    for definition in definitions
        .map(|name| format!("/definitions/{name}"))
        .chain([String::new()])
    {
        let keys = schema.pointer(&definition).unwrap()["properties"].as_object();
        for (key, described) in keys.into_iter().flatten() {
            let mut sites: Vec<_> = places.get(&definition).into_iter().flatten().collect();
            sites.sort_by_key(|site| written.pointer(site).unwrap().get(key).is_none());
            let edits = sites.into_iter().flat_map(|site| {
                let present = written.pointer(site).unwrap().get(key);
                let values = [
                    words(&schema, described),
                    present.map(smaller_or_other).unwrap_or_default(),
                    candidates(),
                ];
                let removal = present.map(|_| None);
                (removal
                    .into_iter()
                    .chain(values.concat().into_iter().map(Some)))
                .map(move |value| (site, value))
            });
            let mut edited = edits.filter_map(|(site, value)| {
                let mut copy = written.clone();
                let map = copy.pointer_mut(site).unwrap().as_object_mut().unwrap();
                match value {
                    Some(value) => map.insert(key.clone(), value),
                    None => map.remove(key),
                };
                listing(&copy)
            });
            tried += 1;
            if !edited.any(|new| !diff(&old, &new).changes().is_empty()) {
                unnoticed.push(format!("{definition}/{key}"));
            }
        }
    }
    assert!(tried > 150, "{tried}");
    assert_eq!(
        unnoticed, [""; 0],
        "no valid change to these keys of {PATH} was noticed"
    );
}
