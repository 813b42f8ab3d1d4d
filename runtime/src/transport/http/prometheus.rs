//! What the `metrics` facade has heard, in Prometheus's text format.

use std::sync::OnceLock;
use std::time::Duration;

use http::header::CONTENT_TYPE;
use metrics::{describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

use super::body::ResponseBody;
use super::respond::{self, Response};
use crate::base::ServerError;
use crate::server::Server;

/// In seconds: those of OpenTelemetry's conventions for MCP, and two for quick calls.
const BUCKETS: [f64; 16] = [
    0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0,
];

/// Each duration is kept until it is put in its bucket, which must not wait for a scraper.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Metrics {
    pub(super) is_beside_mcp: bool,
    pub(super) address: Option<String>,
    recorded: OnceLock<PrometheusHandle>,
}

impl Metrics {
    /// Installs the process's recorder, and gives its endless upkeep.
    pub(super) fn record(&self) -> Result<impl Future<Output = ()> + use<>, ServerError> {
        let recorded = PrometheusBuilder::new()
            .set_buckets(&BUCKETS)
            .and_then(PrometheusBuilder::install_recorder)
            .map_err(|error| ServerError::new(format!("cannot serve metrics: {error}")))?;
        describe_counter!(
            "mcp_requests_total",
            "Requests and notifications from clients."
        );
        describe_histogram!("mcp_request_duration_seconds", "Time to answer a client.");
        describe_counter!("mcp_api_requests_total", "Attempts at requests to APIs.");
        describe_histogram!(
            "mcp_api_request_duration_seconds",
            "Time for an API to answer."
        );
        describe_gauge!("mcp_calls_in_flight", "Methods that are running.");
        describe_gauge!("mcp_calls_waiting", "Calls that wait for a place.");
        describe_gauge!("mcp_sessions", "HTTP sessions that this process holds.");
        describe_gauge!("mcp_tasks_running", "Tasks that this process runs.");
        gauge!("mcp_sessions").increment(0.0);
        let recorded = self.recorded.get_or_init(|| recorded).clone();
        Ok(async move {
            loop {
                tokio::time::sleep(UPKEEP_INTERVAL).await;
                recorded.run_upkeep();
            }
        })
    }

    pub(super) fn scrape(&self, server: &Server) -> Response {
        let (free, waiting) = server.gate().load();
        let places = server.first_settings().limits.calls_in_flight;
        gauge!("mcp_calls_in_flight").set(places.saturating_sub(free) as f64);
        gauge!("mcp_calls_waiting").set(waiting as f64);
        #[cfg(feature = "tasks")]
        if let Some(tasks) = server.tasks() {
            gauge!("mcp_tasks_running").set(tasks.running_here() as f64);
        }
        let text = self.recorded.get().map(PrometheusHandle::render);
        let mut response = Response::new(ResponseBody::whole(text.unwrap_or_default()));
        respond::set(
            &mut response,
            CONTENT_TYPE,
            "text/plain; version=0.0.4; charset=utf-8",
        );
        response
    }
}
