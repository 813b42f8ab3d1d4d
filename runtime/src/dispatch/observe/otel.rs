//! The span of a request, as OpenTelemetry's conventions for MCP have it.

use std::sync::OnceLock;

use opentelemetry::trace::{
    SpanBuilder, SpanContext, SpanKind, Status, TraceContextExt, TraceState,
};
use opentelemetry::{Context, KeyValue, SpanId, TraceFlags, TraceId};
use opentelemetry_sdk::trace::SdkTracer;

use super::Observation;
use super::trace::TraceParent;
use crate::base::char_boundary;
use crate::protocol::{Method, Revision, meta};
use crate::server::{Origin, Outcome};
use crate::value::Node;

/// Set if traces are exported.
pub(crate) static TRACER: OnceLock<SdkTracer> = OnceLock::new();

/// Of a client's own text. Thousands of spans may be waiting for the collector.
const TEXT_BYTES: usize = 1024;

/// The conventions do not count these as the server's errors.
const CLIENT_MISTAKES: [i64; 5] = [-32700, -32600, -32601, -32602, -32002];

impl Observation<'_> {
    pub(super) fn traced(mut self, origin: &Origin, params: &Node<'_>) -> Self {
        let Some(tracer) = TRACER.get() else {
            return self;
        };
        let (method, target) = (self.known_method(), self.name());
        let tool = target.filter(|_| Method::parse(method) == Some(Method::CallTool));
        let prompt = target.filter(|_| Method::parse(method) == Some(Method::GetPrompt));
        let number = self.id.as_number().map(ToString::to_string);
        let stated = || {
            params
                .get("_meta")?
                .text(meta::PROTOCOL_VERSION)?
                .parse::<Revision>()
                .ok()
        };
        let revision = stated().or(origin.revision());
        let transport = if origin.http.is_some() { "tcp" } else { "pipe" };
        let attributes = [
            ("mcp.method.name", Some(method)),
            (
                "mcp.protocol.version",
                revision.map(|revision| revision.as_str()),
            ),
            ("mcp.resource.uri", self.uri.as_deref()),
            ("gen_ai.operation.name", tool.and(Some("execute_tool"))),
            ("gen_ai.tool.name", tool),
            ("gen_ai.prompt.name", prompt),
            ("jsonrpc.request.id", self.id.as_str().or(number.as_deref())),
            ("network.transport", Some(transport)),
        ];
        let attributes = attributes.into_iter().filter_map(|(key, text)| {
            let text = text?;
            Some(KeyValue::new(
                key,
                text[..char_boundary(text, TEXT_BYTES)].to_owned(),
            ))
        });
        let name = match tool.or(prompt) {
            Some(target) => format!("{method} {target}"),
            None => method.to_owned(),
        };
        let parent = TraceParent::of(origin, params).and_then(remote);
        let parent = parent.unwrap_or_default();
        let span = SpanBuilder::from_name(name)
            .with_kind(SpanKind::Server)
            .with_attributes(attributes)
            .start_with_context(tracer, &parent);
        let trace = parent.with_span(span);
        // A trace that begins here has no id in the log yet.
        if self.trace_id.is_none() {
            let id = trace.span().span_context().trace_id().to_string();
            tracing::Span::current().record("trace_id", id.as_str());
        }
        self.trace = Some(trace);
        self
    }

    pub(in crate::dispatch) fn trace(observation: Option<&Self>) -> Option<Context> {
        observation?.trace.clone()
    }
}

fn remote(parent: TraceParent<'_>) -> Option<Context> {
    Some(Context::new().with_remote_span_context(SpanContext::new(
        TraceId::from_hex(parent.trace_id).ok()?,
        SpanId::from_hex(parent.span_id).ok()?,
        TraceFlags::new(u8::from_str_radix(parent.flags, 16).ok()?),
        true,
        TraceState::default(),
    )))
}

/// An error's message stays out, since it may repeat a secret.
pub(super) fn end(trace: &Context, outcome: Outcome) {
    let span = trace.span();
    let error = match outcome {
        Outcome::Success | Outcome::InputRequired | Outcome::Cancelled => None,
        Outcome::ToolFailed => Some("tool_error".to_owned()),
        Outcome::Error(code) => {
            span.set_attribute(KeyValue::new("rpc.response.status_code", code.to_string()));
            (!CLIENT_MISTAKES.contains(&code)).then(|| code.to_string())
        }
    };
    if let Some(error) = error {
        span.set_attribute(KeyValue::new("error.type", error));
        span.set_status(Status::error(""));
    }
    span.end();
}
