//! Lowers each type of a model to the [`Shape`] that checks it.
//!
//! Defaults are checked against these shapes, the generator prints them, and the interpreter serves them.

use std::collections::HashMap;
use std::sync::OnceLock;

use bumpalo::Bump;
use mcp_gen_values::{self as values, Pattern, Shape};

use crate::model::{
    Enum, EnumValue, Field, FloatType, IntegerType, Kind, Model, PlaceId, Presence, Type,
};

/// What the shapes of one model point to.
#[derive(Default)]
pub struct Storage {
    arena: Bump,
    /// By source, so that each is compiled once however often the design repeats it.
    patterns: HashMap<String, Pattern>,
    #[cfg(feature = "schema")]
    schemas: HashMap<PlaceId, values::Foreign>,
}

/// The shape of every type of a model. That of a `rust:` type alone accepts anything, as does that
/// of a `schema:` without the feature `schema`.
#[derive(Clone, Copy)]
pub struct Shapes<'a>(&'a [OnceLock<Shape<'a>>]);

impl<'a> Shapes<'a> {
    pub fn new(model: &Model, storage: &'a mut Storage) -> Self {
        let places = model.places();
        for ty in &places {
            for pattern in ty.constraints.iter().filter_map(|one| one.pattern.as_ref()) {
                let entry = storage.patterns.entry(pattern.source.clone());
                entry.or_insert_with(|| pattern.to_pattern());
            }
            #[cfg(feature = "schema")]
            if let Kind::Schema(schema) = &ty.kind {
                storage
                    .schemas
                    .insert(ty.id, values::Foreign::owned(schema.to_string()));
            }
        }
        let storage = &*storage;
        let shapes = Self(storage.arena.alloc_slice_fill_default(places.len()));
        let lowering = Lowering {
            model,
            storage,
            shapes,
        };
        model
            .roots()
            .for_each(|root| _ = lowering.shape(root, false));
        shapes
    }

    pub fn of(self, ty: &Type) -> &'a Shape<'a> {
        self.slot(ty.id).get_or_init(|| Shape::ANY)
    }

    fn slot(self, PlaceId(index): PlaceId) -> &'a OnceLock<Shape<'a>> {
        &self.0[index as usize]
    }
}

struct Lowering<'m, 'a> {
    model: &'m Model,
    storage: &'a Storage,
    shapes: Shapes<'a>,
}

impl<'a> Lowering<'_, 'a> {
    /// `in_existing` tells whether a `rust:` type around this place holds the value.
    fn shape(&self, ty: &Type, in_existing: bool) -> &'a Shape<'a> {
        let kind = self.model.resolve(ty);
        let suited = ty.constraints.iter().filter(|one| one.suits(kind));
        let rules = suited.filter_map(|constraint| {
            let source = constraint.pattern.as_ref().map(|pattern| &pattern.source);
            let pattern = source.and_then(|source| self.storage.patterns.get(source));
            constraint
                .keyword
                .rule(self.text(&constraint.operand.to_string()), pattern)
        });
        let shape = Shape {
            rules: self.slice(rules),
            nullable: ty.nullable,
            sensitive: ty.annotations.sensitive,
            existing: ty.rust.is_some(),
            place: ty.id.0,
            ..self.kind(ty, in_existing || ty.rust.is_some())
        };
        self.shapes.slot(ty.id).get_or_init(|| shape)
    }

    fn kind(&self, ty: &Type, is_existing: bool) -> Shape<'a> {
        let inner = |ty| self.shape(ty, is_existing);
        match &ty.kind {
            Kind::String => Shape::STRING,
            Kind::Boolean => Shape::BOOLEAN,
            Kind::Integer(integer) => integer_shape(*integer),
            Kind::Float(FloatType::F32) => Shape::F32,
            Kind::Float(FloatType::F64) => Shape::F64,
            Kind::Uuid => Shape::UUID,
            Kind::Date => Shape::DATE,
            Kind::DateTime if is_existing => Shape::ANY_DATETIME,
            Kind::DateTime => Shape::DATETIME,
            Kind::Decimal if is_existing => Shape::ANY_DECIMAL,
            Kind::Decimal => Shape::DECIMAL,
            Kind::Bytes => Shape::BYTES,
            Kind::Array(items) => Shape::array(inner(items)),
            Kind::Map(values) => Shape::map(inner(values)),
            Kind::Named(id) => {
                let target = self.shapes.slot(self.model.named(*id).ty.id);
                Shape::of(values::Kind::Deferred(target))
            }
            Kind::Struct(body) => {
                let fields = body
                    .fields
                    .iter()
                    .map(|field| self.field(field, *inner(&field.ty)));
                let (fields, open) = (self.slice(fields), body.open);
                Shape::of(values::Kind::Object { fields, open })
            }
            Kind::Enum(body) => self.members(body),
            Kind::Tagged(union) => {
                let variants = union.variants.iter();
                let variants = variants.map(|one| (self.text(&one.name), *inner(&one.ty)));
                Shape::tagged(self.text(&union.tag), self.slice(variants))
            }
            Kind::Untagged(choices) => {
                Shape::union(self.slice(choices.iter().map(|one| *inner(one))))
            }
            #[cfg(feature = "schema")]
            Kind::Schema(_) => Shape::foreign(&self.storage.schemas[&ty.id]),
            #[cfg(not(feature = "schema"))]
            Kind::Schema(_) => Shape::ANY,
            Kind::Any | Kind::Opaque => Shape::ANY,
        }
    }

    fn field(&self, field: &Field, shape: Shape<'a>) -> values::Field<'a> {
        let default = match field.presence {
            Presence::Required => self.model.is_null_when_absent(&field.ty).then_some("null"),
            Presence::Defaulted => self
                .model
                .default_of(&field.ty)
                .map(|json| self.text(&json.to_string())),
            Presence::Optional => None,
        };
        let aliases = field.ty.annotations.aliases.iter();
        values::Field {
            old_names: self.slice(aliases.map(|name| self.text(name))),
            required: field.presence == Presence::Required && default.is_none(),
            default,
            ..values::Field::optional(self.text(&field.name), shape)
        }
    }

    fn members(&self, body: &Enum) -> Shape<'a> {
        let (mut words, mut codes) = (Vec::new(), Vec::new());
        for member in &body.members {
            match &member.value.value {
                EnumValue::String(word) => words.push(self.text(word)),
                EnumValue::Integer(code) => codes.push(*code),
            }
        }
        let listed = match body.is_integer() {
            true => Shape::codes(self.slice(codes)),
            false => Shape::words(self.slice(words)),
        };
        Shape {
            open: body.open,
            ..listed
        }
    }

    fn text(&self, text: &str) -> &'a str {
        self.storage.arena.alloc_str(text)
    }

    fn slice<T>(&self, items: impl IntoIterator<Item = T>) -> &'a [T] {
        self.storage
            .arena
            .alloc_slice_fill_iter(Vec::from_iter(items))
    }
}

fn integer_shape<'a>(integer: IntegerType) -> Shape<'a> {
    match integer {
        IntegerType::I8 => Shape::I8,
        IntegerType::I16 => Shape::I16,
        IntegerType::I32 => Shape::I32,
        IntegerType::Integer | IntegerType::I64 => Shape::I64,
        IntegerType::U8 => Shape::U8,
        IntegerType::U16 => Shape::U16,
        IntegerType::U32 => Shape::U32,
        IntegerType::U64 => Shape::U64,
        IntegerType::Usize => Shape::USIZE,
    }
}
