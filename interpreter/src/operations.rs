//! Hands each operation to the runtime, as a generated `server.rs` does.

use mcp_gen_dsl::model::{Content, Direction, Extension, Handler, Model};
use mcp_gen_dsl::shapes::Shapes;
use mcp_gen_lowering::catalog;
use mcp_gen_lowering::definitions::Definitions;
use mcp_gen_lowering::operations::Operation as Lowered;
use mcp_gen_lowering::schema::Schemas;
use mcp_gen_runtime::__private::{Blueprint, Operation};
use mcp_gen_runtime::Builder;
use mcp_gen_runtime::serde_json::Value;

use crate::{content, leak, mock, settings};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Requests {
    Sent,
    Mocked,
}

/// What needs Rust code gets a stand-in.
pub(crate) fn builder(model: &Model, requests: Requests) -> Builder {
    let definitions = Definitions::new(model);
    let schemas = Schemas::new(&definitions);
    let shapes = Shapes::new(model, Box::leak(Box::default()));
    let mut mcp = Blueprint::new(leak(catalog::file(&definitions, "")), ());
    let is_sent = |handler: &Handler| requests == Requests::Sent && handler.request().is_some();
    for tool in &model.tools {
        let operation = operation(shapes, &Lowered::tool(model, tool));
        match is_sent(&tool.handler) {
            true => mcp.request_tool(operation),
            false => mock::tool(&mut mcp, operation, tool, &schemas),
        }
    }
    for resource in &model.resources {
        let operation = operation(shapes, &Lowered::resource(model, resource));
        if let Some(body) = content::body(resource) {
            match resource.extension {
                Some(Extension::Apps) => mcp.view(operation, body),
                _ => mcp.static_resource(operation, body),
            }
        } else if let Content::Dynamic(dynamic) = &resource.content {
            match is_sent(&dynamic.handler) {
                true => mcp.request_resource(operation),
                false => mock::resource(&mut mcp, operation, dynamic, &schemas),
            }
        }
    }
    for subscription in &model.subscriptions {
        mcp.subscribable::<Value>(&model.resources[*subscription.resource].name);
    }
    for prompt in &model.prompts {
        let operation = operation(shapes, &Lowered::prompt(prompt));
        match content::messages(prompt) {
            [] => mock::prompt(&mut mcp, operation),
            messages => mcp.static_prompt(operation, messages),
        }
    }
    for notification in &model.notifications {
        match notification.direction {
            Direction::ToClient => {
                mcp.outgoing(leak(&**notification.name), leak(&**notification.method))
            }
            Direction::ToServer(_) => {
                mock::incoming(
                    &mut mcp,
                    operation(shapes, &Lowered::notification(notification)),
                );
            }
        }
    }
    if let Some(config) = &model.config {
        mcp.config(shapes.of(&config.ty));
    }
    if requests == Requests::Mocked {
        mcp.mock_requests();
        mcp.mock_config();
    }
    settings::apply(model, mcp.into_builder())
}

fn operation(shapes: Shapes<'static>, lowered: &Lowered<'_>) -> Operation {
    let mut operation = Operation::new(lowered.name.to_owned())
        .aliases(&lowered.aliases)
        .scopes(&lowered.scopes)
        .tags(&lowered.tags);
    if let Some(ty) = lowered.input {
        operation = operation.input(shapes.of(ty));
    }
    if let Some(ty) = lowered.items {
        operation = match lowered.items_are_result {
            true => operation.items(shapes.of(ty)),
            false => operation.previews(shapes.of(ty)),
        };
    }
    if let Some(ty) = lowered.output {
        operation = match lowered.wraps_output {
            true => operation.wrapped_output(shapes.of(ty)),
            false => operation.output(shapes.of(ty)),
        };
    }
    if let Some(limit) = lowered.timeout {
        operation = operation.timeout(limit);
    }
    if let Some(task) = lowered.task {
        operation = operation.task();
        if task.required {
            operation = operation.task_required();
        }
        if task.deferred {
            operation = operation.task_deferred();
        }
        if let Some(ttl) = task.ttl {
            operation = operation.task_ttl(ttl);
        }
    }
    if let Some(bytes) = lowered.result_bytes {
        operation = operation.result_bytes(bytes);
    }
    if let Some(hint) = lowered.cache {
        operation = operation.cache(settings::cache_hint(hint));
    }
    operation
}
