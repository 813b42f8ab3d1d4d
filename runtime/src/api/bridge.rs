//! The method of a `request` tool or resource: its arguments to a request, and the reply to its output.

use std::borrow::Cow;
use std::sync::Arc;

use http::Method;

use super::body::is_json;
use super::compact::trimmed;
use super::description::{Expected, Parameter, Route};
use super::digits::{self, Defaults};
use super::error::misread;
use super::exchange::{Lookup, Upstream};
use super::job::Job;
use super::outgoing::{Outgoing, Template};
use super::paging;
use super::reply::Reply;
use super::styles::Argument;
use crate::protocol::{Content, JsonText, ResourceContents};
use crate::server::{Context, Handler, Output};
use crate::value::{DEFAULT_NESTING, Node, Violations, check_reply};

pub(super) fn handler(route: Route, method: Method, lookup: Lookup) -> Handler {
    let (template, route) = (template(&route, method), Arc::new(route));
    Handler::untyped(move |context, input| {
        let request = fill(&route, &template, context, input.plain())?;
        let needs_arguments = route.poll.is_some()
            || lookup(context, &route.api).is_ok_and(Upstream::quotes_arguments);
        let arguments = needs_arguments.then(|| digits::to_json(&input, None, Defaults::Kept));
        let (route, context) = (Arc::clone(&route), context.clone());
        Ok(Box::pin(async move {
            let upstream = lookup(&context, &route.api)?;
            let arguments = JsonText(arguments.as_deref().unwrap_or("{}"));
            let reply = match &route.poll {
                None => upstream.send(&context, &request, arguments).await?,
                Some(poll) => {
                    let job = Job {
                        context: &context,
                        lookup,
                        route: &route,
                        poll,
                        request: &request,
                        arguments,
                    };
                    // Boxed, so that a request without a job does not carry its state.
                    Box::pin(job.run()).await?
                }
            };
            let has_json = route.reply == Expected::Json
                || route.select.is_some()
                || route
                    .next
                    .as_ref()
                    .is_some_and(|next| next.pointer.is_some())
                || matches!(route.reply, Expected::Auto | Expected::Content)
                    && reply.media_type().is_none_or(|it| is_json(&it));
            let json = has_json.then(|| reply.json_text());
            let whole = json.as_ref().and_then(|json| json.as_deref().ok());
            let input = context.operation().input;
            let note = paging::note(&route, input, &request.query, &reply, whole.map(JsonText));
            let output = output(&route, &context, &reply, json);
            let output = output.map_err(|fault| misread(&context, &reply, fault))?;
            Ok(output.with_note(note.filter(|_| !context.is_read_of_resource())))
        }))
    })
}

/// Refuses the arguments that the request could not carry, and leaves the others to `mock`.
pub(super) fn mocked(route: Route, method: Method, mock: Handler) -> Handler {
    let template = template(&route, method);
    Handler::untyped(move |context, input| {
        fill(&route, &template, context, input.plain())?;
        mock.start(context, input)
    })
}

fn template(route: &Route, method: Method) -> Template {
    let accept = route.accept.as_deref().unwrap_or(match route.reply {
        Expected::Json => "application/json",
        Expected::Auto | Expected::Content => "application/json, */*;q=0.8",
        Expected::Text | Expected::Bytes => "*/*",
    });
    let declared = route.fixed.iter().chain(&route.fields);
    Template::new(method, &route.path, route.body.as_deref(), accept, declared)
}

fn fill(
    route: &Route,
    template: &Template,
    context: &Context,
    input: &Node<'_>,
) -> Result<Outgoing, Violations> {
    let source = digits::has_float(input).then(|| context.arguments_text());
    let source = source.flatten();
    let json_of = |key: &str, value, defaults| {
        let source = source.filter(|_| digits::has_float(value));
        digits::to_json(value, source.and_then(|source| source.get(key)), defaults)
    };
    let mut values = Vec::new();
    for parameter in &route.fixed {
        let json = parameter.value.as_ref().map_or("null", |json| json.get());
        values.push((parameter, json.to_owned()));
    }
    for parameter in &route.fields {
        let defaults = match parameter.omit_default {
            true => Defaults::Omitted,
            false => Defaults::Kept,
        };
        let member = input.members().iter().find(|it| it.key == parameter.field);
        if let Some(member) = member.filter(|it| !(it.defaulted && parameter.omit_default)) {
            values.push((parameter, json_of(&member.key, &member.value, defaults)));
        }
    }

    let mut rest = Vec::new();
    if let Some(place) = route.rest {
        let shape = context.operation().input;
        let is_declared = |key: &str| {
            shape.field(key).is_some()
                || (route.fixed.iter().chain(&route.fields))
                    .any(|it| it.field == key || it.place == place && it.name() == key)
        };
        let all = digits::to_json(input, source, Defaults::Kept);
        let others = JsonText(&all)
            .members()
            .filter(|(key, _)| !is_declared(key));
        rest.extend(others.map(|(key, json)| (Parameter::new(place, &key), json.0.to_owned())));
    }

    let values = values.iter().map(|(parameter, json)| (*parameter, json));
    let values = values.chain(rest.iter().map(|(parameter, json)| (parameter, json)));
    let arguments = values.map(|(parameter, json)| Argument {
        parameter,
        json: JsonText(json),
        filename: (parameter.filename_field.as_ref())
            .and_then(|key| input.get(key)?.plain().as_str()),
    });
    template.fill(&arguments.collect::<Vec<_>>())
}

