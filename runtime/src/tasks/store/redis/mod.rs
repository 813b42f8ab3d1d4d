//! Tasks that replicas share. A consumer group of Redis finds those whose replica has died.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, RedisResult, Script, ScriptInvocation};

use super::usage::{Allowance, Limit};
use super::{EXPIRED_AT_ONCE, Round, Row, Stored, TaskStore};
use crate::base::ServerError;
use crate::server::Setup;
use crate::store::{REDIS_TIMEOUT, redis_client, redis_prefix};
use crate::tasks::record::now;

pub(crate) struct RedisTasks {
    client: Client,
    prefix: String,
    script: Script,
    takeover: Duration,
    /// One of its own, so that a large result holds up no session; and when it was made.
    connection: Mutex<Option<(MultiplexedConnection, Instant)>>,
}

impl RedisTasks {
    pub(crate) fn new(url: &str, setup: &Setup<'_>) -> Result<Self, ServerError> {
        let name = setup.registry.info.text("name").unwrap_or_default();
        Ok(Self {
            client: redis_client(url)?,
            prefix: format!("{}:tasks", redis_prefix(name, setup.signer)),
            script: Script::new(include_str!("tasks.lua")),
            takeover: setup.limits.task_takeover,
            connection: Mutex::default(),
        })
    }

    /// A failure ends the connection, and the next command makes another.
    fn with<'a, T, F>(
        &'a self,
        commands: impl FnOnce(MultiplexedConnection) -> F + Send + 'a,
    ) -> Stored<'a, T>
    where
        F: Future<Output = RedisResult<T>> + Send,
    {
        Box::pin(async move {
            let connection = self.connect().await?;
            let outcome = commands(connection).await;
            Ok(outcome.inspect_err(|_| *self.connection.lock() = None)?)
        })
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        if let Some((connection, _)) = &*self.connection.lock() {
            return Ok(connection.clone());
        }
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(REDIS_TIMEOUT))
            .set_response_timeout(Some(REDIS_TIMEOUT));
        let connecting = self
            .client
            .get_multiplexed_async_connection_with_config(&config);
        let fresh = (connecting.await?, Instant::now());
        Ok(self.connection.lock().get_or_insert(fresh).0.clone())
    }

    fn change(&self, name: &str) -> ScriptInvocation<'_> {
        let mut change = self.script.key(&self.prefix);
        change.arg(name);
        change
    }

    fn write(&self, name: &str, id: &str, row: &Row) -> ScriptInvocation<'_> {
        let mut change = self.change(name);
        change
            .arg(id)
            .arg(&row.owner)
            .arg(row.revision)
            .arg(&row.text);
        change
    }
}

impl TaskStore for RedisTasks {
    fn create<'a>(&'a self, id: &'a str, row: Row, most: Allowance) -> Stored<'a, Option<Limit>> {
        self.with(move |mut connection| async move {
            let mut change = self.write("create", id, &row);
            change.arg(most.0.as_flattened());
            let refusal: Option<usize> = change.invoke_async(&mut connection).await?;
            Ok(refusal.map(Limit::at))
        })
    }

    fn load<'a>(&'a self, id: &'a str) -> Stored<'a, Option<String>> {
        self.with(move |mut connection| async move {
            let reading = redis::Cmd::hget(format!("{}:task:{id}", self.prefix), "record");
            reading.query_async(&mut connection).await
        })
    }

    fn replace<'a>(&'a self, id: &'a str, row: Row) -> Stored<'a, bool> {
        self.with(move |mut connection| async move {
            let mut change = self.write("replace", id, &row);
            change.arg(row.expires.map(|time| time.to_string()).unwrap_or_default());
            change.invoke_async(&mut connection).await
        })
    }

    fn round(&self, running: Vec<String>, may_claim: bool) -> Stored<'_, Round> {
        self.with(move |mut connection| async move {
            // After an outage every task looks idle, until its replica is back too.
            let since = self.connection.lock().as_ref().map(|(_, since)| *since);
            let is_settled = since.is_some_and(|since| since.elapsed() >= self.takeover);
            let idle = (may_claim && is_settled).then(|| self.takeover.as_millis().to_string());
            let mut change = self.change("round");
            change
                .arg(now())
                .arg(EXPIRED_AT_ONCE)
                .arg(idle.unwrap_or_default())
                .arg(running);
            let (expired, revisions, unattended) = change.invoke_async(&mut connection).await?;
            Ok(Round {
                expired,
                revisions,
                unattended,
            })
        })
    }
}
