//! Bounds the methods that run at once, and the calls that wait. Waiting is first come, first served.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use super::fault::Fault;
use crate::base::Limits;

/// How long a full queue may stand still, and how long it may stay busy, before a pipe's reader
/// stops waiting for it.
const STANDSTILL: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub(crate) struct Gate {
    running: Arc<Semaphore>,
    waiting: AtomicUsize,
    max_waiting: usize,
    advanced: Notify,
}

/// A place in the queue.
struct Waiting<'g>(&'g Gate);

impl Gate {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self {
            running: Arc::new(Semaphore::new(limits.calls_in_flight)),
            waiting: AtomicUsize::new(0),
            max_waiting: limits.calls_waiting,
            advanced: Notify::new(),
        }
    }

    pub(crate) fn try_enter(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.running).try_acquire_owned().ok()
    }

    /// The places that are free, and the calls that wait for one.
    pub(crate) fn load(&self) -> (usize, usize) {
        let waiting = self.waiting.load(Ordering::Relaxed);
        (self.running.available_permits(), waiting)
    }

    /// Whether a call is kept out for want of a place.
    pub(crate) fn is_crowded(&self) -> bool {
        self.running.available_permits() == 0
            && self.waiting.load(Ordering::Relaxed) >= self.max_waiting.min(1)
    }

    /// Takes its place in the queue on the first poll.
    pub(crate) async fn enter(&self) -> Result<OwnedSemaphorePermit, Fault> {
        let join = |waiting: usize| (waiting < self.max_waiting).then_some(waiting + 1);
        if self
            .waiting
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, join)
            .is_err()
        {
            return Err(Fault::unavailable(
                "The server is busy with too many calls; try again later",
            ));
        }
        let _waiting = Waiting(self);
        let permit = tokio::task::coop::unconstrained(Arc::clone(&self.running).acquire_owned());
        permit.await.map_err(Fault::internal)
    }

    /// Holds a pipe's reader back while the queue is full but moving, so that a client that merely
    /// writes fast is not refused. That lasts until `deadline` at most, which is kept between calls:
    /// the next message may be a cancellation, or the answer that a running method waits for.
    pub(crate) async fn room(&self, deadline: &mut Option<Instant>) {
        let waiting = || self.waiting.load(Ordering::Relaxed);
        if self.running.available_permits() > 0 || waiting() < self.max_waiting / 2 {
            *deadline = None;
            return;
        }
        let advanced = self.advanced.notified();
        let now = Instant::now();
        if waiting() >= self.max_waiting
            && now < *deadline.get_or_insert(now + LONGEST_PAUSE)
            && tokio::time::timeout(STANDSTILL, advanced).await.is_err()
        {
            *deadline = Some(now);
        }
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.waiting.fetch_sub(1, Ordering::Relaxed);
        self.0.advanced.notify_waiters();
    }
}
