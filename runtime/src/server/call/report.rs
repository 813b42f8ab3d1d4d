//! Progress, log messages and notifications, sent ahead of the result.

use bytes::Bytes;
use serde::Serialize;

use super::{CallState, Context};
use crate::base::{Error, char_boundary};
use crate::protocol::{Feature, JsonWriter, LogLevel, NotificationMethod, meta, writer};
use crate::value::{Node, Number, Shape, to_json};

/// How far a method has come.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    done: f64,
    total: Option<f64>,
    message: Option<String>,
}

impl Progress {
    /// This much is done, in any unit.
    pub fn new(done: f64) -> Self {
        Self {
            done,
            total: None,
            message: None,
        }
    }

    /// Out of this much.
    #[must_use]
    pub fn with_total(mut self, total: f64) -> Self {
        self.total = Some(total);
        self
    }

    /// With a line for people.
    #[must_use]
    pub fn with_message(mut self, message: impl Into<String>) -> Self {
        self.message = Some(message.into());
        self
    }

    fn into_status(self) -> String {
        const MOST_BYTES: usize = 1024;
        match (self.message, self.total) {
            (Some(message), _) => message[..char_boundary(&message, MOST_BYTES)].to_owned(),
            (None, Some(total)) => format!("{} of {total}", self.done),
            (None, None) => format!("{} done", self.done),
        }
    }
}

impl Context {
    /// Reports progress, if the client asked for it. In a task it becomes the status message.
    ///
    /// MCP requires the count to rise. One that does not is sent as just above the last.
    pub async fn progress(&self, progress: Progress) {
        if let Some(link) = self.task() {
            link.send_modify(|task| task.message = Some(progress.into_status()));
            return tokio::task::coop::consume_budget().await;
        }
        let Some(token) = self.progress_token() else {
            return;
        };
        let (done, message) = (progress.done, progress.message);
        let total = progress.total.filter(|total| total.is_finite()).map(number);
        self.send(|state| {
            self.progress_notification(token, state, done, message.as_deref(), |params| {
                params.optional("total", total)
            })
        })
        .await;
    }

    /// Sends the client a log message, if it asked for this level. `data` is usually a string.
    pub async fn log(&self, level: LogLevel, data: impl Serialize) {
        let threshold = match &self.0.origin.session {
            Some(session) if self.revision().has_handshake() => Some(session.log_level()),
            _ => self.meta_node(meta::LOG_LEVEL).and_then(LogLevel::read),
        };
        if threshold.is_none_or(|threshold| level < threshold) {
            return;
        }
        let data = match crate::value::one_line(&data) {
            Ok(data) => data,
            Err(error) => return tracing::warn!(%error, "a log message for the client is not JSON"),
        };
        let method = NotificationMethod::Log.as_str();
        let message = writer::notification(method, |params| {
            params.member("level", &level).raw("data", &data)
        });
        self.send(|_| message).await;
    }

    /// Lets go of the HTTP connection during a long call. A 2025-11-25 client reconnects for the
    /// rest of the stream; for any other client this does nothing.
    pub fn release_connection(&self) {
        if let Some(outlet) = self.0.origin.stream()
            && self.revision().has(Feature::StreamPriming)
        {
            outlet.release_reader();
        }
    }

    /// Sends a design's notification to this request's client. Fails if it breaks its schema.
    #[doc(hidden)]
    pub async fn notify(
        &self,
        method: &str,
        shape: &Shape,
        payload: impl Serialize,
    ) -> Result<(), Error> {
        let payload = to_json(shape, &payload)?;
        let notification =
            writer::notification(method, |params| params.splice(writer::members(&payload)));
        self.send(|_| notification).await;
        Ok(())
    }

    pub(super) fn progress_token(&self) -> Option<&Node<'static>> {
        self.meta_node(meta::PROGRESS_TOKEN)
            .filter(|token| matches!(token, Node::String(_) | Node::Number(_)))
    }

    pub(super) fn progress_notification(
        &self,
        token: &Node<'_>,
        state: &mut CallState,
        done: f64,
        message: Option<&str>,
        rest: impl FnOnce(&mut JsonWriter) -> &mut JsonWriter,
    ) -> Bytes {
        let done = if done.is_finite() { done } else { 0.0 };
        let done = state
            .last_progress
            .map_or(done, |last| done.max(last.next_up()).min(f64::MAX));
        state.last_progress = Some(done);
        let message = message.filter(|_| self.revision().has(Feature::ProgressMessage));
        writer::notification(NotificationMethod::Progress.as_str(), |params| {
            params
                .member(meta::PROGRESS_TOKEN, token)
                .member("progress", &number(done));
            rest(params.optional("message", message))
        })
    }
}

/// A whole count goes out as an integer, which every client can read.
fn number(value: f64) -> Node<'static> {
    let float = Number::Float(value);
    let whole = float.as_integer().and_then(Number::from_integer);
    Node::Number(whole.unwrap_or(float))
}
