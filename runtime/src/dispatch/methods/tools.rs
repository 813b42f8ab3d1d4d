//! `tools/call`.

use std::sync::Arc;

use bytes::Bytes;

use super::tool_result;
use crate::dispatch::request::{Request, check_arguments, take_arguments};
use crate::protocol::MirroredArgument;
use crate::server::{Fault, Tool};
use crate::value::Node;

pub(super) async fn call(request: &Request<'_>, params: &mut Node<'_>) -> Result<Bytes, Fault> {
    let tool = find(request, &request.required_text(params, "name")?)?;
    let operation = &tool.operation;
    #[cfg(feature = "search")]
    if let Some(forwarded) = request.forwarded {
        tool.accept_forwarded(forwarded.only_reads)?;
    }
    request.view().require_scopes(operation)?;

    let mut arguments = take_arguments(params);
    if let Some(headers) = request.origin.mirrored_headers()
        && !request.revision.has_handshake()
    {
        let is_due = |argument: &&MirroredArgument| {
            argument.is_sent(headers) || knows_headers(request, &tool)
        };
        for argument in operation.mirrored.iter().filter(is_due) {
            argument
                .check(headers, &arguments)
                .map_err(Fault::bad_request)?;
        }
    }
    #[cfg(feature = "tasks")]
    if super::tasks::is_wanted(request, &tool, params)? {
        let params = std::mem::take(params);
        return super::tasks::call(request, Arc::clone(&tool), params, arguments).await;
    }
    let context = request.call(operation, None, params)?;
    *params = Node::Null;
    let call = context.admit().await?;
    check_arguments(call.context(), &tool, &mut arguments)?;
    let output = call.run(&tool.handler, arguments).await?;

    let (output, limit) = (
        operation.check_output(output)?,
        operation.result_limit(request.server),
    );
    let result = tool_result::of(&tool, output, limit, request.revision)?;
    Ok(request.reply(&result))
}

/// A client repeats an argument in a header only if the listing of the tool that it calls says so.
fn knows_headers(request: &Request<'_>, tool: &Tool) -> bool {
    #[cfg(feature = "subsets")]
    if tool.rewritten.is_some() {
        return false;
    }
    request.forwarded.is_none() && request.view().lists_tool(tool)
}

fn find(request: &Request<'_>, name: &str) -> Result<Arc<Tool>, Fault> {
    let (registry, view) = (request.server.registry(), request.view());
    let tool = registry.tool(name).filter(|tool| view.shows_tool(tool));
    tool.ok_or_else(|| {
        let tools = registry.tools.read_recursive();
        let visible = tools.iter().filter(|(_, tool)| view.shows_tool(tool));
        let names = visible.map(|(name, _)| name.as_str());
        request.server.unknown_name("tool", name, names)
    })
}
