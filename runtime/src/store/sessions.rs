//! The sessions behind `Mcp-Session-Id`, their resumable streams, and their expiry.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Weak};
use std::time::Duration;

use foldhash::fast::RandomState;
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::replay::{Charge, ReplayBudget};
use super::{SessionCopy, StoreError};
use crate::base::{Caller, Limits};
use crate::session::{Outbox, Session, Subscription};

/// The high bits of a stream's number name the session's copy, so no replica mistakes another's event
/// ids for its own. These low bits count its streams; zero is the one that a GET opens.
const STREAM_BITS: u32 = 32;

/// How many ended streams a session keeps, for a client that missed their ends.
const ENDED_STREAMS: usize = 16;

/// Makes the subscription for a URI and its topic, as another replica has.
pub(crate) type Resubscribe = dyn Fn(&str, &str) -> Subscription + Send + Sync;

pub(crate) struct SessionTable {
    table: Arc<Mutex<Table>>,
    capacity: usize,
    max_idle: Duration,
    replay: Arc<ReplayBudget>,
    pub(super) resubscribe: Arc<Resubscribe>,
}

#[derive(Default)]
struct Table {
    /// The ids are random and ours, so a quick hash is safe.
    by_id: HashMap<String, Arc<StoredSession>, RandomState>,
    is_swept: bool,
}

pub(crate) struct StoredSession {
    pub(crate) session: Arc<Session>,
    owner: Arc<str>,
    pub(crate) own_stream: u64,
    pub(crate) copy: Option<Arc<dyn SessionCopy>>,
    replay: Arc<ReplayBudget>,
    state: Mutex<State>,
}

#[cfg(feature = "__metrics")]
impl Drop for StoredSession {
    fn drop(&mut self) {
        metrics::gauge!("mcp_sessions").decrement(1.0);
    }
}

struct State {
    leases: usize,
    last_used: Instant,
    last_stream: u64,
    /// Those of its calls, oldest first.
    streams: Vec<Stream>,
    own_charge: Option<Box<Charge>>,
}

struct Stream {
    number: u64,
    outbox: Arc<Outbox>,
    /// Set once it has ended and nobody reads it.
    charge: Option<Charge>,
}

/// Keeps a session from expiring while a call or a stream uses it.
pub(crate) struct Lease(Arc<StoredSession>);

impl SessionTable {
    pub(crate) fn new(limits: &Limits, resubscribe: Arc<Resubscribe>) -> Self {
        Self {
            table: Arc::default(),
            capacity: limits.sessions,
            max_idle: limits.session_idle,
            replay: ReplayBudget::new(limits),
            resubscribe,
        }
    }

    /// Keeps a session; or the copy of it that another request has made meanwhile.
    pub(crate) fn insert(
        &self,
        id: &str,
        session: Arc<Session>,
        owner: &Caller,
        copy: Option<Arc<dyn SessionCopy>>,
    ) -> Result<Lease, StoreError> {
        let owner = owner.binding();
        let mut table = self.table.lock();
        match table.by_id.get(id) {
            Some(other) if !other.has_expired(self.max_idle) => return Ok(Lease::new(other)),
            Some(_) => table.remove(id),
            None => {}
        }
        if table.by_id.len() >= self.capacity {
            let displaced = table
                .displaced_by(&owner)
                .ok_or(StoreError::TooManySessions)?;
            table.remove(&displaced);
        }
        if !std::mem::replace(&mut table.is_swept, true) {
            tokio::spawn(sweep(Arc::downgrade(&self.table), self.max_idle).boxed());
        }
        let session = Arc::new(StoredSession {
            session,
            owner: owner.into(),
            own_stream: copy
                .as_ref()
                .map_or(0, |copy| u64::from(copy.number()) << STREAM_BITS),
            copy,
            replay: Arc::clone(&self.replay),
            state: Mutex::new(State {
                leases: 0,
                last_used: Instant::now(),
                last_stream: 0,
                streams: Vec::new(),
                own_charge: None,
            }),
        });
        #[cfg(feature = "__metrics")]
        metrics::gauge!("mcp_sessions").increment(1.0);
        let lease = Lease::new(&session);
        table.by_id.insert(id.to_owned(), session);
        Ok(lease)
    }

