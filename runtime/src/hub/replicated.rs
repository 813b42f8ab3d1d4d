//! What a hub does only among replicas.

use tokio::sync::mpsc::Sender;

use super::{Event, Hub, Listening};
use crate::replicas::Outgoing;

impl Hub {
    pub(crate) fn relay_through(&self, relay: Sender<Outgoing>) {
        self.0.lock().relay = Some(relay);
    }

    /// Hands the event back if it cannot go to the replicas, this one among them.
    pub(super) fn relay(&self, event: Event) -> Option<Event> {
        let state = self.0.lock();
        let Some(relay) = state.relay.as_ref().filter(|relay| !relay.is_closed()) else {
            return Some(event);
        };
        let Ok(place) = relay.try_reserve() else {
            tracing::warn!("Redis is too far behind; the other replicas miss a notification");
            return Some(event);
        };
        place.send(Outgoing::Event(event));
        None
    }

    /// After a gap in what was heard, any resource may have changed.
    pub(crate) fn report_all_updated(&self) {
        self.0.lock().audience.report_all_updated();
    }
}

impl Listening {
    /// For a session whose stream has come from another replica, which sent it the backlog.
    pub(crate) fn start_afresh(&self) {
        self.hub.0.lock().audience.start_afresh(self.key);
    }

    /// Each subscribed URI, with its topic.
    pub(crate) fn subscriptions(&self) -> Vec<(String, String)> {
        let audience = &self.hub.0.lock().audience;
        let subscriptions = audience.subscriptions(self.key);
        subscriptions
            .map(|(uri, topic)| (uri.to_owned(), topic.to_owned()))
            .collect()
    }
}
