//! URL elicitation, and the check of who opened the link.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mcp_gen_runtime::{
    Builder, Caller, Content, Context, DynamicTool, Elicited, LinkError, Server,
};
use serde_json::{Value, json};

use crate::support::*;

const PAGE: &str = "https://example.com/pay?order=7&note=it's+1%262#top";

/// A server whose tool `pay` sends the person to its argument `url`, and what that page stores.
fn shop(options: impl FnOnce(Builder) -> Builder) -> (Server, Arc<AtomicBool>) {
    let (server, is_paid) = (server_with(options).0, Arc::new(AtomicBool::new(false)));
    let stored = Arc::clone(&is_paid);
    let pay = move |ctx: Context, input: Value| {
        let stored = Arc::clone(&stored);
        async move {
            let url = input["url"].as_str().unwrap_or(PAGE);
            let outcome = async || Ok(stored.load(Ordering::SeqCst).then_some("paid"));
            let asked: Elicited<_> = ctx.elicit_url("pay", "Pay here.", url, outcome).await?;
            Ok(vec![Content::text(format!("{asked:?}"))])
        }
    };
    let tool = DynamicTool::new("pay", "Pays.", json!({"type": "object"}));
    server.add_tool(tool, pay).unwrap();
    (server, is_paid)
}

async fn open(server: &Server, revision: &'static str) -> Pipe {
    let mut client = Pipe::raw(server, revision);
    client.speaker.capabilities = json!({"elicitation": {"url": {}}});
    client.shake().await
}

fn retry(reply: &Value, action: &str) -> Value {
    let state = &reply["result"]["requestState"];
    json!({"name": "pay", "inputResponses": {"pay": {"action": action}}, "requestState": state})
}

