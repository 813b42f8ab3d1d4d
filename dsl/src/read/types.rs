//! Type definitions and field maps.

use std::collections::HashMap;

use super::Reader;
use super::include::defined_twice;
use super::keys::{DEFINITION, Keys};
use super::type_expression::built_in;
use super::values::name_of;
use crate::diagnostic::Code;
use crate::model::{
    Annotations, Field, Json, Keyword, Kind, NamedType, Presence, Struct, Type, TypeId,
};
use crate::source::{Span, Spanned};
use crate::yaml::{Entry, Node};

/// What a definition defines, which decides the keywords that it may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Named,
    Field,
    Variant,
    Inner,
}

/// The stand-in for a type that could not be read: opaque, but with no Rust type.
pub(super) fn broken(span: Span) -> Type {
    Type::new(Kind::Opaque, span)
}

impl Reader<'_> {
    pub(super) fn named_types(&mut self, entries: &[Entry]) -> Vec<NamedType> {
        for (index, entry) in entries.iter().enumerate() {
            let name = entry.name();
            let reserved = built_in(name).is_some()
                || matches!(name, "array" | "map" | "object" | "text" | "content");
            if reserved || name.contains(['<', '>']) || name.trim() != name {
                let cause = match reserved {
                    true => "the language has this word already",
                    false => "a name has no `<` or `>`, and no space at either end",
                };
                let error = Code::BadName.error(format!("a type cannot be named `{name}`"));
                self.report(error.at(entry.key.span, cause).help("rename it"));
            }
            self.outline.definitions.push(name_of(entry));
            self.type_ids.insert(entry.key.value.clone(), TypeId(index));
        }
        let named = |entry: &Entry| NamedType {
            name: name_of(entry),
            ty: self.definition(&entry.value, Position::Named),
            form: entry.value.get("form").and_then(Node::as_bool) == Some(true),
            recursive: false,
            component: 0,
        };
        entries.iter().map(named).collect()
    }

    /// An operation's `input` or the like. No value is no type.
    pub(super) fn shape(&mut self, node: &Node) -> Option<Type> {
        (!node.is_null()).then(|| self.definition_or_fields(node))
    }

    /// A type expression or a field map.
    pub(super) fn definition_or_fields(&mut self, node: &Node) -> Type {
        let is_named_list = (node.as_list().and_then(<[Node]>::first))
            .is_some_and(|first| first.as_map().is_some());
        if node.as_map().is_none() && !is_named_list {
            return self.definition(node, Position::Inner);
        }
        if let Some(help) = definition_in_place_of_fields(node) {
            let error = Code::WrongShape.error("expected a field map, found a type definition");
            self.report(
                error
                    .at(node.span, "each key here names a field")
                    .help(help),
            );
            return broken(node.span);
        }
        match self.fields(node) {
            Some(fields) => Type::new(
                Kind::Struct(Struct {
                    fields,
                    open: false,
                }),
                node.span,
            ),
            None => broken(node.span),
        }
    }

    pub(super) fn fields(&mut self, node: &Node) -> Option<Vec<Field>> {
        let entries = self.entries(node, "types")?;
        Some(self.fields_of(entries))
    }

    pub(super) fn fields_of(&mut self, entries: &[Entry]) -> Vec<Field> {
        let mut places: HashMap<String, Span> = HashMap::new();
        let mut fields = Vec::with_capacity(entries.len());
        for entry in entries {
            let (name, presence) = field_name(entry.name());
            let ty = self.definition(&entry.value, Position::Field);
            match places.insert(name.clone(), entry.key.span) {
                Some(first) => self.report(defined_twice(&name, entry.key.span, first)),
                None => fields.push(Field {
                    name: entry.key.span.with(name),
                    presence,
                    ty,
                }),
            }
        }
        fields
    }

    pub(super) fn definition(&mut self, node: &Node, position: Position) -> Type {
        let is_bare_variant = position == Position::Variant && node.is_null();
        if node.as_map().is_none() && !is_bare_variant {
            return Type::new(self.type_of(node).unwrap_or(Kind::Opaque), node.span);
        }
        if let Some(first) = fields_in_place_of_definition(node) {
            let error = Code::MissingKey
                .error(
                    "a type definition needs `type`, `fields`, `enum`, `oneOf`, `schema` or `rust`",
                )
                .at(node.span, "")
                .help(format!("if `{first}` is a field, put it under `fields:`"));
            self.report(error);
            return broken(node.span);
        }
        let keys = self.keys(node, node.span, &DEFINITION);
        let kind = self.kind(&keys, position);
        let rust = self.optional(&keys, "rust", Self::rust_type);
        let annotations = self.annotations(&keys, position, kind.as_ref());
        Type {
            constraints: self.constraints(&keys),
            nullable: self.flag(&keys, "nullable"),
            rust: rust.filter(|_| kind.is_some()).map(Box::new),
            kind: kind.unwrap_or(Kind::Opaque),
            annotations,
            ..broken(node.span)
        }
    }

    /// A type expression.
    pub(super) fn type_of(&mut self, node: &Node) -> Option<Kind> {
        if let Some(text) = node.text().filter(|_| node.plain() != Some("")) {
            return self.expression(text, node.span);
        }
        let help = match node.as_list() {
            Some([only]) => format!("write `array<{}>`", only.text().unwrap_or("T")),
            Some(all) if all.iter().any(|one| one.text() == Some("null")) => {
                "write one type, and `nullable: true` beside it".to_owned()
            }
            Some(_) => "write `enum: [a, b]` for values, or `oneOf: [A, B]` for types".to_owned(),
            None => "write one such as `string` or `array<integer>`".to_owned(),
        };
        self.wrong_shape(node, "a type", Some(help));
        None
    }

    fn annotations(&mut self, keys: &Keys, position: Position, kind: Option<&Kind>) -> Annotations {
        if position != Position::Field {
            self.misplaced(keys, "alias", "on a tool, or on a field of an input");
            self.misplaced(keys, "header", "on a field of a tool's input");
            self.misplaced(
                keys,
                "complete",
                "on a prompt's argument or a resource's parameter",
            );
        }
        if position == Position::Named {
            self.flag(keys, "form");
        } else {
            self.misplaced(keys, "form", "on a struct under `types`");
        }
        let value = |_: &mut Self, node: &Node| literal(node, kind);
        let on_field = position == Position::Field;
        Annotations {
            title: self.optional(keys, "title", Self::prose),
            description: self.optional(keys, "description", Self::prose),
            default: self.optional(keys, "default", value),
            examples: self.list(keys.get("examples"), value),
            deprecated: self.flag(keys, "deprecated"),
            aliases: self.aliases(keys),
            sensitive: self.flag(keys, "sensitive"),
            rust_name: self.optional(keys, "rustName", |reader, node| {
                let name = reader.text(node)?;
                Some(name.span.with(reader.identifier(&name)?))
            }),
            header: self
                .optional(keys, "header", Self::text)
                .filter(|_| on_field),
            complete: (self.optional(keys, "complete", Self::hook))
                .filter(|_| on_field)
                .map(Box::new),
            placement: self.placement(keys, on_field),
            identifiers: std::mem::take(&mut self.identifiers),
        }
    }
}

