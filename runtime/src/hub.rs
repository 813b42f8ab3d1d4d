//! Delivers the notifications that belong to no request, to whoever is listening for them.

#[cfg(feature = "redis")]
mod replicated;

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::Error;
use crate::json::{self, Object};
use crate::outbox::Outbox;
use crate::server::message::{Id, SUBSCRIPTION_ID};
use crate::uri::expand;
use crate::value::{Shape, to_json};

/// The listeners of one server. A generated `Notifier` is a typed face on this.
#[derive(Clone, Default)]
pub struct Hub(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    next_key: u64,
    listeners: HashMap<u64, Listener>,
    /// By canonical URI, so that every spelling of one resource hears of its changes.
    topics: HashMap<String, Topic>,
    #[cfg(feature = "redis")]
    relay: Option<tokio::sync::mpsc::Sender<crate::replicas::Outgoing>>,
}

struct Topic {
    listeners: BTreeSet<u64>,
    /// Stops the `watch` method when the topic goes.
    _watch: Option<DropGuard>,
}

struct Listener {
    outbox: Arc<Outbox>,
    filter: Option<Filter>,
    /// For each topic, the URIs as this client spelled them.
    uris: HashMap<String, BTreeSet<String>>,
}

/// What one `subscriptions/listen` asked for. A session has no filter, and hears everything.
pub(crate) struct Filter {
    pub(crate) subscription: Id,
    pub(crate) methods: Vec<String>,
    /// Tripped when the client falls too far behind, so that it learns that it missed something.
    pub(crate) overflowed: CancellationToken,
}

#[cfg_attr(feature = "redis", derive(Serialize, serde::Deserialize))]
pub(crate) enum Event {
    Notification { method: String, params: String },
    Updated { topic: String },
}

impl Event {
    fn list_changed(list: &str) -> Self {
        Self::Notification {
            method: format!("notifications/{list}/list_changed"),
            params: "{}".to_owned(),
        }
    }
}

impl Hub {
    /// Sends a design's notification to every listener. Fails if the payload breaks its schema.
    pub fn broadcast(
        &self,
        method: &str,
        shape: &Shape,
        payload: &impl Serialize,
    ) -> Result<(), Error> {
        let params = to_json(shape, payload)?;
        self.share(Event::Notification {
            method: method.to_owned(),
            params,
        });
        Ok(())
    }

    /// Tells the subscribers of the resource with this URI template and these variables.
    pub fn resource_updated(&self, template: &str, params: &impl Serialize) {
        self.share(Event::Updated {
            topic: expand(template, params),
        });
    }

    /// Tells clients to list the resources again.
    pub fn resources_changed(&self) {
        self.share(Event::list_changed("resources"));
    }

    /// Only for this replica's listeners: the others' lists have not changed.
    pub(crate) fn list_changed(&self, list: &str) {
        self.publish(&Event::list_changed(list));
    }

    /// Delivers an event on every replica.
    fn share(&self, event: Event) {
        #[cfg(feature = "redis")]
        let Some(event) = self.relay(event) else {
            return;
        };
        self.publish(&event);
    }

    /// Delivers an event on this replica.
    pub(crate) fn publish(&self, event: &Event) {
        let state = self.0.lock();
        match event {
            Event::Notification { method, params } => {
                let wants = |listener: &&Listener| {
                    listener
                        .filter
                        .as_ref()
                        .is_none_or(|filter| filter.methods.contains(method))
                };
                for listener in state.listeners.values().filter(wants) {
                    listener.deliver(method, |message| message.splice(json::members(params)));
                }
            }
            Event::Updated { topic } => {
                let keys = state
                    .topics
                    .get(topic)
                    .into_iter()
                    .flat_map(|topic| &topic.listeners);
                for listener in keys.filter_map(|key| state.listeners.get(key)) {
                    for uri in listener.uris.get(topic).into_iter().flatten() {
                        listener.report_updated(uri);
                    }
                }
            }
        }
    }

