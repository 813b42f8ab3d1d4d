//! `search_tools`, and calls through `call_tool`.

use std::sync::{Arc, Mutex};

use mcp_gen_runtime::{Builder, Caller, Content, Discovery, DynamicTool, Outcome, Rate, Server};
use serde_json::{Value, json};

use crate::support::*;

fn searching(options: impl FnOnce(Builder) -> Builder) -> Server {
    server_with(|builder| options(builder.discovery(Discovery::Search))).0
}

fn add(server: &Server, name: &str, description: &str, schema: Value) {
    let tool = DynamicTool::new(name, description, schema);
    let method = async |_, _: Value| Ok(vec![Content::text("done")]);
    server.add_tool(tool, method).unwrap();
}

async fn search(client: &mut Pipe, query: &str) -> Vec<Value> {
    let reply = client
        .call("search_tools", json!({"query": query, "limit": 50}))
        .await;
    column(&reply["result"]["structuredContent"]["tools"], "name")
}

/// The `params` of a direct call, as those of a call through `call_tool`.
fn through(mut params: Value) -> Value {
    let arguments = params["arguments"].take();
    let inner = tool(params["name"].as_str().unwrap(), arguments);
    (params["name"], params["arguments"]) = ("call_tool".into(), inner);
    params
}

#[tokio::test]
async fn the_list_has_the_search_its_callers_and_the_pinned_tools() {
    let server = searching(|builder| builder.pin_tools(["nap"]));
    for revision in REVISIONS {
        let mut client = Pipe::open(&server, revision).await;
        let list = client.request("tools/list", json!({})).await;
        let listed = column(&list["result"]["tools"], "name");
        assert_eq!(
            listed,
            ["search_tools", "call_tool", "call_read_only_tool", "nap"]
        );
        assert_eq!(text(&client.call("big", json!({"bytes": 2})).await), "xx");
        let found = client
            .call("search_tools", json!({"query": "sleeping"}))
            .await;
        let found: Value = text(&found).parse().unwrap();
        assert_eq!(found["tools"][0]["name"], "nap");
    }
}

#[tokio::test]
async fn a_match_has_its_description_hints_and_schema() {
    let mut listing = Pipe::open(&server().0, NEW).await;
    let listed = &listing.request("tools/list", json!({})).await["result"]["tools"][0];
    let mut client = Pipe::open(&searching(|it| it), NEW).await;
    let found = client
        .call("search_tools", json!({"query": "echo", "limit": 1}))
        .await;
    let keys = ["name", "title", "description", "annotations", "inputSchema"];
    let expected = Value::from_iter(keys.map(|key| (key, listed[key].clone())));
    assert_eq!(
        found["result"]["structuredContent"],
        json!({"tools": [expected]})
    );
    for nothing in ["", "  ", "the of", "zzzzzz", "\u{301}", "🙂"] {
        assert!(search(&mut client, nothing).await.is_empty(), "{nothing}");
    }
    let long = client
        .call("search_tools", json!({"query": "a".repeat(5000)}))
        .await;
    assert_eq!(code(&long), -32602);
}

#[tokio::test]
async fn a_call_through_call_tool_gets_what_a_direct_one_does() {
    let server = searching(|builder| {
        builder.allow_tools(["echo", "fail", "count", "spell", "overdue", "blocks"])
    });
    let calls = [
        tool("echo", json!({"text": "hi", "count": "5"})),
        tool("echo", json!({"text": "far too long", "other": 1})),
        tool("echo", json!([1])),
        tool("fail", json!({"how": "declared"})),
        tool("blocks", Value::Null),
        tool("big", json!({"bytes": 1})),
        tool("ecko", json!({})),
        streamed("count", json!({"to": 3})),
        streamed("spell", json!({})),
    ];
    for revision in REVISIONS {
        for params in &calls {
            let mut direct = Pipe::open(&server, revision).await;
            let mut indirect = Pipe::open(&server, revision).await;
            assert_eq!(
                indirect
                    .exchange("tools/call", through(params.clone()))
                    .await,
                direct.exchange("tools/call", params.clone()).await,
            );
        }
    }
}

