//! Keeps a method that hogs its thread from holding up every other call.
//!
//! Only one of tokio's workers watches the sockets. If that one runs a method that computes or
//! blocks while the others sleep, no request is read. Any new task wakes a sleeper, which then
//! takes the sockets over. And a task that the method wakes, such as the writer of its progress,
//! would wait in a slot of that worker's which no other can steal from; so such wake-ups are held
//! back until the method yields, or made from the watchdog's own thread if it does not.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::task::{Poll, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::runtime::Handle;

const TICK: Duration = Duration::from_millis(2);

/// After this many ticks with no method, the watchdog sleeps until the next one.
const QUIET_TICKS: u32 = 8;

#[derive(Default)]
pub(crate) struct Watchdog {
    polls: Arc<Polls>,
    /// Started by the first method. There is none where no other worker could take over.
    thread: OnceLock<Option<Thread>>,
}

#[derive(Default)]
struct Polls {
    begun: AtomicU64,
    ended: AtomicU64,
    is_unwatched: AtomicBool,
    held_back: Mutex<Vec<Waker>>,
}

thread_local! {
    /// Set while this thread polls a method, with whether that has held a wake-up back.
    static POLLING: RefCell<Option<(Arc<Polls>, bool)>> = const { RefCell::new(None) };
}

/// Wakes a task so that a method which goes on computing on this thread cannot keep it waiting.
pub(crate) fn wake_stealably(waker: Waker) {
    let hold_back = |polling: &RefCell<Option<(Arc<Polls>, bool)>>| {
        let mut polling = polling.borrow_mut();
        let (polls, holds_back) = polling.as_mut()?;
        *holds_back = true;
        polls.held_back.lock().push(waker.clone());
        Some(())
    };
    if POLLING.try_with(hold_back).ok().flatten().is_none() {
        waker.wake();
    }
}

impl Polls {
    fn release_wake_ups(&self) {
        let wakers = std::mem::take(&mut *self.held_back.lock());
        wakers.into_iter().for_each(Waker::wake);
    }
}

/// Lasts for one poll of a method.
pub(crate) struct Watched<'w>(&'w Polls);

impl Watchdog {
    pub(crate) fn watch(&self) -> Option<Watched<'_>> {
        let thread = self.thread.get_or_init(|| self.start()).as_ref()?;
        self.polls.begun.fetch_add(1, Ordering::SeqCst);
        if self.polls.is_unwatched.load(Ordering::SeqCst) {
            self.polls.is_unwatched.store(false, Ordering::SeqCst);
            thread.unpark();
        }
        POLLING.set(Some((Arc::clone(&self.polls), false)));
        Some(Watched(&self.polls))
    }

    fn start(&self) -> Option<Thread> {
        let runtime = Handle::try_current()
            .ok()
            .filter(|runtime| runtime.metrics().num_workers() > 1)?;
        let polls = Arc::downgrade(&self.polls);
        let thread = thread::Builder::new()
            .name("mcp-watchdog".to_owned())
            .spawn(move || watch_for_blocked_polls(&polls, &runtime));
        Some(thread.ok()?.thread().clone())
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.polls = Arc::default();
        self.thread
            .get()
            .into_iter()
            .flatten()
            .for_each(Thread::unpark);
    }
}

impl Drop for Watched<'_> {
    fn drop(&mut self) {
        // Absent if a method polled another server's method meanwhile.
        if POLLING.take().is_none_or(|(_, holds_back)| holds_back) {
            self.0.release_wake_ups();
        }
        self.0.ended.fetch_add(1, Ordering::Relaxed);
    }
}

fn watch_for_blocked_polls(polls: &Weak<Polls>, runtime: &Handle) {
    let (mut begun_before, mut quiet_ticks) = (0, 0);
    loop {
        thread::sleep(TICK);
        let Some(polls) = polls.upgrade() else { return };
        let begun = polls.begun.load(Ordering::SeqCst);
        // A poll that had begun a tick ago has not ended.
        let is_blocked = polls.ended.load(Ordering::Relaxed) < begun_before;
        if is_blocked {
            polls.release_wake_ups();
            runtime.spawn(async {}.boxed());
        }
        quiet_ticks = if is_blocked || begun != begun_before {
            0
        } else {
            quiet_ticks + 1
        };
        begun_before = begun;
        if quiet_ticks >= QUIET_TICKS {
            polls.is_unwatched.store(true, Ordering::SeqCst);
            if polls.begun.load(Ordering::SeqCst) == begun {
                drop(polls);
                thread::park();
            }
            quiet_ticks = 0;
        }
    }
}

/// Unlike tokio's `yield_now`, this puts the task where another worker can steal it.
pub(crate) async fn yield_once() {
    let mut has_yielded = false;
    std::future::poll_fn(|cx| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
