//! Every kind of operation and of output.

use mcp_gen_generated_tests::operations::{Notifier, PageParams, server};
use mcp_gen_runtime::client::{Client, Interest, Transport};
use mcp_gen_runtime::{Revision, RpcError};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::peer::Peer;

async fn read(peer: &Peer, uri: &str) -> Value {
    peer.request("resources/read", json!({"uri": uri}))
        .await
        .unwrap()
}

#[tokio::test]
async fn each_kind_of_output() {
    let peer = Peer::new(server()).await;
    assert_eq!(
        peer.call("nothing", json!({})).await.unwrap()["content"],
        json!([])
    );
    assert_eq!(
        peer.call("blocks", json!({})).await.unwrap()["content"][1]["data"],
        "AQI="
    );
    assert_eq!(
        peer.text("poem", json!({"who": "Ada"})).await,
        "Dear Ada,\n  //\ngoodbye."
    );
    assert_eq!(
        peer.output("digest", json!({})).await,
        json!({"result": "/wA="})
    );
    assert_eq!(
        peer.output("chunks", json!({})).await,
        json!({"items": ["AQ==", "Ag=="]})
    );
    assert_eq!(
        peer.call("broken", json!({})).await.unwrap_err().code,
        RpcError::INTERNAL_ERROR
    );

    let (sender, mut previews) = mpsc::unbounded_channel();
    let call = peer.client.call_tool("count", json!({"to": 2}));
    let result = call
        .on_item(move |item: Value| sender.send(item).unwrap())
        .await
        .unwrap();
    assert_eq!(result.structured(), Some(&json!({"result": 2})));
    assert_eq!(
        [previews.try_recv(), previews.try_recv()],
        [Ok(json!({"step": 0})), Ok(json!({"step": 1}))]
    );
}

#[tokio::test]
async fn failures_fill_in_their_messages() {
    let peer = Peer::new(server()).await;
    assert_eq!(peer.failure("fail", json!({})).await, "3 of 2 used.");
    assert_eq!(
        peer.failure("fail", json!({"hint": "{{ used }}"})).await,
        "3 of 2 used; {{ used }}."
    );
    assert_eq!(
        peer.failure("fail", json!({"colour": "loud"})).await,
        "{ loud } is no colour."
    );
}

#[tokio::test]
async fn the_design_sets_the_defaults() {
    let peer = Peer::new(server()).await;
    assert!(
        peer.failure("poem", json!({"who": ""}))
            .await
            .contains("at least 1 character")
    );
    assert!(
        peer.text("poem", json!({"who": "Ada", "unknown": 1}))
            .await
            .starts_with("Dear Ada")
    );
    let listed = peer.request("tools/list", json!({})).await.unwrap();
    assert_eq!(
        (&listed["ttlMs"], &listed["cacheScope"]),
        (&json!(300_000), &json!("public"))
    );
    let old = Client::builder().revision(Revision::V2024_11_05);
    let revision = old
        .connect(Transport::in_process(&peer.server))
        .await
        .map(|client| client.revision());
    assert!(!matches!(revision, Ok(Revision::V2024_11_05)));
}

#[tokio::test]
async fn a_form_is_asked_and_checked() {
    let (sender, mut asked) = mpsc::unbounded_channel();
    let client = Client::builder().on_elicitation(move |params| {
        sender.send(params).unwrap();
        async { Ok(json!({"action": "accept", "content": {"approved": true}})) }
    });
    let peer = Peer::with(server(), client).await;
    let result = peer.client.call_tool("approve", json!({})).await.unwrap();
    assert_eq!(
        result.structured(),
        Some(&json!({"approved": true, "copies": 1}))
    );
    assert_eq!(
        asked.recv().await.unwrap()["requestedSchema"]["required"],
        json!(["approved"])
    );
}

