//! What observers are told, and the builder's options for adding them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use serde_json::Value;

use super::Builder;
use crate::base::{Caller, Error};
use crate::protocol::RpcError;

type Logger = dyn Fn(&LoggedMessage<'_>) + Send + Sync;
type Auditor = dyn Fn(&AuditRecord<'_>) + Send + Sync;
type Mapper = dyn Fn(&ErrorReport<'_>) -> Option<ErrorReply> + Send + Sync;

#[derive(Default)]
pub(crate) struct Observers {
    pub(crate) requests: Vec<Box<Logger>>,
    pub(crate) responses: Vec<Box<Logger>>,
    pub(crate) audit: Vec<Box<Auditor>>,
    pub(crate) payloads: bool,
    pub(crate) mapper: Option<Box<Mapper>>,
    pub(crate) is_scraped: bool,
}

impl Observers {
    /// With the feature `metrics`, the program may have installed a recorder of its own.
    pub(crate) fn is_measured(&self) -> bool {
        cfg!(feature = "metrics") || (cfg!(feature = "prometheus") && self.is_scraped)
    }
}

/// A request, a notification from the client, or a reply, as a logger sees it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoggedMessage<'a> {
    /// Who sent the request.
    pub caller: &'a Caller,
    /// The JSON-RPC method.
    pub method: &'a str,
    /// The request's id; `null` for a notification.
    pub id: &'a Value,
    /// The name in the design of the tool, resource or prompt, if the request names one that exists.
    pub name: Option<&'a str>,
    /// The request's `params`, or the whole reply, with `sensitive` values redacted. Present only
    /// after [`Builder::log_payloads`].
    pub payload: Option<&'a Value>,
}

/// Who did what, and how it went: see [`Builder::audit`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditRecord<'a> {
    /// Who.
    pub caller: &'a Caller,
    /// The JSON-RPC method.
    pub method: &'a str,
    /// The name in the design of the tool, resource or prompt, if the request names one that exists.
    pub name: Option<&'a str>,
    /// The URI of a resource, unless it holds a `sensitive` variable.
    pub uri: Option<&'a str>,
    /// The W3C trace id from the request's `traceparent`.
    pub trace_id: Option<&'a str>,
    /// How it ended.
    pub outcome: Outcome,
    /// From reading the message to having its reply.
    pub duration: Duration,
}

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// With its result.
    Success,
    /// With a tool's result that has `isError`.
    ToolFailed,
    /// With questions for the client.
    InputRequired,
    /// With a JSON-RPC error of this code.
    Error(i64),
    /// With no reply.
    Cancelled,
}

/// An error on its way to the client: see [`Builder::map_errors`].
#[derive(Debug)]
#[non_exhaustive]
pub struct ErrorReport<'a> {
    /// The JSON-RPC method; empty if the message could not be read.
    pub method: &'a str,
    /// Who sent the request.
    pub caller: &'a Caller,
    /// What will be sent, unless the mapper replaces it.
    pub reply: &'a ErrorReply,
    /// The cause of an internal error.
    pub cause: Option<&'a Error>,
}

/// The two forms in which a client hears of an error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorReply {
    /// A JSON-RPC error.
    Rpc(RpcError),
    /// A tool's result with `isError` and this text. For another method it becomes a -32602.
    ToolResult(String),
}

impl Builder {
    /// Calls a logger with each request and notification, before it is served.
    pub fn on_request(
        mut self,
        logger: impl Fn(&LoggedMessage<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.settings.observers.requests.push(Box::new(logger));
        self
    }

    /// Calls a logger with each reply, before it is sent.
    pub fn on_response(
        mut self,
        logger: impl Fn(&LoggedMessage<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.settings.observers.responses.push(Box::new(logger));
        self
    }

    /// Gives loggers the payloads, and writes them to the `tracing` log. `sensitive` values,
    /// answers to questions and signed state stay out either way.
    pub fn log_payloads(mut self, on: bool) -> Self {
        self.settings.observers.payloads = on;
        self
    }

    /// Calls a function as each request and notification ends, whether it was served or refused.
    ///
    /// ```
    /// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
    /// # use generated::Greeter;
    /// let (log, entries) = std::sync::mpsc::channel();
    /// let server = generated::server(Greeter)
    ///     .audit(move |record| {
    ///         let name = record.name.unwrap_or(record.method);
    ///         log.send(format!("{name}: {:?}", record.outcome)).ok();
    ///     })
    ///     .build()?;
    /// # generated::call(&server, "greet", "Ada");
    ///
    /// // After a call:
    /// assert_eq!(entries.try_recv().as_deref(), Ok("greet: Success"));
    /// # Ok::<(), mcp_gen_runtime::ServerError>(())
    /// ```
    pub fn audit(mut self, auditor: impl Fn(&AuditRecord<'_>) + Send + Sync + 'static) -> Self {
        self.settings.observers.audit.push(Box::new(auditor));
        self
    }

    /// Shows a function every error before the client gets it. `Some` replaces the error; its HTTP
    /// status stays, and an internal error's cause is logged all the same.
    ///
    /// ```
    /// # use mcp_gen_runtime::{Builder, ErrorReply};
    /// # fn options(builder: Builder) -> Builder {
    /// builder.map_errors(|report| {
    ///     let cause = report.cause?.downcast_ref::<std::io::Error>()?;
    ///     Some(ErrorReply::ToolResult(format!("The disk failed ({}); try again.", cause.kind())))
    /// })
    /// # }
    /// ```
    pub fn map_errors(
        mut self,
        mapper: impl Fn(&ErrorReport<'_>) -> Option<ErrorReply> + Send + Sync + 'static,
    ) -> Self {
        self.settings.observers.mapper = Some(Box::new(mapper));
        self
    }
}

/// An observer's panic must not cost the client its reply.
pub(crate) fn shielded<T>(observer: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(observer))
        .inspect_err(|_| tracing::error!("an observer hook panicked"))
        .ok()
}
