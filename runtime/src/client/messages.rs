//! The params of messages, and the notifications that a server sends.

use serde::Serialize;
use serde_json::{Map, Value};

use super::ClientError;
use crate::protocol::{NotificationMethod, meta};

pub(super) type JsonObject = Map<String, Value>;

pub(super) fn object(value: impl Serialize) -> Result<JsonObject, ClientError> {
    let reason = match serde_json::to_value(value) {
        Ok(Value::Object(object)) => return Ok(object),
        Ok(Value::Null) => return Ok(JsonObject::new()),
        Ok(_) => "arguments must be a JSON object".into(),
        Err(error) => format!("arguments cannot be written as JSON: {error}"),
    };
    Err(ClientError::Invalid(reason))
}

/// Turns a prompt's arguments into the strings that MCP carries.
pub fn prompt_arguments(mut arguments: JsonObject) -> JsonObject {
    arguments.retain(|_, value| !value.is_null());
    for value in arguments.values_mut().filter(|value| !value.is_string()) {
        *value = value.to_string().into();
    }
    arguments
}

/// A notification from the server.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Notification {
    /// Its method, such as `notifications/resources/updated`.
    pub method: String,
    /// Its parameters; an empty object if it had none.
    pub params: Value,
}

impl Notification {
    pub(super) fn is(&self, method: NotificationMethod) -> bool {
        self.method == method.as_str()
    }

    /// The id of the `subscriptions/listen` request that it belongs to.
    pub(super) fn subscription_id(&self) -> Option<&Value> {
        self.params["_meta"].get(meta::SUBSCRIPTION_ID)
    }

    /// Whether it reports a change to whoever listens, rather than being about one request.
    pub(super) fn is_for_listeners(&self) -> bool {
        self.subscription_id().is_some()
            || self.is(NotificationMethod::ResourceUpdated)
            || self.method.ends_with("/list_changed")
    }
}

/// A report on a call that is still running.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// How much is done. It only rises.
    pub progress: f64,
    /// How much there is in all, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<f64>,
    /// What is happening.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The stream item that a server made by mcp-gen sent with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<Value>,
    /// The id of the task that the call has become. Then `progress` only counts its reports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
}

impl Progress {
    pub(super) fn from_notification(notification: Notification) -> Option<Self> {
        if !notification.is(NotificationMethod::Progress) {
            return None;
        }
        let params = &notification.params;
        Some(Self {
            item: params["_meta"].get(meta::ITEM).cloned(),
            progress: params.get("progress")?.as_f64()?,
            total: params.get("total").and_then(Value::as_f64),
            message: params["message"].as_str().map(str::to_owned),
            task: None,
        })
    }
}
