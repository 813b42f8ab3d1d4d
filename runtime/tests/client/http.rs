use mcp_gen_runtime::Revision;
use mcp_gen_runtime::client::{Client, ClientError, Transport};
use serde_json::{Value, json};

use crate::mock_http::MockHttp;
use crate::peer::{discovered, error, initialized, reply, text};

pub(crate) async fn modern() -> (MockHttp, Client) {
    let server = MockHttp::start().await;
    let connecting =
        Client::connect(Transport::http(&server.url).header("Authorization", "Bearer t"));
    let (client, ()) = tokio::join!(connecting, async {
        server
            .expect("server/discover")
            .await
            .answer(discovered())
            .await
    });
    (server, client.unwrap())
}

async fn with_session() -> (MockHttp, Client) {
    let server = MockHttp::start().await;
    let (client, ()) = tokio::join!(Client::connect(Transport::http(&server.url)), async {
        server
            .expect("server/discover")
            .await
            .respond(400, "", "no session")
            .await;
        server.handshake("one").await;
    });
    (server, client.unwrap())
}

fn tool(name: &str, properties: &Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
}

fn mirrored(kind: &str, header: &str) -> Value {
    json!({"type": kind, "x-mcp-header": header})
}

#[tokio::test]
async fn the_body_is_mirrored_into_headers() {
    let (server, client) = modern().await;
    let properties = json!({"a": mirrored("string", "A"), "b": {"properties": {"c": mirrored("integer", "C")}},
        "d": mirrored("string", "D"), "e": mirrored("boolean", "E")});
    let call = client.call_tool(
        "é",
        json!({"a": "x\r\ny", "b": {"c": -7}, "d": null, "e": true}),
    );
    let (result, ()) = tokio::join!(call.into_future(), async {
        server
            .expect("tools/list")
            .await
            .answer(json!({"tools": [tool("é", &properties)]}))
            .await;
        let request = server.expect("tools/call").await;
        for (name, value) in [
            ("authorization", Some("Bearer t")),
            ("mcp-protocol-version", Some("2026-07-28")),
            ("mcp-method", Some("tools/call")),
            ("mcp-name", Some("=?base64?w6k=?=")),
            ("mcp-param-a", Some("=?base64?eA0KeQ==?=")),
            ("mcp-param-c", Some("-7")),
            ("mcp-param-d", None),
            ("mcp-param-e", Some("true")),
        ] {
            assert_eq!(request.header(name), value, "{name}");
        }
        request.answer(text("ok")).await;
    });
    assert_eq!(result.unwrap().text(), "ok");
}

#[tokio::test]
async fn tools_with_invalid_header_annotations_are_left_out() {
    let (server, client) = modern().await;
    let tools = [
        tool(
            "fine",
            &json!({"x-mcp-header": {"type": "string", "default": {"x-mcp-header": 1}}}),
        ),
        tool("null", &json!({"a": mirrored("null", "A")})),
        tool("number", &json!({"a": mirrored("number", "A")})),
        tool(
            "twice",
            &json!({"a": mirrored("string", "A"), "b": mirrored("string", "a")}),
        ),
        tool("spaced", &json!({"a": mirrored("string", "A B")})),
        tool(
            "in an array",
            &json!({"a": {"items": mirrored("string", "A")}}),
        ),
    ];
    let (listed, ()) = tokio::join!(client.list_tools(), async {
        server.next().await.answer(json!({"tools": tools})).await
    });
    assert_eq!(
        listed
            .unwrap()
            .iter()
            .map(|tool| &tool.name)
            .collect::<Vec<_>>(),
        ["fine"]
    );
}

#[tokio::test]
async fn a_header_mismatch_refreshes_the_tools_and_tries_again() {
    let (server, client) = modern().await;
    let (result, ()) = tokio::join!(
        client.call_tool("t", json!({"a": "x"})).into_future(),
        async {
            server
                .expect("tools/list")
                .await
                .answer(json!({"tools": []}))
                .await;
            let request = server.expect("tools/call").await;
            let refusal = error(&request.body, -32020, &Value::Null);
            request.respond(400, "", refusal).await;
            let tools = [tool("t", &json!({"a": mirrored("string", "A")}))];
            server
                .expect("tools/list")
                .await
                .answer(json!({"tools": tools}))
                .await;
            let request = server.expect("tools/call").await;
            let header = text(request.header("mcp-param-a").unwrap());
            request.answer(header).await;
        }
    );
    assert_eq!(result.unwrap().text(), "x");
}

