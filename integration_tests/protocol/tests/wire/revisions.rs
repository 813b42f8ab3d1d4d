//! Choosing a revision, and giving each client only what its revision defines.

use mcp_gen_runtime::Revision;
use serde_json::{Value, json};

use crate::support::*;

fn keys(object: &Value) -> Vec<&str> {
    let mut keys: Vec<_> = object
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    keys.sort_unstable();
    keys
}

#[tokio::test]
async fn one_pipe_answers_discover_and_then_initialize() {
    let mut client = Pipe::raw(&server().0, NEW);
    let discovered = client.request("server/discover", json!({})).await["result"].take();
    assert_eq!(discovered["supportedVersions"], json!(REVISIONS));
    assert_eq!(
        (
            &discovered["resultType"],
            &discovered["ttlMs"],
            &discovered["cacheScope"]
        ),
        (&json!("complete"), &json!(0), &json!("private"))
    );
    assert_eq!(
        discovered["_meta"]["io.modelcontextprotocol/serverInfo"]["version"],
        "1.10"
    );
    assert_eq!(
        keys(&discovered["capabilities"]),
        ["completions", "logging", "prompts", "resources", "tools"]
    );

    client.speaker = Speaker::new(OLD);
    let mut client = client.shake().await;
    assert_eq!(client.request("ping", json!({})).await["result"], json!({}));
    let again = client.speaker.initialize();
    client.send(&again).await;
    assert_eq!(code(&client.next().await), -32600);

    client.speaker = Speaker::new(NEW);
    assert_eq!(
        client.call("echo", json!({})).await["result"]["resultType"],
        "complete"
    );
}

#[tokio::test]
async fn without_a_handshake_only_ping_works_and_the_error_says_what_to_do() {
    let (server, _) = server();
    let (mut pipe, mut web) = (Pipe::raw(&server, OLD), Web::raw(&server, OLD).await);
    assert_eq!(pipe.request("ping", json!({})).await["result"], json!({}));
    let pinged = web.request("ping", json!({})).await;
    assert!(!pinged.headers.contains_key("mcp-session-id"));
    assert_eq!(pinged.json().await["result"], json!({}));

    let refused = pipe.request("tools/list", json!({})).await;
    let message = refused["error"]["message"].as_str().unwrap();
    assert!(
        code(&refused) == -32602 && message.contains("initialize") && message.contains("_meta"),
        "{refused}"
    );
    assert_eq!(
        web.request("tools/list", json!({})).await.refusal().await,
        (400, -32602)
    );
}

#[tokio::test]
async fn an_unknown_session_is_404_a_missing_one_400_and_a_deleted_one_is_gone() {
    let mut client = Web::open(&server().0, OLD).await;
    assert_eq!(
        client
            .request_with("tools/list", json!({}), &[("mcp-session-id", "nope")])
            .await
            .status,
        404
    );
    assert_eq!(
        client
            .request_with("tools/list", json!({}), &[("mcp-session-id", "")])
            .await
            .status,
        400
    );
    assert_eq!(client.get(&[("mcp-session-id", "")]).await.status, 400);
    assert_eq!(
        client
            .request_with("ping", json!({}), &[("mcp-protocol-version", "1999-01-01")])
            .await
            .refusal()
            .await,
        (400, -32022)
    );
    assert_eq!(
        client
            .request_with("ping", json!({}), &[("mcp-protocol-version", "")])
            .await
            .status,
        200
    );
    assert_eq!(
        client.request("nope", json!({})).await.refusal().await,
        (200, -32601)
    );
    assert_eq!(
        client
            .send("DELETE", "/mcp", &[], String::new())
            .await
            .status,
        200
    );
    assert_eq!(client.request("ping", json!({})).await.status, 404);
}

