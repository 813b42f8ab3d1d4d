//! The keywords that hold for one value: which a subset has, and the words for the others.

use super::{Subset, is_within, type_of};
use crate::rule::{Keyword, Subject};
use crate::{Member, Node};

const TYPES: [&str; 7] = [
    "string", "number", "integer", "boolean", "array", "object", "null",
];

/// These say nothing about which values are valid.
const ANNOTATIONS: &str = "title description default examples example deprecated readOnly writeOnly \
    discriminator externalDocs xml $comment $schema $id $anchor $dynamicAnchor $defs definitions";

const OPENAI_FORMATS: &str = "date-time time date duration email hostname ipv4 ipv6 uuid";

/// Those of a schema, of its `allOf`, and of what it refers to. So a keyword may come twice.
#[derive(Clone, Default)]
pub(super) struct Keywords<'s>(pub(super) Vec<(&'s str, &'s Node<'s>)>);

impl<'s> Keywords<'s> {
    pub(super) fn all(&self, name: &str) -> impl Iterator<Item = &'s Node<'s>> {
        let named = self.0.iter().filter(move |(key, _)| *key == name);
        named.map(|(_, value)| *value)
    }

    pub(super) fn first(&self, name: &str) -> Option<&'s Node<'s>> {
        self.all(name).next()
    }

    pub(super) fn take(&mut self, name: &str) -> Option<&'s Node<'s>> {
        let at = self.0.iter().position(|(key, _)| *key == name)?;
        Some(self.0.remove(at).1)
    }

    /// Takes out the annotations, and gives the sentences of those that help a model.
    pub(super) fn take_notes(&mut self) -> Vec<String> {
        let written = self.first("description").or(self.first("title"));
        let json = |name| {
            self.first(name)
                .filter(|it| !it.is_null())
                .map(Node::to_json)
        };
        let notes = [
            written.and_then(Node::as_str).map(String::from),
            json("deprecated")
                .filter(|flag| flag == "true")
                .map(|_| "Deprecated.".into()),
            json("default").map(|value| format!("Default: {value}.")),
            json("examples").map(|values| format!("Examples: {values}.")),
        ];
        self.0.retain(|(key, _)| !is_annotation(key));
        notes.into_iter().flatten().collect()
    }

    /// The only values, if they are listed.
    pub(super) fn choices(&self) -> Option<&'s [Node<'s>]> {
        let only = self.first("const").map(std::slice::from_ref);
        only.or(self.first("enum").map(Node::items))
    }

    /// The types that a value can have, or `None` for any.
    pub(super) fn types(&self) -> Option<Vec<&'static str>> {
        let allows = |types: &Node<'_>, name| {
            let names = types.items().iter().chain([types]);
            names
                .filter_map(Node::as_str)
                .any(|wider| is_within(name, wider))
        };
        let is_implied = |name: &str| match name {
            "object" => self
                .first("properties")
                .or(self.first("additionalProperties"))
                .is_some(),
            "array" => self.first("items").is_some(),
            _ => false,
        };
        let choices = self.choices();
        let is_stated = self.first("type").is_some() || choices.is_some();
        let is_chosen =
            |name| choices.is_none_or(|all| all.iter().any(|one| is_within(type_of(one), name)));
        let is_possible = |name: &&'static str| match is_stated {
            true => self.all("type").all(|types| allows(types, *name)) && is_chosen(*name),
            false => is_implied(name),
        };
        let mut types = Vec::from_iter(TYPES.into_iter().filter(is_possible));
        if types.contains(&"number") {
            types.retain(|name| *name != "integer");
        }
        (!types.is_empty()).then_some(types)
    }

    pub(super) fn to_json(&self) -> String {
        let members = self
            .0
            .iter()
            .map(|(key, value)| Member::new(*key, (*value).clone()));
        Node::Object(members.collect()).to_json()
    }
}

pub(super) fn is_annotation(keyword: &str) -> bool {
    keyword.starts_with("x-") || ANNOTATIONS.split(' ').any(|one| one == keyword)
}

/// JSON Schema lets a keyword pass every value of another type.
pub(super) fn applies(keyword: &str, name: &str) -> bool {
    let subject = match name {
        "string" => Subject::String,
        "number" | "integer" => Subject::Number,
        "array" => Subject::Array,
        "object" => Subject::Object,
        _ => Subject::Boolean,
    };
    match keyword {
        "items" | "prefixItems" => subject == Subject::Array,
        "properties" | "required" | "additionalProperties" => subject == Subject::Object,
        _ => Keyword::named(keyword).is_none_or(|known| known.subjects.contains(&subject)),
    }
}

pub(super) fn is_kept(subset: Subset, keyword: &str, value: &Node<'_>) -> bool {
    let text = value.as_str().unwrap_or_default();
    match (keyword, subset) {
        ("minimum" | "maximum" | "minItems" | "maxItems", _)
        | ("exclusiveMinimum" | "exclusiveMaximum" | "multipleOf", Subset::OpenAi)
        | ("minLength" | "maxLength", Subset::Gemini) => true,
        ("pattern", _) => is_plain(text),
        ("format", Subset::OpenAi) => OPENAI_FORMATS.split(' ').any(|one| one == text),
        ("format", Subset::Gemini) => text == "date-time",
        _ => false,
    }
}

/// Whether a pattern does without lookaround, backreferences and `\p`. In doubt it does not.
fn is_plain(pattern: &str) -> bool {
    let is_special = |after: &str| after.starts_with(|c| matches!(c, '1'..='9' | 'k' | 'p' | 'P'));
    !["(?=", "(?!", "(?<"]
        .iter()
        .any(|group| pattern.contains(group))
        && !pattern.split('\\').skip(1).any(is_special)
}

pub(super) fn sentence(keyword: &str, value: &Node<'_>) -> String {
    match (Keyword::named(keyword), keyword) {
        (Some(known), _) => {
            let mut phrase = known.describe(&value.to_text());
            phrase[..1].make_ascii_uppercase();
            phrase + "."
        }
        (None, "enum") => format!("One of {}.", value.to_json()),
        (None, "contentEncoding") => format!("Encoded as {}.", value.to_text()),
        (None, _) => format!(r#"Must also fit {{"{keyword}":{}}}."#, value.to_json()),
    }
}
