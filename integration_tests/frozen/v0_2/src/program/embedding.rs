//! What the builder and the running server gained.

use std::sync::Arc;
use std::time::Duration;

use mcp_gen_runtime::client::{Client, Transport};
use mcp_gen_runtime::serde_json::{Value, json};
use mcp_gen_runtime::{
    Builder, CallInfo, CallOutput, Candidate, Content, Context, Discovery, DynamicTool, Error,
    Extension, Next, NotifierHandle, OperationKind, Resource, ResourceContents, Schemas,
    TaskLimits,
};

use super::{Tried, builder};
use crate::generated::{Condition, ConfigRegion, Notifier};

const MINUTE: Duration = Duration::from_secs(60);

async fn connect(builder: Builder) -> Result<Client, Error> {
    let server = builder.build_async().await?;
    Ok(Client::connect(Transport::in_process(&server)).await?)
}

pub fn values() {
    assert_eq!(Condition::from("dented".to_owned()), Condition::Dented);
    assert_eq!(Condition::Other("wet".to_owned()).as_str(), "wet");
    assert_eq!(ConfigRegion::North.to_string(), "north");

    let block = Content::text("a").with_meta("example.com/bay", 1);
    assert!(matches!(block, Content::Text { meta: Some(_), .. }));
    let resource = Resource::new("depot://a", "a").with_meta("example.com/bay", 1);
    let contents = ResourceContents::text("depot://a", "a").with_meta("example.com/bay", 1);
    assert_eq!(json!(resource.meta), json!({"example.com/bay": 1}));
    assert_eq!(contents.meta, resource.meta);
}

pub async fn settings() -> Tried {
    assert!(builder().setting("bays", "0").build().is_err());
    let notifier = Notifier::default();
    let server = notifying(builder(), &notifier)
        .setting("bays", "9")
        .service("sign", Arc::new("Closed".to_owned()))
        .result_bytes(10_000)
        .limits(|limits| {
            limits.idle_timeout = Some(MINUTE);
            limits.write_timeout = MINUTE;
            limits.item_bytes = 1 << 20;
            limits.replay_bytes = 1 << 24;
            limits.session_replay_bytes = 1 << 20;
            limits.task_takeover = MINUTE;
            limits.tasks.running = 8;
            limits.tasks.stored = 100;
            limits.tasks.bytes = 1 << 24;
            let all: TaskLimits = limits.tasks;
            limits.tasks_per_caller = all;
        });
    let client = connect(server).await?;
    let sign = client.call_tool("read_sign", ()).text().await?;
    assert_eq!(sign, "Closed, 8 free");
    Ok(())
}

fn notifying(builder: Builder, notifier: &impl NotifierHandle) -> Builder {
    builder.notifier(notifier)
}

pub async fn middleware() -> Tried {
    let client = connect(builder().middleware(around)).await?;
    let sign = client.call_tool("read_sign", ()).text().await?;
    assert_eq!(sign, "4 BAYS, 3 FREE");
    let weighing = client.call_tool("weigh", json!({"crates": 1}));
    assert_eq!(weighing.wrapped_output::<u32>().await?, 61);

    let blocks = CallOutput::content([Content::text("a")]);
    assert_eq!(blocks.as_content().map(<[Content]>::len), Some(1));
    Ok(())
}

async fn around(_: Context, call: CallInfo, next: Next) -> Result<CallOutput, Error> {
    if call.name == "weigh" {
        let output = next.run_with(json!({"crates": 3})).await?;
        let weight = output.to_json().and_then(|weight| weight.as_u64());
        return Ok(CallOutput::json(json!(weight.ok_or("no weight")? + 1)));
    }
    let output = next.run().await?;
    let text = output.as_text().ok_or("no text")?;
    Ok(CallOutput::text(text.to_uppercase()))
}

pub async fn additions() -> Tried {
    let clock = Extension::new("com.example/clock")
        .setting("zones", json!(["UTC"]))
        .method("clock/read", echo)
        .method("clock/set", echo);
    let server = builder()
        .extension(clock)
        .visible_if(|_, one| one.kind != OperationKind::Extension || one.name == "clock/read")
        .build()?;
    let zones = json!({"zone": {"type": "string"}});
    let object = json!({"type": "object", "properties": zones, "required": ["zone"]});
    let tool = DynamicTool::new("echo", "Repeat.", object.clone());
    server.add_structured_tool(tool, object, echo)?;

    let client = Client::connect(Transport::in_process(&server)).await?;
    let zone = json!({"zone": "UTC"});
    assert_eq!(client.request("clock/read", &zone).await?["zone"], "UTC");
    assert!(client.request("clock/set", &zone).await.is_err());
    let echoed: Value = client.call_tool("echo", &zone).output().await?;
    assert_eq!(echoed, zone);
    Ok(())
}

async fn echo(_: Context, input: Value) -> Result<Value, Error> {
    Ok(json!({"zone": input["zone"]}))
}

pub async fn discovery() -> Tried {
    for schemas in [Schemas::Full, Schemas::Strict, Schemas::Gemini] {
        let listing = builder().discovery(Discovery::List).schemas(schemas);
        assert_eq!(connect(listing).await?.list_tools().await?.len(), 14);
    }

    let searching = builder()
        .discovery(Discovery::Search)
        .pin_tools(["unlock"])
        .ranker(only_weigh);
    let client = connect(searching).await?;
    let listed = client.list_tools().await?;
    assert!(listed.iter().any(|tool| tool.name == "unlock"));
    assert!(listed.iter().all(|tool| tool.name != "weigh"));
    let search = client.call_tool("search_tools", json!({"query": "crates"}));
    let found: Value = search.output().await?;
    assert_eq!(found["tools"][0]["name"], "weigh");
    Ok(())
}

pub async fn only_weigh(_: String, tools: Vec<Candidate>) -> Result<Vec<String>, Error> {
    let weighs = |tool: &&Candidate| tool.description().starts_with("Weigh");
    let chosen = tools.iter().filter(weighs);
    Ok(chosen.map(|tool| tool.name().to_owned()).collect())
}
