//! The parts of `tools/call` that depend on how the tool is listed.

use serde_json::Value;

use super::connection::Request;
use super::rounds::Watcher;
use super::{Client, ClientError};
use crate::protocol::{Feature, ResultType, RpcError};

impl Client {
    /// Lists the tools first where some of their arguments must also travel as headers.
    pub(super) async fn send_tool_call(
        &self,
        tool: &str,
        request: &mut Request,
        watchers: &mut [Watcher],
    ) -> Result<Value, ClientError> {
        if !self.connection.settings.tool_filter.allows(tool) {
            let reason = format!("the server's settings leave out the tool {tool:?}");
            return Err(ClientError::Invalid(reason));
        }
        if self.invites_tasks() {
            self.declare_tasks(request);
        }
        let mirrored = self.connection.mirrors_arguments();
        if mirrored && self.connection.mirrors.lock().is_none() {
            // If listing fails, the call itself will say what is wrong, or may even work.
            self.list_tools().await.ok();
        }
        match self.send(request, watchers).await {
            // The tool has changed, and the server has not run it.
            Err(ClientError::Rpc(error)) if mirrored && error.code == RpcError::HEADER_MISMATCH => {
                self.list_tools().await?;
                self.send(request, watchers).await
            }
            result => result,
        }
    }

    /// Gives `result` back if it fits the tool's `outputSchema`.
    #[cfg(feature = "schema")]
    pub(super) async fn check_output(
        &self,
        tool: &str,
        result: Value,
    ) -> Result<Value, ClientError> {
        const LISTING_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(5);

        let output = result.get("structuredContent");
        let is_owed = self.revision.has(Feature::StructuredContent);
        let is_complete = ResultType::of(&result) == Some(ResultType::Complete);
        if !is_complete || result["isError"] == true || (output.is_none() && !is_owed) {
            return Ok(result);
        }
        let schemas = &self.connection.output_schemas;
        let known = schemas.lock().get(tool).cloned();
        let needs_listing = match known {
            // The tool may have changed since it was listed.
            Some(schema) => schema.violation(output).is_some(),
            None => is_owed && output.is_some_and(|output| !output.is_null()),
        };
        if !needs_listing {
            return Ok(result);
        }
        // The tool has run, so a list that fails must not cost its result.
        let _ = tokio::time::timeout(LISTING_TIMEOUT, self.list_tools()).await;
        let schema = schemas.lock().entry(tool.into()).or_default().clone();
        match schema.violation(output) {
            None => Ok(result),
            Some(violation) => Err(ClientError::InvalidOutput {
                reason: format!("the result of {tool:?} {violation}"),
                result: super::ToolResult::decode(result)?,
            }),
        }
    }
}
