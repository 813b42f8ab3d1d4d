//! Several processes as one server: Redis carries their events and holds their sessions.
//!
//! Each replica that serves a session keeps a copy of it, and brings that up to date with Redis on
//! every request. So a replica can go on while Redis is away, and refill one that comes back empty.

mod copy;
mod ended;
mod event_queue;
mod forwarding;
mod hash;
mod link;
mod note;
mod relay;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Weak};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio_util::sync::{CancellationToken, DropGuard};

use self::copy::RedisCopy;
use self::ended::Ended;
use self::event_queue::EventQueue;
use self::forwarding::Forwarding;
use self::link::RedisLink;
pub(crate) use self::link::{REDIS_TIMEOUT, redis_client, redis_prefix};
use self::relay::RelayTask;
use super::sessions::SessionTable;
use super::{Found, Store, StoreError, Unreachable};
use crate::base::{Caller, Limits, ServerError, Signer};
use crate::session::{Broadcaster, Missed, Session};

/// This server's place among the replicas, given up on drop.
pub(crate) struct RedisStore {
    shared: Arc<Shared>,
    _stop: DropGuard,
}

struct Shared {
    link: RedisLink,
    broadcaster: Broadcaster,
    limits: Limits,
    /// Every kind of event that this server has.
    every_kind: Missed,
    event_queue: Arc<EventQueue>,
    /// When it last heard of an event, by [`hash::now`].
    last_event: AtomicU64,
    forwarding: Forwarding,
    ended: Mutex<Ended>,
    /// By session id and number: each of a server's HTTP services has its own copies.
    copies: Mutex<BTreeMap<(String, u32), Weak<RedisCopy>>>,
}

impl RedisStore {
    pub(crate) fn join(
        url: &str,
        name: &str,
        signer: &Signer,
        broadcaster: &Broadcaster,
        limits: &Limits,
        every_kind: Missed,
    ) -> Result<Self, ServerError> {
        let link = RedisLink::new(url, redis_prefix(name, signer))?;
        let runtime = Handle::try_current().map_err(|_| {
            ServerError::new("a server with Redis must be built within a tokio runtime")
        })?;
        let shared = Arc::new(Shared {
            link,
            broadcaster: broadcaster.clone(),
            limits: limits.clone(),
            every_kind,
            event_queue: Arc::default(),
            last_event: hash::now().into(),
            forwarding: Forwarding::new(),
            ended: Mutex::default(),
            copies: Mutex::default(),
        });
        // For the sessions that come here from replicas that have run longer.
        broadcaster.report_missed(every_kind);
        let event_queue = Arc::clone(&shared.event_queue);
        broadcaster.relay_through(Arc::new(move |event, local| event_queue.push(event, local)));
        let stop = CancellationToken::new();
        let relaying = RelayTask(Arc::clone(&shared)).run();
        runtime.spawn(stop.clone().run_until_cancelled_owned(relaying));
        Ok(Self {
            shared,
            _stop: stop.drop_guard(),
        })
    }
}

impl Store for RedisStore {
    fn create<'a>(
        &'a self,
        table: &'a SessionTable,
        id: &'a str,
        session: Arc<Session>,
        owner: &'a Caller,
    ) -> Found<'a> {
        Box::pin(async move {
            let copy = self
                .share(table, id, owner.binding(), &session)
                .ok_or(Unreachable)?;
            let lease = table.insert(id, session, owner, Some(Arc::clone(&copy) as _))?;
            // Without Redis, it is shared once that is back.
            let _ = copy.sync().await;
            Ok(lease)
        })
    }

    fn find<'a>(&'a self, table: &'a SessionTable, id: &'a str, caller: &'a Caller) -> Found<'a> {
        Box::pin(async move {
            let is_an_id = id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
            let lease = match table.find(id, caller) {
                Err(_) if is_an_id => {
                    let copy = self.load(table, id, &caller.binding()).await?;
                    let copy = copy.ok_or(StoreError::UnknownSession)?;
                    table.insert(id, Arc::clone(&copy.session), caller, Some(copy))?
                }
                found => found?,
            };
            if let Some(copy) = &lease.copy {
                copy.refresh().await?;
            }
            if lease.session.outbox.is_closed() {
                table.remove(id);
                return Err(StoreError::UnknownSession);
            }
            Ok(lease)
        })
    }

    fn is_reachable(&self) -> bool {
        self.shared.link.is_up()
    }

    fn started(&self) -> BoxFuture<'_, ()> {
        Box::pin(async { _ = self.shared.link.ping().await })
    }

    fn flush(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            _ = tokio::time::timeout(REDIS_TIMEOUT, self.shared.event_queue.flushed()).await
        })
    }
}

impl Shared {
    fn copies_of(&self, session: &str) -> Vec<Arc<RedisCopy>> {
        let range = (session.to_owned(), 0)..=(session.to_owned(), u32::MAX);
        let copies = self.copies.lock();
        copies
            .range(range)
            .filter_map(|(_, copy)| copy.upgrade())
            .collect()
    }

    fn all_copies(&self) -> Vec<Arc<RedisCopy>> {
        let copies = self.copies.lock();
        copies.values().filter_map(Weak::upgrade).collect()
    }
}
