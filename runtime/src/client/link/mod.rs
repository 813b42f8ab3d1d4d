//! An open transport: it carries messages to the server, and hands what comes back to the router.

mod endpoint;
mod event_stream;
mod http_sse;
mod outgoing;
mod pipe;
mod process;
mod streamable;

use std::sync::Arc;
use std::time::Duration;

use tokio::task::AbortHandle;

#[cfg(feature = "sign-in")]
pub(super) use self::endpoint::ServerUrl;
use self::http_sse::HttpSse;
pub(super) use self::outgoing::Outgoing;
pub use self::outgoing::{HeaderChanges, header_changes};
use self::pipe::Pipe;
pub use self::process::Process;
use self::streamable::Streamable;
use super::ClientError;
use super::router::{MessageId, Router};
use super::transport::Kind;

const IN_PROCESS_BUFFER: usize = 64 << 10;

/// Each link shuts itself down when its router ends.
#[derive(Clone)]
pub(super) enum Link {
    Pipe(Arc<Pipe>),
    Streamable(Arc<Streamable>),
    HttpSse(Arc<HttpSse>),
}

impl Link {
    pub(super) fn open(kind: Kind, router: &Arc<Router>) -> Result<Self, ClientError> {
        Ok(Self::Pipe(match kind {
            Kind::Http(address) => return Streamable::open(&address, router).map(Self::Streamable),
            Kind::Sse(address) => return HttpSse::open(&address, router).map(Self::HttpSse),
            Kind::Pipe(reader, writer) => Pipe::open(reader, writer, None, router),
            Kind::Command(command) => {
                let (process, reader, writer) = Process::with_pipes(&mut command.lock())?;
                Pipe::open(reader, writer, Some(process), router)
            }
            Kind::InProcess(server) => {
                let (writer, input) = tokio::io::duplex(IN_PROCESS_BUFFER);
                let (output, reader) = tokio::io::duplex(IN_PROCESS_BUFFER);
                tokio::spawn(async move { server.serve_pipe(input, output).await });
                Pipe::open(Box::new(reader), Box::new(writer), None, router)
            }
        }))
    }

    /// Waits until messages can be sent.
    pub(super) async fn ready(&self) -> Result<(), ClientError> {
        match self {
            Self::HttpSse(link) => link.post_url().await.map(drop),
            Self::Pipe(_) | Self::Streamable(_) => Ok(()),
        }
    }

    /// Sends without waiting. Aborting the task that it may return drops the HTTP response.
    pub(super) fn send(&self, message: Outgoing, id: MessageId) -> Option<AbortHandle> {
        match self {
            Self::Pipe(link) => link.send(message, id),
            Self::HttpSse(link) => link.send(message, id),
            Self::Streamable(link) => return Some(link.send(message, id)),
        }
        None
    }

    /// Makes sure that notifications which belong to no request can arrive.
    pub(super) async fn listen(&self) {
        if let Self::Streamable(link) = self {
            link.listen().await;
        }
    }

    /// `None` if `work` takes longer than `limit`. The time starts again after the user has signed in.
    pub(super) async fn timeout<T>(
        &self,
        limit: Duration,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let endpoint = match self {
            Self::Pipe(_) => return tokio::time::timeout(limit, work).await.ok(),
            Self::Streamable(link) => &link.endpoint,
            Self::HttpSse(link) => &link.endpoint,
        };
        tokio::select! {
            biased;
            outcome = work => Some(outcome),
            () = endpoint.deadline(limit) => None,
        }
    }

    pub(super) fn is_streamable_http(&self) -> bool {
        matches!(self, Self::Streamable(_))
    }

    pub(super) fn lost_session(&self) -> bool {
        matches!(self, Self::Streamable(link) if link.lost_session())
    }

    pub(super) fn stderr(&self) -> String {
        self.process().map(Process::stderr).unwrap_or_default()
    }

    /// Waits, after the router has ended, until nothing of the link is left.
    pub(super) async fn finished(&self) {
        match self {
            Self::Pipe(link) => link.finished.cancelled().await,
            Self::Streamable(link) => link.finished.cancelled().await,
            Self::HttpSse(_) => {}
        }
    }

    pub(super) fn process(&self) -> Option<&Process> {
        match self {
            Self::Pipe(link) => link.process.as_ref(),
            Self::Streamable(_) | Self::HttpSse(_) => None,
        }
    }
}
