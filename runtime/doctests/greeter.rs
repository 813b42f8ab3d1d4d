// What the examples in the documentation run against: in short, the code generated from the design
// in the crate's front page, and a way to call it.

use mcp_gen_runtime::__private::{Blueprint, Field, Operation, Rule, Shape};
use mcp_gen_runtime::serde_json::{self, Value, json};
use mcp_gen_runtime::{Builder, Context, Error, Server};

const CATALOG: &str = r#"{
    "serverInfo": {"name": "greeter", "version": "1.0.0"},
    "tools": [{
        "name": "greet",
        "description": "Greet someone by name.",
        "inputSchema": {
            "type": "object",
            "properties": {"name": {"type": "string", "minLength": 1}},
            "required": ["name"],
            "additionalProperties": false
        }
    }]
}"#;

static GREET_INPUT: Shape = Shape::object(&[Field::required(
    "name",
    Shape::STRING.rules(&[Rule::MinLength(1)]),
)]);

#[derive(serde::Deserialize)]
pub struct GreetInput {
    pub name: String,
}

pub trait Service: Send + Sync + 'static {
    fn greet(
        &self,
        ctx: &Context,
        input: GreetInput,
    ) -> impl Future<Output = Result<String, Error>> + Send;
}

pub fn server(service: impl Service) -> Builder {
    let mut mcp = Blueprint::new(CATALOG, service);
    mcp.tool(
        Operation::new("greet").input(&GREET_INPUT),
        |service, ctx, input| async move { Service::greet(&*service, &ctx, input).await },
    );
    mcp.into_builder().http_path("/mcp")
}

pub struct Greeter;

impl Service for Greeter {
    async fn greet(&self, _: &Context, input: GreetInput) -> Result<String, Error> {
        Ok(format!("Hello, {}!", input.name))
    }
}

/// Calls a tool with `{"name": name}`, and gives the text of its result or of its error.
pub fn call(server: &Server, tool: &str, name: &str) -> String {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"name": tool, "arguments": {"name": name}, "_meta": meta});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let (input, mut output) = (format!("{request}\n"), Vec::new());
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    runtime
        .block_on(server.serve_pipe(input.as_bytes(), &mut output))
        .unwrap();
    let reply: Value = serde_json::from_slice(&output).unwrap();
    let text = reply.pointer("/result/content/0/text");
    let text = text.or(reply.pointer("/error/message")).unwrap();
    text.as_str().unwrap().to_owned()
}
