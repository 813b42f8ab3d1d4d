//! What a server lists, in their 2026-07-28 form.

use mcp_gen_dsl::model::{
    Content, Json, Model, Name, Output, Presence, Presentation, Prompt, Resource, ResourceOutput,
    Spanned, Tool, UriPart,
};

use crate::definitions::Definitions;
use crate::json::{Object, Printer};
use crate::schema::{Schemas, argument_description};

/// Makes each entry when it is asked for.
pub type Entries<'a> = Box<dyn Iterator<Item = Json> + 'a>;

/// The text of `catalog.json`.
pub fn file(definitions: &Definitions<'_>, header: &str) -> String {
    let (model, schemas) = (definitions.model, Schemas::new(definitions));
    let mut printer = Printer::default();
    printer.member("$comment", &header.into());
    printer.member("serverInfo", &server_info(model));
    if let Some(instructions) = text(&model.instructions) {
        printer.member("instructions", &instructions.into());
    }
    for (key, list) in lists(model, &schemas) {
        printer.list(key, list);
    }
    if !model.skills.is_empty() {
        printer.list("skills", model.skills.iter().map(crate::skills::entry));
    }
    let forms = model.types.iter().filter(|named| named.form);
    let forms: Vec<_> = forms
        .map(|named| (named.name.value.clone(), schemas.form(&named.ty)))
        .collect();
    if !forms.is_empty() {
        printer.member("forms", &Json::Object(forms));
    }
    // The server finds a variable's field by the name that the design gives it.
    let renamed: Vec<_> = (model.resources.iter())
        .filter(|one| one.uri.published() != one.uri.source)
        .map(|one| (one.name.value.clone(), one.uri.source.as_str().into()))
        .collect();
    if !renamed.is_empty() {
        printer.member("designedUris", &Json::Object(renamed));
    }
    if let Some(config) = crate::config::section(model) {
        printer.member("config", &config);
    }
    if let Some(apis) = crate::apis::section(model) {
        printer.member("apis", &apis);
    }
    printer.finish() + "\n"
}

/// `tools`, `resources`, `resourceTemplates` and `prompts`.
pub fn lists<'a, 'd>(
    model: &'d Model,
    schemas: &'a Schemas<'_, 'd>,
) -> [(&'static str, Entries<'a>); 4] {
    let tools = model.tools.iter().map(|one| tool(schemas, one));
    let listed = (model.resources.iter())
        .filter_map(move |one| Some(resource(one, "uri", &listed_uri(model, one)?)));
    let templates = (model.resources.iter())
        .filter(|one| one.uri.is_template())
        .map(|one| resource(one, "uriTemplate", &one.uri.published()));
    let prompts = model.prompts.iter().map(move |one| prompt(model, one));
    [
        ("tools", Box::new(tools)),
        ("resources", Box::new(listed)),
        ("resourceTemplates", Box::new(templates)),
        ("prompts", Box::new(prompts)),
    ]
}

fn server_info(model: &Model) -> Json {
    let details = Object::default().with("version", model.version.as_str());
    entry(
        &model.name,
        &model.presentation,
        details.with_some("websiteUrl", text(&model.website_url)),
    )
}

fn tool<'d>(schemas: &Schemas<'_, 'd>, tool: &'d Tool) -> Json {
    let output = match (&tool.output, &tool.stream) {
        (Output::Value(ty), _) => Some(schemas.output(ty)),
        (Output::None, Some(item)) => Some(schemas.items(item)),
        _ => None,
    };
    let hints = Object::default()
        .with_some("readOnlyHint", tool.hints.read_only)
        .with_some("destructiveHint", tool.hints.destructive)
        .with_some("idempotentHint", tool.hints.idempotent)
        .with_some("openWorldHint", tool.hints.open_world);
    let details = Object::default()
        .with("inputSchema", schemas.input(tool.input.as_ref()))
        .with_some("outputSchema", output)
        .with_some("annotations", Some(hints).filter(|hints| !hints.is_empty()));
    entry(&tool.name, &tool.presentation, details)
}

