//! Tasks, on real processes with each kind of store.

mod behaviour;
mod client;
mod file;
mod kills;
#[cfg(feature = "redis-server")]
mod replicas;

use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use self::client::Client;
use crate::support::{Program, eventually};

const FOR_EVER: u32 = 3_600_000;

/// A store, and the journal in which the tools note their runs.
struct Site {
    folder: TempDir,
    has_file: bool,
    #[cfg(feature = "redis-server")]
    redis: Option<crate::support::redis::Redis>,
}

impl Site {
    fn memory() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            has_file: false,
            #[cfg(feature = "redis-server")]
            redis: None,
        }
    }

    fn file() -> Self {
        Self {
            has_file: true,
            ..Self::memory()
        }
    }

    fn state(&self) -> PathBuf {
        self.folder.path().join("state.db")
    }

    fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_operations-jobs"));
        command.args(["--http", "127.0.0.1:0", "--task-takeover", "3"]);
        command
            .env_clear()
            .env("RUST_LOG", "warn")
            .kill_on_drop(true);
        if self.has_file {
            command.arg("--state").arg(self.state());
        }
        #[cfg(feature = "redis-server")]
        if let Some(redis) = &self.redis {
            command.env("MCP_REDIS_URL", redis.url());
            command.env("MCP_SIGNING_KEY", "the key of all replicas");
        }
        command
    }

    async fn start(&self) -> (Child, Client) {
        start(&mut self.command()).await
    }

    async fn start_with_users(&self, flags: &str) -> (Child, Client) {
        start(
            self.command()
                .env("JOBS_USERS", "1")
                .args(flags.split_whitespace()),
        )
        .await
    }

    fn job(&self, key: &str, millis: u32) -> Value {
        json!({"journal": self.folder.path().join("journal"), "key": key, "millis": millis})
    }

    fn journal(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("journal")).unwrap_or_default()
    }

    fn runs(&self, key: &str) -> usize {
        self.journal().lines().filter(|line| *line == key).count()
    }

    async fn has_run(&self, key: &str, times: usize) {
        eventually(async || self.runs(key) >= times).await;
        assert_eq!(self.runs(key), times);
    }
}

async fn start(command: &mut Command) -> (Child, Client) {
    let Program { process, peer } = Program::serve(command).await;
    (process, Client::new(peer.address))
}

fn text(task: &Value) -> &str {
    assert_eq!(task["status"], "completed", "{task}");
    task["result"]["content"][0]["text"].as_str().unwrap()
}

fn failure(task: &Value) -> &str {
    assert_eq!(task["status"], "failed", "{task}");
    assert_eq!(task["statusMessage"], task["error"]["message"]);
    task["error"]["message"].as_str().unwrap()
}
