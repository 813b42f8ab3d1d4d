//! The far end of a pipe, played by the test.

use std::time::Duration;

use mcp_gen_runtime::Revision;
use mcp_gen_runtime::client::{Client, ClientBuilder, Transport};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

/// Fails a test that would otherwise hang.
pub(crate) async fn soon<T>(work: impl IntoFuture<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), work)
        .await
        .expect("waited a minute")
}

pub(crate) fn discovered() -> Value {
    json!({"resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}},
        "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "peer", "version": "1"}}})
}

pub(crate) fn initialized(revision: &str) -> Value {
    json!({"protocolVersion": revision, "capabilities": {"tools": {}}, "serverInfo": {"name": "peer", "version": "1"}})
}

pub(crate) fn reply(request: &Value, result: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
}

pub(crate) fn error(request: &Value, code: i64, data: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": code, "message": "no", "data": data}})
}

pub(crate) fn notification(method: &str, params: &Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub(crate) fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

pub(crate) struct Peer(BufReader<DuplexStream>);

impl Peer {
    pub(crate) fn new() -> (Self, Transport) {
        let (near, far) = tokio::io::duplex(1 << 20);
        let (reader, writer) = tokio::io::split(near);
        (Self(BufReader::new(far)), Transport::pipe(reader, writer))
    }

    pub(crate) async fn connected(settings: ClientBuilder, revision: Revision) -> (Self, Client) {
        let (mut peer, transport) = Self::new();
        let settings = settings.revision(revision);
        let (client, ()) = tokio::join!(settings.connect(transport), async {
            if revision.has_handshake() {
                peer.handshake(revision.as_str()).await;
            } else {
                peer.answer("server/discover", discovered()).await;
            }
        });
        (peer, client.unwrap())
    }

    pub(crate) async fn handshake(&mut self, revision: &str) -> Value {
        let request = self.answer("initialize", initialized(revision)).await;
        self.expect("notifications/initialized").await;
        request
    }

    pub(crate) async fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        let length = soon(self.0.read_line(&mut line)).await.unwrap();
        (length > 0).then(|| serde_json::from_str(&line).unwrap())
    }

    pub(crate) async fn expect(&mut self, method: &str) -> Value {
        let message = self.receive().await.expect("the client closed the pipe");
        assert_eq!(message["method"], method, "in {message}");
        message
    }

    /// Replies to the next request, and returns that request.
    pub(crate) async fn answer(&mut self, method: &str, result: Value) -> Value {
        let request = self.expect(method).await;
        self.send(reply(&request, &result)).await;
        request
    }

    pub(crate) async fn send(&mut self, line: impl ToString) {
        self.0
            .write_all((line.to_string() + "\n").as_bytes())
            .await
            .unwrap();
    }
}
