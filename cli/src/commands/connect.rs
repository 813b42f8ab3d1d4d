//! What the commands that talk to a server have in common.

use std::borrow::Cow;
use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

use mcp_gen_runtime::RpcError;
use mcp_gen_runtime::client::sign_in::OAuthClient;
use mcp_gen_runtime::client::{Client, ClientError, Transport};
use serde_json::{Value, json};

use crate::fault::{Fault, Outcome};

/// Reads the value of `--header`.
pub(crate) fn parse_header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once(':').ok_or("write it as `Name: value`")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// The way to the server that `command` starts, or else to the one at `url`.
pub(crate) fn transport(
    command: &[OsString],
    url: Option<&str>,
    headers: &[(String, String)],
    client: Option<OAuthClient>,
) -> Transport {
    if let Some((program, arguments)) = command.split_first() {
        let mut command = Command::new(program);
        command.args(arguments);
        return Transport::command(command);
    }
    let http = Transport::http(url.unwrap_or_default()).oauth(client.unwrap_or_default());
    (headers.iter()).fold(http, |http, (name, value)| http.header(name, value))
}

/// What the server says of itself, and its four lists.
pub(crate) async fn catalog(client: &Client) -> Result<Value, ClientError> {
    let server = client.server();
    Ok(json!({
        "server": server,
        "protocolVersion": client.revision().as_str(),
        "tools": offered(server.offers("tools"), client.list_tools()).await?,
        "resources": offered(server.offers("resources"), client.list_resources()).await?,
        "resourceTemplates": offered(server.offers("resources"), client.list_resource_templates()).await?,
        "prompts": offered(server.offers("prompts"), client.list_prompts()).await?,
    }))
}

/// Many servers declare a capability, and answer only the lists in which they have something.
async fn offered<T>(
    declared: bool,
    list: impl Future<Output = Result<Vec<T>, ClientError>>,
) -> Result<Vec<T>, ClientError> {
    if !declared {
        return Ok(Vec::new());
    }
    match list.await {
        Err(ClientError::Rpc(error)) if error.code == RpcError::METHOD_NOT_FOUND => Ok(Vec::new()),
        listed => listed,
    }
}

impl From<ClientError> for Fault {
    fn from(error: ClientError) -> Self {
        let text = printable(&error.to_string()).into_owned();
        match error {
            ClientError::Rpc(error) if error.code == RpcError::INTERNAL_ERROR => {
                Self::Internal(text)
            }
            _ => Self::Input(text),
        }
    }
}

/// Adds the server's stderr to an internal error. It is complete only once the client is closed.
pub(crate) fn with_stderr(mut fault: Fault, client: Option<&Client>) -> Fault {
    let stderr = client.map(Client::stderr).unwrap_or_default();
    if let Fault::Internal(text) = &mut fault
        && !stderr.trim().is_empty()
    {
        *text += "\nthe server's stderr:";
        text.extend(printable(&stderr).lines().map(|line| format!("\n  {line}")));
    }
    fault
}

/// Runs `work` until it ends or is interrupted. Servers have process groups of their own, which a
/// signal to this one does not reach; dropping the runtime ends them.
pub(crate) fn block_on<T>(work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    block_on_with_clean_up(async { interruptible(work).await? })
}

/// For work that has something to do after an interruption, and so marks its own [`interruptible`] parts.
pub(crate) fn block_on_with_clean_up<T>(work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Fault::input)?;
    let outcome = runtime.block_on(work);
    // Long enough to save tokens. A thread that waits for another process's lock may never end.
    runtime.shutdown_timeout(Duration::from_secs(2));
    outcome
}

/// Drops `work` at Ctrl-C or SIGTERM.
pub(crate) async fn interruptible<T>(work: impl Future<Output = T>) -> Outcome<T> {
    tokio::select! {
        biased;
        Ok(()) = interruption() => Err(Fault::input("interrupted")),
        outcome = work => Ok(outcome),
    }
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