/// A default or an example. A decimal is a string on the wire, but people write it as a number.
fn literal(node: &Node, kind: Option<&Kind>) -> Option<Spanned<Json>> {
    let value = match (node.to_json(), kind) {
        (Json::Number(number), Some(Kind::Decimal)) => number.text().into(),
        (value, _) => value,
    };
    (!node.is_invalid()).then(|| node.span.with(value))
}

/// `name?` is optional; `name\?` is a name that ends in a question mark.
fn field_name(key: &str) -> (String, Presence) {
    let (name, presence) = match key.strip_suffix('?') {
        Some(name) if !name.ends_with('\\') => (name, Presence::Optional),
        _ => (key, Presence::Required),
    };
    match name.strip_suffix("\\?") {
        Some(stem) => (format!("{stem}?"), presence),
        None => (name.to_owned(), presence),
    }
}

/// Advice, if what should be a field map can only be meant as a definition.
fn definition_in_place_of_fields(node: &Node) -> Option<String> {
    let has_fields = |key| {
        node.get(key)
            .and_then(fields_in_place_of_definition)
            .is_some()
    };
    let word = node.get("type").and_then(Node::text);
    let is_list = |key| node.get(key).and_then(Node::as_list).is_some();
    if word == Some("object") || has_fields("properties") || has_fields("fields") {
        Some(
            "list the fields directly, as in `{id: u64, note?: string}`: `?` marks what is not \
             required; for more keywords, name a definition under `types`"
                .into(),
        )
    } else if word == Some("array") || is_list("enum") || is_list("oneOf") {
        Some(
            "write an expression such as `array<Ticket>`, or name a definition under `types`"
                .into(),
        )
    } else {
        let word = word?;
        // With a number after it, a keyword cannot be a field, which has a type there.
        let (keyword, bound) = Keyword::names()
            .find_map(|keyword| Some((keyword, node.get(keyword)?.as_number()?)))?;
        Some(format!(
            "name it under `types`, as in `Name: {{type: {word}, {keyword}: {bound}}}`, and write `Name` here"
        ))
    }
}

/// The first key that is no keyword, if a map has no form, nor anything like one.
fn fields_in_place_of_definition(node: &Node) -> Option<&str> {
    let keys = || node.as_map().unwrap_or_default().iter().map(Entry::name);
    let forms = ["type", "fields", "enum", "oneOf", "schema", "rust"];
    let is_form = |key: &str| {
        forms.contains(&key)
            || matches!(key, "properties" | "anyOf" | "allOf" | "const" | "$ref")
            || crate::suggest::nearest(key, forms).is_some()
    };
    let first = keys().find(|key| !DEFINITION.takes(key))?;
    (!keys().any(|key| forms.contains(&key)) && !keys().any(is_form)).then_some(first)
}
