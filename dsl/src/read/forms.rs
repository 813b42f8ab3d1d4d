//! The forms of a definition: `type`, `fields`, `enum`, `oneOf`, `schema` and `rust`.

use std::collections::HashMap;

use super::Reader;
use super::include::defined_twice;
use super::keys::Keys;
use super::types::Position;
use super::values::name_of;
use crate::diagnostic::Code;
use crate::model::{
    Enum, EnumMember, EnumValue, IntegerType, Kind, Number, Struct, TaggedUnion, Variant,
};
use crate::source::Span;
use crate::yaml::Node;

/// A member of an enum, before it is known whether the enum is of strings or of integers.
struct Written<'n> {
    text: &'n str,
    plain: bool,
    span: Span,
    description: Option<String>,
}

impl Reader<'_> {
    pub(super) fn kind(&mut self, keys: &Keys, position: Position) -> Option<Kind> {
        let form = self.only_one(keys, &["fields", "enum", "oneOf", "schema"]);
        let word = keys.get("type").and_then(Node::text);
        let tagged = keys
            .get("oneOf")
            .is_some_and(|node| node.as_list().is_none());
        let typed = keys.get("type").is_none_or(|node| !node.is_invalid());
        for (key, at_home, home) in [
            (
                "items",
                word == Some("array") || !typed,
                "beside `type: array`",
            ),
            (
                "values",
                word == Some("map") || !typed,
                "beside `type: map`",
            ),
            (
                "open",
                matches!(form, Some("fields" | "enum")),
                "beside `fields` or `enum`",
            ),
            (
                "tag",
                tagged,
                "beside a `oneOf` that maps names to variants",
            ),
        ] {
            if !at_home {
                self.misplaced(keys, key, home);
            }
        }
        let Some(form) = form else {
            return self.plain_kind(keys, position);
        };
        let is_object = word == Some("object") && (form == "fields" || tagged);
        if form != "enum" && !is_object {
            self.conflict(keys, "type", form, "remove `type`");
        }
        let node = keys.get(form)?;
        Some(match form {
            "fields" => Kind::Struct(Struct {
                open: self.flag(keys, "open"),
                fields: self.fields(node)?,
            }),
            "enum" => Kind::Enum(self.enumeration(node, keys)?),
            "schema" => Kind::Schema(self.schema(node)?),
            _ => self.union(node, keys)?,
        })
    }

    fn plain_kind(&mut self, keys: &Keys, position: Position) -> Option<Kind> {
        let inner = |reader: &mut Self, node: &Node| {
            Some(Box::new(reader.definition(node, Position::Inner)))
        };
        match keys.get("type") {
            Some(node) => match node.text() {
                Some("array") => self
                    .required(keys, ("items", "string"), inner)
                    .map(Kind::Array),
                Some("map") => self
                    .required(keys, ("values", "string"), inner)
                    .map(Kind::Map),
                _ => self.type_of(node),
            },
            None if keys.has("rust") => Some(Kind::Opaque),
            None if position == Position::Variant => Some(Kind::Struct(Struct::default())),
            None => {
                let forms = "`type`, `fields`, `enum`, `oneOf`, `schema` or `rust`";
                self.missing(keys, forms, "add one, such as `type: string`");
                None
            }
        }
    }

    fn union(&mut self, node: &Node, keys: &Keys) -> Option<Kind> {
        let count = node.as_list().map(<[_]>::len);
        if count.or(node.as_map().map(<[_]>::len)) == Some(0) || node.is_null() {
            let error = Code::BadVariant.error("this `oneOf` has no choices");
            return self.fail(error.at(node.span, "").help("add at least one"));
        }
        if let Some(choices) = node.as_list() {
            let choice = |node| self.definition(node, Position::Inner);
            return Some(Kind::Untagged(choices.iter().map(choice).collect()));
        }
        let entries = self.entries(node, "variants, or a list of types")?;
        let variants = entries.iter().map(|entry| Variant {
            name: name_of(entry),
            ty: self.definition(&entry.value, Position::Variant),
        });
        Some(Kind::Tagged(TaggedUnion {
            variants: variants.collect(),
            tag: self.required(keys, ("tag", "kind"), Self::text)?,
        }))
    }

    fn enumeration(&mut self, node: &Node, keys: &Keys) -> Option<Enum> {
        let written = self.members(node)?;
        let Some(first) = written.first() else {
            let error = Code::BadEnum.error("this enum has no values");
            return self.fail(error.at(node.span, "").help("add at least one"));
        };
        let integers = match keys.get("type").map(|node| (node, self.type_of(node))) {
            None => {
                (first.plain && Number::parse(first.text).is_some()).then_some(IntegerType::Integer)
            }
            Some((_, None)) => return None,
            Some((_, Some(Kind::String))) => None,
            Some((_, Some(Kind::Integer(integers)))) => Some(integers),
            Some((_, Some(Kind::Float(_)))) => Some(IntegerType::Integer),
            Some((node, Some(_))) => {
                let error = Code::BadEnum.error("an enum is of strings or of integers");
                let help = "remove `type`; for a list of these values, put `enum` under `items`";
                return self.fail(error.at(node.span, "").help(help));
            }
        };
        let mut places = HashMap::new();
        let mut members = Vec::new();
        for member in written {
            let value = self.enum_value(&member, integers, keys.has("type"))?;
            match places.insert(value.clone(), member.span) {
                Some(first) => self.report(defined_twice(member.text, member.span, first)),
                None => members.push(EnumMember {
                    value: member.span.with(value),
                    description: member.description,
                }),
            }
        }
        let open = self.flag(keys, "open");
        Some(Enum { members, open })
    }

    fn members<'n>(&mut self, node: &'n Node) -> Option<Vec<Written<'n>>> {
        if let Some(items) = node.as_list() {
            let member = |item: &'n Node| {
                if item.text().is_none() {
                    let help = "for descriptions, write a map: `enum: {low: Can wait.}`";
                    self.wrong_shape(item, "a string or an integer", Some(help.to_owned()));
                }
                Some(Written {
                    text: item.text()?,
                    plain: item.plain().is_some(),
                    span: item.span,
                    description: None,
                })
            };
            return items.iter().map(member).collect();
        }
        let entries = self.entries(node, "descriptions, or a list of values")?;
        let members = entries.iter().map(|entry| Written {
            text: entry.name(),
            plain: entry.plain_key,
            span: entry.key.span,
            description: (!entry.value.is_null())
                .then(|| Some(self.prose(&entry.value)?.value))
                .flatten(),
        });
        Some(members.collect())
    }

    fn enum_value(
        &mut self,
        member: &Written<'_>,
        integers: Option<IntegerType>,
        typed: bool,
    ) -> Option<EnumValue> {
        let Written { text, plain, .. } = *member;
        let number = Number::parse(text).filter(|_| plain || typed);
        let mixed = "for an enum of strings, quote its values or add `type: string`";
        let (cause, help) = if plain && matches!(text, "" | "~" | "null" | "Null" | "NULL") {
            let help = "to allow `null`, add `nullable: true`; for the word, quote it";
            ("YAML reads this as null", help)
        } else if let Some(integers) = integers {
            let (least, greatest) = integers.bounds();
            let whole = number.and_then(|number| number.as_i128());
            let held = whole.filter(|whole| (least..=greatest).contains(whole));
            match held.and_then(|whole| i64::try_from(whole).ok()) {
                Some(value) => return Some(EnumValue::Integer(value)),
                None if whole.is_some() => ("this integer is out of range", mixed),
                None => ("this is not an integer", mixed),
            }
        } else if plain && !typed && (number.is_some() || matches!(text, "true" | "false")) {
            ("YAML does not read this as text", mixed)
        } else {
            return Some(EnumValue::String(text.to_owned()));
        };
        let error = Code::BadEnum.error("an enum's values are all strings or all integers");
        self.fail(error.at(member.span, cause).help(help))
    }
}
