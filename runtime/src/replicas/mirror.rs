//! This replica's copy of a session, kept in step with the hash in Redis.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use redis::Script;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;

use super::note::Note;
use super::{Down, Replicas, Shared};
use crate::outbox::Outbox;
use crate::server::{Handshake, Session, Stray};
use crate::signing::random_token;
use crate::value::Node;
use crate::{ClientInfo, LogLevel, Server};

static SYNC: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("sync.lua")));

// The fields of the hash.
const HELLO: &str = "hello";
const LOG_LEVEL: &str = "level";
/// Followed by a subscribed URI. The value is its topic.
const URI: &str = "uri:";
/// The number of the copy that has the session's own stream.
const STREAM: &str = "stream";
/// Differs after every change.
const STAMP: &str = "stamp";
/// Marks a deleted session, so that no copy brings it back.
const ENDED: &str = "ended";

type Fields = BTreeMap<String, String>;

/// What never changes.
#[derive(Serialize, Deserialize)]
struct Hello {
    owner: String,
    revision: String,
    client: serde_json::Value,
    capabilities: String,
}

pub(crate) struct Mirror {
    pub(super) session: Arc<Session>,
    /// Random, and so different from those of the session's other copies.
    pub(crate) number: u32,
    id: String,
    server: Server,
    shared: Arc<Shared>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The hash as it was last seen.
    known: Fields,
    /// Changes that Redis lacks, other than those that the session itself shows.
    unsent: Fields,
}

impl Replicas {
    /// Shares a session that was made here.
    pub(crate) fn share(
        &self,
        server: &Server,
        id: &str,
        owner: String,
        session: &Arc<Session>,
    ) -> Option<Arc<Mirror>> {
        let Handshake { revision, client } = session.handshake.get()?;
        let hello = Hello {
            owner,
            revision: revision.as_str().to_owned(),
            client: json!({"name": client.name(), "version": client.version()}),
            capabilities: client.capabilities().to_string(),
        };
        let state = State {
            unsent: [(HELLO.to_owned(), serde_json::to_string(&hello).ok()?)].into(),
            ..State::default()
        };
        self.mirror(server, id, Arc::clone(session), state)
    }

    /// Copies a session that was made elsewhere, if there is one and `owner` owns it.
    pub(crate) async fn load(
        &self,
        server: &Server,
        id: &str,
        owner: &str,
        outbox: Arc<Outbox>,
    ) -> Result<Option<(Arc<Session>, Arc<Mirror>)>, Down> {
        let command = redis::Cmd::hget(self.shared.key(id), HELLO);
        let reading = |mut connection| async move { command.query_async(&mut connection).await };
        let text: Option<String> = self.shared.link.run(reading).await?;
        Ok(text.and_then(|text| {
            let hello: Hello = serde_json::from_str(&text).ok()?;
            let parse = |json| Node::parse(json, self.shared.limits.nesting).ok();
            let client = hello.client.to_string();
            let handshake = Handshake {
                revision: hello.revision.parse().ok()?,
                client: ClientInfo::new(
                    parse(&client).as_ref(),
                    parse(&hello.capabilities).as_ref(),
                ),
            };
            (hello.owner == owner).then_some(())?;
            let session = Session::new(outbox);
            session.handshake.set(handshake).ok()?;
            let state = State {
                known: [
                    (HELLO.to_owned(), text),
                    (STAMP.to_owned(), "unknown".to_owned()),
                ]
                .into(),
                ..State::default()
            };
            let mirror = self.mirror(server, id, Arc::clone(&session), state)?;
            Some((session, mirror))
        }))
    }

    fn mirror(
        &self,
        server: &Server,
        id: &str,
        session: Arc<Session>,
        state: State,
    ) -> Option<Arc<Mirror>> {
        // Thirty bits, so that the ids of questions, which start there, fit any client's integers.
        let number = getrandom::u32().ok()? >> 2;
        session.become_copy(number);
        let mirror = Arc::new(Mirror {
            session,
            number,
            id: id.to_owned(),
            server: server.clone(),
            shared: Arc::clone(&self.shared),
            state: Mutex::new(state),
        });
        let mut mirrors = self.shared.mirrors.lock();
        mirrors.insert((id.to_owned(), number), Arc::downgrade(&mirror));
        Some(mirror)
    }
}

impl Mirror {
    /// Sends this copy's changes, takes the others', and renews the session. While Redis is down
    /// the copy serves as it is, and its changes wait.
    pub(crate) async fn sync(&self) {
        let _ = self.exchange(&mut *self.state.lock().await).await;
    }

