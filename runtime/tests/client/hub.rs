use mcp_gen_runtime::Revision;
use mcp_gen_runtime::client::{Client, Hub, HubConfig, Transport};
use serde_json::{Value, json};

use crate::mock_http::MockHttp;
use crate::peer::{Peer, discovered, error, notification, soon, text};

fn listing(name: &str) -> Value {
    json!({"tools": [{"name": name}]})
}

fn names(hub: &Hub) -> Vec<String> {
    hub.tools().into_iter().map(|tool| tool.name).collect()
}

fn new_hub() -> Hub {
    Hub::with_settings(Client::builder().revision(Revision::V2025_11_25))
}

async fn join(hub: &Hub, server: &str, tool: &str) -> Peer {
    let (mut peer, transport) = Peer::new();
    let (connected, _) = tokio::join!(hub.connect(server, transport), async {
        peer.handshake("2025-11-25").await;
        peer.answer("tools/list", listing(tool)).await
    });
    connected.unwrap();
    peer
}

#[tokio::test]
async fn calls_go_to_the_right_server_under_the_tools_own_name() {
    let hub = new_hub();
    let (_first, mut second) = (join(&hub, "a", "x.y").await, join(&hub, "b", "x.y").await);
    assert_eq!(names(&hub), ["mcp_a_x_y", "mcp_b_x_y"]);
    let (result, request) = tokio::join!(
        hub.call_tool("mcp_b_x_y", ()).into_future(),
        second.answer("tools/call", text("b"))
    );
    assert_eq!(
        (result.unwrap().text(), &request["params"]["name"]),
        ("b".into(), &json!("x.y"))
    );
}

#[tokio::test]
async fn tools_follow_list_changes_and_disconnections() {
    let hub = new_hub();
    let (mut changing, leaving) = (join(&hub, "a", "old").await, join(&hub, "b", "t").await);
    let changed = hub.changed();
    changing
        .send(notification("notifications/tools/list_changed", &json!({})))
        .await;
    changing.answer("tools/list", listing("new")).await;
    soon(changed).await;
    assert_eq!(names(&hub), ["mcp_a_new", "mcp_b_t"]);

    let changed = hub.changed();
    drop(leaving);
    soon(changed).await;
    assert_eq!(names(&hub), ["mcp_a_new"]);
    assert!(
        hub.call_tool("mcp_b_t", ())
            .await
            .unwrap_err()
            .to_string()
            .contains("no connected server")
    );
}

#[tokio::test]
async fn a_server_over_http_is_dropped_when_it_cannot_be_listened_to_again() {
    let (server, hub) = (MockHttp::start().await, Hub::new());
    let (connected, stream) = tokio::join!(hub.connect("a", Transport::http(&server.url)), async {
        server
            .expect("server/discover")
            .await
            .answer(discovered())
            .await;
        let listen = server.expect("subscriptions/listen").await;
        let params =
            json!({"_meta": {"io.modelcontextprotocol/subscriptionId": listen.body["id"]}});
        let acknowledged = notification("notifications/subscriptions/acknowledged", &params);
        let stream = listen.stream(&format!("data: {acknowledged}\n\n")).await;
        server.expect("tools/list").await.answer(listing("t")).await;
        stream
    });
    connected.unwrap();
    let changed = hub.changed();
    drop(stream);
    for method in ["subscriptions/listen", "tools/list"] {
        server.expect(method).await;
    }
    soon(changed).await;
    assert_eq!(hub.servers(), [""; 0]);
}

#[tokio::test]
async fn connecting_again_replaces_the_connection() {
    let hub = new_hub();
    let (mut old, mut new) = (join(&hub, "a", "old").await, join(&hub, "a", "new").await);
    assert_eq!(old.receive().await, None);
    assert_eq!(names(&hub), ["mcp_a_new"]);
    drop(hub);
    assert_eq!(new.receive().await, None);
}

