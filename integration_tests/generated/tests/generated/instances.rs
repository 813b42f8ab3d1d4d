//! Random values for a JSON Schema: mostly valid, often wrong in one small way.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;
use jsonschema::Validator;
use serde_json::{Map, Value, json};

/// Past this depth only what is required is made, so that a recursive value ends.
const DEEP: usize = 6;

/// On and around the designs' bounds. Whichever of these a schema accepts, the Rust type can hold.
static SAMPLES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let samples = json!([
        null, true, false, [], {}, [1], {"a": null},
        -129, -128, -6, -5, -1, 0, 1, 2, 3, 4, 6, 99, 100, 101, 127, 128, 255, 256, 32_768, 2_147_483_648_u32,
        4_294_967_296_u64, 30.0, -0.75, 0.25, 0.3, 0.5, 3.5, 100.25,
        "", "a", "ab", "ba", "abc", "abcd", "éé", "ééééé", "abcdef", "a\n", "A", "😀😀", "5", "12", "٣", "true",
        "long enough", "a@example.com", "a@", "https://example.com/a?b#c", "//no-scheme", "example.com",
        "-bad.example", "10.0.0.1", "10.0.0.256", "::1", "::g", "67e55044-10b1-426f-9247-bb680e5fe0c8",
        "67e55044", "2024-02-29", "2023-02-29", "2026-01-31T09:30:00Z", "2026-01-31T09:30:00",
        "2026-01-31T25:00:00Z", "-12.50", "1.", "1e3", "AAE=", "AAE", "/w=="
    ]);
    samples.as_array().unwrap().clone()
});

/// An independent judge of what a published schema accepts.
pub(crate) fn validator(schema: &Value) -> Validator {
    let options = jsonschema::options().should_validate_formats(true);
    options
        .build(&with_base64_asserted(schema.clone()))
        .unwrap()
}

/// In JSON Schema `contentEncoding` only annotates, but a `Vec<u8>` can hold nothing else.
fn with_base64_asserted(mut schema: Value) -> Value {
    const BASE64: &str =
        "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?$";
    if schema["contentEncoding"] == "base64" {
        schema["pattern"] = BASE64.into();
    }
    match schema {
        Value::Array(items) => items.into_iter().map(with_base64_asserted).collect(),
        Value::Object(members) => members
            .into_iter()
            .map(|(key, value)| (key, with_base64_asserted(value)))
            .collect(),
        other => other,
    }
}

pub(crate) struct Instances<'s> {
    root: &'s Value,
    rng: Rng,
    /// The samples that each leaf schema accepts, by its text.
    fitting: HashMap<String, Vec<Value>>,
    /// How many more values are made before one is made wrong on purpose.
    countdown: Option<u32>,
}

impl<'s> Instances<'s> {
    pub(crate) fn new(root: &'s Value, seed: u64) -> Self {
        Self {
            root,
            rng: Rng::with_seed(seed),
            fitting: HashMap::new(),
            countdown: None,
        }
    }

    pub(crate) fn make(&mut self) -> Value {
        let reach = 2 << self.rng.u32(..5);
        self.countdown = (self.rng.u8(..4) > 0).then(|| self.rng.u32(..reach));
        self.value(self.root, 0)
    }

    fn value(&mut self, schema: &'s Value, depth: usize) -> Value {
        if let Some(target) = schema["$ref"].as_str() {
            return self.value(self.root.pointer(&target[1..]).unwrap(), depth + 1);
        }
        if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            let choice = self.rng.choice(choices).unwrap();
            return self.value(choice, depth + 1);
        }
        let is_wrong = self.countdown == Some(0);
        self.countdown = self.countdown.and_then(|count| count.checked_sub(1));
        let is = |name: &str| schema["type"] == name || schema["type"][0] == name;
        let is_replaced = is_wrong && depth > 0 && self.rng.u8(..3) == 0;
        if schema["type"][1] == "null" && self.rng.u8(..4) == 0 || depth > 4 * DEEP {
            Value::Null
        } else if is("object") && !is_replaced {
            self.object(schema, depth, is_wrong)
        } else if is("array") && !is_replaced {
            let count = self.count(&schema["minItems"], &schema["maxItems"], depth, is_wrong);
            (0..count)
                .map(|_| self.value(&schema["items"], depth + 1))
                .collect()
        } else if is_wrong {
            self.rng.choice(&*SAMPLES).unwrap().clone()
        } else {
            self.leaf(schema)
        }
    }

    fn count(&mut self, min: &Value, max: &Value, depth: usize, is_wrong: bool) -> u64 {
        let min = min.as_u64().unwrap_or(0);
        let max = max.as_u64().unwrap_or(min + 2);
        match (is_wrong, self.rng.bool()) {
            (true, true) => min.saturating_sub(1),
            (true, false) => max + 1,
            (false, _) if depth > DEEP => min,
            (false, _) => self.rng.u64(min..=max),
        }
    }

    fn object(&mut self, schema: &'s Value, depth: usize, is_wrong: bool) -> Value {
        let mut object = Map::new();
        let is_required = |name: &String| {
            schema["required"]
                .as_array()
                .is_some_and(|all| all.iter().any(|one| one == name))
        };
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            if is_required(name) || depth <= DEEP && self.rng.bool() {
                object.insert(name.clone(), self.value(property, depth + 1));
            }
        }
        let others = &schema["additionalProperties"];
        if *others != false {
            for index in 0..self.count(
                &schema["minProperties"],
                &schema["maxProperties"],
                depth,
                is_wrong,
            ) {
                object.insert(format!("key/{index}"), self.value(others, depth + 1));
            }
        } else if is_wrong {
            match self
                .rng
                .choice(object.keys())
                .cloned()
                .filter(|_| self.rng.bool())
            {
                Some(key) => object.remove(&key),
                None => object.insert("unknown".to_owned(), 1.into()),
            };
        }
        object.into()
    }

    fn leaf(&mut self, schema: &Value) -> Value {
        let fitting = self.fitting.entry(schema.to_string()).or_insert_with(|| {
            match (&schema["enum"], schema.get("const")) {
                (Value::Array(values), _) => values.clone(),
                (_, Some(value)) => vec![value.clone()],
                _ if schema.is_null() => SAMPLES.clone(),
                _ => {
                    let validator = validator(schema);
                    SAMPLES
                        .iter()
                        .filter(|sample| validator.is_valid(sample))
                        .cloned()
                        .collect()
                }
            }
        });
        self.rng.choice(&*fitting).cloned().unwrap_or_default()
    }
}