fn query_of(reply: &Value) -> &str {
    let link = reply["result"]["inputRequests"]["pay"]["params"]["url"].as_str();
    let link = link.unwrap_or_else(|| panic!("no link: {reply}"));
    link.split(['?', '#']).nth(1).unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_session_is_asked_and_then_told_when_the_page_is_done() {
    let (server, is_paid) = shop(|builder| builder);
    let mut client = open(&server, OLD).await;
    client.start("tools/call", tool("pay", json!({}))).await;
    let question = client.next().await;
    let params = &question["params"];
    assert_eq!(question["method"], "elicitation/create");
    assert_eq!([&params["mode"], &params["message"]], ["url", "Pay here."]);
    let link = params["url"].as_str().unwrap();
    assert!(link.starts_with(&PAGE.replace("#top", "&mcp_link=")) && link.ends_with("#top"));

    let accept = json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": "accept"}});
    client.send(&accept).await;
    tokio::time::sleep(Duration::from_secs(30)).await;
    client.assert_quiet().await;

    is_paid.store(true, Ordering::SeqCst);
    let id = json!({"elicitationId": params["elicitationId"].as_str().unwrap()});
    let complete = notification("notifications/elicitation/complete", id);
    assert_eq!(client.next().await, complete);
    assert_eq!(text(&client.next().await), r#"Accepted("paid")"#);
    // What is stored is not asked for again.
    let again = client.call("pay", json!({})).await;
    assert_eq!(text(&again), r#"Accepted("paid")"#);
}

#[tokio::test(start_paused = true)]
async fn a_stateless_retry_waits_for_the_page() {
    let (server, is_paid) = shop(|builder| builder);
    let mut client = open(&server, NEW).await;
    let first = client.call("pay", json!({})).await;
    let params = &first["result"]["inputRequests"]["pay"]["params"];
    assert_eq!(params["mode"], "url");
    assert_eq!(params.get("elicitationId"), None);
    for (action, expected) in [("decline", "Declined"), ("cancel", "Cancelled")] {
        let reply = client.request("tools/call", retry(&first, action)).await;
        assert_eq!(text(&reply), expected);
    }
    let unclear = client.request("tools/call", retry(&first, "maybe")).await;
    assert_eq!(code(&unclear), -32602);

    client.start("tools/call", retry(&first, "accept")).await;
    tokio::time::sleep(Duration::from_secs(30)).await;
    client.assert_quiet().await;
    is_paid.store(true, Ordering::SeqCst);
    assert_eq!(text(&client.next().await), r#"Accepted("paid")"#);
}

#[tokio::test]
async fn a_link_and_the_wait_for_its_page_expire() {
    let hasty = |limits: &mut mcp_gen_runtime::Limits| {
        limits.input_timeout = Duration::from_millis(1);
    };
    let (server, _) = shop(|builder| builder.limits(hasty));
    let mut client = open(&server, NEW).await;
    let first = client.call("pay", json!({})).await;
    let mut accept = retry(&first, "accept");
    accept["requestState"] = Value::Null;
    let reply = client.request("tools/call", accept).await;
    assert_eq!(reply["result"]["isError"], true, "{reply}");
    assert!(text(&reply).contains("did not finish"), "{reply}");
    tokio::time::sleep(Duration::from_millis(5)).await;
    let verified = server.verify_link("pay", query_of(&first), None);
    assert_eq!(verified, Err(LinkError::Expired));
}

#[tokio::test]
async fn a_link_is_good_only_for_its_person_page_and_query() {
    let replica = |builder: Builder| {
        let ada = |_| async { Ok(Caller::new("ada@example.com", ["admin"])) };
        let builder = builder.signing_key("a key of sixteen bytes");
        builder.authenticate(ada)
    };
    let mut client = Web::raw(&shop(replica).0, NEW).await;
    client.speaker.capabilities = json!({"elicitation": {"url": {}}});
    let reply = client.request("tools/call", tool("pay", json!({}))).await;
    let reply = reply.json().await;
    let (query, ada) = (query_of(&reply), Some("ada@example.com"));

    let (server, _) = shop(replica);
    assert_eq!(server.verify_link("pay", query, ada), Ok(()));
    let from_browser = query.replace('\'', "%27");
    assert_eq!(server.verify_link("pay", &from_browser, ada), Ok(()));
    for (name, query, subject) in [
        ("pay", query.to_owned(), Some("bob@example.com")),
        ("pay", query.to_owned(), None),
        ("refund", query.to_owned(), ada),
        ("pay", query.replace("order=7", "order=8"), ada),
        ("pay", query.replace("%26", "&"), ada),
        ("pay", query.replace('+', "%2B"), ada),
        ("pay", format!("order=8&{query}"), ada),
        ("pay", format!("{query}&order=8"), ada),
        ("pay", "order=7".to_owned(), ada),
        ("pay", String::new(), ada),
    ] {
        let verified = server.verify_link(name, &query, subject);
        assert_eq!(verified, Err(LinkError::Invalid), "{name} {query}");
    }
    let stranger = shop(|builder| builder).0.verify_link("pay", query, ada);
    assert_eq!(stranger, Err(LinkError::Invalid));
}

#[tokio::test]
async fn only_a_web_address_is_sent_and_only_to_a_client_that_opens_links() {
    let (server, _) = shop(|builder| builder);
    let mut client = open(&server, NEW).await;
    let plain = json!({"url": "http://localhost:8000"});
    let plain = client.call("pay", plain).await;
    assert_eq!(server.verify_link("pay", query_of(&plain), None), Ok(()));
    for url in ["javascript:pay()", "/pay", "https:///pay", "https://a b"] {
        let reply = client.call("pay", json!({"url": url})).await;
        assert_eq!(code(&reply), -32603, "{url}");
    }

    let reply = Pipe::open(&server, NEW).await.call("pay", json!({})).await;
    let required = json!({"requiredCapabilities": {"elicitation": {"url": {}}}});
    assert_eq!((code(&reply), &reply["error"]["data"]), (-32021, &required));
    let forms_only = Pipe::open(&server, OLD).await;
    for mut client in [forms_only, open(&server, "2025-06-18").await] {
        assert_eq!(code(&client.call("pay", json!({})).await), -32603);
    }
}
