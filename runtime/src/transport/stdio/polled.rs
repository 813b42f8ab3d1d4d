//! A standard stream that is a pipe or a socket is polled like any other, so that a call is read,
//! run and answered without leaving its thread. Hosts written in Node give their child sockets.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::net;

use futures_util::FutureExt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio_util::either::Either;
use tokio_util::task::AbortOnDropHandle;

pub(super) fn input() -> Option<impl AsyncRead> {
    match pollable(io::stdin())? {
        Either::Left(pipe) => pipe::Receiver::from_owned_fd(pipe).ok().map(Either::Left),
        Either::Right(socket) => polled_socket(socket).map(Either::Right),
    }
}

pub(super) fn output() -> Option<impl AsyncWrite> {
    match pollable(io::stdout())? {
        Either::Left(pipe) => pipe::Sender::from_owned_fd(pipe).ok().map(Either::Left),
        Either::Right(socket) => polled_socket(socket).map(Either::Right),
    }
}

/// The caller may be the main thread, which every wake-up would have to cross to.
pub(super) fn on_task(
    work: impl Future<Output = io::Result<()>> + Send + 'static,
) -> impl Future<Output = io::Result<()>> {
    let task = AbortOnDropHandle::new(tokio::spawn(work.boxed()));
    async { task.await? }
}

/// Makes the streams blocking again when dropped: the next program in a shell may share them.
pub(super) struct BlockingAgain;

impl Drop for BlockingAgain {
    fn drop(&mut self) {
        for stream in [pollable(io::stdin()), pollable(io::stdout())]
            .into_iter()
            .flatten()
        {
            let (Either::Left(stream) | Either::Right(stream)) = stream;
            // The one safe way to that flag in std; it works on a pipe too.
            let _ = net::UnixStream::from(stream).set_nonblocking(false);
        }
    }
}

/// A copy of a stream that is a pipe (left) or a socket (right).
fn pollable(stream: impl AsFd) -> Option<Either<OwnedFd, OwnedFd>> {
    let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
    let metadata = file.metadata().ok()?;
    // Under `2>&1`, standard error would stop blocking too, and `eprintln!` would panic.
    let errors = io::stderr()
        .as_fd()
        .try_clone_to_owned()
        .and_then(|errors| File::from(errors).metadata());
    if errors.is_ok_and(|errors| (errors.dev(), errors.ino()) == (metadata.dev(), metadata.ino())) {
        return None;
    }
    match metadata.file_type() {
        kind if kind.is_fifo() => Some(Either::Left(file.into())),
        kind => kind.is_socket().then(|| Either::Right(file.into())),
    }
}

fn polled_socket(socket: OwnedFd) -> Option<UnixStream> {
    let socket = net::UnixStream::from(socket);
    socket.set_nonblocking(true).ok()?;
    UnixStream::from_std(socket).ok()
}
