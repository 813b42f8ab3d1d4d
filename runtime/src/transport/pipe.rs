//! One JSON message on each line, over any pair of byte streams.

use std::io;
use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::io::{
    AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, BufWriter,
};

use super::connection::Connection;
use crate::outbox::Reader;
use crate::server::dispatch::error_body;
use crate::server::message::{leading_id, without_bom};
use crate::{Caller, RpcError, Server, ServerError};

const BUFFER_BYTES: usize = 64 * 1024;

impl Server {
    /// Serves one client that writes to `input` and reads from `output`, a JSON message on each
    /// line. With [`tokio::io::duplex`] this is the in-process transport.
    ///
    /// It returns at the end of the input, once the calls in flight have had their
    /// [grace period](crate::Limits::shutdown_grace).
    ///
    /// # Errors
    ///
    /// If reading or writing fails for another reason than that the client has gone.
    pub async fn serve_pipe(
        &self,
        input: impl AsyncRead,
        output: impl AsyncWrite,
    ) -> Result<(), ServerError> {
        let connection = Connection::new(self, Default::default());
        let writing = write_lines(connection.session.outbox.reader(None), output);
        supervise(&connection, read_lines(connection.clone(), input), writing).await
    }
}

/// Runs both directions until either ends, and then winds the connection down.
pub(super) async fn supervise(
    connection: &Connection,
    reading: impl Future<Output = io::Result<()>>,
    writing: impl Future<Output = io::Result<()>>,
) -> Result<(), ServerError> {
    /// The least time that a client gets to read the last replies.
    const FLUSH: Duration = Duration::from_secs(1);

    struct CloseOnDrop<'c>(&'c Connection);

    impl Drop for CloseOnDrop<'_> {
        fn drop(&mut self) {
            self.0.lifetime.stopping.cancel();
            self.0.session.close();
        }
    }

    let close = CloseOnDrop(connection);
    let grace = connection.server.settings().limits.shutdown_grace;
    let serving = async {
        let read = reading.await;
        connection.lifetime.wind_down(grace).await;
        read
    };
    let mut writing = pin!(writing);
    let ended = tokio::select! {
        written = &mut writing => written,
        read = serving => {
            drop(close);
            read.and(tokio::time::timeout(grace.max(FLUSH), writing).await.unwrap_or(Ok(())))
        }
    };
    match ended {
        Err(error)
            if !matches!(
                error.kind(),
                io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset
            ) =>
        {
            Err(ServerError::io(
                "the connection to the client failed",
                error,
            ))
        }
        _ => Ok(()),
    }
}

pub(super) async fn read_lines(connection: Connection, input: impl AsyncRead) -> io::Result<()> {
    let limit = connection.server.settings().limits.message_bytes;
    let origin = connection.origin(Caller::OWNER, None);
    let outbox = &connection.session.outbox;
    let mut input = pin!(BufReader::with_capacity(BUFFER_BYTES, input));
    loop {
        outbox.not_full().await;
        let mut line = Vec::new();
        // Room for the line's own CRLF.
        let length = (&mut input)
            .take(limit as u64 + 2)
            .read_until(b'\n', &mut line)
            .await?;
        if length == 0 || connection.lifetime.stopping.is_cancelled() {
            return Ok(());
        }
        let is_cut = length > limit + 1 && !line.ends_with(b"\n");
        if is_cut || line.trim_ascii_end().len() > limit {
            let error = RpcError::new(
                RpcError::INVALID_REQUEST,
                format!("Invalid request: a message is at most {limit} bytes"),
            );
            let revision = origin.handshake().map(|handshake| handshake.revision);
            outbox.push(error_body(revision, leading_id(&line).as_ref(), &error));
            while !line.is_empty() && !line.ends_with(b"\n") {
                line = Vec::new();
                (&mut input)
                    .take(BUFFER_BYTES as u64)
                    .read_until(b'\n', &mut line)
                    .await?;
            }
            continue;
        }
        let message = without_bom(line.into());
        if !message.trim_ascii().is_empty() {
            connection.accept(origin.clone(), message);
        }
    }
}

/// Flushes only when nothing more is waiting, so that a burst of replies is a few writes.
pub(super) async fn write_lines(mut messages: Reader, output: impl AsyncWrite) -> io::Result<()> {
    let mut output = pin!(BufWriter::with_capacity(BUFFER_BYTES, output));
    loop {
        let next = match messages.next().now_or_never() {
            Some(next) => next,
            None => {
                output.flush().await?;
                messages.next().await
            }
        };
        let Some((_, message)) = next else {
            return output.shutdown().await;
        };
        output.write_all(&message).await?;
        output.write_all(b"\n").await?;
    }
}
