//! The official Rust client uses the example: `rmcp-peer REVISION URL|PROGRAM`.

use rmcp::model::{
    CallToolRequestParams, GetPromptRequestParams, ProtocolVersion, ReadResourceRequestParams,
    ResourceContents, ResourceUpdatedNotificationParam, ServerNotification, SubscribeRequestParams,
    SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RunningService};
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{ClientHandler, ClientLifecycleMode, ClientServiceExt, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::process::Command;
use tokio::sync::mpsc;

const TITLE: &str = "Café printer on fire";

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Client = RunningService<RoleClient, Updates>;

struct Updates(mpsc::UnboundedSender<String>);

impl ClientHandler for Updates {
    async fn on_resource_updated(
        &self,
        params: ResourceUpdatedNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        self.0.send(params.uri).ok();
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result {
    let [_, revision, server]: [String; 3] = Vec::from_iter(std::env::args())
        .try_into()
        .map_err(|_| "usage: rmcp-peer REVISION URL|PROGRAM")?;
    let is_modern = revision == "2026-07-28";
    let lifecycle = if is_modern {
        ClientLifecycleMode::Discover {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        }
    } else {
        ClientLifecycleMode::Initialize
    };
    let (sender, mut updates) = mpsc::unbounded_channel();
    let client = if server.starts_with("http:") {
        Updates(sender)
            .serve_with_lifecycle(StreamableHttpClientTransport::from_uri(server), lifecycle)
            .await?
    } else {
        Updates(sender)
            .serve_with_lifecycle(TokioChildProcess::new(Command::new(server))?, lifecycle)
            .await?
    };
    assert_eq!(
        client
            .peer_info()
            .ok_or("no server info")?
            .protocol_version
            .to_string(),
        revision
    );

    let id = use_tools(&client).await?;
    let uri = format!("ticket://tickets/{id}");
    use_resources_and_prompts(&client, &uri).await?;

    let closing = call(
        "close_ticket",
        json!({"id": id, "body": {"resolution": "Put out"}}),
    );
    if is_modern {
        let mut subscription = client
            .listen(
                SubscriptionFilter::builder()
                    .resource_subscription(&uri)
                    .build(),
            )
            .await?;
        client.call_tool(closing).await?;
        let update = subscription.next().await?;
        assert!(
            matches!(update, Some(ServerNotification::ResourceUpdatedNotification(update)) if update.params.uri == uri)
        );
    } else {
        #[expect(
            deprecated,
            reason = "the revisions with a handshake have no other way"
        )]
        client.subscribe(SubscribeRequestParams::new(&uri)).await?;
        client.call_tool(closing).await?;
        assert_eq!(updates.recv().await, Some(uri));
    }
    client.cancel().await?;
    Ok(())
}

async fn use_tools(client: &Client) -> Result<Value> {
    assert!(
        client
            .list_all_tools()
            .await?
            .iter()
            .any(|tool| tool.name == "create_ticket")
    );
    let refused = client
        .call_tool(call("create_ticket", json!({"title": ""})))
        .await;
    assert!(matches!(refused, Err(ServiceError::McpError(error)) if error.code.0 == -32602));
    assert_eq!(
        client
            .call_tool(call("get_ticket", json!({"id": 999_999})))
            .await?
            .is_error,
        Some(true)
    );

    let created = client
        .call_tool(call("create_ticket", json!({"title": TITLE})))
        .await?;
    let ticket = created.structured_content.ok_or("no structured content")?;
    assert_eq!(ticket["priority"], "normal");
    Ok(ticket["id"].clone())
}

async fn use_resources_and_prompts(client: &Client, uri: &str) -> Result {
    assert!(
        client
            .list_all_resources()
            .await?
            .iter()
            .any(|resource| resource.uri == "helpdesk://handbook")
    );
    let contents = client
        .read_resource(ReadResourceRequestParams::new(uri))
        .await?
        .contents;
    assert!(
        matches!(contents.as_slice(), [ResourceContents::TextResourceContents { text, .. }] if text.contains(TITLE))
    );

    assert!(
        client
            .list_all_prompts()
            .await?
            .iter()
            .any(|prompt| prompt.name == "triage")
    );
    let request = GetPromptRequestParams::new("triage")
        .with_arguments(rmcp::model::object(json!({"report": "No sound"})));
    let messages = serde_json::to_value(client.get_prompt(request).await?.messages)?;
    assert!(
        messages[0]["content"]["text"]
            .as_str()
            .is_some_and(|text| text.contains("No sound"))
    );
    Ok(())
}

fn call(tool: &'static str, arguments: Value) -> CallToolRequestParams {
    CallToolRequestParams::new(tool).with_arguments(rmcp::model::object(arguments))
}