#[tokio::test]
async fn a_modern_call_is_cancelled_by_hanging_up() {
    let (server, client) = modern().await;
    let request = tokio::select! {
        result = client.read_resource("t://1").into_future() => panic!("{result:?}"),
        request = server.expect("resources/read") => request,
    };
    assert!(request.sees_hang_up().await);
}

#[tokio::test]
async fn a_session_is_named_cancelled_in_and_ended() {
    let (server, client) = with_session().await;
    let request = tokio::select! {
        result = client.call_tool("t", ()).into_future() => panic!("{result:?}"),
        request = server.next_but_stream() => request,
    };
    assert_eq!(
        (
            request.header("mcp-session-id"),
            request.header("mcp-protocol-version")
        ),
        (Some("one"), Some("2025-11-25"))
    );
    let cancellation = server.next_but_stream().await;
    assert_eq!(cancellation.body["params"]["requestId"], request.body["id"]);
    cancellation.respond(202, "", "").await;

    let ((), end) = tokio::join!(client.close(), server.next_but_stream());
    assert_eq!(
        (end.line.as_str(), end.header("mcp-session-id")),
        ("DELETE /mcp", Some("one"))
    );
}

#[tokio::test]
async fn an_expired_session_is_replaced() {
    let (server, client) = with_session().await;
    server.next().await.respond(405, "", "").await;
    let (result, ()) = tokio::join!(client.call_tool("t", ()).into_future(), async {
        server
            .next()
            .await
            .respond(404, "", error(&Value::Null, -32001, &Value::Null))
            .await;
        server.handshake("two").await;
        let request = server.next_but_stream().await;
        let session = text(request.header("mcp-session-id").unwrap());
        request.answer(session).await;
    });
    assert_eq!(result.unwrap().text(), "two");
}

#[tokio::test]
async fn a_broken_stream_is_resumed_after_its_last_whole_event() {
    let (server, client) = with_session().await;
    let (result, ()) = tokio::join!(client.call_tool("t", ()).into_future(), async {
        let request = server.next_but_stream().await;
        let done = reply(&request.body, &text("resumed"));
        request
            .stream("id: 1\nretry: 10\ndata:\n\nid: 2\ndata: {")
            .await;
        let resumption = server.next_but_stream().await;
        assert_eq!(resumption.header("last-event-id"), Some("1"));
        resumption.stream(&format!("id: 2\ndata: {done}\n\n")).await;
    });
    assert_eq!(result.unwrap().text(), "resumed");
}

#[tokio::test]
async fn a_url_that_refuses_posts_is_tried_as_http_with_sse() {
    let server = MockHttp::start().await;
    let (client, _stream) = tokio::join!(Client::connect(Transport::http(&server.url)), async {
        server
            .expect("server/discover")
            .await
            .respond(405, "", "")
            .await;
        server.expect("initialize").await.respond(405, "", "").await;
        let mut stream = server
            .next()
            .await
            .stream("event: endpoint\ndata: messages?s=1\n\n")
            .await;
        let request = server.expect("initialize").await;
        assert_eq!(request.line, "POST /messages?s=1");
        stream
            .write(&format!(
                "event: message\ndata: {}\n\n",
                reply(&request.body, &initialized("2024-11-05"))
            ))
            .await;
        request.respond(202, "", "").await;
        server
            .expect("notifications/initialized")
            .await
            .respond(202, "", "")
            .await;
        stream
    });
    assert_eq!(client.unwrap().revision(), Revision::V2024_11_05);
}

#[tokio::test]
async fn redirects_and_endpoints_are_followed_only_within_the_origin() {
    let (server, other) = (MockHttp::start().await, MockHttp::start().await);
    let (client, ()) = tokio::join!(Client::connect(Transport::sse(&server.url)), async {
        server
            .next()
            .await
            .respond(307, "Location: /mcp/\r\n", "")
            .await;
        let request = server.next().await;
        assert_eq!(request.line, "GET /mcp/");
        request
            .stream(&format!("event: endpoint\ndata: {}\n\n", other.url))
            .await;
    });
    assert!(
        client
            .unwrap_err()
            .to_string()
            .starts_with("the server points to another origin")
    );
}

