//! What a server says of a task.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ClientError;
use super::results::typed;

/// For a server that suggests none.
const USUAL_INTERVAL: Duration = Duration::from_secs(1);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(20);

/// How far a task has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TaskStatus {
    /// It is running, or waits for its turn.
    Working,
    /// It waits for answers, which [`Task::result`](super::Task::result) gives.
    InputRequired,
    /// It has a result, which may have `isError`.
    Completed,
    /// It ended with a JSON-RPC error.
    Failed,
    /// It was stopped, and has no result.
    Cancelled,
}

/// A task at one moment: the result of `tasks/get`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct TaskState {
    pub(super) json: Value,
    #[serde(skip)]
    status: TaskStatus,
}

impl TaskState {
    pub(super) fn decode(json: Value) -> Result<Self, ClientError> {
        let status = typed("the task's status", &json["status"])?;
        Ok(Self { json, status })
    }

    /// How far it has come.
    pub fn status(&self) -> TaskStatus {
        self.status
    }

    /// What is happening, for people.
    pub fn message(&self) -> Option<&str> {
        self.json["statusMessage"].as_str()
    }

    /// All that the server said.
    pub fn as_json(&self) -> &Value {
        &self.json
    }

    pub(super) fn poll_interval(&self) -> Duration {
        let millis = self.json["pollIntervalMs"].as_f64();
        let suggested = millis.and_then(|millis| Duration::try_from_secs_f64(millis / 1000.0).ok());
        suggested.unwrap_or(USUAL_INTERVAL).max(SHORTEST_INTERVAL)
    }
}
