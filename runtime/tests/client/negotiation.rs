use std::time::Duration;

use mcp_gen_runtime::client::Client;
use mcp_gen_runtime::{LogLevel, Revision};
use serde_json::{Value, json};

use crate::peer::{Peer, discovered, error, initialized, reply};

#[tokio::test]
async fn a_modern_server_gets_no_handshake_and_meta_in_every_request() {
    let (mut peer, transport) = Peer::new();
    let settings = Client::builder()
        .identity("me", "2")
        .log_level(LogLevel::Info);
    let (client, _) = tokio::join!(
        settings.connect(transport),
        peer.answer("server/discover", discovered())
    );
    let client = client.unwrap();
    assert_eq!(
        (client.revision(), client.server().name.as_str()),
        (Revision::V2026_07_28, "peer")
    );

    let (_, request) = tokio::join!(
        client.list_tools(),
        peer.answer("tools/list", json!({"tools": []}))
    );
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "me", "version": "2"},
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/logLevel": "info",
    });
    assert_eq!(request["params"], json!({"_meta": meta}));
}

#[tokio::test]
async fn any_ordinary_error_leads_to_the_handshake() {
    for (code, revision) in [
        (-32601, "2025-11-25"),
        (-32602, "2025-06-18"),
        (-32000, "2025-03-26"),
        (0, "2024-11-05"),
    ] {
        let (mut peer, transport) = Peer::new();
        let (client, request) = tokio::join!(Client::connect(transport), async {
            let probe = peer.expect("server/discover").await;
            peer.send(error(&probe, code, &Value::Null)).await;
            peer.handshake(revision).await
        });
        assert_eq!(client.unwrap().revision().as_str(), revision);
        assert_eq!(request["params"]["protocolVersion"], "2025-11-25");
        assert_eq!(request["params"].get("_meta"), None);
    }
}

#[tokio::test(start_paused = true)]
async fn silence_leads_to_the_handshake() {
    let (mut peer, transport) = Peer::new();
    let (client, _) = tokio::join!(Client::connect(transport), async {
        peer.expect("server/discover").await;
        peer.handshake("2025-06-18").await
    });
    assert_eq!(client.unwrap().revision(), Revision::V2025_06_18);
}

#[tokio::test(start_paused = true)]
async fn a_modern_server_that_starts_slowly_is_still_recognised() {
    let (mut peer, transport) = Peer::new();
    let (client, ()) = tokio::join!(Client::connect(transport), async {
        tokio::time::sleep(Duration::from_secs(20)).await;
        peer.answer("server/discover", discovered()).await;
        let handshake = peer.expect("initialize").await;
        peer.send(error(&handshake, -32601, &Value::Null)).await;
    });
    assert_eq!(client.unwrap().revision(), Revision::V2026_07_28);
}

#[tokio::test]
async fn the_list_of_supported_versions_is_obeyed() {
    let (mut peer, transport) = Peer::new();
    let (client, request) = tokio::join!(Client::connect(transport), async {
        let probe = peer.expect("server/discover").await;
        peer.send(error(
            &probe,
            -32022,
            &json!({"supported": ["2099-01-01", "2025-06-18"]}),
        ))
        .await;
        peer.handshake("2025-06-18").await
    });
    assert_eq!(request["params"]["protocolVersion"], "2025-06-18");
    assert_eq!(client.unwrap().revision(), Revision::V2025_06_18);

    let (mut peer, transport) = Peer::new();
    let (client, next) = tokio::join!(Client::connect(transport), async {
        let probe = peer.expect("server/discover").await;
        peer.send(error(&probe, -32022, &json!({"supported": ["2099-01-01"]})))
            .await;
        peer.receive().await
    });
    assert_eq!(next, None);
    assert!(client.unwrap_err().to_string().contains("2099-01-01"));
}

#[tokio::test]
async fn a_revision_that_is_refused_but_listed_is_tried_once_more() {
    let (mut peer, transport) = Peer::new();
    let (client, next) = tokio::join!(Client::connect(transport), async {
        for _ in 0..2 {
            let probe = peer.expect("server/discover").await;
            peer.send(error(&probe, -32022, &json!({"supported": ["2026-07-28"]})))
                .await;
        }
        peer.receive().await
    });
    assert_eq!(next, None);
    assert!(client.is_err());
}

#[tokio::test]
async fn a_chosen_revision_is_not_negotiated_away() {
    let (mut peer, transport) = Peer::new();
    let settings = Client::builder().revision(Revision::V2025_11_25);
    let (client, ()) = tokio::join!(settings.connect(transport), async {
        let request = peer.expect("initialize").await;
        peer.send(reply(&request, &initialized("2025-03-26"))).await;
    });
    assert_eq!(
        client.unwrap_err().to_string(),
        r#"the server does not speak 2025-11-25: it offers "2025-03-26""#
    );
}
