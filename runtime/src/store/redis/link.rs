//! The one connection to Redis, which carries both commands and the channel's messages.

use std::sync::Arc;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{
    AsyncConnectionConfig, Client, IntoConnectionInfo, ProtocolVersion, PushInfo, PushKind,
    RedisError, RedisResult, Value,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::event_queue::NOTE_OVERHEAD;
use crate::base::{ServerError, Signer};
use crate::store::Unreachable;

/// How long Redis has to accept a connection, or to answer a command.
pub(crate) const REDIS_TIMEOUT: Duration = Duration::from_secs(5);

/// How much may wait to be handled. More counts as a lost connection.
const QUEUED_BYTES: usize = 64 << 20;

pub(super) struct RedisLink {
    client: Client,
    /// The name of the channel, and the start of every key.
    pub(super) prefix: String,
    state: watch::Sender<State>,
}

#[derive(Clone)]
enum State {
    Starting,
    Up(MultiplexedConnection, CancellationToken),
    Down,
}

/// The channel's messages, until the connection is lost.
pub(super) struct Subscriber {
    messages: mpsc::UnboundedReceiver<(Vec<u8>, OwnedSemaphorePermit)>,
    lost: CancellationToken,
}

/// No error shows the URL, which may hold a password.
pub(crate) fn redis_client(url: &str) -> Result<Client, ServerError> {
    if url.starts_with("rediss:") || url.starts_with("valkeys:") {
        prepare_tls()?;
    }
    let client = url.into_connection_info().and_then(|info| {
        let settings = info.redis_settings().clone();
        Client::open(info.set_redis_settings(settings.set_protocol(ProtocolVersion::RESP3)))
    });
    client.map_err(|_| {
        ServerError::new("the Redis URL is not one such as redis://:password@host:6379")
    })
}

/// Channels ignore the database number, so only this keeps staging apart from production.
pub(crate) fn redis_prefix(name: &str, signer: &Signer) -> String {
    let sealed = signer.seal(&["replicas", name], "");
    let deployment: String = sealed.chars().skip(1).take(12).collect();
    format!("mcp-gen:{name}:{deployment}")
}

impl RedisLink {
    pub(super) fn new(url: &str, prefix: String) -> Result<Self, ServerError> {
        Ok(Self {
            client: redis_client(url)?,
            prefix,
            state: watch::Sender::new(State::Starting),
        })
    }

    pub(super) async fn connect(&self) -> RedisResult<Subscriber> {
        let (sender, messages) = mpsc::unbounded_channel();
        let room = Arc::new(Semaphore::new(QUEUED_BYTES));
        let lost = CancellationToken::new();
        let lose = lost.clone();
        let receive = move |mut push: PushInfo| {
            let is_lost = match (push.kind, push.data.pop()) {
                (PushKind::Message, Some(Value::BulkString(note))) => {
                    let size = u32::try_from(note.len() + NOTE_OVERHEAD).unwrap_or(u32::MAX);
                    let room = Arc::clone(&room).try_acquire_many_owned(size);
                    !room.is_ok_and(|room| sender.send((note, room)).is_ok())
                }
                (kind, _) => kind == PushKind::Disconnection,
            };
            if is_lost {
                // No later message may get through, or it would hide the gap.
                room.close();
                lose.cancel();
            }
            Ok::<(), ()>(())
        };
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(REDIS_TIMEOUT))
            .set_response_timeout(Some(REDIS_TIMEOUT))
            .set_push_sender(receive);
        let connecting = async {
            let mut connection = self
                .client
                .get_multiplexed_async_connection_with_config(&config)
                .await?;
            // One that is loading, full or read-only accepts a connection, and is no use.
            let probe = format!("{}:probe", self.prefix);
            redis::Cmd::pset_ex(probe, "", 1)
                .exec_async(&mut connection)
                .await?;
            connection.subscribe(&self.prefix).await?;
            Ok(connection)
        };
        let connection: RedisResult<_> = connecting.await;
        let connection = connection.inspect_err(|_| self.disconnect())?;
        self.state.send_replace(State::Up(connection, lost.clone()));
        Ok(Subscriber { messages, lost })
    }

    pub(super) fn is_up(&self) -> bool {
        matches!(&*self.state.borrow(), State::Up(_, lost) if !lost.is_cancelled())
    }

    pub(super) fn disconnect(&self) {
        self.state.send_replace(State::Down);
    }

    /// Fails at once while Redis is down, but waits for the very first attempt to connect. A
    /// failure ends the connection: whatever was missed is made up for on the next one.
    pub(super) async fn run<T, F>(
        &self,
        commands: impl FnOnce(MultiplexedConnection) -> F,
    ) -> Result<T, Unreachable>
    where
        F: Future<Output = Result<T, RedisError>>,
    {
        let mut state = self.state.subscribe();
        let started = state.wait_for(|state| !matches!(state, State::Starting));
        let Ok(State::Up(connection, lost)) = started.await.map(|state| state.clone()) else {
            return Err(Unreachable);
        };
        let outcome = lost.run_until_cancelled(commands(connection)).await;
        outcome.ok_or(Unreachable)?.map_err(|error| {
            tracing::warn!(%error, "a Redis command failed");
            lost.cancel();
            Unreachable
        })
    }

    pub(super) async fn publish(&self, notes: &[Arc<str>]) -> Result<(), Unreachable> {
        let mut pipeline = redis::pipe();
        for note in notes {
            pipeline.publish(&self.prefix, &**note).ignore();
        }
        self.run(|mut connection| async move { pipeline.exec_async(&mut connection).await })
            .await
    }

    pub(super) async fn ping(&self) -> Result<(), Unreachable> {
        self.run(
            |mut connection| async move { redis::cmd("PING").exec_async(&mut connection).await },
        )
        .await
    }
}

impl Subscriber {
    /// What arrived before the connection was lost is still handed out.
    pub(super) async fn next(&mut self) -> Option<Vec<u8>> {
        tokio::select! {
            biased;
            message = self.messages.recv() => message.map(|(message, _room)| message),
            () = self.lost.cancelled() => None,
        }
    }
}

/// The Redis library uses the process's provider, and panics if it cannot tell which that is.
#[cfg(feature = "redis-tls")]
fn prepare_tls() -> Result<(), ServerError> {
    let _ = Arc::unwrap_or_clone(crate::base::tls::provider()).install_default();
    Ok(())
}

#[cfg(not(feature = "redis-tls"))]
fn prepare_tls() -> Result<(), ServerError> {
    Err(ServerError::new(
        "Redis over TLS needs the `redis-tls` feature of mcp-gen-runtime",
    ))
}
