//! The sessions behind `Mcp-Session-Id`, their resumable streams, and their expiry.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Weak};
use std::time::Duration;

use http::StatusCode;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::respond::Refusal;
use crate::outbox::Outbox;
use crate::server::Session;
use crate::signing::random_token;
use crate::{Caller, Limits};

/// A stream's number has, above these bits, that of the session's copy; and in them, zero for the
/// session's own stream, which a GET opens. So no replica mistakes another's event ids for its own.
const STREAM_BITS: u32 = 32;

/// How many ended streams a session keeps, for a client that missed their ends.
const ENDED_STREAMS: usize = 16;

pub(super) struct Sessions {
    table: Arc<Mutex<Table>>,
    capacity: usize,
    max_idle: Duration,
}

#[derive(Default)]
struct Table {
    by_id: HashMap<String, Arc<HttpSession>>,
    is_swept: bool,
}

pub(super) struct HttpSession {
    pub(super) session: Arc<Session>,
    owner: Box<str>,
    pub(super) own_stream: u64,
    #[cfg(feature = "redis")]
    pub(super) mirror: Option<Arc<crate::replicas::Mirror>>,
    state: Mutex<State>,
}

struct State {
    leases: usize,
    last_used: Instant,
    last_stream: u64,
    streams: Vec<(u64, Arc<Outbox>)>,
}

/// Keeps a session from expiring while a call or a stream uses it.
pub(super) struct Lease(Arc<HttpSession>);

impl Sessions {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            table: Arc::default(),
            capacity: limits.sessions,
            max_idle: limits.session_idle,
        }
    }

    /// Keeps a session; or the copy of it that another request has made meanwhile.
    pub(super) fn insert(&self, id: &str, session: HttpSession) -> Result<Lease, Refusal> {
        let mut table = self.table.lock();
        match table.by_id.get(id) {
            Some(other) if !other.has_expired(self.max_idle) => return Ok(Lease::new(other)),
            Some(_) => table.remove(id),
            None => {}
        }
        if table.by_id.len() >= self.capacity {
            // Most clients leave without a DELETE; one that had not will initialize again.
            let idle = table
                .by_id
                .iter()
                .filter_map(|(id, session)| Some((session.idle_since()?, id)));
            let Some(oldest) = idle.min().map(|(_, id)| id.clone()) else {
                return Err(Refusal::for_now(
                    "The server has too many sessions; try again later",
                ));
            };
            table.remove(&oldest);
        }
        if !std::mem::replace(&mut table.is_swept, true) {
            tokio::spawn(sweep(Arc::downgrade(&self.table), self.max_idle));
        }
        let session = Arc::new(session);
        let lease = Lease::new(&session);
        table.by_id.insert(id.to_owned(), session);
        Ok(lease)
    }

    /// To another caller, a session is as unknown as one that never was.
    pub(super) fn find(&self, id: &str, caller: &Caller) -> Result<Lease, Refusal> {
        let table = self.table.lock();
        let is_usable = |session: &&Arc<HttpSession>| {
            *session.owner == caller.binding() && !session.has_expired(self.max_idle)
        };
        let session = table.by_id.get(id).filter(is_usable);
        session.map(Lease::new).ok_or_else(unknown_session)
    }

    pub(super) fn remove(&self, id: &str) {
        self.table.lock().remove(id);
    }

    pub(super) fn close_all(&self) {
        let all = std::mem::take(&mut self.table.lock().by_id);
        all.values().for_each(|removed| removed.session.close());
    }
}

impl Table {
    fn remove(&mut self, id: &str) {
        if let Some(removed) = self.by_id.remove(id) {
            removed.session.close();
        }
    }
}

pub(super) fn new_session_id() -> Result<String, Refusal> {
    random_token()
        .map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
}

pub(super) fn unknown_session() -> Refusal {
    Refusal::new(
        StatusCode::NOT_FOUND,
        "The session is unknown or has ended; send initialize without a session id",
    )
}

/// Whether this is the number of a session's own stream, here or on another replica.
pub(super) fn is_own_stream(number: u64) -> bool {
    number.trailing_zeros() >= STREAM_BITS
}

impl Drop for Sessions {
    fn drop(&mut self) {
        self.close_all();
    }
}

async fn sweep(table: Weak<Mutex<Table>>, max_idle: Duration) {
    const LONGEST_PAUSE: Duration = Duration::from_secs(60);
    loop {
        tokio::time::sleep((max_idle / 2).min(LONGEST_PAUSE)).await;
        let Some(table) = table.upgrade() else { return };
        let mut table = table.lock();
        for (_, expired) in table
            .by_id
            .extract_if(|_, session| session.has_expired(max_idle))
        {
            expired.session.close();
        }
        let roomy = table.by_id.len() * 2;
        table.by_id.shrink_to(roomy);
    }
}

impl HttpSession {
    pub(super) fn new(session: Arc<Session>, owner: &Caller) -> Self {
        Self {
            session,
            owner: owner.binding().into(),
            own_stream: 0,
            #[cfg(feature = "redis")]
            mirror: None,
            state: Mutex::new(State {
                leases: 0,
                last_used: Instant::now(),
                last_stream: 0,
                streams: Vec::new(),
            }),
        }
    }

    #[cfg(feature = "redis")]
    pub(super) fn mirrored(self, mirror: Arc<crate::replicas::Mirror>) -> Self {
        Self {
            own_stream: u64::from(mirror.number) << STREAM_BITS,
            mirror: Some(mirror),
            ..self
        }
    }

    /// Numbers the stream of a POST, and keeps it for a client that resumes.
    pub(super) fn add_stream(&self, outbox: Arc<Outbox>) -> u64 {
        let mut state = self.state.lock();
        let mut excess = state
            .streams
            .iter()
            .filter(|(_, stream)| stream.is_closed())
            .count()
            .saturating_sub(ENDED_STREAMS);
        state.streams.retain(|(_, stream)| {
            let is_dropped = excess > 0 && stream.is_closed();
            excess -= usize::from(is_dropped);
            !is_dropped
        });
        state.last_stream += 1;
        let number = self.own_stream + state.last_stream;
        state.streams.reserve_exact(1);
        state.streams.push((number, outbox));
        number
    }

    pub(super) fn stream(&self, number: u64) -> Option<Arc<Outbox>> {
        let state = self.state.lock();
        state
            .streams
            .iter()
            .find(|(known, _)| *known == number)
            .map(|(_, stream)| Arc::clone(stream))
    }

    fn idle_since(&self) -> Option<Instant> {
        let state = self.state.lock();
        (state.leases == 0).then_some(state.last_used)
    }

    fn has_expired(&self, max_idle: Duration) -> bool {
        self.idle_since()
            .is_some_and(|since| since.elapsed() >= max_idle)
    }
}

impl Lease {
    fn new(session: &Arc<HttpSession>) -> Self {
        session.state.lock().leases += 1;
        Self(Arc::clone(session))
    }
}

impl Clone for Lease {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Deref for Lease {
    type Target = HttpSession;

    fn deref(&self) -> &HttpSession {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.leases -= 1;
        state.last_used = Instant::now();
        if state.leases == 0 {
            drop(state);
            self.0.session.rest();
        }
    }
}
