//! A client on a pipe: in process, or on the standard streams of the real program.

use std::process::Stdio;

use mcp_gen_runtime::Server;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, Command};

use super::{NEW, Speaker, notification, soon, tool};

pub struct Pipe {
    pub speaker: Speaker,
    input: Option<Box<dyn AsyncWrite + Unpin + Send>>,
    output: Lines<BufReader<Box<dyn AsyncRead + Unpin + Send>>>,
}

impl Pipe {
    /// With no handshake.
    pub fn raw(server: &Server, revision: &'static str) -> Self {
        let ((input, server_input), (server_output, output)) =
            (tokio::io::duplex(1 << 16), tokio::io::duplex(1 << 16));
        let server = server.clone();
        tokio::spawn(async move {
            server
                .serve_pipe(server_input, server_output)
                .await
                .unwrap()
        });
        Self::over(input, output, revision)
    }

    pub async fn open(server: &Server, revision: &'static str) -> Self {
        Self::raw(server, revision).shake().await
    }

    pub fn process(arguments: &[&str], revision: &'static str) -> (Self, Child) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_probe"));
        command
            .args(arguments)
            .env_remove("RUST_LOG")
            .kill_on_drop(true);
        Self::spawn(&mut command, revision)
    }

    pub fn spawn(command: &mut Command, revision: &'static str) -> (Self, Child) {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        (
            Self::over(
                child.stdin.take().unwrap(),
                child.stdout.take().unwrap(),
                revision,
            ),
            child,
        )
    }

    fn over(
        input: impl AsyncWrite + Unpin + Send + 'static,
        output: impl AsyncRead + Unpin + Send + 'static,
        revision: &'static str,
    ) -> Self {
        let output = BufReader::new(Box::new(output) as Box<dyn AsyncRead + Unpin + Send>).lines();
        Self {
            speaker: Speaker::new(revision),
            input: Some(Box::new(input)),
            output,
        }
    }

    pub async fn shake(mut self) -> Self {
        if self.speaker.revision != NEW {
            let initialize = self.speaker.initialize();
            self.send(&initialize).await;
            assert_eq!(
                self.next().await["result"]["protocolVersion"],
                self.speaker.revision
            );
            self.send(&notification("notifications/initialized", json!({})))
                .await;
        }
        self
    }

    pub async fn write(&mut self, bytes: impl AsRef<[u8]>) {
        soon(self.input.as_mut().unwrap().write_all(bytes.as_ref()))
            .await
            .unwrap();
    }

    pub async fn send(&mut self, message: &Value) {
        self.write(format!("{message}\n")).await;
    }

    /// Sends a request without waiting, and gives its id.
    pub async fn start(&mut self, method: &str, params: Value) -> Value {
        let request = self.speaker.request(method, params);
        self.send(&request).await;
        request["id"].clone()
    }

    pub async fn cancel(&mut self, id: &Value) {
        self.send(&notification(
            "notifications/cancelled",
            json!({"requestId": id}),
        ))
        .await;
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub async fn next_or_end(&mut self) -> Option<Value> {
        soon(self.output.next_line())
            .await
            .unwrap()
            .map(|line| serde_json::from_str(&line).unwrap())
    }

    pub async fn next(&mut self) -> Value {
        self.next_or_end()
            .await
            .expect("the server closed its output")
    }

    /// What came before the reply, and the reply.
    pub async fn exchange(&mut self, method: &str, params: Value) -> (Vec<Value>, Value) {
        let id = self.start(method, params).await;
        let mut earlier = Vec::new();
        loop {
            match self.next().await {
                reply if reply["id"] == id && reply.get("method").is_none() => {
                    return (earlier, reply);
                }
                other => earlier.push(other),
            }
        }
    }

    /// The reply, which must be the very next message.
    pub async fn request(&mut self, method: &str, params: Value) -> Value {
        let (earlier, reply) = self.exchange(method, params).await;
        assert_eq!(earlier, Vec::<Value>::new());
        reply
    }

    pub async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", tool(name, arguments)).await
    }

    pub async fn read(&mut self, uri: &str) -> Value {
        self.request("resources/read", json!({"uri": uri})).await
    }

    /// Shows that the server is still serving, and has sent nothing else.
    pub async fn assert_quiet(&mut self) {
        assert_eq!(
            self.call("echo", json!({"count": 1})).await["result"]["content"][0]["text"],
            r#"{"count":1}"#
        );
    }
}
