//! Whether a field's `style`, `explode`, `filename` and `contentType` suit where it goes.

use std::collections::HashMap;

use super::{is_broken, is_text};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{
    Binding, Body, Endpoint, Field, Filename, Kind, Location, Model, Parameter, Style,
};
use crate::suggest::one_of;

pub(super) fn check(
    model: &Model,
    endpoint: Endpoint<'_>,
    binding: &Binding<'_>,
    found: &mut Vec<Diagnostic>,
) {
    let fields = endpoint.input.iter().flat_map(|input| model.fields(input));
    let fields: HashMap<&str, &Field> = fields.map(|one| (one.name.as_str(), one)).collect();
    for parameter in &binding.parameters {
        if !is_broken(model, &parameter.field.ty) {
            found.extend(style(parameter, binding.body));
            found.extend(part(parameter, binding.body));
            found.extend(filename_field(model, parameter, &fields));
        }
    }
}

fn style(parameter: &Parameter<'_>, body: Option<&Body>) -> Option<Diagnostic> {
    use Style::{
        DeepObject, Form, Json, Label, Matrix, PipeDelimited, Simple, SpaceDelimited, TabDelimited,
    };
    let placement = parameter.placement;
    let styles: &[Style] = match (parameter.location, body) {
        (Location::Path, _) => &[Simple, Label, Matrix, Json],
        (Location::Header, _) => &[Simple, Json],
        (Location::Cookie, _) => &[Form, Json],
        (Location::Query, _) | (Location::Body, Some(Body::Form | Body::Multipart))
            if !parameter.whole =>
        {
            &[
                Form,
                SpaceDelimited,
                PipeDelimited,
                TabDelimited,
                DeepObject,
                Json,
            ]
        }
        (Location::Query | Location::Body, _) => {
            let written = placement.style.map(|style| style.span);
            let span = written.or(placement.explode.map(|explode| explode.span))?;
            let error = Code::BadStyle.error("in a body, only a member of a form has a style");
            return Some(error.at(span, "").help("remove it, or add `in: query`"));
        }
    };
    let style = placement.style.filter(|style| !styles.contains(style))?;
    let location = match parameter.location {
        Location::Body => format!("a `{}` body", body?.as_str()),
        other => format!("the {}", other.as_str()),
    };
    let error = Code::BadStyle.error(format!("{location} has no style `{}`", style.as_str()));
    let help = format!("use {}", one_of(styles.iter().map(|one| one.as_str())));
    Some(error.at(style.span, "").help(help))
}

fn part(parameter: &Parameter<'_>, body: Option<&Body>) -> Option<Diagnostic> {
    let placement = parameter.placement;
    let is_part = parameter.location == Location::Body && body == Some(&Body::Multipart);
    let (key, span, home) = match (&placement.filename, &placement.content_type) {
        (Some(filename), _) if !(is_part && parameter.file) => {
            ("filename", filename.span, "`bytes` field")
        }
        (_, Some(content_type)) if !is_part => ("contentType", content_type.span, "field"),
        _ => return None,
    };
    let error = Code::MisplacedKeyword.error(format!("`{key}` has no meaning here"));
    let help = format!("it goes on a {home} of a request with `body: multipart`");
    Some(error.at(span, "").help(help))
}

fn filename_field(
    model: &Model,
    parameter: &Parameter<'_>,
    fields: &HashMap<&str, &Field>,
) -> Option<Diagnostic> {
    let filename = parameter.placement.filename.as_ref()?;
    let Filename::Field(name) = &filename.value else {
        return None;
    };
    let is_name = fields.get(name.as_str()).is_some_and(|field| {
        let kind = model.resolve(&field.ty);
        let is_word = matches!(kind, Kind::Enum(_)) || is_broken(model, &field.ty);
        is_word || (is_text(kind) && !matches!(kind, Kind::Bytes))
    });
    (!is_name).then(|| {
        let error = Code::BadRequest.error(format!("the input has no string `{name}`"));
        (error.at(filename.span, "")).help(format!("declare it, as in `{name}: string`"))
    })
}
