//! Several processes as one server: Redis carries their events and holds their sessions.
//!
//! Each replica that serves a session keeps a copy of it, and brings that up to date with Redis on
//! every request. So a replica can go on while Redis is away, and refill one that comes back empty.

mod link;
mod mirror;
mod note;
mod relay;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

pub(crate) use link::Down;
pub(crate) use mirror::Mirror;
pub(crate) use relay::Outgoing;

use self::link::Link;
use crate::hub::Hub;
use crate::signing::Signer;
use crate::{Builder, Limits, ServerError};

/// Events that may wait to be sent to Redis. Further ones reach only this replica's listeners.
const QUEUED_EVENTS: usize = 65_536;

impl Builder {
    /// Shares notifications and sessions with the other replicas that have this Redis or Valkey
    /// (`redis://host:6379`), this server's name, and the same [signing key](Self::signing_key).
    ///
    /// The server must then be built within a tokio runtime. It starts even if Redis is down, and
    /// connects whenever it can.
    pub fn redis(mut self, url: impl Into<String>) -> Self {
        self.settings.redis_url = Some(url.into());
        self
    }
}

/// This server's place among the replicas, given up on drop.
pub(crate) struct Replicas {
    shared: Arc<Shared>,
    outgoing: mpsc::Sender<Outgoing>,
    _stop: DropGuard,
}

struct Shared {
    link: Link,
    hub: Hub,
    limits: Limits,
    /// By session id and number: each of a server's HTTP services has its own copies.
    mirrors: Mutex<BTreeMap<(String, u32), Weak<Mirror>>>,
}

impl Replicas {
    pub(crate) fn join(
        url: &str,
        name: &str,
        signer: &Signer,
        hub: &Hub,
        limits: &Limits,
    ) -> Result<Self, ServerError> {
        // Channels ignore the database number, so only this keeps staging apart from production.
        let sealed = signer.seal(&["replicas", name], "");
        let deployment: String = sealed.chars().skip(1).take(12).collect();
        let link = Link::new(url, format!("mcp-gen:{name}:{deployment}"))?;
        let runtime = Handle::try_current().map_err(|_| {
            ServerError::new("a server with Redis must be built within a tokio runtime")
        })?;
        let shared = Arc::new(Shared {
            link,
            hub: hub.clone(),
            limits: limits.clone(),
            mirrors: Mutex::default(),
        });
        let (outgoing, queue) = mpsc::channel(QUEUED_EVENTS);
        hub.relay_through(outgoing.clone());
        let stop = CancellationToken::new();
        let relaying = Arc::clone(&shared).relay(queue);
        runtime.spawn(stop.clone().run_until_cancelled_owned(relaying));
        Ok(Self {
            shared,
            outgoing,
            _stop: stop.drop_guard(),
        })
    }

    /// Waits for the first attempt to connect, however that ends.
    pub(crate) async fn started(&self) {
        let _ = self.shared.link.ping().await;
    }

    /// Waits until the events so far are sent, or have failed to be.
    pub(crate) async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        if self.outgoing.send(Outgoing::Flush(done)).await.is_ok() {
            let _ = flushed.await;
        }
    }
}

impl Shared {
    fn mirrors_of(&self, session: &str) -> Vec<Arc<Mirror>> {
        let range = (session.to_owned(), 0)..=(session.to_owned(), u32::MAX);
        let mirrors = self.mirrors.lock();
        mirrors
            .range(range)
            .filter_map(|(_, mirror)| mirror.upgrade())
            .collect()
    }

    fn all_mirrors(&self) -> Vec<Arc<Mirror>> {
        let mirrors = self.mirrors.lock();
        mirrors.values().filter_map(Weak::upgrade).collect()
    }
}
