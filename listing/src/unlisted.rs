//! The facts of a design that matter to clients, but that its catalog does not show.

use std::collections::HashSet;

use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::{
    ArgumentMode, Content, Direction, ErrorCodes, Json, Output, ResourceOutput, Spanned, Task, Type,
};

use mcp_gen_lowering::definitions::Definitions;
use mcp_gen_lowering::schema::Schemas;
use mcp_gen_lowering::{apis, skills};

use crate::json::object;

/// The kind of output of a request that declares none.
const REPLY: &str = "the API's reply";

/// `tools`, `resources`, `prompts`, `apis`, `skills`, `links` and `forms` by name, the list `notifications`, `config` and `server`;
/// and the whole design as it is `written`.
pub(crate) fn of<'d>(design: &'d Design) -> Json {
    let definitions = Definitions::new(design);
    let schemas = Schemas::new(&definitions).with_aliases();
    let normal = |schema: Option<Json>| {
        let mut schema = schema.unwrap_or(Json::Null);
        crate::schema::dialect::normalize(&mut schema, "");
        schema
    };
    let schema = |ty: Option<&'d Type>| normal(ty.map(|ty| schemas.value(ty)));
    let result = |ty: Option<&'d Type>| normal(ty.map(|ty| schemas.result(ty)));
    let has_aliases = (design.places().iter()).any(|ty| !ty.annotations.aliases.is_empty());
    let subscribable: HashSet<_> = design
        .subscriptions
        .iter()
        .map(|one| *one.resource)
        .collect();
    let tools = design.tools.iter().map(|tool| {
        let kind = match tool.output {
            Output::None if tool.handler.request().is_some() => REPLY,
            Output::None => "nothing",
            Output::Text => "text",
            Output::Content => "content",
            Output::Value(_) => "JSON",
        };
        let facts = [
            ("outputKind", kind.into()),
            ("scopes", texts(&tool.scopes)),
            ("tags", texts(&tool.tags)),
            ("aliases", texts(&tool.aliases)),
            (
                "input",
                normal(has_aliases.then(|| schemas.input(tool.input.as_ref()))),
            ),
            (
                "timeoutMs",
                tool.timeout
                    .map_or(Json::Null, |limit| limit.as_millis().to_string().into()),
            ),
            ("stream", result(tool.stream.as_ref())),
            ("request", apis::tool(design, tool).unwrap_or(Json::Null)),
            ("resultBytes", spelled(tool.result_bytes)),
            ("task", tool.task.map_or(Json::Null, task)),
        ];
        (tool.name.as_str(), object(facts))
    });
    let resources = design
        .resources
        .iter()
        .enumerate()
        .map(|(index, resource)| {
            let dynamic = resource.dynamic();
            let output = dynamic.and_then(|dynamic| match &dynamic.output {
                ResourceOutput::Json(ty) => Some(&**ty),
                _ => None,
            });
            let facts = [
                ("scopes", texts(&resource.scopes)),
                (
                    "params",
                    schema(dynamic.and_then(|dynamic| dynamic.params.as_ref())),
                ),
                ("output", result(output)),
                ("outputKind", content_kind(&resource.content).into()),
                (
                    "list",
                    dynamic.is_some_and(|dynamic| dynamic.list.is_some()).into(),
                ),
                (
                    "request",
                    apis::resource(design, resource).unwrap_or(Json::Null),
                ),
                ("subscribable", subscribable.contains(&index).into()),
            ];
            (resource.name.as_str(), object(facts))
        });
    let prompts = design.prompts.iter().map(|prompt| {
        let facts = [
            ("scopes", texts(&prompt.scopes)),
            ("arguments", schema(prompt.arguments.as_ref())),
        ];
        (prompt.name.as_str(), object(facts))
    });
    let notifications = design.notifications.iter().map(|notification| {
        object([
            ("name", notification.name.as_str().into()),
            ("method", notification.method.as_str().into()),
            (
                "toServer",
                matches!(notification.direction, Direction::ToServer(_)).into(),
            ),
            (
                "payload",
                match notification.direction {
                    Direction::ToServer(_) => schema(notification.payload.as_ref()),
                    Direction::ToClient => result(notification.payload.as_ref()),
                },
            ),
        ])
    });
    let apis = (design.apis.iter()).map(|api| (api.name.as_str(), apis::server(api)));
    let forms = design.types.iter().filter(|named| named.form);
    let forms = forms.map(|named| (named.name.as_str(), schema(Some(&named.ty))));
    let skills = (design.skills.iter()).map(|skill| (skill.name.as_str(), skills::entry(skill)));
    let links = (design.errors.iter())
        .filter_map(|error| Some((error.name.as_str(), error.link.as_deref()?.into())));
    object([
        ("written", design.written()),
        (
            "config",
            schema(design.config.as_ref().map(|config| &config.ty)),
        ),
        ("forms", object(forms)),
        ("apis", object(apis)),
        ("tools", object(tools)),
        ("resources", object(resources)),
        ("prompts", object(prompts)),
        ("skills", object(skills)),
        ("links", object(links)),
        ("notifications", Json::Array(notifications.collect())),
        ("server", server(design)),
    ])
}

fn content_kind(content: &Content) -> &'static str {
    match content {
        Content::Text(_) => "text",
        Content::File(file) if file.text().is_some() => "text",
        Content::File(_) => "bytes",
        Content::Dynamic(dynamic) => match dynamic.output {
            ResourceOutput::Text => "text",
            ResourceOutput::Bytes => "bytes",
            ResourceOutput::Json(_) => "JSON",
            ResourceOutput::Reply => REPLY,
        },
    }
}

fn server(design: &Design) -> Json {
    let settings = &design.server;
    let arguments = match settings.arguments {
        Some(ArgumentMode::Strict) => "strict",
        Some(ArgumentMode::Coerce) | None => "coerce",
        Some(ArgumentMode::Lenient) => "lenient",
    };
    let error_codes = match settings.error_codes {
        Some(ErrorCodes::JsonRpc) | None => "jsonrpc",
        Some(ErrorCodes::Mcp) => "mcp",
    };
    object([
        (
            "path",
            design
                .http
                .as_ref()
                .map_or(Json::Null, |http| http.path.as_str().into()),
        ),
        (
            "protocolVersions",
            settings
                .protocol_versions
                .as_deref()
                .map_or(Json::Null, texts),
        ),
        ("arguments", arguments.into()),
        ("errorCodes", error_codes.into()),
        (
            "discovery",
            if settings.searches { "search" } else { "list" }.into(),
        ),
        ("pinned", texts(&settings.pinned)),
        (
            "schemas",
            settings.schemas.map_or("full", |it| it.as_str()).into(),
        ),
        ("resultBytes", spelled(settings.result_bytes)),
    ])
}

fn spelled(count: Option<usize>) -> Json {
    count.map_or(Json::Null, |count| count.to_string().into())
}

fn task(task: Task) -> Json {
    let ttl = task.ttl.map_or(Json::Null, |ttl| format!("{ttl:?}").into());
    object([("required", Json::Bool(task.required)), ("ttl", ttl)])
}

fn texts(texts: &[Spanned<String>]) -> Json {
    Json::Array(texts.iter().map(|text| text.as_str().into()).collect())
}
