//! What the runtime enforces for each operation, beyond what the catalog says of it.

use std::time::Duration;

use mcp_gen_dsl::model::{
    Cache, CacheScope, Content, Model, Notification, Output, Prompt, Resource, ResourceOutput,
    Spanned, Task, Tool, Type,
};

use crate::catalog::mime_type;
use crate::schema::is_object;

/// The runtime's `Operation`, with a type in place of each shape.
#[derive(Default)]
pub struct Operation<'d> {
    pub name: &'d str,
    pub aliases: Vec<&'d str>,
    pub input: Option<&'d Type>,
    pub items: Option<&'d Type>,
    /// Whether the stream's items are the result, and not only previews of it.
    pub items_are_result: bool,
    pub output: Option<&'d Type>,
    /// Whether the output is sent as `{"result": …}`.
    pub wraps_output: bool,
    pub scopes: Vec<&'d str>,
    pub tags: Vec<&'d str>,
    pub timeout: Option<Duration>,
    pub task: Option<Task>,
    pub result_bytes: Option<usize>,
    pub cache: Option<CacheHint>,
}

impl<'d> Operation<'d> {
    pub fn tool(model: &Model, tool: &'d Tool) -> Self {
        let output = match &tool.output {
            Output::Value(ty) => Some(&**ty),
            Output::None | Output::Text | Output::Content => None,
        };
        Self {
            items: tool.stream.as_ref(),
            items_are_result: matches!(tool.output, Output::None),
            output,
            wraps_output: output.is_some_and(|ty| !is_object(model, ty)),
            aliases: words(&tool.aliases),
            tags: words(&tool.tags),
            timeout: tool.timeout,
            task: tool.task,
            result_bytes: tool.result_bytes,
            ..Self::new(&tool.name, tool.input.as_ref(), &tool.scopes)
        }
    }

    pub fn resource(model: &Model, resource: &'d Resource) -> Self {
        let mut operation = Self::new(&resource.name, resource.params(), &resource.scopes);
        if let Content::Dynamic(dynamic) = &resource.content
            && let ResourceOutput::Json(ty) = &dynamic.output
        {
            operation.output = Some(ty);
        }
        operation.cache = resource.cache.map(|cache| CacheHint::new(model, cache));
        operation
    }

    pub fn prompt(prompt: &'d Prompt) -> Self {
        Self::new(&prompt.name, prompt.arguments.as_ref(), &prompt.scopes)
    }

    /// Its name is its JSON-RPC method.
    pub fn notification(notification: &'d Notification) -> Self {
        Self::new(&notification.method, notification.payload.as_ref(), &[])
    }

    fn new(name: &'d str, input: Option<&'d Type>, scopes: &'d [Spanned<String>]) -> Self {
        let scopes = words(scopes);
        Self {
            name,
            input,
            scopes,
            ..Self::default()
        }
    }
}

fn words(list: &[Spanned<String>]) -> Vec<&str> {
    list.iter().map(|word| word.as_str()).collect()
}

#[derive(Clone, Copy)]
pub struct CacheHint {
    pub ttl: Duration,
    pub scope: CacheScope,
}

impl CacheHint {
    /// What a `cache` leaves out comes from the server's.
    pub fn new(model: &Model, cache: Cache) -> Self {
        let general = model.server.cache.unwrap_or(cache);
        Self {
            ttl: cache.ttl.or(general.ttl).unwrap_or_default(),
            scope: cache.scope.or(general.scope).unwrap_or(CacheScope::Private),
        }
    }
}

/// The contents of a static resource.
pub enum Body<'d> {
    Text(&'d str),
    Bytes(&'d [u8]),
}

impl<'d> Body<'d> {
    pub fn of(resource: &'d Resource) -> Option<Self> {
        match &resource.content {
            Content::Text(text) => Some(Self::Text(text)),
            Content::File(file) => {
                let text = file
                    .text()
                    .filter(|_| !mime_type(resource).is_some_and(is_binary));
                Some(text.map_or(Self::Bytes(&file.bytes), Self::Text))
            }
            Content::Dynamic(_) => None,
        }
    }
}

/// Whether contents of this type are bytes even when they happen to read as UTF-8.
fn is_binary(mime_type: &str) -> bool {
    let kinds = [
        "image/",
        "audio/",
        "video/",
        "font/",
        "application/octet-stream",
        "application/pdf",
    ];
    kinds.iter().any(|kind| mime_type.starts_with(kind)) && !mime_type.contains("+xml")
}
