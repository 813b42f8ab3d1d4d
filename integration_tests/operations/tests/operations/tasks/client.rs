//! A client of tasks that outlives its server.

use std::net::SocketAddr;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::{eventually, soon};

#[derive(Clone, Copy)]
pub(super) struct Client {
    pub(super) address: SocketAddr,
    user: &'static str,
    declares_tasks: bool,
}

impl Client {
    pub(super) fn new(address: SocketAddr) -> Self {
        Self {
            address,
            user: "ada",
            declares_tasks: true,
        }
    }

    /// A name, and then its scopes.
    pub(super) fn of(self, user: &'static str) -> Self {
        Self { user, ..self }
    }

    pub(super) fn without_tasks(self) -> Self {
        Self {
            declares_tasks: false,
            ..self
        }
    }

    /// The reply, with its HTTP status as `http`. `None` if the server is gone.
    pub(super) async fn try_send(self, method: &str, mut params: Value) -> Option<Value> {
        let mut capabilities = json!({"elicitation": {}});
        if self.declares_tasks {
            capabilities["extensions"] = json!({"io.modelcontextprotocol/tasks": {}});
        }
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        let name = params["name"].as_str().or(params["taskId"].as_str());
        let body =
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
        let request = format!(
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nX-User: {}\r\n\
             Content-Type: application/json\r\nAccept: application/json\r\nContent-Length: {}\r\n\
             Mcp-Protocol-Version: 2026-07-28\r\nMcp-Method: {method}\r\nMcp-Name: {}\r\n\r\n{body}",
            self.user,
            body.len(),
            name.unwrap_or_default(),
        );
        let (mut stream, mut response) =
            (TcpStream::connect(self.address).await.ok()?, String::new());
        stream.write_all(request.as_bytes()).await.ok()?;
        soon(stream.read_to_string(&mut response)).await.ok()?;
        let mut reply: Value = serde_json::from_str(response.split_once("\r\n\r\n")?.1).ok()?;
        reply["http"] = response[9..12].parse::<u16>().unwrap().into();
        Some(reply)
    }

    pub(super) async fn send(self, method: &str, params: Value) -> Value {
        self.try_send(method, params).await.expect("no reply")
    }

    pub(super) async fn call(self, tool: &str, arguments: Value) -> Value {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
            .await
    }

    /// Gives the id of the call's task.
    pub(super) async fn begin(self, tool: &str, arguments: Value) -> String {
        id_of(&self.call(tool, arguments).await)
    }

    /// Begins an `interview`, and gives its id once it asks within its task.
    pub(super) async fn begin_interview(self) -> String {
        let asking = self.call("interview", json!({})).await;
        assert_eq!(asking["result"]["resultType"], "input_required");
        let retry = json!({
            "name": "interview",
            "requestState": asking["result"]["requestState"],
            "inputResponses": {"before": {"action": "accept", "content": {"word": "one"}}},
        });
        let id = id_of(&self.send("tools/call", retry).await);
        self.until(&id, |task| task["status"] == "input_required")
            .await;
        id
    }

    pub(super) async fn answer(self, id: &str, question: &str, word: &str) -> Value {
        let answers = json!({question: {"action": "accept", "content": {"word": word}}});
        self.send(
            "tasks/update",
            json!({"taskId": id, "inputResponses": answers}),
        )
        .await
    }

    pub(super) async fn about(self, method: &str, id: &str) -> Value {
        self.send(method, json!({"taskId": id})).await
    }

    pub(super) async fn get(self, id: &str) -> Value {
        let mut reply = self.about("tasks/get", id).await;
        assert_eq!(reply["result"]["taskId"], id, "{reply}");
        reply["result"].take()
    }

    pub(super) async fn until(self, id: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let mut task = Value::Null;
        eventually(async || {
            task = self.get(id).await;
            holds(&task)
        })
        .await;
        task
    }

    pub(super) async fn ended(self, id: &str) -> Value {
        self.until(id, |task| {
            task["status"] != "working" && task["status"] != "input_required"
        })
        .await
    }
}

fn id_of(reply: &Value) -> String {
    assert_eq!(reply["result"]["resultType"], "task", "{reply}");
    reply["result"]["taskId"].as_str().unwrap().to_owned()
}
