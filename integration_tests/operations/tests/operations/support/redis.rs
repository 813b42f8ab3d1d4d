//! A Redis of the test's own, on a socket file, which keeps nothing on disk.

use std::path::PathBuf;
use std::process::Stdio;

use tempfile::TempDir;
use tokio::net::UnixStream;
use tokio::process::{Child, Command};

use super::eventually;

pub(crate) struct Redis {
    folder: TempDir,
    process: Option<Child>,
}

impl Redis {
    pub(crate) fn stopped() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            process: None,
        }
    }

    pub(crate) async fn start(&mut self) {
        let process = Command::new("redis-server")
            .args(["--port", "0", "--save", "", "--unixsocket"])
            .arg(self.socket())
            .current_dir(self.folder.path())
            .stdout(Stdio::null())
            .kill_on_drop(true)
            .spawn();
        self.process = Some(process.expect("redis-server should be on PATH"));
        eventually(async || UnixStream::connect(self.socket()).await.is_ok()).await;
    }

    pub(crate) async fn kill(&mut self) {
        self.process.take().unwrap().kill().await.unwrap();
    }

    pub(crate) fn url(&self) -> String {
        format!("redis+unix://{}", self.socket().display())
    }

    /// How many sessions it holds.
    pub(crate) async fn sessions(&self) -> usize {
        let mut client = Command::new("redis-cli");
        client
            .arg("-s")
            .arg(self.socket())
            .args(["KEYS", "*:session:*"]);
        let output = client.output().await.unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout)
            .unwrap()
            .split_whitespace()
            .count()
    }

    fn socket(&self) -> PathBuf {
        self.folder.path().join("redis.sock")
    }
}