    /// Passes on what a message has changed, and what in it was meant for another replica.
    pub(crate) async fn save(&self) {
        let session = || self.id.clone();
        let notes = self
            .session
            .take_strays()
            .into_iter()
            .map(|stray| match stray {
                Stray::Cancellation { id } => Note::Cancelled {
                    session: session(),
                    id,
                },
                Stray::Answer { response } => Note::Answered {
                    session: session(),
                    response,
                },
            });
        let notes: Vec<_> = notes.map(|note| note.to_json()).collect();
        if !notes.is_empty() {
            let _ = self.shared.link.publish(&notes).await;
        }
        let mut state = self.state.lock().await;
        if self
            .changes(&state)
            .is_some_and(|changes| !changes.is_empty())
        {
            let _ = self.exchange(&mut state).await;
        }
    }

    /// Brings the session's own stream to this copy. True if it was last at another.
    pub(crate) async fn claim_stream(&self) -> bool {
        let mut state = self.state.lock().await;
        let number = self.number.to_string();
        let holder = state.unsent.get(STREAM).or(state.known.get(STREAM));
        let has_moved = holder.is_some_and(|holder| *holder != number);
        state.unsent.insert(STREAM.to_owned(), number);
        let _ = self.exchange(&mut state).await;
        has_moved
    }

    /// Ends the session on every replica.
    pub(crate) async fn end(&self) -> Result<(), Down> {
        let changes = [(ENDED.to_owned(), "yes".to_owned())].into();
        self.send("", &changes).await.map(drop)
    }

    async fn exchange(&self, state: &mut State) -> Result<(), Down> {
        let Some(mut changes) = self.changes(state) else {
            return Ok(());
        };
        let stamp = state.known.get(STAMP).map_or("", String::as_str);
        let mut remote = self.send(stamp, &changes).await?;
        if remote.is_empty() {
            // Redis restarted, or dropped the session to make room.
            let mut everything = state.known.clone();
            everything.append(&mut changes);
            changes = everything;
            remote = self.send("", &changes).await?;
        }
        if remote.contains_key(ENDED) {
            self.session.close();
        } else if remote.contains_key(HELLO) {
            state.known.append(&mut changes);
            state.known.retain(|_, value| !value.is_empty());
            state.unsent.clear();
            self.take(&state.known, &remote);
            state.known = remote;
        }
        Ok(())
    }

    /// What Redis lacks, with an empty value for a field to remove. `None` once this copy is closed.
    fn changes(&self, State { known, unsent }: &State) -> Option<Fields> {
        let (level, subscriptions) = self.session.preferences()?;
        let level = level.and_then(|level| Some(json!(level).as_str()?.to_owned()));
        let mut changes: Fields = subscriptions
            .into_iter()
            .map(|(uri, topic)| (format!("{URI}{uri}"), topic))
            .chain(level.map(|level| (LOG_LEVEL.to_owned(), level)))
            .chain(unsent.clone())
            .collect();
        for field in known.keys().filter(|field| field.starts_with(URI)) {
            changes.entry(field.clone()).or_default();
        }
        changes.retain(|field, value| known.get(field) != Some(value));
        Some(changes)
    }

    /// Applies to the session what the other copies changed.
    fn take(&self, before: &Fields, after: &Fields) {
        let (session, hub) = (&self.session, &self.shared.hub);
        let gone = before.keys().filter(|field| !after.contains_key(*field));
        for uri in gone.filter_map(|field| field.strip_prefix(URI)) {
            session.listening(hub, |place| place.unsubscribe(uri));
        }
        let is_new = |(field, value): &(&String, &String)| before.get(*field) != Some(*value);
        for (field, value) in after.iter().filter(is_new) {
            if let Some(uri) = field.strip_prefix(URI) {
                let subscription = self.server.subscription_from_replica(uri, value);
                session.listening(hub, |place| place.subscribe(subscription, usize::MAX));
            } else if field == STREAM && *value != self.number.to_string() {
                session.outbox.release_reader();
            } else if field == LOG_LEVEL
                && let Some(level) = LogLevel::read(&Node::String(value.into()))
            {
                session.set_log_level(level);
            }
        }
    }

    async fn send(&self, known_stamp: &str, changes: &Fields) -> Result<Fields, Down> {
        let Shared { link, limits, .. } = &*self.shared;
        let (mut new_stamp, mut note) = Default::default();
        if !changes.is_empty() {
            let (session, by) = (self.id.clone(), self.number);
            new_stamp = random_token().map_err(|_| Down)?;
            note = Note::Changed { session, by }.to_json();
        }
        let mut call = SYNC.key(self.shared.key(&self.id));
        call.key(format!("{}:sessions", link.prefix))
            .arg((known_stamp, new_stamp))
            .arg(limits.session_idle.as_millis().max(1).to_string())
            .arg((limits.sessions, &link.prefix, note))
            .arg(changes);
        link.run(|mut connection| async move { call.invoke_async(&mut connection).await })
            .await
            .map(|flat: Vec<(String, String)>| flat.into_iter().collect())
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        let key = (std::mem::take(&mut self.id), self.number);
        self.shared.mirrors.lock().remove(&key);
    }
}

impl Shared {
    fn key(&self, session: &str) -> String {
        format!("{}:session:{session}", self.link.prefix)
    }
}
