//! What a balancer or an orchestrator is told at `/health` and `/ready`.

use http::StatusCode;

use super::respond::{self, Response};
use crate::server::Server;

/// A replica serves on without its store, and all lose it at once, so that does not fail the probe.
pub(super) fn answer(server: &Server, path: &str) -> Option<Response> {
    let body = match path {
        "/health" => r#"{"status":"ok"}"#,
        "/ready" if server.http().store().is_reachable() => {
            r#"{"status":"ok","store":"reachable"}"#
        }
        "/ready" => r#"{"status":"ok","store":"unreachable"}"#,
        _ => return None,
    };
    Some(respond::json(StatusCode::OK, body.into()))
}
