//! The files in which hosts list their servers.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use jsonc_parser::ParseOptions;
use serde_json::Value;

use super::entry::Entry;
use super::variables::Variables;
use crate::client::{ClientError, Transport};

/// Where a file may keep its servers. VS Code has a place for each of its four kinds of file.
const SECTIONS: [&str; 5] = [
    "/mcpServers",
    "/servers",
    "/mcp/servers",
    "/settings/mcp/servers",
    "/customizations/vscode/mcp/servers",
];

/// The servers in a settings file of VS Code, Cursor, Claude, Gemini CLI or Windsurf.
/// A mistake in one entry is reported when that entry is used.
#[derive(Clone)]
pub struct HubConfig {
    servers: BTreeMap<String, Value>,
    variables: Variables,
    warnings: Vec<String>,
}

impl HubConfig {
    /// Reads a file.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is not JSON or JSONC with an object `mcpServers` or `servers`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ClientError> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string());
        text.and_then(|text| Self::read(&text, Some(path)))
            .map_err(|reason| ClientError::Invalid(format!("{}: {reason}", path.display())))
    }

    /// The names of its servers, but for those that it disables.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.servers.keys().map(String::as_str)
    }

    /// How to reach one server, with its variables filled in.
    ///
    /// # Errors
    ///
    /// If there is no such server, its entry is wrong, or a variable or a file that it needs is missing.
    pub fn transport(&self, name: &str) -> Result<Transport, ClientError> {
        let Some(entry) = self.servers.get(name) else {
            let known = self.names().collect::<Vec<_>>().join(", ");
            return Err(ClientError::Invalid(format!(
                "there is no server {name:?}; the enabled ones are: {known}"
            )));
        };
        Entry::read(entry, &self.variables)
            .map(|(transport, _)| transport)
            .map_err(|why| {
                ClientError::Invalid(format!("the entry {name:?} cannot be used: {why}"))
            })
    }

    /// A sentence for each setting that has no effect here.
    pub fn warnings(&self) -> Vec<String> {
        let mut all = self.warnings.clone();
        for (name, entry) in &self.servers {
            let warnings = Entry::read(entry, &self.variables)
                .into_iter()
                .flat_map(|read| read.1);
            all.extend(warnings.map(|warning| format!("in the entry {name:?}, {warning}")));
        }
        all
    }

    fn read(text: &str, path: Option<&Path>) -> Result<Self, String> {
        // Hosts refuse these, and either could make one argument two.
        let options = ParseOptions {
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let file: Value =
            jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &options)
                .map_err(|error| format!("cannot be read as JSON: {error}"))?;
        let variables = Variables::new(path, &file).map_err(|error| error.to_string())?;

        // Claude Code keeps each project's own servers in `~/.claude.json`.
        let projects = file["projects"].as_object().into_iter().flatten();
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            projects.partition(|(folder, _)| variables.workspace == Path::new(folder));
        let project = here.first().map_or(&Value::Null, |(_, project)| project);
        let sections = SECTIONS.iter().filter_map(|section| file.pointer(section));
        let sections = sections.chain([&project["mcpServers"]]);
        let sections: Vec<_> = sections.filter_map(Value::as_object).collect();
        if sections.is_empty() && elsewhere.is_empty() {
            return Err(
                "not a list of MCP servers: it has no object `mcpServers` or `servers`".into(),
            );
        }

        let mut servers = BTreeMap::from_iter(sections.into_iter().flat_map(Clone::clone));
        servers.retain(|name, entry| {
            let is_in = |list: &Value| {
                list.as_array()
                    .map(|list| list.contains(&name.as_str().into()))
            };
            entry["disabled"] != true
                && entry["enabled"] != false
                && is_in(&file["mcp"]["allowed"]) != Some(false)
                && is_in(&file["mcp"]["excluded"]) != Some(true)
                && is_in(&project["disabledMcpServers"]) != Some(true)
        });
        let mut warnings: Vec<_> = elsewhere
            .iter()
            .filter(|(_, project)| {
                project["mcpServers"]
                    .as_object()
                    .is_some_and(|own| !own.is_empty())
            })
            .map(|(folder, _)| format!("the servers of the project {folder} are used only there"))
            .collect();
        if file["mcp"]["serverCommand"].is_string() {
            warnings.push("`mcp.serverCommand` has no effect".into());
        }
        Ok(Self {
            servers,
            variables,
            warnings,
        })
    }
}

impl FromStr for HubConfig {
    type Err = ClientError;

    fn from_str(text: &str) -> Result<Self, ClientError> {
        Self::read(text, None).map_err(ClientError::Invalid)
    }
}

/// Shows only names: entries often hold secrets.
impl fmt::Debug for HubConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
