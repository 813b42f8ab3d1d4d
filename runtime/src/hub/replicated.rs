//! What a hub does only among replicas.

use tokio::sync::mpsc::Sender;

use super::{Event, Hub, Listener, Listening};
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
        let state = self.0.lock();
        state
            .listeners
            .values()
            .for_each(Listener::report_all_updated);
    }
}

impl Listening {
    pub(crate) fn report_all_updated(&self) {
        if let Some(listener) = self.hub.0.lock().listeners.get(&self.key) {
            listener.report_all_updated();
        }
    }

    /// Each subscribed URI, with its topic.
    pub(crate) fn subscriptions(&self) -> Vec<(String, String)> {
        let state = self.hub.0.lock();
        let listener = state.listeners.get(&self.key);
        listener
            .into_iter()
            .flat_map(|listener| &listener.uris)
            .flat_map(|(topic, uris)| uris.iter().map(|uri| (uri.clone(), topic.clone())))
            .collect()
    }
}

impl Listener {
    fn report_all_updated(&self) {
        for uri in self.uris.values().flatten() {
            self.report_updated(uri);
        }
    }
}
