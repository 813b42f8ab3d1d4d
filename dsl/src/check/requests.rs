//! Whether each request can be made from its input.

use std::collections::{HashMap, HashSet};

use super::{describe, is_broken, is_text, parameters};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::reach;
use crate::model::{
    Binding, Body, Endpoint, Kind, Location, Model, Name, Parameter, Presence, Request, Span, Type,
};
use crate::read::misnamed;
use crate::suggest::nearest;

pub(super) fn check(model: &Model, found: &mut Vec<Diagnostic>) {
    for endpoint in model.endpoints() {
        let Endpoint { request, input, .. } = endpoint;
        let is_opaque = |input| matches!(model.resolve(input), Kind::Opaque);
        if request.path.is_empty() || input.is_some_and(is_opaque) {
            continue;
        }
        let binding = model.bind(request, input);
        path(request, &binding, found);
        names(request, &binding, found);
        found.extend(body(model, request, &binding));
        found.extend(next(request, &binding));
        parameters::check(model, endpoint, &binding, found);
    }
    for resource in model.dynamic_resources() {
        let request = resource.handler.request();
        let next = request.and_then(|one| Some(("next", one.next.as_ref()?.span)));
        let poll = request.and_then(|one| Some(("poll", one.poll.as_ref()?.span)));
        found.extend(next.into_iter().chain(poll).map(|(key, span)| {
            let error = Code::MisplacedKeyword.error(format!("`{key}` has no meaning here"));
            error.at(span, "").help("it goes on a tool's request")
        }));
    }
    let types = model.endpoints().flat_map(|one| [one.input, one.output]);
    reach(model, types.flatten(), |ty| {
        if matches!(ty.kind, Kind::Opaque) && ty.rust.is_some() {
            let error = Code::BadRequest.error("a `request` cannot learn a schema from Rust");
            let help = "add the form that it has on the wire, such as `fields:` or `type: any`";
            found.push(error.at(ty.span, "").help(help));
        }
    });
    stray_placements(model, found);
}

/// Everything that is sent to a location: the API's name for it, and what put it there.
fn sent<'a>(
    request: &'a Request,
    binding: &Binding<'a>,
    location: Location,
) -> Vec<(&'a Name, Span)> {
    let fixed = request.fixed.iter().filter(|one| one.location == location);
    let fields = (binding.parameters.iter()).filter(|one| one.location == location);
    (fixed.map(|one| (&one.name, one.name.span)))
        .chain(fields.map(|one| (one.name, one.span())))
        .collect()
}

fn path(request: &Request, binding: &Binding<'_>, found: &mut Vec<Diagnostic>) {
    let in_path = sent(request, binding, Location::Path);
    let filled: HashSet<&str> = in_path.iter().map(|(name, _)| name.as_str()).collect();
    let variables: HashSet<&str> = request.variables.iter().map(|one| one.as_str()).collect();
    let others: HashMap<&str, &Parameter<'_>> = (binding.parameters.iter())
        .filter(|one| one.location != Location::Path || !variables.contains(one.name.as_str()))
        .map(|one| (one.field.name.as_str(), one))
        .collect();
    let mut explained = HashSet::new();
    for variable in (request.variables.iter()).filter(|one| !filled.contains(one.as_str())) {
        let error = Code::PathMismatch
            .error(format!("no field fills the variable `{variable}`"))
            .at(variable.span, "");
        let searched = others.keys().copied().filter(|_| found.len() < 100);
        let near = nearest(variable, searched).and_then(|near| others.get(near));
        explained.extend(near.map(|near| near.name.as_str()));
        found.push(match (others.get(variable.as_str()), near) {
            (Some(elsewhere), _) => (error.at(elsewhere.span(), "this one goes elsewhere"))
                .help("remove `in`, or add a field for the path"),
            (None, Some(near)) => {
                (error.at(near.field.name.span, "")).did_you_mean(variable, &near.field.name)
            }
            (None, None) => error.help(format!("declare it, as in `{variable}: string`")),
        });
    }
    for (name, span) in in_path {
        if !variables.contains(name.as_str()) && !explained.contains(name.as_str()) {
            let error = Code::PathMismatch.error(format!("`{name}` is not in the path"));
            let help = format!("add `{{{name}}}` to the path, or send it elsewhere");
            found.push(error.at(span, "").at(request.span, "").help(help));
        }
    }
    for parameter in (binding.parameters.iter()).filter(|one| one.location == Location::Path) {
        let field = parameter.field;
        if field.presence == Presence::Optional {
            let error =
                Code::PathMismatch.error(format!("the path cannot go without `{}`", field.name));
            let error = error.at(field.name.span, "").at(parameter.name.span, "");
            found.push(error.help("remove the `?`, or give it a `default`"));
        }
    }
}

