//! Descriptions, with what a schema's keywords say repeated in plain words.

use mcp_gen_dsl::model::{Constraint, EnumValue, Json, Kind, Model, Type};

use super::keywords::tighter;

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
pub(crate) fn argument_description(model: &Model, ty: &Type) -> Option<String> {
    let layers: Vec<_> = model.layers(ty).collect();
    let default = model.default_of(ty).map(|default| match &default.value {
        Json::String(text) if !text.is_empty() => format!("Default: {text}."),
        other => format!("Default: {other}."),
    });
    let facts = [
        kind_in_words(model.resolve(ty)),
        constraints_in_words(&layers),
        default,
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    description(&layers, (!facts.is_empty()).then(|| facts.join(" ")))
}

/// Such as `At least 1 character, at most 40 characters.`
pub(crate) fn constraints_in_words(layers: &[&Type]) -> Option<String> {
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
    one.keyword() == other.keyword()
        && match (one.value(), other.value()) {
            (Json::Number(left), Json::Number(right)) => Some(left.compare(&right)) == tighter(one),
            _ => false,
        }
}

fn phrase(constraint: &Constraint) -> String {
    let count = |bound, count: u64, noun| {
        format!(
            "{bound} {count} {noun}{}",
            if count == 1 { "" } else { "s" }
        )
    };
    match constraint {
        Constraint::MinLength(min) => count("at least", *min, "character"),
        Constraint::MaxLength(max) => count("at most", *max, "character"),
        Constraint::Pattern(pattern) => format!("matches `{}`", pattern.source),
        Constraint::Format(format) => format!("in the format {}", format.name()),
        Constraint::Minimum(min) => format!("at least {min}"),
        Constraint::Maximum(max) => format!("at most {max}"),
        Constraint::ExclusiveMinimum(min) => format!("greater than {min}"),
        Constraint::ExclusiveMaximum(max) => format!("less than {max}"),
        Constraint::MultipleOf(divisor) => format!("a multiple of {divisor}"),
        Constraint::MinItems(min) => count("at least", *min, "item"),
        Constraint::MaxItems(max) => count("at most", *max, "item"),
        Constraint::UniqueItems => "no item twice".to_owned(),
        Constraint::MinProperties(min) => count("at least", *min, "key"),
        Constraint::MaxProperties(max) => count("at most", *max, "key"),
    }
}

fn kind_in_words(kind: &Kind) -> Option<String> {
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
        Kind::Array(_) => "A JSON array.",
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
