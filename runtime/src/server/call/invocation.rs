//! Runs one call: its place in the queue, its middleware, its timeout, and its cancellation.

use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use futures_util::FutureExt;

use super::handler::{Handler, Running};
use super::middleware::Next;
use super::output::Output;
use super::{Call, Context};
use crate::base::{Error, OperationKind, yield_once};
use crate::protocol::Method;
use crate::server::fault::Fault;
use crate::server::origin::{Channel, Streaming};
use crate::value::Node;

/// A call that has its place. Dropping it, however that comes about, ends the context's sending.
pub(crate) struct Invocation {
    context: Context,
    /// Set while the method has begun and not returned.
    is_interrupted: bool,
}

impl Context {
    /// Counts the call against the rate limits, and waits for a place among those in flight.
    pub(crate) async fn admit(self) -> Result<Invocation, Fault> {
        let Call {
            server,
            origin,
            operation,
            method,
            ..
        } = &*self.0;
        let tool = (*method == Some(Method::CallTool)).then(|| operation.name());
        // A task was counted before it was stored.
        if self.task().is_none() {
            server.settings().throttle.admit(&origin.caller, tool)?;
        }
        let permit = match server.gate().try_enter() {
            Some(permit) => permit,
            None => self.unless_ended(server.gate().enter()).boxed().await??,
        };
        self.0.state.lock().permit = Some(Arc::new(permit));
        if origin.is_resumable() {
            server.restrict_stream(origin, &operation.access);
        }
        Ok(Invocation {
            context: self,
            is_interrupted: false,
        })
    }

    pub(crate) fn check_input(&self, input: &mut Node<'_>) -> Result<(), Fault> {
        let mode = self.server().settings().arguments;
        let checked = self.0.operation.check_input(input, mode);
        checked.map_err(|violations| self.violated(&violations))
    }

    /// The method alone, with no middleware. It begins when the future is first polled.
    pub(crate) fn start(&self, handler: &Handler, input: Node<'_>) -> Result<Running, Fault> {
        let method = handler
            .start(self, input)
            .map_err(|violations| self.violated(&violations))?;
        Ok(match &self.0.operation.items {
            Some(shape) => self.clone().with_items(Arc::clone(shape), method).boxed(),
            None => method,
        })
    }

    /// Drops `work` if the call is cancelled, or the server's grace period runs out.
    async fn unless_ended<T>(&self, work: impl Future<Output = T>) -> Result<T, Fault> {
        let mut work = pin!(work);
        let mut ending = None;
        std::future::poll_fn(|cx| {
            let _watched = self.server().0.watchdog.watch();
            if !self.is_cancelled()
                && let Poll::Ready(value) = work.as_mut().poll(cx)
            {
                return Poll::Ready(Ok(value));
            }
            // Work that is ready at once never registers with the flags, one of which all calls share.
            let ending = ending.get_or_insert_with(|| self.ending().boxed());
            ending.as_mut().poll(cx).map(Err)
        })
        .await
    }

    async fn ending(&self) -> Fault {
        let Call { origin, cancel, .. } = &*self.0;
        if origin.streaming == Streaming::Early && self.has_reply() && !self.is_cancelled() {
            origin.outlet.iter().for_each(|outlet| outlet.open());
        }
        match cancel
            .unless_cancelled(origin.lifetime.aborted.cancelled())
            .await
        {
            Some(()) => Fault::unavailable("The server stopped before this call finished"),
            None => Fault::Cancelled,
        }
    }

    async fn within_timeout(&self, running: Running) -> Result<Result<Output, Error>, Fault> {
        let operation = &self.0.operation;
        let Some(limit) = operation
            .timeout
            .or(self.server().settings().limits.call_timeout)
        else {
            return Ok(running.await);
        };
        let timed = Box::pin(tokio::time::timeout(limit, running)).await;
        timed
            .map_err(|_| Fault::internal(format!("{} timed out after {limit:?}", operation.name())))
    }

    fn has_reply(&self) -> bool {
        self.0.operation.access.kind != OperationKind::Notification
    }
}

impl Invocation {
    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    /// Decodes a checked input. The future then borrows nothing, and runs the chain and the method.
    pub(crate) fn run(
        self,
        handler: &Handler,
        input: Node<'_>,
    ) -> impl Future<Output = Result<Output, Fault>> + Send + use<> {
        let context = &self.context;
        let mut chain = context.server().settings().chain.iter();
        let running = match chain.any(|member| member.wraps(context.resource_name())) {
            false => context.start(handler, input),
            true => Next::new(context, 0, handler, input.into_owned())
                .map(|next| async move { Ok(next.run().await?.0) }.boxed()),
        };
        self.finish(running.map_err(Box::new))
    }

    async fn finish(mut self, running: Result<Running, Box<Fault>>) -> Result<Output, Fault> {
        let (context, running) = (&self.context, running.map_err(|fault| *fault)?);
        // A pipe's reader polls a message once and then spawns it, so this keeps a user's code off
        // the reader. A notification stays there, so that the next message sees its effect.
        if context.0.origin.channel == Channel::Pipe && context.has_reply() {
            yield_once().await;
        }
        self.is_interrupted = true;
        let result = context.unless_ended(context.within_timeout(running)).await;
        self.is_interrupted = !matches!(result, Ok(Ok(_)));
        if context.is_cancelled() {
            return Err(match context.0.state.lock().is_reader_stalled {
                true => {
                    Fault::unavailable("The call was stopped, since its client was not reading")
                }
                false => Fault::Cancelled,
            });
        }
        let output = result?.and_then(|output| output.map_err(|error| context.failed(error)));
        output.map_err(|fault| context.warn_of_writes(fault))
    }
}

impl Drop for Invocation {
    fn drop(&mut self) {
        let mut state = self.context.0.state.lock();
        state.finished = true;
        state.permit = None;
        if self.is_interrupted {
            self.context.0.cancel.cancel();
        }
    }
}