fn names(request: &Request, binding: &Binding<'_>, found: &mut Vec<Diagnostic>) {
    for &(word, location) in Location::ALL {
        let mut places = HashMap::new();
        for (name, _) in sent(request, binding, location) {
            found.extend(misnamed(location, name));
            let key = match location {
                Location::Header => name.to_ascii_lowercase(),
                _ => name.value.clone(),
            };
            if let Some(first) = places.insert(key, name.span) {
                let error = Code::BadRequest
                    .error(format!("two values go to the {word} as `{name}`"))
                    .at(name.span, "again here")
                    .at(first, "first here");
                found.push(error.help("change the `in` or the `as` of one"));
            }
        }
    }
}

fn body(model: &Model, request: &Request, binding: &Binding<'_>) -> Option<Diagnostic> {
    let kind = binding.body?;
    let parts = sent(request, binding, Location::Body);
    let written = request.body.as_ref().map(|body| body.span);
    let place = (written.or(parts.first().map(|(_, span)| *span))).unwrap_or(request.span);
    let error = |message: String| Code::BadBody.error(message).at(place, "");
    let method = &request.method;
    if matches!(method.as_str(), "GET" | "HEAD") {
        let error = error(format!("a {method} request has no body")).at(request.span, "");
        return Some(error.help("servers and proxies drop it; send it in the query, or use POST"));
    }
    let is_unplaced =
        |one: &Parameter<'_>| one.location == Location::Query && one.placement.location.is_none();
    if parts.is_empty() && binding.parameters.iter().any(is_unplaced) {
        let help = format!("with {method}, a field goes to the query unless it has `in: body`");
        return Some(error("no field goes to this body".to_owned()).help(help));
    }
    let Some(whole) = binding.parameters.iter().find(|one| one.whole) else {
        let help = "send only that field to the body, and give the others `in: query`";
        let message = format!("a `{}` body is the value of one field", kind.as_str());
        return kind.is_raw().then(|| error(message).help(help));
    };
    let error = |message: String| Code::BadBody.error(message).at(whole.span(), "");
    let name = &whole.field.name;
    let other = parts
        .iter()
        .find(|(other, _)| !std::ptr::eq(*other, whole.name));
    if whole.location != Location::Body {
        let message = format!("`{name}` cannot be the whole body, and go elsewhere");
        Some(error(message).help("remove `in` or `whole`"))
    } else if let Some((other, span)) = other {
        let error = error(format!(
            "`{name}` is the whole body, but `{other}` goes there too"
        ));
        Some((error.at(*span, "")).help("send the other elsewhere, as with `in: query`"))
    } else if binding.rest == Some(Location::Body) {
        let message = format!("`{name}` is the whole body, but unknown keys go there too");
        Some(error(message).help("remove `open` from the input"))
    } else {
        let (misfit, help) = misfit_body(model, &whole.field.ty, kind)?;
        Some(error(format!("a `{}` body cannot be {misfit}", kind.as_str())).help(help))
    }
}

fn misfit_body(model: &Model, ty: &Type, body: &Body) -> Option<(&'static str, &'static str)> {
    let kind = model.resolve(ty);
    let is_scalar = matches!(
        kind,
        Kind::Boolean | Kind::Integer(_) | Kind::Float(_) | Kind::Enum(_)
    );
    let help = match body {
        _ if is_broken(model, ty) => return None,
        Body::Form | Body::Multipart
            if is_text(kind) || is_scalar || matches!(kind, Kind::Array(_)) =>
        {
            "give it a struct or a map, or remove `whole`"
        }
        _ if body.is_raw() && !is_text(kind) => "make it a `string` or `bytes`",
        _ => return None,
    };
    Some((describe(kind), help))
}

fn next(request: &Request, binding: &Binding<'_>) -> Option<Diagnostic> {
    let next = request.next.as_ref()?;
    let Some(field) = &next.field else {
        let has_query = (binding.parameters.iter()).any(|one| one.location == Location::Query);
        return (!has_query).then(|| {
            Code::BadRequest
                .error("no field can take the query of the next page's link")
                .at(next.span, "")
                .help("add one such as `page?: integer`; for a cursor, name its `field` here")
        });
    };
    let names = (binding.parameters.iter()).map(|one| one.field.name.as_str());
    (!names.clone().any(|name| name == field.value)).then(|| {
        let error = Code::BadRequest.error(format!("the request sends no field `{field}`"));
        error.at(field.span, "").suggest(field, names)
    })
}

/// A named struct that no request holds may keep its keys, as it does when its tool is trimmed away.
fn stray_placements(model: &Model, found: &mut Vec<Diagnostic>) {
    let inputs = || model.endpoints().filter_map(|endpoint| endpoint.input);
    let reached = reach(model, inputs(), |_| {});
    let unreached = (model.types.iter().zip(reached)).filter(|(_, reached)| !reached);
    let at_home: HashSet<_> = (inputs().chain(unreached.map(|(named, _)| &named.ty)))
        .flat_map(|input| model.fields(input))
        .map(|field| field.ty.id)
        .collect();
    for ty in model.places() {
        if let Some(placement) = &ty.annotations.placement
            && !at_home.contains(&ty.id)
        {
            let error = Code::MisplacedKeyword.error("this key has no meaning here");
            let help = "it goes on a field at the top of a `request`'s input";
            found.push(error.at(placement.span, "").help(help));
        }
    }
}
