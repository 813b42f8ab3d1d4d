//! The operations of a server: each one's listing, joined to its checks and its method.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::RwLock;
use serde_json::{Map, Value, json};

use super::call::{Handler, Operation};
use super::listing::Listing;
use crate::base::{Declared, Error, OperationKind, ServerError, Switch};
use crate::protocol::{Feature, MirroredArgument, Revision, TASKS_EXTENSION};
use crate::uri::{Match, Template, normalise};
use crate::value::{Node, Shape, Violations};

/// A schema nests about twice as deep as the values that it describes.
const CATALOG_NESTING: usize = 512;

/// Matching keeps a table as long as the URI for each part of a template.
pub(crate) const MAX_URI_BYTES: usize = 64 * 1024;

pub(crate) type Classify = fn(&Error) -> Option<Declared>;

/// Gives the canonical URI for a template, the shape of its variables and their checked values.
pub(crate) type Topic = fn(&str, &Shape, Node<'_>) -> Result<String, Violations>;

pub(crate) struct Registry {
    pub(crate) info: Node<'static>,
    /// Its name and version, as the JSON that every result carries.
    pub(crate) identity: String,
    pub(crate) instructions: Option<String>,
    pub(crate) tools: RwLock<IndexMap<String, Arc<Tool>, foldhash::fast::RandomState>>,
    pub(crate) resources: IndexMap<String, ResourceEntry>,
    pub(crate) prompts: IndexMap<String, Prompt>,
    /// The design's notifications to the server, and the methods of extensions, by method.
    pub(crate) custom: HashMap<String, (Arc<Operation>, Handler)>,
    /// The settings of each extension, by its identifier.
    pub(crate) extensions: Map<String, Value>,
    /// Name and method.
    pub(crate) outgoing: Vec<(&'static str, &'static str)>,
    pub(crate) forms: HashMap<String, String>,
    pub(crate) classify: Classify,
    /// Whether an edit of the design may add any kind of operation.
    pub(crate) is_reloaded: bool,
    has_tasks: bool,
    #[cfg(feature = "schemars")]
    pub(crate) rust_types: crate::value::RustTypes,
    /// The catalog's description of APIs, until it is read.
    pub(crate) apis: Node<'static>,
    /// The same for its settings.
    pub(crate) config: Node<'static>,
    /// The catalog's skills, until they are read.
    #[cfg(feature = "skills")]
    pub(crate) skills: Node<'static>,
    /// The template of each resource that is listed with other names for its variables.
    designed_uris: Node<'static>,
    /// Catalog entries by list and name, until their operation is added.
    unclaimed: HashMap<(&'static str, String), Node<'static>>,
}

pub(crate) struct Tool {
    pub(crate) operation: Arc<Operation>,
    pub(crate) listing: Listing,
    pub(crate) enabled: Switch,
    pub(crate) read_only: bool,
    /// Whether it is listed where a search stands for the others.
    pub(crate) is_pinned: bool,
    /// Whether it is that search or one of its callers, which no filter hides.
    pub(crate) is_built_in: bool,
    /// Its input schema, if that is published within a subset.
    #[cfg(feature = "subsets")]
    pub(crate) rewritten: Option<Box<crate::value::subset::Rewritten>>,
    pub(crate) handler: Handler,
}

pub(crate) struct ResourceEntry {
    pub(crate) operation: Arc<Operation>,
    /// Its entry in `resources/list`, if it can be read with no variables.
    pub(crate) listing: Option<Listing>,
    pub(crate) template_listing: Option<Listing>,
    pub(crate) enabled: Switch,
    /// The URI or template, as the design spells it.
    pub(crate) uri: String,
    pub(crate) template: Template,
    pub(crate) mime_type: Option<String>,
    pub(crate) handler: Handler,
    pub(crate) list: Option<Handler>,
    pub(crate) topic: Option<Topic>,
    pub(crate) watch: Option<Handler>,
    pub(crate) completers: Vec<(&'static str, Handler)>,
}

pub(crate) struct Prompt {
    pub(crate) operation: Arc<Operation>,
    pub(crate) listing: Listing,
    pub(crate) enabled: Switch,
    pub(crate) handler: Handler,
    pub(crate) completers: Vec<(&'static str, Handler)>,
}

impl Registry {
    pub(crate) fn new(catalog: &'static str) -> Result<Self, ServerError> {
        let mut catalog = Node::parse(catalog.trim_start_matches('\u{feff}'), CATALOG_NESTING)
            .map_err(|error| damaged(format_args!("is not JSON: {error}")))?;
        let info = catalog
            .take("serverInfo")
            .ok_or_else(|| damaged("has no serverInfo"))?;
        let identity = json!({"name": info.text("name"), "version": info.text("version")});

        let mut unclaimed = HashMap::new();
        for list in ["tools", "resources", "resourceTemplates", "prompts"] {
            let Some(Node::Array(entries)) = catalog.take(list) else {
                continue;
            };
            for entry in entries {
                unclaimed.insert(
                    (list, entry.text("name").unwrap_or_default().to_owned()),
                    entry,
                );
            }
        }
        let designed_uris = catalog.take("designedUris").unwrap_or_default();
        let apis = catalog.take("apis").unwrap_or_default();
        let config = catalog.take("config").unwrap_or_default();
        #[cfg(feature = "skills")]
        let skills = catalog.take("skills").unwrap_or_default();
        let forms = catalog.get("forms").into_iter().flat_map(Node::members);
        Ok(Self {
            identity: identity.to_string(),
            info,
            instructions: catalog.text("instructions").map(String::from),
            tools: RwLock::default(),
            resources: IndexMap::new(),
            prompts: IndexMap::new(),
            custom: HashMap::new(),
            extensions: Map::new(),
            outgoing: Vec::new(),
            forms: forms
                .map(|form| (form.key.to_string(), form.value.to_json()))
                .collect(),
            classify: |_| None,
            is_reloaded: false,
            has_tasks: false,
            #[cfg(feature = "schemars")]
            rust_types: Default::default(),
            apis,
            config,
            #[cfg(feature = "skills")]
            skills,
            designed_uris,
            unclaimed,
        })
    }

    /// Where tools can be added later, a client must be ready for them from the start.
    pub(crate) fn may_have_tools(&self) -> bool {
        cfg!(feature = "schema") || !self.tools.read().is_empty()
    }

    pub(crate) fn has_tasks(&self) -> bool {
        cfg!(feature = "tasks") && self.has_tasks
    }

    pub(crate) fn may_have_prompts(&self) -> bool {
        self.is_reloaded || !self.prompts.is_empty()
    }

    pub(crate) fn may_have_resources(&self) -> bool {
        self.is_reloaded || !self.resources.is_empty()
    }

    pub(crate) fn capabilities(&self, revision: Revision) -> Map<String, Value> {
        let resources = || self.resources.values();
        let subscribe = resources().any(|resource| resource.topic.is_some());
        let has_arguments = !self.prompts.is_empty()
            || resources().any(|resource| resource.template_listing.is_some());
        let extensions = if revision.has(Feature::Extensions) {
            "extensions"
        } else {
            "experimental"
        };
        let mut offered_extensions = self.extensions.clone();
        if self.has_tasks() && revision.has(Feature::Extensions) {
            offered_extensions.insert(TASKS_EXTENSION.to_owned(), json!({}));
        }
        let all = [
            ("logging", true, json!({})),
            ("tools", self.may_have_tools(), json!({"listChanged": true})),
            (
                "prompts",
                self.may_have_prompts(),
                json!({"listChanged": true}),
            ),
            (
                "resources",
                self.may_have_resources(),
                json!({"listChanged": true, "subscribe": subscribe}),
            ),
            (
                "completions",
                has_arguments && revision.has(Feature::Completions),
                json!({}),
            ),
            (
                extensions,
                !offered_extensions.is_empty(),
                offered_extensions.into(),
            ),
        ];
        let offered = all.into_iter().filter(|(_, is_offered, _)| *is_offered);
        offered
            .map(|(name, _, settings)| (name.to_owned(), settings))
            .collect()
    }

    /// A notification to the server, or an extension's method.
    pub(crate) fn custom(
        &self,
        method: &str,
        kind: OperationKind,
    ) -> Option<&(Arc<Operation>, Handler)> {
        self.custom
            .get(method)
            .filter(|(operation, _)| operation.access.kind == kind)
    }

    /// By its name, or by an alias.
    pub(crate) fn tool(&self, name: &str) -> Option<Arc<Tool>> {
        let tools = self.tools.read();
        let renamed = || tools.values().find(|tool| tool.operation.answers_to(name));
        tools.get(name).or_else(renamed).cloned()
    }

    /// Finds the resource that a URI means. Hidden ones take part, so that hiding one never hands
    /// its URIs to a broader template.
    pub(crate) fn resource_at<'r, T>(
        &'r self,
        uri: &str,
        then: impl FnOnce(&'r ResourceEntry, Match<'_>) -> T,
    ) -> Option<T> {
        let normal = normalise(Some(uri).filter(|uri| uri.len() <= MAX_URI_BYTES)?);
        let matches = self
            .resources
            .values()
            .rev()
            .filter_map(|resource| Some((resource, resource.template.matches(&normal)?)));
        let best = matches.max_by_key(|(resource, _)| {
            (
                resource.template.specificity(),
                resource.template_listing.is_none(),
            )
        });
        best.map(|(resource, found)| then(resource, found))
    }

    pub(crate) fn add_tool(
        &mut self,
        operation: Operation,
        handler: Handler,
    ) -> Result<(), ServerError> {
        let listing = self
            .claim("tools", &operation)
            .ok_or_else(|| unlisted(operation.name()))?;
        #[cfg(feature = "schemars")]
        let (operation, listing) = {
            let (mut operation, mut listing) = (operation, listing);
            operation.wraps_output |= self
                .rust_types
                .fill_tool(&mut listing.node)
                .map_err(ServerError::new)?;
            (operation, listing)
        };
        self.has_tasks |= operation.task.is_some();
        let name = operation.name().to_string();
        self.tools
            .get_mut()
            .insert(name, Arc::new(Tool::new(operation, listing, handler)));
        Ok(())
    }

    pub(crate) fn add_resource(
        &mut self,
        operation: Operation,
        handler: Handler,
    ) -> Result<(), ServerError> {
        let listing = self.claim("resources", &operation);
        let template_listing = self.claim("resourceTemplates", &operation);
        let entry = template_listing.as_ref().or(listing.as_ref());
        let entry = &entry.ok_or_else(|| unlisted(operation.name()))?.node;
        let listed = entry
            .text("uriTemplate")
            .or(entry.text("uri"))
            .unwrap_or_default();
        let uri = self
            .designed_uris
            .text(operation.name())
            .unwrap_or(listed)
            .to_owned();
        let resource = ResourceEntry {
            template: Template::parse(&uri).listed_as(listed),
            mime_type: entry.text("mimeType").map(String::from),
            enabled: Switch::default(),
            list: None,
            topic: None,
            watch: None,
            completers: Vec::new(),
            operation: operation.of_kind(OperationKind::Resource),
            listing,
            template_listing,
            uri,
            handler,
        };
        self.resources
            .insert(resource.operation.name().to_string(), resource);
        Ok(())
    }

    pub(crate) fn add_prompt(
        &mut self,
        operation: Operation,
        handler: Handler,
    ) -> Result<(), ServerError> {
        let listing = self
            .claim("prompts", &operation)
            .ok_or_else(|| unlisted(operation.name()))?;
        let prompt = Prompt {
            operation: operation.of_kind(OperationKind::Prompt),
            listing,
            enabled: Switch::default(),
            handler,
            completers: Vec::new(),
        };
        self.prompts
            .insert(prompt.operation.name().to_string(), prompt);
        Ok(())
    }

    pub(crate) fn resource_mut(&mut self, name: &str) -> Result<&mut ResourceEntry, ServerError> {
        self.resources.get_mut(name).ok_or_else(|| unlisted(name))
    }

    pub(crate) fn prompt_mut(&mut self, name: &str) -> Result<&mut Prompt, ServerError> {
        self.prompts.get_mut(name).ok_or_else(|| unlisted(name))
    }

    fn claim(&mut self, list: &'static str, operation: &Operation) -> Option<Listing> {
        self.unclaimed
            .remove(&(list, operation.name().to_string()))
            .map(Listing::new)
    }
}

impl ResourceEntry {
    /// Whether a completion's reference means this resource.
    pub(crate) fn has_template(&self, template: &str) -> bool {
        let listing = self.template_listing.as_ref();
        self.uri == template
            || listing.and_then(|one| one.node.text("uriTemplate")) == Some(template)
    }
}

impl Tool {
    pub(crate) fn new(mut operation: Operation, listing: Listing, handler: Handler) -> Self {
        let hint = listing
            .node
            .get("annotations")
            .and_then(|hints| hints.get("readOnlyHint"));
        let schema = listing.node.get("inputSchema");
        operation.mirrored = schema.map(MirroredArgument::find_all).unwrap_or_default();
        Self {
            read_only: matches!(hint, Some(Node::Bool(true))),
            is_pinned: false,
            is_built_in: false,
            #[cfg(feature = "subsets")]
            rewritten: None,
            enabled: Switch::default(),
            operation: Arc::new(operation),
            listing,
            handler,
        }
    }

    /// Whether a call that was interrupted can do no harm by running again.
    pub(crate) fn may_run_again(&self) -> bool {
        let hints = self.listing.node.get("annotations");
        let hint = hints.and_then(|hints| hints.get("idempotentHint"));
        self.read_only || matches!(hint, Some(Node::Bool(true)))
    }
}

fn unlisted(name: &str) -> ServerError {
    damaged(format_args!("does not list {name:?}"))
}

pub(crate) fn damaged(fault: impl std::fmt::Display) -> ServerError {
    ServerError::new(format!(
        "the generated catalog.json {fault}; regenerate it with `mcp-gen design.yaml`"
    ))
}
