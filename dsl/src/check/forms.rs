//! `form: true`: structs that a client can show as an elicitation form.

use super::{describe, is_broken, is_text};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Kind, Model, Type};

pub(super) fn check(model: &Model, found: &mut Vec<Diagnostic>) {
    for named in model.types.iter().filter(|named| named.form) {
        let kind = model.resolve(&named.ty);
        if !is_broken(model, &named.ty)
            && (!matches!(kind, Kind::Struct(_)) || model.is_nullable(&named.ty))
        {
            let error = Code::BadForm.error(format!("the form `{}` must be a struct", named.name));
            found.push(
                error
                    .at(named.name.span, "")
                    .help("give it `fields`, and no `nullable`"),
            );
        }
        for field in model.fields(&named.ty) {
            if let Some(misfit) = misfit(model, &field.ty) {
                let error = Code::BadForm
                    .error(format!("a form cannot ask for `{}`", field.name))
                    .at(field.ty.span, format!("this is {misfit}"))
                    .help("a form holds strings, numbers, booleans, enums of strings, and arrays of such an enum");
                found.push(error);
            }
        }
    }
}

fn misfit(model: &Model, ty: &Type) -> Option<&'static str> {
    let is_choice = |kind: &Kind| matches!(kind, Kind::Enum(body) if !body.is_integer());
    match model.resolve(ty) {
        _ if is_broken(model, ty) => None,
        _ if model.is_nullable(ty) => Some("nullable"),
        Kind::Boolean | Kind::Integer(_) | Kind::Float(_) => None,
        kind if is_text(kind) || is_choice(kind) => None,
        Kind::Array(item) if is_broken(model, item) => None,
        Kind::Array(item) if is_choice(model.resolve(item)) && !model.is_nullable(item) => None,
        Kind::Enum(_) => Some("an enum of integers"),
        kind => Some(describe(kind)),
    }
}
