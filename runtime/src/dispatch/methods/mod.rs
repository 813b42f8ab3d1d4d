//! The protocol's methods.

mod completion;
mod custom;
mod lifecycle;
mod lists;
mod prompts;
mod resources;
mod shorten;
mod subscriptions;
#[cfg(feature = "tasks")]
mod tasks;
mod tool_result;
mod tools;

use bytes::Bytes;
use futures_util::future::BoxFuture;

pub(crate) use custom::take_notification;
#[cfg(feature = "tasks")]
pub(crate) use tasks::rerun as rerun_task;

use super::request::Request;
use crate::protocol::{EmptyResult, Method};
use crate::server::Fault;
use crate::value::Node;

pub(super) async fn serve(request: &Request<'_>, params: &mut Node<'_>) -> Result<Bytes, Fault> {
    if !params.is_object() {
        return Err(Fault::invalid_params("params must be an object"));
    }
    match request.method {
        Some(Method::CallTool) => tools::call(request, params).await,
        Some(Method::ListTools) => lists::tools(request, params),
        _ => serve_rarer(request, std::mem::take(params)).await,
    }
}

/// Boxed and kept out of line, so that a tool call's future and code stay small.
#[inline(never)]
fn serve_rarer<'r>(
    request: &'r Request<'_>,
    mut params: Node<'r>,
) -> BoxFuture<'r, Result<Bytes, Fault>> {
    Box::pin(async move {
        let Some(method) = request
            .method
            .filter(|method| method.is_in(request.revision))
        else {
            #[cfg(feature = "tasks")]
            if let Some(method) = tasks::method_of(request) {
                return tasks::serve(request, method, params).await;
            }
            return custom::extension_method(request, params).await;
        };
        match method {
            Method::CallTool => tools::call(request, &mut params).await,
            Method::ListTools => lists::tools(request, &params),
            Method::Initialize => lifecycle::initialize(request, &params),
            Method::Discover => Ok(lifecycle::discover(request)),
            Method::Ping => Ok(request.reply(&EmptyResult {})),
            Method::SetLogLevel => lifecycle::set_log_level(request, &params),
            Method::ListPrompts => lists::prompts(request, &params),
            Method::GetPrompt => prompts::get(request, params).await,
            Method::ListResources => lists::resources(request, params).await,
            Method::ListResourceTemplates => lists::templates(request, &params),
            Method::ReadResource => resources::read(request, params).await,
            Method::Subscribe => subscriptions::subscribe(request, params).await,
            Method::Unsubscribe => subscriptions::unsubscribe(request, params),
            Method::Listen => {
                #[cfg(feature = "tasks")]
                tasks::check_listener(request, &params)?;
                subscriptions::listen(request, params).await
            }
            Method::Complete => completion::complete(request, params).await,
        }
    })
}
