//! The bounds on messages, calls and their rate.

use std::time::Duration;

use mcp_gen_runtime::Rate;
use serde_json::json;

use crate::support::*;

fn wait(name: &str) -> serde_json::Value {
    tool("wait", json!({"name": name}))
}

#[tokio::test]
async fn a_message_of_exactly_the_limit_passes_and_one_byte_more_does_not() {
    const LIMIT: usize = 100_000;
    let (server, _) = server_with(|builder| builder.limits(|limits| limits.message_bytes = LIMIT));
    let (mut pipe, web) = (
        Pipe::open(&server, OLD).await,
        Web::open(&server, OLD).await,
    );
    let ping = |length: usize| {
        let start = r#"{"jsonrpc":"2.0","id":1,"method":"ping","params":{"p":""#;
        format!("{start}{}\"}}}}", "p".repeat(length - start.len() - 3))
    };
    for (length, status) in [
        (LIMIT, 200),
        (LIMIT + 1, 413),
        (LIMIT + 2, 413),
        (5 * LIMIT, 413),
    ] {
        for line_end in ["\n", "\r\n"] {
            pipe.write(ping(length) + line_end).await;
            let reply = pipe.next().await;
            assert_eq!(
                (&reply["id"], reply["error"]["code"].as_i64()),
                (&json!(1), (status == 413).then_some(-32600))
            );
            pipe.assert_quiet().await;
        }
        assert_eq!(
            web.send("POST", "/mcp", &[], ping(length)).await.status,
            status
        );
    }
}

#[tokio::test]
async fn with_one_call_in_flight_the_rest_wait_in_order_or_are_refused() {
    let (server, mut control) = server_with(|builder| {
        builder.limits(|limits| (limits.calls_in_flight, limits.calls_waiting) = (1, 3))
    });
    let mut client = Pipe::open(&server, NEW).await;
    client
        .start("subscriptions/listen", json!({"notifications": {}}))
        .await;
    client.next().await;
    let mut ids = Vec::new();
    for name in ["a", "b", "c", "d"] {
        ids.push(client.start("tools/call", wait(name)).await);
    }
    let refused = client.request("tools/call", wait("e")).await;
    assert!(
        code(&refused) == -32603
            && refused["error"]["message"]
                .as_str()
                .unwrap()
                .contains("busy"),
        "{refused}"
    );

    // Cancellations and lists are still served.
    client.cancel(&ids[2]).await;
    assert!(
        client
            .request("tools/list", json!({}))
            .await
            .get("result")
            .is_some()
    );
    for name in ["a", "b", "d"] {
        expect_event(&mut control, &format!("wait {name} began")).await;
        control.release.add_permits(1);
        expect_event(&mut control, &format!("wait {name} ended")).await;
        assert_eq!(text(&client.next().await), name);
    }
    client.assert_quiet().await;
}

#[tokio::test]
async fn a_waiting_method_holds_up_no_other() {
    let (server, mut control) = server();
    let mut client = Pipe::open(&server, OLD).await;
    client.start("tools/call", wait("a")).await;
    expect_event(&mut control, "wait a began").await;
    client.assert_quiet().await;
}

#[tokio::test]
async fn a_default_timeout_covers_methods_without_their_own() {
    let (server, mut control) = server_with(|builder| {
        builder.limits(|limits| limits.call_timeout = Some(Duration::from_millis(10)))
    });
    let mut client = Web::open(&server, NEW).await;
    assert_eq!(
        client
            .request("tools/call", wait("a"))
            .await
            .refusal()
            .await,
        (200, -32603)
    );
    expect_event(&mut control, "wait a began").await;
}

#[tokio::test]
async fn a_call_that_outlasts_the_grace_period_is_told_so() {
    let (server, mut control) = server_with(|builder| {
        builder.limits(|limits| limits.shutdown_grace = Duration::from_millis(10))
    });
    let mut client = Pipe::open(&server, OLD).await;
    client.start("tools/call", wait("a")).await;
    expect_event(&mut control, "wait a began").await;
    client.close_input();
    assert_eq!(
        client.next().await["error"]["message"],
        "The server stopped before this call finished"
    );
    assert_eq!(client.next_or_end().await, None);
}

