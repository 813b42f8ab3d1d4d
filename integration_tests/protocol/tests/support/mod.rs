//! Clients that add nothing of their own, so that a test sees exactly what is on the wire.

mod pipe;
mod web;

use std::time::Duration;

use mcp_gen_protocol_tests::{Control, probe};
use mcp_gen_runtime::{Builder, Server};
use serde_json::{Value, json};

pub use self::pipe::Pipe;
pub use self::web::Web;

pub const NEW: &str = "2026-07-28";
pub const OLD: &str = "2025-11-25";
pub const REVISIONS: [&str; 5] = [NEW, OLD, "2025-06-18", "2025-03-26", "2024-11-05"];

/// Only a test that is failing waits this long.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), future)
        .await
        .expect("nothing happened")
}

pub fn server_with(options: impl FnOnce(Builder) -> Builder) -> (Server, Control) {
    let (builder, control) = probe();
    (options(builder).build().unwrap(), control)
}

pub fn server() -> (Server, Control) {
    server_with(|builder| builder)
}

pub async fn expect_event(control: &mut Control, event: &str) {
    assert_eq!(soon(control.events.recv()).await.as_deref(), Some(event));
}

/// Makes the messages of one revision.
#[derive(Clone)]
pub struct Speaker {
    pub revision: &'static str,
    pub capabilities: Value,
    last_id: u64,
}

impl Speaker {
    pub fn new(revision: &'static str) -> Self {
        Self {
            revision,
            capabilities: json!({"elicitation": {}, "sampling": {}, "roots": {}}),
            last_id: 100,
        }
    }

    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        if self.revision == NEW {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = NEW.into();
            meta["io.modelcontextprotocol/clientInfo"] = json!({"name": "tester", "version": "1"});
            meta["io.modelcontextprotocol/clientCapabilities"] = self.capabilities.clone();
        }
        self.last_id += 1;
        json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
    }

    pub fn initialize(&mut self) -> Value {
        let client = json!({"name": "tester", "version": "1"});
        let params = json!({"protocolVersion": self.revision, "capabilities": self.capabilities, "clientInfo": client});
        self.request("initialize", params)
    }
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub fn tool(name: &str, arguments: Value) -> Value {
    json!({"name": name, "arguments": arguments})
}

/// The same, asking for progress.
pub fn streamed(name: &str, arguments: Value) -> Value {
    json!({"name": name, "arguments": arguments, "_meta": {"progressToken": 0}})
}

#[track_caller]
pub fn code(reply: &Value) -> i64 {
    reply["error"]["code"]
        .as_i64()
        .unwrap_or_else(|| panic!("not an error: {reply}"))
}

#[track_caller]
pub fn text(reply: &Value) -> &str {
    let blocks = reply["result"]
        .get("content")
        .unwrap_or(&reply["result"]["contents"]);
    blocks[0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("no text: {reply}"))
}

/// One key of each entry of a list.
pub fn column(list: &Value, key: &str) -> Vec<Value> {
    list.as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"))
        .iter()
        .map(|entry| entry[key].clone())
        .collect()
}

/// What a client with a person and a model would answer.
pub fn answer(question: &Value) -> Value {
    match question["method"].as_str().unwrap() {
        "elicitation/create" => json!({"action": "accept", "content": {"name": "Ada"}}),
        "sampling/createMessage" => {
            json!({"role": "assistant", "model": "m", "content": {"type": "text", "text": "Hi"}})
        }
        "roots/list" => json!({"roots": [{"uri": "file:///home"}]}),
        other => panic!("unexpected question {other}"),
    }
}
