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
        self.start_with("").await;
    }

    /// Gives its URL, and the file of its certificate.
    pub(crate) async fn start_with_tls(&mut self) -> (String, PathBuf) {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let certificate = self.folder.path().join("cert.pem");
        std::fs::write(&certificate, identity.cert.pem()).unwrap();
        std::fs::write(
            self.folder.path().join("key.pem"),
            identity.signing_key.serialize_pem(),
        )
        .unwrap();
        let free = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let files = "--tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no";
        self.start_with(&format!(
            "--bind 127.0.0.1 --tls-port {} {files}",
            free.port()
        ))
        .await;
        (format!("rediss://{free}"), certificate)
    }

    async fn start_with(&mut self, options: &str) {
        let process = Command::new("redis-server")
            .args(["--port", "0", "--save", "", "--unixsocket"])
            .arg(self.socket())
            .args(options.split_whitespace())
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

    /// `STOP` makes it silent, with its connections open, until `CONT`.
    pub(crate) fn signal(&self, name: &str) {
        super::signal(self.process.as_ref().unwrap(), name);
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
