//! Whether each keyword and variant suits its type.

use super::{describe, is_broken};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Constraint, Kind, Model, TaggedUnion, Takes, Type};

pub(super) fn check(model: &Model, ty: &Type, found: &mut Vec<Diagnostic>) {
    if let Kind::Tagged(union) = &ty.kind {
        variants(model, union, found);
    }
    if ty.constraints.is_empty() || is_broken(model, ty) {
        return;
    }
    let kind = model.resolve(ty);
    for constraint in &ty.constraints {
        let keyword = constraint.keyword.name;
        if !constraint.suits(kind) {
            let error = Code::MisplacedKeyword
                .error(format!("`{keyword}` does not apply to {}", describe(kind)))
                .at(constraint.span, "");
            found.push(advise(error, model, constraint, kind));
        } else if let (Takes::Step(_), Some(step), Kind::Integer(_)) =
            (constraint.keyword.takes, constraint.number(), kind)
            && step.as_i128().is_none()
        {
            let error = Code::BadValue.error(format!("an integer cannot go in steps of {step}"));
            found.push(
                error
                    .at(constraint.span, "")
                    .help("write a whole step, or `type: number`"),
            );
        }
    }
}

fn advise(error: Diagnostic, model: &Model, constraint: &Constraint, kind: &Kind) -> Diagnostic {
    let bounds = match kind {
        Kind::String => Some(["minLength", "maxLength"]),
        Kind::Integer(_) | Kind::Float(_) => Some(["minimum", "maximum"]),
        Kind::Array(_) => Some(["minItems", "maxItems"]),
        Kind::Map(_) => Some(["minProperties", "maxProperties"]),
        _ => None,
    };
    let end = constraint.keyword.name.get(..3).unwrap_or_default();
    let bound = bounds
        .into_iter()
        .flatten()
        .find(|bound| bound.starts_with(end));
    let inner = match kind {
        Kind::Array(inner) if constraint.suits(model.resolve(inner)) => Some("array` and `items"),
        Kind::Map(inner) if constraint.suits(model.resolve(inner)) => Some("map` and `values"),
        _ => None,
    };
    let help = match (bound, inner, kind) {
        (Some(bound), Some(inner), _) => {
            format!(
                "for the count, write `{bound}`; for each element, write `type: {inner}:`, and put it there"
            )
        }
        (Some(bound), None, _) => return error.did_you_mean(constraint.keyword.name, bound),
        (None, Some(inner), _) => {
            format!("for each element, write `type: {inner}:`, and put it there")
        }
        (.., Kind::Decimal) => "bound it with `pattern` or `maxLength`, or use `number`".to_owned(),
        (.., Kind::Untagged(_)) => "put it on one of the choices".to_owned(),
        (.., Kind::Schema(_)) => "put it inside the schema".to_owned(),
        (.., Kind::Opaque) => {
            "add the form that it has on the wire, such as `type: string`".to_owned()
        }
        _ => "remove it".to_owned(),
    };
    error.help(help)
}

fn variants(model: &Model, union: &TaggedUnion, found: &mut Vec<Diagnostic>) {
    for variant in union
        .variants
        .iter()
        .filter(|one| !is_broken(model, &one.ty))
    {
        let kind = model.resolve(&variant.ty);
        let misfit = if !matches!(kind, Kind::Struct(_)) {
            Some(describe(kind))
        } else if model.is_nullable(&variant.ty) {
            Some("nullable")
        } else {
            let mut layers = model.layers(&variant.ty);
            layers
                .any(|layer| layer.rust.is_some())
                .then_some("a `rust:` type")
        };
        if let Some(misfit) = misfit {
            let error = Code::BadVariant
                .error(format!("the variant `{}` must be a plain struct", variant.name))
                .at(variant.ty.span, format!("this is {misfit}"))
                .help("put it in a field, as in `fields: {value: …}`, so that the tag can stand beside it");
            found.push(error);
        }
        let mut fields = model.fields(&variant.ty).iter();
        if let Some(field) = fields.find(|field| field.name.value == union.tag.value) {
            let error = Code::BadVariant
                .error(format!(
                    "the field `{}` has the name of its union's tag",
                    field.name
                ))
                .at(field.name.span, "")
                .at(union.tag.span, "the tag");
            found.push(error.help("remove the field: the tag is added for you"));
        }
    }
}
