//! Exports traces over OTLP, as the `OTEL_*` variables say.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use opentelemetry::Key;
use opentelemetry::trace::TracerProvider;
use opentelemetry_http::HttpError;
use opentelemetry_otlp::{OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT, SpanExporter, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tokio::runtime::Handle;

use crate::base::{ServerError, opaque_debug};
use crate::dispatch::TRACER;
use crate::http_client::{HttpClient, SystemRoots, read_body, url};

const REPLY_BYTES: usize = 1 << 20;

/// `None` unless the environment asks for traces.
pub(super) fn start(server_name: &str) -> Result<Option<SdkTracerProvider>, ServerError> {
    let endpoint = otlp_variable("ENDPOINT");
    let is_wanted = variable("OTEL_TRACES_EXPORTER").map_or(endpoint.is_some(), |names| {
        names
            .split(',')
            .any(|name| name.trim().eq_ignore_ascii_case("otlp"))
    });
    if !is_wanted || variable("OTEL_SDK_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("true"))
    {
        return Ok(None);
    }
    let failed = |cause: String| ServerError::new(format!("cannot export traces: {cause}"));
    let roots = match endpoint.as_deref().map(url::of_server) {
        Some(Err(fault)) => return Err(failed(format!("the OTEL_EXPORTER_OTLP endpoint {fault}"))),
        Some(Ok(endpoint)) if url::is_https(&endpoint) => SystemRoots::Required,
        _ => SystemRoots::Unused,
    };
    let milliseconds = otlp_variable("TIMEOUT").and_then(|text| text.parse().ok());
    let collector = Collector {
        client: Arc::new(HttpClient::new(roots, &[]).map_err(failed)?),
        runtime: Handle::current(),
        timeout: milliseconds.map_or(OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT, Duration::from_millis),
    };
    let exporter = SpanExporter::builder()
        .with_http()
        .with_http_client(collector)
        .build()
        .map_err(|error| failed(error.to_string()))?;
    let mut resource = Resource::builder();
    let name = Resource::builder().build().get(&Key::new("service.name"));
    if name.is_none_or(|name| name.as_str().starts_with("unknown_service")) {
        resource = resource.with_service_name(server_name.to_owned());
    }
    let provider = SdkTracerProvider::builder()
        .with_resource(resource.build())
        .with_batch_exporter(exporter)
        .build();
    TRACER.get_or_init(|| provider.tracer("mcp-gen"));
    Ok(Some(provider))
}

/// Sends the last spans once `serving` has ended. The library gives up after five seconds.
pub(super) async fn flushed_after<T>(
    provider: Option<SdkTracerProvider>,
    serving: impl Future<Output = T>,
) -> T {
    let served = serving.await;
    if let Some(provider) = provider
        && let Ok(Err(error)) = tokio::task::spawn_blocking(move || provider.shutdown()).await
    {
        tracing::warn!(%error, "the last spans were not exported");
    }
    served
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn otlp_variable(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

struct Collector {
    client: Arc<HttpClient>,
    /// The exporter's own thread has none.
    runtime: Handle,
    timeout: Duration,
}

opaque_debug!(Collector);

#[async_trait::async_trait]
impl opentelemetry_http::HttpClient for Collector {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (client, timeout) = (Arc::clone(&self.client), self.timeout);
        let sending = async move { tokio::time::timeout(timeout, post(&client, request)).await };
        Ok(self.runtime.spawn(sending).await???)
    }
}

async fn post(
    client: &HttpClient,
    request: Request<Bytes>,
) -> Result<Response<Bytes>, crate::http_client::HttpError> {
    let response = client.send(request).await;
    // The library's own line names no cause.
    let response = response.inspect_err(|error| tracing::warn!(%error, "cannot export traces"))?;
    let (head, body) = response.into_parts();
    Ok(Response::from_parts(
        head,
        read_body(body, REPLY_BYTES).await?,
    ))
}
