//! What a caller may see and use. Every list, call, read, subscription and suggestion asks here.

use super::Server;
use super::call::Operation;
use super::fault::Fault;
use super::registry::{Prompt, Registry, ResourceEntry, Tool};
use crate::base::{Access, Caller, ServerError};
use crate::uri::UriFilter;
use crate::value::Node;

/// What the operator exposes, to anyone.
#[derive(Default)]
pub(crate) struct Exposure {
    pub(crate) read_only: bool,
    pub(crate) tools: Option<Vec<String>>,
    pub(crate) tags: Option<Vec<String>>,
    pub(crate) uris: UriFilter,
}

impl Exposure {
    /// A misspelt name would otherwise hide a tool in silence.
    pub(crate) fn check(&self, registry: &Registry) -> Result<(), ServerError> {
        let templates = registry.resources.values().map(|resource| &*resource.uri);
        self.uris
            .check(templates, |uri| {
                registry.resource_at(uri, |_, _| ()).is_some()
            })
            .map_err(ServerError::new)?;
        let tools = registry.tools.read();
        let mut allowed = self.tools.iter().flatten();
        let is_known = |name: &str| {
            tools.contains_key(name) || tools.values().any(|tool| tool.operation.answers_to(name))
        };
        if let Some(name) = allowed.find(|name| !is_known(name)) {
            let known: Vec<_> = tools.keys().map(String::as_str).collect();
            return Err(ServerError::new(format!(
                "there is no tool {name:?} to allow; the tools are: {}",
                known.join(", ")
            )));
        }
        let tags = tools.values().flat_map(|tool| &tool.operation.access.tags);
        let is_used = |tag: &String| tags.clone().any(|used| used == tag);
        match self.tags.iter().flatten().find(|tag| !is_used(tag)) {
            Some(tag) => Err(ServerError::new(format!("no tool has the tag {tag:?}"))),
            None => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn shows(&self, tool: &Tool) -> bool {
        let tags = &tool.operation.access.tags;
        let is_named = self
            .tools
            .iter()
            .flatten()
            .any(|one| tool.operation.answers_to(one));
        let is_tagged = self.tags.iter().flatten().any(|tag| tags.contains(tag));
        let is_allowed = is_named || is_tagged || self.tools.is_none() && self.tags.is_none();
        is_allowed && (tool.read_only || !self.read_only)
    }
}

/// The server as one caller sees it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) server: &'a Server,
    pub(crate) caller: &'a Caller,
}

impl Server {
    pub(crate) fn view<'a>(&'a self, caller: &'a Caller) -> View<'a> {
        View {
            server: self,
            caller,
        }
    }
}

impl View<'_> {
    #[inline]
    pub(crate) fn shows_tool(self, tool: &Tool) -> bool {
        tool.enabled.is_on()
            && (tool.is_built_in
                || self.server.settings().exposure.shows(tool)
                    && self.hooks_show(&tool.operation.access))
    }

    #[inline]
    pub(crate) fn lists_tool(self, tool: &Tool) -> bool {
        (tool.is_pinned || self.server.settings().lists_all_tools) && self.shows_tool(tool)
    }

    pub(crate) fn shows_prompt(self, prompt: &Prompt) -> bool {
        prompt.enabled.is_on() && self.hooks_show(&prompt.operation.access)
    }

    pub(crate) fn shows_resource(self, resource: &ResourceEntry) -> bool {
        let uris = &self.server.settings().exposure.uris;
        resource.enabled.is_on()
            && (!uris.is_set() || uris.may_permit(&resource.uri))
            && self.hooks_show(&resource.operation.access)
    }

    /// The URI is also spelled out again from its checked `variables`: `7.0` reads ticket 7 too.
    pub(crate) fn shows_instance(
        self,
        resource: &ResourceEntry,
        uri: &str,
        variables: Option<&Node<'_>>,
    ) -> bool {
        let uris = &self.server.settings().exposure.uris;
        let is_permitted =
            |variables: &Node<'_>| uris.permits(&resource.template.expand(variables));
        self.shows_resource(resource)
            && (!uris.is_set() || uris.permits(uri) && variables.is_none_or(is_permitted))
    }

    pub(crate) fn permits_uri(self, uri: &str) -> bool {
        self.server.settings().exposure.uris.permits(uri)
    }

    /// Whether a completion may name these variables, of which some may be missing yet.
    pub(crate) fn may_suggest(self, resource: &ResourceEntry, variables: &Node<'_>) -> bool {
        let uris = &self.server.settings().exposure.uris;
        let uri = resource.template.expand(variables);
        let is_whole = resource.template.matches(&uri).is_some();
        if is_whole {
            uris.permits(&uri)
        } else {
            !uris.denies(&uri)
        }
    }

    pub(crate) fn differs_by_caller(self) -> bool {
        !self.server.settings().hooks.visibility.is_empty()
    }

    /// Whether some callers may be refused this resource, so that no shared cache may hold it.
    pub(crate) fn is_guarded(self, resource: &Operation) -> bool {
        self.is_restricted(&resource.access) || self.server.settings().guards(resource.name())
    }

    #[inline]
    pub(crate) fn hooks_show(self, access: &Access) -> bool {
        let mut hooks = self.server.settings().hooks.visibility.iter();
        hooks.all(|hook| hook(self.caller, &access.info()))
    }

    /// An operation stays listed for a caller that lacks its scopes, so that it can ask for them.
    pub(crate) fn has_scopes(self, access: &Access) -> bool {
        let mut scopes = access.scopes.iter();
        scopes.all(|scope| self.caller.has_scope(scope))
    }

    pub(crate) fn require_scopes(self, operation: &Operation) -> Result<(), Fault> {
        match self.has_scopes(&operation.access) {
            true => Ok(()),
            false => Err(Fault::Scopes(operation.access.scopes.clone())),
        }
    }

    /// Whether the caller may hear what this operation sends.
    pub(crate) fn may_hear(self, access: &Access) -> bool {
        self.hooks_show(access) && self.has_scopes(access)
    }

    /// Whether any caller could be refused this operation.
    pub(crate) fn is_restricted(self, access: &Access) -> bool {
        self.differs_by_caller() || !access.scopes.is_empty()
    }
}
