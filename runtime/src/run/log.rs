//! The log on standard error. A thread of its own writes it, so a reader that stops costs only lines.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, Write};
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::dispatch::SPAN_TARGET;

/// Lines that would wait beyond this are dropped, and counted.
const QUEUE_BYTES: usize = 1 << 20;

/// A reader that takes nothing for this long is not waited for.
const STALL_TIMEOUT: Duration = Duration::from_millis(500);

static QUEUE: Mutex<Queue> = Mutex::new(Queue {
    text: Vec::new(),
    dropped_lines: 0,
    has_thread: false,
    writing_since: None,
    is_ending: false,
});
static CHANGED: Condvar = Condvar::new();
pub(super) static IS_JSON: AtomicBool = AtomicBool::new(false);

struct Queue {
    text: Vec<u8>,
    dropped_lines: u64,
    has_thread: bool,
    writing_since: Option<Instant>,
    /// Once the program may exit, each line is waited for.
    is_ending: bool,
}

/// Does nothing if the program has set a subscriber of its own.
pub(super) fn start() {
    let wanted = std::env::var("RUST_LOG")
        .ok()
        .filter(|wanted| !wanted.is_empty());
    let targets = wanted.and_then(|wanted| wanted.parse().ok());
    let targets = targets.unwrap_or_else(|| {
        let all = Targets::new().with_default(LevelFilter::INFO);
        match is_json() {
            true => all,
            false => all.with_target(SPAN_TARGET, LevelFilter::OFF),
        }
    });
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(|| Stderr)
        .with_ansi(false)
        .log_internal_errors(false);
    let registry = tracing_subscriber::registry().with(targets);
    #[cfg(feature = "json-log")]
    if is_json() {
        let lines = lines.json().event_format(super::json_log::JsonLines);
        return install(registry.with(lines));
    }
    install(registry.with(lines));
}

fn install(subscriber: impl SubscriberInitExt) {
    if subscriber.try_init().is_ok() {
        queue_panics();
    }
}

fn is_json() -> bool {
    cfg!(feature = "json-log") && IS_JSON.load(Ordering::Relaxed)
}

/// Writes what no filter may hide.
pub(super) fn say(level: Level, text: &str) {
    let _ = Stderr.write_all(line(level, text).as_bytes());
}

#[cfg_attr(not(feature = "json-log"), allow(unused_variables))]
fn line(level: Level, text: &str) -> String {
    #[cfg(feature = "json-log")]
    if is_json() {
        let fields = serde_json::Map::from_iter([("message".to_owned(), text.into())]);
        return super::json_log::line(level, fields);
    }
    format!("{text}\n")
}

/// Waits for what is queued, and from now on for each line.
pub(super) fn end() {
    QUEUE.lock().is_ending = true;
    let _ = Stderr.flush();
}

/// Replaces the default panic hook, which would block, but not one of the program's own.
fn queue_panics() {
    // Taking a hook leaves the default one in its place.
    let (hook, default) = (panic::take_hook(), panic::take_hook());
    if !std::ptr::eq(&*hook, &*default) {
        return panic::set_hook(hook);
    }
    panic::set_hook(Box::new(|panic| {
        let backtrace = Backtrace::capture();
        let report = match backtrace.status() {
            BacktraceStatus::Captured => format!("{panic}\n{backtrace}"),
            _ => panic.to_string(),
        };
        say(Level::ERROR, report.trim_end());
        // The process may be about to end.
        let _ = Stderr.flush();
    }));
}

/// Each write is a whole line.
struct Stderr;

impl Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut queue = QUEUE.lock();
        if !queue.has_thread {
            std::thread::Builder::new()
                .name("mcp-stderr".to_owned())
                .spawn(write_queue)?;
            queue.has_thread = true;
        }
        match queue.text.len() < QUEUE_BYTES {
            true => queue.text.extend_from_slice(line),
            false => queue.dropped_lines += 1,
        }
        CHANGED.notify_all();
        if queue.is_ending {
            drop(queue);
            self.flush()?;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut queue = QUEUE.lock();
        let is_moving = |queue: &Queue| match queue.writing_since {
            Some(since) => since.elapsed() < STALL_TIMEOUT,
            None => !queue.text.is_empty(),
        };
        // Others may add lines for ever.
        let deadline = Instant::now() + 4 * STALL_TIMEOUT;
        while is_moving(&queue) && Instant::now() < deadline {
            CHANGED.wait_for(&mut queue, STALL_TIMEOUT / 4);
        }
        Ok(())
    }
}

fn write_queue() {
    loop {
        let mut queue = QUEUE.lock();
        queue.writing_since = None;
        CHANGED.notify_all();
        CHANGED.wait_while(&mut queue, |queue| queue.text.is_empty());
        let mut text = std::mem::take(&mut queue.text);
        if let dropped @ 1.. = std::mem::take(&mut queue.dropped_lines) {
            let report =
                format!("{dropped} log lines were dropped: standard error was not being read");
            text.extend_from_slice(line(Level::WARN, &report).as_bytes());
        }
        queue.writing_since = Some(Instant::now());
        drop(queue);
        for line in text.split_inclusive(|byte| *byte == b'\n') {
            let _ = io::stderr().write_all(line);
            QUEUE.lock().writing_since = Some(Instant::now());
        }
    }
}
