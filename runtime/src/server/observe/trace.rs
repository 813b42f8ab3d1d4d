//! The `tracing` span of a request.

use tracing::Span;

use crate::server::Origin;
use crate::server::message::Id;
use crate::value::Node;

/// The target of the spans, which the default logger leaves off: formatting them costs a tenth of a small call.
pub(crate) const SPAN_TARGET: &str = "mcp_gen_runtime::request";

/// The caller's place in a W3C trace.
#[derive(Clone, Copy)]
pub(super) struct TraceParent<'a> {
    pub(super) trace_id: &'a str,
    span_id: &'a str,
}

impl<'a> TraceParent<'a> {
    /// From `_meta`, as the specification has it, or else from the HTTP header.
    pub(super) fn of(origin: &'a Origin, params: &'a Node<'_>) -> Option<Self> {
        let header = || {
            origin
                .http
                .as_ref()?
                .headers
                .get("traceparent")?
                .to_str()
                .ok()
        };
        let text = params
            .get("_meta")
            .and_then(|meta| meta.text("traceparent"))
            .or_else(header)?;
        let mut parts = text.split('-');
        let mut hex = |digits: usize| {
            parts.next().filter(|part| {
                part.len() == digits && part.bytes().all(|byte| byte.is_ascii_hexdigit())
            })
        };
        let (_version, trace_id, span_id, _flags) = (hex(2)?, hex(32)?, hex(16)?, hex(2)?);
        Some(Self { trace_id, span_id })
    }
}

pub(in crate::server) fn span(
    origin: &Origin,
    id: Option<&Id>,
    method: &str,
    params: &Node<'_>,
) -> Span {
    let parent = || TraceParent::of(origin, params);
    tracing::info_span!(
        target: SPAN_TARGET,
        "request",
        method,
        name = params.text("name").filter(|_| matches!(method, "tools/call" | "prompts/get")),
        id = id.map(|id| tracing::field::display(serde_json::json!(id))),
        caller = origin.caller.subject(),
        trace_id = parent().map(|parent| parent.trace_id),
        parent_span_id = parent().map(|parent| parent.span_id),
    )
}
