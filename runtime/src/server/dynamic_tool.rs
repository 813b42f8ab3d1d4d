//! Tools that are added while the server runs.

use std::sync::Arc;
use std::time::Duration;

use futures_util::TryFutureExt;
use mcp_gen_values::validator::make_patterns_portable;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Server;
use super::call::{Context, Handler, Json, Operation};
use super::listing::Listing;
use super::registry::Tool;
use crate::base::{Error, ServerError};
use crate::protocol::{Content, NotificationMethod};
use crate::value::{Foreign, Shape, spell_out_boolean_properties};

/// The description of a tool for [`Server::add_tool`].
///
/// ```
/// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
/// # use generated::Greeter;
/// use mcp_gen_runtime::{Content, DynamicTool};
/// use serde_json::{Value, json};
///
/// let server = generated::server(Greeter).build()?;
/// let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}});
/// let tool = DynamicTool::new("part", "Say goodbye.", schema).read_only(true);
/// server.add_tool(tool, async |_ctx, input: Value| {
///     let name = input["name"].as_str().unwrap_or("friend");
///     Ok(vec![Content::text(format!("Goodbye, {name}!"))])
/// })?;
/// # assert_eq!(generated::call(&server, "part", "Ada"), "Goodbye, Ada!");
/// # Ok::<(), mcp_gen_runtime::ServerError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct DynamicTool {
    name: String,
    description: String,
    input_schema: Value,
    read_only: bool,
    scopes: Vec<String>,
    tags: Vec<String>,
    timeout: Option<Duration>,
}

impl DynamicTool {
    /// A tool whose arguments are checked against `input_schema`, a JSON Schema of an object.
    pub fn new(
        name: impl Into<String>,
        description: impl Into<String>,
        input_schema: Value,
    ) -> Self {
        let (name, description) = (name.into(), description.into());
        Self {
            name,
            description,
            input_schema,
            read_only: false,
            scopes: Vec::new(),
            tags: Vec::new(),
            timeout: None,
        }
    }

    /// Like a design's `readOnly`.
    pub fn read_only(self, read_only: bool) -> Self {
        Self { read_only, ..self }
    }

    /// Like a design's `scopes`.
    pub fn scopes(self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            scopes: scopes.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// Like a design's `tags`.
    pub fn tags(self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            tags: tags.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// Like a design's `timeout`.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self {
            timeout: Some(timeout),
            ..self
        }
    }
}

impl Server {
    /// Adds a tool, and tells clients that the list changed. `method` takes the arguments as any
    /// serde type, such as a [`Value`].
    ///
    /// # Errors
    ///
    /// If the name is taken, or the schema is not valid or not of `"type": "object"`.
    pub fn add_tool<I, F>(
        &self,
        tool: DynamicTool,
        method: impl Fn(Context, I) -> F + Send + Sync + 'static,
    ) -> Result<(), ServerError>
    where
        I: DeserializeOwned + Send + 'static,
        F: Future<Output = Result<Vec<Content>, Error>> + Send + 'static,
    {
        self.insert_tool(tool, None, Handler::new(method))
    }

    /// As [`add_tool`](Self::add_tool), for a tool whose result is structured. `output_schema` is
    /// published, and a result that breaks it is an internal error.
    ///
    /// # Errors
    ///
    /// If the name is taken, or either schema is not valid or not of `"type": "object"`.
    pub fn add_structured_tool<I, O, F>(
        &self,
        tool: DynamicTool,
        output_schema: Value,
        method: impl Fn(Context, I) -> F + Send + Sync + 'static,
    ) -> Result<(), ServerError>
    where
        I: DeserializeOwned + Send + 'static,
        O: Serialize + 'static,
        F: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let handler = Handler::new(move |context, input| method(context, input).map_ok(Json));
        self.insert_tool(tool, Some(output_schema), handler)
    }

    /// Removes a tool, and tells clients that the list changed. Calls in flight finish.
    ///
    /// # Errors
    ///
    /// If there is no such tool.
    pub fn remove_tool(&self, name: &str) -> Result<(), ServerError> {
        let removed = self.registry().tools.write().shift_remove(name);
        removed
            .ok_or_else(|| ServerError::new(format!("{name:?} is not among the server's tools")))?;
        self.broadcaster()
            .list_changed(NotificationMethod::ToolsChanged);
        Ok(())
    }

    fn insert_tool(
        &self,
        tool: DynamicTool,
        output_schema: Option<Value>,
        handler: Handler,
    ) -> Result<(), ServerError> {
        let name = tool.name;
        let refuse =
            |cause: &str| ServerError::new(format!("cannot add the tool {name:?}: {cause}"));
        if name.is_empty() {
            return Err(refuse("its name is empty"));
        }
        let mut listing = json!({"name": name, "description": tool.description});
        if tool.read_only {
            listing["annotations"] = json!({"readOnlyHint": true});
        }
        let mut publish = |key: &str, noun: &str, schema: Value| {
            listing[key] = schema;
            compile(&mut listing[key]).map_err(|cause| refuse(&format!("its {noun} {cause}")))
        };
        let mut operation = Operation::new(name.clone()).input(&Shape::ANY);
        operation.input_schema = Some(publish("inputSchema", "schema", tool.input_schema)?);
        operation.output_schema = output_schema
            .map(|schema| publish("outputSchema", "output schema", schema))
            .transpose()?;
        (operation.access.scopes, operation.access.tags) = (tool.scopes, tool.tags);
        operation.timeout = tool.timeout;
        let tool = Tool::new(operation, Listing::new(listing.into()), handler);
        #[cfg(feature = "subsets")]
        let tool = {
            let mut tool = tool;
            tool.publish_within(self.settings().subset);
            tool
        };
        match self.registry().tools.write().entry(name.clone()) {
            indexmap::map::Entry::Occupied(_) => return Err(refuse("the name is taken")),
            indexmap::map::Entry::Vacant(place) => place.insert(Arc::new(tool)),
        };
        self.broadcaster()
            .list_changed(NotificationMethod::ToolsChanged);
        Ok(())
    }
}

/// Respells a schema so that every host takes it, and compiles it.
fn compile(schema: &mut Value) -> Result<Box<Foreign>, String> {
    let is_object = schema["type"] == "object";
    let root = schema.as_object_mut().filter(|_| is_object);
    let root = root.ok_or(r#"must have "type": "object" at its root"#)?;
    // Some hosts drop a server whose schema lacks this.
    root.entry("properties").or_insert_with(|| json!({}));
    spell_out_boolean_properties(root);
    make_patterns_portable(schema);
    let foreign = Foreign::owned(schema.to_string());
    foreign
        .compile()
        .map_err(|cause| format!("is not valid: {cause}"))?;
    Ok(Box::new(foreign))
}
