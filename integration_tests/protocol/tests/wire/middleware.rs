//! One chain wraps every call, before and after.

use std::sync::{Arc, Mutex};

use mcp_gen_protocol_tests::generated::ItemParams;
use mcp_gen_runtime::{Builder, CallOutput, Content, ErrorCodes, ResourceContents};
use serde_json::{Value, json};

use crate::support::*;

async fn client(options: impl FnOnce(Builder) -> Builder) -> Pipe {
    Pipe::open(&server_with(options).0, NEW).await
}

#[tokio::test]
async fn validators_come_first_and_the_rest_nest_in_the_order_they_were_added() {
    let steps = Arc::new(Mutex::new(Vec::new()));
    let step = |name: &'static str| {
        let steps = Arc::clone(&steps);
        move || steps.lock().unwrap().push(name)
    };
    let (enter, leave, before, validate) = (
        step("enter"),
        step("leave"),
        step("before"),
        step("validate"),
    );
    let mut client = client(|builder| {
        builder
            .middleware(move |_, _, next| {
                let leave = leave.clone();
                enter();
                async move { next.run().await.inspect(|_| leave()) }
            })
            .before_call(move |_, _| {
                before();
                async { Ok(()) }
            })
            .validate_resource("item", move |_, _: ItemParams| {
                validate();
                async { Ok(()) }
            })
    })
    .await;
    assert_eq!(text(&client.read("item://items/1").await), r#"{"id":1}"#);
    assert_eq!(
        *steps.lock().unwrap(),
        ["validate", "enter", "before", "leave"]
    );
}

#[tokio::test]
async fn it_sees_every_kind_of_call_with_its_output() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = Arc::clone(&seen);
    let mut client = client(|builder| {
        builder.middleware(move |_, call, next| {
            let record = Arc::clone(&record);
            async move {
                let output = next.run().await?;
                let shown = output.to_json().or(output.as_text().map(Value::from));
                record
                    .lock()
                    .unwrap()
                    .push(json!([call.method, call.name, shown]));
                Ok(output)
            }
        })
    })
    .await;
    client
        .send(&notification(
            "notifications/probe/mood",
            json!({"word": "glad"}),
        ))
        .await;
    client.call("count", json!({"to": 2})).await;
    client.read("note://readme").await;
    client
        .request("prompts/get", tool("greet", json!({"name": "Ada"})))
        .await;
    client.request("resources/list", json!({})).await;
    assert_eq!(
        json!(*seen.lock().unwrap()),
        json!([
            ["notifications/probe/mood", "notifications/probe/mood", null],
            ["tools/call", "count", [1, 2]],
            ["resources/read", "note", "# Read me"],
            ["prompts/get", "greet", null],
            ["resources/list", "item", null],
        ])
    );
}

#[tokio::test]
async fn a_cache_skips_the_method_and_a_retry_does_not_repeat_items() {
    let cache = Arc::new(Mutex::new(None));
    let (server, mut control) = server_with(|builder| {
        builder.middleware(move |_, _, next| {
            let cache = Arc::clone(&cache);
            async move {
                if let Some(output) = cache.lock().unwrap().clone() {
                    return Ok(output);
                }
                next.run().await?;
                let output = next.run().await?;
                Ok(cache.lock().unwrap().insert(output).clone())
            }
        })
    });
    let mut client = Pipe::open(&server, NEW).await;
    for _ in 0..2 {
        assert_eq!(
            text(&client.call("count", json!({"to": 2})).await),
            r#"{"items":[1,2]}"#
        );
    }
    for event in ["count began", "count ended"].repeat(2) {
        expect_event(&mut control, event).await;
    }
    assert!(control.events.is_empty());
}

#[tokio::test]
async fn changed_arguments_are_checked_as_a_clients_are() {
    let mut client = client(|builder| {
        builder
            .error_codes(ErrorCodes::Mcp)
            .middleware(async |_, call, next| {
                let text = call.arguments["text"].as_str().unwrap().repeat(2);
                next.run_with(json!({"text": text})).await
            })
    })
    .await;
    assert_eq!(
        text(&client.call("echo", json!({"text": "ab"})).await),
        r#"{"text":"abab"}"#
    );
    let refused = client.call("echo", json!({"text": "abc"})).await;
    assert_eq!(refused["result"]["isError"], true);
    assert!(
        text(&refused).ends_with("/text must have at most 5 characters"),
        "{refused}"
    );
}

