//! Opens a connection, and settles which revision it speaks.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::connection::{Connection, Request};
use super::error::write_stderr;
use super::messages::object;
use super::results::complete;
use super::transport::Kind;
use super::{Client, ClientBuilder, ClientError, ServerInfo, Transport};
use crate::protocol::{Method, NotificationMethod, Revision, RpcError};

/// How long to wait for `server/discover` on a pipe, where an older server may just ignore it.
const DISCOVER_TIMEOUT: Duration = Duration::from_secs(5);

const NEWEST_WITH_HANDSHAKE: Revision = Revision::V2025_11_25;

type Negotiated = Result<(Revision, ServerInfo), ClientError>;

impl Client {
    /// Connects with default settings, in the newest revision that the server speaks.
    ///
    /// # Errors
    ///
    /// As [`ClientBuilder::connect`].
    pub async fn connect(transport: Transport) -> Result<Self, ClientError> {
        Self::builder().connect(transport).await
    }

    /// Starts a new HTTP session if the server has forgotten the last one.
    pub(super) async fn renew_session(&self) -> Result<(), ClientError> {
        let _only_one = self.connection.renewal.lock().await;
        if self.connection.link.lost_session() {
            initialize(&self.connection, self.revision, true).await?;
        }
        Ok(())
    }
}

impl ClientBuilder {
    /// Connects, and finds out which revision the server speaks unless one was chosen.
    ///
    /// # Errors
    ///
    /// If the server cannot be started or reached, refuses, does not answer in time, or speaks no
    /// revision that this client may use.
    pub async fn connect(&self, transport: Transport) -> Result<Client, ClientError> {
        let mut settings = self.clone();
        settings.timeout = self.timeout.or(transport.timeout);
        settings.tool_filter = transport.tool_filter;
        let fallback = match &transport.kind {
            Kind::Command(command) => Some(Kind::Command(Arc::clone(command))),
            Kind::Http(address) => Some(Kind::Sse(address.clone())),
            _ => None,
        };
        let may_discover = !matches!(transport.kind, Kind::Sse(_));
        let connection = Connection::open(&settings, transport.kind).await?;
        let error = match negotiate(connection, may_discover).await {
            Ok(client) => return Ok(client),
            Err(error) => error,
        };
        let fallback = fallback.filter(|kind| match (kind, &error) {
            // Some older servers exit when their first message is not `initialize`.
            (Kind::Command(_), ClientError::Disconnected { .. }) => self.revision.is_none(),
            (Kind::Sse(_), ClientError::Http { status, .. }) => matches!(status, 400 | 404 | 405),
            // Some servers of HTTP+SSE, ours among them, word their 400 as a JSON-RPC error.
            (Kind::Sse(_), ClientError::Rpc(error)) => error.code == RpcError::INVALID_REQUEST,
            _ => false,
        });
        let Some(kind) = fallback else {
            return Err(error);
        };
        let connection = Connection::open(&settings, kind).await.or(Err(error))?;
        negotiate(connection, false).await
    }
}

async fn negotiate(connection: Arc<Connection>, may_discover: bool) -> Result<Client, ClientError> {
    let negotiating = async {
        match connection.settings.revision {
            Some(chosen) if chosen.has_handshake() => initialize(&connection, chosen, true).await,
            Some(chosen) => discover_chosen(&connection, chosen).await,
            None if may_discover => discover(&connection).await,
            None => initialize(&connection, NEWEST_WITH_HANDSHAKE, false).await,
        }
    };
    let mut negotiated = connection
        .within(None, "the opening request", negotiating)
        .await;
    if negotiated.is_err() {
        // A server that cannot be used gets no time to exit by itself.
        if let Some(server) = connection.link.process() {
            server.terminate();
        }
        connection.close().await;
    }
    // The caller gets no client to ask for this.
    if let Err(ClientError::Rpc(error)) = &mut negotiated
        && error.code == RpcError::INTERNAL_ERROR
    {
        let _ = write_stderr(&mut error.message, &connection.link.stderr());
    }
    let (revision, server) = negotiated?;
    *connection.stateless.lock() = (!revision.has_handshake()).then_some(revision);
    Ok(Client {
        connection,
        revision,
        server: server.into(),
    })
}

