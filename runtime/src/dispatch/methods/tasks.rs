//! The tasks extension on the wire: a call that becomes a task, and `tasks/get`, `tasks/update` and `tasks/cancel`.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::json;
use serde_json::value::RawValue;

use super::tool_result;
use crate::base::Cancellation;
use crate::dispatch::reply::ErrorResponse;
use crate::dispatch::request::{Request, check_arguments, take_arguments};
use crate::protocol::{
    CallToolResult, EmptyResult, Feature, JsonWriter, Method, MethodResult, ResultType, Revision,
    RpcError, TASKS_EXTENSION, TaskMethod, meta, quoted, writer,
};
use crate::server::{Context, ErrorReply, Fault, Tool, caught};
use crate::tasks::{Ending, Record, Tasks, Work, store_failed};
use crate::value::Node;

/// Whether this call of a tool is to be a task.
#[inline]
pub(super) fn is_wanted(
    request: &Request<'_>,
    tool: &Tool,
    params: &Node<'_>,
) -> Result<bool, Fault> {
    match tool.operation.task {
        Some(_) if is_declared(request, params) => Ok(true),
        Some(task) if task.is_required => Err(undeclared(
            request,
            &format!("The tool {}", quoted(tool.operation.name())),
        )),
        _ => Ok(false),
    }
}

/// Refuses what a plain call would refuse at once, and else replies with the task.
#[inline(never)]
pub(super) fn call<'r>(
    request: &'r Request<'_>,
    tool: Arc<Tool>,
    mut params: Node<'r>,
    mut arguments: Node<'r>,
) -> BoxFuture<'r, Result<Bytes, Fault>> {
    Box::pin(async move {
        let (server, operation) = (request.server, &tool.operation);
        let tasks = server
            .tasks()
            .ok_or_else(|| Fault::internal("this server keeps no tasks"))?;
        let origin = request.origin.for_task();
        let detached = Request {
            origin: &origin,
            cancel: Cancellation::default(),
            ..*request
        };
        let context = detached.call(operation, None, &mut params)?;
        let link = context.link_task();
        (server.settings().throttle).admit(&origin.caller, Some(operation.name()))?;
        check_arguments(&context, &tool, &mut arguments)?;
        let mut running = run(context.clone(), Arc::clone(&tool), arguments.into_owned()).boxed();

        if operation.task.is_some_and(|task| task.is_deferred) {
            let mut task = link.subscribe();
            tokio::select! {
                result = &mut running => return Ok(request.reply(&result?)),
                () = async { _ = task.wait_for(|task| task.is_wanted).await } => {}
                () = request.cancel.cancelled() => return Err(Fault::Cancelled),
                () = request.origin.lifetime.aborted.cancelled() => {
                    return Err(Fault::unavailable("The server stopped before this call finished"));
                }
            }
        }
        let work = work(context.clone(), running);
        let (id, record) = tasks.begin(&context, &tool, work).await?;
        Ok(request.reply(&Created(record.view(&id))))
    })
}

/// The work of a stored call. Its arguments are checked again, since the design may have changed.
pub(crate) fn rerun(context: Context, tool: Arc<Tool>) -> Work {
    let running = {
        let context = context.clone();
        async move {
            let mut params = context.parsed_message().take("params").unwrap_or_default();
            let mut arguments = take_arguments(&mut params).into_owned();
            check_arguments(&context, &tool, &mut arguments)?;
            run(context.clone(), tool, arguments).await
        }
    };
    work(context, running.boxed())
}

async fn run(
    context: Context,
    tool: Arc<Tool>,
    arguments: Node<'static>,
) -> Result<CallToolResult, Fault> {
    let (limit, revision) = (context.result_bytes(), context.revision());
    let output = context.admit().await?.run(&tool.handler, arguments).await?;
    tool_result::of(&tool, tool.operation.check_output(output)?, limit, revision)
}

/// Ends with just what the request would have been answered with.
fn work(context: Context, running: BoxFuture<'static, Result<CallToolResult, Fault>>) -> Work {
    Box::pin(async move {
        let method = Method::CallTool.as_str();
        let result = match caught(running).await {
            Ok(result) => result,
            Err(fault) => {
                match ErrorResponse::of(context.server(), context.origin(), method, fault).error {
                    ErrorReply::ToolResult(message) => CallToolResult::Failed(message),
                    ErrorReply::Rpc(error) => return Ending::Failed(error),
                }
            }
        };
        let json = writer::object(|members| {
            members.word("resultType", ResultType::Complete.as_str());
            result.write(context.revision(), members)
        });
        let result = RawValue::from_string(json);
        result.map_or_else(
            |_| Ending::failure("The result is not JSON"),
            Ending::Completed,
        )
    })
}

