use std::sync::mpsc;
use std::time::Duration;

use mcp_gen_runtime::Revision::{V2024_11_05, V2025_11_25, V2026_07_28};
use mcp_gen_runtime::client::{Client, ClientBuilder, ClientError};
use serde_json::{Value, json};

use crate::peer::{Peer, notification, reply, text};

#[tokio::test]
async fn log_lines_on_stdout_are_skipped_and_not_answered() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2025_11_25).await;
    let (result, ()) = tokio::join!(client.call_tool("t", ()).text().into_future(), async {
        let request = peer.expect("tools/call").await;
        let lookalike = json!({"id": request["id"], "method": "GET", "error": "none"}).to_string();
        for line in [
            "Server started",
            "",
            "42",
            "[1]",
            r#"{"level":"info"}"#,
            &lookalike,
        ] {
            peer.send(line).await;
        }
        peer.send(format!("\u{feff}{}\r", reply(&request, &text("done"))))
            .await;
    });
    assert_eq!(result.unwrap(), "done");
    client.close().await;
    assert_eq!(peer.receive().await, None);
}

#[tokio::test]
async fn half_a_surrogate_pair_does_not_lose_the_reply() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2025_11_25).await;
    let (result, ()) = tokio::join!(client.call_tool("t", ()).text().into_future(), async {
        let line = reply(&peer.expect("tools/call").await, &text("TEXT")).to_string();
        peer.send(line.replace("TEXT", r"\ud83d\ude00 \\ud83d \ude00\ud83d"))
            .await;
    });
    assert_eq!(result.unwrap(), "😀 \\ud83d \u{fffd}\u{fffd}");
}

#[tokio::test]
async fn an_empty_cursor_fetches_the_next_page() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2025_11_25).await;
    let (tools, second) = tokio::join!(client.list_tools(), async {
        peer.answer(
            "tools/list",
            json!({"tools": [{"name": "a"}], "nextCursor": ""}),
        )
        .await;
        peer.answer(
            "tools/list",
            json!({"tools": [{"name": "b"}], "nextCursor": null}),
        )
        .await
    });
    assert_eq!(second["params"], json!({"cursor": ""}));
    assert_eq!(
        tools
            .unwrap()
            .iter()
            .map(|tool| &tool.name)
            .collect::<Vec<_>>(),
        ["a", "b"]
    );
}

#[tokio::test]
async fn the_same_cursor_twice_is_an_error() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2025_11_25).await;
    let (prompts, ()) = tokio::join!(client.list_prompts(), async {
        for cursor in ["a", "b", "a"] {
            peer.answer("prompts/list", json!({"prompts": [], "nextCursor": cursor}))
                .await;
        }
    });
    assert!(
        prompts
            .unwrap_err()
            .to_string()
            .contains(r#"the cursor "a" twice"#)
    );
}

#[tokio::test]
async fn progress_and_items_reach_only_their_own_call() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2026_07_28).await;
    let ((items, got_items), (reports, got_reports)) = (mpsc::channel(), mpsc::channel());
    let streaming = client
        .call_tool("a", ())
        .on_item(move |item: u8| items.send(item).unwrap());
    let working = client
        .call_tool("b", ())
        .on_progress(move |report| reports.send((report.progress, report.total)).unwrap());
    let (a, b, ()) = tokio::join!(
        streaming.text().into_future(),
        working.text().into_future(),
        async {
            let requests = [
                peer.expect("tools/call").await,
                peer.expect("tools/call").await,
            ];
            for request in requests.iter().rev() {
                let name = request["params"]["name"].as_str().unwrap();
                let n = name.as_bytes()[0];
                let token = &request["params"]["_meta"]["progressToken"];
                let params = json!({"progressToken": token, "progress": n, "total": 100, "_meta": {"mcp-gen/item": n}});
                peer.send(notification("notifications/progress", &params))
                    .await;
                peer.send(reply(request, &text(name))).await;
            }
        }
    );
    assert_eq!([a.unwrap(), b.unwrap()], ["a", "b"]);
    assert_eq!(got_items.try_iter().collect::<Vec<_>>(), [97]);
    assert_eq!(
        got_reports.try_iter().collect::<Vec<_>>(),
        [(98.0, Some(100.0))]
    );
}

#[tokio::test(start_paused = true)]
async fn a_timeout_cancels_the_request_and_the_next_call_works() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2026_07_28).await;
    let slow = client
        .call_tool("slow", ())
        .timeout(Duration::from_secs(1))
        .await;
    assert_eq!(
        slow.unwrap_err().to_string(),
        "no answer to tools/call within 1s"
    );
    let request = peer.expect("tools/call").await;
    assert_eq!(
        peer.expect("notifications/cancelled").await["params"],
        json!({"requestId": request["id"]})
    );

    peer.send(reply(&request, &text("late"))).await;
    let (next, _) = tokio::join!(
        client.call_tool("t", ()).text().into_future(),
        peer.answer("tools/call", text("next"))
    );
    assert_eq!(next.unwrap(), "next");
}

