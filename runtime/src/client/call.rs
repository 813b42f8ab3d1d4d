//! A request that a caller can still adjust.

use std::pin::Pin;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::connection::Request;
use super::following::{RemoteTask, is_task};
use super::messages::{object, prompt_arguments};
use super::results::{complete, parsed, typed};
use super::rounds::Watcher;
use super::{Client, ClientError, Progress, PromptResult, ResourceResult, ToolResult};
use crate::base::opaque_debug;
use crate::protocol::{Content, Method, PromptMessage};

type Prepared = Result<(Client, Request), ClientError>;
pub(super) type Decode<T> = fn(Value) -> Result<T, ClientError>;

/// What a call does about a task.
pub(super) enum OnTask {
    Follow,
    /// Its announcement is the result.
    Return,
    /// The call follows this one, in place of sending its request.
    Resume(RemoteTask),
}

impl Client {
    /// Calls a tool. `arguments` serialises to an object, or is `()` for none.
    ///
    /// A result with `isError` is `Ok` here, since it is meant for a model to read. The typed
    /// forms, such as [`Call::output`], turn it into [`ClientError::Tool`].
    ///
    /// If the server makes a task of the call, that is followed to its end; see also [`Call::start`].
    ///
    /// With the feature `schema`, a result that breaks the tool's `outputSchema` gives
    /// [`ClientError::InvalidOutput`].
    pub fn call_tool(&self, name: &str, arguments: impl Serialize) -> Call<ToolResult> {
        let params = object(arguments).map(|given| json!({"name": name, "arguments": given}));
        Call::new(self.prepare(Method::CallTool, params), ToolResult::decode)
    }

    /// Reads a resource.
    pub fn read_resource(&self, uri: &str) -> Call<ResourceResult> {
        let request = self.prepare(Method::ReadResource, Ok(json!({"uri": uri})));
        Call::new(request, ResourceResult::decode)
    }

    /// Gets a prompt. MCP carries arguments as strings, so other values are sent as JSON text.
    pub fn get_prompt(&self, name: &str, arguments: impl Serialize) -> Call<PromptResult> {
        let arguments = object(arguments).map(prompt_arguments);
        let params = arguments.map(|given| json!({"name": name, "arguments": given}));
        Call::new(
            self.prepare(Method::GetPrompt, params),
            PromptResult::decode,
        )
    }

    /// Sends any request, such as `completion/complete`.
    pub fn request(&self, method: &str, params: impl Serialize) -> Call<Value> {
        // An extension may bring a `resultType` that only the caller knows.
        let extends = self.connection.settings.declared_capabilities()["extensions"].is_object();
        let request = self.prepare(method, Ok(params));
        match extends {
            true => Call::new(request, Ok).on_task(OnTask::Return),
            false => Call::new(request, complete),
        }
    }

    fn prepare(
        &self,
        method: impl AsRef<str>,
        params: Result<impl Serialize, ClientError>,
    ) -> Prepared {
        Ok((self.clone(), Request::new(method, object(params?)?)))
    }
}

/// A request that is sent when awaited. Dropping its future cancels it on the server.
///
/// # Errors
///
/// Awaiting it gives a [`ClientError`] if the arguments are not an object, the server refuses or is
/// lost, the time runs out, or the result is not of the wanted form.
#[must_use = "a call is sent only when it is awaited"]
pub struct Call<T> {
    pub(super) prepared: Prepared,
    timeout: Option<Duration>,
    watchers: Vec<Watcher>,
    on_task: OnTask,
    pub(super) decode: Decode<T>,
}

impl<T> Call<T> {
    pub(super) fn new(prepared: Prepared, decode: Decode<T>) -> Self {
        Self {
            prepared,
            timeout: None,
            watchers: Vec::new(),
            on_task: OnTask::Follow,
            decode,
        }
    }

    pub(super) fn on_task(mut self, on_task: OnTask) -> Self {
        self.on_task = on_task;
        self
    }

    #[doc(hidden)]
    pub fn decoding<U>(self, decode: Decode<U>) -> Call<U> {
        Call {
            prepared: self.prepared,
            timeout: self.timeout,
            watchers: self.watchers,
            on_task: self.on_task,
            decode,
        }
    }

    /// How long the whole call may take, with its task and the answers to the server's questions.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Asks for progress, and shows each report to `watch` as it comes. A task reports its status message.
    pub fn on_progress(mut self, mut watch: impl FnMut(&Progress) + Send + 'static) -> Self {
        self.watchers.push(Box::new(move |progress| {
            watch(progress);
            Ok(())
        }));
        self
    }

