//! `anyOf`, `oneOf` and `enum`.

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::Inspect;
use mcp_gen_listing::schema::{JsonType, are_exclusive};

use super::keywords::Keywords;
use super::{Converted, Converter};
use crate::definition::{Definition, Field, Form};

impl<'c> Converter<'c, '_> {
    /// None if the schema has no choices.
    pub(super) fn union(&mut self, keywords: &mut Keywords<'c>) -> Option<Converted> {
        let choices = match keywords.take("anyOf") {
            Some(choices) => choices.items(),
            None => match keywords.take("oneOf")? {
                choices if are_exclusive(self.document, choices) => choices.items(),
                _ => {
                    return Some(Err(
                        "a value may fit several choices of its `oneOf`".to_owned()
                    ));
                }
            },
        };
        Some(self.choices(choices, keywords))
    }

    fn choices(&mut self, choices: &'c [Json], keywords: &mut Keywords<'c>) -> Converted {
        if keywords.get("type").is_some()
            && choices
                .iter()
                .all(|choice| choice.get("type") == keywords.get("type"))
        {
            keywords.take("type");
        }
        let is_null = |choice: &&Json| choice.text_at("type") == Some("null");
        let (nulls, choices): (Vec<_>, Vec<_>) = choices.iter().partition(is_null);
        let mut definition = match choices.as_slice() {
            [] => return Err("it allows nothing but null".to_owned()),
            // The keywords beside the union are this choice's own.
            [only] => {
                let mut merged = Keywords(std::mem::take(&mut keywords.0));
                merged.absorb(only)?;
                self.convert_keywords(merged)?
            }
            choices => {
                let choices = choices.iter().map(|choice| self.convert(choice));
                let choices = choices.collect::<Result<Vec<_>, _>>()?;
                let form = described_enum(&choices).or_else(|| tagged(&choices));
                form.unwrap_or(Form::Untagged(choices)).into()
            }
        };
        if !nulls.is_empty() && definition.form != Form::Named("any".to_owned()) {
            definition
                .keywords
                .retain(|(keyword, _)| *keyword != "nullable");
            definition.keywords.insert(0, ("nullable", true.into()));
        }
        Ok(definition)
    }
}

/// `types` are the names in the schema's `type`.
pub(super) fn enumeration(values: &[Json], types: &[&str]) -> Converted {
    let is_allowed = |value: &&Json| match JsonType::of(value) {
        _ if types.is_empty() => true,
        JsonType::Number => types.contains(&"number") || types.contains(&"integer"),
        class => types.contains(&class.name()),
    };
    let mut seen = std::collections::HashSet::new();
    let allowed = values.iter().filter(is_allowed);
    let mut members: Vec<_> = allowed
        .filter(|value| seen.insert(value.key()))
        .cloned()
        .collect();
    let nullable = members.contains(&Json::Null);
    members.retain(|value| *value != Json::Null);
    let is_integer = |value: &Json| matches!(value, Json::Number(number) if number.text().parse::<i64>().is_ok());
    let is_uniform =
        members.iter().all(is_integer) || members.iter().all(|value| value.as_str().is_some());
    let definition = match members[..] {
        [Json::Bool(only)] => {
            Definition::from(Form::Named("boolean".to_owned())).with("const", only)
        }
        [Json::Bool(_), Json::Bool(_)] => Form::Named("boolean".to_owned()).into(),
        [_, ..] if is_uniform => Form::Enum(Json::Array(members)).into(),
        _ => return Err("its values are neither all strings nor all integers".to_owned()),
    };
    Ok(if nullable {
        definition.with("nullable", true)
    } else {
        definition
    })
}

fn only_string(definition: &Definition) -> Option<&str> {
    match &definition.form {
        Form::Enum(values) if values.items().len() == 1 => values.items().first()?.as_str(),
        _ => None,
    }
}

fn all_differ<T>(entries: &[(String, T)]) -> bool {
    let names: std::collections::HashSet<_> = entries.iter().map(|(name, _)| name).collect();
    names.len() == entries.len()
}

/// Choices that are each one string, with at most a description.
fn described_enum(choices: &[Definition]) -> Option<Form> {
    let member = |choice: &Definition| match choice.keywords.as_slice() {
        [] => Some((only_string(choice)?.to_owned(), Json::Null)),
        [("description" | "title", text)] => Some((only_string(choice)?.to_owned(), text.clone())),
        _ => None,
    };
    let members = choices
        .iter()
        .map(member)
        .collect::<Option<Vec<_>>>()
        .filter(|members| all_differ(members))?;
    Some(Form::Enum(
        match members.iter().all(|(_, text)| *text == Json::Null) {
            true => Json::Array(members.into_iter().map(|(value, _)| value.into()).collect()),
            false => Json::Object(members),
        },
    ))
}

/// Structs that one field tells apart, where nothing would be lost by making that their tag.
fn tagged(choices: &[Definition]) -> Option<Form> {
    let Form::Struct { fields, .. } = &choices.first()?.form else {
        return None;
    };
    let mut constants = fields
        .iter()
        .filter(|field| only_string(&field.definition).is_some());
    constants.find_map(|candidate| {
        let variant = |choice: &Definition| {
            let mut variant = choice.clone();
            let Form::Struct { fields, .. } = &mut variant.form else {
                return None;
            };
            let is_tag = |field: &Field| {
                field.name == candidate.name
                    && !field.optional
                    && field.definition.keywords.is_empty()
            };
            let tag = fields.remove(fields.iter().position(is_tag)?);
            Some((only_string(&tag.definition)?.to_owned(), variant))
                .filter(|_| choice.get("nullable").is_none())
        };
        let variants = choices.iter().map(variant).collect::<Option<Vec<_>>>()?;
        let tag = candidate.name.clone();
        all_differ(&variants).then_some(Form::Tagged { tag, variants })
    })
}
