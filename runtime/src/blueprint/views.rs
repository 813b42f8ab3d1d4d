//! MCP Apps: the HTML that a host shows with a tool's result.

use serde_json::{Value, json};

use super::Blueprint;
use super::messages::Body;
use crate::protocol::{Content, Feature, ResourceContents};
use crate::server::{Handler, Operation, Output};
use crate::value::Node;

const EXTENSION: &str = "io.modelcontextprotocol/ui";

impl<S: Send + Sync + 'static> Blueprint<S> {
    /// Adds the `ui://` resource of a tool.
    pub fn view(&mut self, operation: Operation, body: Body) {
        let name = operation.name().to_owned();
        self.static_resource(operation, body);
        self.change(|registry| {
            registry.extensions.insert(EXTENSION.to_owned(), json!({}));
            let view = registry.resource_mut(&name)?;
            let meta = view.listing.as_ref().and_then(|it| it.node.get("_meta"));
            if let (Body::Text(html), Some(Value::Object(meta))) = (body, meta.map(Node::to_value))
            {
                // Hosts take the content security policy from the contents, and not from the list.
                view.handler = Handler::untyped(move |context, _| {
                    let mut contents = ResourceContents::text("", html);
                    contents.meta = context.revision().has(Feature::Meta).then(|| meta.clone());
                    let output = Output::Content(vec![Content::embedded(contents)]);
                    Ok(Box::pin(std::future::ready(Ok(output))))
                });
            }
            Ok(())
        });
    }
}
