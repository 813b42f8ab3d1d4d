//! The key `apis` of `catalog.json`: the APIs, and the request of each operation that is one.

use mcp_gen_dsl::model::{
    Api, Credential, Endpoint, Failure, FailureKind, Filename, JobResult, JobSource, JobTotal,
    Json, Location, Model, Name, Next, NextSource, OAuthClient, Output, Parameter, Poll, Request,
    Resource, ResourceOutput, Secret, Setting, TemplateForm, TemplatePart, Tool,
};

use crate::json::Object;

/// Absent for a design with no `apis`.
pub fn section(model: &Model) -> Option<Json> {
    let servers = (model.apis.iter()).map(|api| (&api.name, Some(server(api))));
    let tools = (model.tools.iter()).map(|one| (&one.name, tool(model, one)));
    let resources = (model.resources.iter()).map(|one| (&one.name, resource(model, one)));
    let section = Object::default()
        .with("servers", members(servers)?)
        .with_some("errors", items(model.errors.iter().filter_map(error)))
        .with_some("tools", members(tools))
        .with_some("resources", members(resources));
    Some(section.into())
}

/// Its request, if it is one.
pub fn tool(model: &Model, tool: &Tool) -> Option<Json> {
    let reply = match tool.output {
        Output::None => None,
        Output::Text => Some("text"),
        Output::Content => Some("content"),
        Output::Value(_) => Some("json"),
    };
    Some(entry(model, tool.endpoint()?, reply))
}

/// Its request, if it is one.
pub fn resource(model: &Model, resource: &Resource) -> Option<Json> {
    let reply = match resource.dynamic()?.output {
        ResourceOutput::Reply => None,
        ResourceOutput::Text => Some("text"),
        ResourceOutput::Bytes => Some("bytes"),
        ResourceOutput::Json(_) => Some("json"),
    };
    Some(entry(model, resource.endpoint()?, reply))
}

pub fn server(api: &Api) -> Json {
    let header =
        |(name, value): &(Name, _)| Json::Array(vec![name.as_str().into(), setting(value)]);
    let millis = api
        .timeout
        .and_then(|timeout| i128::try_from(timeout.as_millis()).ok());
    Object::default()
        .with_some("url", api.url.as_ref().map(|url| url.as_str()))
        .with_some(
            "url",
            api.url_setting
                .clone()
                .map(|name| secret(&Secret::Config(name))),
        )
        .with_some("auth", items(api.auth.iter().map(credential)))
        .with_some("headers", items(api.headers.iter().map(header)))
        .with_some("timeoutMs", millis)
        .with_some("retries", api.retries.map(i128::from))
        .with_some("replyBytes", api.reply_bytes.map(i128::from))
        .with_some("roots", items(api.roots.iter().map(String::as_str)))
        .into()
}

fn credential(given: &Credential) -> Json {
    let details = Object::default();
    let (kind, details) = match given {
        Credential::Hook => return "hook".into(),
        Credential::None => return "none".into(),
        Credential::Bearer(token) => ("bearer", secret(token)),
        Credential::Basic { user, password } => {
            let details = details.with("user", setting(user));
            (
                "basic",
                details
                    .with_some("password", password.as_ref().map(secret))
                    .into(),
            )
        }
        Credential::ApiKey {
            location,
            name,
            value,
            prefix,
        } => {
            let details = details
                .with("in", location.as_str())
                .with("name", name.as_str());
            let details = details.with("value", secret(value));
            (
                "apiKey",
                details.with_some("prefix", prefix.as_deref()).into(),
            )
        }
        Credential::ClientCredentials(client) => ("clientCredentials", oauth_client(client)),
        Credential::TokenExchange(client) => ("tokenExchange", oauth_client(client)),
        Credential::All(each) => ("all", Json::Array(each.iter().map(credential).collect())),
    };
    Object::default().with(kind, details).into()
}

fn oauth_client(client: &OAuthClient) -> Json {
    Object::default()
        .with("tokenUrl", client.token_url.as_str())
        .with("clientId", setting(&client.client_id))
        .with("clientSecret", secret(&client.client_secret))
        .with_some("scopes", items(client.scopes.iter().map(String::as_str)))
        .with_some("audience", client.audience.as_deref())
        .with_some("resource", client.resource.as_deref())
        .with_some("clientAuth", client.client_auth)
        .into()
}

fn setting(setting: &Setting) -> Json {
    match setting {
        Setting::Text(text) => text.as_str().into(),
        Setting::Secret(source) => secret(source),
    }
}

fn secret(secret: &Secret) -> Json {
    let (key, name) = match secret {
        Secret::Env(name) => ("env", name),
        Secret::File(path) => ("file", path),
        Secret::Config(name) => ("config", name),
    };
    Object::default().with(key, name.as_str()).into()
}

