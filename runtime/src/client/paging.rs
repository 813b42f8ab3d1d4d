//! Lists, followed through all their pages.

use std::collections::{HashMap, HashSet};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::link::HeaderChanges;
use super::mirror::Mirrors;
use super::results::typed;
use super::{Client, ClientError, Prompt, Resource, ResourceTemplate, Tool, lock};

/// Stops a server that makes up new cursors for ever.
const MAX_PAGES: usize = 100_000;

impl Client {
    /// Every tool. Over Streamable HTTP, one with an invalid `x-mcp-header` is left out, as MCP requires.
    ///
    /// # Errors
    ///
    /// If a request fails, a page is malformed, or the pages would never end.
    pub async fn list_tools(&self) -> Result<Vec<Tool>, ClientError> {
        self.list_tools_with(&HeaderChanges::new()).await
    }

    /// Every resource that the server lists.
    ///
    /// # Errors
    ///
    /// As [`list_tools`](Self::list_tools).
    pub async fn list_resources(&self) -> Result<Vec<Resource>, ClientError> {
        self.list("resources/list", "resources", &HeaderChanges::new())
            .await
    }

    /// Every resource template.
    ///
    /// # Errors
    ///
    /// As [`list_tools`](Self::list_tools).
    pub async fn list_resource_templates(&self) -> Result<Vec<ResourceTemplate>, ClientError> {
        self.list(
            "resources/templates/list",
            "resourceTemplates",
            &HeaderChanges::new(),
        )
        .await
    }

    /// Every prompt.
    ///
    /// # Errors
    ///
    /// As [`list_tools`](Self::list_tools).
    pub async fn list_prompts(&self) -> Result<Vec<Prompt>, ClientError> {
        self.list("prompts/list", "prompts", &HeaderChanges::new())
            .await
    }

    pub(super) async fn list_tools_with(
        &self,
        headers: &HeaderChanges,
    ) -> Result<Vec<Tool>, ClientError> {
        let mut tools: Vec<Tool> = self.list("tools/list", "tools", headers).await?;
        if self.connection.mirrors_arguments() {
            let mut known = HashMap::new();
            tools.retain(|tool| match Mirrors::of(&tool.input_schema) {
                Ok(mirrors) => {
                    known.insert(tool.name.clone(), mirrors);
                    true
                }
                Err(reason) => {
                    tracing::warn!(tool = ?tool.name, "left out a tool: {reason}");
                    false
                }
            });
            *lock(&self.connection.mirrors) = Some(known);
        }
        Ok(tools)
    }

    async fn list<T: DeserializeOwned>(
        &self,
        method: &str,
        key: &str,
        headers: &HeaderChanges,
    ) -> Result<Vec<T>, ClientError> {
        let mut entries = Vec::new();
        let mut seen = HashSet::new();
        let mut params = Value::Null;
        while seen.len() < MAX_PAGES {
            let page = self
                .request(method, params)
                .changing_headers(headers)
                .await?;
            entries.extend(typed::<Vec<T>>(
                &format!("the `{key}` of {method}"),
                &page[key],
            )?);
            // An empty cursor is a cursor like any other.
            let Some(cursor) = page["nextCursor"].as_str() else {
                return Ok(entries);
            };
            if !seen.insert(cursor.to_owned()) {
                return Err(ClientError::Protocol(format!(
                    "{method} gave the cursor {cursor:?} twice, so it would never end"
                )));
            }
            params = json!({"cursor": cursor});
        }
        Err(ClientError::Protocol(format!(
            "{method} has more than {MAX_PAGES} pages"
        )))
    }
}