#[tokio::test]
async fn servers_that_fail_do_not_affect_the_others() {
    let server = MockHttp::start().await;
    let config = json!({"mcpServers": {
        "good": {"type": "http", "url": server.url, "headers": {"X-Key": "${env:CARGO_PKG_NAME} ${MCP_GEN_UNSET:-default}"}},
        "missing": {"command": "no-such-mcp-server"},
        "off": {"command": "no-such-mcp-server", "disabled": true},
        "unset": {"command": "${MCP_GEN_UNSET}"},
        "wrong": {"args": []},
    }});
    let config: HubConfig = format!("\u{feff}{config}").parse().unwrap();
    let hub = Hub::new();
    let (failures, ()) = tokio::join!(hub.connect_all(&config), async {
        let request = server.expect("server/discover").await;
        assert_eq!(request.header("x-key"), Some("mcp-gen-runtime default"));
        request.answer(discovered()).await;
        let listen = server.expect("subscriptions/listen").await;
        let refusal = error(&listen.body, -32601, &Value::Null);
        listen.respond(404, "", refusal).await;
        server.expect("tools/list").await.answer(listing("t")).await;
    });
    assert_eq!(names(&hub), ["mcp_good_t"]);
    assert_eq!(
        failures.keys().collect::<Vec<_>>(),
        ["missing", "unset", "wrong"]
    );
    assert!(
        failures["unset"]
            .to_string()
            .ends_with("the environment variable MCP_GEN_UNSET is not set")
    );
    assert!(
        failures["wrong"]
            .to_string()
            .ends_with("it needs `command` or `url`")
    );
}

#[test]
fn every_hosts_spelling_of_a_transport_is_read() {
    let url = "http://127.0.0.1/mcp";
    for (entry, kind) in [
        (json!({"type": "streamable_http", "url": url}), "http"),
        (json!({"type": "streamable-http", "url": url}), "http"),
        (json!({"type": "streamableHttp", "url": url}), "http"),
        (json!({"serverUrl": url}), "http"),
        (json!({"httpUrl": url, "env": {}}), "http"),
        (json!({"type": "SSE", "url": url}), "sse"),
        (
            json!({"type": "local", "command": "a", "args": null}),
            "command",
        ),
    ] {
        let config: HubConfig = json!({"mcpServers": {"a": entry}})
            .to_string()
            .parse()
            .unwrap();
        let transport = config.transport("a").unwrap();
        assert_eq!(format!("{transport:?}"), format!("Transport::{kind}(..)"));
        assert_eq!(config.warnings(), [""; 0]);
    }
}

#[tokio::test]
async fn a_search_covers_all_servers_and_asks_those_that_search_themselves() {
    let hub = new_hub();
    let _plain = join(&hub, "mail", "send_invoice").await;
    let _other = join(&hub, "wiki", "read_page").await;
    let (mut large, transport) = Peer::new();
    let stand_ins =
        ["search_tools", "call_tool", "call_read_only_tool"].map(|name| json!({"name": name}));
    let (connected, _) = tokio::join!(hub.connect("shop", transport), async {
        large.handshake("2025-11-25").await;
        large
            .answer("tools/list", json!({"tools": stand_ins}))
            .await
    });
    connected.unwrap();

    let mut search = async |query: &str, found: Value| {
        let answer = large.answer("tools/call", text(&json!({"tools": found}).to_string()));
        let (tools, request) = tokio::join!(hub.search_tools(query, 5), answer);
        assert_eq!(request["params"]["arguments"]["query"], query);
        Vec::from_iter(tools.into_iter().map(|tool| tool.name))
    };
    let found = json!([{"name": "void_invoice"}, {"name": "bill"}]);
    assert_eq!(
        search("send invoices", found.clone()).await,
        [
            "mcp_mail_send_invoice",
            "mcp_shop_void_invoice",
            "mcp_shop_bill"
        ]
    );
    assert_eq!(
        search("void the wiki", json!([])).await,
        ["mcp_wiki_read_page"]
    );
    hub.disconnect("wiki").await;
    assert!(search("wiki", json!([])).await.is_empty());
    hub.set_ranker(async |_, tools| {
        Ok(Vec::from_iter(tools.last().map(|it| it.name().to_owned())))
    });
    assert_eq!(search("send invoices", found).await, ["mcp_shop_bill"]);

    let (result, request) = tokio::join!(
        hub.call_tool("mcp_shop_bill", ()).into_future(),
        large.answer("tools/call", text("billed"))
    );
    assert_eq!(
        (result.unwrap().text(), &request["params"]["name"]),
        ("billed".into(), &json!("bill"))
    );
}
