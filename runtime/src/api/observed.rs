//! Tells metrics and traces of each attempt at a request to an API.

use std::time::Instant;

use bytes::Bytes;
use http::{Request, StatusCode};
#[cfg(feature = "otel")]
use opentelemetry::KeyValue;
#[cfg(feature = "otel")]
use opentelemetry::trace::{Span as _, SpanBuilder, SpanKind, Status, TraceContextExt};
#[cfg(feature = "otel")]
use opentelemetry_sdk::trace::Span;

use super::outgoing::Outgoing;
use crate::server::Context;

/// It reports when it is dropped, so an attempt that times out or is cancelled counts too.
pub(super) struct Observed<'a> {
    context: &'a Context,
    outgoing: &'a Outgoing,
    started: Instant,
    status: Option<StatusCode>,
    #[cfg(feature = "otel")]
    span: Option<Span>,
}

impl<'a> Observed<'a> {
    pub(super) fn begin(
        context: &'a Context,
        outgoing: &'a Outgoing,
        #[cfg_attr(not(feature = "otel"), allow(unused_mut))] mut request: Request<Bytes>,
    ) -> (Self, Request<Bytes>) {
        let observed = Self {
            context,
            outgoing,
            started: Instant::now(),
            status: None,
            #[cfg(feature = "otel")]
            span: start_span(context, outgoing, &mut request),
        };
        (observed, request)
    }

    pub(super) fn end(mut self, status: Option<StatusCode>) {
        self.status = status;
        drop(self);
    }
}

impl Drop for Observed<'_> {
    fn drop(&mut self) {
        let status = self.status.as_ref().map_or("no_reply", StatusCode::as_str);
        #[cfg(feature = "__metrics")]
        if self.context.server().settings().observers.is_measured() {
            // A method's own code may build a route from its arguments, so that is no label.
            let labels = [
                ("name", self.context.operation().name().to_owned()),
                ("method", self.outgoing.method.to_string()),
                ("status", status.to_owned()),
            ];
            metrics::counter!("mcp_api_requests_total", &labels).increment(1);
            metrics::histogram!("mcp_api_request_duration_seconds", &labels)
                .record(self.started.elapsed());
        }
        #[cfg(feature = "otel")]
        if let Some(span) = &mut self.span {
            let code = self.status.map(|status| i64::from(status.as_u16()));
            span.set_attributes(code.map(|code| KeyValue::new("http.response.status_code", code)));
            if code.is_none_or(|code| code >= 400) {
                span.set_attribute(KeyValue::new("error.type", status.to_owned()));
                span.set_status(Status::error(""));
            }
        }
    }
}

/// The span becomes the API's parent. It has no `url.full`, which may hold a key.
#[cfg(feature = "otel")]
fn start_span(
    context: &Context,
    outgoing: &Outgoing,
    request: &mut Request<Bytes>,
) -> Option<Span> {
    let tracer = crate::dispatch::TRACER.get()?;
    // A task that has outlived its process has only its client's trace, which goes on as it came.
    let parent = Some(context.trace()).filter(|trace| trace.has_active_span())?;
    let url = request.uri();
    let usual_port = if crate::http_client::url::is_https(url) {
        443
    } else {
        80
    };
    let span = SpanBuilder::from_name(outgoing.route.to_string())
        .with_kind(SpanKind::Client)
        .with_attributes([
            KeyValue::new("http.request.method", outgoing.method.to_string()),
            KeyValue::new("server.address", url.host()?.to_owned()),
            KeyValue::new(
                "server.port",
                i64::from(url.port_u16().unwrap_or(usual_port)),
            ),
        ])
        .start_with_context(tracer, parent);
    let ids = span.span_context();
    let (trace, own, flags) = (ids.trace_id(), ids.span_id(), u8::from(ids.is_sampled()));
    let header = http::HeaderValue::try_from(format!("00-{trace}-{own}-{flags:02}")).ok()?;
    request.headers_mut().insert("traceparent", header);
    Some(span)
}
