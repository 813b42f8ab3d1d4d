//! Where tasks are kept: in memory, in a file, or in Redis.

#[cfg(feature = "state")]
mod file;
mod memory;
#[cfg(feature = "redis")]
mod redis;
mod usage;

use futures_util::future::BoxFuture;

#[cfg(feature = "state")]
pub(super) use self::file::FileTasks;
pub(super) use self::memory::MemoryTasks;
#[cfg(feature = "redis")]
pub(super) use self::redis::RedisTasks;
pub(super) use self::usage::{Allowance, Limit};
use super::record::Row;
use crate::base::Error;

/// Keeps one round of upkeep short.
pub(super) const EXPIRED_AT_ONCE: usize = 1000;

type Stored<'a, T> = BoxFuture<'a, Result<T, Error>>;

/// Each method is atomic, and returns only when its change will outlast the process, if any does.
pub(super) trait TaskStore: Send + Sync {
    /// Adds a running task, or gives the limit that forbids it.
    fn create<'a>(&'a self, id: &'a str, row: Row, most: Allowance) -> Stored<'a, Option<Limit>>;

    fn load<'a>(&'a self, id: &'a str) -> Stored<'a, Option<String>>;

    /// False if the stored revision is not the one just before the row's.
    fn replace<'a>(&'a self, id: &'a str, row: Row) -> Stored<'a, bool>;

    /// Deletes what has expired, and renews this process's hold on the tasks that it runs.
    fn round(&self, running: Vec<String>, may_claim: bool) -> Stored<'_, Round>;
}

#[derive(Default)]
pub(super) struct Round {
    pub(super) expired: usize,
    /// Of the running tasks, in their order, where another process can change them.
    pub(super) revisions: Vec<u64>,
    /// Tasks that have not ended, and that no other process runs.
    pub(super) unattended: Vec<String>,
}

/// For a store that only this process uses.
fn unattended(mut unfinished: Vec<String>, running: &[String], may_claim: bool) -> Vec<String> {
    let running: std::collections::HashSet<_> = running.iter().collect();
    unfinished.retain(|id| may_claim && !running.contains(id));
    unfinished
}