async fn discover(connection: &Arc<Connection>) -> Negotiated {
    let mut probe = std::pin::pin!(probe(connection));
    let mut limit = connection.timeout();
    if !connection.link.is_streamable_http() {
        limit = DISCOVER_TIMEOUT.min(limit / 2);
    }
    let found = match connection.link.timeout(limit, &mut probe).await {
        Some(found) => found,
        None => match initialize(connection, NEWEST_WITH_HANDSHAKE, false).await {
            // The server was only slow to start, and has no handshake.
            Err(refusal @ ClientError::Rpc(_)) => timeout(limit, probe).await.or(Err(refusal))?,
            negotiated => return negotiated,
        },
    };
    let offered = match &found {
        Ok(result) => result.get("supportedVersions"),
        Err(error @ ClientError::Rpc(RpcError { code, data, .. })) => match *code {
            RpcError::UNSUPPORTED_VERSION => data.as_ref().and_then(|data| data.get("supported")),
            RpcError::HEADER_MISMATCH | RpcError::MISSING_CAPABILITY => return Err(error.clone()),
            _ => None,
        },
        Err(ClientError::Http { status, .. }) if !hides_revision(*status) => None,
        Err(ClientError::Protocol(_)) => None,
        Err(error) => return Err(error.clone()),
    };
    let Some(offered) = offered else {
        return initialize(connection, NEWEST_WITH_HANDSHAKE, false).await;
    };
    let usable = |one: &&Revision| lists(offered, **one) && (found.is_ok() || one.has_handshake());
    match Revision::ALL.iter().find(usable) {
        Some(&older) if older.has_handshake() => initialize(connection, older, false).await,
        Some(&revision) => Ok((revision, ServerInfo::from_result(&found?))),
        None => Err(ClientError::Protocol(format!(
            "the server speaks only {offered}, and this client none of those"
        ))),
    }
}

/// A server that refuses the revision but lists it, as replicas may during an upgrade, is asked once more.
async fn probe(connection: &Arc<Connection>) -> Result<Value, ClientError> {
    match request(connection, Method::Discover, Value::Null).await {
        Err(ClientError::Rpc(RpcError {
            code: RpcError::UNSUPPORTED_VERSION,
            data: Some(data),
            ..
        })) if lists(&data["supported"], Revision::V2026_07_28) => {
            request(connection, Method::Discover, Value::Null).await
        }
        found => found,
    }
}

/// Whether a status is about access or load, and so says nothing of what the server speaks.
fn hides_revision(status: u16) -> bool {
    matches!(status, 401 | 403 | 407 | 408 | 429 | 500 | 502..)
}

async fn discover_chosen(connection: &Arc<Connection>, chosen: Revision) -> Negotiated {
    let reason = match probe(connection).await {
        Ok(result) if lists(&result["supportedVersions"], chosen) => {
            return Ok((chosen, ServerInfo::from_result(&result)));
        }
        Ok(result) => format!("it offers {}", result["supportedVersions"]),
        Err(no @ (ClientError::Rpc(_) | ClientError::Http { status: 400, .. })) => no.to_string(),
        Err(error) => return Err(error),
    };
    Err(not_spoken(chosen, &reason))
}

fn not_spoken(revision: Revision, reason: &str) -> ClientError {
    ClientError::Protocol(format!("the server does not speak {revision}: {reason}"))
}

fn lists(offered: &Value, revision: Revision) -> bool {
    let name = revision.as_str().into();
    offered.as_array().is_some_and(|all| all.contains(&name))
}

/// Unless `insist`, the server may answer with any revision that has a handshake.
async fn initialize(connection: &Arc<Connection>, wanted: Revision, insist: bool) -> Negotiated {
    let settings = &connection.settings;
    let params = json!({
        "protocolVersion": wanted.as_str(),
        "capabilities": settings.declared_capabilities(),
        "clientInfo": settings.identity,
    });
    let result = request(connection, Method::Initialize, params).await?;
    let offered = &result["protocolVersion"];
    let revision = (offered.as_str().and_then(|name| name.parse().ok()))
        .filter(|one: &Revision| one.has_handshake() && (!insist || *one == wanted))
        .ok_or_else(|| not_spoken(wanted, &format!("it offers {offered}")))?;
    let initialized = Request::new(NotificationMethod::Initialized, Default::default());
    tolerate_refusal(connection.notify(initialized).await)?;

    let server = ServerInfo::from_result(&result);
    if let Some(level) = settings.log_level.filter(|_| server.offers("logging")) {
        tolerate_refusal(request(connection, Method::SetLogLevel, json!({"level": level})).await)?;
    }
    Ok((revision, server))
}

/// A server that lacks a minor step of the handshake can still be used.
fn tolerate_refusal<T>(step: Result<T, ClientError>) -> Result<(), ClientError> {
    if let Err(ClientError::Rpc(error)) = &step {
        tracing::warn!("the server refused a step of the handshake: {error}");
        return Ok(());
    }
    step.map(drop)
}

async fn request(
    to: &Arc<Connection>,
    method: Method,
    params: Value,
) -> Result<Value, ClientError> {
    let mut sent = to.request(&Request::new(method, object(params)?))?;
    complete(sent.result(hides_revision, |_| Ok(())).await?)
}
