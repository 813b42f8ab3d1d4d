//! What can go wrong for a client.

use std::fmt;
use std::time::Duration;

use http::HeaderMap;
use http::header::WWW_AUTHENTICATE;

use super::ToolResult;
use crate::RpcError;
use crate::http_client::HttpError;

/// Why a client's operation failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ClientError {
    /// The server answered with a JSON-RPC error.
    Rpc(RpcError),
    /// A tool whose output was wanted answered with `isError`.
    Tool(ToolResult),
    /// A tool has run, but its result breaks the tool's `outputSchema`.
    #[non_exhaustive]
    InvalidOutput {
        /// Where and how it does.
        reason: String,
        /// The result as it came.
        result: ToolResult,
    },
    /// The server refused with an HTTP status.
    #[non_exhaustive]
    Http {
        /// The status code.
        status: u16,
        /// The `WWW-Authenticate` header, which says how to get access.
        challenge: Option<String>,
        /// The start of the body.
        body: String,
    },
    /// The server asks for a token, and none could be had.
    #[non_exhaustive]
    SignIn {
        /// Why not, and what to do.
        reason: String,
    },
    /// No answer came in time. The request has been cancelled.
    #[non_exhaustive]
    Timeout {
        /// What was waited for.
        method: String,
        /// For how long.
        after: Duration,
        /// The start of the last text from the server that was skipped as no message.
        skipped: Option<String>,
        /// The end of the server's stderr, if this client started it.
        stderr: String,
    },
    /// The server could not be started or reached, or the connection has ended.
    #[non_exhaustive]
    Disconnected {
        /// What happened.
        reason: String,
        /// The end of the server's stderr, if this client started it.
        stderr: String,
    },
    /// The call's task was cancelled by someone else.
    #[non_exhaustive]
    TaskCancelled {
        /// The task's id.
        id: String,
        /// Its last status message.
        message: Option<String>,
    },
    /// The server was lost while a task was followed. The task may go on, and can be
    /// [followed again](super::Client::task).
    #[non_exhaustive]
    TaskOutOfReach {
        /// The task's id.
        id: String,
        /// Why the last request failed.
        cause: Box<ClientError>,
    },
    /// The server's answer breaks the protocol, or is not of the wanted type.
    Protocol(String),
    /// The caller's arguments or configuration cannot be used.
    Invalid(String),
}

impl ClientError {
    pub(super) fn http(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let challenge = headers.get(WWW_AUTHENTICATE);
        Self::Http {
            status,
            challenge: challenge
                .and_then(|value| value.to_str().ok())
                .map(String::from),
            body: excerpt(body),
        }
    }

    pub(super) fn disconnected(reason: impl Into<String>) -> Self {
        Self::Disconnected {
            reason: reason.into(),
            stderr: String::new(),
        }
    }
}

impl fmt::Display for ClientError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rpc(error) => error.fmt(f),
            Self::Tool(result) => write!(f, "the tool failed: {}", result.text()),
            Self::Http {
                status,
                challenge,
                body,
            } => {
                write!(f, "the server answered HTTP {status}")?;
                if let Some(challenge) = challenge {
                    write!(f, " (WWW-Authenticate: {challenge})")?;
                }
                if !body.is_empty() {
                    write!(f, ": {body}")?;
                }
                Ok(())
            }
            Self::Timeout {
                method,
                after,
                skipped,
                stderr,
            } => {
                write!(f, "no answer to {method} within {after:?}")?;
                if let Some(text) = skipped {
                    write!(
                        f,
                        "; the server last wrote this, which is no message: {text}"
                    )?;
                }
                write_stderr(f, stderr)
            }
            Self::Disconnected { reason, stderr } => {
                f.write_str(reason)?;
                write_stderr(f, stderr)
            }
            Self::TaskCancelled { id, message } => {
                write!(f, "the task {id:?} was cancelled")?;
                (message.iter()).try_for_each(|message| write!(f, ": {message}"))
            }
            Self::TaskOutOfReach { id, cause } => {
                write!(f, "lost track of the task {id:?}, which may go on: {cause}")
            }
            Self::Protocol(reason)
            | Self::Invalid(reason)
            | Self::SignIn { reason }
            | Self::InvalidOutput { reason, .. } => f.write_str(reason),
        }
    }
}

/// The start of a server's text, on one line, to go into an error.
pub(super) fn excerpt(text: &str) -> String {
    let start: String = text.trim_start().chars().take(500).collect();
    start.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn write_stderr(f: &mut impl fmt::Write, stderr: &str) -> fmt::Result {
    if stderr.trim().is_empty() {
        return Ok(());
    }
    f.write_str("\nthe server's stderr:")?;
    stderr.lines().try_for_each(|line| write!(f, "\n  {line}"))
}

impl std::error::Error for ClientError {}

impl From<RpcError> for ClientError {
    fn from(error: RpcError) -> Self {
        Self::Rpc(error)
    }
}

impl From<HttpError> for ClientError {
    fn from(error: HttpError) -> Self {
        match error {
            HttpError::NotSent(reason) | HttpError::Connection(reason) => {
                Self::disconnected(reason)
            }
            HttpError::Redirect(_) | HttpError::TooLarge(_) => Self::Protocol(error.to_string()),
        }
    }
}