    /// To another caller, a session is as unknown as one that never was.
    pub(crate) fn find(&self, id: &str, caller: &Caller) -> Result<Lease, StoreError> {
        let table = self.table.lock();
        let is_usable = |session: &&Arc<StoredSession>| {
            *session.owner == caller.binding() && !session.has_expired(self.max_idle)
        };
        let session = table.by_id.get(id).filter(is_usable);
        session.map(Lease::new).ok_or(StoreError::UnknownSession)
    }

    pub(crate) fn remove(&self, id: &str) {
        self.table.lock().remove(id);
    }

    pub(crate) fn close_all(&self) {
        let all = std::mem::take(&mut self.table.lock().by_id);
        all.values().for_each(|removed| removed.session.close());
    }
}

impl Table {
    /// The session that makes room for a new one of `owner`: the idlest of the subject that has the
    /// most, if that is more than `owner` has. Most clients leave without a DELETE, and one that had
    /// not will initialize again. One in use goes only if its subject crowds the others out.
    fn displaced_by(&self, owner: &str) -> Option<String> {
        let mut held = HashMap::<&str, usize, RandomState>::default();
        for session in self.by_id.values() {
            *held.entry(&session.owner).or_default() += 1;
        }
        let own = held.get(owner).copied().unwrap_or_default();
        let too_many = (own + 1).max(self.by_id.len() / 10);
        let candidates = self.by_id.iter().filter_map(|(id, session)| {
            let (held, idle_since) = (*held.get(&*session.owner)?, session.idle_since());
            let may_go = match idle_since {
                Some(_) => held > own || *session.owner == *owner,
                None => held > too_many,
            };
            may_go.then_some((held, idle_since.map(Reverse), id))
        });
        candidates.max().map(|(.., id)| id.clone())
    }

    fn remove(&mut self, id: &str) {
        if let Some(removed) = self.by_id.remove(id) {
            removed.session.close();
        }
    }
}

/// Whether this is the number of a session's own stream, here or on another replica.
pub(crate) fn is_own_stream(number: u64) -> bool {
    number.trailing_zeros() >= STREAM_BITS
}

impl Drop for SessionTable {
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

impl StoredSession {
    /// Numbers the stream of a POST, and keeps it for a client that resumes.
    pub(crate) fn add_stream(&self, outbox: Arc<Outbox>) -> u64 {
        let mut state = self.state.lock();
        state.last_stream += 1;
        let number = self.own_stream + state.last_stream;
        state.streams.reserve_exact(1);
        state.streams.push(Stream {
            number,
            outbox,
            charge: None,
        });
        number
    }

    pub(crate) fn stream(&self, number: u64) -> Option<Arc<Outbox>> {
        let state = self.state.lock();
        let stream = state
            .streams
            .iter()
            .find(|stream| stream.number == number)?;
        stream
            .outbox
            .is_resumable()
            .then(|| Arc::clone(&stream.outbox))
    }

    /// Charges for the streams that nobody reads any more, and drops the oldest that do not fit.
    fn settle_replay(&self, state: &mut State) {
        let budget = &self.replay;
        let own = &self.session.outbox;
        let own_bytes = own.idle_bytes().unwrap_or_default();
        if state.own_charge.as_ref().map_or(0, |charge| charge.bytes) != own_bytes {
            state.own_charge = None;
            if own_bytes > 0 {
                state.own_charge = Some(Box::new(budget.charge(&self.owner, own, own_bytes)));
            }
        }
        let (mut bytes_left, mut streams_left) = (budget.for_a_session, ENDED_STREAMS);
        for index in (0..state.streams.len()).rev() {
            let Stream { outbox, charge, .. } = &mut state.streams[index];
            let charged = charge.as_ref().map(|charge| charge.bytes);
            let Some(bytes) =
                charged.or_else(|| outbox.idle_bytes().filter(|_| outbox.is_closed()))
            else {
                continue;
            };
            if bytes > bytes_left || streams_left == 0 {
                state.streams.remove(index);
            } else {
                charge.get_or_insert_with(|| budget.charge(&self.owner, outbox, bytes));
                (bytes_left, streams_left) = (bytes_left - bytes, streams_left - 1);
            }
        }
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
    fn new(session: &Arc<StoredSession>) -> Self {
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
    type Target = StoredSession;

    fn deref(&self) -> &StoredSession {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.leases -= 1;
        state.last_used = Instant::now();
        // A call and a reader each hold a lease, so only now can a stream become idle.
        self.0.settle_replay(&mut state);
        if state.leases == 0 {
            drop(state);
            self.0.session.shrink();
        }
    }
}
