//! A client that sends exactly what a test says, on a new connection each time.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::soon;

#[derive(Clone)]
pub(crate) struct Peer {
    pub(crate) address: SocketAddr,
    headers: BTreeMap<&'static str, String>,
}

impl Peer {
    pub(crate) fn new(address: SocketAddr) -> Self {
        let headers = [
            ("host", address.to_string()),
            ("accept", "application/json, text/event-stream".to_owned()),
            ("content-type", "application/json".to_owned()),
        ];
        Self {
            address,
            headers: headers.into(),
        }
    }

    pub(crate) fn with(&self, name: &'static str, value: &str) -> Self {
        let mut peer = self.clone();
        peer.headers.insert(name, value.to_owned());
        peer
    }

    pub(crate) fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    /// The same client, in a new session of 2025-11-25.
    pub(crate) async fn session(&self) -> Self {
        let answer = self.initialize().await;
        assert_eq!(answer.status(), 200);
        self.with("mcp-session-id", answer.header("mcp-session-id"))
            .with("mcp-protocol-version", "2025-11-25")
    }

    pub(crate) async fn initialize(&self) -> Answer {
        let params = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {"elicitation": {}},
            "clientInfo": {"name": "peer", "version": "1"},
        });
        self.post(json!({"id": 0, "method": "initialize", "params": params}))
            .await
    }

    pub(crate) async fn whoami(&self) -> Answer {
        self.call("whoami", json!({})).await
    }

    /// The status of a call that any caller may make.
    pub(crate) async fn status(&self) -> u16 {
        self.whoami().await.status()
    }

    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Answer {
        let params = json!({"name": tool, "arguments": arguments, "_meta": {"progressToken": 1}});
        self.with("mcp-name", tool)
            .request("tools/call", params)
            .await
    }

    /// Speaks 2026-07-28, unless it has a session. The id is the tool's name, or else the method.
    pub(crate) async fn request(&self, method: &str, mut params: Value) -> Answer {
        let id = params.get("name").cloned().unwrap_or(method.into());
        let mut peer = self.clone();
        if !self.headers.contains_key("mcp-session-id") {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
            peer = peer
                .with("mcp-protocol-version", "2026-07-28")
                .with("mcp-method", method);
        }
        peer.post(json!({"id": id, "method": method, "params": params}))
            .await
    }

    pub(crate) async fn post(&self, mut message: Value) -> Answer {
        message["jsonrpc"] = "2.0".into();
        self.send("POST", "/mcp", &message.to_string()).await
    }

    pub(crate) async fn get(&self, path: &str) -> Answer {
        self.send("GET", path, "").await
    }

    pub(crate) async fn send(&self, method: &str, path: &str, body: &str) -> Answer {
        let stream = TokioIo::new(TcpStream::connect(self.address).await.unwrap());
        let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await.unwrap();
        tokio::spawn(connection);
        let mut request = Request::builder().method(method).uri(path);
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let sending = sender.send_request(request.body(body.to_owned()).unwrap());
        Answer {
            response: soon(sending).await.unwrap(),
            unread: String::new(),
            last_id: None,
        }
    }
}

pub(crate) struct Answer {
    response: Response<Incoming>,
    unread: String,
    /// The id of the last event read.
    pub(crate) last_id: Option<String>,
}

impl Answer {
    pub(crate) fn status(&self) -> u16 {
        self.response.status().as_u16()
    }

    /// Empty if it is absent.
    pub(crate) fn header(&self, name: &str) -> &str {
        let value = self.response.headers().get(name);
        value.map_or("", |value| value.to_str().unwrap())
    }

    pub(crate) async fn text(self) -> String {
        let body = soon(self.response.into_body().collect()).await.unwrap();
        String::from_utf8(body.to_bytes().into()).unwrap()
    }

    pub(crate) async fn json(self) -> Value {
        serde_json::from_str(&self.text().await).unwrap()
    }

    /// The result, which must not be an error.
    pub(crate) async fn result(self) -> Value {
        let mut reply = self.json().await;
        assert!(
            reply["result"].is_object() && reply["result"]["isError"] != true,
            "{reply}"
        );
        reply["result"].take()
    }

    pub(crate) async fn output(self) -> Value {
        self.result().await["structuredContent"].take()
    }

    /// The next message of an event stream.
    pub(crate) async fn message(&mut self) -> Value {
        serde_json::from_str(&self.data().await.expect("the stream ended")).unwrap()
    }

    /// Reads the announcements of the numbers below `count`, and gives how many came. They must
    /// come in order, up to the last, or to a mark or a listener's result that says some are missing.
    pub(crate) async fn follow(&mut self, count: u32) -> u32 {
        let mut next = 0;
        while next < count {
            let message = self.message().await;
            if message["method"] == super::MISSED || message["result"].is_object() {
                break;
            }
            if let Some(text) = message["params"]["text"].as_str() {
                assert_eq!(text.trim().parse(), Ok(next));
                next += 1;
            }
        }
        next
    }

    /// The data of the next event that has any, or `None` at the end of the stream.
    pub(crate) async fn data(&mut self) -> Option<String> {
        soon(async {
            loop {
                let Some(end) = self.unread.find("\n\n") else {
                    let frame = self.response.frame().await?.expect("the stream broke off");
                    self.unread += std::str::from_utf8(frame.data_ref()?).unwrap();
                    continue;
                };
                let event: String = self.unread.drain(..end + 2).collect();
                let field = |name| event.lines().find_map(|line| line.strip_prefix(name));
                if let Some(id) = field("id: ") {
                    self.last_id = Some(id.to_owned());
                }
                if let Some(data) = field("data: ").filter(|data| !data.is_empty()) {
                    return Some(data.to_owned());
                }
            }
        })
        .await
    }
}