#[tokio::test]
async fn arguments_may_be_json_text_and_a_faulty_call_runs_nothing() {
    let mut client = Pipe::open(&searching(|it| it), NEW).await;
    let as_text = client
        .call("call_tool", tool("big", json!(" {\n\"bytes\": 3} ")))
        .await;
    assert_eq!(text(&as_text), "xxx");
    for faulty in [
        json!({}),
        json!({"name": 5}),
        json!({"name": "whoami", "bytes": 3}),
        tool("big", json!(r#"{"bytes": 3}, "name": "whoami""#)),
        tool("call_tool", tool("whoami", json!({}))),
    ] {
        assert_eq!(code(&client.call("call_tool", faulty).await), -32602);
    }
}

#[tokio::test]
async fn a_batch_may_hold_such_calls() {
    let mut client = Pipe::open(&searching(|it| it), "2025-03-26").await;
    let call = |id| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": through(tool("big", json!({"bytes": id})))});
    client.send(&json!([call(1), call(2)])).await;
    let replies = client.next().await;
    assert_eq!([text(&replies[0]), text(&replies[1])], ["x", "xx"]);
}

#[tokio::test]
async fn the_read_only_caller_refuses_other_tools() {
    let (server, _) = server_with(|builder| builder.discovery(Discovery::Search));
    let mut client = Pipe::open(&server, NEW).await;
    let read = client
        .call("call_read_only_tool", tool("echo", json!({"count": 1})))
        .await;
    assert_eq!(read["result"]["structuredContent"], json!({"count": 1}));
    for other in [
        tool("big", json!({"bytes": 1})),
        through(tool("big", json!({"bytes": 1}))),
    ] {
        let refused = client.call("call_read_only_tool", other).await;
        let message = refused["error"]["message"].as_str().unwrap();
        assert!(
            message.ends_with("is not read-only; use call_tool"),
            "{message}"
        );
    }
}

#[tokio::test]
async fn scopes_limits_and_the_audit_know_the_real_name() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let audited = Arc::clone(&log);
    let server = searching(|builder| {
        builder
            .authenticate(async |_| Ok(Caller::new("ada", None::<&str>)))
            .tool_rate_limit("big", Rate::per_minute(1))
            .rate_limit(Rate::per_minute(2))
            .audit(move |record| {
                audited
                    .lock()
                    .unwrap()
                    .push((record.name.map(String::from), record.outcome))
            })
    });
    let mut client = Web::raw(&server, NEW).await;
    let login = tool("login", json!({"user": "a", "password": "12345678"}));
    let refused = client.request("tools/call", through(login)).await;
    assert!(
        refused
            .header("www-authenticate")
            .contains(r#"scope="admin""#)
    );
    let big = tool("big", json!({"bytes": 1}));
    for (params, status) in [(&big, 200), (&big, 429), (&tool("whoami", json!({})), 200)] {
        assert_eq!(
            client
                .request("tools/call", through(params.clone()))
                .await
                .status,
            status
        );
    }
    let record = |name: &str, outcome| (Some(name.to_owned()), outcome);
    assert_eq!(
        *log.lock().unwrap(),
        [
            record("login", Outcome::Error(-32600)),
            record("big", Outcome::Success),
            record("big", Outcome::Error(429)),
            record("whoami", Outcome::Success),
        ]
    );
}

#[tokio::test]
async fn no_secret_reaches_the_log_even_from_a_faulty_call() {
    let log = Arc::new(Mutex::new(String::new()));
    let written = Arc::clone(&log);
    let server = searching(|builder| {
        let write = move |message: &mcp_gen_runtime::LoggedMessage<'_>| {
            *written.lock().unwrap() += &json!(message.payload).to_string();
        };
        builder
            .on_request(write.clone())
            .on_response(write)
            .log_payloads(true)
    });
    let mut client = Pipe::open(&server, NEW).await;
    let arguments = json!({"user": "ada", "password": "hunter2hunter2"});
    for call in [
        tool("login", arguments.clone()),
        tool("login", arguments.to_string().into()),
        json!({"name": "login", "args": arguments}),
        json!({"tool": "login", "arguments": arguments}),
    ] {
        client.call("call_tool", call).await;
    }
    let log = log.lock().unwrap();
    assert!(log.contains("ada") && !log.contains("hunter2"), "{log}");
}

#[tokio::test]
async fn headers_are_checked_against_what_the_client_could_know() {
    let mut client = Web::raw(&searching(|it| it), NEW).await;
    let direct = tool("locate", json!({"region": "north"}));
    for params in [through(direct.clone()), direct] {
        assert_eq!(
            text(
                &client
                    .request("tools/call", params.clone())
                    .await
                    .json()
                    .await
            ),
            "north"
        );
        for wrong in [("mcp-param-region", "south"), ("mcp-name", "echo")] {
            assert_eq!(
                client
                    .request_with("tools/call", params.clone(), &[wrong])
                    .await
                    .status,
                400
            );
        }
    }
}

#[tokio::test]
async fn a_tool_can_ask_for_input_in_both_eras() {
    const BOOKED: &str = "Ada, 1 seat: Hi, with 1 root";
    let server = searching(|it| it);
    let book = through(tool("book", json!({})));
    let mut client = Pipe::open(&server, OLD).await;
    client.start("tools/call", book.clone()).await;
    for _ in 0..3 {
        let question = client.next().await;
        client
            .send(&json!({"jsonrpc": "2.0", "id": question["id"], "result": answer(&question)}))
            .await;
    }
    assert_eq!(text(&client.next().await), BOOKED);

    let (mut client, mut params) = (Pipe::open(&server, NEW).await, book);
    for _ in 0..2 {
        let result = &client.request("tools/call", params.clone()).await["result"];
        let questions = result["inputRequests"].as_object().unwrap().iter();
        params["inputResponses"] = questions
            .map(|(name, question)| (name.clone(), answer(question)))
            .collect();
        params["requestState"] = result["requestState"].clone();
    }
    assert_eq!(text(&client.request("tools/call", params).await), BOOKED);
}

#[tokio::test]
async fn a_search_never_finds_a_hidden_tool_whatever_the_ranker_says() {
    let everything = "echo big whoami nap fail";
    for has_ranker in [false, true] {
        let server = searching(|builder| {
            let builder = builder.allow_tools(["echo", "big", "whoami", "nap"]);
            let builder =
                builder.visible_if(|_, tool| ["echo", "big", "nap", "fail"].contains(&tool.name));
            match has_ranker {
                true => builder.ranker(async move |_, tools| {
                    assert_eq!(tools.len(), 2);
                    Ok(everything
                        .split(' ')
                        .chain(["echo"])
                        .map(String::from)
                        .collect())
                }),
                false => builder,
            }
        });
        server.set_tool_enabled("nap", false).unwrap();
        let mut client = Pipe::open(&server, NEW).await;
        let mut found = search(&mut client, everything).await;
        found.sort_by_key(Value::to_string);
        assert_eq!(found, ["big", "echo"]);
        for hidden in ["whoami", "nap", "fail"] {
            assert!(!search(&mut client, hidden).await.contains(&hidden.into()));
            assert_eq!(
                code(&client.call("call_tool", tool(hidden, json!({}))).await),
                -32601
            );
        }
    }
}

#[tokio::test]
async fn a_ranker_decides_the_order_unless_it_fails() {
    let server = searching(|builder| {
        builder.ranker(async |query, tools| match (query.as_str(), &tools[0]) {
            ("sleeps", best) if best.name() == "nap" && best.score() > 0.0 => {
                Ok(vec!["hog".into(), "big".into()])
            }
            _ => Err("the model is down".into()),
        })
    });
    let mut client = Pipe::open(&server, NEW).await;
    assert_eq!(search(&mut client, "sleeps").await, ["hog", "big"]);
    assert_eq!(search(&mut client, "sleeping").await, ["nap"]);
}

#[tokio::test]
async fn names_are_split_words_are_stemmed_and_any_script_is_searched() {
    let server = searching(|it| it);
    let mut client = Pipe::open(&server, NEW).await;
    assert!(search(&mut client, "invoice").await.is_empty());
    for (name, description) in [
        ("getInvoiceURLs", ""),
        ("invoices_create", "Create an invoice."),
        ("invoices_create-note", "Create a note on an invoice."),
        ("invoices_delete", "Delete an invoice."),
        ("hooks.add", "Add a webhook."),
        ("de", "Kundenrechnungen löschen."),
        ("fr", "Créer une dépense."),
        ("ru", "Показать список заказов."),
        ("zh", "查询城市的天气预报"),
        ("ja", "新しい予約を作成します"),
    ] {
        add(&server, name, description, json!({"type": "object"}));
    }
    for (query, best) in [
        ("url", "getInvoiceURLs"),
        ("make a new invoice", "invoices_create"),
        ("POST /invoices/{id}/notes", "invoices_create-note"),
        ("removing invoces", "invoices_delete"),
        ("web hook", "hooks.add"),
        ("Rechnung", "de"),
        ("DE\u{301}PENSES", "fr"),
        ("заказы", "ru"),
        ("北京天气", "zh"),
        ("予約したい", "ja"),
    ] {
        assert_eq!(
            search(&mut client, query).await.first(),
            Some(&best.into()),
            "{query}"
        );
    }
    server.remove_tool("zh").unwrap();
    assert!(search(&mut client, "北京天气").await.is_empty());
}

#[tokio::test]
async fn a_deprecated_tool_comes_later_and_markup_does_not_count() {
    let server = searching(|it| it);
    for (name, description) in [
        ("t1", "Deprecated.\n\nArchive a ledger."),
        ("t2", "Deprecated: Use t4.\n\nArchive a ledger."),
        ("t3", "Deprecated. Archive a ledger."),
        ("t4", r#"<p>Archive a <a href="/docs">ledger</a>.</p>"#),
        ("t5", "Archive a ledger."),
    ] {
        add(&server, name, description, json!({"type": "object"}));
    }
    let mut client = Pipe::open(&server, NEW).await;
    assert_eq!(
        search(&mut client, "archive ledger").await,
        ["t4", "t5", "t1", "t2", "t3"]
    );
}

#[tokio::test]
async fn results_lose_detail_to_stay_within_their_size() {
    let server = searching(|builder| builder.result_bytes(6000));
    let field = json!({"type": "string", "description": "é".repeat(200)});
    let fields = Value::from_iter((0..10).map(|at| (format!("field{at}"), field.clone())));
    let schema = json!({"type": "object", "properties": fields});
    for at in 0..40 {
        add(
            &server,
            &format!("ledger{at}"),
            "Posts to the ledger.",
            schema.clone(),
        );
    }
    let mut client = Pipe::open(&server, NEW).await;
    for (limit, counts) in [(5, 5..=5), (1000, 6..=39)] {
        let reply = client
            .call("search_tools", json!({"query": "ledger", "limit": limit}))
            .await;
        let tools = reply["result"]["structuredContent"]["tools"]
            .as_array()
            .unwrap();
        assert!(
            text(&reply).len() <= 6000 && counts.contains(&tools.len()),
            "{reply}"
        );
        let last = tools.last().unwrap();
        assert_eq!(
            (
                &last["shortened"],
                &last["inputSchema"]["properties"]["field9"]["type"]
            ),
            (&json!(true), &json!("string"))
        );
    }
    let one = client
        .call("search_tools", json!({"query": "ledger7", "limit": 1}))
        .await;
    let whole =
        json!({"name": "ledger7", "description": "Posts to the ledger.", "inputSchema": schema});
    assert_eq!(one["result"]["structuredContent"]["tools"], json!([whole]));
}
