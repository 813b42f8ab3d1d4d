//! One client of the hub: its subscriptions, and the messages that it is sent.

use std::sync::Arc;

use bytes::Bytes;

use super::Filter;
use super::backlog::Moment;
use crate::cancellation::Cancellation;
use crate::json::{self, Object};
use crate::outbox::Outbox;
use crate::server::message::SUBSCRIPTION_ID;

/// Kept small, since every abandoned session has one.
pub(super) struct Listener {
    pub(super) outbox: Arc<Outbox>,
    pub(super) filter: Option<Box<Filter>>,
    /// The first event that found its stream closed.
    pub(super) away_since: Option<Moment>,
    /// Whether messages that it may not have had were dropped while it was away.
    pub(super) has_gap: bool,
    /// Each topic with a URI as this client spelled it, in order.
    uris: Vec<(Box<str>, Box<str>)>,
}

impl Listener {
    pub(super) fn new(outbox: Arc<Outbox>, filter: Option<Filter>) -> Self {
        Self {
            outbox,
            filter: filter.map(Box::new),
            away_since: None,
            has_gap: false,
            uris: Vec::new(),
        }
    }

    /// True if the topic is new to it.
    pub(super) fn subscribe(&mut self, topic: &str, uri: &str) -> bool {
        let is_new = self.uris_of(topic).next().is_none();
        let entry = (topic.into(), uri.into());
        if let Err(place) = self.uris.binary_search(&entry) {
            self.uris.reserve_exact(1);
            self.uris.insert(place, entry);
        }
        is_new
    }

    /// Gives the topic, if this was its last URI.
    pub(super) fn unsubscribe(&mut self, uri: &str) -> Option<Box<str>> {
        let place = self.uris.iter().position(|(_, other)| **other == *uri)?;
        let (topic, _) = self.uris.remove(place);
        let was_last = self.uris_of(&topic).next().is_none();
        was_last.then_some(topic)
    }

    /// Each subscribed URI, with its topic.
    pub(super) fn subscriptions(&self) -> impl Iterator<Item = (&str, &str)> {
        self.uris.iter().map(|(topic, uri)| (&**uri, &**topic))
    }

    pub(super) fn topics(&self) -> impl Iterator<Item = &str> {
        let groups = self.uris.chunk_by(|one, other| one.0 == other.0);
        groups.filter_map(|group| Some(&*group.first()?.0))
    }

    pub(super) fn report_updated(&self, topic: &str) {
        for uri in self.uris_of(topic) {
            self.deliver(self.update(uri));
        }
    }

    pub(super) fn update(&self, uri: &str) -> Bytes {
        self.message("notifications/resources/updated", |message| {
            message.member("uri", uri)
        })
    }

    pub(super) fn broadcast(&self, method: &str, params: &str) -> Bytes {
        self.message(method, |message| message.splice(json::members(params)))
    }

    pub(super) fn deliver(&self, message: Bytes) {
        let overflowed = self.filter.as_ref().map(|filter| &filter.overflowed);
        if overflowed.is_some_and(Cancellation::is_cancelled) || self.outbox.offer(message) {
            return;
        }
        tracing::debug!("a listener is not reading, and missed a notification");
        if let Some(overflowed) = overflowed {
            overflowed.cancel();
        }
    }

    fn uris_of(&self, topic: &str) -> impl Iterator<Item = &str> {
        let first = self.uris.partition_point(|(other, _)| **other < *topic);
        let from_there = self.uris.iter().skip(first);
        from_there.map_while(move |(other, uri)| (**other == *topic).then_some(&**uri))
    }

    fn message(&self, method: &str, params: impl FnOnce(&mut Object) -> &mut Object) -> Bytes {
        let mut message = Object::notification(method);
        params(&mut message);
        if let Some(filter) = &self.filter {
            message
                .open("_meta", b'{')
                .member(SUBSCRIPTION_ID, &filter.subscription)
                .close(b'}');
        }
        message.finish_compact()
    }
}
