//! The server under test, and how each scenario gets a connection to it.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use mcp_gen_runtime::Server;
use mcp_gen_runtime::client::Transport;
use mcp_gen_runtime::client::low_level::Process;
#[cfg(feature = "sign-in")]
use mcp_gen_runtime::client::sign_in::{OAuthClient, SignIn};

use crate::model::TransportKind;

/// A server to run scenarios against. Unless it is a URL, each scenario gets a new one.
#[derive(Clone)]
#[must_use]
pub struct Target {
    source: Launch,
    pub(crate) transport_kind: TransportKind,
    arguments: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    headers: Vec<(String, String)>,
    #[cfg(feature = "sign-in")]
    pub(crate) sign_in: Option<(SignIn, OAuthClient)>,
}

#[derive(Clone)]
enum Launch {
    Program(OsString),
    Url(String),
    Factory(Arc<dyn Fn() -> Transport + Send + Sync>),
}

/// Why a server is not there to be connected to.
pub(crate) enum NotStarted {
    Failed(String),
    Hung(String),
}

impl Target {
    /// A program that serves on stdio.
    pub fn stdio(program: impl AsRef<OsStr>) -> Self {
        Self::new(
            Launch::Program(program.as_ref().into()),
            TransportKind::Stdio,
        )
    }

    /// A program that serves Streamable HTTP, and prints `listening on URL` to stderr.
    /// One made by mcp-gen needs the [`args`](Self::args) `--http 127.0.0.1:0`.
    pub fn http(program: impl AsRef<OsStr>) -> Self {
        Self::new(
            Launch::Program(program.as_ref().into()),
            TransportKind::Http,
        )
    }

    /// The same as [`http`](Self::http), but reached by the old HTTP+SSE transport at `URL/sse`.
    pub fn sse(program: impl AsRef<OsStr>) -> Self {
        Self::new(Launch::Program(program.as_ref().into()), TransportKind::Sse)
    }

    /// A server that is already running. A path that ends in `/sse` means the old HTTP+SSE transport.
    pub fn url(url: impl Into<String>) -> Self {
        let url = url.into();
        let transport_kind = if is_sse(&url) {
            TransportKind::Sse
        } else {
            TransportKind::Http
        };
        Self::new(Launch::Url(url), transport_kind)
    }

    /// A server that `build` makes in this process, inside the scenario's async runtime. It counts as `stdio`.
    pub fn in_process(build: impl Fn() -> Server + Send + Sync + 'static) -> Self {
        Self::transport(move || Transport::in_process(&build()))
    }

    /// A server that `open` reaches, such as by [`Transport::pipe`]. It counts as `stdio`.
    pub fn transport(open: impl Fn() -> Transport + Send + Sync + 'static) -> Self {
        Self::new(Launch::Factory(Arc::new(open)), TransportKind::Stdio)
    }

    /// Adds arguments for the program.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.arguments.extend(
            arguments
                .into_iter()
                .map(|argument| argument.as_ref().into()),
        );
        self
    }

    /// Sets an environment variable for the program.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.environment
            .push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    /// Sends a header with every HTTP request.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Signs in while connecting, and refreshes tokens. A step sees any other refusal, and a scenario
    /// with `handshake: false` or its own `Authorization` is sent as it is written.
    #[cfg(feature = "sign-in")]
    pub fn sign_in(mut self, sign_in: SignIn, client: OAuthClient) -> Self {
        self.sign_in = Some((sign_in, client));
        self
    }

    fn new(source: Launch, transport_kind: TransportKind) -> Self {
        Self {
            source,
            transport_kind,
            arguments: Vec::new(),
            environment: Vec::new(),
            headers: Vec::new(),
            #[cfg(feature = "sign-in")]
            sign_in: None,
        }
    }

    pub(crate) fn is_shared(&self) -> bool {
        matches!(self.source, Launch::Url(_))
    }

    pub(crate) fn takes_arguments(&self) -> bool {
        matches!(self.source, Launch::Program(_))
    }

    pub(crate) fn label(&self) -> &'static str {
        match self.source {
            Launch::Factory(_) => "in process",
            Launch::Program(_) | Launch::Url(_) => self.transport_kind.as_str(),
        }
    }

    /// Also gives the server's process, unless the client will own it.
    pub(crate) async fn start(
        &self,
        timeout: Duration,
    ) -> Result<(Transport, Option<Process>), NotStarted> {
        let (url, process) = match (&self.source, self.transport_kind) {
            (Launch::Factory(open), _) => return Ok((open(), None)),
            (Launch::Program(program), TransportKind::Stdio) => {
                return Ok((Transport::command(self.command(program)), None));
            }
            (Launch::Url(url), _) => (url.clone(), None),
            (Launch::Program(program), _) => {
                let process = Process::start(self.command(program))
                    .map_err(|error| NotStarted::Failed(error.to_string()))?;
                (listening_url(&process, timeout).await?, Some(process))
            }
        };
        let transport = match self.transport_kind {
            TransportKind::Sse if is_sse(&url) => Transport::sse(url),
            TransportKind::Sse => Transport::sse(format!("{}/sse", url.trim_end_matches('/'))),
            TransportKind::Http | TransportKind::Stdio => Transport::http(url),
        };
        Ok((
            self.headers
                .iter()
                .fold(transport, |transport, (name, value)| {
                    transport.header(name, value)
                }),
            process,
        ))
    }

    fn command(&self, program: &OsStr) -> Command {
        let mut command = Command::new(program);
        command
            .args(&self.arguments)
            .envs(self.environment.iter().cloned());
        command
    }
}

/// Shows only the kind: arguments, URLs and headers often hold secrets.
impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Target").field(&self.label()).finish()
    }
}

fn is_sse(url: &str) -> bool {
    let url = url.trim().parse::<http::Uri>();
    url.is_ok_and(|url| url.path().trim_end_matches('/').ends_with("/sse"))
}

async fn listening_url(process: &Process, timeout: Duration) -> Result<String, NotStarted> {
    let url_in = |line: &str| {
        let url = line
            .split_once("listening on ")?
            .1
            .split_whitespace()
            .next()?
            // In a JSON log, a quote ends it.
            .split('"')
            .next()?;
        url.starts_with("http").then(|| url.to_owned())
    };
    let found = tokio::time::timeout(timeout, process.find_in_stderr(url_in)).await;
    if let Ok(Some(url)) = found {
        return Ok(url);
    }
    process.terminate();
    let status = process.exited().await;
    let stderr = stderr_section(&process.stderr());
    Err(match found {
        Ok(_) => NotStarted::Failed(format!(
            "the server exited ({status}) before it printed `listening on URL`{stderr}"
        )),
        Err(_) => NotStarted::Hung(format!(
            "the server did not print `listening on URL` to stderr within {timeout:?}{stderr}"
        )),
    })
}

/// The last lines of a server's stderr, to follow a message.
pub(crate) fn stderr_section(stderr: &str) -> String {
    const LINES: usize = 40;
    let lines: Vec<_> = stderr.trim_end().lines().collect();
    match lines.get(lines.len().saturating_sub(LINES)..) {
        None | Some([]) => String::new(),
        Some(last) => format!("\nthe server's stderr:\n  {}", last.join("\n  ")),
    }
}
