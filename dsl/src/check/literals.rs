//! Defaults and examples.

use std::collections::HashMap;

use super::graph::components;
use super::value::{Misfit, Validator};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Json, Model, Span, Spanned, Type};

pub(super) fn check(model: &Model, types: &[&Type], found: &mut Vec<Diagnostic>) {
    let mut validator = Validator::new(model);
    let mut defaults = Vec::new();
    for ty in types {
        for example in &ty.annotations.examples {
            let misfit = validator.check(ty, example).err();
            found.extend(
                misfit.map(|misfit| error(Code::BadExample, "example", example.span, misfit)),
            );
        }
        validator.filled.clear();
        let own = ty.annotations.default.as_ref();
        // A named type's default must also meet what a use of it adds.
        let inherited = || model.default_of(ty).filter(|_| !ty.constraints.is_empty());
        let Some(default) = own.or_else(inherited) else {
            continue;
        };
        match validator.check(ty, default) {
            Err(misfit) => found.push(error(Code::BadDefault, "default", default.span, misfit)),
            Ok(()) if own.is_some() => {
                defaults.push((default, std::mem::take(&mut validator.filled)))
            }
            Ok(()) => {}
        }
    }
    check_cycles(&defaults, found);
}

/// Each default comes with those that fill in the fields that it leaves out.
fn check_cycles(defaults: &[(&Spanned<Json>, Vec<&Spanned<Json>>)], found: &mut Vec<Diagnostic>) {
    let addresses = defaults
        .iter()
        .map(|(default, _)| std::ptr::from_ref(*default));
    let indexes: HashMap<_, usize> = addresses.zip(0..).collect();
    let index = |default: &&Spanned<Json>| indexes.get(&std::ptr::from_ref(*default)).copied();
    let edges: Vec<Vec<usize>> = (defaults.iter())
        .map(|(_, filled)| filled.iter().filter_map(index).collect())
        .collect();
    for component in components(&edges).iter().filter(|one| one.is_cycle) {
        let spans = component
            .nodes
            .iter()
            .take(3)
            .map(|&node| defaults[node].0.span);
        let error = Code::BadDefault
            .error("this default never ends")
            .note("a field that it leaves out takes its own default, which leads back here")
            .help("remove the default, and put `?` after the field's name");
        found.push(spans.fold(error, |error, span| error.at(span, "")));
    }
}

fn error(code: Code, noun: &str, span: Span, misfit: Misfit) -> Diagnostic {
    let message = match misfit.path.as_str() {
        "" => format!("this {noun} {}", misfit.cause),
        path => format!("in this {noun}, `{path}` {}", misfit.cause),
    };
    let mut error = code.error(message).at(span, "");
    if let Some(rule) = misfit.rule {
        error = error.at(rule, "required here");
    }
    match misfit.needs_quotes {
        true => error.help("put it in quotes, so that YAML reads it as text"),
        false => error,
    }
}
