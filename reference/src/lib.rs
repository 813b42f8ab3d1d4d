//! A design as a Markdown reference for those who call its server.
//!
//! This crate is a part of the `mcp-gen` command, and has no API of its own. Its items can change in any release.

#![doc(hidden)]

mod apis;
mod example;
mod markdown;
mod shape;
mod views;

use std::collections::HashMap;
use std::fmt;

use mcp_gen_codegen::Catalog;
use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::{
    Api, ConfigEntry, Direction, Extension, Failure, FailureKind, Handler, Json, Notification,
    Output, Presentation, Prompt, Resource, ResourceOutput, SchemaSubset, Skill, Spanned,
    Subscription, Tool,
};

use crate::example::Examples;
use crate::markdown::{anchor, code, paragraphs, text};
use crate::shape::{Shape, Shapes, link};

/// With more errors than this, an operation that may give any links to them as one.
const MOST_LINKED: usize = 20;

const REPLY: &str = "whatever the API replies";

/// Every operation of `design` with its fields, constraints, errors and an example, and then its types and errors.
pub fn reference(design: &Design) -> String {
    let catalog = Catalog::new(design);
    let mut subscriptions = HashMap::<_, Vec<_>>::new();
    for one in &design.subscriptions {
        subscriptions.entry(*one.resource).or_default().push(one);
    }
    let page = Page {
        design,
        shapes: Shapes { design },
        examples: Examples::new(design),
        listed: listed(&catalog),
        subscriptions,
    };
    let types = design.types.iter().map(|named| {
        let said = &named.ty.annotations;
        let description = said
            .description
            .as_ref()
            .map(|description| description.as_str());
        Entry::new("Type", &named.name, description).part("Value", page.shapes.of(&named.ty))
    });
    let settings = design.settings().iter().zip(design.setting_fields());
    let settings = settings.map(|(entry, field)| setting_entry(entry, page.shapes.of(&field.ty)));
    let sections: [(&str, Vec<Entry>); _] = [
        (
            "Tools",
            design.tools.iter().map(|tool| page.tool(tool)).collect(),
        ),
        (
            "Resources",
            design
                .resources
                .iter()
                .enumerate()
                .filter(|(_, resource)| resource.extension != Some(Extension::Skills))
                .map(|(index, resource)| page.resource(index, resource))
                .collect(),
        ),
        (
            "Prompts",
            design
                .prompts
                .iter()
                .map(|prompt| page.prompt(prompt))
                .collect(),
        ),
        ("Skills", design.skills.iter().map(skill_entry).collect()),
        (
            "Notifications",
            design
                .notifications
                .iter()
                .map(|one| page.notification(one))
                .collect(),
        ),
        ("Settings", settings.collect()),
        ("APIs", design.apis.iter().map(api_entry).collect()),
        ("Types", types.collect()),
        (
            "Errors",
            design
                .errors
                .iter()
                .map(|failure| page.failure(failure))
                .collect(),
        ),
    ];
    let sections: Vec<_> = sections
        .into_iter()
        .filter(|(_, entries)| !entries.is_empty())
        .collect();
    let mut markdown = introduction(design) + "\n";
    for (heading, entries) in &sections {
        let link = |entry: &Entry| format!("[{}](#{})", entry.name, entry.anchor);
        let links: Vec<_> = entries.iter().map(link).collect();
        markdown += &format!("- **{heading}:** {}\n", links.join(", "));
    }
    for (heading, entries) in &sections {
        markdown += &format!("\n## {heading}\n");
        markdown.extend(entries.iter().map(Entry::to_string));
    }
    markdown
}

fn introduction(design: &Design) -> String {
    let presentation = &design.presentation;
    let title = text(presentation.title.as_ref().unwrap_or(&design.name));
    let (name, version) = (code(&design.name), code(&design.version));
    let http =
        (design.http.as_ref()).map(|http| format!(", and over HTTP at {}", code(&http.path)));
    let mut markdown = format!(
        "# {title}\n\nThe MCP server {name}, version {version}. It serves on stdio{}.\n\
         This page is the output of `mcp-gen docs`; edit the design to change it.\n",
        http.unwrap_or_default()
    );
    if design.server.searches {
        let pinned = design
            .server
            .pinned
            .iter()
            .map(|name| format!(", {}", code(name)));
        markdown += &format!(
            "\nIt lists only `search_tools`, `call_tool`, `call_read_only_tool`{}. Every tool below can be found by the first, and called by its name.\n",
            String::from_iter(pinned)
        );
    }
    match design.server.schemas {
        Some(SchemaSubset::Strict) => {
            markdown += "\nIts input schemas are published for OpenAI's strict mode, in which `null` leaves an optional field out.\n"
        }
        Some(SchemaSubset::Gemini) => {
            markdown += "\nIts input schemas are published in the subset that Gemini accepts.\n"
        }
        None => {}
    }
    for (heading, prose) in [
        ("", &presentation.description),
        ("**Instructions for models**\n\n", &design.instructions),
    ] {
        let prose = prose.as_ref().map(|prose| paragraphs(prose));
        if let Some(prose) = prose.filter(|prose| !prose.is_empty()) {
            markdown += &format!("\n{heading}{prose}\n");
        }
    }
    markdown
}

