use mcp_gen_runtime::Revision::{V2025_11_25, V2026_07_28};
use mcp_gen_runtime::client::{Client, Interest};
use serde_json::{Value, json};

use crate::peer::{Peer, notification, reply, soon};

const UPDATED: &str = "notifications/resources/updated";

fn on(listen: &Value, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({"io.modelcontextprotocol/subscriptionId": listen["id"]});
    notification(method, &params)
}

async fn acknowledge(peer: &mut Peer, granted: Option<Value>) -> Value {
    let listen = peer.expect("subscriptions/listen").await;
    let granted = granted.unwrap_or_else(|| listen["params"]["notifications"].clone());
    peer.send(on(
        &listen,
        "notifications/subscriptions/acknowledged",
        json!({"notifications": granted}),
    ))
    .await;
    listen
}

#[tokio::test]
async fn modern_subscriptions_are_told_apart_by_id() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2026_07_28).await;
    let interest = Interest::new()
        .tool_list()
        .notification("notifications/x/y");
    let (lists, first) = tokio::join!(client.listen(interest), acknowledge(&mut peer, None));
    let (resource, second) = tokio::join!(client.subscribe("t://1"), acknowledge(&mut peer, None));
    let (mut lists, mut resource) = (lists.unwrap(), resource.unwrap());
    assert_eq!(
        first["params"]["notifications"],
        json!({"toolsListChanged": true, "mcp-gen/notifications": ["notifications/x/y"]})
    );

    peer.send(on(&first, "notifications/x/y", json!({}))).await;
    peer.send(on(&second, UPDATED, json!({"uri": "t://1"})))
        .await;
    peer.send(reply(&first, &json!({}))).await;
    assert_eq!(soon(resource.next()).await.unwrap().params["uri"], "t://1");
    assert_eq!(
        soon(lists.next()).await.unwrap().method,
        "notifications/x/y"
    );
    assert_eq!(soon(lists.next()).await, None);

    drop((lists, resource));
    assert_eq!(
        peer.expect("notifications/cancelled").await["params"]["requestId"],
        second["id"]
    );
}

#[tokio::test]
async fn a_declined_resource_is_an_error() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2026_07_28).await;
    let (subscription, _) = tokio::join!(
        client.subscribe("t://1"),
        acknowledge(&mut peer, Some(json!({})))
    );
    assert_eq!(
        subscription.unwrap_err().to_string(),
        "the server declined the subscription to t://1"
    );
}

#[tokio::test]
async fn older_servers_are_unsubscribed_when_the_last_subscriber_leaves() {
    let (mut peer, client) = Peer::connected(Client::builder(), V2025_11_25).await;
    let (first, _) = tokio::join!(
        client.subscribe("t://1"),
        peer.answer("resources/subscribe", json!({}))
    );
    let (second, _) = tokio::join!(
        client.subscribe("t://1"),
        peer.answer("resources/subscribe", json!({}))
    );
    soon(first.unwrap().close()).await.unwrap();

    let mut second = second.unwrap();
    for uri in ["t://12", "t://1"] {
        peer.send(notification(UPDATED, &json!({"uri": uri}))).await;
    }
    assert_eq!(soon(second.next()).await.unwrap().params["uri"], "t://1");
    drop(second);
    assert_eq!(
        peer.expect("resources/unsubscribe").await["params"]["uri"],
        "t://1"
    );
}
