//! An `$id` or an anchor must name one schema in each document that is published.

use std::collections::HashMap;

use super::graph::reach;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Model, Spanned, Type};

pub(super) fn check(model: &Model, types: &[&Type], found: &mut Vec<Diagnostic>) {
    // Walking every operation is slow in a large design, and nearly always needless.
    if repeats(types.iter().flat_map(|ty| &ty.annotations.identifiers)).is_empty() {
        return;
    }
    for root in model.operation_types() {
        let mut identifiers = Vec::new();
        reach(model, [root], |ty| {
            identifiers.extend(&ty.annotations.identifiers)
        });
        identifiers.sort_by_key(|identifier| identifier.span);
        let help = "to use one schema in two places, name it under `types`";
        found.extend(
            repeats(identifiers)
                .into_iter()
                .map(|error| error.help(help)),
        );
    }
}

pub(crate) fn repeats<'a>(
    identifiers: impl IntoIterator<Item = &'a Spanned<String>>,
) -> Vec<Diagnostic> {
    let mut places = HashMap::new();
    let errors = identifiers.into_iter().filter_map(|identifier| {
        let first = places.insert(identifier.as_str(), identifier.span)?;
        let error = Code::BadSchema
            .error(format!(
                "two schemas in one document are named `{identifier}`"
            ))
            .at(identifier.span, "again here");
        // A YAML alias repeats a text that stands only once in the file.
        let error = match first == identifier.span {
            true => error,
            false => error.at(first, "first here"),
        };
        Some(error.help("rename one of them"))
    });
    errors.collect()
}
