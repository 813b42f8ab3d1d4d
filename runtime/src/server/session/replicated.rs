//! What a session needs in order to be one of several copies, each on a replica.

use super::Session;
use crate::LogLevel;

/// A client's message, as JSON, about something that this copy does not know.
pub(crate) enum Stray {
    Cancellation { id: String },
    Answer { response: String },
}

/// Each subscribed URI, with its topic.
type Subscriptions = Vec<(String, String)>;

impl Session {
    /// Keeps strays from now on, and numbers its questions apart from those of other copies.
    pub(crate) fn become_copy(&self, number: u32) {
        let mut state = self.state.lock();
        state.last_question = number.into();
        state.strays = Some(Vec::new());
    }

    pub(crate) fn take_strays(&self) -> Vec<Stray> {
        let mut state = self.state.lock();
        state
            .strays
            .as_mut()
            .map(std::mem::take)
            .unwrap_or_default()
    }

    /// What the client has set since its handshake. `None` once the session is closed.
    pub(crate) fn preferences(&self) -> Option<(Option<LogLevel>, Subscriptions)> {
        let state = self.state.lock();
        let subscriptions = state.listening.as_ref().map(|place| place.subscriptions());
        (!state.closed).then(|| (state.log_level, subscriptions.unwrap_or_default()))
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.outbox.is_attached() || !self.state.lock().in_flight.is_empty()
    }

    pub(super) fn keep_stray(&self, stray: impl FnOnce() -> Stray) {
        if let Some(strays) = &mut self.state.lock().strays {
            strays.push(stray());
        }
    }
}
