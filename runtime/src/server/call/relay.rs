//! What a call knows that matters when it is passed on to an API.

use std::time::Duration;

use super::{Context, Operation};
use crate::base::Summarized;
use crate::protocol::JsonText;
use crate::server::fault::Fault;

impl Context {
    pub(crate) fn operation(&self) -> &Operation {
        &self.0.operation
    }

    pub(crate) fn is_read_of_resource(&self) -> bool {
        self.0.uri.is_some()
    }

    pub(crate) fn result_bytes(&self) -> usize {
        self.0.operation.result_limit(self.server())
    }

    /// The arguments as the client wrote them.
    pub(crate) fn arguments_text(&self) -> Option<JsonText<'_>> {
        let message = str::from_utf8(&self.0.message).ok()?;
        JsonText(message.trim_ascii()).pointer("/params/arguments")
    }

    /// These entries of `_meta`, and then these headers. Unlike [`meta`](Self::meta), it is for what
    /// does not change a result.
    pub(crate) fn propagated<const N: usize>(&self, names: [&str; N]) -> [[Option<&str>; N]; 2] {
        let http = self.0.origin.http.as_ref();
        [
            names.map(|name| self.meta_node(name)?.as_str()),
            names.map(|name| http?.headers.get(name)?.to_str().ok()),
        ]
    }

    #[cfg(feature = "otel")]
    pub(crate) fn trace(&self) -> &opentelemetry::Context {
        &self.0.trace
    }

    /// How long a request may take that is usually given `usual`.
    pub(crate) fn time_for(&self, usual: Duration) -> Duration {
        let of_calls = self.server().settings().limits.call_timeout;
        (self.0.operation.timeout).unwrap_or(usual.min(of_calls.unwrap_or(usual)))
    }

    /// Counts a write as it leaves, and takes it back if it is known to have had no effect.
    pub(crate) fn count_writes(&self, change: isize) {
        self.0.state.lock().writes += change;
    }

    pub(crate) fn may_have_written(&self) -> bool {
        self.0.state.lock().writes > 0
    }

    /// However a call fails inside, a model must not take that for proof that nothing happened.
    pub(super) fn warn_of_writes(&self, fault: Fault) -> Fault {
        match fault {
            Fault::Internal(cause) if self.may_have_written() => {
                let summary = format!(
                    "{}. The request may have arrived and changed something, so check before you repeat it",
                    Summarized::summary_of(&cause)
                );
                Fault::internal(Summarized::new(summary, cause))
            }
            other => other,
        }
    }
}
