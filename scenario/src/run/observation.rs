//! What came back for one step.

use std::time::Duration;

use http::HeaderMap;
use mcp_gen_runtime::client::{ClientError, Notification};
use serde_json::{Value, json};

#[derive(Default)]
pub(super) struct Observation {
    pub(super) http: Option<(u16, HeaderMap)>,
    pub(super) notifications: Vec<Notification>,
    pub(super) reply: Option<Value>,
    pub(super) failure: Option<ClientError>,
    pub(super) timed_out: Option<Duration>,
    pub(super) cancelled: bool,
}

impl Observation {
    /// A task's outcome, as the reply that its call would otherwise have had.
    pub(super) fn record(&mut self, outcome: Result<Value, ClientError>) {
        match outcome {
            Ok(result) => self.reply = Some(json!({"result": result})),
            Err(ClientError::Rpc(error)) => self.reply = Some(json!({"error": error})),
            Err(error @ ClientError::TaskCancelled { .. }) => {
                self.reply = Some(json!({"error": {"message": error.to_string()}}))
            }
            Err(error) => self.failure = Some(error),
        }
    }
}
