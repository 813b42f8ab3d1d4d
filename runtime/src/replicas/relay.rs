//! The background work of a replica: sending events, hearing the others, and reconnecting.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::sync::{mpsc, oneshot};

use super::link::Incoming;
use super::note::Note;
use super::{Mirror, Shared};
use crate::hub::Event;
use crate::server::message::Id;
use crate::value::Node;

const FIRST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_RETRY: Duration = Duration::from_secs(2);

/// A connection that only listens would never notice that Redis has gone silent.
const PING_INTERVAL: Duration = Duration::from_secs(5);

/// How many events, or sessions, go to Redis at a time.
const BATCH: usize = 64;

pub(crate) enum Outgoing {
    Event(Event),
    /// Dropped once all before it is dealt with.
    Flush(oneshot::Sender<()>),
}

impl Shared {
    pub(super) async fn relay(self: Arc<Self>, queue: mpsc::Receiver<Outgoing>) {
        tokio::join!(
            self.stay_connected(),
            self.send(queue),
            self.ping(),
            self.keep_sessions_alive()
        );
    }

    async fn stay_connected(&self) {
        let mut has_missed = false;
        let mut pause = FIRST_RETRY;
        loop {
            match self.link.connect().await {
                Ok(incoming) => {
                    tracing::info!("connected to Redis");
                    if has_missed {
                        sync(self.all_mirrors()).await;
                        self.hub.report_all_updated();
                    }
                    self.listen(incoming).await;
                    self.link.disconnect();
                    tracing::warn!("lost Redis; serving alone until it is back");
                    pause = FIRST_RETRY;
                }
                Err(error) if pause == FIRST_RETRY => {
                    tracing::warn!(%error, "cannot connect to Redis; serving alone until it is back");
                    pause *= 2;
                }
                Err(_) => pause = (pause * 2).min(LONGEST_RETRY),
            }
            has_missed = true;
            tokio::time::sleep(pause).await;
        }
    }

    /// One note at a time, so that a subscription is in place before the next update is delivered.
    async fn listen(&self, mut incoming: Incoming) {
        while let Some(note) = incoming.next().await {
            match serde_json::from_slice(&note) {
                Ok(note) => self.hear(note).await,
                Err(error) => tracing::warn!(%error, "ignored a message from Redis"),
            }
        }
    }

    async fn hear(&self, note: Note) {
        let parse = |json| Node::parse(json, self.limits.nesting).unwrap_or_default();
        match &note {
            Note::Event(event) => self.hub.publish(event),
            Note::Changed { session, by } => {
                let mut others = self.mirrors_of(session);
                others.retain(|mirror| mirror.number != *by);
                sync(others).await;
            }
            Note::Cancelled { session, id } => {
                if let Some(id) = Id::read(&parse(id)) {
                    for mirror in self.mirrors_of(session) {
                        mirror.session.cancel_here(&id);
                    }
                }
            }
            Note::Answered { session, response } => {
                for mirror in self.mirrors_of(session) {
                    let response = parse(response);
                    if let Some(id) = response.get("id").and_then(Id::read) {
                        mirror.session.answer_here(&id, response);
                    }
                }
            }
        }
    }

    /// This replica's own events also come back through Redis, in order with the sessions' changes.
    async fn send(&self, mut queue: mpsc::Receiver<Outgoing>) {
        let mut batch = Vec::new();
        while queue.recv_many(&mut batch, BATCH).await > 0 {
            let (mut notes, mut flushes) = (Vec::new(), Vec::new());
            for outgoing in batch.drain(..) {
                match outgoing {
                    Outgoing::Event(event) => notes.push(Note::Event(event)),
                    Outgoing::Flush(done) => flushes.push(done),
                }
            }
            let texts: Vec<_> = notes.iter().map(Note::to_json).collect();
            if !notes.is_empty() && self.link.publish(&texts).await.is_err() {
                for note in notes {
                    self.hear(note).await;
                }
            }
        }
    }

    async fn ping(&self) {
        loop {
            tokio::time::sleep(PING_INTERVAL).await;
            let _ = self.link.ping().await;
        }
    }

    /// A session does not expire while a call or a stream uses it.
    async fn keep_sessions_alive(&self) {
        loop {
            tokio::time::sleep(self.limits.session_idle / 4).await;
            let mut busy = self.all_mirrors();
            busy.retain(|mirror| mirror.session.is_busy());
            sync(busy).await;
        }
    }
}

async fn sync(mirrors: Vec<Arc<Mirror>>) {
    futures_util::stream::iter(mirrors)
        .for_each_concurrent(BATCH, |mirror| async move { mirror.sync().await })
        .await;
}
