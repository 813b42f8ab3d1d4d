//! Types, errors, services and APIs that nothing uses.

use std::collections::HashSet;

use super::warning;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::reach;
use crate::model::{Api, Handler, Kind, Model, Name, Type, TypeId};

pub(super) fn check(model: &Model, found: &mut Vec<Diagnostic>) {
    let handlers = model.handlers();
    let calls = handlers.iter().filter_map(|(handler, _)| handler.call());
    // Words, not tokens: a format string may name a service too.
    let words: HashSet<String> = calls
        .map(|call| &call.body)
        .chain(model.services.iter().filter_map(|one| one.build.as_ref()))
        .flat_map(|code| (code.source).split(|c: char| !c.is_alphanumeric() && c != '_'))
        .map(fold)
        .collect();
    let unused = |code, noun: &str, name: &Name, help| {
        warning(code, format!("the {noun} `{name}` is never used"))
            .at(name.span, "")
            .help(help)
    };

    // A method of the user's own may reach any built service, return any error, and call any API.
    let has_methods = (handlers.iter()).any(|(handler, _)| matches!(handler, Handler::Method));
    for service in model
        .services
        .iter()
        .filter(|one| one.build.is_none() || !has_methods)
        .filter(|one| !words.contains(&fold(&one.ident.to_string())))
    {
        found.push(unused(
            Code::UnusedService,
            "service",
            &service.name,
            "name it in a `call`, or remove it",
        ));
    }

    if !has_methods {
        let requested: HashSet<_> = model.endpoints().map(|one| &one.request.api).collect();
        let is_named = |name: &str| name.split('-').all(|part| words.contains(&fold(part)));
        for Api { name, .. } in &model.apis {
            if !requested.contains(&name.value) && !is_named(name) {
                let help = "give a tool a `request`, name it in a `call`, or remove it";
                found.push(unused(Code::UnusedApi, "API", name, help));
            }
        }
        let errors =
            (model.errors.iter()).filter(|one| one.when.is_empty() && one.replies.is_none());
        for failure in errors.filter(|one| !words.contains(&fold(&one.name))) {
            let help = "return it from a `call`, give it a `when`, or remove it";
            found.push(unused(Code::UnusedError, "error", &failure.name, help));
        }
    }

    // A `call` that makes requests names the types of their bodies and replies.
    let is_called = |name: &str| !model.apis.is_empty() && words.contains(&fold(name));
    let forms: Vec<Type> = (model.types.iter().enumerate())
        .filter(|(_, named)| named.form || is_called(&named.name))
        .map(|(index, named)| Type::new(Kind::Named(TypeId(index)), named.name.span))
        .collect();
    let config = model.config.iter().map(|config| &config.ty);
    let reached = reach(
        model,
        model.operation_types().chain(config).chain(&forms),
        |_| {},
    );
    for (named, _) in model
        .types
        .iter()
        .zip(reached)
        .filter(|(_, reached)| !reached)
    {
        found.push(unused(
            Code::UnusedType,
            "type",
            &named.name,
            "use it in an operation, or remove it",
        ));
    }
}

/// The same for `no_such_ticket` and `NoSuchTicket`.
fn fold(name: &str) -> String {
    let letters = name
        .trim_start_matches("r#")
        .chars()
        .filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
