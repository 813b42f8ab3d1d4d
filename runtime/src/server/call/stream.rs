//! The handles through which a method sends a series of things: items, or changes.

use std::pin::pin;
use std::sync::Arc;

use futures_util::{Stream, StreamExt};
use serde::Serialize;

use super::Context;
use super::handler::Running;
use super::output::Output;
use crate::base::{Error, opaque_debug};
use crate::protocol::meta;
use crate::session::Event;
use crate::value::{EncodeError, Node, OutputShape};

/// The items of one call.
pub(super) struct Items {
    shape: Arc<OutputShape>,
    /// Their JSON with commas between, if they are the result.
    kept: Option<String>,
    /// Set by an item that could not be sent. The call then fails, whatever its method returns.
    fault: Option<String>,
}

/// Where a tool with `stream:` sends its items.
pub struct StreamSender<T> {
    context: Context,
    encode: fn(&T) -> Result<String, EncodeError>,
}

impl<T> StreamSender<T> {
    #[doc(hidden)]
    pub fn new(context: &Context) -> Self
    where
        T: Serialize,
    {
        Self {
            context: context.clone(),
            encode: |item| crate::value::one_line(item),
        }
    }

    /// For items that hold `bytes` outside any struct.
    #[doc(hidden)]
    #[cfg(feature = "bytes")]
    pub fn encoded_as<A: serde_with::SerializeAs<T>>(context: &Context) -> Self {
        let encode =
            |item: &T| crate::value::one_line(&serde_with::ser::SerializeAsWrap::<T, A>::new(item));
        Self {
            context: context.clone(),
            encode,
        }
    }

    /// Sends one item, waiting while the client is behind.
    ///
    /// # Errors
    ///
    /// If the item breaks its schema, or the call is cancelled or over.
    pub fn send(&self, item: T) -> impl Future<Output = Result<(), Error>> + Send + use<'_, T> {
        let json = (self.encode)(&item).map_err(|error| error.to_string());
        self.context.send_item(json)
    }

    /// Sends every item of a stream.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub async fn send_all(&self, items: impl Stream<Item = T>) -> Result<(), Error> {
        self.try_send_all(items.map(Ok::<T, Error>)).await
    }

    /// Sends every item of a stream that may fail.
    ///
    /// # Errors
    ///
    /// The stream's first error, or as [`send`](Self::send).
    pub async fn try_send_all<E: Into<Error>>(
        &self,
        items: impl Stream<Item = Result<T, E>>,
    ) -> Result<(), Error> {
        let mut items = pin!(items.map(|item| item.map_err(Into::into)));
        while let Some(item) = items.next().await {
            self.send(item?).await?;
        }
        Ok(())
    }
}

impl<T> Clone for StreamSender<T> {
    fn clone(&self) -> Self {
        Self {
            context: self.context.clone(),
            encode: self.encode,
        }
    }
}

opaque_debug!(StreamSender<T>);

impl Context {
    /// Lets one run of a method send items. If they are its result, they become its output.
    pub(super) async fn with_items(
        self,
        shape: Arc<OutputShape>,
        method: Running,
    ) -> Result<Output, Error> {
        let kept = self.0.operation.items_are_result.then(String::new);
        self.0.state.lock().items = Some(Items {
            shape,
            kept,
            fault: None,
        });
        let output = method.await?;
        match self.0.state.lock().items.take() {
            Some(Items {
                fault: Some(fault), ..
            }) => Err(fault.into()),
            Some(Items {
                kept: Some(items), ..
            }) => Ok(Output::Items(format!("[{items}]"))),
            _ => Ok(output),
        }
    }

    async fn send_item(&self, json: Result<String, String>) -> Result<(), Error> {
        let json = self.keep_item(json)?;
        let Some(token) = self.progress_token() else {
            self.skip(json.len()).await;
            return Ok(());
        };
        let text = json
            .starts_with('"')
            .then(|| Node::parse(&json, 0).ok())
            .flatten();
        self.send(|state| {
            let count = state.last_progress.map_or(1.0, |last| last.floor() + 1.0);
            let message = text.as_ref().and_then(Node::as_str);
            self.progress_notification(token, state, count, message, |params| {
                params.object("_meta", |entries| entries.raw(meta::ITEM, &json))
            })
        })
        .await;
        Ok(())
    }

    fn keep_item(&self, json: Result<String, String>) -> Result<String, Error> {
        let mut state = self.0.state.lock();
        let is_over = state.finished || self.is_cancelled();
        let Some(items) = state.items.as_mut().filter(|_| !is_over) else {
            return Err("the call is cancelled or over, so it takes no more items".into());
        };
        let checked =
            json.and_then(|json| items.shape.check(json).map_err(|faults| faults.to_string()));
        let json = checked.map_err(|cause| {
            items
                .fault
                .insert(format!("a stream item breaks its schema: {cause}"))
                .clone()
        })?;
        let limit = self.server().settings().limits.item_bytes;
        if let Some(kept) = &mut items.kept {
            kept.extend([if kept.is_empty() { "" } else { "," }, &json]);
        }
        if items.kept.take_if(|kept| kept.len() > limit).is_some() {
            let fault = format!("the stream's items pass the limit `item_bytes`, of {limit}");
            let fault = items.fault.insert(fault);
            // A client that gets them one by one may never want the result.
            if self.progress_token().is_none() || self.0.origin.stream().is_none() {
                return Err(fault.clone().into());
            }
        }
        Ok(json)
    }
}

/// Where a `watch` method reports that its resource changed.
#[derive(Clone, Debug)]
pub struct Changes(Context);

impl Changes {
    #[doc(hidden)]
    pub fn new(context: &Context) -> Self {
        Self(context.clone())
    }

    /// Tells every subscriber of the watched URI to read it again.
    pub fn report(&self) {
        if let Some(topic) = self.0.0.uri.clone() {
            self.0
                .server()
                .broadcaster()
                .publish(&Event::Updated { topic });
        }
    }
}
