//! The tasks extension: calls that outlive their request and, with a durable store, their process.
//!
//! The store holds the truth about a task. Every change, by its method or by a client on any
//! replica, is a compare-and-swap of its one record.

mod options;
mod record;
mod recovery;
mod runner;
mod store;

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::StatusCode;
use parking_lot::Mutex;
use tokio::sync::watch;

pub(crate) use self::record::{Ending, Record};
use self::store::{Allowance, TaskStore};
use crate::base::{Error, Limits};
use crate::protocol::RpcError;
use crate::server::{Context, Fault, Lifetime, Tool};

/// A tool's call, up to what a client hears of it.
pub(crate) type Work = BoxFuture<'static, Ending>;

/// Makes the work of a stored call again.
pub(crate) type Rerun = fn(Context, Arc<Tool>) -> Work;

/// A server's tasks.
pub(crate) struct Tasks {
    store: Box<dyn TaskStore>,
    rerun: Rerun,
    /// For each task that runs in this process, the newest revision that is known of its record.
    running: Mutex<HashMap<String, watch::Sender<u64>>>,
    /// Present while the server is serving.
    lifetime: Mutex<Option<Arc<Lifetime>>>,
}

impl Tasks {
    pub(crate) fn running_here(&self) -> usize {
        self.running.lock().len()
    }

    /// `None` if there is none, or it has expired.
    pub(crate) async fn find(&self, id: &str) -> Result<Option<Record>, Error> {
        let text = self.store.load(id).await?;
        let record = text.as_deref().map(Record::read).transpose()?;
        Ok(record.filter(|record| !record.has_expired()))
    }

    /// Changes a task that has not ended, and gives it as it is then.
    pub(crate) async fn update(
        &self,
        id: &str,
        mut change: impl FnMut(&mut Record),
    ) -> Result<Option<Record>, Error> {
        loop {
            let mut record = match self.find(id).await? {
                Some(record) if !record.has_ended() => record,
                other => return Ok(other),
            };
            let before = record.row().text;
            change(&mut record);
            if record.row().text == before {
                return Ok(Some(record));
            }
            record.revise();
            if self.store.replace(id, record.row()).await? {
                self.tell_runner(id, record.revision);
                return Ok(Some(record));
            }
        }
    }

    async fn create(&self, id: &str, record: &Record, limits: &Limits) -> Result<(), Fault> {
        let allowance = Allowance::new(limits, record.owner.is_empty());
        let creating = self.store.create(id, record.row(), allowance);
        let Some(limit) = creating.await.map_err(store_failed)? else {
            return Ok(());
        };
        let (what, advice) = match limit.measure {
            0 => ("running tasks", "one has ended"),
            1 => ("stored tasks", "some have expired"),
            _ => ("bytes in stored tasks", "some have expired"),
        };
        let who = if limit.is_own {
            "You have"
        } else {
            "The server has"
        };
        let most = allowance.most(limit);
        let message = format!("{who} reached the limit of {most} {what}; try again when {advice}");
        Err(match limit.is_own {
            true => Fault::Rpc(
                RpcError::new(RpcError::RATE_LIMITED, message),
                StatusCode::TOO_MANY_REQUESTS,
            ),
            false => Fault::unavailable(&message),
        })
    }

    fn tell_runner(&self, id: &str, revision: u64) {
        if let Some(newest) = self.running.lock().get(id) {
            newest.send_if_modified(|known| {
                let is_newer = revision > *known;
                *known = revision.max(*known);
                is_newer
            });
        }
    }
}

pub(crate) fn store_failed(cause: Error) -> Fault {
    tracing::warn!(
        cause = format!("{cause:#}"),
        "a request about a task failed"
    );
    Fault::unavailable("The server cannot use its store of tasks; try again later")
}
