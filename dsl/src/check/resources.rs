//! URIs and their parameters.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::operations::struct_fields;
use super::{describe, is_broken, is_text};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{
    Content, DynamicResource, Field, Kind, Model, Resource, UriOperator, UriPart, UriTemplate,
    UriVariable,
};
use crate::suggest::nearest;

pub(super) fn check(model: &Model, found: &mut Vec<Diagnostic>) {
    let mut outlines: HashMap<String, &Resource> = HashMap::new();
    for resource in model
        .resources
        .iter()
        .filter(|one| !one.uri.parts.is_empty())
    {
        let uri = &resource.uri;
        if let Some(first) = outlines.insert(outline(uri), resource) {
            let message = format!(
                "the URIs of `{}` and `{}` cannot be told apart",
                first.name, resource.name
            );
            let error = Code::AmbiguousUri
                .error(message)
                .at(uri.span, "")
                .at(first.uri.span, "");
            found.push(error.help("make their fixed text differ: neither a variable's name nor a query selects a resource"));
        }
        if let Content::Dynamic(dynamic) = &resource.content {
            parameters(model, uri, dynamic, found);
        } else if let Some((_, variable)) = uri.variables().next() {
            let error = Code::ParamsMismatch
                .error("a URI with variables cannot have fixed content")
                .at(variable.name.span, "")
                .help("write `output:` and `params:` in place of `text` or `file`");
            found.push(error);
        }
    }
}

/// The same text for templates that match the same URIs.
fn outline(uri: &UriTemplate) -> String {
    let part = |part: &UriPart| match part {
        // An escaped slash does not separate segments.
        UriPart::Literal(text) => {
            let segments = text.split('/').map(|segment| {
                percent_encode(&Cow::from(percent_decode_str(segment)), NON_ALPHANUMERIC)
                    .to_string()
            });
            segments.collect::<Vec<_>>().join("/")
        }
        UriPart::Expression(UriOperator::Simple, _) => "{}".to_owned(),
        UriPart::Expression(UriOperator::Reserved, _) => "{+}".to_owned(),
        UriPart::Expression(UriOperator::Segment, variables) => {
            let repeats = variables.iter().any(|variable| variable.explode);
            if repeats { "/{+}" } else { "/{}" }.to_owned()
        }
        UriPart::Expression(..) => String::new(),
    };
    uri.parts.iter().map(part).collect()
}

fn parameters(
    model: &Model,
    uri: &UriTemplate,
    resource: &DynamicResource,
    found: &mut Vec<Diagnostic>,
) {
    if let Some(list) = resource.list.as_ref().filter(|_| !uri.is_template()) {
        let error = Code::MisplacedKeyword.error("`list` needs a URI with variables");
        found.push(
            error
                .at(list.span, "")
                .at(uri.span, "this one is always listed")
                .help("remove `list`"),
        );
    }
    let Some(fields) = struct_fields(model, resource.params.as_ref(), "params", found) else {
        return;
    };
    let mut unused: HashMap<&str, &Field> = fields
        .iter()
        .map(|field| (field.name.as_str(), field))
        .collect();
    let mut undeclared = Vec::new();
    for (operator, variable) in uri.variables() {
        match unused.remove(variable.name.as_str()) {
            Some(field) => found.extend(misfit(model, operator, variable, field)),
            None => undeclared.push(&variable.name),
        }
    }
    let mut explained = HashSet::new();
    for name in undeclared {
        let error = Code::ParamsMismatch
            .error(format!("the variable `{name}` is not among the `params`"))
            .at(name.span, "");
        let near = nearest(name, unused.keys().copied()).and_then(|near| unused.get(near));
        explained.extend(near.map(|field| field.name.as_str()));
        found.push(match near {
            Some(field) => error
                .at(field.name.span, "")
                .did_you_mean(name, &field.name),
            None => error.help(format!("declare it, as in `params: {{{name}: string}}`")),
        });
    }
    for name in fields.iter().map(|field| &field.name) {
        if unused.contains_key(name.as_str()) && !explained.contains(name.as_str()) {
            let error = Code::ParamsMismatch
                .error(format!("the parameter `{name}` is not in the URI"))
                .at(name.span, "")
                .at(uri.span, "");
            found.push(error.help(format!(
                "add `{{{name}}}` or `{{?{name}}}` to the URI, or remove the parameter"
            )));
        }
    }
}

fn misfit(
    model: &Model,
    operator: UriOperator,
    variable: &UriVariable,
    field: &Field,
) -> Option<Diagnostic> {
    let name = &variable.name;
    let (is_array, item) = match model.resolve(&field.ty) {
        Kind::Array(item) => (true, &**item),
        _ => (false, &field.ty),
    };
    let kind = model.resolve(item);
    let is_scalar = is_text(kind)
        || matches!(
            kind,
            Kind::Boolean | Kind::Integer(_) | Kind::Float(_) | Kind::Enum(_) | Kind::Any
        );
    let (message, help) = if is_broken(model, item) {
        return None;
    } else if !is_scalar {
        let help = "give it a string, a number, a boolean or an enum, or an array of those";
        (
            format!("a URI cannot carry {}", describe(kind)),
            help.to_owned(),
        )
    } else if is_array && !variable.explode {
        let help = match operator.is_query() {
            true => format!("write `{name}*`"),
            false => format!("write `{{/{name}*}}` or `{{?{name}*}}`"),
        };
        (
            format!("`{name}` is an array, but its variable does not repeat"),
            help,
        )
    } else if variable.explode && !is_array && !matches!(kind, Kind::Any) {
        (
            format!("`{name}` repeats, but is not an array"),
            "make it an array, or remove the `*`".to_owned(),
        )
    } else {
        return None;
    };
    Some(
        Code::BadParameter
            .error(message)
            .at(field.ty.span, "")
            .at(name.span, "")
            .help(help),
    )
}
