//! Why a request to an API failed, and what the model is told of it.

use std::error::Error as StdError;
use std::fmt;

use http::StatusCode;

use super::description::{ErrorKind, MessagePart, StatusError};
use super::reply::Reply;
use crate::base::{Declared, Error, FailureKind, Summarized};
use crate::protocol::JsonText;
use crate::server::Context;

/// As much of an API's explanation as a model is given.
const EXPLANATION_BYTES: usize = 8000;

const LOGGED_BYTES: usize = 1000;

/// A request to an API failed. Its [`source`](StdError::source) says why.
///
/// Passed on with `?`, it is answered as a `request` tool's failure is: a status that the design's
/// `errors` names is that failure, another 4xx is for the model to read, and the rest is internal.
///
/// ```
/// use mcp_gen_runtime::http::StatusCode;
/// use mcp_gen_runtime::{Context, Error};
///
/// async fn exists(ctx: &Context, id: u64) -> Result<bool, Error> {
///     match ctx.api("shop")?.get("/orders/{id}").path("id", id).send().await {
///         Ok(_) => Ok(true),
///         Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Ok(false),
///         Err(error) => Err(error.into()),
///     }
/// }
/// ```
#[derive(Debug)]
pub struct ApiError {
    route: String,
    reply: Option<Box<Reply>>,
    meaning: Box<dyn StdError + Send + Sync>,
}

impl ApiError {
    /// The status, if the API answered.
    pub fn status(&self) -> Option<StatusCode> {
        self.reply().map(Reply::status)
    }

    /// What the API answered, if it did.
    pub fn reply(&self) -> Option<&Reply> {
        self.reply.as_deref()
    }

    pub(super) fn new(route: &str, reply: Option<Reply>, meaning: Error) -> Self {
        Self {
            route: route.to_owned(),
            reply: reply.map(Box::new),
            meaning: meaning.into_inner(),
        }
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status() {
            Some(status) if !status.is_success() => write!(f, "{} gave {status}", self.route),
            _ => write!(f, "{} failed", self.route),
        }
    }
}

impl StdError for ApiError {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&*self.meaning)
    }
}

/// An internal error, of which the client hears `summary`.
pub(super) fn internal(summary: impl Into<String>, cause: impl Into<Error>) -> Error {
    Summarized::new(summary, cause.into()).into()
}

/// A 2xx reply that is of no use. A model must not take it for a reason to write again.
pub(super) fn misread(context: &Context, reply: &Reply, fault: impl fmt::Display) -> Error {
    let status = reply.status();
    let mut message = format!("The request did succeed ({status}), but the reply {fault}.");
    if context.may_have_written() {
        message += " Do not send it again.";
    }
    if context.is_read_of_resource() {
        return internal(message.trim_end_matches('.'), message.clone());
    }
    if !reply.is_empty() {
        let room = context.result_bytes().saturating_sub(message.len() + 50);
        message += &format!(" The reply: {}", reply.excerpt(room.min(100_000)));
    }
    Error::failed(message)
}

/// What a reply that is not 2xx means. `arguments` fill the holes of a design's message.
pub(super) fn refused(
    context: &Context,
    errors: &[StatusError],
    arguments: JsonText<'_>,
    reply: &Reply,
) -> Error {
    let (status, operation) = (reply.status(), context.operation());
    let is_here = |names: &Vec<String>| names.iter().any(|name| name == operation.name());
    let named = errors.iter().find(|error| {
        error.status.contains(&status.as_u16()) && error.operations.as_ref().is_none_or(is_here)
    });
    let warning = match context.may_have_written() {
        true => "\nA request of this call may have changed something; check before you repeat it.",
        false => "",
    };
    if let Some(error) = named {
        let mut declared = designed(error, arguments, reply);
        declared.message += warning;
        return declared.into();
    }
    let mut message = format!("The API answered {status}");
    if !status.is_client_error() && !status.is_redirection() {
        // The API may repeat an argument.
        let cause = match operation.holds_secrets() {
            true => "its reply is withheld, since the operation has sensitive values".to_owned(),
            false => format!("its reply was {:?}", reply.excerpt(LOGGED_BYTES)),
        };
        return internal(message, cause);
    }
    if let Some(location) = reply.header("location").filter(|_| status.is_redirection()) {
        message += &format!(", and points to {location}, which this server does not follow");
    }
    if let Some(wait) = reply.header("retry-after") {
        message += &format!(" (Retry-After: {wait})");
    }
    match reply.excerpt(EXPLANATION_BYTES.min(context.result_bytes())) {
        explanation if explanation.is_empty() => message.push('.'),
        explanation => message += &format!(": {explanation}"),
    }
    message += warning;
    match status {
        StatusCode::NOT_FOUND | StatusCode::GONE => Error::not_found(message),
        _ => Error::failed(message),
    }
}

fn designed(error: &StatusError, arguments: JsonText<'_>, reply: &Reply) -> Declared {
    let answer = reply.json_text().unwrap_or_default();
    let value = |name: &str| {
        let mut sources = [arguments, JsonText(&answer)].into_iter();
        let json = sources.find_map(|json| json.get(name).filter(|it| it.0 != "null"))?;
        Some(json.to_text().chars().take(EXPLANATION_BYTES).collect())
    };
    let parts = error.message.iter().map(|part| match part {
        MessagePart::Text(text) => text.clone(),
        MessagePart::Hole { hole } => value(hole).unwrap_or_default(),
    });
    let kind = match error.kind {
        ErrorKind::Failed => FailureKind::Failed,
        ErrorKind::Invalid => FailureKind::Invalid,
        ErrorKind::NotFound => FailureKind::NotFound,
    };
    Declared {
        kind,
        message: parts.collect(),
        #[cfg(feature = "links")]
        link: error.link.clone(),
    }
}
