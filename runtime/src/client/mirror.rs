//! The HTTP headers that repeat parts of the body in 2026-07-28.

use std::collections::HashMap;

use http::{HeaderMap, HeaderName};
use serde_json::Value;

use crate::protocol::headers::{self, PARAMETER_KEYWORD};
use crate::protocol::{Method, TaskMethod, meta};

/// The headers for `message`; none unless it names its revision.
pub(super) fn headers(message: &Value, tools: Option<&HashMap<String, Mirrors>>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    let Some(revision) = named_revision(message) else {
        return headers;
    };
    let mut put = |name: HeaderName, value: Option<&str>| {
        if let Some(value) = value.and_then(headers::encode) {
            headers.try_insert(name, value).ok();
        }
    };
    let (method, params) = (message["method"].as_str(), &message["params"]);
    let known = method.and_then(Method::parse);
    let name = known.and_then(|known| params[known.target_parameter()?].as_str());
    let is_about_task = method.and_then(TaskMethod::parse).is_some();
    let name = name.or(params["taskId"].as_str().filter(|_| is_about_task));
    put(HeaderName::from_static(headers::VERSION), Some(revision));
    put(HeaderName::from_static(headers::METHOD), method);
    put(HeaderName::from_static(headers::NAME), name);

    let tool = name.filter(|_| known == Some(Method::CallTool));
    let mirrors = tool.and_then(|tool| tools?.get(tool));
    for (header, path) in mirrors.iter().flat_map(|mirrors| &mirrors.0) {
        let arguments = &params["arguments"];
        match path.iter().fold(arguments, |value, key| &value[key]) {
            Value::String(text) => put(header.clone(), Some(text)),
            scalar @ (Value::Bool(_) | Value::Number(_)) => {
                put(header.clone(), Some(&scalar.to_string()))
            }
            _ => {}
        }
    }
    headers
}

pub(super) fn named_revision(message: &Value) -> Option<&str> {
    message["params"]["_meta"][meta::PROTOCOL_VERSION].as_str()
}

/// The arguments of one tool that travel as headers too, each with its chain of property names.
#[derive(Default)]
pub(super) struct Mirrors(Vec<(HeaderName, Vec<String>)>);

impl Mirrors {
    /// Fails, with the reason, if the schema breaks MCP's rules for `x-mcp-header`.
    pub(super) fn of(input_schema: &Value) -> Result<Self, String> {
        let mut mirrors = Self::default();
        mirrors.collect(input_schema, Some(&[]))?;
        Ok(mirrors)
    }

    /// `path` is `None` once anything but `properties` has been passed.
    fn collect(&mut self, schema: &Value, path: Option<&[String]>) -> Result<(), String> {
        if let Value::Array(schemas) = schema {
            return schemas
                .iter()
                .try_for_each(|schema| self.collect(schema, None));
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let members = value.as_object().into_iter().flatten();
            match keyword.as_str() {
                PARAMETER_KEYWORD => self.add(value, &schema["type"], path)?,
                "properties" => {
                    for (name, property) in members {
                        let path = path.map(|path| [path, std::slice::from_ref(name)].concat());
                        self.collect(property, path.as_deref())?;
                    }
                }
                "$defs" | "definitions" | "patternProperties" | "dependentSchemas" => {
                    for (_, schema) in members {
                        self.collect(schema, None)?;
                    }
                }
                "const" | "default" | "enum" | "examples" => {}
                _ => self.collect(value, None)?,
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        name: &Value,
        declared: &Value,
        path: Option<&[String]>,
    ) -> Result<(), String> {
        let fault = |what| format!("its {PARAMETER_KEYWORD} {name} {what}");
        let path = path.filter(|path| !path.is_empty());
        let path = path.ok_or_else(|| fault("is not reached through `properties` alone"))?;
        let header = name.as_str().filter(|name| !name.is_empty());
        let header = header.and_then(|name| HeaderName::try_from(headers::parameter(name)).ok());
        let header = header.ok_or_else(|| fault("is not a header name"))?;
        let types = declared
            .as_array()
            .map_or(std::slice::from_ref(declared), Vec::as_slice);
        let scalars = ["string", "integer", "boolean", "null"].map(Value::from);
        if !types.iter().all(|name| scalars.contains(name))
            || types.iter().all(|name| name == "null")
        {
            return Err(fault("is not on a string, an integer or a boolean"));
        }
        if self.0.iter().any(|(taken, _)| *taken == header) {
            return Err(fault("is used twice"));
        }
        self.0.push((header, path.to_vec()));
        Ok(())
    }
}
