//! One erased signature for every kind of method, so that only decoding and encoding are generic.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Context;
use super::output::{IntoOutput, Output};
use crate::base::Error;
use crate::value::{Checked, Decoded, Node, Violations, decode, decode_with};

pub(crate) type Running = BoxFuture<'static, Result<Output, Error>>;

/// Decodes a checked input, and gives a future that has not begun. It is a plain function, so
/// nothing is compiled for each one but its own body.
pub(crate) type Starter<S> = fn(Arc<S>, Context, &mut Checked<'_>) -> Decoded<Running>;

type Start = dyn Fn(&Context, Node<'_>) -> Result<Running, Violations> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Handler(Arc<Start>);

impl Handler {
    pub(crate) fn new<I, O, F>(method: impl Fn(Context, I) -> F + Send + Sync + 'static) -> Self
    where
        I: DeserializeOwned + Send + 'static,
        O: IntoOutput,
        F: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let method = Arc::new(method);
        Self::untyped(move |context, input| {
            // Called only when polled: a closure may do its work before it returns a future.
            let input = decode(context.0.operation.input, input)?;
            let (method, context) = (Arc::clone(&method), context.clone());
            Ok(Box::pin(async move {
                method(context, input).await?.into_output()
            }))
        })
    }

    pub(crate) fn started_by<S: Send + Sync + 'static>(state: Arc<S>, start: Starter<S>) -> Self {
        Self::untyped(move |context, input| {
            decode_with(context.0.operation.input, input, |input| {
                start(Arc::clone(&state), context.clone(), input)
            })
        })
    }

    pub(crate) fn untyped(
        start: impl Fn(&Context, Node<'_>) -> Result<Running, Violations> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(start))
    }

    /// One that always gives the same.
    pub(crate) fn fixed(output: impl Fn() -> Output + Send + Sync + 'static) -> Self {
        Self::untyped(move |_, _| Ok(Box::pin(std::future::ready(Ok(output())))))
    }

    /// Decodes a checked input. The method begins when the future is first polled.
    pub(crate) fn start(&self, context: &Context, input: Node<'_>) -> Result<Running, Violations> {
        self.0(context, input)
    }
}

/// What the function that starts a tool ends with.
#[inline(always)]
pub fn start(
    call: impl Future<Output = Result<Output, Error>> + Send + 'static,
) -> Decoded<Running> {
    Ok(Box::pin(call))
}

/// The input of an operation that takes none.
#[derive(Serialize, Deserialize)]
pub struct NoInput {}

/// Runs a `blocking: true` call on the blocking pool. Its future need not be `Send`.
///
/// A plain executor drives it: under tokio's own `block_on`, `blocking_lock` would panic.
pub async fn blocking<T, F>(
    context: Context,
    call: impl FnOnce(Context) -> F + Send + 'static,
) -> Result<T, Error>
where
    T: Send + 'static,
    F: Future<Output = Result<T, Error>>,
{
    let permit = context.0.state.lock().permit.clone();
    let span = tracing::Span::current();
    let task = tokio::task::spawn_blocking(move || {
        let _permit = permit;
        if context.is_cancelled() {
            return Err("the call was cancelled before it began".into());
        }
        span.in_scope(|| pollster::block_on(call(context)))
    });
    task.await
        .unwrap_or_else(|error| match error.try_into_panic() {
            Ok(panic) => std::panic::resume_unwind(panic),
            Err(error) => Err(error.into()),
        })
}