fn setting_entry(setting: &ConfigEntry, shape: Shape) -> Entry {
    let flag = code(&setting.flag);
    let files = setting
        .file_variable()
        .map(|name| format!("{flag} or {}", code(&name)));
    Entry::new("Setting", &setting.name, setting.description.as_deref())
        .fact("Flag", (!setting.is_secret).then_some(flag))
        .fact("Variable", [code(&setting.variable)])
        .fact("Or in a file, named by", files)
        .fact("Required", setting.is_required.then(|| "yes".to_owned()))
        .fact("Default", setting.default.as_deref().map(code))
        .part("Value", shape)
}

fn api_entry(api: &Api) -> Entry {
    let given = match &api.url_setting {
        Some(name) => format!("the setting {}", link("setting", name)),
        None => "given by `--api`".to_owned(),
    };
    let description = api.description.as_ref().map(|text| text.as_str());
    Entry::new("API", &api.name, description)
        .fact("URL", [api.url.as_ref().map_or(given, |url| code(url))])
        .fact("Credentials", apis::credentials(&api.auth))
        .fact("Headers", api.headers.iter().map(apis::header))
}

fn skill_entry(skill: &Skill) -> Entry {
    Entry::new("Skill", &skill.name, Some(&skill.description))
        .fact("Files", skill.files.iter().map(|(uri, _)| code(uri)))
}