/// The method of the extension that a request names, if this server has it.
pub(super) fn method_of<'r>(request: &Request<'r>) -> Option<(TaskMethod, &'r Arc<Tasks>)> {
    let is_offered =
        request.revision.has(Feature::Extensions) && request.server.registry().has_tasks();
    let method = TaskMethod::parse(request.method_name).filter(|_| is_offered)?;
    Some((method, request.server.tasks()?))
}

pub(super) async fn serve(
    request: &Request<'_>,
    (method, tasks): (TaskMethod, &Arc<Tasks>),
    mut params: Node<'_>,
) -> Result<Bytes, Fault> {
    if !is_declared(request, &params) {
        return Err(undeclared(request, request.method_name));
    }
    tasks.serve(request.server);
    let id = request.required_text(&mut params, "taskId")?;
    let record = find(request, tasks, &id).await?;
    let changed = match method {
        TaskMethod::Get => {
            if record.is_paused {
                let resuming = tasks.resume(request.server, &id, request.origin);
                resuming.await.map_err(store_failed)?;
            }
            return Ok(request.reply(&record.view(&id)));
        }
        TaskMethod::Cancel => {
            tasks
                .update(&id, |record| record.end(Ending::Cancelled))
                .await
        }
        TaskMethod::Update => {
            let Some(Node::Object(answers)) = params.take("inputResponses") else {
                return Err(Fault::invalid_params("inputResponses must be an object"));
            };
            let answers: Vec<_> = (answers.iter())
                .map(|answer| (&answer.key, answer.value.to_json()))
                .collect();
            let give = |record: &mut Record| {
                answers
                    .iter()
                    .for_each(|(name, json)| record.answer(name, json));
            };
            tasks.update(&id, give).await
        }
    };
    changed.map_err(store_failed)?;
    Ok(request.reply(&EmptyResult {}))
}

/// No task is pushed to a listener, so the acknowledgment leaves `taskIds` out.
pub(super) fn check_listener(request: &Request<'_>, params: &Node<'_>) -> Result<(), Fault> {
    let ids = params
        .get("notifications")
        .and_then(|wanted| wanted.given("taskIds"));
    match ids.is_some() && request.server.registry().has_tasks() && !is_declared(request, params) {
        true => Err(undeclared(request, "Listening to tasks")),
        false => Ok(()),
    }
}

/// The caller must own the task, and must still be allowed its tool.
async fn find(request: &Request<'_>, tasks: &Tasks, id: &str) -> Result<Record, Fault> {
    let unknown = || {
        Fault::invalid_params(format!(
            "There is no task {}, or it has expired",
            quoted(id)
        ))
    };
    let is_an_id = id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !is_an_id {
        return Err(unknown());
    }
    let record = tasks.find(id).await.map_err(store_failed)?;
    let record = record.filter(|record| record.owner == request.origin.caller.binding());
    let (record, view) = (record.ok_or_else(unknown)?, request.view());
    let tool = request.server.registry().tool(&record.tool);
    let tool = tool
        .filter(|tool| view.shows_tool(tool))
        .ok_or_else(unknown)?;
    view.require_scopes(&tool.operation)?;
    Ok(record)
}

fn is_declared(request: &Request<'_>, params: &Node<'_>) -> bool {
    let path = [
        "_meta",
        meta::CLIENT_CAPABILITIES,
        "extensions",
        TASKS_EXTENSION,
    ];
    let settings = path.into_iter().try_fold(params, |node, key| node.get(key));
    request.revision.has(Feature::Extensions) && settings.is_some_and(Node::is_object)
}

fn undeclared(request: &Request<'_>, what: &str) -> Fault {
    let message = format!(
        "{what} needs a client that declares the extension {TASKS_EXTENSION}, in revision 2026-07-28 or later"
    );
    let required = json!({"requiredCapabilities": {"extensions": {TASKS_EXTENSION: {}}}});
    let error = RpcError::new(RpcError::MISSING_CAPABILITY, message).with_data(required);
    // A client with a session takes a 400 for the end of that session.
    match request.revision.has_handshake() {
        true => Fault::rpc(error),
        false => Fault::bad_request(error),
    }
}

struct Created<T>(T);

impl<T: MethodResult> MethodResult for Created<T> {
    const TYPE: ResultType = ResultType::Task;

    fn write<'w>(&self, revision: Revision, result: &'w mut JsonWriter) -> &'w mut JsonWriter {
        self.0.write(revision, result)
    }
}