#[tokio::test]
async fn resources_are_read_listed_and_completed() {
    let peer = Peer::new(server()).await;
    let notes = json!({"uri": "file:///notes.md", "mimeType": "text/markdown", "text": include_str!("../../designs/files/notes.md")});
    assert_eq!(
        read(&peer, "file:///notes.md").await["contents"],
        json!([notes])
    );
    let logo = read(&peer, "file:///logo.png").await;
    assert_eq!(logo["contents"][0]["blob"], "iVBORw0KGgoAAQ==");
    assert_eq!(
        (&logo["ttlMs"], &logo["cacheScope"]),
        (&json!(1500), &json!("public"))
    );
    assert_eq!(
        read(&peer, "clock://now").await["contents"][0]["blob"],
        "Bw=="
    );

    let uri = PageParams {
        title: "a/b".into(),
        number: 2,
        mark: Some(vec![true, false]),
    }
    .uri();
    assert_eq!(uri, "book://a%2Fb/pages/2?mark=true&mark=false");
    assert_eq!(
        read(&peer, &uri).await["contents"][0]["text"],
        "a/b 2 Some([true, false])"
    );
    let listed = peer.request("resources/list", json!({})).await.unwrap();
    assert_eq!(
        listed["resources"].as_array().unwrap().last().unwrap()["uri"],
        "book://a%20b/pages/1"
    );

    let reference = json!({"type": "ref/resource", "uri": "book://{title}/pages/{number}{?mark*}"});
    let params = json!({"ref": reference, "argument": {"name": "title", "value": "Em"}});
    assert_eq!(
        peer.request("completion/complete", params).await.unwrap()["completion"]["values"],
        json!(["Em!"])
    );
}

#[tokio::test]
async fn a_prompt_falls_back_on_its_messages() {
    let peer = Peer::new(server()).await;
    let get = async |code: &str| {
        let params = json!({"name": "review", "arguments": {"code": code}});
        peer.request("prompts/get", params).await.unwrap()["messages"].take()
    };
    assert_eq!(
        get("mine").await,
        json!([{"role": "user", "content": {"type": "text", "text": "Fine."}}])
    );
    let fixed = get("x = 1").await;
    assert_eq!(fixed[0]["content"]["text"], "Review to depth 2: x = 1");
    assert_eq!(
        (&fixed[1]["role"], &fixed[1]["content"]["mimeType"]),
        (&json!("assistant"), &json!("image/png"))
    );
}

#[tokio::test]
async fn notifications_go_both_ways() {
    let (sender, mut heard) = mpsc::unbounded_channel();
    let client = Client::builder()
        .revision(Revision::V2025_11_25)
        .on_notification(move |one| {
            sender
                .send((
                    one.method.replace("notifications/operations/", ""),
                    one.params.clone(),
                ))
                .unwrap();
        });
    let notifier = Notifier::default();
    let peer = Peer::with(server().notifier(&notifier), client).await;
    let mut next = async || heard.recv().await.unwrap();

    peer.call("announce", json!({"text": "hi"})).await.unwrap();
    assert_eq!(
        [next().await, next().await],
        [
            ("news".into(), json!({"text": "hi"})),
            ("tick".into(), json!({}))
        ]
    );
    peer.client
        .notify("notifications/operations/shout", json!({"text": "ho"}))
        .await
        .unwrap();
    assert_eq!(next().await, ("news".into(), json!({"text": "HO"})));
    notifier
        .upload(&[("a".to_owned(), vec![1])].into())
        .unwrap();
    assert_eq!(next().await, ("upload".into(), json!({"a": "AQ=="})));
    let too_long = peer
        .call("announce", json!({"text": "far too long"}))
        .await
        .unwrap_err();
    assert_eq!(too_long.code, RpcError::INTERNAL_ERROR);
}

#[tokio::test]
async fn subscribers_hear_of_changes() {
    let peer = Peer::new(server()).await;
    let notifier = Notifier::from(&peer.server);
    let mut page = peer.client.subscribe("book://Emma/pages/1").await.unwrap();
    notifier.page_updated(&PageParams {
        title: "Emma".into(),
        number: 1,
        mark: None,
    });
    assert_eq!(
        page.next().await.unwrap().params["uri"],
        "book://Emma/pages/1"
    );

    let mut clock = peer.client.subscribe("clock://now").await.unwrap();
    assert_eq!(clock.next().await.unwrap().params["uri"], "clock://now");

    let mut list = peer
        .client
        .listen(Interest::new().resource_list())
        .await
        .unwrap();
    notifier.resources_changed();
    assert_eq!(
        list.next().await.unwrap().method,
        "notifications/resources/list_changed"
    );
}
