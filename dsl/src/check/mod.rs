//! Checks of meaning, which need the whole model.

mod aliases;
mod bounds;
mod discovery;
mod forms;
pub(crate) mod headers;
mod identifiers;
mod keywords;
mod literals;
mod names;
mod operations;
mod parameters;
mod recursion;
mod requests;
mod resources;
mod statuses;

use crate::diagnostic::Diagnostic;
use crate::model::{Field, Kind, Model, PlaceId, Presence, Type};
use crate::source::Sources;

/// Completes the model with what only the whole can tell, and checks it.
pub(crate) fn design(model: &mut Model, sources: &Sources, found: &mut Vec<Diagnostic>) {
    recursion::cut_bad_chains(model, found);
    recursion::mark_components(model);
    Marker::mark(model);

    let model = &*model;
    let types = model.places();
    for ty in &types {
        keywords::check(model, ty, found);
        bounds::check(model, ty, found);
    }
    recursion::check_ways_out(model, found);
    literals::check(model, &types, found);
    names::check(model, &types, found);
    aliases::check(model, &types, found);
    identifiers::check(model, &types, found);
    headers::check(model, found);
    discovery::check(model, found);
    forms::check(model, found);
    operations::check(model, sources, found);
    resources::check(model, found);
    requests::check(model, found);
    statuses::check(model, found);
}

/// Whether `ty` stands in for a mistake that has been reported.
fn is_broken(model: &Model, ty: &Type) -> bool {
    let base = model.layers(ty).last().unwrap_or(ty);
    matches!(base.kind, Kind::Opaque) && base.rust.is_none()
}

/// Gives each type its id, and each field the presence that its default implies.
struct Marker {
    /// Whether each named type has a default.
    has_default: Vec<bool>,
    next_id: u32,
}

impl Marker {
    fn mark(model: &mut Model) {
        let named = model.types.iter();
        let mut marker = Self {
            has_default: named
                .map(|one| model.default_of(&one.ty).is_some())
                .collect(),
            next_id: 0,
        };
        model
            .shapes_mut()
            .into_iter()
            .for_each(|root| marker.ty(root));
        model
            .errors
            .iter_mut()
            .for_each(|failure| marker.fields(&mut failure.fields));
    }

    fn fields(&mut self, fields: &mut [Field]) {
        for field in fields {
            let inherits = matches!(field.ty.kind, Kind::Named(id) if self.has_default.get(id.0) == Some(&true));
            if inherits || field.ty.annotations.default.is_some() {
                field.presence = Presence::Defaulted;
            }
            self.ty(&mut field.ty);
        }
    }

    fn ty(&mut self, ty: &mut Type) {
        ty.id = PlaceId(self.next_id);
        self.next_id += 1;
        match &mut ty.kind {
            Kind::Struct(body) => self.fields(&mut body.fields),
            Kind::Array(inner) | Kind::Map(inner) => self.ty(inner),
            Kind::Tagged(union) => union
                .variants
                .iter_mut()
                .for_each(|one| self.ty(&mut one.ty)),
            Kind::Untagged(choices) => choices.iter_mut().for_each(|one| self.ty(one)),
            _ => {}
        }
    }
}

/// What a kind is, to follow "this is".
fn describe(kind: &Kind) -> &'static str {
    match kind {
        Kind::String => "a string",
        Kind::Boolean => "a boolean",
        Kind::Integer(_) => "an integer",
        Kind::Float(_) => "a number",
        Kind::Uuid => "a UUID",
        Kind::Date => "a date",
        Kind::DateTime => "a datetime",
        Kind::Decimal => "a decimal, a string on the wire",
        Kind::Bytes => "bytes",
        Kind::Any => "`any`",
        Kind::Array(_) => "an array",
        Kind::Map(_) => "a map",
        Kind::Named(_) => "a named type",
        Kind::Struct(_) => "a struct",
        Kind::Enum(_) => "an enum",
        Kind::Tagged(_) | Kind::Untagged(_) => "a union",
        Kind::Schema(_) => "a `schema:` type",
        Kind::Opaque => "a `rust:` type with no form beside it",
    }
}

/// Whether a kind is text on the wire, enums aside.
fn is_text(kind: &Kind) -> bool {
    use Kind::{Bytes, Date, DateTime, Decimal, String, Uuid};
    matches!(kind, String | Uuid | Date | DateTime | Decimal | Bytes)
}
