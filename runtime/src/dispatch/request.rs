//! One request while it is being served.

use std::sync::Arc;

use bytes::Bytes;

use crate::base::Cancellation;
use crate::protocol::{Feature, Id, JsonWriter, Method, MethodResult, Revision, meta, writer};
use crate::server::{CallRequest, Context, Fault, Operation, Origin, Server, Tool, View};
use crate::value::Node;

pub(super) struct Request<'a> {
    pub(super) server: &'a Server,
    pub(super) origin: &'a Arc<Origin>,
    pub(super) message: &'a Bytes,
    /// A notification has none.
    pub(super) id: Option<&'a Id>,
    pub(super) method_name: &'a str,
    /// Absent if it is not in the core of MCP.
    pub(super) method: Option<Method>,
    pub(super) revision: Revision,
    pub(super) cancel: Cancellation,
    pub(super) forwarded: Option<Forwarded>,
}

/// What a tool call keeps of the call of `call_tool` that it came in.
#[derive(Clone, Copy)]
pub(super) struct Forwarded {
    pub(super) revision: Revision,
    pub(super) only_reads: bool,
}

impl<'a> Request<'a> {
    pub(super) fn view(&self) -> View<'a> {
        self.server.view(&self.origin.caller)
    }

    /// A call of an operation, with any answers that the request brings. `uri` is that of a
    /// resource to read or to subscribe to.
    pub(super) fn call(
        &self,
        operation: &Arc<Operation>,
        uri: Option<&str>,
        params: &mut Node<'_>,
    ) -> Result<Context, Fault> {
        let request = CallRequest {
            origin: Arc::clone(self.origin),
            method: self.method,
            uri: uri.map(String::from),
            revision: self.revision,
            message: self.message.clone(),
            meta: params.get("_meta").map_or(&[], Node::members),
            cancel: self.cancel.clone(),
        };
        let context = Context::new(self.server, operation, request);
        if self.revision.has(Feature::InputRequired)
            && self.method.and_then(Method::target_parameter).is_some()
        {
            context.receive_answers(params)?;
        }
        Ok(context)
    }

    pub(super) fn reply(&self, result: &impl MethodResult) -> Bytes {
        self.reply_with(result, |entries| {
            entries.raw(meta::SERVER_INFO, &self.server.registry().identity)
        })
    }

    /// `meta` writes the entries of the result's `_meta`, in a revision that has result types.
    #[inline]
    pub(super) fn reply_with<R: MethodResult>(
        &self,
        result: &R,
        meta: impl FnOnce(&mut JsonWriter) -> &mut JsonWriter,
    ) -> Bytes {
        writer::message(|reply| {
            reply.optional("id", self.id).object("result", |members| {
                if self.revision.has(Feature::ResultType) {
                    members
                        .word("resultType", R::TYPE.as_str())
                        .object("_meta", meta);
                }
                result.write(self.revision, members)
            })
        })
    }

    pub(super) fn resource_not_found(&self, uri: &str) -> Fault {
        self.server.resource_not_found(self.revision, uri, None)
    }

    /// Moves a string parameter out.
    pub(super) fn required_text<'p>(
        &self,
        params: &mut Node<'p>,
        key: &str,
    ) -> Result<std::borrow::Cow<'p, str>, Fault> {
        match params.take(key) {
            Some(Node::String(text)) => Ok(text),
            _ => Err(Fault::invalid_params(format!(
                "{} needs a string {key:?} in its params",
                self.method_name
            ))),
        }
    }
}

/// Missing or `null` arguments are no arguments.
pub(super) fn take_arguments<'p>(params: &mut Node<'p>) -> Node<'p> {
    params
        .take("arguments")
        .filter(|arguments| !arguments.is_null())
        .unwrap_or(Node::EMPTY_OBJECT)
}

/// Arguments that fit a schema published within a subset are turned back first.
#[inline]
pub(super) fn check_arguments(
    context: &Context,
    #[cfg_attr(not(feature = "subsets"), allow(unused_variables))] tool: &Tool,
    arguments: &mut Node<'_>,
) -> Result<(), Fault> {
    #[cfg(feature = "subsets")]
    if let Some(schema) = &tool.rewritten {
        schema.restore(arguments);
    }
    context.check_input(arguments)
}
