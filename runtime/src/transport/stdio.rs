//! Standard input and output, on two plain threads: tokio's own cost ten times as much for a line.

use std::io::{self, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::connection::Connection;
use super::pipe::{read_lines, supervise, write_lines};
use crate::server::Serving;
use crate::{Server, ServerError};

impl Server {
    /// Serves the client on standard input and output, until the input ends and the calls in
    /// flight have had their [grace period](crate::Limits::shutdown_grace).
    ///
    /// Nothing else in the process may write to standard output meanwhile.
    ///
    /// # Errors
    ///
    /// If reading or writing fails for another reason than that the client has gone.
    pub async fn serve_stdio(&self) -> Result<(), ServerError> {
        self.serve_stdio_until(std::future::pending()).await
    }

    /// Like [`serve_stdio`](Self::serve_stdio), but `stop` counts as the end of the input.
    ///
    /// # Errors
    ///
    /// As [`serve_stdio`](Self::serve_stdio).
    pub async fn serve_stdio_until(
        &self,
        stop: impl Future<Output = ()>,
    ) -> Result<(), ServerError> {
        let serving = Serving::begin(self);
        let connection = Connection::new(self, Default::default());
        let messages = connection.session.outbox.reader(None);
        let writing = on_thread("mcp-stdout", write_lines(messages, Blocking(io::stdout())))?;
        let reading = on_thread(
            "mcp-stdin",
            read_lines(connection.clone(), Blocking(io::stdin())),
        )?;
        let reading = async {
            tokio::select! {
                read = reading => read,
                () = stop => Ok(()),
            }
        };
        let served = supervise(&connection, reading, writing).await;
        serving.finish().await;
        served
    }
}

/// The thread is never joined: one that is blocked on its stream must not keep the process alive.
fn on_thread(
    name: &str,
    work: impl Future<Output = io::Result<()>> + Send + 'static,
) -> Result<impl Future<Output = io::Result<()>>, ServerError> {
    let (done, result) = oneshot::channel();
    let runtime = Handle::current();
    let thread = std::thread::Builder::new()
        .name(name.to_owned())
        .spawn(move || {
            let _runtime = runtime.enter();
            let _ = done.send(pollster::block_on(work));
        });
    thread.map_err(|error| ServerError::io("cannot start a thread", error))?;
    Ok(async {
        result
            .await
            .unwrap_or_else(|_| Err(io::Error::other("its thread panicked")))
    })
}

/// Blocks when polled, so it belongs on a thread of its own.
struct Blocking<T>(T);

impl<T: Read + Unpin> AsyncRead for Blocking<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let length = patiently(|| self.0.read(buffer.initialize_unfilled()));
        Poll::Ready(length.map(|length| buffer.advance(length)))
    }
}

impl<T: Write + Unpin> AsyncWrite for Blocking<T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Poll::Ready(patiently(|| self.0.write(bytes)))
    }

    fn poll_flush(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(patiently(|| self.0.flush()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(cx)
    }
}

/// A host may hand its child a stream that it left in non-blocking mode.
fn patiently<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match operation() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            result => return result,
        }
    }
}