fn error(failure: &Failure) -> Option<Json> {
    let replies = failure.replies.as_ref()?;
    let kind = match failure.kind {
        FailureKind::Failed => "failed",
        FailureKind::Invalid => "invalid",
        FailureKind::NotFound => "notFound",
    };
    let part = |part: &TemplatePart| match part {
        TemplatePart::Text(text) => Json::from(text.as_str()),
        TemplatePart::Hole(name) => Object::default().with("hole", name.as_str()).into(),
    };
    let message = match &failure.message.form {
        TemplateForm::Holes(parts) => parts.iter().map(part).collect(),
        TemplateForm::Plain | TemplateForm::Jinja => vec![failure.message.source.as_str().into()],
    };
    let statuses = replies
        .statuses
        .iter()
        .map(|status| i128::from(status.value));
    let link = failure.link.as_deref().map(|url| {
        let link = Object::default().with("name", failure.name.as_str());
        link.with("url", url)
    });
    let error = Object::default()
        .with("status", items(statuses)?)
        .with("kind", kind)
        .with("message", Json::Array(message))
        .with_some("link", link)
        .with_some("api", replies.api.as_ref().map(|name| name.as_str()))
        .with_some(
            "operations",
            items(replies.operations.iter().map(|name| name.as_str())),
        );
    Some(error.into())
}

fn entry(model: &Model, endpoint: Endpoint<'_>, reply: Option<&str>) -> Json {
    let request = endpoint.request;
    let binding = model.bind(request, endpoint.input);
    let fields = binding.parameters.iter().map(|one| field(request, one));
    let fixed = request.fixed.iter().map(|fixed| {
        Object::default()
            .with("in", fixed.location.as_str())
            .with("name", fixed.name.as_str())
            .with("value", fixed.value.clone())
    });
    Object::default()
        .with("api", request.api.as_str())
        .with("method", request.method.as_str())
        .with("path", request.path.as_str())
        .with_some("fields", items(fields))
        .with_some("rest", binding.rest.map(Location::as_str))
        .with_some("fixed", items(fixed))
        .with_some("body", binding.body.map(|body| body.as_str()))
        .with_some("accept", request.accept.as_deref())
        .with_some("reply", reply)
        .with_some("select", request.select.as_ref().map(|one| one.as_str()))
        .with_some("next", request.next.as_deref().map(next))
        .with_some("poll", request.poll.as_deref().map(poll))
        .into()
}

fn field(request: &Request, parameter: &Parameter<'_>) -> Object {
    let (key, placement) = (parameter.field.name.as_str(), parameter.placement);
    // A path cannot go without its variable.
    let is_default_sent = parameter.location == Location::Path
        || placement.send_default.unwrap_or(!request.omits_defaults);
    let field = Object::default()
        .with("field", key)
        .with("in", parameter.location.as_str())
        .with_some(
            "name",
            Some(parameter.name.as_str()).filter(|name| *name != key),
        )
        .with_some("style", placement.style.map(|style| style.as_str()))
        .with_some("explode", placement.explode.map(|explode| explode.value))
        .with_some("whole", parameter.whole.then_some(true))
        .with_some("file", parameter.file.then_some(true))
        .with_some(
            "contentType",
            placement.content_type.as_ref().map(|one| one.as_str()),
        )
        .with_some("omitDefault", (!is_default_sent).then_some(true));
    match placement.filename.as_deref() {
        Some(Filename::Fixed(name)) => field.with("filename", name.as_str()),
        Some(Filename::Field(name)) => field.with("filenameField", name.as_str()),
        None => field,
    }
}

fn next(next: &Next) -> Object {
    let (key, place) = match &next.source {
        NextSource::Pointer(pointer) => ("pointer", pointer),
        NextSource::Header(name) => ("header", name),
    };
    let field = next.field.as_ref().map(|name| name.as_str());
    Object::default()
        .with(key, place.as_str())
        .with_some("field", field)
}

fn poll(poll: &Poll) -> Object {
    let one = |key, text: &str| Object::default().with(key, text);
    let source = match &poll.source {
        Some(JobSource::Pointer(pointer)) => one("pointer", pointer),
        Some(JobSource::Header(name)) => one("header", name),
        None => Object::default(),
    };
    let total = poll.total.as_ref().map(|total| match total {
        JobTotal::Fixed(total) => Json::from(i128::from(*total)),
        JobTotal::Pointer(pointer) => pointer.as_str().into(),
    });
    let result = poll.result.as_ref().map(|result| match result {
        JobResult::Pointer(pointer) => one("pointer", pointer),
        JobResult::Route(route) => one("path", route.path.as_deref().unwrap_or_default()),
    });
    let cancel = (poll.cancel.as_ref())
        .map(|route| one("method", &route.method).with_some("path", route.path.as_deref()));
    let millis = (poll.every).and_then(|every| i128::try_from(every.as_millis()).ok());
    source
        .with_some(
            "path",
            poll.route.as_ref().and_then(|it| it.path.as_deref()),
        )
        .with_some("status", poll.status.as_deref())
        .with_some("done", items(poll.done.iter().map(String::as_str)))
        .with_some("failed", items(poll.failed.iter().map(String::as_str)))
        .with_some("progress", poll.progress.as_deref())
        .with_some("total", total)
        .with_some("message", poll.message.as_deref())
        .with_some("everyMs", millis)
        .with_some("result", result)
        .with_some("cancel", cancel)
}

/// An array, unless it would be empty.
fn items(each: impl Iterator<Item = impl Into<Json>>) -> Option<Json> {
    let all: Vec<Json> = each.map(Into::into).collect();
    (!all.is_empty()).then_some(Json::Array(all))
}

/// An object, unless it would be empty.
fn members<'a>(each: impl Iterator<Item = (&'a Name, Option<Json>)>) -> Option<Json> {
    let present = each.filter_map(|(name, value)| value.map(|value| (name.value.clone(), value)));
    let all: Vec<_> = present.collect();
    (!all.is_empty()).then_some(Json::Object(all))
}
