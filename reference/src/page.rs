//! What a reference says of each operation and error.

use std::collections::HashMap;

use mcp_gen_codegen::Catalog;
use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::{
    Direction, Failure, FailureKind, Handler, Json, Notification, Output, Prompt, Resource,
    ResourceOutput, Spanned, Subscription, Tool,
};

use crate::entry::Entry;
use crate::example::Examples;
use crate::markdown::{code, text};
use crate::shape::{Shape, Shapes, link};
use crate::{apis, views};

/// With more errors than this, an operation that may give any links to them as one.
const MOST_LINKED: usize = 20;

const REPLY: &str = "whatever the API replies";

pub(crate) struct Page<'d> {
    design: &'d Design,
    pub(crate) shapes: Shapes<'d>,
    examples: Examples,
    /// The entries of the catalog, by list and name.
    listed: HashMap<(&'d str, &'d str), &'d Json>,
    /// By the place of their resource.
    subscriptions: HashMap<usize, Vec<&'d Subscription>>,
}

impl<'d> Page<'d> {
    pub(crate) fn new(design: &'d Design, catalog: &'d Catalog) -> Self {
        let mut subscriptions = HashMap::<_, Vec<_>>::new();
        for one in &design.subscriptions {
            subscriptions.entry(*one.resource).or_default().push(one);
        }
        Self {
            design,
            shapes: Shapes { design },
            examples: Examples::new(design),
            listed: listed(catalog),
            subscriptions,
        }
    }

    pub(crate) fn tool(&self, tool: &Tool) -> Entry {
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

    pub(crate) fn resource(&self, index: usize, resource: &Resource) -> Entry {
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

    pub(crate) fn prompt(&self, prompt: &Prompt) -> Entry {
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

    pub(crate) fn notification(&self, notification: &Notification) -> Entry {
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

    pub(crate) fn failure(&self, failure: &Failure) -> Entry {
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
