//! The protocol's methods.

mod completion;
mod lifecycle;
mod lists;
mod notifications;
mod prompts;
#[cfg(feature = "redis")]
mod replicated;
mod resources;
mod subscriptions;
mod tools;

use futures_util::future::BoxFuture;
use http::StatusCode;

pub(super) use lists::catalog;
pub(super) use notifications::take_notification;

use super::Fault;
use super::message::quoted;
use super::request::Request;
use crate::RpcError;
use crate::json::Object;
use crate::value::Node;

/// The protocol's own methods, for labels.
#[cfg(feature = "metrics")]
pub(super) const NAMES: &[&str] = &[
    "completion/complete",
    "initialize",
    "logging/setLevel",
    "notifications/cancelled",
    "notifications/initialized",
    "ping",
    "prompts/get",
    "prompts/list",
    "resources/list",
    "resources/read",
    "resources/subscribe",
    "resources/templates/list",
    "resources/unsubscribe",
    "server/discover",
    "subscriptions/listen",
    "tools/call",
    "tools/list",
];

/// Gives the reply, with its `result` still open.
pub(super) async fn serve(request: &Request<'_>, params: &mut Node<'_>) -> Result<Object, Fault> {
    if !params.is_object() {
        return Err(Fault::invalid_params("params must be an object"));
    }
    match request.method {
        "tools/call" => tools::call(request, params).await,
        "tools/list" => lists::tools(request, params),
        _ => serve_rarer(request, std::mem::take(params)).await,
    }
}

/// Boxed and kept out of line, so that a tool call's future and code stay small.
#[inline(never)]
fn serve_rarer<'r>(
    request: &'r Request<'_>,
    params: Node<'r>,
) -> BoxFuture<'r, Result<Object, Fault>> {
    Box::pin(async move {
        match request.method {
            method if !request.revision.has_method(method) => Err(unknown_method(request)),
            "ping" => Ok(request.result()),
            "initialize" => lifecycle::initialize(request, &params),
            "server/discover" => Ok(lifecycle::discover(request)),
            "logging/setLevel" => lifecycle::set_log_level(request, &params),
            "prompts/list" => lists::prompts(request, &params),
            "prompts/get" => prompts::get(request, params).await,
            "resources/list" => lists::resources(request, &params).await,
            "resources/templates/list" => lists::templates(request, &params),
            "resources/read" => resources::read(request, params).await,
            "resources/subscribe" => subscriptions::subscribe(request, params).await,
            "resources/unsubscribe" => subscriptions::unsubscribe(request, params),
            "subscriptions/listen" => subscriptions::listen(request, params).await,
            "completion/complete" => completion::complete(request, params).await,
            _ => Err(unknown_method(request)),
        }
    })
}

fn unknown_method(request: &Request<'_>) -> Fault {
    let message = format!(
        "Method not found: {} is not in protocol revision {}",
        quoted(request.method),
        request.revision
    );
    // With a session, 404 would mean that the session is gone.
    let status = if request.revision.has_handshake() {
        StatusCode::OK
    } else {
        StatusCode::NOT_FOUND
    };
    Fault::Rpc(RpcError::new(RpcError::METHOD_NOT_FOUND, message), status)
}

/// Generated code ties each method to its kind of output, so this means that it was edited.
fn wrong_output() -> Fault {
    Fault::internal(
        "a method gave a kind of output that its operation does not have; regenerate the code",
    )
}