    /// Gives each item of a streaming tool to `take` as it comes. One that is not an `I` fails the call.
    pub fn on_item<I: DeserializeOwned>(self, mut take: impl FnMut(I) + Send + 'static) -> Self {
        self.try_on_item(move |item| typed("a stream item", item).map(&mut take))
    }

    pub(super) fn try_on_item(
        mut self,
        mut take: impl FnMut(&Value) -> Result<(), ClientError> + Send + 'static,
    ) -> Self {
        self.watchers.push(Box::new(move |progress| {
            progress.item.as_ref().map_or(Ok(()), &mut take)
        }));
        self
    }
}

impl<T: 'static> IntoFuture for Call<T> {
    type Output = Result<T, ClientError>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send>>;

    fn into_future(mut self) -> Self::IntoFuture {
        Box::pin(async move {
            let (client, mut request) = self.prepared?;
            request.progress = !self.watchers.is_empty();
            let method = request.method.clone();
            let (connection, watchers) = (&client.connection, &mut self.watchers);
            // A task takes as long as it takes, unless someone has set a limit.
            let limit = (self.timeout.or(connection.settings.timeout)).or(Some(Duration::MAX));
            let tool = match &self.on_task {
                OnTask::Resume(task) => task.tool.clone(),
                _ => request.tool().map(str::to_owned),
            };
            let result = match (&self.on_task, &tool) {
                (OnTask::Resume(task), _) => {
                    let awaited = format!("the task {:?}", task.id);
                    (connection.within(limit, &awaited, task.follow(watchers))).await?
                }
                (_, None) => {
                    let sending = client.send(&mut request, watchers);
                    connection.within(self.timeout, &method, sending).await?
                }
                (on_task, Some(tool)) => {
                    let calling = async {
                        let sending = client.send_tool_call(tool, &mut request, watchers);
                        let result = connection.within(self.timeout, &method, sending).await?;
                        if matches!(on_task, OnTask::Return) || !is_task(&result) {
                            return Ok(result);
                        }
                        let task = RemoteTask::announced(&client, &result)?;
                        task.follow_as_owner(result, watchers).await
                    };
                    connection.within(limit, &method, calling).await?
                }
            };
            #[cfg(feature = "schema")]
            let result = match &tool {
                Some(tool) => client.check_output(tool, result).await?,
                None => result,
            };
            (self.decode)(result)
        })
    }
}

opaque_debug!(
    Call<T>,
    method = [prepared.as_ref().map(|(_, request)| &request.method)]
);

impl Call<ToolResult> {
    /// Gives the structured output as a `T`.
    pub fn output<T: DeserializeOwned>(self) -> Call<T> {
        self.decoding(ToolResult::output)
    }

    /// Gives the `T` of a structured output of the form `{"result": T}`.
    pub fn wrapped_output<T: DeserializeOwned>(self) -> Call<T> {
        #[derive(Deserialize)]
        struct Wrapped<T> {
            result: T,
        }
        self.decoding(|result| Ok(ToolResult::output::<Wrapped<T>>(result)?.result))
    }

    /// Gives the text blocks, joined by newlines.
    pub fn text(self) -> Call<String> {
        self.decoding(|result| Ok(ToolResult::succeeded(result)?.text()))
    }

    /// Gives every block.
    pub fn content(self) -> Call<Vec<Content>> {
        self.decoding(|result| ToolResult::succeeded(result)?.content())
    }

    /// Gives nothing, but fails if the tool did.
    pub fn success(self) -> Call<()> {
        self.decoding(|result| ToolResult::succeeded(result).map(drop))
    }
}

impl Call<ResourceResult> {
    /// Gives the resource's JSON text as a `T`.
    pub fn output<T: DeserializeOwned>(self) -> Call<T> {
        self.decoding(|result| parsed("the resource", &ResourceResult::only_text(result)?))
    }

    /// Gives the resource's text.
    pub fn text(self) -> Call<String> {
        self.decoding(ResourceResult::only_text)
    }

    /// Gives the resource's bytes.
    pub fn bytes(self) -> Call<Vec<u8>> {
        self.decoding(|result| ResourceResult::decode(result)?.bytes())
    }
}

impl Call<PromptResult> {
    /// Gives the prompt's messages.
    pub fn messages(self) -> Call<Vec<PromptMessage>> {
        self.decoding(|result| PromptResult::decode(result)?.messages())
    }
}
