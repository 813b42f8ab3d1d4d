//! Tools, prompts, notifications and errors.

use std::collections::{HashMap, HashSet};

use super::{describe, is_broken};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::reach;
use crate::model::{Direction, Field, Json, Kind, MessageContent, Model, Template, Type};
use crate::source::Sources;

/// MCP's own methods, but for those under `tools/`, `resources/` and `prompts/`. A later
/// method does not join them, since a design that has taken its name must still generate.
const RESERVED_METHODS: [&str; 21] = [
    "completion/complete",
    "elicitation/create",
    "initialize",
    "logging/setLevel",
    "notifications/cancelled",
    "notifications/elicitation/complete",
    "notifications/initialized",
    "notifications/message",
    "notifications/progress",
    "notifications/prompts/list_changed",
    "notifications/resources/list_changed",
    "notifications/resources/updated",
    "notifications/roots/list_changed",
    "notifications/subscriptions/acknowledged",
    "notifications/tasks/status",
    "notifications/tools/list_changed",
    "ping",
    "roots/list",
    "sampling/createMessage",
    "server/discover",
    "subscriptions/listen",
];

pub(super) fn check(model: &Model, sources: &Sources, found: &mut Vec<Diagnostic>) {
    for input in model.tools.iter().filter_map(|tool| tool.input.as_ref()) {
        found.extend(not_an_object(model, input, "input"));
    }
    for payload in model
        .notifications
        .iter()
        .filter_map(|one| one.payload.as_ref())
    {
        found.extend(not_an_object(model, payload, "payload"));
    }
    for prompt in &model.prompts {
        let Some(fields) = struct_fields(model, prompt.arguments.as_ref(), "arguments", found)
        else {
            continue;
        };
        let templates = prompt
            .messages
            .iter()
            .flat_map(|message| match &message.content {
                MessageContent::Text(text) => vec![text],
                MessageContent::Resource { uri, text, .. } => vec![uri, text],
                MessageContent::Image { .. } | MessageContent::Audio { .. } => Vec::new(),
            });
        for template in templates {
            variables(template, fields, "arguments", sources, found);
        }
    }
    for failure in &model.errors {
        variables(&failure.message, &failure.fields, "fields", sources, found);
        let is_shown =
            |field: &&Field| failure.message.variables.binary_search(&field.name).is_ok();
        let shown = failure.fields.iter().filter(is_shown);
        found.extend(shown.filter_map(|field| shown_secret(model, &failure.message, field)));
    }
    listed_errors(model, found);
    methods(model, found);
    completions(model, found);
}

fn listed_errors(model: &Model, found: &mut Vec<Diagnostic>) {
    let names = || model.errors.iter().map(|failure| failure.name.as_str());
    let known: HashSet<_> = names().collect();
    let listed = model
        .tools
        .iter()
        .flat_map(|tool| tool.errors.iter().flatten());
    for name in listed.filter(|name| !known.contains(name.as_str())) {
        let error = Code::UnknownError.error(format!("`errors` has no entry named `{name}`"));
        // Searching all names for each of very many mistakes would be quadratic.
        let searched = if found.len() < 100 { usize::MAX } else { 0 };
        found.push(
            error
                .at(name.span, "")
                .suggest(name, names().take(searched)),
        );
    }
}

/// A template can print all of a field that it names, so nothing in that field may be sensitive.
fn shown_secret(model: &Model, message: &Template, field: &Field) -> Option<Diagnostic> {
    let error = |what: &str| {
        Code::BadTemplate
            .error(format!("this message {what} `{}`", field.name))
            .at(message.span, "")
            .at(field.name.span, "")
    };
    if model.is_sensitive(&field.ty) {
        return Some(error("would show the sensitive").help("leave it out"));
    }
    let mut secret = None;
    reach(model, [&field.ty], |ty| {
        secret = secret.or(ty.annotations.sensitive.then_some(ty.span));
    });
    secret.map(|secret| {
        error("could show a sensitive part of")
            .at(secret, "the sensitive part")
            .help("leave it out, and give what the message needs a field of its own")
    })
}

fn not_an_object(model: &Model, ty: &Type, key: &str) -> Option<Diagnostic> {
    let misfit = match model.resolve(ty) {
        _ if model.is_nullable(ty) => "nullable",
        Kind::Struct(_) | Kind::Map(_) | Kind::Opaque => return None,
        Kind::Schema(schema) if schema.get("type").and_then(Json::as_str) == Some("object") => {
            return None;
        }
        Kind::Schema(_) => "a schema without `type: object`",
        kind => describe(kind),
    };
    let error = Code::NotAnObject
        .error(format!("`{key}` must be a plain object"))
        .at(ty.span, format!("this is {misfit}"));
    Some(error.help(format!("make it a field, as in `{key}: {{value: …}}`")))
}