/// The error completes "the reply …".
fn output(
    route: &Route,
    context: &Context,
    reply: &Reply,
    json: Option<serde_json::Result<Cow<'_, str>>>,
) -> Result<Output, String> {
    let is_resource = context.is_read_of_resource();
    let needs_json = route.reply == Expected::Json || route.select.is_some();
    let json = match json {
        _ if route.reply == Expected::Bytes => return Ok(Output::Bytes(reply.bytes())),
        _ if reply.is_empty() && route.reply != Expected::Json => None,
        Some(Ok(json)) if needs_json || route.reply != Expected::Text => Some(json),
        Some(Err(error)) if needs_json || reply.media_type().is_some_and(|it| is_json(&it)) => {
            return Err(format!("is not JSON: {error}"));
        }
        _ => None,
    };
    let json = match (&json, &route.select) {
        (Some(whole), Some(pointer)) => match JsonText(whole).pointer(pointer) {
            Some(part) => Some(part.0.into()),
            None => return Err(format!("has nothing at {pointer}")),
        },
        _ => json,
    };
    Ok(match (route.reply, json) {
        (Expected::Json, Some(json)) => match fitted(context, json) {
            Ok(json) => Output::Json(json),
            Err(_) if reply.is_empty() => return Err("is empty".to_owned()),
            Err(faults) => return Err(format!("does not fit the declared output: {faults}")),
        },
        (Expected::Text, Some(json)) => Output::Text(JsonText(&json).to_text().into_owned()),
        (Expected::Text, None) => Output::Text(reply.text()),
        (Expected::Content, Some(json)) => Output::Content(vec![Content::text(json)]),
        (_, json) if is_resource => Output::Content(vec![Content::embedded(contents(
            reply,
            json.map(Cow::into_owned),
        ))]),
        (_, Some(json)) => Output::Json(json.into_owned()),
        (_, None) => Output::Content(vec![block(route, context, reply)]),
    })
}

/// With the reply's own media type. The read gives them their URI.
fn contents(reply: &Reply, json: Option<String>) -> ResourceContents {
    let mut contents = match json {
        Some(json) => return ResourceContents::text("", json).with_mime_type("application/json"),
        None if is_text(reply) => ResourceContents::text("", reply.text()),
        None => ResourceContents::blob("", reply.bytes()),
    };
    contents.mime_type = reply.media_type().map(Cow::into_owned);
    contents
}

/// The declared fields, checked.
fn fitted(context: &Context, json: Cow<'_, str>) -> Result<String, Violations> {
    let Some(output) = &context.operation().output else {
        return Ok(json.into_owned());
    };
    let unreadable = |reason| Violations::one(String::new(), "type", reason);
    let mut node = Node::parse(&json, DEFAULT_NESTING)
        .map_err(|error| unreadable(format!("cannot be read: {error}")))?;
    if !check_reply(output.shape, &mut node)? {
        return Ok(json.into_owned());
    }
    let kept = trimmed(&json, &node).map(Cow::into_owned);
    kept.ok_or_else(|| unreadable("cannot be trimmed".to_owned()))
}

fn is_text(reply: &Reply) -> bool {
    const ENDINGS: [&str; 8] = [
        "/xml",
        "+xml",
        "yaml",
        "ndjson",
        "jsonl",
        "javascript",
        "urlencoded",
        "/sql",
    ];
    match reply.media_type() {
        Some(it) => it.starts_with("text/") || ENDINGS.iter().any(|ending| it.ends_with(ending)),
        None => reply.is_utf8_text(),
    }
}

fn block(route: &Route, context: &Context, reply: &Reply) -> Content {
    let media_type = reply.media_type();
    let media_type = media_type.as_deref().unwrap_or("application/octet-stream");
    if reply.is_empty() {
        let location = reply.header("location");
        let location = location.map_or(String::new(), |it| format!(" Its Location is {it}"));
        Content::text(format!("The API answered {}.{location}", reply.status()))
    } else if is_text(reply) {
        Content::text(reply.text())
    } else if media_type.starts_with("image/") {
        Content::image(reply.bytes(), media_type)
    } else if media_type.starts_with("audio/") {
        Content::audio(reply.bytes(), media_type)
    } else {
        let uri = format!("api://{}/{}", route.api, context.operation().name());
        Content::embedded(ResourceContents::blob(uri, reply.bytes()).with_mime_type(media_type))
    }
}
