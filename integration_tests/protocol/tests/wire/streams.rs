//! What a method sends ahead of its result, and stopping it.

use std::time::Duration;

use mcp_gen_runtime::EventStreams;
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn items_go_out_as_progress_and_are_the_result_too() {
    let mut client = Pipe::open(&server().0, NEW).await;
    let (early, reply) = client
        .exchange("tools/call", streamed("count", json!({"to": 2})))
        .await;
    let item = |n: u32| {
        notification(
            "notifications/progress",
            json!({"progressToken": 0, "progress": n, "_meta": {"mcp-gen/item": n}}),
        )
    };
    assert_eq!(early, [item(1), item(2)]);
    assert_eq!(
        reply["result"]["structuredContent"],
        json!({"items": [1, 2]})
    );
    assert_eq!(
        text(&client.call("count", json!({"to": 3})).await),
        r#"{"items":[1,2,3]}"#
    );
    assert_eq!(
        text(&client.call("count", json!({"to": 0})).await),
        r#"{"items":[]}"#
    );
}

#[tokio::test]
async fn items_and_progress_share_one_rising_count() {
    let mut client = Pipe::open(&server().0, OLD).await;
    let (early, reply) = client
        .exchange("tools/call", streamed("spell", json!({})))
        .await;
    let params = json!(column(&json!(early), "params"));
    assert_eq!(
        column(&params, "progress"),
        [json!(1), json!(1.0_f64.next_up()), json!(7.5), json!(8)]
    );
    assert_eq!(
        column(&params, "message"),
        [
            json!("one"),
            json!("again"),
            Value::Null,
            json!("two\nlines")
        ]
    );
    assert_eq!(params[1]["total"], 9);
    assert_eq!(
        reply["result"],
        json!({"content": [{"type": "text", "text": "one two"}]})
    );
}

#[tokio::test]
async fn log_messages_obey_the_level_of_the_session_or_the_request() {
    let (server, _) = server();
    let levels = async |client: &mut Pipe, meta: Value| {
        let (mut early, _) = client
            .exchange("tools/call", json!({"name": "chatter", "_meta": meta}))
            .await;
        assert_eq!(
            early.pop(),
            Some(notification(
                "notifications/probe/alarm",
                json!({"level": 1})
            ))
        );
        column(&json!(column(&json!(early), "params")), "level")
    };
    let mut client = Pipe::open(&server, NEW).await;
    assert_eq!(
        levels(
            &mut client,
            json!({"io.modelcontextprotocol/logLevel": "info"})
        )
        .await,
        ["info", "error"]
    );
    assert_eq!(levels(&mut client, json!({})).await, [""; 0]);

    let mut client = Pipe::open(&server, OLD).await;
    assert_eq!(levels(&mut client, json!({})).await, ["info", "error"]);
    client
        .request("logging/setLevel", json!({"level": "debug"}))
        .await;
    assert_eq!(
        levels(&mut client, json!({})).await,
        ["debug", "info", "error"]
    );
    assert_eq!(
        code(
            &client
                .request("logging/setLevel", json!({"level": "loud"}))
                .await
        ),
        -32602
    );
}

