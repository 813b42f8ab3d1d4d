//! Follows a task to its end: polls it, answers its questions, and cancels it if its call is dropped.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep, timeout};

use super::connection::Request;
use super::link::HeaderChanges;
use super::messages::object;
use super::results::{complete, typed};
use super::rounds::Watcher;
use super::{Client, ClientError, Progress, TaskState, TaskStatus, input};
use crate::protocol::{RpcError, TASKS_EXTENSION, TaskMethod, meta};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// How long the cancellation of a dropped call may hold up the closing of its client.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(5);

impl Client {
    /// Whether the server offers tasks, and this client's capabilities were left to it.
    pub(super) fn invites_tasks(&self) -> bool {
        let extensions = self.server.capabilities.get("extensions");
        self.connection.settings.capabilities.is_none()
            && extensions.is_some_and(|all| all[TASKS_EXTENSION].is_object())
    }

    /// Adds the extension to the capabilities of one request, unless that brings its own.
    pub(super) fn declare_tasks(&self, request: &mut Request) {
        let mut capabilities = self.connection.settings.declared_capabilities();
        let can_grow = |value: &Value| value.is_object() || value.is_null();
        if self.revision.has_handshake()
            || !can_grow(&capabilities)
            || !can_grow(&capabilities["extensions"])
        {
            return;
        }
        capabilities["extensions"][TASKS_EXTENSION] = json!({});
        if let Value::Object(given) = request.params.entry("_meta").or_insert(json!({})) {
            let entry = given.entry(meta::CLIENT_CAPABILITIES);
            entry.or_insert(capabilities);
        }
    }
}

/// Whether a result stands for a task that the server has made.
pub fn is_task(result: &Value) -> bool {
    result["resultType"] == "task"
}

/// A task on a server.
#[derive(Clone)]
pub(super) struct RemoteTask {
    pub(super) client: Client,
    pub(super) id: String,
    /// The tool whose `outputSchema` its result must fit, if that is known.
    pub(super) tool: Option<String>,
    pub(super) headers: HeaderChanges,
}

impl RemoteTask {
    pub(super) fn new(client: &Client, id: &str) -> Self {
        Self {
            client: client.clone(),
            id: id.to_owned(),
            tool: None,
            headers: HeaderChanges::new(),
        }
    }

    /// The task that `created` announces.
    pub(super) fn announced(client: &Client, created: &Value) -> Result<Self, ClientError> {
        let id = created["taskId"].as_str();
        let id = id.ok_or_else(|| ClientError::Protocol("the task has no `taskId`".into()))?;
        Ok(Self::new(client, id))
    }

    /// Follows a task that belongs to one call, and cancels it if that call is dropped or fails first.
    pub(super) async fn follow_as_owner(
        &self,
        created: Value,
        watchers: &mut [Watcher],
    ) -> Result<Value, ClientError> {
        let mut unfinished = CancelOnDrop(Some(self.clone()));
        let created = TaskState::decode(created)?;
        let outcome = self.until_ended(Some(created), watchers).await;
        // A task that is out of reach can be followed again later.
        if matches!(outcome, Ok(_) | Err(ClientError::TaskOutOfReach { .. })) {
            unfinished.0 = None;
        }
        self.outcome(outcome?)
    }

    pub(super) async fn follow(&self, watchers: &mut [Watcher]) -> Result<Value, ClientError> {
        self.outcome(self.until_ended(None, watchers).await?)
    }

    pub(super) async fn send(
        &self,
        method: TaskMethod,
        mut params: Value,
    ) -> Result<Value, ClientError> {
        let client = &self.client;
        if client.revision.has_handshake() {
            return Err(ClientError::Invalid(format!(
                "tasks need MCP 2026-07-28, and this connection speaks {}",
                client.revision
            )));
        }
        params["taskId"] = self.id.as_str().into();
        let mut request = Request::new(method, object(params)?);
        request.headers.clone_from(&self.headers);
        client.declare_tasks(&mut request);
        let sending = client.send(&mut request, &mut []);
        let result = (client.connection.within(None, method.as_str(), sending)).await?;
        // The specification's own examples of `tasks/get` have either type.
        match is_task(&result) {
            true => Ok(result),
            false => complete(result),
        }
    }

