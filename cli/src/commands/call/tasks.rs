//! The flags that start a task without waiting for it, and come back to it.

use serde_json::Value;

#[derive(clap::Args)]
#[command(next_help_heading = "Tasks")]
pub(super) struct TaskArgs {
    /// If the call becomes a task, print its id and leave it running
    #[arg(long, requires = "words", conflicts_with = "prompt")]
    pub(super) detach: bool,
    /// Follow this task to its end, and print its result
    #[arg(
        long = "task",
        id = "task",
        value_name = "ID",
        allow_hyphen_values = true
    )]
    #[arg(conflicts_with_all = ["words", "read", "prompt", "detach"])]
    pub(super) id: Option<String>,
    /// Only print how far --task has come
    #[arg(long, requires = "task", conflicts_with_all = ["words", "read", "prompt"])]
    pub(super) status: bool,
    /// Ask the server to stop --task
    #[arg(long, requires = "task", conflicts_with_all = ["words", "read", "prompt", "status"])]
    pub(super) cancel: bool,
}

/// The id alone, so that a script can keep it.
pub(super) fn id(task: &Value) -> String {
    task["taskId"].as_str().unwrap_or_default().to_owned()
}

pub(super) fn status(task: &Value) -> String {
    let parts = ["status", "statusMessage"].map(|key| task[key].as_str());
    Vec::from_iter(parts.into_iter().flatten()).join(": ")
}
