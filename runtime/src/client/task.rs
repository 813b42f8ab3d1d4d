//! The handle of a task, for a caller who does not wait for it at once.

use serde_json::json;

use super::call::{Call, Decode, OnTask};
use super::connection::Request;
use super::following::{RemoteTask, is_task};
use super::{Client, ClientError, TaskState, ToolResult};
use crate::base::opaque_debug;
use crate::protocol::TaskMethod;

/// What [`Call::start`] gives. The server decides which.
///
/// It will gain no variant: a call that has not ended is a [`Task`], and one that failed is a [`ClientError`].
#[derive(Debug)]
pub enum Started<T> {
    /// The call goes on as a task.
    Task(Task<T>),
    /// The server answered it in the ordinary way.
    Done(T),
}

/// A call that runs on the server, whether or not anyone waits for it. Dropping this leaves it running.
pub struct Task<T = ToolResult> {
    remote: RemoteTask,
    decode: Decode<T>,
}

impl Client {
    /// The task with this id, which may have been started on another connection.
    pub fn task(&self, id: &str) -> Task {
        Task {
            remote: RemoteTask::new(self, id),
            decode: ToolResult::decode,
        }
    }
}

impl<T> Call<T> {
    /// Sends the call. If the server makes a task of it, gives its handle and does not follow it.
    ///
    /// # Errors
    ///
    /// As awaiting the call does.
    pub async fn start(self) -> Result<Started<T>, ClientError> {
        let (client, request) = self.prepared.as_ref().map_err(Clone::clone)?;
        let (client, tool) = (client.clone(), request.tool().map(str::to_owned));
        let decode = self.decode;
        let result = self.on_task(OnTask::Return).decoding(Ok).await?;
        if tool.is_none() || !is_task(&result) {
            return decode(result).map(Started::Done);
        }
        let remote = RemoteTask {
            tool,
            ..RemoteTask::announced(&client, &result)?
        };
        Ok(Started::Task(Task { remote, decode }))
    }
}

impl<T> Task<T> {
    /// What [`Client::task`] finds it by.
    pub fn id(&self) -> &str {
        &self.remote.id
    }

    /// Asks how far it has come.
    ///
    /// # Errors
    ///
    /// If the server cannot be reached, or does not know the task, as when that has expired.
    pub async fn state(&self) -> Result<TaskState, ClientError> {
        TaskState::decode(self.remote.send(TaskMethod::Get, json!({})).await?)
    }

    /// Follows it to its end, and answers its questions. A timeout or a drop leaves it running.
    pub fn result(&self) -> Call<T> {
        let request = Request::new(TaskMethod::Get, Default::default());
        Call::new(Ok((self.remote.client.clone(), request)), self.decode)
            .on_task(OnTask::Resume(self.remote.clone()))
    }

    /// Asks the server to stop it. It may still end in another way.
    ///
    /// # Errors
    ///
    /// As [`state`](Self::state).
    pub async fn cancel(&self) -> Result<(), ClientError> {
        let sending = self.remote.send(TaskMethod::Cancel, json!({}));
        sending.await.map(drop)
    }
}

opaque_debug!(Task<T>, id = [remote.id]);
