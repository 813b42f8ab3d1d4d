//! A client on real sockets, with a new connection for each request.

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{HeaderName, HeaderValue};
use hyper::{HeaderMap, Request};
use hyper_util::rt::TokioIo;
use mcp_gen_runtime::{HttpServer, Server};
use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::{NEW, Speaker, notification, soon};

#[derive(Clone)]
pub struct Web {
    pub speaker: Speaker,
    pub http: HttpServer,
    pub session: Option<String>,
}

impl Web {
    /// With no handshake.
    pub async fn raw(server: &Server, revision: &'static str) -> Self {
        Self {
            speaker: Speaker::new(revision),
            http: server.serve_http("127.0.0.1:0").await.unwrap(),
            session: None,
        }
    }

    pub async fn open(server: &Server, revision: &'static str) -> Self {
        Self::raw(server, revision).await.shake().await
    }

    /// Starts a session, in place of any that it had.
    pub async fn shake(mut self) -> Self {
        if self.speaker.revision != NEW {
            self.session = None;
            let initialize = self.speaker.initialize();
            self.session = Some(
                self.post(&initialize, &[])
                    .await
                    .header("mcp-session-id")
                    .to_owned(),
            );
            assert_eq!(
                self.post(&notification("notifications/initialized", json!({})), &[])
                    .await
                    .status,
                202
            );
        }
        self
    }

    pub async fn request(&mut self, method: &str, params: Value) -> Response {
        self.request_with(method, params, &[]).await
    }

    pub async fn request_with(
        &mut self,
        method: &str,
        params: Value,
        headers: &[(&str, &str)],
    ) -> Response {
        let request = self.speaker.request(method, params);
        self.post(&request, headers).await
    }

    /// Sends the headers of its revision, and then `headers`, in which an empty value removes one.
    pub async fn post(&self, message: &Value, headers: &[(&str, &str)]) -> Response {
        let mut all = vec![
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
        ];
        if self.speaker.revision == NEW {
            let name = message["params"]
                .get("name")
                .unwrap_or(&message["params"]["uri"]);
            all.push(("mcp-method", message["method"].as_str().unwrap_or_default()));
            all.push(("mcp-name", name.as_str().unwrap_or_default()));
        }
        all.extend(headers);
        self.send("POST", "/mcp", &all, message.to_string()).await
    }

    pub async fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: String,
    ) -> Response {
        let stream = TcpStream::connect(self.http.local_addr()).await.unwrap();
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream))
            .await
            .unwrap();
        tokio::spawn(connection);
        let mut request = Request::builder()
            .method(method)
            .uri(path)
            .body(Full::new(Bytes::from(body)))
            .unwrap();
        let session = self.session.as_deref().unwrap_or_default();
        let usual = [
            ("host", "localhost"),
            ("mcp-protocol-version", self.speaker.revision),
            ("mcp-session-id", session),
        ];
        for (name, value) in usual.iter().chain(headers) {
            let name = HeaderName::try_from(*name).unwrap();
            match *value {
                "" => request.headers_mut().remove(name),
                value => request
                    .headers_mut()
                    .insert(name, HeaderValue::from_bytes(value.as_bytes()).unwrap()),
            };
        }
        let (head, body) = soon(sender.send_request(request))
            .await
            .unwrap()
            .into_parts();
        Response {
            status: head.status.as_u16(),
            headers: head.headers,
            body,
            unread: String::new(),
        }
    }

    pub async fn get(&self, headers: &[(&str, &str)]) -> Response {
        self.send("GET", "/mcp", headers, String::new()).await
    }
}

/// Dropping it hangs up.
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    body: Incoming,
    unread: String,
}

/// The lines of one server-sent event.
#[derive(Debug)]
pub struct Event(pub String);

impl Event {
    pub fn field(&self, name: &str) -> Option<&str> {
        self.0
            .lines()
            .find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim_start()))
    }

    pub fn message(&self) -> Option<Value> {
        self.field("data")
            .filter(|data| !data.is_empty())
            .map(|data| serde_json::from_str(data).unwrap())
    }
}

impl Response {
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .unwrap_or_else(|| panic!("no {name} header"))
            .to_str()
            .unwrap()
    }

    pub async fn json(self) -> Value {
        assert_eq!(self.header("content-type"), "application/json");
        serde_json::from_slice(&soon(self.body.collect()).await.unwrap().to_bytes()).unwrap()
    }

    /// The HTTP status and the JSON-RPC code.
    pub async fn refusal(self) -> (u16, i64) {
        (self.status, super::code(&self.json().await))
    }

    pub async fn event(&mut self) -> Option<Event> {
        assert_eq!(self.header("content-type"), "text/event-stream");
        while !self.unread.contains("\n\n") {
            let frame = soon(self.body.frame()).await?.unwrap();
            self.unread
                .push_str(std::str::from_utf8(frame.data_ref()?).unwrap());
        }
        let end = self.unread.find("\n\n").unwrap() + 2;
        Some(Event(self.unread.drain(..end).collect()))
    }

    /// The next event that holds a message.
    pub async fn message_event(&mut self) -> Option<Event> {
        loop {
            let event = self.event().await?;
            if event.message().is_some() {
                return Some(event);
            }
        }
    }

    pub async fn message(&mut self) -> Value {
        self.message_event()
            .await
            .expect("the stream ended")
            .message()
            .unwrap()
    }

    pub async fn all_messages(mut self) -> Vec<Value> {
        let mut messages = Vec::new();
        while let Some(event) = self.message_event().await {
            messages.extend(event.message());
        }
        messages
    }
}
