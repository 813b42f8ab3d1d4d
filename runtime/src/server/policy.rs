//! What a caller may see and use. Every list, call, read, subscription and suggestion asks here.

use super::registry::{Prompt, Registry, Resource, Tool};
use super::{Fault, Server};
use crate::blueprint::Operation;
use crate::{Caller, ServerError};

/// What the operator exposes, to anyone.
#[derive(Default)]
pub(crate) struct Exposure {
    pub(crate) read_only: bool,
    pub(crate) tools: Option<Vec<String>>,
    pub(crate) tags: Option<Vec<String>>,
}

impl Exposure {
    /// A misspelt name would otherwise hide a tool in silence.
    pub(super) fn check(&self, registry: &Registry) -> Result<(), ServerError> {
        let tools = registry.tools.read();
        if let Some(name) = self
            .tools
            .iter()
            .flatten()
            .find(|name| !tools.contains_key(*name))
        {
            let known: Vec<_> = tools.keys().map(String::as_str).collect();
            return Err(ServerError::new(format!(
                "there is no tool {name:?} to allow; the tools are: {}",
                known.join(", ")
            )));
        }
        let is_used = |tag: &String| tools.values().any(|tool| tool.operation.tags.contains(tag));
        match self.tags.iter().flatten().find(|tag| !is_used(tag)) {
            Some(tag) => Err(ServerError::new(format!("no tool has the tag {tag:?}"))),
            None => Ok(()),
        }
    }

    fn shows(&self, tool: &Tool) -> bool {
        let is_named = self
            .tools
            .iter()
            .flatten()
            .any(|name| *name == tool.operation.name);
        let is_tagged = self
            .tags
            .iter()
            .flatten()
            .any(|tag| tool.operation.tags.contains(tag));
        let is_allowed = is_named || is_tagged || self.tools.is_none() && self.tags.is_none();
        is_allowed && (tool.read_only || !self.read_only)
    }
}

/// The server as one caller sees it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) server: &'a Server,
    pub(super) caller: &'a Caller,
}

impl View<'_> {
    pub(super) fn shows_tool(self, tool: &Tool) -> bool {
        tool.enabled.is_on() && self.server.settings().exposure.shows(tool)
    }

    pub(super) fn shows_prompt(self, prompt: &Prompt) -> bool {
        prompt.enabled.is_on()
    }

    pub(super) fn shows_resource(self, resource: &Resource) -> bool {
        resource.enabled.is_on()
    }

    /// An operation stays listed for a caller that lacks its scopes, so that it can ask for them.
    pub(super) fn has_scopes(self, operation: &Operation) -> bool {
        operation
            .scopes
            .iter()
            .all(|scope| self.caller.has_scope(scope))
    }

    pub(super) fn require_scopes(self, operation: &Operation) -> Result<(), Fault> {
        if self.has_scopes(operation) {
            Ok(())
        } else {
            Err(Fault::Scopes(operation.scopes.clone()))
        }
    }
}

impl<'a> super::request::Request<'a> {
    pub(super) fn view(&self) -> View<'a> {
        View {
            server: self.server,
            caller: &self.origin.caller,
        }
    }
}
