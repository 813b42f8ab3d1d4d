//! Puts the value of a setting wherever an API's description says `{config: NAME}`.

use serde::Deserialize;
use serde_json::{Value, json};

use super::description::ApiServer;
use crate::server::{Config, ConfigText, damaged};

pub(super) fn server(described: &Value, config: &Config) -> Result<ApiServer, String> {
    let mut described = described.clone();
    fill(&mut described, config);
    ApiServer::deserialize(described).map_err(|error| {
        damaged(format_args!("has `apis` that cannot be read: {error}")).to_string()
    })
}

fn fill(value: &mut Value, config: &Config) {
    let name = value.get("config").and_then(Value::as_str);
    match (name.and_then(|name| config.text(name)), value) {
        (Some(ConfigText::Plain(text)), value) => *value = text.into(),
        (Some(ConfigText::Secret(text)), value) => *value = json!({"secret": text}),
        (Some(ConfigText::Unset(reason)), value) => *value = json!({"unset": reason}),
        (None, Value::Array(items)) => items.iter_mut().for_each(|item| fill(item, config)),
        (None, Value::Object(members)) => members.values_mut().for_each(|one| fill(one, config)),
        (None, _) => {}
    }
}
