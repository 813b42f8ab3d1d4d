//! Tells loggers, auditors, metrics and traces of each request. With none, it costs a branch.

#[cfg(feature = "otel")]
mod otel;
mod trace;

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

#[cfg(feature = "otel")]
pub(crate) use otel::TRACER;
pub(crate) use trace::{SPAN_TARGET, TraceParent, request_span};

use crate::base::{Caller, OperationKind};
use crate::protocol::{Id, Method, NotificationMethod, TaskMethod};
use crate::server::{
    AuditRecord, LoggedMessage, Observers, Operation, Origin, Outcome, Server, shielded,
};
use crate::value::{Node, REDACTED};

/// One request, from its arrival until [`finish`](Self::finish).
pub(super) struct Observation<'a> {
    observers: &'a Observers,
    caller: &'a Caller,
    method: &'a str,
    id: Value,
    operation: Option<Arc<Operation>>,
    is_of_extension: bool,
    uri: Option<String>,
    trace_id: Option<String>,
    started: Instant,
    #[cfg(feature = "otel")]
    trace: Option<opentelemetry::Context>,
}

impl<'a> Observation<'a> {
    pub(super) fn begin(
        server: &'a Server,
        origin: &'a Origin,
        id: Option<&Id>,
        method: &'a str,
        params: &Node<'_>,
    ) -> Option<Box<Self>> {
        let observers = &server.settings().observers;
        let is_unwatched = observers.requests.is_empty()
            && observers.responses.is_empty()
            && observers.audit.is_empty();
        #[cfg(feature = "otel")]
        let is_unwatched = is_unwatched && TRACER.get().is_none();
        if is_unwatched && !observers.payloads && !observers.is_measured() {
            return None;
        }
        let operation = named_operation(server, method, params);
        let is_plain = operation
            .as_ref()
            .is_some_and(|operation| !operation.input.holds_secrets());
        let observation = Self {
            observers,
            caller: &origin.caller,
            method,
            id: json!(id),
            uri: params
                .text("uri")
                .filter(|_| is_plain && method.starts_with("resources/"))
                .map(String::from),
            trace_id: TraceParent::of(origin, params).map(|parent| parent.trace_id.to_owned()),
            operation,
            is_of_extension: TaskMethod::parse(method).is_some()
                || server
                    .registry()
                    .custom(method, OperationKind::Extension)
                    .is_some(),
            started: Instant::now(),
            #[cfg(feature = "otel")]
            trace: None,
        };
        #[cfg(feature = "otel")]
        let observation = observation.traced(origin, params);
        let payload = observers
            .payloads
            .then(|| observation.request_payload(params.clone()));
        observation.log("request", &observers.requests, payload);
        Some(Box::new(observation))
    }

    pub(super) fn finish(&self, outcome: Outcome, reply: Option<&[u8]>) {
        let (observers, duration) = (self.observers, self.started.elapsed());
        if let Some(reply) = reply {
            let payload = observers.payloads.then(|| self.response_payload(reply));
            self.log("response", &observers.responses, payload);
        }
        let (uri, trace_id) = (self.uri.as_deref(), self.trace_id.as_deref());
        let record = AuditRecord {
            caller: self.caller,
            method: self.method,
            name: self.name(),
            uri,
            trace_id,
            outcome,
            duration,
        };
        for auditor in &observers.audit {
            shielded(|| auditor(&record));
        }
        #[cfg(feature = "__metrics")]
        if observers.is_measured() {
            measure(self.known_method(), &record);
        }
        #[cfg(feature = "otel")]
        if let Some(trace) = &self.trace {
            otel::end(trace, outcome);
        }
    }

    /// A client's own text in a label or in a span's name would make their number unbounded.
    fn known_method(&self) -> &str {
        let is_known = self.operation.is_some()
            || self.is_of_extension
            || Method::parse(self.method).is_some()
            || NotificationMethod::parse(self.method).is_some();
        if is_known { self.method } else { "other" }
    }

    fn name(&self) -> Option<&str> {
        self.operation.as_ref().map(|operation| operation.name())
    }

