//! Where HTTP sessions live, and how events reach every replica: in this process's memory, or in Redis.

mod memory;
#[cfg(feature = "redis")]
mod redis;
mod replay;
mod sessions;

use std::sync::Arc;

use futures_util::future::BoxFuture;

#[cfg(feature = "redis")]
pub(crate) use self::redis::{REDIS_TIMEOUT, RedisStore, redis_client, redis_prefix};
pub(crate) use memory::MemoryStore;
pub(crate) use sessions::{Lease, SessionTable, is_own_stream};

use crate::base::Caller;
use crate::session::{Effect, Session};

pub(crate) type Found<'a> = BoxFuture<'a, Result<Lease, StoreError>>;

/// The state that a server's replicas share. Each HTTP service keeps the sessions that it serves
/// in a table of its own, which the store fills.
///
/// A store for several replicas also carries their events, through [`Broadcaster::relay_through`](crate::session::Broadcaster::relay_through).
pub(crate) trait Store: Send + Sync {
    /// Keeps a session that has just had its handshake.
    fn create<'a>(
        &'a self,
        table: &'a SessionTable,
        id: &'a str,
        session: Arc<Session>,
        owner: &'a Caller,
    ) -> Found<'a>;

    /// The caller's session, up to date.
    fn find<'a>(&'a self, table: &'a SessionTable, id: &'a str, caller: &'a Caller) -> Found<'a>;

    /// As far as is known, without asking it.
    fn is_reachable(&self) -> bool {
        true
    }

    /// Waits until other replicas' events can be heard, or the attempt has failed.
    fn started(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    /// Waits until the events so far have gone to the other replicas, or cannot.
    fn flush(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

/// This replica's copy of a session that others serve too.
pub(crate) trait SessionCopy: Send + Sync {
    /// Differs from those of the session's other copies.
    fn number(&self) -> u32;

    /// Brings it up to date, ahead of a request.
    fn refresh(&self) -> BoxFuture<'_, Result<(), Unreachable>>;

    /// Passes on what a message did. Changes can wait for the store; an answer or a cancellation fails.
    fn save(&self, effects: Vec<Effect>) -> BoxFuture<'_, Result<(), Unreachable>>;

    /// Brings the session's own stream here. True if it may have missed events on the way.
    fn claim_stream(&self) -> BoxFuture<'_, bool>;

    /// Ends the session on every replica.
    fn end(&self) -> BoxFuture<'_, Result<(), Unreachable>>;
}

pub(crate) enum StoreError {
    UnknownSession,
    TooManySessions,
    Unreachable,
}

/// The store cannot be reached. The log has the cause.
pub(crate) struct Unreachable;

impl From<Unreachable> for StoreError {
    fn from(Unreachable: Unreachable) -> Self {
        Self::Unreachable
    }
}
