//! The `tracing` span of a request.

use tracing::Span;

use crate::protocol::{Id, Method};
use crate::server::Origin;
use crate::value::Node;

/// The target of the spans, which the default logger leaves off: formatting them costs a tenth of a small call.
pub(crate) const SPAN_TARGET: &str = "mcp_gen_runtime::request";

/// The caller's place in a W3C trace.
#[derive(Clone, Copy)]
pub(crate) struct TraceParent<'a> {
    pub(super) trace_id: &'a str,
    pub(super) span_id: &'a str,
    pub(super) flags: &'a str,
}

impl<'a> TraceParent<'a> {
    /// From `_meta`, as the specification has it, or else from the HTTP header.
    pub(super) fn of(origin: &'a Origin, params: &'a Node<'_>) -> Option<Self> {
        let header = || {
            let mut values = origin.http.as_ref()?.headers.get_all("traceparent").iter();
            let only = values.next().filter(|_| values.next().is_none())?;
            Self::parse(only.to_str().ok()?)
        };
        params
            .get("_meta")
            .and_then(|meta| Self::parse(meta.text("traceparent")?))
            .or_else(header)
    }

    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.trim_matches([' ', '\t']).split('-');
        let mut hex = |digits: usize| {
            let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
            parts
                .next()
                .filter(|part| part.len() == digits && part.bytes().all(is_digit))
        };
        let (version, trace_id, span_id, flags) = (hex(2)?, hex(32)?, hex(16)?, hex(2)?);
        let is_zero = |id: &str| id.bytes().all(|digit| digit == b'0');
        // Only a later version may add fields.
        let fits_version = version != "ff" && (version != "00" || parts.next().is_none());
        (fits_version && !is_zero(trace_id) && !is_zero(span_id)).then_some(Self {
            trace_id,
            span_id,
            flags,
        })
    }
}

pub(crate) fn request_span(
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
        name = params.text("name").filter(|_| matches!(Method::parse(method), Some(Method::CallTool | Method::GetPrompt))),
        id = id.map(|id| tracing::field::display(serde_json::json!(id))),
        caller = origin.caller.subject(),
        trace_id = parent().map(|parent| parent.trace_id),
        parent_span_id = parent().map(|parent| parent.span_id),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_trace_context_allows_is_a_parent() {
        let (trace, span) = ("4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7");
        for (text, is_valid) in [
            (format!("00-{trace}-{span}-01"), true),
            (format!(" 00-{trace}-{span}-ff\t"), true),
            (format!("cc-{trace}-{span}-01-more"), true),
            (format!("cc-{trace}-{span}-01more"), false),
            (format!("00-{trace}-{span}-01-more"), false),
            (format!("ff-{trace}-{span}-01"), false),
            (format!("00-{trace}-{span}-0A"), false),
            (format!("00-{}-{span}-01", trace.to_uppercase()), false),
            (format!("00-{:032}-{span}-01", 0), false),
            (format!("00-{trace}-{:016}-01", 0), false),
        ] {
            let ids = TraceParent::parse(&text).map(|parent| (parent.trace_id, parent.span_id));
            assert_eq!(ids, is_valid.then_some((trace, span)), "{text}");
        }
    }
}
