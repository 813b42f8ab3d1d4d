//! The ways to reach a server.

use std::fmt;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};

#[cfg(feature = "sign-in")]
use super::sign_in::{Setup, SignIn};
use crate::Server;

pub(super) type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub(super) type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// How to reach a server. Mistakes, such as a bad URL, are reported on connecting.
#[must_use]
pub struct Transport {
    pub(super) kind: Kind,
    /// This and the filter come from a settings file.
    pub(super) timeout: Option<Duration>,
    pub(super) tool_filter: ToolFilter,
}

#[derive(Clone, Default)]
pub(super) struct ToolFilter {
    pub(super) included: Option<Vec<String>>,
    pub(super) excluded: Vec<String>,
}

impl ToolFilter {
    pub(super) fn allows(&self, tool: &str) -> bool {
        let is_in = |names: &Vec<String>| names.iter().any(|name| name == tool);
        self.included.as_ref().is_none_or(is_in) && !is_in(&self.excluded)
    }
}

pub(super) enum Kind {
    /// Shared, since a server may have to be started twice.
    Command(Arc<Mutex<tokio::process::Command>>),
    Pipe(Reader, Writer),
    InProcess(Server),
    Http(Address),
    Sse(Address),
}

#[cfg(feature = "sign-in")]
impl Kind {
    pub(super) fn signing_in(mut self, settings: Option<SignIn>, is_testing: bool) -> Self {
        if let Self::Http(address) | Self::Sse(address) = &mut self {
            address.sign_in.settings = settings;
            address.sign_in.asks_only_to_connect = is_testing;
        }
        self
    }
}

#[derive(Clone, Default)]
pub(super) struct Address {
    pub(super) url: String,
    pub(super) headers: Vec<(String, String)>,
    pub(super) roots: Vec<Vec<u8>>,
    #[cfg(feature = "sign-in")]
    pub(super) sign_in: Setup,
}

impl Address {
    fn new(url: String) -> Self {
        Self {
            url,
            ..Self::default()
        }
    }
}

impl Transport {
    fn new(kind: Kind) -> Self {
        Self {
            kind,
            timeout: None,
            tool_filter: ToolFilter::default(),
        }
    }

    /// Starts a server, and speaks over its stdin and stdout. Its stderr is kept for error messages.
    pub fn command(command: Command) -> Self {
        Self::new(Kind::Command(Arc::new(Mutex::new(command.into()))))
    }

    /// Streamable HTTP, or the old HTTP+SSE if that is all that the URL serves.
    /// An `https` URL needs the feature `client-tls`.
    pub fn http(url: impl Into<String>) -> Self {
        Self::new(Kind::Http(Address::new(url.into())))
    }

    /// The HTTP+SSE transport of 2024-11-05; `url` is that of the event stream.
    pub fn sse(url: impl Into<String>) -> Self {
        Self::new(Kind::Sse(Address::new(url.into())))
    }

    /// A message on each line, over any pair of streams, such as the halves of a Unix socket.
    pub fn pipe(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        Self::new(Kind::Pipe(Box::new(reader), Box::new(writer)))
    }

    /// A server in this process, with no socket and no child.
    pub fn in_process(server: &Server) -> Self {
        Self::new(Kind::InProcess(server.clone()))
    }

    /// Sends a header, such as `Authorization`, with every HTTP request. Other transports have no headers.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        if let Kind::Http(address) | Kind::Sse(address) = &mut self.kind {
            address.headers.push((name.into(), value.into()));
        }
        self
    }

    /// Trusts the certificates in this PEM text, besides those of the system.
    #[cfg(feature = "client-tls")]
    pub fn root_certificates(mut self, pem: impl Into<Vec<u8>>) -> Self {
        if let Kind::Http(address) | Kind::Sse(address) = &mut self.kind {
            address.roots.push(pem.into());
        }
        self
    }
}

/// Shows only the kind: commands, URLs and headers often hold secrets.
impl fmt::Debug for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            Kind::Command(_) => "Transport::command(..)",
            Kind::Pipe(..) => "Transport::pipe(..)",
            Kind::InProcess(_) => "Transport::in_process(..)",
            Kind::Http(_) => "Transport::http(..)",
            Kind::Sse(_) => "Transport::sse(..)",
        })
    }
}
