//! Merges the keywords of a type's layers into one schema.

use std::cmp::Ordering;

use mcp_gen_dsl::model::{Constraint, IntegerType, Json, Kind, Type};

use super::{describe, typed};
use crate::json::Object;

/// JavaScript hosts would round a bound beyond this.
const SAFE_INTEGER: i128 = 1 << 53;

pub(super) fn integer(ty: IntegerType) -> Object {
    let (min, max) = ty.bounds();
    let safe = |bound: i128| (bound.abs() <= SAFE_INTEGER).then_some(bound);
    typed("integer")
        .with_some("minimum", safe(min))
        .with_some("maximum", safe(max))
}

pub(super) fn constrain(schema: &mut Object, layers: &[&Type]) {
    let mut further = Vec::new();
    for constraint in layers.iter().flat_map(|layer| &layer.constraints) {
        let (keyword, value) = (constraint.keyword(), constraint.value());
        match (schema.get(keyword), &value, tighter(constraint)) {
            (None, ..) => schema.set(keyword, value),
            (Some(Json::Number(old)), Json::Number(new), Some(tighter)) => {
                if new.compare(old) == tighter {
                    schema.set(keyword, value);
                }
            }
            (Some(old), ..) if *old == value => {}
            _ => further.push(Object::default().with(keyword, value).into()),
        }
    }
    if !further.is_empty() {
        schema.set("allOf", Json::Array(further));
    }
}

/// For a bound, how a value that replaces another compares with it.
pub(super) fn tighter(constraint: &Constraint) -> Option<Ordering> {
    use Constraint as C;
    match constraint {
        C::MinLength(_)
        | C::Minimum(_)
        | C::ExclusiveMinimum(_)
        | C::MinItems(_)
        | C::MinProperties(_) => Some(Ordering::Greater),
        C::MaxLength(_)
        | C::Maximum(_)
        | C::ExclusiveMaximum(_)
        | C::MaxItems(_)
        | C::MaxProperties(_) => Some(Ordering::Less),
        C::Pattern(_) | C::Format(_) | C::MultipleOf(_) | C::UniqueItems => None,
    }
}

pub(super) fn or_null(mut schema: Object, kind: &Kind) -> Object {
    match (kind, schema.get("type").cloned()) {
        (Kind::Any, _) => schema,
        (Kind::Schema(_), _) | (_, None) => Object::default().with(
            "anyOf",
            Json::Array(vec![schema.into(), typed("null").into()]),
        ),
        (_, Some(name)) => {
            if let Some(Json::Array(values)) = schema.get_mut("enum") {
                values.push(Json::Null);
            }
            schema.with("type", Json::Array(vec![name, "null".into()]))
        }
    }
}

/// The first layer that has an annotation wins; a `schema:` keeps its own.
pub(super) fn annotate(schema: &mut Object, layers: &[&Type], describe_constraints: bool) {
    let annotations = || layers.iter().map(|layer| &layer.annotations);
    if let Some(title) = annotations().find_map(|one| one.title.as_ref()) {
        schema.fill("title", title.as_str());
    }
    let constraints = describe_constraints
        .then(|| describe::constraints_in_words(layers))
        .flatten();
    if let Some(description) = describe::description(layers, constraints) {
        schema.fill("description", description);
    }
    if let Some(default) = annotations().find_map(|one| one.default.as_ref()) {
        schema.fill("default", default.value.clone());
    }
    if let Some(one) = annotations().find(|one| !one.examples.is_empty()) {
        let examples = one.examples.iter().map(|example| example.value.clone());
        schema.fill("examples", Json::Array(examples.collect()));
    }
    if annotations().any(|one| one.deprecated) {
        schema.fill("deprecated", true);
    }
}