#[tokio::test]
async fn a_stateless_request_is_checked_for_meta_then_headers_then_version() {
    let mut client = Web::raw(&server().0, NEW).await;
    let good = client
        .speaker
        .request("tools/call", tool("echo", json!({})));
    let with_meta = |key: &str, value: Value| {
        let mut request = good.clone();
        request["params"]["_meta"][format!("io.modelcontextprotocol/{key}")] = value;
        request
    };
    let (future, bad_header) = (
        with_meta("protocolVersion", "2099-01-01".into()),
        [("mcp-method", "ping")],
    );
    assert_eq!(
        client
            .post(&with_meta("clientCapabilities", Value::Null), &bad_header)
            .await
            .refusal()
            .await,
        (400, -32602)
    );
    assert_eq!(
        client
            .post(&with_meta("logLevel", "loud".into()), &[])
            .await
            .refusal()
            .await,
        (400, -32602)
    );
    assert_eq!(
        client.post(&future, &[]).await.refusal().await,
        (400, -32020)
    );
    for header in [
        ("mcp-method", "ping"),
        ("mcp-method", ""),
        ("mcp-name", "big"),
        ("mcp-name", ""),
        ("mcp-protocol-version", ""),
        ("mcp-protocol-version", OLD),
    ] {
        assert_eq!(
            client.post(&good, &[header]).await.refusal().await,
            (400, -32020),
            "{header:?}"
        );
    }
    let unsupported = client
        .post(&future, &[("mcp-protocol-version", "2099-01-01")])
        .await;
    assert_eq!(unsupported.status, 400);
    assert_eq!(
        unsupported.json().await["error"]["data"],
        json!({"supported": REVISIONS, "requested": "2099-01-01"})
    );

    let served = client
        .post(
            &good,
            &[
                ("mcp-name", "=?base64?ZWNobw==?="),
                ("mcp-session-id", "ignored"),
            ],
        )
        .await;
    assert!(served.status == 200 && !served.headers.contains_key("mcp-session-id"));
    for method in [
        "initialize",
        "ping",
        "logging/setLevel",
        "resources/subscribe",
        "nope",
    ] {
        assert_eq!(
            client.request(method, json!({})).await.refusal().await,
            (404, -32601),
            "{method}"
        );
    }
    assert_eq!(client.get(&[]).await.status, 405);
}

