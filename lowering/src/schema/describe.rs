//! Descriptions, with what a schema's keywords say repeated in plain words.

use mcp_gen_dsl::model::{Bound, Constraint, EnumValue, Json, Kind, Model, Number, Type};

/// The design's description, then `facts`, then what each member of an enum means.
pub(super) fn description(layers: &[&Type], facts: Option<String>) -> Option<String> {
    let written = layers
        .iter()
        .find_map(|layer| layer.annotations.description.as_ref());
    let mut lines = Vec::from_iter(match (written, facts) {
        (Some(written), Some(facts)) => Some(format!("{} {facts}", sentence(written))),
        (written, facts) => written.map(|written| written.value.clone()).or(facts),
    });
    if let Some(Kind::Enum(body)) = layers.last().map(|base| &base.kind) {
        let described = body.members.iter().filter_map(|member| {
            Some(format!(
                "{}: {}",
                spelled(&member.value),
                member.description.as_ref()?.trim_end()
            ))
        });
        lines.extend(described);
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// MCP lists a prompt's arguments without schemas, so the description carries the type.
/// `array` says how to give one.
pub(crate) fn argument_description(model: &Model, ty: &Type, array: &str) -> Option<String> {
    let layers: Vec<_> = model.layers(ty).collect();
    let default = model.default_of(ty).map(|default| match &default.value {
        Json::String(text) if !text.is_empty() => format!("Default: {text}."),
        other => format!("Default: {other}."),
    });
    let facts = [
        kind_in_words(model.resolve(ty), array),
        constraints_in_words(&layers),
        default,
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    description(&layers, (!facts.is_empty()).then(|| facts.join(" ")))
}

/// Such as `At least 1 character, at most 40 characters.`
pub fn constraints_in_words(layers: &[&Type]) -> Option<String> {
    let all: Vec<&Constraint> = layers
        .iter()
        .flat_map(|layer| &layer.constraints)
        .map(|one| &one.value)
        .collect();
    let mut phrases = Vec::new();
    for constraint in all
        .iter()
        .filter(|one| !all.iter().any(|other| outdoes(other, one)))
    {
        let phrase = phrase(constraint);
        if !phrases.contains(&phrase) {
            phrases.push(phrase);
        }
    }
    let text = phrases.join(", ");
    let (first, rest) = text.split_at_checked(1)?;
    Some(format!("{}{rest}.", first.to_uppercase()))
}

fn outdoes(one: &Constraint, other: &Constraint) -> bool {
    let is_tighter =
        |((bound, own), others): ((Bound, &Number), _)| own.compare(others) == bound.inward;
    one.keyword.name == other.keyword.name
        && one.bound().zip(other.number()).is_some_and(is_tighter)
}

fn phrase(
    Constraint {
        keyword, operand, ..
    }: &Constraint,
) -> String {
    match operand {
        Json::String(text) => keyword.describe(text),
        other => keyword.describe(&other.to_string()),
    }
}

fn kind_in_words(kind: &Kind, array: &str) -> Option<String> {
    let words = match kind {
        Kind::Enum(body) => {
            let members: Vec<_> = body
                .members
                .iter()
                .map(|member| spelled(&member.value))
                .collect();
            return Some(format!("One of: {}.", members.join(", ")));
        }
        Kind::Boolean => "Either true or false.",
        Kind::Integer(_) => "An integer.",
        Kind::Float(_) => "A number.",
        Kind::Uuid => "A UUID.",
        Kind::Date => "A date, such as 2026-01-31.",
        Kind::DateTime => "A date and time, such as 2026-01-31T09:30:00Z.",
        Kind::Decimal => "A decimal number.",
        Kind::Bytes => "Base64.",
        Kind::Array(_) => array,
        Kind::Map(_) | Kind::Struct(_) | Kind::Tagged(_) => "A JSON object.",
        _ => return None,
    };
    Some(words.to_owned())
}

fn spelled(value: &EnumValue) -> String {
    match value {
        EnumValue::String(word) => word.clone(),
        EnumValue::Integer(code) => code.to_string(),
    }
}

fn sentence(text: &str) -> String {
    let text = text.trim_end();
    let stop = if text.ends_with(char::is_alphanumeric) {
        "."
    } else {
        ""
    };
    format!("{text}{stop}")
}