fn resource(resource: &Resource, key: &str, uri: &str) -> Json {
    let details = Object::default()
        .with(key, uri)
        .with_some("mimeType", mime_type(resource));
    entry(&resource.name, &resource.presentation, details)
}

/// Absent where only a reply will tell.
pub fn mime_type(resource: &Resource) -> Option<&str> {
    const TEXT: &str = "text/plain";
    const BYTES: &str = "application/octet-stream";
    let usual = match &resource.content {
        Content::Text(_) => Some(TEXT),
        Content::File(file) => Some(file.text().map_or(BYTES, |_| TEXT)),
        Content::Dynamic(dynamic) => match dynamic.output {
            ResourceOutput::Text => Some(TEXT),
            ResourceOutput::Bytes => Some(BYTES),
            ResourceOutput::Json(_) => Some("application/json"),
            ResourceOutput::Reply => None,
        },
    };
    resource.mime_type.as_deref().or(usual)
}

/// The URI that is left when every variable is absent, if they all may be.
fn listed_uri(model: &Model, resource: &Resource) -> Option<String> {
    let mut fields = resource
        .params()
        .into_iter()
        .flat_map(|ty| model.fields(ty));
    let is_bare = resource
        .uri
        .variables()
        .all(|(operator, _)| operator.is_query())
        && fields.all(|field| field.presence != Presence::Required);
    let literals = resource.uri.parts.iter().filter_map(|part| match part {
        UriPart::Literal(text) => Some(text.as_str()),
        UriPart::Expression(..) => None,
    });
    is_bare.then(|| literals.collect())
}

fn prompt(model: &Model, prompt: &Prompt) -> Json {
    let fields = prompt.arguments.iter().flat_map(|ty| model.fields(ty));
    let arguments = fields.map(|field| {
        let argument = Object::default()
            .with("name", field.name.as_str())
            .with_some(
                "title",
                model
                    .layers(&field.ty)
                    .find_map(|layer| text(&layer.annotations.title)),
            )
            .with_some(
                "description",
                argument_description(model, &field.ty, "A JSON array."),
            )
            .with("required", field.presence == Presence::Required);
        argument.into()
    });
    let details = Object::default().with_some("arguments", array(arguments.collect()));
    entry(&prompt.name, &prompt.presentation, details)
}

fn entry(name: &Name, presentation: &Presentation, details: Object) -> Json {
    let entry = Object::default()
        .with("name", name.as_str())
        .with_some("title", text(&presentation.title))
        .with_some("description", description(presentation))
        .merged(details)
        .with_some("icons", array(presentation.icons.clone()))
        .with_some("_meta", presentation.meta.clone());
    entry.into()
}

/// MCP has no mark for an operation that is deprecated, and a model reads nothing but the description.
fn description(presentation: &Presentation) -> Option<String> {
    let notice = presentation.deprecated.as_ref().map(|advice| {
        match Vec::from_iter(advice.split_whitespace()).join(" ") {
            advice if advice.is_empty() => "Deprecated.".to_owned(),
            advice => format!("Deprecated: {advice}"),
        }
    });
    let written = text(&presentation.description).map(str::to_owned);
    (notice.into_iter().chain(written)).reduce(|notice, written| format!("{notice}\n\n{written}"))
}

/// A published description's notice that its operation is deprecated, and the rest of it.
pub fn split_deprecation(description: &str) -> (Option<&str>, &str) {
    let (first, rest) = description.split_once("\n\n").unwrap_or((description, ""));
    match first == "Deprecated." || first.starts_with("Deprecated: ") {
        true => (Some(first), rest),
        false => (None, description),
    }
}

fn text(text: &Option<Spanned<String>>) -> Option<&str> {
    text.as_ref().map(|text| text.as_str())
}

fn array(items: Vec<Json>) -> Option<Json> {
    (!items.is_empty()).then_some(Json::Array(items))
}
