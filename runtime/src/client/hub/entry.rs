//! One server's entry in a settings file. An error names keys and never values, which may be secrets.

use std::process::Command;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::variables::{Variables, env_file};
use crate::client::Transport;
use crate::client::messages::JsonObject;

/// Each key is taken out as it is used, so that those with no effect are left over.
pub(super) struct Entry<'a> {
    keys: JsonObject,
    variables: &'a Variables,
    warnings: Vec<String>,
}

impl<'a> Entry<'a> {
    /// Also gives a warning for each setting that has no effect.
    pub(super) fn read(
        entry: &Value,
        variables: &'a Variables,
    ) -> Result<(Transport, Vec<String>), String> {
        let mut keys = entry.as_object().ok_or("it is not an object")?.clone();
        keys.retain(|key, _| !["description", "disabled", "enabled"].contains(&key.as_str()));
        let mut entry = Self {
            keys,
            variables,
            warnings: Vec::new(),
        };
        let mut transport = entry.transport()?;
        transport.tool_filter.included = entry.take("includeTools")?;
        for key in ["excludeTools", "disabledTools"] {
            transport
                .tool_filter
                .excluded
                .extend(entry.take::<Vec<_>>(key)?.unwrap_or_default());
        }
        // A smaller number is from a host that counts in seconds.
        if let Some(millis @ 1000..) = entry.keys.get("timeout").and_then(Value::as_u64) {
            transport.timeout = Some(Duration::from_millis(millis));
            entry.keys.remove("timeout");
        }
        let is_set = |value: &Value| !["null", "false", "[]", "{}"].contains(&&*value.to_string());
        for (key, _) in entry.keys.iter().filter(|(_, value)| is_set(value)) {
            entry.warnings.push(format!("`{key}` has no effect"));
        }
        Ok((transport, entry.warnings))
    }

    fn transport(&mut self) -> Result<Transport, String> {
        if self.take("sandboxEnabled")? == Some(true) {
            return Err("it has `sandboxEnabled`, and this client has no sandbox".into());
        }
        let written: String = self.take("type")?.unwrap_or_default();
        let has = |key: &&str| self.keys.get(*key).is_some_and(|value| !value.is_null());
        let url = ["httpUrl", "url", "serverUrl"].into_iter().find(has);
        let kind = written.to_lowercase().replace(['-', '_', ' '], "");
        let (open, url): (fn(String) -> Transport, _) = match (kind.as_str(), has(&"command"), url)
        {
            ("", true, Some(url)) => return Err(format!("it has both `command` and `{url}`")),
            ("", false, None) => return Err("it needs `command` or `url`".into()),
            ("", true, _) | ("stdio" | "local", ..) => {
                return self.command().map(Transport::command);
            }
            ("" | "http" | "streamablehttp", ..) => (Transport::http, url),
            ("sse", ..) => (Transport::sse, url),
            _ => return Err(format!("its type is {written:?}, not stdio, http or sse")),
        };
        let url = self.take_text(url.unwrap_or("url"))?;
        let mut transport = open(url.ok_or("it needs `url`")?);
        for (name, value) in self.take::<JsonObject>("headers")?.unwrap_or_default() {
            transport = transport.header(&name, self.text(&format!("headers.{name}"), &value)?);
        }
        #[cfg(feature = "sign-in")]
        if self.keys.get("oauth").is_some_and(Value::is_object) {
            transport = transport.oauth(self.oauth_client()?);
        }
        Ok(transport)
    }

    #[cfg(feature = "sign-in")]
    fn oauth_client(&mut self) -> Result<crate::client::sign_in::OAuthClient, String> {
        use crate::client::sign_in::OAuthClient;

        let mut client = OAuthClient::new();
        for (key, value) in self.take::<JsonObject>("oauth")?.unwrap_or_default() {
            let name = format!("oauth.{key}");
            let mut text = || self.text(&name, &value);
            client = match (key.as_str(), &value) {
                (_, Value::Null) | ("enabled", Value::Bool(true)) => client,
                ("clientId", _) => client.id(text()?),
                ("clientSecret", _) => client.secret(text()?),
                ("privateKey", _) => client.private_key(text()?),
                ("issuer", _) => client.issuer(text()?),
                ("scopes", Value::Array(scopes)) => {
                    scopes.iter().try_fold(client, |client, scope| {
                        self.text(&name, scope).map(|scope| client.scope(&scope))
                    })?
                }
                ("scopes", _) => client.scope(&text()?),
                ("redirectUri", _) => client.redirect_url(text()?),
                ("callbackPort", _) => {
                    client.redirect_url(format!("http://localhost:{}/callback", text()?))
                }
                ("grantType", _) if value == "client_credentials" => client.client_credentials(),
                _ => {
                    self.warnings.push(format!("`{name}` has no effect"));
                    client
                }
            };
        }
        Ok(client)
    }

    fn command(&mut self) -> Result<Command, String> {
        let variables = self.variables;
        let program = self.take_text("command")?.ok_or("it needs `command`")?;
        let mut command = Command::new(variables.expand_home(&program));
        for argument in self.take::<Vec<Value>>("args")?.unwrap_or_default() {
            command.arg(self.text("args", &argument)?);
        }
        if let Some(path) = self.take_text("envFile")? {
            command.envs(env_file(&variables.read("`envFile`", &path)?)?);
        }
        for (name, value) in self.take::<JsonObject>("env")?.unwrap_or_default() {
            match value {
                Value::Null => command.env_remove(name),
                _ => command.env(&name, self.text(&format!("env.{name}"), &value)?),
            };
        }
        let folder = self.take_text("cwd")?.unwrap_or_default();
        let folder = variables
            .working_folder
            .join(variables.expand_home(&folder));
        // Starting would fail with an error that seems to be about the program.
        if !folder.is_dir() {
            return Err(format!("its `cwd`, {}, is not a folder", folder.display()));
        }
        command.current_dir(folder);
        Ok(command)
    }

    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, String> {
        serde_json::from_value(self.keys.remove(key).unwrap_or_default())
            .map_err(|_| format!("its `{key}` is of the wrong type"))
    }

    fn take_text(&mut self, key: &str) -> Result<Option<String>, String> {
        self.take(key)?
            .map(|value| self.text(key, &value))
            .transpose()
    }

    fn text(&mut self, key: &str, value: &Value) -> Result<String, String> {
        let text = match value {
            Value::String(text) => text,
            // People write ports and flags without quotes.
            Value::Number(_) | Value::Bool(_) => return Ok(value.to_string()),
            _ => return Err(format!("its `{key}` holds something other than a string")),
        };
        self.variables.expand(text, || {
            self.warnings.push(format!(
                "a `$NAME` in `{key}` is left as it is; a variable is written `${{NAME}}`"
            ));
        })
    }
}
