//! The old names of tools and fields.

use std::collections::HashMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::graph::reach;
use crate::model::{Field, Kind, Model, Name, Resource, Type};

pub(super) fn check(model: &Model, types: &[&Type], found: &mut Vec<Diagnostic>) {
    let tools = model.tools.iter();
    distinct(
        tools.clone().map(|one| &one.name),
        tools.flat_map(|one| &one.aliases),
        found,
    );
    for ty in types {
        match &ty.kind {
            Kind::Struct(body) => {
                let names = body.fields.iter().map(|field| &field.name);
                distinct(names, aliases(&body.fields), found);
                found.extend(
                    body.fields
                        .iter()
                        .filter_map(|field| beside_header(model, field)),
                );
            }
            Kind::Tagged(union) => {
                let fields = union.variants.iter().map(|one| model.fields(&one.ty));
                fields.for_each(|fields| distinct([&union.tag], aliases(fields), found));
            }
            _ => {}
        }
    }
    // Their names travel in a URI, a flag or a variable, and not as the keys of an object.
    let params = model.resources.iter().filter_map(Resource::params);
    let inline = params.filter(|ty| matches!(ty.kind, Kind::Struct(_)));
    let fields = inline
        .map(|ty| model.fields(ty))
        .chain([model.setting_fields()]);
    for alias in fields.flat_map(aliases) {
        let error = Code::MisplacedKeyword.error("`alias` has no meaning here");
        found.push(
            error
                .at(alias.span, "")
                .help("it goes on a tool, or on a field of an input"),
        );
    }
}

fn aliases(fields: &[Field]) -> impl Iterator<Item = &Name> {
    fields
        .iter()
        .flat_map(|field| &field.ty.annotations.aliases)
}

fn distinct<'a>(
    names: impl IntoIterator<Item = &'a Name>,
    aliases: impl Iterator<Item = &'a Name>,
    found: &mut Vec<Diagnostic>,
) {
    let mut aliases = aliases.peekable();
    if aliases.peek().is_none() {
        return;
    }
    let mut taken: HashMap<_, _> = (names.into_iter())
        .map(|name| (name.as_str(), name.span))
        .collect();
    for alias in aliases {
        if let Some(first) = taken.insert(alias.as_str(), alias.span) {
            let error = Code::DuplicateName
                .error(format!("the alias `{alias}` is a name that is in use"))
                .at(alias.span, "")
                .at(first, "here");
            found.push(error.help("remove the alias"));
        }
    }
}

/// Under its old name, a value would not be compared with the header that a gateway routes by.
fn beside_header(model: &Model, field: &Field) -> Option<Diagnostic> {
    let (alias, mut header) = (field.ty.annotations.aliases.first()?, None);
    reach(model, [&field.ty], |ty| {
        header = header.or(ty.annotations.header.as_ref())
    });
    let error = Code::ConflictingKeys
        .error("a field with an `alias` cannot hold a `header`")
        .at(alias.span, "")
        .at(
            header?.span,
            "a client repeats it only under the name that is listed",
        );
    Some(error.help("remove one of them"))
}