fn eliciting() -> ClientBuilder {
    Client::builder().on_elicitation(|params| async move {
        Ok(json!({"action": "accept", "content": {"echo": params["message"]}}))
    })
}

#[tokio::test]
async fn requests_from_an_older_server_are_answered() {
    let (mut peer, _client) = Peer::connected(eliciting(), V2025_11_25).await;
    for (method, pointer, expected) in [
        ("elicitation/create", "/result/content/echo", json!("Sure?")),
        ("ping", "/result", json!({})),
        ("roots/list", "/error/code", json!(-32601)),
    ] {
        peer.send(
            json!({"jsonrpc": "2.0", "id": 0, "method": method, "params": {"message": "Sure?"}}),
        )
        .await;
        let answer = peer.receive().await.unwrap();
        assert_eq!(
            (&answer["id"], answer.pointer(pointer)),
            (&json!(0), Some(&expected))
        );
    }
}

#[tokio::test]
async fn input_required_is_answered_by_a_new_request() {
    let (mut peer, client) = Peer::connected(eliciting(), V2026_07_28).await;
    let question = json!({"q": {"method": "elicitation/create", "params": {"message": "Sure?"}}});
    let (result, [first, second, third]) =
        tokio::join!(client.call_tool("t", ()).text().into_future(), async {
            [
                peer.answer(
                    "tools/call",
                    json!({"resultType": "input_required", "requestState": "s"}),
                )
                .await,
                peer.answer(
                    "tools/call",
                    json!({"resultType": "input_required", "inputRequests": question}),
                )
                .await,
                peer.answer("tools/call", text("done")).await,
            ]
        });
    assert_eq!(result.unwrap(), "done");
    assert_eq!(
        first["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"],
        json!({"elicitation": {}})
    );
    assert_ne!(first["id"], second["id"]);
    assert_eq!(second["params"]["requestState"], "s");
    assert_eq!(third["params"].get("requestState"), None);
    assert_eq!(
        third["params"]["inputResponses"]["q"]["content"]["echo"],
        "Sure?"
    );
}

#[tokio::test]
async fn typed_calls_read_structure_text_and_failures() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2024_11_05).await;
    let mut call = async |result: Value| {
        let call = client.call_tool("t", ()).wrapped_output::<Vec<u8>>();
        tokio::join!(call.into_future(), peer.answer("tools/call", result)).0
    };
    assert_eq!(
        call(json!({"structuredContent": {"result": [1]}}))
            .await
            .unwrap(),
        [1]
    );
    assert_eq!(call(text(r#"{"result": [2]}"#)).await.unwrap(), [2]);
    assert!(matches!(
        call(text("prose")).await,
        Err(ClientError::Protocol(_))
    ));
    let failed =
        call(json!({"isError": true, "content": [{"type": "text", "text": "closed"}]})).await;
    assert_eq!(failed.unwrap_err().to_string(), "the tool failed: closed");

    let read = client.read_resource("t://a%20b").bytes();
    let (bytes, request) = tokio::join!(
        read.into_future(),
        peer.answer("resources/read", json!({"contents": [{"blob": "AQI="}]}))
    );
    assert_eq!(
        (bytes.unwrap(), &request["params"]["uri"]),
        (vec![1, 2], &json!("t://a%20b"))
    );

    let prompt = client.get_prompt("p", json!({"n": 1, "s": "x", "none": null}));
    let (_, request) = tokio::join!(
        prompt.into_future(),
        peer.answer("prompts/get", json!({"messages": []}))
    );
    assert_eq!(request["params"]["arguments"], json!({"n": "1", "s": "x"}));
}

#[tokio::test]
async fn an_error_without_an_id_fails_the_only_request() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2025_11_25).await;
    let (result, ()) = tokio::join!(client.call_tool("t", ()).into_future(), async {
        peer.expect("tools/call").await;
        peer.send(json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32600, "message": "too large"}})).await;
    });
    assert_eq!(result.unwrap_err().to_string(), "too large (code -32600)");
}

#[tokio::test]
async fn an_oversized_message_ends_the_connection() {
    let (mut peer, client) =
        Peer::connected(Client::builder().max_message_bytes(500), V2025_11_25).await;
    let (result, _) = tokio::join!(
        client.call_tool("t", ()).into_future(),
        peer.answer("tools/call", text(&"x".repeat(500)))
    );
    assert_eq!(
        result.unwrap_err().to_string(),
        "the server sent a message of more than 500 bytes"
    );
}
