//! The HTTP+SSE transport of 2024-11-05: one event stream in, POSTs out.

use std::convert::Infallible;
use std::sync::Arc;

use http::{HeaderMap, Method, Uri};
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::endpoint::ServerUrl;
use super::event_stream::EventStream;
use super::outgoing::Outgoing;
use crate::client::ClientError;
use crate::client::lenient::is_reply;
use crate::client::router::{Event, MessageId, Router};
use crate::client::transport::Address;
use crate::http_client::{read_body, url};

pub(crate) struct HttpSse {
    pub(super) endpoint: ServerUrl,
    router: Arc<Router>,
    runtime: Handle,
    post_url: watch::Sender<Option<Uri>>,
}

impl HttpSse {
    pub(super) fn open(address: &Address, router: &Arc<Router>) -> Result<Arc<Self>, ClientError> {
        let link = Arc::new(Self {
            endpoint: ServerUrl::new(address)?,
            router: Arc::clone(router),
            runtime: Handle::current(),
            post_url: watch::Sender::new(None),
        });
        let reading = Arc::clone(&link);
        tokio::spawn(router.until_ended(async move {
            let Err(error) = reading.read().await;
            reading.router.end(error);
        }));
        Ok(link)
    }

    /// Waits for the event that says where to POST.
    pub(super) async fn post_url(&self) -> Result<Uri, ClientError> {
        let mut url = self.post_url.subscribe();
        let known = async { url.wait_for(Option::is_some).await.ok()?.clone() };
        tokio::select! {
            Some(url) = known => Ok(url),
            error = self.router.closed() => Err(error),
        }
    }

    pub(super) fn send(self: &Arc<Self>, message: Outgoing, id: MessageId) {
        let link = Arc::clone(self);
        self.runtime.spawn(self.router.until_ended(async move {
            let last = link.post(&message, id).await.unwrap_or_else(Event::Failed);
            link.router.emit(id, last);
        }));
    }

    async fn post(&self, message: &Outgoing, id: MessageId) -> Result<Event, ClientError> {
        let (url, headers) = (self.post_url().await?, HeaderMap::new());
        let posting = self
            .endpoint
            .send(Method::POST, &url, headers, Some(message));
        let (head, body) = posting.await?.into_parts();
        let (status, headers) = (head.status.as_u16(), head.headers);
        self.router.emit(id, Event::Http(status, headers.clone()));
        let body = read_body(body, self.router.max_message_bytes).await?;
        let body = String::from_utf8_lossy(&body);
        let body = self.endpoint.redact(&body);
        match body.parse().ok().filter(is_reply) {
            _ if head.status.is_success() => Ok(Event::Sent),
            Some(reply) => Ok(Event::Reply(reply)),
            None => Err(ClientError::http(status, &headers, &body)),
        }
    }

    async fn read(&self) -> Result<Infallible, ClientError> {
        let response = self.endpoint.get_events(HeaderMap::new(), true).await?;
        let mut events = EventStream::new(response, self.router.max_message_bytes);
        while let Some(event) = events.next().await? {
            if event.event == "endpoint" {
                let url = url::resolve_within_origin(&self.endpoint.url, event.data.trim());
                self.post_url
                    .send_replace(Some(url.map_err(ClientError::Protocol)?));
            } else if event.event == "message" {
                self.router
                    .receive(&self.endpoint.redact(&event.data), None);
            }
        }
        Err(ClientError::disconnected(
            "the server closed its event stream",
        ))
    }
}
