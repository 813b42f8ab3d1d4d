//! The wire as it is, for the scenario runner. Not part of the public API: that crate
//! depends on exactly this version.

use serde_json::Value;

use super::connection::Connection;
pub use super::connection::Request;
use super::following::RemoteTask;
pub use super::following::is_task;
pub use super::in_flight::InFlight;
pub use super::link::{HeaderChanges, Process, header_changes};
pub use super::messages::prompt_arguments;
use super::router::Awaits;
pub use super::router::Event;
use super::{Client, ClientBuilder, ClientError, Tool, Transport, input};
use crate::Revision;

/// Tolerates fewer of a server's protocol errors, and reports every notification that may be about a message.
pub fn testing(mut settings: ClientBuilder) -> ClientBuilder {
    settings.testing = true;
    settings
}

/// Opens the transport, but makes no handshake, and adds no `_meta` of `revision` to requests.
pub async fn connect_bare(
    settings: &ClientBuilder,
    transport: Transport,
    revision: Revision,
) -> Result<Client, ClientError> {
    Ok(Client {
        connection: Connection::open(settings, transport.kind).await?,
        revision,
        server: Default::default(),
    })
}

/// Sends a request once, with no repairs and no timeout.
pub fn request(client: &Client, request: &Request) -> Result<InFlight, ClientError> {
    client.connection.request(request)
}

/// Sends a notification, which gets any reply that no request claims.
pub fn notify(client: &Client, notification: &Request) -> Result<InFlight, ClientError> {
    let connection = &client.connection;
    let message = connection.compose(notification, None);
    connection.send(connection.new_id(), Awaits::UnclaimedReply, message)
}

/// Sends `text` as it is. It gets any reply that no request claims.
pub fn raw(
    client: &Client,
    text: String,
    headers: &HeaderChanges,
) -> Result<InFlight, ClientError> {
    let connection = &client.connection;
    let mut message = connection.outgoing(&text.parse().unwrap_or_default(), headers);
    message.text = text;
    connection.send(connection.new_id(), Awaits::UnclaimedReply, message)
}

/// If `result` asks for input, puts the answers into `request` and tells to send it again.
pub async fn prepare_retry(
    client: &Client,
    result: &Value,
    request: &mut Request,
) -> Result<bool, ClientError> {
    let handlers = &client.connection.settings.handlers;
    input::prepare_retry(handlers, result, &mut request.params).await
}

/// Adds the tasks extension to the capabilities of one request.
pub fn declare_tasks(client: &Client, request: &mut Request) {
    client.declare_tasks(request);
}

/// Follows the task that `created` announces, and cancels it if this is dropped.
pub async fn follow_own_task(
    client: &Client,
    created: Value,
    headers: &HeaderChanges,
) -> Result<Value, ClientError> {
    let mut task = RemoteTask::announced(client, &created)?;
    task.headers.clone_from(headers);
    task.follow_as_owner(created, &mut []).await
}

/// Follows a task, and leaves it running if this is dropped.
pub async fn follow_task(
    client: &Client,
    id: &str,
    headers: &HeaderChanges,
) -> Result<Value, ClientError> {
    let mut task = RemoteTask::new(client, id);
    task.headers.clone_from(headers);
    task.follow(&mut []).await
}

/// Lists tools, which also teaches the client their `x-mcp-header` arguments.
pub async fn list_tools(
    client: &Client,
    headers: &HeaderChanges,
) -> Result<Vec<Tool>, ClientError> {
    client.list_tools_with(headers).await
}

/// Whether tools must be listed before one is called.
pub fn mirrors_arguments(client: &Client) -> bool {
    client.connection.mirrors_arguments()
}