#[tokio::test]
async fn accept_decides_between_a_stream_and_the_result_alone() {
    let (server, _) = server();
    for revision in [NEW, OLD] {
        let mut client = Web::open(&server, revision).await;
        let mut count = async |accept| {
            client
                .request_with(
                    "tools/call",
                    streamed("count", json!({"to": 2})),
                    &[("accept", accept)],
                )
                .await
        };
        for accept in [
            "application/json, text/event-stream",
            "*/*",
            "",
            "text/*;q=0.5",
        ] {
            let response = count(accept).await;
            assert_eq!(response.header("x-accel-buffering"), "no");
            let messages = response.all_messages().await;
            assert_eq!(
                (messages.len(), text(&messages[2])),
                (3, r#"{"items":[1,2]}"#),
                "{accept}"
            );
        }
        for accept in ["application/json", "*/*, text/event-stream;q=0"] {
            assert_eq!(
                text(&count(accept).await.json().await),
                r#"{"items":[1,2]}"#,
                "{accept}"
            );
        }
        assert_eq!(count("text/html").await.status, 406);

        // With nothing sent early the reply is JSON, unless the client cannot take that.
        assert_eq!(
            client
                .request("tools/call", tool("nap", json!({"ms": 1})))
                .await
                .json()
                .await["result"]["content"],
            json!([])
        );
        let only_events = client
            .request_with("tools/list", json!({}), &[("accept", "text/event-stream")])
            .await;
        assert_eq!(only_events.all_messages().await.len(), 1);
        assert_eq!(
            client
                .request_with("tools/list", json!({}), &[("content-type", "text/plain")])
                .await
                .status,
            415
        );
    }
}

#[tokio::test]
async fn a_stream_that_is_chosen_in_advance_opens_while_the_method_is_silent() {
    let (usual, preferring) = (
        "application/json, text/event-stream",
        "text/event-stream, application/json",
    );
    for (when, accept, is_stream) in [
        (EventStreams::WhenNeeded, preferring, false),
        (EventStreams::WhenPreferred, usual, false),
        (EventStreams::WhenPreferred, preferring, true),
        (EventStreams::Always, usual, true),
        (EventStreams::Always, "application/json", false),
    ] {
        let (server, control) = server_with(|builder| builder.event_streams(when));
        let mut client = Web::open(&server, NEW).await;
        control.release.add_permits(usize::from(!is_stream));
        let response = client
            .request_with(
                "tools/call",
                tool("wait", json!({"name": "a"})),
                &[("accept", accept)],
            )
            .await;
        control.release.add_permits(1);
        let reply = if is_stream {
            response.all_messages().await.remove(0)
        } else {
            response.json().await
        };
        assert_eq!(text(&reply), "a");
        assert_eq!(
            client
                .request_with("nope", json!({}), &[("accept", accept)])
                .await
                .refusal()
                .await,
            (404, -32601)
        );
    }
}

#[tokio::test]
async fn an_idle_stream_gets_comments() {
    let (server, _control) = server_with(|builder| {
        builder.limits(|limits| limits.heartbeat = Duration::from_millis(10))
    });
    let mut client = Web::open(&server, NEW).await;
    let mut stream = client
        .request(
            "tools/call",
            streamed("count", json!({"to": 2, "pause": true})),
        )
        .await;
    let first = stream.event().await.unwrap();
    assert_eq!(
        (first.field("event"), first.field("id")),
        (Some("message"), None)
    );
    assert_eq!(stream.event().await.unwrap().0, ":\n\n");
}

#[tokio::test]
async fn a_cancelled_call_gets_no_reply_and_the_next_one_works() {
    let (server, mut control) = server();
    for revision in [NEW, OLD] {
        let mut client = Pipe::open(&server, revision).await;
        let mut request = client
            .speaker
            .request("tools/call", tool("wait", json!({"name": "a"})));
        request["id"] = 0.into();
        client.send(&request).await;
        expect_event(&mut control, "wait a began").await;
        client.cancel(&json!("0")).await;
        client.assert_quiet().await;
        assert!(control.events.is_empty());
        client.cancel(&json!(0)).await;
        expect_event(&mut control, "wait a was cancelled").await;
        client.assert_quiet().await;
    }
}

#[tokio::test]
async fn a_cancelled_streaming_method_really_stops() {
    let (server, mut control) = server();
    let mut client = Pipe::open(&server, OLD).await;
    // Without a progress token it never has to wait for the client.
    for params in [streamed("endless", json!({})), tool("endless", json!({}))] {
        let id = client.start("tools/call", params).await;
        expect_event(&mut control, "endless began").await;
        client.cancel(&id).await;
        expect_event(&mut control, "endless was cancelled").await;
        let (queued, _) = client.exchange("ping", json!({})).await;
        assert!(
            queued
                .iter()
                .all(|message| message["method"] == "notifications/progress")
        );
        client.assert_quiet().await;
    }
}

#[tokio::test]
async fn hanging_up_cancels_a_stateless_call_with_or_without_a_stream() {
    let (server, mut control) = server();
    let mut client = Web::open(&server, NEW).await;
    let mut stream = client
        .request("tools/call", streamed("endless", json!({})))
        .await;
    assert_eq!(stream.message().await["params"]["progress"], 1);
    expect_event(&mut control, "endless began").await;
    drop(stream);
    expect_event(&mut control, "endless was cancelled").await;

    tokio::select! {
        _ = client.request("tools/call", tool("wait", json!({"name": "a"}))) => panic!("it answered"),
        () = expect_event(&mut control, "wait a began") => {}
    }
    expect_event(&mut control, "wait a was cancelled").await;
}

#[tokio::test]
async fn in_a_session_a_notification_cancels_and_the_response_holds_no_reply() {
    let (server, mut control) = server();
    let mut client = Web::open(&server, OLD).await;
    let request = client
        .speaker
        .request("tools/call", tool("wait", json!({"name": "a"})));
    let (response, ()) = tokio::join!(client.post(&request, &[]), async {
        expect_event(&mut control, "wait a began").await;
        let cancel = notification(
            "notifications/cancelled",
            json!({"requestId": request["id"]}),
        );
        assert_eq!(client.post(&cancel, &[]).await.status, 202);
    });
    expect_event(&mut control, "wait a was cancelled").await;
    assert_eq!(response.all_messages().await, Vec::<Value>::new());
}

#[tokio::test]
async fn stateless_posts_may_share_an_id() {
    let (server, mut control) = server();
    let mut client = Web::open(&server, NEW).await;
    let request = client
        .speaker
        .request("tools/call", tool("wait", json!({"name": "a"})));
    let (first, second, ()) = tokio::join!(
        client.post(&request, &[]),
        client.post(&request, &[]),
        async {
            expect_event(&mut control, "wait a began").await;
            expect_event(&mut control, "wait a began").await;
            control.release.add_permits(2);
        }
    );
    assert_eq!(
        (text(&first.json().await), text(&second.json().await)),
        ("a", "a")
    );
}

#[tokio::test]
async fn an_id_is_free_as_soon_as_its_request_is_cancelled() {
    let (server, _control) = server();
    let mut client = Pipe::open(&server, OLD).await;
    let call = |params: Value| json!({"jsonrpc": "2.0", "id": 5, "method": "tools/call", "params": params});
    let cancel = notification("notifications/cancelled", json!({"requestId": 5}));
    client
        .write(format!(
            "{}\n{cancel}\n{}\n",
            call(tool("wait", json!({"name": "a"}))),
            call(tool("big", json!({"bytes": 1})))
        ))
        .await;
    assert_eq!(text(&client.next().await), "x");
}

#[tokio::test]
async fn the_last_call_of_a_long_batch_can_be_cancelled() {
    let (server, _control) = server();
    let mut client = Pipe::open(&server, "2025-03-26").await;
    let mut batch: Vec<_> = (0..99)
        .map(|_| {
            client
                .speaker
                .request("tools/call", tool("echo", json!({})))
        })
        .collect();
    batch.push(
        client
            .speaker
            .request("tools/call", tool("wait", json!({"name": "a"}))),
    );
    let cancel = notification(
        "notifications/cancelled",
        json!({"requestId": batch[99]["id"]}),
    );
    client.write(format!("{}\n{cancel}\n", json!(batch))).await;
    assert_eq!(client.next().await.as_array().unwrap().len(), 99);
}
