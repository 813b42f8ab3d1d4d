//! The names of fields and variants.

use mcp_gen_dsl::model::{Enum, EnumValue, Field, Kind, Model, TaggedUnion, Type};
use proc_macro2::Ident;

use crate::naming::{Case, Wish, bare, settle};

/// The fields of a struct, or of a variant.
pub(crate) struct Record<'d> {
    pub(crate) members: Vec<Member<'d>>,
    /// The field that keeps unknown keys, if the struct is open.
    pub(crate) extra: Option<Ident>,
}

pub(crate) struct Member<'d> {
    pub(crate) ident: Ident,
    pub(crate) field: &'d Field,
    pub(crate) key: String,
}

impl<'d> Record<'d> {
    /// `key` is the place of the field map in the design.
    pub(super) fn new(fields: &'d [Field], is_open: bool, key: &str) -> Self {
        let wish = |field: &Field| Wish::written(&field.name).or_given(given_name(&field.ty));
        let mut wishes: Vec<_> = fields.iter().map(wish).collect();
        wishes.extend(is_open.then(|| Wish::derived("extra", "open")));
        let mut idents = settle(Case::Snake, &wishes, &[]).into_iter();
        let members = fields.iter().zip(&mut idents).map(|(field, ident)| Member {
            ident,
            field,
            key: format!("{key}.{}", field.name),
        });
        Self {
            members: members.collect(),
            extra: idents.next(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members.is_empty() && self.extra.is_none()
    }

    pub(crate) fn idents(&self) -> impl Iterator<Item = &Ident> {
        self.members
            .iter()
            .map(|member| &member.ident)
            .chain(&self.extra)
    }
}

pub(super) fn given_name(ty: &Type) -> Option<&Ident> {
    ty.annotations.rust_name.as_deref()
}

pub(super) fn of_enum(body: &Enum) -> Vec<Ident> {
    let wishes = body.members.iter().map(|member| match &member.value.value {
        EnumValue::String(word) => Wish::written(word),
        EnumValue::Integer(code) => Wish::written(&code.to_string().replace('-', "minus ")),
    });
    settle(Case::Camel, &wishes.collect::<Vec<_>>(), &[])
}

pub(super) fn of_tagged(union: &TaggedUnion) -> Vec<Ident> {
    let variants = union.variants.iter();
    let wishes =
        variants.map(|variant| Wish::written(&variant.name).or_given(given_name(&variant.ty)));
    settle(Case::Camel, &wishes.collect::<Vec<_>>(), &[])
}

/// A choice has no name, so it takes its type's; the second of a kind gets a 2.
pub(super) fn of_untagged(model: &Model, choices: &[Type]) -> Vec<Ident> {
    let mut seen = std::collections::HashMap::new();
    let wishes = choices.iter().map(|choice| {
        let word = given_name(choice).map_or_else(|| kind_name(model, choice), bare);
        let count = seen
            .entry(word.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let words = if *count == 1 {
            word
        } else {
            format!("{word} {count}")
        };
        Wish::written(&words).or_given(given_name(choice))
    });
    settle(Case::Camel, &wishes.collect::<Vec<_>>(), &[])
}

fn kind_name(model: &Model, ty: &Type) -> String {
    let word = match &ty.kind {
        Kind::Named(id) => {
            let named = model.named(*id);
            return given_name(&named.ty).map_or_else(|| named.name.value.clone(), bare);
        }
        Kind::String => "String",
        Kind::Boolean => "Boolean",
        Kind::Integer(_) => "Integer",
        Kind::Float(_) => "Number",
        Kind::Uuid => "Uuid",
        Kind::Date => "Date",
        Kind::DateTime => "DateTime",
        Kind::Decimal => "Decimal",
        Kind::Bytes => "Bytes",
        Kind::Any => "Any",
        Kind::Array(_) => "Array",
        Kind::Map(_) => "Map",
        Kind::Struct(_) => "Object",
        Kind::Enum(_) => "Enum",
        Kind::Tagged(_) | Kind::Untagged(_) => "Union",
        Kind::Schema(_) | Kind::Opaque => "Value",
    };
    word.to_owned()
}
