//! The `mcp.json` that hosts use to list servers.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::process::Command;
use std::str::FromStr;

use serde::Deserialize;
use serde_json::Value;

use crate::client::{ClientError, Transport};

/// The servers of an `mcp.json`. A mistake in one entry is reported when that entry is used.
#[derive(Clone)]
pub struct HubConfig {
    servers: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct File {
    #[serde(rename = "mcpServers", alias = "servers")]
    servers: BTreeMap<String, Value>,
}

/// Hosts add keys of their own, so unknown ones are ignored.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with `command` or `url`")]
struct Entry {
    #[serde(rename = "type")]
    kind: Option<String>,
    command: Option<String>,
    args: Vec<Value>,
    env: BTreeMap<String, Value>,
    cwd: Option<String>,
    url: Option<String>,
    headers: BTreeMap<String, Value>,
}

impl HubConfig {
    /// Reads a file.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is not JSON with an object `mcpServers` or `servers`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ClientError> {
        let path = path.as_ref();
        let in_file =
            |error: &dyn fmt::Display| ClientError::Invalid(format!("{}: {error}", path.display()));
        let text = std::fs::read_to_string(path).map_err(|error| in_file(&error))?;
        text.parse().map_err(|error| in_file(&error))
    }

    /// The names of its servers, but for those marked `"disabled": true`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.servers.keys().map(String::as_str)
    }

    /// How to reach one server. `${NAME}` and `${NAME:-default}` are filled in from the environment.
    ///
    /// # Errors
    ///
    /// If there is no such server, its entry is wrong, or a variable that it needs is not set.
    pub fn transport(&self, name: &str) -> Result<Transport, ClientError> {
        let Some(entry) = self.servers.get(name) else {
            let known = self.names().collect::<Vec<_>>().join(", ");
            return Err(ClientError::Invalid(format!(
                "there is no server {name:?}; the configured ones are: {known}"
            )));
        };
        let entry = Entry::deserialize(entry).map_err(|error| error.to_string());
        entry.and_then(Entry::transport).map_err(|reason| {
            ClientError::Invalid(format!("the entry {name:?} is wrong: {reason}"))
        })
    }
}

impl FromStr for HubConfig {
    type Err = ClientError;

    fn from_str(text: &str) -> Result<Self, ClientError> {
        let File { mut servers } = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| ClientError::Invalid(format!("not a list of MCP servers: {error}")))?;
        servers.retain(|_, entry| entry["disabled"] != true);
        Ok(Self { servers })
    }
}

/// Shows only names: entries often hold secrets.
impl fmt::Debug for HubConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

impl Entry {
    fn transport(self) -> Result<Transport, String> {
        let mut transport = match (self.kind.as_deref(), &self.command, &self.url) {
            (None, Some(_), Some(_)) => return Err("it has both `command` and `url`".into()),
            (None | Some("stdio"), Some(program), _) => Transport::command(self.command(program)?),
            (None | Some("http" | "streamable-http" | "streamableHttp"), _, Some(url)) => {
                Transport::http(expand(url)?)
            }
            (Some("sse"), _, Some(url)) => Transport::sse(expand(url)?),
            (None, ..) => return Err("it needs `command` or `url`".into()),
            (Some("stdio"), ..) => return Err("it needs `command`".into()),
            (Some("http" | "streamable-http" | "streamableHttp" | "sse"), ..) => {
                return Err("it needs `url`".into());
            }
            (Some(other), ..) => {
                return Err(format!("its type is {other:?}, not stdio, http or sse"));
            }
        };
        for (name, value) in &self.headers {
            transport = transport.header(name, text(value)?);
        }
        Ok(transport)
    }

    fn command(&self, program: &str) -> Result<Command, String> {
        let mut command = Command::new(expand(program)?);
        for argument in &self.args {
            command.arg(text(argument)?);
        }
        for (name, value) in &self.env {
            command.env(name, text(value)?);
        }
        if let Some(folder) = &self.cwd {
            command.current_dir(expand(folder)?);
        }
        Ok(command)
    }
}

/// People write ports and flags without quotes.
fn text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => expand(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err("`args`, `env` and `headers` hold only strings".into()),
    }
}

fn expand(mut text: &str) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("${")
        && let Some((reference, after)) = after.split_once('}')
    {
        let (name, default) = reference
            .split_once(":-")
            .map_or((reference, None), |(name, default)| (name, Some(default)));
        let name = name.strip_prefix("env:").unwrap_or(name);
        let value = std::env::var(name)
            .ok()
            .filter(|value| default.is_none() || !value.is_empty());
        expanded += before;
        expanded += value
            .as_deref()
            .or(default)
            .ok_or_else(|| format!("the environment variable {name} is not set"))?;
        text = after;
    }
    Ok(expanded + text)
}
