//! Sessions over HTTP outlive connections, and not much else.

use std::time::Duration;

use mcp_gen_protocol_tests::generated::AlarmPayload;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_dropped_stream_resumes_with_only_its_own_missed_events() {
    for revision in [OLD, "2025-06-18", "2025-03-26"] {
        let (server, mut control) = server();
        let mut client = Web::open(&server, revision).await;
        let mut stream = client
            .request(
                "tools/call",
                streamed("count", json!({"to": 3, "pause": true})),
            )
            .await;
        let mut first = stream.event().await.unwrap();
        if revision == OLD {
            assert_eq!(
                (first.field("data"), first.field("retry")),
                (Some(""), Some("1000"))
            );
            assert!(first.field("id").is_some());
            first = stream.event().await.unwrap();
        }
        assert_eq!(
            first.message().unwrap()["params"]["progress"],
            1,
            "{revision}"
        );
        drop(stream);

        // Another stream and a broadcast pass meanwhile, and the call ends with nobody reading.
        let _own_stream = client.get(&[]).await;
        client
            .request("tools/call", streamed("spell", json!({})))
            .await
            .all_messages()
            .await;
        control.notifier.alarm(&AlarmPayload { level: 1 }).unwrap();
        control.release.add_permits(1);
        expect_event(&mut control, "count began").await;
        expect_event(&mut control, "count ended").await;

        let last_event = [("last-event-id", first.field("id").unwrap())];
        for _ in 0..2 {
            let missed = client.get(&last_event).await.all_messages().await;
            assert_eq!(
                (
                    missed.len(),
                    &missed[0]["params"]["progress"],
                    &missed[1]["params"]["progress"]
                ),
                (3, &json!(2), &json!(3))
            );
            assert_eq!(text(&missed[2]), r#"{"items":[1,2,3]}"#);
        }
        assert_eq!(
            client.clone().shake().await.get(&last_event).await.status,
            410
        );
        assert_eq!(client.get(&[("last-event-id", "soon")]).await.status, 400);
    }
}

#[tokio::test]
async fn replay_is_bounded_but_keeps_the_result() {
    let (server, mut control) = server();
    let mut client = Web::open(&server, OLD).await;
    let mut stream = client
        .request(
            "tools/call",
            streamed("count", json!({"to": 20_000, "pause": true})),
        )
        .await;
    let priming = stream.event().await.unwrap();
    drop(stream);
    control.release.add_permits(1);
    expect_event(&mut control, "count began").await;
    expect_event(&mut control, "count ended").await;
    let replayed = client
        .get(&[("last-event-id", priming.field("id").unwrap())])
        .await
        .all_messages()
        .await;
    assert!(replayed.len() < 10_000, "{}", replayed.len());
    assert_eq!(
        replayed.last().unwrap()["result"]["structuredContent"]["items"]
            .as_array()
            .unwrap()
            .len(),
        20_000
    );
}

#[tokio::test]
async fn the_sessions_own_stream_resumes_too() {
    let (server, control) = server();
    let client = Web::open(&server, OLD).await;
    let mut stream = client.get(&[]).await;
    control.notifier.alarm(&AlarmPayload { level: 1 }).unwrap();
    let seen = stream.message_event().await.unwrap();
    drop(stream);
    control.notifier.alarm(&AlarmPayload { level: 2 }).unwrap();
    assert_eq!(
        client
            .get(&[("last-event-id", seen.field("id").unwrap())])
            .await
            .message()
            .await["params"]["level"],
        2
    );
}

#[tokio::test]
async fn a_session_expires_with_its_subscriptions_but_never_during_a_call() {
    const IDLE: Duration = Duration::from_secs(2);
    let (server, mut control) =
        server_with(|builder| builder.limits(|limits| limits.session_idle = IDLE));
    let mut client = Web::open(&server, OLD).await;
    client
        .request("resources/subscribe", json!({"uri": "item://items/1"}))
        .await;
    expect_event(&mut control, "watch 1 began").await;
    let nap = client
        .request(
            "tools/call",
            tool("nap", json!({"ms": 2 * IDLE.as_millis()})),
        )
        .await;
    assert_eq!(nap.json().await["result"]["content"], json!([]));
    assert!(control.events.is_empty());

    expect_event(&mut control, "watch 1 was cancelled").await;
    assert_eq!(client.request("ping", json!({})).await.status, 404);
}

#[tokio::test]
async fn a_large_result_is_replayed_and_a_spent_stream_says_stop() {
    let mut client = Web::open(&server().0, OLD).await;
    let mut stream = client
        .request("tools/call", streamed("count", json!({"to": 60_000})))
        .await;
    let mut ids = Vec::new();
    while let Some(event) = stream.event().await {
        ids.extend(event.field("id").map(String::from));
    }
    let replayed = client
        .get(&[("last-event-id", &ids[ids.len() - 2])])
        .await
        .all_messages()
        .await;
    assert_eq!(
        replayed[0]["result"]["structuredContent"]["items"][59_999],
        60_000
    );
    assert_eq!(
        client
            .get(&[("last-event-id", &ids[ids.len() - 1])])
            .await
            .status,
        204
    );
}
