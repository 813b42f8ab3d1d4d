//! Notifications from the client.

use crate::server::Fault;
use crate::server::call::Invocation;
use crate::server::fault::Subject;
use crate::server::message::Id;
use crate::server::request::Request;
use crate::value::{Node, check_input};

/// One that the server does not know is ignored.
pub(in crate::server) async fn take_notification(
    request: &Request<'_>,
    mut params: Node<'_>,
) -> Result<(), Fault> {
    if request.method == "notifications/cancelled"
        && let (Some(session), Some(id)) = (
            &request.origin.session,
            params.get("requestId").and_then(Id::read),
        )
    {
        session.cancel(&id);
    }
    let incoming = request.server.registry().incoming.get(request.method);
    let Some((operation, handler)) =
        incoming.filter(|(operation, _)| request.view().shows_notification(operation))
    else {
        return Ok(());
    };
    request.view().require_scopes(operation)?;
    let subject = Subject::Other(request.method);
    let mut invocation =
        Invocation::admit(request, subject, operation, request.context(&params)).await?;
    if let Node::Object(members) = &mut params {
        members.retain(|member| member.key != "_meta");
    }
    check_input(
        operation.input,
        &mut params,
        request.server.settings().arguments,
    )
    .map_err(|violations| request.violated(subject, &violations))?;
    invocation
        .run(Some(handler), operation.input, params)
        .await
        .map(drop)
}
