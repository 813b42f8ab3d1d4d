//! What the runtime enforces for an operation, beyond what its listing says.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::output::Output;
use crate::base::{Access, OperationKind};
use crate::protocol::{CacheHint, MirroredArgument};
use crate::server::Server;
use crate::server::fault::Fault;
use crate::value::{
    Arguments, Foreign, Node, OutputShape, Shape, Violations, check_json, check_texts,
    fill_blank_arguments, to_json,
};

/// The checks and settings of one tool, resource, prompt or incoming notification.
pub struct Operation {
    pub(crate) access: Access,
    /// A tool's old names.
    pub(crate) aliases: Vec<String>,
    pub(crate) input: &'static Shape,
    pub(crate) output: Option<OutputShape>,
    pub(crate) wraps_output: bool,
    pub(crate) items: Option<Arc<OutputShape>>,
    pub(crate) items_are_result: bool,
    /// Whether it may give JSON that has no schema, as an API does.
    pub(crate) is_untyped: bool,
    result_bytes: Option<usize>,
    /// Holds unless the design or the server says otherwise.
    pub(crate) usual_result_bytes: Option<usize>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) task: Option<TaskPolicy>,
    pub(crate) cache: Option<CacheHint>,
    /// The method and path of its request, for a search to find.
    pub(crate) route: String,
    /// The arguments that a client repeats in headers.
    pub(crate) mirrored: Vec<MirroredArgument>,
    /// The schemas of a tool that was added while the server runs, and so cannot be `static`.
    pub(crate) input_schema: Option<Box<Foreign>>,
    pub(crate) output_schema: Option<Box<Foreign>>,
}

/// How a tool's calls become tasks.
#[derive(Clone, Copy, Default)]
pub(crate) struct TaskPolicy {
    pub(crate) is_required: bool,
    /// Whether the method says when the task begins.
    pub(crate) is_deferred: bool,
    pub(crate) ttl: Option<Duration>,
}