/// The fields of `arguments` or `params`, unless it is a mistake.
pub(super) fn struct_fields<'a>(
    model: &'a Model,
    ty: Option<&'a Type>,
    key: &str,
    found: &mut Vec<Diagnostic>,
) -> Option<&'a [Field]> {
    let Some(ty) = ty else { return Some(&[]) };
    let misfit = match model.resolve(ty) {
        _ if is_broken(model, ty) => return None,
        _ if model.is_nullable(ty) => "nullable",
        Kind::Struct(body) => return Some(&body.fields),
        kind => describe(kind),
    };
    let error = Code::NotAnObject
        .error(format!(
            "`{key}` must be a field map, or the name of a struct"
        ))
        .at(ty.span, format!("this is {misfit}"));
    found.push(error.help(format!("list the fields, as in `{key}: {{id: u64}}`")));
    None
}

fn variables(
    template: &Template,
    fields: &[Field],
    key: &str,
    sources: &Sources,
    found: &mut Vec<Diagnostic>,
) {
    let names = || fields.iter().map(|field| field.name.as_str());
    let declared: HashSet<&str> = names().collect();
    for variable in template
        .variables
        .iter()
        .filter(|name| !declared.contains(name.as_str()))
    {
        let span = first_use(&template.source, variable).map_or(template.span, |start| {
            sources.within(
                template.span,
                &template.source,
                start..start + variable.len(),
            )
        });
        let error = Code::UndeclaredVariable
            .error(format!("`{variable}` is not among the `{key}`"))
            .at(span, "");
        let is_hyphenated =
            |name: &&str| name.contains('-') && name.split('-').any(|part| part == variable);
        found.push(if let Some(name) = names().find(is_hyphenated) {
            error.help(format!(
                "a template reads `{name}` as a subtraction; name it with `_`"
            ))
        } else if let Some(near) = crate::suggest::nearest(variable, names()) {
            error.did_you_mean(variable, near)
        } else {
            error.help(format!("declare it, as in `{key}: {{{variable}: string}}`"))
        });
    }
}

/// Where `variable` first stands as a word inside a tag.
fn first_use(source: &str, variable: &str) -> Option<usize> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut starts = source.match_indices(variable).map(|(start, _)| start);
    starts.find(|&start| {
        let (before, rest) = source.split_at(start);
        let after = rest.strip_prefix(variable).unwrap_or(rest);
        before.rfind('{') > before.rfind('}')
            && !before.ends_with(is_word)
            && !after.starts_with(is_word)
    })
}

fn methods(model: &Model, found: &mut Vec<Diagnostic>) {
    let mut places = HashMap::new();
    for notification in &model.notifications {
        let method = &notification.method;
        let to_client = matches!(notification.direction, Direction::ToClient);
        let is_reserved = RESERVED_METHODS.contains(&method.as_str())
            || ["rpc.", "tools/", "resources/", "prompts/"]
                .iter()
                .any(|start| method.starts_with(start));
        let error = |cause: &str| {
            Code::BadMethod
                .error(format!("the method `{method}` {cause}"))
                .at(method.span, "")
        };
        let error = if is_reserved {
            error("belongs to the protocol")
        } else if method.trim().is_empty() || method.contains(char::is_control) {
            error("is blank or holds a control character")
        } else if let Some(first) = places.insert((method.as_str(), to_client), method.span) {
            error("is used twice").at(first, "first here")
        } else {
            continue;
        };
        found.push(error.help("choose another, such as `method: notifications/my-server/changed`"));
    }
}

/// A named struct may serve several uses, but a field map that nothing completes has no use for `complete`.
fn completions(model: &Model, found: &mut Vec<Diagnostic>) {
    let completed: HashSet<_> = (model.prompts.iter().map(|prompt| &prompt.arguments))
        .chain(model.dynamic_resources().map(|resource| &resource.params))
        .flatten()
        .chain(model.types.iter().map(|named| &named.ty))
        .flat_map(Type::children)
        .map(|ty| ty.id)
        .collect();
    for root in model.roots() {
        root.walk(&mut |ty| {
            if let Some(complete) = &ty.annotations.complete
                && !completed.contains(&ty.id)
            {
                let error = Code::MisplacedKeyword.error("`complete` has no meaning here");
                let help = "it goes on a prompt's argument or a resource's parameter";
                found.push(error.at(complete.span, "").help(help));
            }
        });
    }
}
