//! Values of a schema's type, on both sides of each of its bounds.

use serde_json::{Map, Value, json};

use super::schema::{Document, items, sizes, type_of, variants};
use super::text;

/// Ends the search in a recursive type.
const DEEPEST: usize = 10;
const MOST_ELEMENTS: usize = 2000;

/// Up to `count` different values that fit `schema`.
pub(super) fn valid(document: &Document, schema: &Value, count: usize, depth: usize) -> Vec<Value> {
    let Some(validator) = document.validator(schema).filter(|_| depth < DEEPEST) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for candidate in candidates(document, &document.keywords(schema), count, depth) {
        if found.len() < count && validator.is_valid(&candidate) && !found.contains(&candidate) {
            found.push(candidate);
        }
    }
    found
}

/// Likely values, fitting or not, with about `variety` of each kind.
pub(super) fn candidates(
    document: &Document,
    keywords: &Value,
    variety: usize,
    depth: usize,
) -> Vec<Value> {
    let mut values: Vec<_> = items(&keywords["examples"])
        .iter()
        .chain(items(&keywords["enum"]))
        .chain(keywords.get("const"))
        .cloned()
        .collect();
    for variant in variants(keywords) {
        values.extend(valid(document, variant, variety, depth + 1));
    }
    match type_of(keywords) {
        Some("string") => values.extend(
            text::candidates(keywords, variety)
                .into_iter()
                .map(Value::from),
        ),
        Some(kind @ ("integer" | "number")) => {
            values.extend(numbers(keywords, kind == "integer", variety))
        }
        Some("boolean") => values.extend([json!(true), json!(false)]),
        Some("array") => values.extend(arrays(document, keywords, depth)),
        Some("object") => values.extend(objects(document, keywords, variety, depth)),
        _ => values.extend((0..variety).map(Value::from).chain([Value::Null])),
    }
    values
}

fn numbers(keywords: &Value, integers: bool, variety: usize) -> Vec<Value> {
    let step = keywords["multipleOf"]
        .as_f64()
        .filter(|step| *step > 0.0)
        .unwrap_or(1.0);
    let bounds = ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"]
        .map(|keyword| keywords[keyword].as_f64());
    let mut numbers = Vec::new();
    for anchor in [1.0].into_iter().chain(bounds.into_iter().flatten()) {
        let multiple = (anchor / step).round() * step;
        let rising =
            std::iter::successors(Some(multiple), |number| Some(number + step)).take(variety + 1);
        numbers.extend(rising.chain([
            multiple - step,
            anchor,
            anchor + 1.0,
            anchor - 1.0,
            multiple + step / 2.0,
            anchor * 2.0,
        ]));
    }
    let known: Vec<_> = bounds.into_iter().flatten().collect();
    numbers.extend(known.windows(2).map(|pair| pair.iter().sum::<f64>() / 2.0));
    numbers.extend(
        items(&keywords["enum"])
            .iter()
            .filter_map(Value::as_f64)
            .map(|number| number + 1.0),
    );
    // Printing drops the fraction of a whole number, so that it reads back as an integer.
    let written = numbers
        .into_iter()
        .filter(|number| !integers || number.fract() == 0.0);
    written
        .filter_map(|number| number.to_string().parse().ok())
        .collect()
}

fn arrays(document: &Document, keywords: &Value, depth: usize) -> Vec<Value> {
    let sizes = sizes(keywords, "minItems", "maxItems", MOST_ELEMENTS);
    let longest = sizes.iter().copied().max().unwrap_or(1);
    let different = if keywords["uniqueItems"] == true {
        longest
    } else {
        1
    };
    let elements = valid(
        document,
        keywords.get("items").unwrap_or(&json!({})),
        different,
        depth + 1,
    );
    let mut arrays: Vec<Value> = sizes
        .iter()
        .map(|size| elements.iter().cycle().take(*size).cloned().collect())
        .collect();
    let repeats = sizes.first().map_or(2, |size| 2.max(*size));
    arrays.extend(
        elements
            .first()
            .map(|element| vec![element.clone(); repeats].into()),
    );
    arrays
}

fn objects(document: &Document, keywords: &Value, variety: usize, depth: usize) -> Vec<Value> {
    let required = items(&keywords["required"])
        .iter()
        .filter_map(Value::as_str);
    let fields: Vec<_> = required
        .map(|name| {
            (
                name,
                valid(
                    document,
                    keywords["properties"].get(name).unwrap_or(&json!({})),
                    variety,
                    depth + 1,
                ),
            )
        })
        .collect();
    let least = |index: usize| -> Map<String, Value> {
        let pick = |(name, values): &(&str, Vec<Value>)| {
            Some((
                (*name).to_owned(),
                values.get(index).or(values.first())?.clone(),
            ))
        };
        fields.iter().filter_map(pick).collect()
    };
    let mut objects: Vec<_> = (0..variety).map(least).collect();
    if keywords
        .get("minProperties")
        .or(keywords.get("maxProperties"))
        .is_some()
    {
        let optional = keywords["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, schema)| (name.clone(), schema));
        let mut spare: Vec<_> = optional
            .filter_map(|(name, schema)| Some((name, valid(document, schema, 1, depth + 1).pop()?)))
            .collect();
        let extra = valid(
            document,
            keywords.get("additionalProperties").unwrap_or(&json!({})),
            1,
            depth + 1,
        )
        .pop();
        let sizes = sizes(keywords, "minProperties", "maxProperties", MOST_ELEMENTS);
        let most = sizes.iter().copied().max().unwrap_or(0);
        spare.extend((0..most).filter_map(|index| Some((format!("key{index}"), extra.clone()?))));
        for size in sizes {
            let mut object = least(0);
            let missing = spare.iter().filter(|(name, _)| !object.contains_key(name));
            let added: Vec<_> = missing
                .take(size.saturating_sub(object.len()))
                .cloned()
                .collect();
            object.extend(added);
            objects.push(object);
        }
    }
    objects.into_iter().map(Value::Object).collect()
}
