//! What the language allows, but people mostly write with something else in mind.

use super::{allows, warning};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Kind, Model, Output, Presence, ResourceOutput, Type};

pub(super) fn check(model: &Model, found: &mut Vec<Diagnostic>) {
    let tools = model.tools.iter();
    for tool in tools.filter(|tool| !allows(tool, Code::FieldNamedType)) {
        if let Output::Value(ty) = &tool.output {
            found.extend(field_named_type(ty, "output"));
        }
        found.extend(
            tool.stream
                .iter()
                .filter_map(|ty| field_named_type(ty, "stream")),
        );
    }
    for resource in model.dynamic_resources() {
        if let ResourceOutput::Json(ty) = &resource.output {
            found.extend(field_named_type(ty, "output"));
        }
    }
}

/// An input is left alone: it must be an object, so `{type: string}` can only mean a field there.
fn field_named_type(ty: &Type, key: &str) -> Option<Diagnostic> {
    let Kind::Struct(body) = &ty.kind else {
        return None;
    };
    let [field] = body.fields.as_slice() else {
        return None;
    };
    (field.name.as_str() == "type" && field.presence == Presence::Required).then(|| {
        warning(
            Code::FieldNamedType,
            format!("this `{key}` is an object with one field, named `type`"),
        )
        .at(field.name.span, "this names a field")
        .help(format!(
            "for the value alone, write its type directly, as in `{key}: string`"
        ))
    })
}
