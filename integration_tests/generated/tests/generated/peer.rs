//! A client, joined to a generated server in this process.

use mcp_gen_runtime::client::{Client, ClientBuilder, ClientError, Transport};
use mcp_gen_runtime::{Builder, RpcError, Server};
use serde_json::{Value, json};

pub(crate) struct Peer {
    pub(crate) server: Server,
    pub(crate) client: Client,
    pub(crate) catalog: Value,
}

impl Peer {
    pub(crate) async fn new(server: Builder) -> Self {
        Self::with(server, Client::builder()).await
    }

    pub(crate) async fn with(server: Builder, client: ClientBuilder) -> Self {
        let server = server.build().unwrap();
        let client = client
            .connect(Transport::in_process(&server))
            .await
            .unwrap();
        Self {
            catalog: serde_json::from_str(&server.catalog()).unwrap(),
            server,
            client,
        }
    }

    /// A tool's entry in the catalog.
    pub(crate) fn tool(&self, name: &str) -> &Value {
        let mut tools = self.catalog["tools"].as_array().unwrap().iter();
        tools.find(|tool| tool["name"] == name).unwrap()
    }

    pub(crate) async fn request(&self, method: &str, params: Value) -> Result<Value, RpcError> {
        match self.client.request(method, params).await {
            Ok(result) => Ok(result),
            Err(ClientError::Rpc(error)) => Err(error),
            Err(other) => panic!("{other}"),
        }
    }

    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Result<Value, RpcError> {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
            .await
    }

    /// The structured result, which must fit the tool's `outputSchema`.
    pub(crate) async fn output(&self, tool: &str, arguments: Value) -> Value {
        let output = self.call(tool, arguments).await.unwrap()["structuredContent"].take();
        jsonschema::validate(&self.tool(tool)["outputSchema"], &output).unwrap();
        output
    }

    pub(crate) async fn text(&self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments).await.unwrap();
        assert_ne!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    /// The text of an `isError` result.
    pub(crate) async fn failure(&self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments).await.unwrap();
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    /// Each violation as `path rule`, sorted.
    pub(crate) async fn violations(&self, tool: &str, arguments: Value) -> Vec<String> {
        let error = self.call(tool, arguments).await.unwrap_err();
        assert_eq!(error.code, RpcError::INVALID_PARAMS, "{error}");
        let data = error.data.unwrap();
        let text = |one: &Value| {
            format!(
                "{} {}",
                one["path"].as_str().unwrap(),
                one["rule"].as_str().unwrap()
            )
        };
        let mut violations: Vec<_> = data["violations"]
            .as_array()
            .unwrap()
            .iter()
            .map(text)
            .collect();
        violations.sort();
        violations
    }
}