    async fn until_ended(
        &self,
        created: Option<TaskState>,
        watchers: &mut [Watcher],
    ) -> Result<TaskState, ClientError> {
        let (mut last_report, mut answered) = (None, HashSet::new());
        // An announcement has no result and no questions, so in any other state it is read again at once.
        let mut known = created.filter(|state| state.status() == TaskStatus::Working);
        loop {
            let state = match known.take() {
                Some(state) => state,
                None => TaskState::decode(self.send_patiently(TaskMethod::Get, json!({})).await?)?,
            };
            if !matches!(
                state.status(),
                TaskStatus::Working | TaskStatus::InputRequired
            ) {
                return Ok(state);
            }
            self.report(&state, &mut last_report, watchers)?;
            self.answer(&state, &mut answered).await?;
            let closed = timeout(state.poll_interval(), self.client.closed()).await;
            if let Ok(cause) = closed {
                return Err(self.out_of_reach(cause));
            }
        }
    }

    /// Tells the watchers of the task's first state, and of each new message.
    fn report(
        &self,
        state: &TaskState,
        last: &mut Option<Progress>,
        watchers: &mut [Watcher],
    ) -> Result<(), ClientError> {
        if (last.as_ref()).is_some_and(|last| last.message.as_deref() == state.message()) {
            return Ok(());
        }
        let progress = Progress {
            progress: last.as_ref().map_or(0.0, |last| last.progress + 1.0),
            total: None,
            message: state.message().map(str::to_owned),
            item: None,
            task: Some(self.id.clone()),
        };
        let progress = &*last.insert(progress);
        watchers.iter_mut().try_for_each(|watch| watch(progress))
    }

    /// A question may still be listed after its answer has been taken, so each is answered once.
    async fn answer(
        &self,
        state: &TaskState,
        answered: &mut HashSet<String>,
    ) -> Result<(), ClientError> {
        let handlers = &self.client.connection.settings.handlers;
        let answers = input::answer_all(handlers, &state.json, answered).await?;
        if !answers.is_empty() {
            answered.extend(answers.keys().cloned());
            let update = json!({"inputResponses": answers});
            self.send_patiently(TaskMethod::Update, update).await?;
        }
        Ok(())
    }

    /// A task may outlive its server, so an outage as long as the client's timeout is waited out.
    async fn send_patiently(
        &self,
        method: TaskMethod,
        params: Value,
    ) -> Result<Value, ClientError> {
        let connection = &self.client.connection;
        let (since, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            let cause = match self.send(method, params.clone()).await {
                Err(cause) if may_pass(&cause) => cause,
                outcome => return outcome,
            };
            if connection.router.stop.is_cancelled() || since.elapsed() >= connection.timeout() {
                return Err(self.out_of_reach(cause));
            }
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    fn out_of_reach(&self, cause: ClientError) -> ClientError {
        ClientError::TaskOutOfReach {
            id: self.id.clone(),
            cause: Box::new(cause),
        }
    }

    /// What the call would have given without a task.
    fn outcome(&self, mut ended: TaskState) -> Result<Value, ClientError> {
        match ended.status() {
            TaskStatus::Completed if ended.json["result"].is_object() => {
                Ok(ended.json["result"].take())
            }
            TaskStatus::Failed => {
                let error = typed::<RpcError>("the task's error", &ended.json["error"])?;
                Err(error.into())
            }
            TaskStatus::Cancelled => Err(ClientError::TaskCancelled {
                id: self.id.clone(),
                message: ended.message().map(str::to_owned),
            }),
            _ => Err(ClientError::Protocol(
                "the task has completed, but has no result".into(),
            )),
        }
    }
}

fn may_pass(error: &ClientError) -> bool {
    match error {
        ClientError::Disconnected { .. } | ClientError::Timeout { .. } => true,
        ClientError::Http { status, .. } => matches!(status, 408 | 429 | 500 | 502..=504),
        ClientError::Rpc(error) => {
            [RpcError::INTERNAL_ERROR, RpcError::RATE_LIMITED].contains(&error.code)
        }
        _ => false,
    }
}

struct CancelOnDrop(Option<RemoteTask>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some((task, runtime)) = self.0.take().zip(Handle::try_current().ok()) {
            let cancellations = task.client.connection.cancellations.clone();
            let cancelling = async move {
                let _ = timeout(CANCEL_TIMEOUT, task.send(TaskMethod::Cancel, json!({}))).await;
            };
            cancellations.spawn_on(cancelling, &runtime);
        }
    }
}
