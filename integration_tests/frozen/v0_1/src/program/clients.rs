//! The typed client, the untyped one, and the hub.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use mcp_gen_runtime::client::{Client, ClientError, Hub, HubConfig, Transport};
use mcp_gen_runtime::serde_json::{Value, json};
use mcp_gen_runtime::{LogLevel, Revision, Role};

use super::{Tried, builder};
use crate::generated::{self, CountInput, FindInput, Part, PartParams, ThankArguments};

pub async fn typed() -> Tried {
    let server = builder().build()?;
    let client = generated::client::Client::connect(Transport::in_process(&server)).await?;

    let bolt: Part = client
        .find(&FindInput {
            id: 1,
            region: None,
        })
        .await?;
    assert_eq!(client.read_part(&PartParams { id: 1 }).await?, bolt);
    let missing = client
        .find(&FindInput {
            id: 9,
            region: None,
        })
        .await;
    assert!(matches!(missing, Err(ClientError::Tool(result)) if result.is_error()));

    let (items, previews) = mpsc::channel();
    let on_item = move |item: u32| items.send(item).unwrap_or_default();
    assert_eq!(
        client.count(&CountInput { to: 3 }, on_item).await?,
        [1, 2, 3]
    );
    assert_eq!(previews.try_iter().collect::<Vec<_>>(), [1, 2, 3]);
    let drawings = BTreeMap::from([("a".to_owned(), vec![0, 255])]);
    assert_eq!(client.unpack(&drawings).await?, [[0, 255]]);
    assert_eq!(client.scan(drop::<Vec<u8>>).await?, [[0, 255]]);
    assert_eq!(client.spell(drop).await?, "ab");
    assert_eq!(client.blocks().await?[0].as_text(), Some("text"));
    assert_eq!(client.read_motto().await?, "Measure twice.");
    assert_eq!(client.read_logo().await?, [0, 255]);
    let name = "Ada".to_owned();
    assert_eq!(
        client.thank_prompt(&ThankArguments { name }).await?[0].role,
        Role::User
    );

    let hung = client.hang().timeout(Duration::from_millis(10)).await;
    assert!(matches!(hung, Err(ClientError::Timeout { .. })));
    client.untyped().close().await;
    Ok(())
}

pub async fn untyped() -> Tried {
    let (methods, notified) = mpsc::channel();
    let client = Client::builder()
        .identity("tour", "1")
        .revision(Revision::V2025_06_18)
        .timeout(Duration::from_secs(120))
        .max_message_bytes(1 << 20)
        .log_level(LogLevel::Debug)
        .on_notification(move |one| methods.send(one.method.clone()).unwrap_or_default())
        .on_elicitation(async |_| Ok(json!({"action": "accept", "content": {"approved": true}})))
        .on_roots(async |_| Ok(json!({"roots": [{"uri": "file:///a"}]})))
        .on_sampling(async |_| {
            let content = json!({"type": "text", "text": "Oil."});
            Ok(json!({"role": "assistant", "model": "m", "content": content}))
        })
        .connect(Transport::command(Command::new(std::env::current_exe()?)))
        .await?;

    assert!(client.server().name == "workshop" && client.server().offers("prompts"));
    let who: Value = client.call_tool("whoami", ()).wrapped_output().await?;
    assert_eq!(
        json!([who["client"], who["can"]]),
        json!([["tour", "1"], [true, true, true]])
    );
    let order = client.call_tool("order", json!({"id": 1, "wanted": 2}));
    assert_eq!(order.output::<Value>().await?, json!({"ordered": 2}));
    assert!(
        notified
            .try_iter()
            .any(|method| method.ends_with("/ordered"))
    );
    assert_eq!(
        client.call_tool("consult", ()).text().await?,
        "m: Oil. file:///a"
    );
    assert_eq!(client.call_tool("blocks", ()).content().await?.len(), 6);
    let counting = client.call_tool("count", json!({"to": 1}));
    let counted = counting
        .on_progress(|progress| assert!(progress.item.is_some()))
        .await?;
    assert_eq!(
        counted.structured(),
        Some(&counted.as_json()["structuredContent"])
    );

    assert_eq!(client.list_prompts().await?[0].name, "repair");
    assert_eq!(client.list_resources().await?[0].uri, "shop://motto");
    assert_eq!(
        client.list_resource_templates().await?[0].uri_template,
        "shop://parts/{id}"
    );
    assert_eq!(client.read_resource("shop://logo").bytes().await?, [0, 255]);
    assert_eq!(
        client
            .get_prompt("quote", json!({"id": "1"}))
            .messages()
            .await?
            .len(),
        1
    );
    assert_eq!(client.request("ping", ()).await?, json!({}));

    let mut updates = client.subscribe("shop://motto").await?;
    client
        .notify("notifications/note", json!({"text": "a"}))
        .await?;
    assert_eq!(
        updates.next().await.ok_or("ended")?.params["uri"],
        "shop://motto"
    );
    generated::client::Client::from(client)
        .untyped()
        .close()
        .await;
    Ok(())
}

pub async fn hub() -> Tried {
    let own = json!({"command": std::env::current_exe()?, "args": ["--read-only"], "env": {"A": "${B:-c}"}});
    let config =
        json!({"mcpServers": {"own": own, "off": {"command": "absent", "disabled": true}}});
    let config: HubConfig = config.to_string().parse()?;
    assert!(HubConfig::load("absent.json").is_err());

    let hub = Hub::new();
    assert!(hub.connect_all(&config).await.is_empty());
    let tools: Vec<_> = hub.tools().into_iter().map(|tool| tool.name).collect();
    assert_eq!(tools, ["mcp_own_find"]);
    hub.connect("near", Transport::in_process(&builder().build()?))
        .await?;
    assert_eq!(hub.call_tool("mcp_near_spell", ()).text().await?, "ab");
    assert!(hub.disconnect("near").await && hub.client("near").is_none());
    assert_eq!(hub.servers(), ["own"]);
    hub.close().await;
    Ok(())
}
