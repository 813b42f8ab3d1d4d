//! A request that a caller can still adjust, and the rounds that it may take.

use std::fmt;
use std::pin::Pin;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::connection::Request;
use super::link::HeaderChanges;
use super::results::typed;
use super::{Client, ClientError, Object, Progress, input, lock, negotiate};
use crate::RpcError;

/// A server that asks for input more often than this in one call is taken to be stuck.
const MAX_ROUNDS: usize = 64;

type Decode<T> = fn(Value) -> Result<T, ClientError>;
type Watcher = Box<dyn FnMut(&Progress) -> Result<(), ClientError> + Send>;

/// A request that is sent when awaited. Dropping its future cancels it on the server.
///
/// # Errors
///
/// Awaiting it gives a [`ClientError`] if the arguments are not an object, the server refuses or is
/// lost, the time runs out, or the result is not of the wanted form.
#[must_use = "a call is sent only when it is awaited"]
pub struct Call<T> {
    prepared: Result<(Client, Request), ClientError>,
    timeout: Option<Duration>,
    watchers: Vec<Watcher>,
    decode: Decode<T>,
}

impl<T> Call<T> {
    pub(super) fn new(
        client: &Client,
        method: &str,
        params: Result<Object, ClientError>,
        decode: Decode<T>,
    ) -> Self {
        let prepared = params.map(|params| (client.clone(), Request::new(method, params)));
        Self {
            prepared,
            timeout: None,
            watchers: Vec::new(),
            decode,
        }
    }

    pub(super) fn failed(error: ClientError, decode: Decode<T>) -> Self {
        Self {
            prepared: Err(error),
            timeout: None,
            watchers: Vec::new(),
            decode,
        }
    }

    #[doc(hidden)]
    pub fn decoding<U>(self, decode: Decode<U>) -> Call<U> {
        Call {
            prepared: self.prepared,
            timeout: self.timeout,
            watchers: self.watchers,
            decode,
        }
    }

    pub(super) fn changing_headers(mut self, headers: &HeaderChanges) -> Self {
        if let Ok((_, request)) = &mut self.prepared {
            request.headers.clone_from(headers);
        }
        self
    }

    /// How long the whole call may take, answers to the server's questions included.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Asks for progress, and shows each report to `watch` as it comes.
    pub fn on_progress(mut self, mut watch: impl FnMut(&Progress) + Send + 'static) -> Self {
        self.watchers.push(Box::new(move |progress| {
            watch(progress);
            Ok(())
        }));
        self
    }

    /// Gives each item of a streaming tool to `take` as it comes. One that is not an `I` fails the call.
    pub fn on_item<I: DeserializeOwned>(self, mut take: impl FnMut(I) + Send + 'static) -> Self {
        self.try_on_item(move |item| typed("a stream item", item).map(&mut take))
    }

    pub(super) fn try_on_item(
        mut self,
        mut take: impl FnMut(&Value) -> Result<(), ClientError> + Send + 'static,
    ) -> Self {
        self.watchers.push(Box::new(move |progress| {
            progress.item.as_ref().map_or(Ok(()), &mut take)
        }));
        self
    }
}

impl<T: 'static> IntoFuture for Call<T> {
    type Output = Result<T, ClientError>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send>>;

    fn into_future(mut self) -> Self::IntoFuture {
        Box::pin(async move {
            let (client, mut request) = self.prepared?;
            request.progress = !self.watchers.is_empty();
            let method = request.method.clone();
            let limit = self.timeout.unwrap_or(client.connection.settings.timeout);
            let rounds = client.rounds(request, &mut self.watchers);
            (self.decode)(client.connection.within(limit, &method, rounds).await?)
        })
    }
}

impl<T> fmt::Debug for Call<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let method = self.prepared.as_ref().map(|(_, request)| &request.method);
        f.debug_struct("Call")
            .field("method", &method)
            .finish_non_exhaustive()
    }
}

impl Client {
    async fn rounds(
        &self,
        mut request: Request,
        watchers: &mut [Watcher],
    ) -> Result<Value, ClientError> {
        let connection = &self.connection;
        let mirrored = request.method == "tools/call" && connection.mirrors_arguments();
        if mirrored && lock(&connection.mirrors).is_none() {
            // If listing fails, the call itself will say what is wrong, or may even work.
            self.list_tools().await.ok();
        }
        let mut may_repair = true;
        for _ in 0..MAX_ROUNDS {
            negotiate::renew_session(connection, self.revision).await?;
            let watch = |notification| match Progress::from_notification(notification) {
                Some(progress) => watchers.iter_mut().try_for_each(|watch| watch(&progress)),
                None => Ok(()),
            };
            let outcome = connection.request(&request)?.result(watch).await;
            match outcome {
                Ok(result) => {
                    let handlers = &connection.settings.handlers;
                    if !input::prepare_retry(handlers, &result, &mut request.params).await? {
                        return Ok(result);
                    }
                }
                // In both of these cases the server has not run the request, so it is safe to repeat.
                Err(ClientError::Http { status: 404, .. })
                    if may_repair && self.revision.has_handshake() =>
                {
                    may_repair = false;
                }
                Err(ClientError::Rpc(error))
                    if may_repair && mirrored && error.code == RpcError::HEADER_MISMATCH =>
                {
                    may_repair = false;
                    self.list_tools().await?;
                }
                Err(error) => return Err(error),
            }
        }
        Err(ClientError::Protocol(format!(
            "the server still asks for input after {MAX_ROUNDS} rounds"
        )))
    }
}
