//! The Rust names that a design chooses or relies on.

use std::collections::{HashMap, HashSet};

use heck::ToSnakeCase;
use syn::ext::IdentExt;
use syn::visit::Visit;

use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Failure, Field, Kind, Model, Spanned, Type};

pub(super) fn check(model: &Model, types: &[&Type], found: &mut Vec<Diagnostic>) {
    let mut type_names: Vec<&Type> = model.types.iter().map(|named| &named.ty).collect();
    for ty in types {
        match ty.kind {
            Kind::Struct(_) | Kind::Tagged(_) => unique(ty.children(), found),
            _ => type_names.extend(ty.children()),
        }
    }
    unique(type_names, found);
    for failure in &model.errors {
        unique(failure.fields.iter().map(|field| &field.ty), found);
        bindings(failure, found);
    }
    shadows(model, found);
}

fn unique<'a>(siblings: impl IntoIterator<Item = &'a Type>, found: &mut Vec<Diagnostic>) {
    let mut places = HashMap::new();
    for name in siblings
        .into_iter()
        .filter_map(|ty| ty.annotations.rust_name.as_ref())
    {
        if let Some(first) = places.insert(&name.value, name.span) {
            let error = Code::BadRustName.error(format!("the `rustName` `{name}` is given twice"));
            found.push(
                error
                    .at(name.span, "again here")
                    .at(first, "first here")
                    .help("change one of them"),
            );
        }
    }
}

/// What a field is called in Rust, unless that collides.
fn rust_name(field: &Field) -> Spanned<String> {
    match &field.ty.annotations.rust_name {
        Some(name) => name.span.with(name.unraw().to_string()),
        None => field.name.span.with(field.name.to_snake_case()),
    }
}

/// A `call` sees the fields of a field map beside the services, `config`, `ctx` and `stream`.
fn shadows(model: &Model, found: &mut Vec<Diagnostic>) {
    let config = model.config.iter();
    let services: HashMap<_, _> = (model.services.iter())
        .map(|one| {
            (
                one.ident.unraw().to_string(),
                (one.name.span, "the service"),
            )
        })
        .chain(config.map(|one| ("config".to_owned(), (one.ty.span, "the settings"))))
        .collect();
    for (handler, input) in model.handlers() {
        let (Some(_), Some(Kind::Struct(body))) = (handler.call(), input.map(|ty| &ty.kind)) else {
            continue;
        };
        for field in &body.fields {
            let name = rust_name(field);
            let service = services.get(&name.value);
            if service.is_none() && !matches!(name.as_str(), "ctx" | "stream") {
                continue;
            }
            let error = Code::ShadowedName
                .error(format!(
                    "the field `{}` would hide `{name}` from the `call`",
                    field.name
                ))
                .at(name.span, "")
                .help(format!(
                    "give the field `rustName: {name}_value`; its wire name stays"
                ));
            found.push(
                service
                    .into_iter()
                    .fold(error, |error, (at, what)| error.at(*at, *what)),
            );
        }
    }
}

fn bindings(failure: &Failure, found: &mut Vec<Diagnostic>) {
    for when in &failure.when {
        let mut bound = Bindings::default();
        bound.visit_pat(&when.syntax.pattern);
        for field in &failure.fields {
            let name = rust_name(field);
            if !bound.has_macro && !bound.names.contains(&name.value) {
                let error = Code::UnboundField
                    .error(format!("this pattern does not bind `{name}`"))
                    .at(when.span, "")
                    .at(field.name.span, "this field comes from the binding of its name")
                    .help(format!("bind it, as in `Error::Missing {{ {name}, .. }}` or `Error::Missing({name})`"));
                found.push(error);
            }
        }
    }
}

#[derive(Default)]
struct Bindings {
    names: HashSet<String>,
    has_macro: bool,
}

impl Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.names.insert(pattern.ident.unraw().to_string());
        syn::visit::visit_pat_ident(self, pattern);
    }

    fn visit_macro(&mut self, _: &syn::Macro) {
        self.has_macro = true;
    }
}
