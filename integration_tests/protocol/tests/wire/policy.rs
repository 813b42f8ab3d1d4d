//! Who may see and use what.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcp_gen_protocol_tests::generated::ItemParams;
use mcp_gen_runtime::{Builder, CacheHint, Caller, Error, Rate};
use serde_json::{Value, json};

use crate::resources::pages;
use crate::support::*;

/// Takes the caller's name from a header; `root` holds the scope `admin`.
fn by_name(builder: Builder) -> Builder {
    builder.authenticate(|request| {
        let name = request.headers["x-user"].to_str().unwrap().to_owned();
        let scopes = (name == "root").then_some("admin");
        async move { Ok(Caller::new(name, scopes)) }
    })
}

async fn as_user(client: &mut Web, user: &str, method: &str, params: Value) -> Value {
    client
        .request_with(method, params, &[("x-user", user)])
        .await
        .json()
        .await
}

fn complete(uri: &str, value: &str) -> Value {
    json!({"ref": {"type": "ref/resource", "uri": uri}, "argument": {"name": "id", "value": value}})
}

#[tokio::test]
async fn a_missing_scope_is_403_with_a_challenge() {
    let mut client = Web::raw(&server_with(by_name).0, NEW).await;
    let login = tool("login", json!({"user": "a", "password": "12345678"}));
    for (method, params) in [
        ("tools/call", login),
        ("resources/read", json!({"uri": "vault://right"})),
    ] {
        let refused = client
            .request_with(method, params.clone(), &[("x-user", "ada")])
            .await;
        assert_eq!(refused.status, 403);
        let challenge = refused.header("www-authenticate");
        assert!(
            challenge.contains(r#"error="insufficient_scope""#)
                && challenge.contains(r#"scope="admin""#),
            "{challenge}"
        );
        assert!(
            as_user(&mut client, "root", method, params)
                .await
                .get("result")
                .is_some()
        );
    }
    let known = as_user(&mut client, "ada", "tools/call", json!({"name": "whoami"})).await;
    assert_eq!(known["result"]["structuredContent"]["caller"], "ada");
}

#[tokio::test]
async fn a_tool_that_the_operator_hides_is_not_callable_or_suggested() {
    let mut client = Pipe::open(&server_with(|builder| builder.read_only(true)).0, OLD).await;
    assert_eq!(
        client.call("big", json!({"bytes": 1})).await["error"],
        json!({"code": -32601, "message": r#"Unknown tool "big""#})
    );
    assert_eq!(
        client.call("bigg", json!({})).await["error"]["message"],
        r#"Unknown tool "bigg""#
    );
    client.assert_quiet().await;
}

#[tokio::test]
async fn one_hook_hides_an_operation_from_every_method_and_makes_lists_private() {
    let (server, mut control) = server_with(|builder| {
        let hidden = ["whoami", "greet", "item", "notifications/probe/mood"];
        by_name(builder.cache(CacheHint::public(Duration::from_secs(1)))).visible_if(
            move |caller, target| {
                caller.subject() == Some("root") || !hidden.contains(&target.name)
            },
        )
    });
    let mut client = Web::raw(&server, NEW).await;
    for (user, sees) in [("ada", false), ("root", true)] {
        for (method, needle) in [
            ("tools/list", "whoami"),
            ("prompts/list", "greet"),
            ("resources/list", "item-1"),
            ("resources/templates/list", "item://"),
        ] {
            let reply = as_user(&mut client, user, method, json!({})).await;
            assert_eq!(
                (
                    reply.to_string().contains(needle),
                    &reply["result"]["cacheScope"]
                ),
                (sees, &json!("private")),
                "{method}"
            );
        }
        let prompt = json!({"ref": {"type": "ref/prompt", "name": "greet"}, "argument": {"name": "color", "value": ""}});
        for (method, params) in [
            ("tools/call", json!({"name": "whoami"})),
            ("prompts/get", tool("greet", json!({"name": "a"}))),
            ("resources/read", json!({"uri": "item://items/1"})),
            ("completion/complete", complete("item://items/{id}", "")),
            ("completion/complete", prompt),
        ] {
            assert_eq!(
                as_user(&mut client, user, method, params)
                    .await
                    .get("result")
                    .is_some(),
                sees,
                "{user} {method}"
            );
        }
        let near = as_user(&mut client, user, "tools/call", json!({"name": "whoamj"})).await;
        assert_eq!(near.to_string().contains("whoami"), sees);
        client
            .post(
                &notification("notifications/probe/mood", json!({"word": user})),
                &[("x-user", user)],
            )
            .await;
        assert_eq!(control.events.try_recv().is_ok(), sees);

        let listen = json!({"notifications": {"resourceSubscriptions": ["item://items/1"]}});
        let agreed = client
            .request_with("subscriptions/listen", listen, &[("x-user", user)])
            .await
            .message()
            .await;
        assert_eq!(agreed.to_string().contains("item://"), sees);
    }
}

#[tokio::test]
async fn uri_lists_cover_reads_lists_subscriptions_and_completions() {
    let (server, _control) = server_with(|builder| {
        builder
            .allow_uris(["item://*", "note://*"])
            .deny_uris(["item://items/2", "note://picture"])
    });
    let mut client = Pipe::open(&server, OLD).await;
    for uri in [
        "item://items/2",
        "item://items/%32",
        "ITEM://items/2",
        "item://items/2.0",
        "item://items/2e0",
        "note://picture",
        "search://a",
    ] {
        for method in ["resources/read", "resources/subscribe"] {
            assert_eq!(
                code(&client.request(method, json!({"uri": uri})).await),
                -32601,
                "{method} {uri}"
            );
        }
    }
    assert_eq!(text(&client.read("item://items/3").await), r#"{"id":3}"#);
    assert_eq!(
        pages(&mut client, "resources/list", "resources", "name").await,
        json!([["note", "item-1"], ["item-3", "item-4"], ["item-5"]])
    );
    assert_eq!(
        pages(
            &mut client,
            "resources/templates/list",
            "resourceTemplates",
            "name"
        )
        .await,
        json!([["item"]])
    );
    assert_eq!(
        client
            .request("completion/complete", complete("item://items/{id}", "2"))
            .await["result"]["completion"]["values"][0],
        "20"
    );
}

#[tokio::test]
async fn a_validator_runs_before_a_read_and_before_a_subscription() {
    let (server, mut control) = server_with(|builder| {
        builder
            .validate_resource("item", async |_, ItemParams { id }| {
                if id % 2 == 1 {
                    Ok(())
                } else {
                    Err(Error::failed("Odd ones only."))
                }
            })
            .validate_resource("note", async |_, _: Value| {
                Err(Error::not_found("Not today."))
            })
    });
    let mut client = Pipe::open(&server, OLD).await;
    for method in ["resources/read", "resources/subscribe"] {
        assert_eq!(
            client
                .request(method, json!({"uri": "item://items/2"}))
                .await["error"]["message"],
            "Odd ones only."
        );
        assert_eq!(
            code(
                &client
                    .request(method, json!({"uri": "note://readme"}))
                    .await
            ),
            -32601
        );
        assert!(
            client
                .request(method, json!({"uri": "item://items/3"}))
                .await
                .get("result")
                .is_some()
        );
    }
    expect_event(&mut control, "watch 3 began").await;
    assert_eq!(
        Pipe::open(&server, NEW).await.read("item://items/1").await["result"]["cacheScope"],
        "private"
    );

    let misspelt = mcp_gen_protocol_tests::probe()
        .0
        .validate_resource("itme", async |_, _: Value| Ok(()))
        .build();
    assert_eq!(
        misspelt.unwrap_err().to_string(),
        r#"there is no resource "itme" to validate"#
    );
}

#[tokio::test]
async fn a_call_is_authorised_throttled_validated_and_hooked_in_that_order() {
    let hooked = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&hooked);
    let (server, _) = server_with(|builder| {
        by_name(builder)
            .rate_limit(Rate::new(3, Duration::from_secs(3600)))
            .before_call(move |_, call| {
                seen.lock().unwrap().push(call.arguments["user"].clone());
                async move {
                    if call.arguments["user"] == "eve" {
                        Err(Error::failed("Not Eve."))
                    } else {
                        Ok(())
                    }
                }
            })
    });
    let mut client = Web::raw(&server, NEW).await;
    let mut login = async |caller: &str, user: &str, password: &str| {
        client
            .request_with(
                "tools/call",
                tool("login", json!({"user": user, "password": password})),
                &[("x-user", caller)],
            )
            .await
    };
    for _ in 0..4 {
        assert_eq!(login("ada", "a", "short").await.status, 403);
    }
    assert_eq!(
        login("root", "b", "short").await.refusal().await,
        (200, -32602)
    );
    assert_eq!(
        text(&login("root", "eve", "12345678").await.json().await),
        "Not Eve."
    );
    assert_eq!(
        text(&login("root", "c", "12345678").await.json().await),
        "c gave 12345678"
    );
    let throttled = login("root", "d", "short").await;
    assert!((1..=1201).contains(&throttled.header("retry-after").parse::<u32>().unwrap()));
    assert_eq!(throttled.refusal().await, (429, 429));
    assert_eq!(*hooked.lock().unwrap(), ["eve", "c"]);
    assert!(
        as_user(&mut client, "ada", "tools/call", json!({"name": "whoami"}))
            .await
            .get("result")
            .is_some()
    );
}

#[tokio::test]
async fn input_state_and_cursors_are_useless_to_another_caller() {
    let mut client = Web::raw(&server_with(by_name).0, NEW).await;
    let state = as_user(&mut client, "ada", "tools/call", json!({"name": "book"})).await["result"]
        ["requestState"]
        .take();
    let cursor =
        as_user(&mut client, "ada", "resources/list", json!({})).await["result"]["nextCursor"]
            .take();
    for (method, params) in [
        ("tools/call", json!({"name": "book", "requestState": state})),
        ("resources/list", json!({"cursor": cursor})),
    ] {
        assert_eq!(
            code(&as_user(&mut client, "eve", method, params.clone()).await),
            -32602
        );
        assert!(
            as_user(&mut client, "ada", method, params)
                .await
                .get("result")
                .is_some()
        );
    }
}
