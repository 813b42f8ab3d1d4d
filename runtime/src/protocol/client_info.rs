//! What a client says of itself.

use serde_json::{Value, json};

use super::meta;
use crate::value::Node;

/// Names are for display, and a session keeps them for long.
const MAX_NAME_CHARS: usize = 256;

/// A client's name, version and capabilities. The client reports them itself, so they prove nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClientInfo {
    name: Option<Box<str>>,
    version: Option<Box<str>>,
    /// JSON text, which keeps an idle session small.
    capabilities: Box<str>,
}

impl ClientInfo {
    pub(crate) fn new(info: Option<&Node<'_>>, capabilities: Option<&Node<'_>>) -> Self {
        let text = |key| Some(info?.text(key)?.chars().take(MAX_NAME_CHARS).collect());
        let capabilities = capabilities.map(Node::to_json).unwrap_or_default();
        Self {
            name: text("name"),
            version: text("version"),
            // A copy: shrinking in place would leave a gap too small to use.
            capabilities: capabilities.as_str().into(),
        }
    }

    pub(crate) fn from_meta(meta: Option<&Node<'_>>) -> Self {
        let entry = |key| meta?.get(key);
        Self::new(entry(meta::CLIENT_INFO), entry(meta::CLIENT_CAPABILITIES))
    }

    /// The client program's name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The client program's version.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// The capabilities that it declared, as MCP's `ClientCapabilities` object.
    pub fn capabilities(&self) -> Value {
        serde_json::from_str(&self.capabilities).unwrap_or_else(|_| json!({}))
    }

    /// Whether it can show its user a form: see [`Context::elicit`](crate::Context::elicit).
    pub fn can_elicit(&self) -> bool {
        // A client that names no mode has forms.
        let capabilities = self.capabilities();
        let modes = capabilities["elicitation"].as_object();
        modes.is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"))
    }

    /// Whether it can open a link for its user: see `Context::elicit_url`, of the feature `links`.
    pub fn can_elicit_url(&self) -> bool {
        self.capabilities()["elicitation"]["url"].is_object()
    }

    /// Whether it can run its model: see [`Context::sample`](crate::Context::sample).
    pub fn can_sample(&self) -> bool {
        self.capabilities()["sampling"].is_object()
    }

    /// Whether it can name its roots: see [`Context::roots`](crate::Context::roots).
    pub fn can_list_roots(&self) -> bool {
        self.capabilities()["roots"].is_object()
    }
}