#[tokio::test]
async fn a_replaced_output_is_checked_against_the_schema() {
    let cases = [
        (
            "echo",
            json!({}),
            CallOutput::json(json!({"flag": true})),
            Some(r#"{"flag":true}"#),
        ),
        (
            "echo",
            json!({}),
            CallOutput::json(json!({"flag": 1})),
            None,
        ),
        ("echo", json!({}), CallOutput::text("plain"), None),
        (
            "whoami",
            json!({}),
            CallOutput::json(json!({"client": 1})),
            None,
        ),
        (
            "count",
            json!({"to": 1}),
            CallOutput::json(json!([7])),
            Some(r#"{"items":[7]}"#),
        ),
        (
            "count",
            json!({"to": 1}),
            CallOutput::json(json!([-7])),
            None,
        ),
        (
            "big",
            json!({"bytes": 1}),
            CallOutput::json(json!({})),
            None,
        ),
    ];
    for (name, arguments, output, expected) in cases {
        let replace = move |_, _, _| std::future::ready(Ok(output.clone()));
        let reply = client(|builder| builder.middleware(replace))
            .await
            .call(name, arguments)
            .await;
        match expected {
            Some(expected) => assert_eq!(text(&reply), expected),
            None => assert_eq!(code(&reply), -32603, "{name}"),
        }
    }
}

#[tokio::test]
async fn middleware_reads_the_blocks_that_a_method_gave() {
    let (server, _) = server_with(|builder| {
        builder.middleware(async |_, _, next: mcp_gen_runtime::Next| {
            let output = next.run().await?;
            let blocks = output.as_content().ok_or("no blocks")?.iter().cloned();
            Ok(CallOutput::content(blocks.chain([Content::text("last")])))
        })
    });
    let mut client = Pipe::open(&server, "2025-11-25").await;
    let reply = client.call("blocks", json!({})).await;
    let blocks = reply["result"]["content"].as_array().unwrap();
    assert!(blocks.len() > 1, "{reply}");
    assert_eq!(blocks.last().unwrap()["text"], "last");
}

#[tokio::test]
async fn content_carries_meta_to_the_revisions_that_have_it() {
    let (server, _) = server_with(|builder| {
        builder.middleware(async |_, _, _| {
            let contents =
                ResourceContents::text("note://a", "b").with_meta("example.com/inner", 2);
            Ok(CallOutput::content([
                Content::embedded(contents).with_meta("example.com/outer", 1)
            ]))
        })
    });
    for revision in REVISIONS {
        let reply = Pipe::open(&server, revision)
            .await
            .call("blocks", json!({}))
            .await;
        let block = &reply["result"]["content"][0];
        let expected = match revision >= "2025-06-18" {
            true => json!([{"example.com/outer": 1}, {"example.com/inner": 2}]),
            false => json!([null, null]),
        };
        assert_eq!(
            json!([block["_meta"], block["resource"]["_meta"]]),
            expected
        );
    }
}

#[tokio::test]
async fn a_call_owns_its_state_and_outlives_its_request() {
    let (keep, mut kept) = tokio::sync::mpsc::unbounded_channel();
    let mut client = client(|builder| {
        builder.middleware(move |ctx, _, next| {
            keep.send((ctx, next)).unwrap();
            async { Ok(CallOutput::json(json!({}))) }
        })
    })
    .await;
    let params = json!({"name": "whoami", "_meta": {"example.com/locale": "fr"}});
    assert_eq!(text(&client.request("tools/call", params).await), "{}");
    client.close_input();
    assert_eq!(client.next_or_end().await, None);

    // The reply is sent, the connection is gone, and the method has yet to run.
    let (ctx, next) = kept.recv().await.unwrap();
    let output = tokio::spawn(async move { next.run().await });
    assert_eq!(
        output.await.unwrap().unwrap().to_json(),
        Some(json!({"client": "tester", "meta": "fr"}))
    );
    assert_eq!(ctx.revision().as_str(), NEW);
    assert!(!ctx.is_cancelled());
}
