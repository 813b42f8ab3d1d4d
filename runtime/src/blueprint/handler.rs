//! One erased signature for every kind of method, so that only decoding and encoding are generic.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::value::{Node, Shape, Violations, decode};
use crate::{Content, Context, Error, PromptMessage, ResourcePage};

pub(crate) type Running = BoxFuture<'static, Result<Output, Error>>;

type Start = dyn Fn(Context, &Shape, Node<'_>) -> Result<Running, Violations> + Send + Sync;

pub(crate) struct Handler(Box<Start>);

impl Handler {
    pub(crate) fn new<I, O, F>(method: impl Fn(Context, I) -> F + Send + Sync + 'static) -> Self
    where
        I: DeserializeOwned + Send + 'static,
        O: IntoOutput,
        F: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let method = Arc::new(method);
        Self(Box::new(move |context, shape, input| {
            // Called only when polled: a closure may do its work before it returns a future.
            let (method, input) = (Arc::clone(&method), decode(shape, input)?);
            Ok(Box::pin(async move {
                method(context, input).await?.into_output()
            }))
        }))
    }

    /// Decodes a checked input. The method begins when the future is first polled.
    pub(crate) fn start(
        &self,
        context: &Context,
        shape: &Shape,
        input: Node<'_>,
    ) -> Result<Running, Violations> {
        self.0(context.clone(), shape, input)
    }
}

/// What a method gave.
pub enum Output {
    /// Nothing; or, from a prompt, that it declines.
    Empty,
    /// Text.
    Text(String),
    /// JSON, not yet checked.
    Json(String),
    /// Bytes.
    Bytes(Vec<u8>),
    /// Content blocks.
    Content(Vec<Content>),
    /// A prompt's messages.
    Messages(Vec<PromptMessage>),
    /// Completions.
    Completions(Vec<String>),
    /// A page of resources.
    Page(ResourcePage),
}

/// A type that a method may give.
pub trait IntoOutput {
    /// Erases the type.
    fn into_output(self) -> Result<Output, Error>;
}

/// A result that is sent as JSON.
pub struct Json<T>(pub T);

#[cfg(feature = "bytes")]
impl<T> Json<T> {
    /// For a result that holds `bytes` outside any struct.
    pub fn encoded_as<A: serde_with::SerializeAs<T>>(value: T) -> Json<impl Serialize> {
        struct EncodedAs<T, A>(T, std::marker::PhantomData<fn(A)>);

        impl<T, A: serde_with::SerializeAs<T>> Serialize for EncodedAs<T, A> {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                A::serialize_as(&self.0, serializer)
            }
        }

        Json(EncodedAs::<T, A>(value, std::marker::PhantomData))
    }
}

/// The contents of a resource with `output: bytes`.
pub struct Blob(pub Vec<u8>);

/// The input of an operation that takes none.
#[derive(Serialize, Deserialize)]
pub struct NoInput {}

impl<T: Serialize> IntoOutput for Json<T> {
    fn into_output(self) -> Result<Output, Error> {
        Ok(Output::Json(crate::json::one_line(&self.0)?))
    }
}

macro_rules! into_output {
    ($($type:ty => $convert:expr,)*) => {$(
        impl IntoOutput for $type {
            fn into_output(self) -> Result<Output, Error> {
                let convert: fn(Self) -> Output = $convert;
                Ok(convert(self))
            }
        }
    )*};
}

into_output! {
    () => |()| Output::Empty,
    String => Output::Text,
    Blob => |Blob(bytes)| Output::Bytes(bytes),
    Vec<Content> => Output::Content,
    Vec<PromptMessage> => Output::Messages,
    Option<Vec<PromptMessage>> => |messages| messages.map_or(Output::Empty, Output::Messages),
    Vec<String> => Output::Completions,
    ResourcePage => Output::Page,
}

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