    /// Adds a listener with these subscriptions. `acknowledge` runs before any event can reach it,
    /// and no event from then on misses it.
    pub(crate) fn listen(
        &self,
        outbox: Arc<Outbox>,
        filter: Option<Filter>,
        subscriptions: Vec<Subscription>,
        acknowledge: impl FnOnce(),
    ) -> Listening {
        let mut state = self.0.lock();
        acknowledge();
        state.next_key += 1;
        let key = state.next_key;
        state.listeners.insert(
            key,
            Listener {
                outbox,
                filter,
                uris: HashMap::new(),
            },
        );
        subscriptions
            .into_iter()
            .for_each(|subscription| state.subscribe(key, subscription));
        Listening {
            hub: self.clone(),
            key,
        }
    }
}

impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hub").finish_non_exhaustive()
    }
}

impl Listener {
    fn report_updated(&self, uri: &str) {
        self.deliver("notifications/resources/updated", |message| {
            message.member("uri", uri)
        });
    }

    fn deliver(&self, method: &str, params: impl FnOnce(&mut Object) -> &mut Object) {
        let mut message = Object::notification(method);
        params(&mut message);
        if let Some(filter) = &self.filter {
            if filter.overflowed.is_cancelled() {
                return;
            }
            message
                .open("_meta", b'{')
                .member(SUBSCRIPTION_ID, &filter.subscription)
                .close(b'}');
        }
        if !self.outbox.offer(message.finish_compact()) {
            tracing::debug!(
                method,
                "a listener is not reading, and missed a notification"
            );
            self.filter
                .iter()
                .for_each(|filter| filter.overflowed.cancel());
        }
    }
}

pub(crate) struct Subscription {
    pub(crate) uri: String,
    pub(crate) topic: String,
    /// Starts the resource's `watch` method, which runs until the token is tripped.
    pub(crate) watch: Option<Box<dyn FnOnce(CancellationToken) + Send>>,
}

impl State {
    fn subscribe(&mut self, key: u64, Subscription { uri, topic, watch }: Subscription) {
        let Some(listener) = self.listeners.get_mut(&key) else {
            return;
        };
        listener.uris.entry(topic.clone()).or_default().insert(uri);
        let topic = self.topics.entry(topic).or_insert_with(|| Topic {
            listeners: BTreeSet::new(),
            _watch: watch.map(|start| {
                let stop = CancellationToken::new();
                start(stop.clone());
                stop.drop_guard()
            }),
        });
        topic.listeners.insert(key);
    }

    fn leave(&mut self, key: u64, topic: &str) {
        let is_deserted = self.topics.get_mut(topic).is_some_and(|topic| {
            topic.listeners.remove(&key);
            topic.listeners.is_empty()
        });
        if is_deserted {
            self.topics.remove(topic);
        }
    }
}

/// A listener's place in the hub, given up on drop.
pub(crate) struct Listening {
    hub: Hub,
    key: u64,
}

impl Listening {
    /// Refuses a new subscription once the listener has `limit` of them.
    pub(crate) fn subscribe(&self, subscription: Subscription, limit: usize) -> bool {
        let mut state = self.hub.0.lock();
        let uris = || {
            state
                .listeners
                .get(&self.key)
                .into_iter()
                .flat_map(|l| l.uris.values().flatten())
        };
        let fits = uris().count() < limit || uris().any(|uri| *uri == subscription.uri);
        if fits {
            state.subscribe(self.key, subscription);
        }
        fits
    }

    pub(crate) fn unsubscribe(&self, uri: &str) {
        let mut state = self.hub.0.lock();
        let Some(listener) = state.listeners.get_mut(&self.key) else {
            return;
        };
        let emptied = listener
            .uris
            .extract_if(|_, uris| uris.remove(uri) && uris.is_empty());
        for (topic, _) in emptied.collect::<Vec<_>>() {
            state.leave(self.key, &topic);
        }
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let mut state = self.hub.0.lock();
        let listener = state.listeners.remove(&self.key);
        for topic in listener.iter().flat_map(|listener| listener.uris.keys()) {
            state.leave(self.key, topic);
        }
    }
}
