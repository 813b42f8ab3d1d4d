//! An HTTP server on loopback whose every response the test writes by hand.

use std::collections::HashMap;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::peer::{initialized, reply, soon};

pub(crate) struct MockHttp {
    pub(crate) listener: TcpListener,
    pub(crate) url: String,
}

pub(crate) struct Received<S = TcpStream> {
    pub(crate) line: String,
    pub(crate) body: Value,
    headers: HashMap<String, String>,
    stream: BufReader<S>,
}

impl MockHttp {
    pub(crate) async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        Self {
            url: format!("http://{}/mcp", listener.local_addr().unwrap()),
            listener,
        }
    }

    pub(crate) async fn next(&self) -> Received {
        Received::read(soon(self.listener.accept()).await.unwrap().0).await
    }

    pub(crate) async fn expect(&self, method: &str) -> Received {
        let received = self.next().await;
        assert_eq!(received.body["method"], method, "in {}", received.line);
        received
    }

    pub(crate) async fn handshake(&self, session: &str) {
        let request = self.expect("initialize").await;
        assert_eq!(request.header("mcp-session-id"), None);
        let body = reply(&request.body, &initialized("2025-11-25"));
        request
            .respond(200, &format!("Mcp-Session-Id: {session}\r\n"), body)
            .await;
        self.expect("notifications/initialized")
            .await
            .respond(202, "", "")
            .await;
    }

    /// The next request but for the GET that opens a session's stream, which it refuses.
    pub(crate) async fn next_but_stream(&self) -> Received {
        loop {
            let received = self.next().await;
            if !received.line.starts_with("GET") || received.header("last-event-id").is_some() {
                return received;
            }
            received.respond(405, "", "").await;
        }
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> Received<S> {
    pub(crate) async fn read(stream: S) -> Self {
        let mut stream = BufReader::new(stream);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).await.unwrap() > 0 {}
        let fields = head.lines().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = fields
            .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            .collect();
        let mut body = vec![
            0;
            headers
                .get("content-length")
                .map_or(0, |length| length.parse().unwrap())
        ];
        stream.read_exact(&mut body).await.unwrap();
        let line = head.split(" HTTP/").next().unwrap().to_owned();
        Self {
            line,
            body: serde_json::from_slice(&body).unwrap_or_default(),
            headers,
            stream,
        }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub(crate) async fn respond(mut self, status: u16, headers: &str, body: impl ToString) {
        let body = body.to_string();
        let length = body.len();
        self.write(&format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n{headers}\r\n{body}")).await;
    }

    pub(crate) async fn answer(self, result: Value) {
        let body = reply(&self.body, &result);
        self.respond(200, "", body).await;
    }

    pub(crate) async fn stream(mut self, events: &str) -> Self {
        self.write(&format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: text/event-stream\r\n\r\n{events}")).await;
        self
    }

    pub(crate) async fn write(&mut self, text: &str) {
        self.stream.write_all(text.as_bytes()).await.unwrap();
        self.stream.flush().await.unwrap();
    }

    pub(crate) async fn sees_hang_up(mut self) -> bool {
        matches!(soon(self.stream.read(&mut [0])).await, Ok(0) | Err(_))
    }
}