// Inlined, these would make one huge function of a generated `server`.
impl Operation {
    /// An operation with this name in the catalog, and no input.
    #[inline(never)]
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self {
            access: Access {
                kind: OperationKind::Tool,
                name: name.into().into_owned(),
                tags: Vec::new(),
                scopes: Vec::new(),
            },
            aliases: Vec::new(),
            input: &Shape::EMPTY,
            output: None,
            wraps_output: false,
            items: None,
            items_are_result: false,
            is_untyped: false,
            result_bytes: None,
            usual_result_bytes: None,
            timeout: None,
            task: None,
            cache: None,
            route: String::new(),
            mirrored: Vec::new(),
            input_schema: None,
            output_schema: None,
        }
    }

    /// The shape of its arguments, variables or payload.
    #[inline(never)]
    pub fn input(self, shape: &'static Shape) -> Self {
        Self {
            input: shape,
            ..self
        }
    }

    /// The shape of its JSON result.
    #[inline(never)]
    pub fn output(self, shape: &'static Shape) -> Self {
        Self {
            output: Some(OutputShape::new(shape)),
            ..self
        }
    }

    /// The shape of a tool's JSON result that is sent as `{"result": …}`.
    #[inline(never)]
    pub fn wrapped_output(self, shape: &'static Shape) -> Self {
        Self {
            wraps_output: true,
            ..self.output(shape)
        }
    }

    /// The shape of stream items that are only previews of the result.
    #[inline(never)]
    pub fn previews(self, shape: &'static Shape) -> Self {
        Self {
            items: Some(Arc::new(OutputShape::new(shape))),
            ..self
        }
    }

    /// The shape of stream items that are also the result, as `{"items": […]}`.
    #[inline(never)]
    pub fn items(self, shape: &'static Shape) -> Self {
        Self {
            items_are_result: true,
            ..self.previews(shape)
        }
    }

    /// The old names by which a tool may still be called.
    #[inline(never)]
    pub fn aliases(mut self, names: &[&str]) -> Self {
        self.aliases = names.iter().copied().map(String::from).collect();
        self
    }

    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name() == name || self.aliases.iter().any(|alias| alias == name)
    }

    /// The scopes that a caller needs.
    #[inline(never)]
    pub fn scopes(mut self, scopes: &[&str]) -> Self {
        self.access.scopes = scopes.iter().copied().map(String::from).collect();
        self
    }

    /// The tags that `--tags` selects by.
    #[inline(never)]
    pub fn tags(mut self, tags: &[&str]) -> Self {
        self.access.tags = tags.iter().copied().map(String::from).collect();
        self
    }

    pub(crate) fn of_kind(mut self, kind: OperationKind) -> Arc<Self> {
        self.access.kind = kind;
        Arc::new(self)
    }

    /// Repairs its input as far as `mode` allows, and checks it.
    pub(crate) fn check_input(
        &self,
        input: &mut Node<'_>,
        mode: Arguments,
    ) -> Result<(), Violations> {
        let mode = mode.repairs();
        if matches!(
            self.access.kind,
            OperationKind::Tool | OperationKind::Prompt
        ) {
            fill_blank_arguments(input, mode);
        }
        if let Some(schema) = &self.input_schema {
            return crate::value::check_input(&mcp_gen_values::Shape::foreign(schema), input, mode);
        }
        match self.access.kind {
            OperationKind::Prompt | OperationKind::Resource => check_texts(self.input, input, mode),
            _ => crate::value::check_input(self.input, input, mode),
        }?;
        self.mirrored
            .iter()
            .try_for_each(|argument| argument.check_bounds(input))
    }

    /// Checks JSON against its schema. What is left is never [`Output::Replaced`].
    pub(crate) fn check_output(&self, output: Output) -> Result<Output, Fault> {
        let items = self.items.as_ref().filter(|_| self.items_are_result);
        let own = self
            .output_schema
            .as_deref()
            .map(mcp_gen_values::Shape::foreign);
        let checked = match (output, &self.output, items, &own) {
            (Output::Noted(output, note), ..) => {
                return Ok(self.check_output(*output)?.with_note(Some(note)));
            }
            (output @ Output::Json(_), ..) if self.is_untyped => Ok(output),
            (Output::Replaced(value), ..) if self.is_untyped => Ok(Output::Json(value.to_string())),
            (Output::Json(json), .., Some(shape)) => check_json(shape, json).map(Output::Json),
            (Output::Replaced(value), .., Some(shape)) => to_json(shape, &value).map(Output::Json),
            (Output::Json(json), Some(output), ..) => output.check(json).map(Output::Json),
            (Output::Replaced(value), Some(output), ..) => {
                to_json(output.shape, &value).map(Output::Json)
            }
            (Output::Replaced(Value::Array(values)), None, Some(items), _) => {
                let values = values.iter().map(|value| to_json(items.shape, value));
                let values = values.collect::<Result<Vec<_>, _>>();
                values.map(|values| Output::Items(format!("[{}]", values.join(","))))
            }
            (output @ Output::Items(_), None, Some(_), _) => Ok(output),
            (Output::Json(_) | Output::Replaced(_) | Output::Items(_), ..)
            | (_, Some(_), ..)
            | (.., Some(_), _)
            | (.., Some(_)) => {
                return Err(Fault::wrong_output());
            }
            (output, None, None, None) => Ok(output),
        };
        let name = self.name();
        checked.map_err(|faults| {
            Fault::internal(format!("the result of {name} breaks its schema: {faults}"))
        })
    }

    /// Checks a tool's JSON in full, for when no Rust type vouches for it.
    pub(crate) fn check_result(&self, json: &str) -> Result<(), Violations> {
        let json = json.to_owned();
        match (&self.output_schema, &self.output, &self.items) {
            (Some(schema), ..) => check_json(&mcp_gen_values::Shape::foreign(schema), json),
            (_, Some(output), _) => check_json(output.shape, json),
            (.., Some(items)) => check_json(&Shape::array(items.shape), json),
            _ => Ok(json),
        }
        .map(drop)
    }

    pub(crate) fn name(&self) -> &str {
        &self.access.name
    }

    /// How long its method may run.
    #[inline(never)]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self {
            timeout: Some(timeout),
            ..self
        }
    }

    /// The size that a tool's result is shortened to. 0 means no limit.
    #[inline(never)]
    pub fn result_bytes(self, bytes: usize) -> Self {
        Self {
            result_bytes: Some(bytes),
            ..self
        }
    }

    pub(crate) fn result_limit(&self, server: &Server) -> usize {
        let set = self.result_bytes.or(server.settings().result_bytes);
        match set.or(self.usual_result_bytes) {
            None | Some(0) => usize::MAX,
            Some(bytes) => bytes,
        }
    }

    pub(crate) fn holds_secrets(&self) -> bool {
        let outputs = self.output.iter().chain(self.items.as_deref());
        self.input.holds_secrets()
            || outputs
                .into_iter()
                .any(|output| output.shape.holds_secrets())
    }

    /// A resource's own cache hint.
    #[inline(never)]
    pub fn cache(self, cache: CacheHint) -> Self {
        Self {
            cache: Some(cache),
            ..self
        }
    }
}