#[tokio::test]
async fn mirrored_arguments_must_agree_with_the_body_before_any_repair() {
    let mut client = Web::raw(&server().0, NEW).await;
    let (region, floor) = ("mcp-param-region", "mcp-param-floor");
    let cases: [(_, &[_], _); 9] = [
        (json!({"region": "west"}), &[(region, "west")], 200),
        (
            json!({"region": "Zürich"}),
            &[(region, "=?base64?WsO8cmljaA==?=")],
            200,
        ),
        (
            json!({"region": "a", "near": {"floor": 2}}),
            &[(region, "a"), (floor, "2.0")],
            200,
        ),
        (json!({"region": "west"}), &[], 400),
        (json!({"region": "west"}), &[(region, "West")], 400),
        (json!({"region": "Zürich"}), &[(region, "Zürich")], 400),
        (json!({"region": "a"}), &[(region, "a"), (floor, "2")], 400),
        (
            json!({"region": "a", "near": r#"{"floor":2}"#}),
            &[(region, "a")],
            400,
        ),
        (json!(r#"{"region":"a"}"#), &[], 400),
    ];
    for (arguments, headers, status) in cases {
        let response = client
            .request_with("tools/call", tool("locate", arguments.clone()), headers)
            .await;
        assert_eq!(response.status, status, "{arguments} {headers:?}");
        assert_eq!(
            response.json().await["error"]["code"].as_i64(),
            (status == 400).then_some(-32020)
        );
    }
}

#[tokio::test]
async fn a_narrowed_server_offers_only_its_revisions() {
    let (old, _) = server_with(|builder| builder.revisions([Revision::V2025_06_18]));
    let mut client = Pipe::raw(&old, NEW);
    assert_eq!(
        client.request("server/discover", json!({})).await["error"]["data"]["supported"],
        json!(["2025-06-18"])
    );
    client.send(&Speaker::new(OLD).initialize()).await;
    assert_eq!(
        client.next().await["result"]["protocolVersion"],
        "2025-06-18"
    );

    let mut client = Pipe::raw(
        &server_with(|builder| builder.revisions([Revision::V2026_07_28])).0,
        OLD,
    );
    client.send(&Speaker::new(OLD).initialize()).await;
    let refused = client.next().await;
    assert_eq!(
        (code(&refused), &refused["error"]["data"]["supported"]),
        (-32022, &json!([NEW]))
    );
}

#[tokio::test]
async fn each_revision_gets_only_its_own_keys_and_blocks() {
    let (server, _) = server();
    let newest = [
        "_meta",
        "annotations",
        "description",
        "icons",
        "inputSchema",
        "name",
        "outputSchema",
        "title",
    ];
    let cases: [(_, &[&str], &[&str], _); 5] = [
        (
            NEW,
            &newest,
            &["_meta", "content", "resultType", "structuredContent"],
            ["audio", "resource_link"],
        ),
        (
            OLD,
            &newest,
            &["content", "structuredContent"],
            ["audio", "resource_link"],
        ),
        (
            "2025-06-18",
            &[
                "_meta",
                "annotations",
                "description",
                "inputSchema",
                "name",
                "outputSchema",
                "title",
            ],
            &["content", "structuredContent"],
            ["audio", "resource_link"],
        ),
        (
            "2025-03-26",
            &["annotations", "description", "inputSchema", "name"],
            &["content"],
            ["audio", "text"],
        ),
        (
            "2024-11-05",
            &["description", "inputSchema", "name"],
            &["content"],
            ["text", "text"],
        ),
    ];
    for (revision, tool_keys, result_keys, [audio, link]) in cases {
        let mut client = Pipe::open(&server, revision).await;
        assert_eq!(
            keys(&client.request("tools/list", json!({})).await["result"]["tools"][0]),
            tool_keys,
            "{revision}"
        );
        assert_eq!(
            keys(&client.call("echo", json!({})).await["result"]),
            result_keys,
            "{revision}"
        );
        let blocks = client.call("blocks", json!({})).await["result"]["content"].take();
        assert_eq!(
            column(&blocks, "type"),
            ["text", "image", audio, link, "resource"],
            "{revision}"
        );
        assert!(blocks[3].to_string().contains("item://items/1"));
    }
}

#[tokio::test]
async fn only_2025_03_26_has_batches() {
    let (server, _) = server();
    for revision in REVISIONS {
        let mut client = Web::open(&server, revision).await;
        let (echo, ping) = (
            client
                .speaker
                .request("tools/call", tool("echo", json!({}))),
            client.speaker.request("ping", json!({})),
        );
        let quiet = notification("notifications/initialized", json!({}));
        let response = client.post(&json!([echo, quiet, 7, ping]), &[]).await;
        if revision == "2025-03-26" {
            assert_eq!(
                column(&response.json().await, "id"),
                [echo["id"].clone(), Value::Null, ping["id"].clone()]
            );
            assert_eq!(client.post(&json!([quiet]), &[]).await.status, 202);
        } else {
            assert_eq!(response.refusal().await, (400, -32600), "{revision}");
        }
    }
}

#[tokio::test]
async fn the_context_knows_the_client_in_both_eras() {
    let (server, _) = server();
    for revision in [NEW, OLD] {
        let params = json!({"name": "whoami", "_meta": {"example.com/locale": ["de"]}});
        let reply = Web::open(&server, revision)
            .await
            .request_with("tools/call", params, &[("x-probe", "7")])
            .await
            .json()
            .await;
        assert_eq!(
            reply["result"]["structuredContent"],
            json!({"client": "tester", "header": "7", "meta": ["de"]})
        );
    }
}

#[tokio::test]
async fn the_old_sse_transport_carries_everything_on_one_stream_and_ends_with_it() {
    let (server, mut control) = server();
    let mut client = Web::raw(&server, "2024-11-05").await;
    let mut stream = client.send("GET", "/mcp/sse", &[], String::new()).await;
    let opening = stream.event().await.unwrap();
    assert_eq!(opening.field("event"), Some("endpoint"));
    let endpoint = opening.field("data").unwrap();
    let messages = [
        client.speaker.initialize(),
        client.speaker.request(
            "tools/call",
            streamed("count", json!({"to": 2, "pause": true})),
        ),
    ];
    for message in &messages {
        assert_eq!(
            client
                .send("POST", endpoint, &[], message.to_string())
                .await
                .status,
            202
        );
    }
    assert_eq!(
        stream.message().await["result"]["serverInfo"],
        json!({"name": "probe", "version": "1.10"})
    );
    assert_eq!(stream.message().await["params"]["progress"], 1);
    expect_event(&mut control, "count began").await;
    drop(stream);
    expect_event(&mut control, "count was cancelled").await;
    assert_eq!(
        client
            .send("POST", endpoint, &[], messages[0].to_string())
            .await
            .status,
        404
    );
}
