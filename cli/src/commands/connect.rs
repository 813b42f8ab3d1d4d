//! What the commands that talk to a server have in common.

use std::borrow::Cow;

use crate::fault::{Fault, Outcome};

/// Reads the value of `--header`.
pub(crate) fn parse_header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once(':').ok_or("write it as `Name: value`")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// Runs `work` until it ends or is interrupted. Servers have process groups of their own, which a
/// signal to this one does not reach; dropping the runtime ends them.
pub(crate) fn block_on<T>(work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Fault::input)?;
    runtime.block_on(async {
        tokio::select! {
            biased;
            Ok(()) = interruption() => Err(Fault::input("interrupted")),
            outcome = work => outcome,
        }
    })
}

#[cfg(unix)]
async fn interruption() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn interruption() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}

/// A server's text without the control characters that would let it drive the terminal.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_harmful = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    if text.contains(is_harmful) {
        text.replace("\r\n", "\n")
            .replace(is_harmful, "\u{fffd}")
            .into()
    } else {
        text.into()
    }
}
