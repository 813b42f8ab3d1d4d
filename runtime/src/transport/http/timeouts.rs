//! The time limits of one connection: between requests, for a request's head, and for each write.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use hyper::rt::Timer;
use hyper::server::conn::http1;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};

use crate::base::Limits;

/// How long a closing connection gets to deliver its last bytes.
pub(super) const LINGER: Duration = Duration::from_secs(2);

/// Up to this size, copying a reply's head and body together costs less than `writev` does over `send`.
const JOINED_BYTES: usize = 2048;

/// A connection whose writes fail once the client has taken nothing for the write timeout.
pub(super) struct TimedStream<'a> {
    stream: &'a mut TcpStream,
    write_timeout: Duration,
    stalled: Option<Pin<Box<Sleep>>>,
    head: Arc<HeadTimeouts>,
    joined: Vec<u8>,
}

struct HeadTimeouts {
    idle: Duration,
    header: Duration,
    /// Whether the client has sent anything since hyper began to wait for a request.
    has_begun: AtomicBool,
    is_first: AtomicBool,
}

impl<'a> TimedStream<'a> {
    pub(super) fn new(
        stream: &'a mut TcpStream,
        limits: &Limits,
        hyper: &mut http1::Builder,
    ) -> Self {
        #[cfg(target_os = "linux")]
        {
            let socket = socket2::SockRef::from(&*stream);
            // Otherwise Linux holds megabytes for a stalled client, and a slow one looks stalled.
            let _ = socket.set_tcp_notsent_lowat(128 * 1024);
            // Heartbeats fill no buffer, so a vanished client would keep its stream for 15 minutes.
            let _ = socket.set_tcp_user_timeout(Some(limits.write_timeout));
        }
        let head = Arc::new(HeadTimeouts {
            idle: limits.idle_timeout.unwrap_or(limits.header_timeout),
            header: limits.header_timeout,
            has_begun: false.into(),
            is_first: true.into(),
        });
        hyper.timer(HeadTimer(Arc::clone(&head), Instant::now()));
        Self {
            stream,
            write_timeout: limits.write_timeout,
            stalled: None,
            head,
            joined: Vec::new(),
        }
    }

    fn timed(
        &mut self,
        cx: &mut Context<'_>,
        written: Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        if written.is_ready() {
            self.stalled = None;
            return written;
        }
        let stalled = self
            .stalled
            .get_or_insert_with(|| Box::pin(sleep(self.write_timeout)));
        ready!(stalled.as_mut().poll(cx));
        // Closing then frees what the kernel holds for it.
        let _ = self.stream.set_zero_linger();
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

impl AsyncRead for TimedStream<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut *self.stream).poll_read(cx, buffer))?;
        self.head.has_begun.store(true, Ordering::Relaxed);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for TimedStream<'_> {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, joined, .. } = &mut *self;
        let written = if parts.iter().map(|part| part.len()).sum::<usize>() <= JOINED_BYTES {
            joined.clear();
            parts.iter().for_each(|part| joined.extend_from_slice(part));
            Pin::new(stream).poll_write(cx, joined)
        } else {
            Pin::new(stream).poll_write_vectored(cx, parts)
        };
        self.timed(cx, written)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_shutdown(cx)
    }
}

/// hyper has one timeout for the pause before a request and for its head, and uses its timer for
/// nothing else. This one ignores the time that it is given, and tells the two apart.
struct HeadTimer(Arc<HeadTimeouts>, Instant);

struct HeadDeadline {
    timeouts: Arc<HeadTimeouts>,
    is_idle: bool,
    sleep: Pin<Box<Sleep>>,
}

impl Timer for HeadTimer {
    fn sleep(&self, _: Duration) -> Pin<Box<dyn hyper::rt::Sleep>> {
        let timeouts = Arc::clone(&self.0);
        let is_first = timeouts.is_first.swap(false, Ordering::Relaxed);
        timeouts.has_begun.store(is_first, Ordering::Relaxed);
        let sleep = Box::pin(sleep(timeouts.idle));
        Box::pin(HeadDeadline {
            timeouts,
            is_idle: true,
            sleep,
        })
    }

    fn sleep_until(&self, _: Instant) -> Pin<Box<dyn hyper::rt::Sleep>> {
        self.sleep(Duration::ZERO)
    }

    /// Any time will do, and this one needs no look at the clock.
    fn now(&self) -> Instant {
        self.1
    }

    /// Putting a timer off is far cheaper than making one for each request.
    fn reset(&self, sleep: &mut Pin<Box<dyn hyper::rt::Sleep>>, _: Instant) {
        if let Some(mut deadline) = sleep.as_mut().downcast_mut_pin::<HeadDeadline>() {
            self.0.has_begun.store(false, Ordering::Relaxed);
            deadline.is_idle = true;
            deadline.restart(self.0.idle);
        }
    }
}

impl HeadDeadline {
    fn restart(&mut self, timeout: Duration) {
        let end = tokio::time::Instant::now() + timeout;
        self.sleep.as_mut().reset(end);
    }
}

impl hyper::rt::Sleep for HeadDeadline {}

impl Future for HeadDeadline {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if self.is_idle && self.timeouts.has_begun.load(Ordering::Relaxed) {
            self.is_idle = false;
            let header = self.timeouts.header;
            self.restart(header);
        }
        self.sleep.as_mut().poll(cx)
    }
}
