//! The limits of a server, and their defaults.

use std::time::Duration;

/// The bounds on what a server takes and holds: see [`Builder::limits`](crate::Builder::limits).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of one incoming message: 4 MiB.
    pub message_bytes: usize,
    /// The depth of arrays and objects in a message: 128, and at most 256.
    pub nesting: usize,
    /// Methods that run at once: 1,024. With 1 they run one at a time, in order of arrival.
    pub calls_in_flight: usize,
    /// Calls that wait for a place among those; further ones are refused: 1,024.
    pub calls_waiting: usize,
    /// How long a method may run if its design gives no `timeout`: for ever.
    pub call_timeout: Option<Duration>,
    /// Open `subscriptions/listen` requests, of which one subject gets about half: 10,000.
    pub listeners: usize,
    /// Subscribed URIs for each session or listener: 1,024.
    pub subscriptions: usize,
    /// HTTP sessions: 10,000. A new one displaces one of the subject that has the most.
    pub sessions: usize,
    /// How long an idle HTTP session is kept: 30 minutes.
    pub session_idle: Duration,
    /// Unsent bytes on one stream at which a method's sends wait: 1 MiB. At four times that, an
    /// HTTP stream misses broadcasts and is told so; on a pipe, which carries every call, at 64 times.
    pub stream_bytes: usize,
    /// The items that a streaming tool with no `output` keeps for its result: 64 MiB.
    pub item_bytes: usize,
    /// What one session keeps of streams that nobody reads, for its client to resume: 16 MiB.
    pub session_replay_bytes: usize,
    /// What all sessions together keep of them: 64 MiB.
    pub replay_bytes: usize,
    /// How long an event stream stays silent before a comment is sent: 15 seconds.
    pub heartbeat: Duration,
    /// How long a client has to answer a request for input: 10 minutes.
    pub input_timeout: Duration,
    /// How long a connection may take to send a request's headers: 30 seconds.
    pub header_timeout: Duration,
    /// How long it may then take to send the body: 30 seconds.
    pub body_timeout: Duration,
    /// How long it may wait between requests. Unless set, four times `header_timeout`: 2 minutes.
    pub idle_timeout: Option<Duration>,
    /// How long an HTTP client may read nothing while something waits for it: 30 seconds.
    pub write_timeout: Duration,
    /// How long calls in flight get to finish when the server stops: 10 seconds.
    pub shutdown_grace: Duration,
    /// Tasks, on all replicas together: 512 running, and 100,000 stored in 256 MiB.
    pub tasks: TaskLimits,
    /// The tasks of one subject: 64 running, and 10,000 stored in 64 MiB.
    pub tasks_per_caller: TaskLimits,
    /// How long a replica may be silent before another takes over its tasks: 10 seconds, and at least 2.
    pub task_takeover: Duration,
}

/// The bounds on tasks. At any of them a new task is refused, and no stored one is given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskLimits {
    /// Those that have not ended.
    pub running: usize,
    /// Those that have not expired.
    pub stored: usize,
    /// The size of those, with their arguments and results.
    pub bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 4 << 20,
            nesting: crate::value::DEFAULT_NESTING,
            calls_in_flight: 1024,
            calls_waiting: 1024,
            call_timeout: None,
            listeners: 10_000,
            subscriptions: 1024,
            sessions: 10_000,
            session_idle: Duration::from_secs(30 * 60),
            stream_bytes: 1 << 20,
            item_bytes: 64 << 20,
            session_replay_bytes: 16 << 20,
            replay_bytes: 64 << 20,
            heartbeat: Duration::from_secs(15),
            input_timeout: Duration::from_secs(10 * 60),
            header_timeout: Duration::from_secs(30),
            body_timeout: Duration::from_secs(30),
            idle_timeout: None,
            write_timeout: Duration::from_secs(30),
            shutdown_grace: Duration::from_secs(10),
            tasks: TaskLimits {
                running: 512,
                stored: 100_000,
                bytes: 256 << 20,
            },
            tasks_per_caller: TaskLimits {
                running: 64,
                stored: 10_000,
                bytes: 64 << 20,
            },
            task_takeover: Duration::from_secs(10),
        }
    }
}

impl Limits {
    /// Refuses values that could serve nothing, and caps those that mean "no limit", which
    /// semaphores and clocks would overflow on.
    pub(crate) fn settle(&mut self) -> Result<(), String> {
        const MOST_NESTING: usize = 256;
        const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
        if self.nesting > MOST_NESTING {
            return Err(format!(
                "the limit `nesting` must be at most {MOST_NESTING}, to protect the stack"
            ));
        }
        // Replicas give a sign of life twice a second.
        if self.task_takeover < Duration::from_secs(2) {
            return Err("the limit `task_takeover` must be at least 2 seconds".to_owned());
        }
        let counts = [
            ("message_bytes", &mut self.message_bytes),
            ("nesting", &mut self.nesting),
            ("calls_in_flight", &mut self.calls_in_flight),
            ("listeners", &mut self.listeners),
            ("sessions", &mut self.sessions),
            ("stream_bytes", &mut self.stream_bytes),
        ];
        for (name, count) in counts {
            if *count == 0 {
                return Err(format!("the limit `{name}` must not be zero"));
            }
            *count = (*count).min(tokio::sync::Semaphore::MAX_PERMITS);
        }
        let idle_timeout = self.header_timeout.saturating_mul(4);
        let times = [
            ("session_idle", &mut self.session_idle),
            ("heartbeat", &mut self.heartbeat),
            ("input_timeout", &mut self.input_timeout),
            ("header_timeout", &mut self.header_timeout),
            ("body_timeout", &mut self.body_timeout),
            (
                "idle_timeout",
                self.idle_timeout.get_or_insert(idle_timeout),
            ),
            ("write_timeout", &mut self.write_timeout),
            ("task_takeover", &mut self.task_takeover),
        ];
        for (name, time) in times {
            if time.is_zero() {
                return Err(format!("the limit `{name}` must not be zero"));
            }
            *time = (*time).min(LONGEST);
        }
        Ok(())
    }
}
