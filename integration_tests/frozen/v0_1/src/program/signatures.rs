//! What would take over the process or wait for another party, and so only has to compile.

use std::process::ExitCode;

use mcp_gen_runtime::client::{Client, ClientError, Hub, Transport};
use mcp_gen_runtime::http::Extensions;
use mcp_gen_runtime::serde_json::{Map, Value, json};
use mcp_gen_runtime::{Claims, Context, Elicited, Rate, Server, ServerError};

use super::{Tried, builder};

async fn run() -> ExitCode {
    builder().rate_limit(Rate::per_minute(60)).run_async().await
}

async fn serve(server: &Server) -> Result<(), ServerError> {
    server.serve_stdio().await?;
    server.serve_stdio_until(async {}).await
}

async fn method(ctx: &Context) -> Tried {
    let _: Option<&Map<String, Value>> = ctx.caller().data::<Claims>().map(Claims::as_map);
    let _: Option<&Extensions> = ctx.extensions();
    let _: Value = ctx.client().capabilities();
    ctx.release_connection();
    let schema = json!({"type": "object", "properties": {}});
    let answer: Elicited<_> = ctx.elicit_with_schema("sure", "Sure?", &schema).await?;
    let _: Option<Map<String, Value>> = answer.accepted();
    Ok(())
}

async fn wait(transport: Transport, hub: &Hub) -> Tried {
    let declaring = Client::builder().capabilities(json!({"roots": {}}));
    let _: ClientError = declaring.connect(transport).await?.closed().await;
    tokio::spawn(hub.changed()).await?;
    Ok(())
}
