//! Tasks and links in the client, and the hub's search.

use mcp_gen_runtime::LinkError;
use mcp_gen_runtime::client::{
    Client, ClientError, Hub, HubConfig, Started, Task, TaskState, TaskStatus, Transport,
};
use mcp_gen_runtime::serde_json::{Value, json};

use super::embedding::only_weigh;
use super::service::KEY;
use super::{Tried, builder};
use crate::generated::{self, WeighInput};

pub async fn tasks() -> Tried {
    let server = builder().build()?;
    let client = generated::client::Client::connect(Transport::in_process(&server)).await?;
    assert_eq!(client.weigh(&WeighInput { crates: 2 }).await?, 40);
    assert!(matches!(
        client.read_sign().start().await?,
        Started::Done(_)
    ));

    let endless: Task<u32> = match client.weigh(&WeighInput { crates: 0 }).start().await? {
        Started::Task(task) => task,
        Started::Done(weight) => panic!("{weight} came with no task"),
    };
    let state: TaskState = client.untyped().task(endless.id()).state().await?;
    assert_eq!(state.status(), TaskStatus::Working);
    assert_eq!(state.message(), None);
    assert_eq!(state.as_json()["taskId"], endless.id());
    assert_eq!(&json!(state), state.as_json());
    endless.cancel().await?;
    let ending = endless.result().await;
    assert!(matches!(ending, Err(ClientError::TaskCancelled { id, .. }) if id == endless.id()));
    Ok(())
}

pub async fn links() -> Tried {
    let server = builder().build()?;
    // The page stores its own address as the key.
    let client = Client::builder()
        .on_url_elicitation(async |question: Value| {
            KEY.get_or_init(|| question["url"].as_str().unwrap_or_default().to_owned());
            Ok(json!({"action": "accept"}))
        })
        .connect(Transport::in_process(&server))
        .await?;
    let link = client.call_tool("unlock", ()).text().await?;
    let (page, query) = link.split_once('?').ok_or("no query")?;
    assert_eq!(page, "https://example.com/key");
    server.verify_link("key", query, None)?;
    let stranger = server.verify_link("key", query, Some("clerk"));
    assert_eq!(stranger, Err(LinkError::Invalid));
    Ok(())
}

pub async fn hub() -> Tried {
    let config = json!({"mcpServers": {"own": {"command": "depot", "colour": "red"}}});
    let config: HubConfig = config.to_string().parse()?;
    assert!(config.warnings()[0].contains("colour"));

    let server = builder().build()?;
    let hub = Hub::new();
    hub.connect("near", Transport::in_process(&server)).await?;
    assert_eq!(hub.search_tools("sign", 1).await[0].tool.name, "read_sign");
    hub.set_ranker(only_weigh);
    assert_eq!(
        hub.search_tools("crates", 20).await[0].name,
        "mcp_near_weigh"
    );
    hub.close().await;
    Ok(())
}
