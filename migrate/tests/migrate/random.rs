//! Random schemas and values, over so few names and numbers that values often fit.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const NAMES: [&str; 3] = ["a", "b", "kind"];
const WORDS: [&str; 6] = ["", "a", "b", "ab", "abc", "2030-01-01"];

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// An input schema with `$defs`, one of which may recur.
pub(crate) fn input(rng: &mut Rng) -> Value {
    let mut root = object(rng, 2);
    root["$defs"] = json!({"Leaf": schema(rng, 0), "Node": object(rng, 1)});
    root
}

fn object(rng: &mut Rng, depth: u32) -> Value {
    let mut properties = Map::new();
    for name in NAMES {
        if rng.u8(..3) > 0 {
            properties.insert(name.to_owned(), member(rng, depth.saturating_sub(1)));
        }
    }
    let required: Vec<_> = properties
        .keys()
        .filter(|_| rng.u8(..4) == 0)
        .cloned()
        .collect();
    let others = match rng.u8(..8) {
        0 => schema(rng, 0),
        1 | 2 => json!(true),
        _ => json!(false),
    };
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": others})
}

/// References stand only here, beneath a property, so that every recursion consumes a part of the value.
fn member(rng: &mut Rng, depth: u32) -> Value {
    match rng.u8(..8) {
        0 => json!({"$ref": "#/$defs/Leaf"}),
        1 => json!({"$ref": "#/$defs/Node"}),
        _ => schema(rng, depth),
    }
}

fn schema(rng: &mut Rng, depth: u32) -> Value {
    let mut schema = match rng.u8(..if depth == 0 { 7 } else { 13 }) {
        0 | 1 => json!({"type": "string"}),
        2 => json!({"type": "integer"}),
        3 => json!({"type": pick(rng, &["number", "boolean"])}),
        4 => json!({"type": [pick(rng, &["string", "integer"]), pick(rng, &["null", "boolean"])]}),
        5 => json!({"enum": [pick(rng, &WORDS), pick(rng, &[json!("x"), json!(1), json!(null)])]}),
        6 => pick(
            rng,
            &[
                json!({}),
                json!({"const": "a"}),
                json!({"type": "string", "enum": ["a", "b"]}),
            ],
        ),
        7 => json!({"type": "array", "items": self::schema(rng, depth - 1)}),
        8 | 9 => object(rng, depth),
        10 => json!({pick(rng, &["oneOf", "anyOf"]): [variant(rng, "a"), variant(rng, "b")]}),
        _ => {
            let keyword = pick(rng, &["anyOf", "anyOf", "oneOf", "allOf"]);
            json!({keyword: [self::schema(rng, depth - 1), self::schema(rng, depth - 1)]})
        }
    };
    if rng.u8(..3) == 0 {
        let (keyword, value) = keyword(rng);
        schema[keyword] = value;
    }
    schema
}

fn variant(rng: &mut Rng, tag: &str) -> Value {
    let mut variant = object(rng, 0);
    variant["properties"]["kind"] = json!({"const": tag});
    variant["required"] = json!(["kind"]);
    variant
}

fn keyword(rng: &mut Rng) -> (&'static str, Value) {
    let count = json!(rng.u8(..4));
    match rng.u8(..16) {
        0..3 => (pick(rng, &["minLength", "maxLength"]), count),
        3..7 => {
            let bound = pick(rng, &[json!(0), json!(1), json!(1.5), json!(2), json!(3)]);
            (
                pick(
                    rng,
                    &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
                ),
                bound,
            )
        }
        7 => ("multipleOf", json!(rng.u8(1..5))),
        8 => ("pattern", json!(pick(rng, &["^a", "b", "^.$"]))),
        9 => (
            pick(
                rng,
                &["minItems", "maxItems", "minProperties", "maxProperties"],
            ),
            count,
        ),
        10 => ("uniqueItems", json!(rng.bool())),
        11 => ("required", json!([pick(rng, &NAMES)])),
        12 => ("default", value(rng, 0)),
        13 => ("format", json!("date")),
        14 => (
            "type",
            json!(pick(
                rng,
                &["string", "integer", "number", "object", "array"]
            )),
        ),
        _ => match rng.u8(..6) {
            0 => ("patternProperties", json!({"^k": schema(rng, 0)})),
            1 => ("prefixItems", json!([schema(rng, 0)])),
            2 => ("unevaluatedProperties", json!(false)),
            _ => (pick(rng, &["not", "if", "then"]), schema(rng, 0)),
        },
    }
}

/// `root` with one small edit somewhere in it.
pub(crate) fn edited(rng: &mut Rng, root: &Value) -> Value {
    let mut places = Vec::new();
    schema_places(root, String::new(), &mut places);
    let mut root = root.clone();
    let place = root.pointer_mut(&pick(rng, &places)).unwrap();
    let keys: Vec<_> = place
        .as_object()
        .unwrap()
        .keys()
        .filter(|key| *key != "$defs")
        .cloned()
        .collect();
    match rng.u8(..8) {
        0..3 if !keys.is_empty() => drop(place.as_object_mut().unwrap().remove(&pick(rng, &keys))),
        3 => place["properties"][pick(rng, &NAMES)] = schema(rng, 0),
        4 if place.get("$defs").is_none() => {
            *place = json!({pick(rng, &["anyOf", "oneOf"]): [place, schema(rng, 0)]})
        }
        5 if place.get("$defs").is_none() => *place = schema(rng, 1),
        _ => {
            let (keyword, value) = keyword(rng);
            place[keyword] = value;
        }
    }
    root
}

fn schema_places(schema: &Value, pointer: String, places: &mut Vec<String>) {
    for (keyword, inner) in schema.as_object().into_iter().flatten() {
        let steps: Vec<String> = match (keyword.as_str(), inner) {
            ("properties" | "$defs", Value::Object(members)) => {
                members.keys().map(|key| format!("/{key}")).collect()
            }
            ("anyOf" | "oneOf" | "allOf", Value::Array(items)) => {
                (0..items.len()).map(|at| format!("/{at}")).collect()
            }
            ("items" | "additionalProperties" | "not", Value::Object(_)) => vec![String::new()],
            _ => Vec::new(),
        };
        for step in steps {
            schema_places(
                inner.pointer(&step).unwrap(),
                format!("{pointer}/{keyword}{step}"),
                places,
            );
        }
    }
    places.push(pointer);
}

pub(crate) fn arguments(rng: &mut Rng) -> Value {
    members(rng, 2)
}

fn members(rng: &mut Rng, depth: u32) -> Value {
    let names: Vec<_> = (0..rng.u8(..3)).map(|_| pick(rng, &NAMES)).collect();
    names
        .into_iter()
        .map(|name| (name, value(rng, depth)))
        .collect()
}

fn value(rng: &mut Rng, depth: u32) -> Value {
    match rng.u8(..if depth == 0 { 5 } else { 8 }) {
        0 | 1 => json!(pick(rng, &WORDS)),
        2 | 3 => json!(rng.i8(-1..5)),
        4 => pick(rng, &[json!(null), json!(true), json!(false), json!(1.5)]),
        5 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => members(rng, depth - 1),
    }
}