/// One heading and what is under it. Every text in here is Markdown already.
#[derive(Default)]
struct Entry {
    kind: &'static str,
    name: String,
    anchor: String,
    description: String,
    facts: Vec<(&'static str, String)>,
    parts: Vec<(&'static str, Shape)>,
    example: Option<String>,
    lacks_example: bool,
}

impl Entry {
    fn new(kind: &'static str, name: &str, description: Option<&str>) -> Self {
        Self {
            kind,
            name: code(name),
            anchor: anchor(&format!("{kind} {name}")),
            description: paragraphs(description.unwrap_or_default()),
            ..Self::default()
        }
    }

    fn presented(kind: &'static str, name: &str, shown: &Presentation) -> Self {
        let description = shown
            .description
            .as_ref()
            .map(|description| description.as_str());
        Self::new(kind, name, description)
            .fact("Title", shown.title.iter().map(|title| text(title)))
            .fact(
                "Deprecated",
                shown.deprecated.iter().map(|advice| match advice.trim() {
                    "" => "yes".to_owned(),
                    advice => text(advice),
                }),
            )
    }

    /// Adds a line, unless it has no values.
    fn fact(mut self, label: &'static str, values: impl IntoIterator<Item = String>) -> Self {
        let values: Vec<_> = values.into_iter().collect();
        self.facts
            .extend((!values.is_empty()).then(|| (label, values.join(", "))));
        self
    }

    fn part(mut self, label: &'static str, shape: impl Into<Option<Shape>>) -> Self {
        self.parts.extend(shape.into().map(|shape| (label, shape)));
        self
    }

    fn example(self, example: Option<String>) -> Self {
        Self {
            lacks_example: example.is_none(),
            example,
            ..self
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n### {} {}", self.kind, self.name)?;
        if !self.description.is_empty() {
            writeln!(f, "\n{}", self.description)?;
        }
        if !self.facts.is_empty() {
            writeln!(f)?;
        }
        for (label, value) in &self.facts {
            writeln!(f, "* {label}: {value}")?;
        }
        for (label, shape) in &self.parts {
            write!(f, "\n**{label}:** {shape}")?;
        }
        match &self.example {
            Some(example) => writeln!(f, "\n```json\n{example}\n```"),
            None if self.lacks_example => f.write_str(
                "\nNo example could be derived. Add `examples` to the fields in the design, \
                 or see the server's `--catalog`.\n",
            ),
            None => Ok(()),
        }
    }
}

struct Page<'d> {
    design: &'d Design,
    shapes: Shapes<'d>,
    examples: Examples,
    /// The entries of the catalog, by list and name.
    listed: HashMap<(&'d str, &'d str), &'d Json>,
    /// By the place of their resource.
    subscriptions: HashMap<usize, Vec<&'d Subscription>>,
}

impl Page<'_> {
    fn tool(&self, tool: &Tool) -> Entry {
        let hints = [
            (tool.hints.read_only, "read-only", "not read-only"),
            (tool.hints.destructive, "destructive", "not destructive"),
            (tool.hints.idempotent, "idempotent", "not idempotent"),
            (tool.hints.open_world, "open world", "closed world"),
        ];
        let hints = hints
            .into_iter()
            .filter_map(|(hint, yes, no)| Some(if hint? { yes } else { no }.to_owned()));
        let output = match (&tool.output, &tool.stream) {
            (Output::None, None) if tool.handler.request().is_some() => words(REPLY),
            (Output::None, None) => words("nothing"),
            (Output::None, Some(_)) => words("every item, as `{\"items\": […]}`"),
            (Output::Text, _) => words("text"),
            (Output::Content, _) => words("content blocks"),
            (Output::Value(ty), _) => {
                let mut shape = self.shapes.of(ty);
                let properties = self
                    .listed
                    .get(&("tools", tool.name.as_str()))
                    .and_then(|listed| listed.get("outputSchema")?.get("properties"));
                let is_own_field = self
                    .design
                    .fields(ty)
                    .iter()
                    .any(|field| *field.name == "result")
                    && !self.design.is_nullable(ty);
                if properties.is_some_and(|properties| properties.get("result").is_some())
                    && !is_own_field
                {
                    shape.summary += ", as `{\"result\": …}`";
                }
                shape
            }
        };
        Entry::presented("Tool", &tool.name, &tool.presentation)
            .fact("Request", tool.handler.request().map(apis::route))
            .fact("Job", tool.handler.request().and_then(apis::job))
            .fact("Hints", hints)
            .fact("View", views::uri(&tool.presentation))
            .fact("Called by", views::callers(&tool.presentation))
            .fact("Tags", codes(&tool.tags))
            .fact("Scopes", codes(&tool.scopes))
            .fact(
                "Timeout",
                tool.timeout.map(|timeout| format!("{timeout:?}")),
            )
            .fact(
                "Task",
                tool.task
                    .into_iter()
                    .flat_map(|task| {
                        let when = if task.required {
                            "required"
                        } else {
                            "if the client can follow one"
                        };
                        [
                            Some(when.to_owned()),
                            task.ttl.map(|ttl| format!("kept for {ttl:?}")),
                        ]
                    })
                    .flatten(),
            )
            .fact(
                "May fail with",
                match &tool.errors {
                    Some(listed) => listed.iter().map(|name| link("error", name)).collect(),
                    None => self.failures(&tool.name, Some(&tool.handler)),
                },
            )
            .part(
                "Input",
                tool.input.as_ref().map(|ty| self.shapes.expanded(ty)),
            )
            .part(
                "Streamed item",
                tool.stream.as_ref().map(|ty| self.shapes.of(ty)),
            )
            .part("Output", output)
            .example(self.examples.tool(&tool.name, tool.input.as_ref()))
    }

    fn resource(&self, index: usize, resource: &Resource) -> Entry {
        let dynamic = resource.dynamic();
        let params = dynamic.and_then(|dynamic| dynamic.params.as_ref());
        let content = dynamic.map(|dynamic| match &dynamic.output {
            ResourceOutput::Text => words("text"),
            ResourceOutput::Bytes => words("bytes"),
            ResourceOutput::Json(ty) => self.shapes.of(ty),
            ResourceOutput::Reply => words(REPLY),
        });
        let listed = ["resourceTemplates", "resources"]
            .into_iter()
            .find_map(|list| self.listed.get(&(list, resource.name.as_str())).copied());
        let subscriptions = self.subscriptions.get(&index).into_iter().flatten();
        Entry::presented("Resource", &resource.name, &resource.presentation)
            .fact("URI", [code(&resource.uri.published())])
            .fact(
                "Request",
                resource.endpoint().map(|one| apis::route(one.request)),
            )
            .fact(
                "MIME type",
                listed
                    .and_then(|listed| listed.get("mimeType")?.as_str())
                    .map(code),
            )
            .fact("Scopes", codes(&resource.scopes))
            .fact("May reach", views::origins(&resource.presentation))
            .fact("Asks for", views::permissions(&resource.presentation))
            .fact(
                "Instances",
                dynamic
                    .and_then(|dynamic| dynamic.list.as_ref())
                    .map(|_| "listed by `resources/list`".to_owned()),
            )
            .fact(
                "Subscribable",
                subscriptions.map(|one| {
                    one.description
                        .as_ref()
                        .map_or("yes".to_owned(), |said| text(said))
                }),
            )
            .fact(
                "May fail with",
                self.failures(&resource.name, dynamic.map(|dynamic| &dynamic.handler)),
            )
            .part("Parameters", params.map(|ty| self.shapes.expanded(ty)))
            .part("Content", content)
            .example(self.examples.resource(&resource.uri, params))
    }

    fn prompt(&self, prompt: &Prompt) -> Entry {
        Entry::presented("Prompt", &prompt.name, &prompt.presentation)
            .fact("Scopes", codes(&prompt.scopes))
            .fact(
                "May fail with",
                self.failures(&prompt.name, prompt.handler.as_ref()),
            )
            .part(
                "Arguments",
                prompt.arguments.as_ref().map(|ty| self.shapes.expanded(ty)),
            )
            .example(
                self.examples
                    .prompt(&prompt.name, prompt.arguments.as_ref()),
            )
    }

    fn notification(&self, notification: &Notification) -> Entry {
        let sender = match notification.direction {
            Direction::ToClient => "the server",
            Direction::ToServer(_) => "a client",
        };
        let description = notification
            .description
            .as_ref()
            .map(|description| description.as_str());
        Entry::new("Notification", &notification.name, description)
            .fact("Method", [code(&notification.method)])
            .fact("Sent by", [sender.to_owned()])
            .part(
                "Payload",
                notification
                    .payload
                    .as_ref()
                    .map(|ty| self.shapes.expanded(ty)),
            )
            .example(
                self.examples
                    .notification(&notification.method, notification.payload.as_ref()),
            )
    }

    fn failure(&self, failure: &Failure) -> Entry {
        let kind = match failure.kind {
            FailureKind::Failed => "failed",
            FailureKind::Invalid => "invalid",
            FailureKind::NotFound => "notFound",
        };
        let rows = self.shapes.rows(&failure.fields);
        let fields = (!rows.is_empty()).then(|| Shape {
            rows,
            ..words("object")
        });
        Entry::new("Error", &failure.name, Some(&failure.message.source))
            .fact("Kind", [code(kind)])
            .fact("Sends the person to", failure.link.as_deref().map(code))
            .fact(
                "HTTP status",
                (failure.replies.iter().flat_map(|one| &one.statuses)).map(ToString::to_string),
            )
            .part("Fields", fields)
    }

    /// A method may give any error; a `call` those that it names, and with `?` those that have a `when`;
    /// and whatever sends a request, those of a `status`.
    fn failures(&self, name: &str, handler: Option<&Handler>) -> Vec<String> {
        if matches!(handler, Some(Handler::Method)) && self.design.errors.len() > MOST_LINKED {
            return vec!["any of the [errors](#errors)".to_owned()];
        }
        let can_give = |failure: &&Failure| match handler {
            None => false,
            Some(Handler::Method) => true,
            Some(handler) => {
                let source = handler.call().map_or("", |call| &call.body.source);
                failure.is_given_by(name, handler)
                    || (!failure.when.is_empty() && source.contains('?'))
                    || (failure.replies.is_some() && source.contains(".api("))
            }
        };
        self.design
            .errors
            .iter()
            .filter(can_give)
            .map(|failure| link("error", &failure.name))
            .collect()
    }
}

fn listed(catalog: &Catalog) -> HashMap<(&str, &str), &Json> {
    let mut listed = HashMap::new();
    for list in ["tools", "resources", "resourceTemplates"] {
        if let Some(Json::Array(entries)) = catalog.lists().get(list) {
            let entries = entries.iter();
            listed
                .extend(entries.filter_map(|one| Some(((list, one.get("name")?.as_str()?), one))));
        }
    }
    listed
}

fn words(summary: &str) -> Shape {
    Shape {
        summary: summary.to_owned(),
        ..Shape::default()
    }
}

fn codes(values: &[Spanned<String>]) -> impl Iterator<Item = String> {
    values.iter().map(|value| code(value))
}