    fn log(
        &self,
        what: &str,
        loggers: &[Box<impl Fn(&LoggedMessage<'_>) + ?Sized>],
        payload: Option<Value>,
    ) {
        if let Some(payload) = &payload {
            tracing::info!(method = self.method, id = %self.id, %payload, "{what}");
        }
        let message = LoggedMessage {
            caller: self.caller,
            method: self.method,
            id: &self.id,
            name: self.name(),
            payload: payload.as_ref(),
        };
        loggers
            .iter()
            .for_each(|logger| _ = shielded(|| logger(&message)));
    }

    /// What belongs to no known operation is withheld: its name may only be misspelt.
    fn request_payload(&self, mut params: Node<'_>) -> Value {
        let input = self.operation.as_ref().map(|operation| operation.input);
        let is_open = input.is_some_and(|input| !input.holds_secrets());
        let has_no_secrets = matches!(
            Method::parse(self.method),
            Some(Method::Initialize | Method::SetLogLevel)
        ) || NotificationMethod::parse(self.method)
            == Some(NotificationMethod::Cancelled);
        match (input, &mut params) {
            (Some(input), payload) if self.id.is_null() => input.redact(payload),
            _ if is_open || has_no_secrets => {}
            (.., Node::Object(members)) => {
                for member in members {
                    match (&*member.key, input) {
                        ("_meta" | "name" | "cursor", _) | ("ref", Some(_)) => {}
                        ("arguments", Some(input)) => input.redact(&mut member.value),
                        _ => member.value = REDACTED,
                    }
                }
            }
            (.., params) => *params = REDACTED,
        }
        redact_keys(&mut params, &["requestState", "inputResponses"]);
        params.to_value()
    }

    fn response_payload(&self, reply: &[u8]) -> Value {
        let mut reply = Node::parse(std::str::from_utf8(reply).unwrap_or_default(), usize::MAX)
            .unwrap_or_default();
        // The result may hold a secret, or repeat one from the input.
        let holds_secrets = self.operation.as_deref().map(Operation::holds_secrets);
        let is_secretive = holds_secrets.unwrap_or(self.method.starts_with("resources/"));
        if let Some(result) = reply.get_mut("result") {
            redact_keys(result, &["requestState"]);
            // A task's tool is not known here.
            if TaskMethod::parse(self.method).is_some() {
                redact_keys(
                    result,
                    &["result", "error", "inputRequests", "statusMessage"],
                );
            }
            if is_secretive && self.operation.is_some() {
                redact_keys(result, &["content", "structuredContent", "contents"]);
                redact_keys(result, &["messages", "completion", "inputRequests"]);
            }
        }
        if let Some(error) = reply.get_mut("error").filter(|_| is_secretive) {
            redact_keys(error, &["message", "data"]);
        }
        reply.to_value()
    }
}

fn named_operation(server: &Server, method: &str, params: &Node<'_>) -> Option<Arc<Operation>> {
    let registry = server.registry();
    let prompt = |name| Some(&registry.prompts.get(name)?.operation);
    let operation = match Method::parse(method) {
        Some(Method::CallTool) => {
            return Some(registry.tool(params.text("name")?)?.operation.clone());
        }
        Some(Method::GetPrompt) => prompt(params.text("name")?)?,
        Some(Method::ReadResource | Method::Subscribe | Method::Unsubscribe) => {
            registry.resource_at(params.text("uri")?, |resource, _| &resource.operation)?
        }
        Some(Method::Complete) => {
            let reference = params.get("ref")?;
            let mut resources = registry.resources.values();
            match (reference.text("uri"))
                .and_then(|uri| resources.find(|one| one.has_template(uri)))
            {
                Some(resource) => &resource.operation,
                None => prompt(reference.text("name")?)?,
            }
        }
        _ => &registry.custom(method, OperationKind::Notification)?.0,
    };
    Some(Arc::clone(operation))
}

fn redact_keys(object: &mut Node<'_>, keys: &[&str]) {
    if let Node::Object(members) = object {
        members
            .iter_mut()
            .filter(|member| keys.contains(&&*member.key))
            .for_each(|member| member.value = REDACTED);
    }
}

#[cfg(feature = "__metrics")]
fn measure(method: &str, record: &AuditRecord<'_>) {
    let outcome = match record.outcome {
        Outcome::Success => "success".to_owned(),
        Outcome::ToolFailed => "tool_failed".to_owned(),
        Outcome::InputRequired => "input_required".to_owned(),
        Outcome::Cancelled => "cancelled".to_owned(),
        Outcome::Error(code) => code.to_string(),
    };
    let labels = [
        ("method", method.to_owned()),
        ("name", record.name.unwrap_or_default().to_owned()),
        ("outcome", outcome),
    ];
    metrics::counter!("mcp_requests_total", &labels).increment(1);
    metrics::histogram!("mcp_request_duration_seconds", &labels).record(record.duration);
}