#[tokio::test]
async fn on_shutdown_http_calls_finish_and_streams_close_before_the_hooks_run() {
    let (sender, mut hooks) = tokio::sync::mpsc::unbounded_channel();
    let (server, mut control) = server_with(|builder| {
        let hook = |name: &'static str| {
            let sender = sender.clone();
            async move || sender.send(name).unwrap()
        };
        builder
            .on_shutdown(hook("first"))
            .on_shutdown(async || panic!("in a hook"))
            .on_shutdown(hook("last"))
    });
    let mut session = Web::open(&server, OLD).await;
    let mut stateless = Web {
        speaker: Speaker::new(NEW),
        ..session.clone()
    };
    let (own_stream, listener) = (
        session.get(&[]).await,
        stateless
            .request("subscriptions/listen", json!({"notifications": {}}))
            .await,
    );
    let call = session
        .request(
            "tools/call",
            streamed("count", json!({"to": 2, "pause": true})),
        )
        .await;
    expect_event(&mut control, "count began").await;

    tokio::join!(session.http.shutdown(), async {
        assert_eq!(
            listener.all_messages().await[1]["result"]["resultType"],
            "complete"
        );
        assert!(hooks.is_empty());
        control.release.add_permits(1);
        assert_eq!(text(&call.all_messages().await[2]), r#"{"items":[1,2]}"#);
        assert!(own_stream.all_messages().await.is_empty());
    });
    assert_eq!(
        (hooks.try_recv(), hooks.try_recv()),
        (Ok("last"), Ok("first"))
    );
}

#[tokio::test]
async fn subscriptions_and_listeners_are_bounded() {
    let (server, _control) = server_with(|builder| {
        builder.limits(|limits| (limits.subscriptions, limits.listeners) = (1, 1))
    });
    let mut client = Pipe::open(&server, OLD).await;
    for (id, expected) in [(1, None), (1, None), (2, Some(-32602))] {
        let reply = client
            .request(
                "resources/subscribe",
                json!({"uri": format!("item://items/{id}")}),
            )
            .await;
        assert_eq!(reply["error"]["code"].as_i64(), expected);
    }
    let mut client = Web::open(&server, NEW).await;
    let two =
        json!({"notifications": {"resourceSubscriptions": ["item://items/1", "item://items/2"]}});
    assert_eq!(
        client
            .request("subscriptions/listen", two)
            .await
            .refusal()
            .await,
        (200, -32602)
    );
    let first = client
        .request("subscriptions/listen", json!({"notifications": {}}))
        .await;
    assert_eq!(
        (
            first.status,
            client
                .request("subscriptions/listen", json!({"notifications": {}}))
                .await
                .status
        ),
        (200, 503)
    );
}

#[tokio::test(start_paused = true)]
async fn a_rate_allows_a_burst_and_then_refills() {
    let (server, _) = server_with(|builder| {
        builder
            .rate_limit(Rate::per_minute(3))
            .tool_rate_limit("whoami", Rate::per_minute(1))
    });
    let mut client = Pipe::open(&server, NEW).await;
    let mut codes = async |names: &[&str]| {
        let mut codes = Vec::new();
        for name in names {
            codes.push(
                client.call(name, json!({})).await["error"]["code"]
                    .as_i64()
                    .unwrap_or(0),
            );
        }
        codes
    };
    assert_eq!(
        codes(&["whoami", "whoami", "echo", "echo", "echo"]).await,
        [0, 429, 0, 0, 429]
    );
    tokio::time::advance(Duration::from_secs(20)).await;
    assert_eq!(codes(&["whoami", "echo", "echo"]).await, [429, 0, 429]);
    tokio::time::advance(Duration::from_secs(40)).await;
    assert_eq!(codes(&["whoami"]).await, [0]);
}

#[tokio::test]
async fn an_oversized_request_is_answered_under_an_id_that_comes_last() {
    let (server, _) = server_with(|builder| builder.limits(|limits| limits.message_bytes = 1000));
    let mut client = Pipe::open(&server, "2025-06-18").await;
    let start = format!(
        r#"{{"method":"ping","params":{{"p":"{}","id":5}}"#,
        "p".repeat(200_000)
    );
    for (end, id) in [
        (r#","jsonrpc":"2.0","id":7}"#, json!(7)),
        ("}", json!(null)),
    ] {
        client.write(format!("{start}{end}\n")).await;
        let reply = client.next().await;
        assert_eq!((&reply["id"], code(&reply)), (&id, -32600));
    }
}

#[tokio::test]
async fn a_session_is_refused_what_would_be_too_large_to_keep() {
    let (server, _) = server();
    let mut client = Pipe::raw(&server, OLD);
    let mut initialize = client.speaker.initialize();
    initialize["params"]["capabilities"]["experimental"] = json!({"x": "x".repeat(20_000)});
    client.send(&initialize).await;
    assert_eq!(code(&client.next().await), -32602);

    let uri = format!("item://items/1.{}", "0".repeat(5000));
    let mut client = client.shake().await;
    assert_eq!(text(&client.read(&uri).await), r#"{"id":1}"#);
    assert_eq!(
        code(
            &client
                .request("resources/subscribe", json!({"uri": uri}))
                .await
        ),
        -32602
    );
}