#[tokio::test]
async fn a_refused_token_gives_the_challenge() {
    let server = MockHttp::start().await;
    let (client, ()) = tokio::join!(Client::connect(Transport::http(&server.url)), async {
        server
            .next()
            .await
            .respond(
                401,
                "WWW-Authenticate: Bearer\r\n",
                error(&Value::Null, -32600, &Value::Null),
            )
            .await;
    });
    assert!(
        matches!(client, Err(ClientError::Http { status: 401, challenge: Some(challenge), .. }) if challenge == "Bearer")
    );
}

#[tokio::test]
async fn mistakes_in_the_address_are_named_without_its_secrets() {
    let server = MockHttp::start().await;
    for (transport, message) in [
        (
            Transport::http(server.url.replace("http://", "")),
            "the server's URL must start with http:// or https://",
        ),
        (
            Transport::http(server.url.replace("http:", "ftp:")),
            "the server's URL must start with http:// or https://",
        ),
        (
            Transport::http(server.url.replace("//", "//me:secret@")),
            "the server's URL holds a user name; send an Authorization header instead",
        ),
        (
            Transport::http(&server.url).header("X-Key", "secret\n"),
            "the value of the header X-Key has a control character",
        ),
    ] {
        assert_eq!(
            Client::connect(transport).await.unwrap_err().to_string(),
            message
        );
    }
}

#[tokio::test]
async fn a_redirect_is_resolved_against_the_last_url_and_keeps_the_request() {
    let (server, client) = modern().await;
    let (result, ()) = tokio::join!(client.request("m", ()).into_future(), async {
        let mut request = server.next().await;
        for (location, line) in [
            ("/a/b/c", "POST /a/b/c"),
            ("../d/./e?x=1#top", "POST /a/d/e?x=1"),
            ("?y=a|b", "POST /a/d/e?y=a%7Cb"),
            (&server.url.replace("http:", ""), "POST /mcp"),
        ] {
            request
                .respond(308, &format!("Location: {location}\r\n"), "")
                .await;
            request = server.expect("m").await;
            assert_eq!(
                (&*request.line, request.header("authorization")),
                (line, Some("Bearer t"))
            );
        }
        request.answer(json!(1)).await;
    });
    assert_eq!(result.unwrap(), 1);
}

#[tokio::test]
async fn other_redirects_are_not_followed() {
    let ((server, client), other) = (modern().await, MockHttp::start().await);
    for (status, location, times, cause) in [
        (307, &*other.url, 1, "another origin"),
        (
            307,
            &server.url.replace("//", "//me@"),
            1,
            "holds a user name",
        ),
        (302, "/a", 1, "HTTP 302"),
        (307, "/a", 6, "redirected more than 5 times"),
    ] {
        let (result, ()) = tokio::join!(client.request("m", ()).into_future(), async {
            for _ in 0..times {
                server
                    .next()
                    .await
                    .respond(status, &format!("Location: {location}\r\n"), "")
                    .await;
            }
        });
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn events_are_read_however_they_are_labelled_and_split() {
    let (server, client) = modern().await;
    for label in [
        "Text/Event-Stream",
        "text/event-stream ; charset=utf-8",
        "text/event-stream;",
    ] {
        let (result, ()) = tokio::join!(client.request("m", ()).into_future(), async {
            let mut request = server.next().await;
            let head = format!(
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: {label}\r\nTransfer-Encoding: chunked\r\n\r\n"
            );
            let id = &request.body["id"];
            let events = format!(
                "\u{feff}data:{{\"jsonrpc\":\"2.0\",\r\n: beat\rdata: \"id\":{id},\"result\":\"é\"}}\r\r"
            );
            let chunks = events
                .chars()
                .map(|one| format!("{:x}\r\n{one}\r\n", one.len_utf8()));
            request.write(&(head + &chunks.collect::<String>())).await;
        });
        assert_eq!(result.unwrap(), "é", "{label}");
    }
}

#[tokio::test]
async fn a_body_or_an_event_past_the_limit_is_refused() {
    for streamed in [false, true] {
        let server = MockHttp::start().await;
        let settings = Client::builder()
            .revision(Revision::V2025_11_25)
            .max_message_bytes(100);
        let (client, _open) = tokio::join!(settings.connect(Transport::http(&server.url)), async {
            let (request, long) = (server.next().await, "x".repeat(101));
            if streamed {
                return Some(request.stream(&format!("data: {long}")).await);
            }
            request.respond(200, "", long).await;
            None
        });
        assert_eq!(
            client.unwrap_err().to_string(),
            "the server sent a message of more than 100 bytes"
        );
    }
}
