//! Steps whose result comes from a task.

use mcp_gen_runtime::client::low_level::{self, HeaderChanges};
use mcp_gen_runtime::client::{Client, ClientError};

use super::observation::Observation;
use crate::model::{Step, TaskUse};

/// What a `call` does if its result is a task.
pub(super) struct Follower {
    headers: HeaderChanges,
    wanted: Option<TaskUse>,
    follows: bool,
}

impl Follower {
    pub(super) fn new(step: &Step, headers: &HeaderChanges) -> Self {
        let expected = step.expect.result.as_ref();
        let looks_at_task = expected.is_some_and(|pattern| pattern.mentions("resultType"));
        Self {
            headers: headers.clone(),
            wanted: step.task,
            follows: step.task.map_or(!looks_at_task, |it| it == TaskUse::Result),
        }
    }

    /// Puts the task's outcome in the place of its announcement.
    pub(super) async fn follow(&self, client: &Client, seen: &mut Observation) {
        let result = seen.reply.as_ref().and_then(|reply| reply.get("result"));
        let has_no_tasks = client.revision().has_handshake();
        match result.cloned() {
            Some(created) if low_level::is_task(&created) && self.follows => {
                seen.reply = None;
                seen.record(low_level::follow_own_task(client, created, &self.headers).await);
            }
            Some(created) if low_level::is_task(&created) => {}
            // A refusal may come before any task, and so may a result in a revision that has none.
            Some(result) if result["isError"] == true => {}
            Some(_) if self.wanted == Some(TaskUse::Result) && has_no_tasks => {}
            Some(_) if self.wanted.is_some() => {
                let revision = client.revision();
                let reason = format!("the server made no task of this call, in MCP {revision}");
                seen.failure = Some(ClientError::Protocol(reason));
            }
            _ => {}
        }
    }
}
