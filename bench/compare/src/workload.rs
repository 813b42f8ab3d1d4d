//! The requests, and what their replies must say.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

pub const STATELESS: &str = "2026-07-28";
pub const WITH_SESSIONS: &str = "2025-11-25";

#[derive(Clone)]
pub struct Workload {
    /// `None` lists the tools.
    pub tool: Option<String>,
    arguments: Value,
    pub expected: Value,
    /// In one round: about a fifth of a second of the slowest server's time.
    pub requests: usize,
}

impl Workload {
    pub fn all() -> [Self; 4] {
        let ticket = json!({
            "title": "The printer on the third floor is on fire",
            "priority": "high",
            "labels": ["hardware", "floor-3", "fire"],
            "assignee": {"name": "Support", "email": "support@example.com"},
        });
        let mut created = ticket.clone();
        created["id"] = 4242.into();
        let row = |id: u32| {
            let (title, url) = (
                format!("printer result {id}"),
                format!("https://example.com/items/{id}"),
            );
            json!({"id": id, "title": title, "url": url, "score": f64::from(id) + 0.5, "open": id.is_multiple_of(2), "owner": "alice"})
        };
        let rows = json!({"rows": (0..100).map(row).collect::<Vec<_>>()});
        [
            Self::add("add"),
            Self::call("create_ticket", ticket, created),
            Self::call("search", json!({"query": "printer", "limit": 100}), rows).times(640),
            Self {
                tool: None,
                ..Self::call("", Value::Null, json!(["add", "create_ticket", "search"]))
            },
        ]
    }

    pub fn add(tool: &str) -> Self {
        Self::call(tool, json!({"a": 20, "b": 22}), json!({"sum": 42}))
    }

    pub fn call(tool: &str, arguments: Value, expected: Value) -> Self {
        Self {
            tool: Some(tool.to_owned()),
            arguments,
            expected,
            requests: 3200,
        }
    }

    pub fn times(self, requests: usize) -> Self {
        Self { requests, ..self }
    }

    /// With short rounds, since FastMCP is slow, but with every connection in use.
    pub fn for_python(&self) -> Self {
        self.clone()
            .times((self.requests / 50).max(crate::http::CONNECTIONS))
    }

    pub fn is_wanted(&self) -> bool {
        std::env::var("WORKLOADS").map_or(true, |names| {
            names.split(',').any(|name| name == self.name())
        })
    }

    pub fn name(&self) -> &str {
        self.tool.as_deref().unwrap_or("tools/list")
    }

    pub fn method(&self) -> &'static str {
        if self.tool.is_some() {
            "tools/call"
        } else {
            "tools/list"
        }
    }

    pub fn request(&self, revision: &str, id: usize) -> String {
        let mut params = match &self.tool {
            Some(tool) => json!({"name": tool, "arguments": self.arguments}),
            None => json!({}),
        };
        if revision == STATELESS {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": revision,
                "io.modelcontextprotocol/clientInfo": {"name": "compare", "version": "1"},
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        json!({"jsonrpc": "2.0", "id": id, "method": self.method(), "params": params}).to_string()
    }

    pub fn check(&self, reply: &[u8], id: usize) -> Result<()> {
        let reply: Value = serde_json::from_slice(reply)?;
        let result = &reply["result"];
        let is_right = if self.tool.is_some() {
            let text_copy = serde_json::from_str::<Value>(
                result["content"][0]["text"].as_str().unwrap_or_default(),
            );
            result["structuredContent"] == self.expected
                && text_copy.is_ok_and(|copy| copy == self.expected)
        } else {
            result["tools"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|tool| tool["name"].clone())
                .collect::<Value>()
                == self.expected
        };
        ensure!(
            is_right && reply["id"] == id,
            "a wrong reply to {}: {:.2000}",
            self.name(),
            reply.to_string()
        );
        Ok(())
    }
}

pub fn initialize() -> String {
    let params = json!({"protocolVersion": WITH_SESSIONS, "capabilities": {}, "clientInfo": {"name": "compare", "version": "1"}});
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}).to_string()
}

pub const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
