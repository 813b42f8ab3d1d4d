//! Who can reach a server at all: its address, `Host`, `Origin`, and clients that dawdle.

use std::time::Duration;

use mcp_gen_operations_tests::probe;
use mcp_gen_runtime::Builder;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::{Peer, build_error, command, failure, serve, soon};

#[tokio::test]
async fn a_host_must_be_loopback_or_allowed() {
    let allow = |server: Builder| {
        server
            .allow_host("MCP.example.com")
            .allow_host("one.example:8080")
    };
    let (_server, peer) = serve(allow).await;
    for (host, status) in [
        ("localhost:1", 200),
        ("[::1]:1", 200),
        ("127.0.0.1", 200),
        ("mcp.example.com", 200),
        ("mcp.example.com:8443", 200),
        ("one.example:8080", 200),
        ("one.example:8081", 403),
        ("evil.example", 403),
        ("localhost.evil.example", 403),
        ("127.0.0.1.evil.example", 403),
        ("localhost:80@evil.example", 403),
        ("mcp.example.com.evil.example", 403),
        ("", 403),
    ] {
        assert_eq!(peer.with("host", host).status().await, status, "{host}");
    }
}

#[tokio::test]
async fn an_origin_must_be_loopback_or_allowed() {
    let (_server, peer) = serve(|server| server.allow_origin("https://app.example.com/")).await;
    for (origin, status, cors) in [
        ("https://app.example.com", 200, "https://app.example.com"),
        ("http://localhost:6274", 200, ""),
        ("http://app.example.com", 403, ""),
        ("https://app.example.com:8443", 403, ""),
        ("https://app.example.com.evil.example", 403, ""),
        ("http://localhost.evil.example", 403, ""),
        ("null", 403, ""),
    ] {
        let answer = peer.with("origin", origin).whoami().await;
        assert_eq!(
            (
                answer.status(),
                answer.header("access-control-allow-origin")
            ),
            (status, cors),
            "{origin}"
        );
    }
}

#[tokio::test]
async fn an_allowed_page_can_preflight_and_read_its_challenge() {
    let (_server, peer) = serve(|server| {
        server
            .allow_origin("https://app.example.com")
            .bearer_token("secret")
    })
    .await;
    let page = peer.with("origin", "https://app.example.com");

    let asking = page.with(
        "access-control-request-headers",
        "authorization, mcp-param-region",
    );
    let preflight = asking.send("OPTIONS", "/mcp", "").await;
    assert_eq!(preflight.status(), 204);
    assert_eq!(
        preflight.header("access-control-allow-headers"),
        "authorization, mcp-param-region"
    );
    assert!(
        preflight
            .header("access-control-allow-methods")
            .contains("DELETE")
    );
    let stranger = asking.with("origin", "https://evil.example");
    assert_eq!(stranger.send("OPTIONS", "/mcp", "").await.status(), 403);

    let refused = page.whoami().await;
    assert_eq!((refused.status(), refused.header("vary")), (401, "Origin"));
    assert_eq!(
        refused.header("access-control-allow-origin"),
        "https://app.example.com"
    );
    assert!(
        refused
            .header("access-control-expose-headers")
            .contains("WWW-Authenticate")
    );
}

#[test]
fn a_misspelt_origin_or_host_fails_the_build() {
    assert!(
        build_error(|server| server.allow_origin("app.example.com")).contains("is not an origin")
    );
    assert!(
        build_error(|server| server.allow_host("https://example.com")).contains("is not a host")
    );
}

#[tokio::test]
async fn listening_beyond_loopback_needs_authentication() {
    let refusal = probe()
        .0
        .build()
        .unwrap()
        .serve_http("0.0.0.0:0")
        .await
        .unwrap_err();
    assert!(
        refusal.to_string().contains("with no authentication"),
        "{refusal}"
    );
    let (code, complaint) = failure(&mut command(&["--http", "0.0.0.0:0"])).await;
    assert_eq!(code, Some(1));
    assert!(complaint.contains("MCP_TOKEN"), "{complaint}");

    // The flag only lifts that refusal; it never switches a token off.
    for flag in [false, true] {
        let server = probe()
            .0
            .bearer_token("secret")
            .allow_unauthenticated(flag)
            .build()
            .unwrap();
        let http = server.serve_http("0.0.0.0:0").await.unwrap();
        let peer = Peer::new(([127, 0, 0, 1], http.local_addr().port()).into());
        assert_eq!(http.url(), format!("http://{}/mcp", peer.address));
        assert_eq!(peer.status().await, 401);
        assert_eq!(peer.bearing("secret").status().await, 200);
    }
}

#[tokio::test]
async fn health_needs_no_token_and_no_known_host() {
    let (_server, peer) = serve(|server| server.bearer_token("secret")).await;
    let health = peer.with("host", "replica-7.internal").get("/health").await;
    assert_eq!(health.status(), 200);
    assert_eq!(health.json().await, json!({"status": "ok"}));
    assert_eq!(peer.send("POST", "/health", "").await.status(), 404);
}

/// What the server says, up to when it hangs up on a client that sends only `start`.
async fn dawdle(peer: &Peer, start: &str) -> String {
    let mut stream = TcpStream::connect(peer.address).await.unwrap();
    stream.write_all(start.as_bytes()).await.unwrap();
    let mut said = String::new();
    soon(stream.read_to_string(&mut said)).await.unwrap();
    said
}

#[tokio::test]
async fn slow_headers_lose_their_connection() {
    let (_server, peer) =
        serve(|server| server.limits(|limits| limits.header_timeout = Duration::from_secs(1)))
            .await;
    let (silent, slow, idle) = tokio::join!(
        dawdle(&peer, ""),
        dawdle(&peer, "POST /mcp HTTP/1.1\r\nHost: local"),
        dawdle(&peer, "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"),
    );
    assert_eq!((&*silent, &*slow), ("", ""));
    assert!(idle.starts_with("HTTP/1.1 200"), "{idle}");
}

#[tokio::test]
async fn a_slow_body_gets_408() {
    let (_server, peer) =
        serve(|server| server.limits(|limits| limits.body_timeout = Duration::from_secs(1))).await;
    let start = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{";
    let (slow, prompt) = tokio::join!(dawdle(&peer, start), peer.status());
    assert!(slow.starts_with("HTTP/1.1 408"), "{slow}");
    assert_eq!(prompt, 200);
}
