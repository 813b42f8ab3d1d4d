//! A server's URL, and the requests that both HTTP transports make to it.

use std::borrow::Cow;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Uri};

use super::outgoing::{HeaderChanges, Outgoing, header_changes};
use crate::client::ClientError;
#[cfg(feature = "sign-in")]
use crate::client::sign_in::Authorizer;
use crate::client::transport::Address;
use crate::http_client::{self, HttpClient, Response, SystemRoots, url};
use crate::protocol;

pub(super) const JSON_OR_EVENTS: HeaderValue =
    HeaderValue::from_static("application/json, text/event-stream");

pub(crate) struct ServerUrl {
    client: HttpClient,
    pub(super) url: Uri,
    headers: HeaderChanges,
    #[cfg(feature = "sign-in")]
    authorizer: Option<Authorizer>,
}

impl ServerUrl {
    pub(crate) fn new(address: &Address) -> Result<Self, ClientError> {
        let url = parse(&address.url)
            .map_err(|why| ClientError::Invalid(format!("the server's URL {why}")))?;
        // Plain HTTP never leaves its origin, and so never needs certificates.
        let roots = if url::is_https(&url) {
            SystemRoots::Optional
        } else {
            SystemRoots::Unused
        };
        let headers = address.headers.iter();
        Ok(Self {
            client: HttpClient::new(roots, &address.roots).map_err(ClientError::Invalid)?,
            #[cfg(feature = "sign-in")]
            authorizer: Authorizer::new(&url, address.sign_in.clone(), &address.roots)?,
            url,
            headers: header_changes(headers.map(|(name, value)| (&**name, Some(&**value))))?,
        })
    }

    pub(super) async fn get_events(
        &self,
        mut headers: HeaderMap,
        is_connecting: bool,
    ) -> Result<Response, ClientError> {
        headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        let request = self.request(Method::GET, &self.url, headers, None)?;
        let response = self.exchange(request, None, is_connecting).await?;
        if is_event_stream(&response) {
            return Ok(response);
        }
        let (status, headers) = (response.status().as_u16(), response.headers());
        Err(ClientError::http(status, headers, "not an event stream"))
    }

    pub(super) async fn send(
        &self,
        method: Method,
        url: &Uri,
        headers: HeaderMap,
        message: Option<&Outgoing>,
    ) -> Result<Response, ClientError> {
        let request = self.request(method, url, headers, message)?;
        let method = message.and_then(|message| protocol::Method::parse(&message.method));
        let is_connecting = matches!(
            method,
            Some(protocol::Method::Discover | protocol::Method::Initialize)
        );
        self.exchange(request, message, is_connecting).await
    }

    /// A body or an event, without any token that could go from it into an error or a log.
    pub(super) fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        #[cfg(feature = "sign-in")]
        if let Some(authorizer) = &self.authorizer {
            return authorizer.redact_unless_result(text);
        }
        text.into()
    }

    /// Ends once `limit` has passed with no waiting for the user in it.
    pub(crate) async fn deadline(&self, limit: Duration) {
        #[cfg(feature = "sign-in")]
        if let Some(authorizer) = &self.authorizer {
            return authorizer.deadline(limit).await;
        }
        tokio::time::sleep(limit).await;
    }

    #[cfg(feature = "sign-in")]
    pub(crate) fn authorizer(&self) -> Result<&Authorizer, ClientError> {
        let missing = || ClientError::Invalid("the client has no `SignIn`".into());
        self.authorizer.as_ref().ok_or_else(missing)
    }

    #[cfg(feature = "sign-in")]
    pub(crate) async fn login(&self, probe: &Outgoing) -> Result<(), ClientError> {
        let headers = HeaderMap::from_iter([(ACCEPT, JSON_OR_EVENTS)]);
        let probe = self.request(Method::POST, &self.url, headers, Some(probe))?;
        self.authorizer()?.login(&self.client, probe).await
    }

    /// Signs in, unless the caller has set or removed `Authorization`. The user is asked only for
    /// what somebody waits for.
    #[cfg_attr(not(feature = "sign-in"), allow(unused_variables))]
    async fn exchange(
        &self,
        request: Request<Bytes>,
        message: Option<&Outgoing>,
        is_connecting: bool,
    ) -> Result<Response, ClientError> {
        #[cfg(feature = "sign-in")]
        if let Some(authorizer) = &self.authorizer
            && !self
                .changes(message)
                .any(|(name, _)| name == http::header::AUTHORIZATION)
        {
            let is_awaited = message.is_some_and(|message| message.awaits_reply);
            let may_ask = is_connecting || (is_awaited && !authorizer.asks_only_to_connect);
            // Boxed, so that every other client's calls stay small.
            return Box::pin(authorizer.send(&self.client, request, may_ask)).await;
        }
        Ok(self.client.send_following(request).await?)
    }

    fn changes<'a>(
        &'a self,
        message: Option<&'a Outgoing>,
    ) -> impl Iterator<Item = &'a (HeaderName, Option<HeaderValue>)> {
        let own = message.map(|message| message.changes.as_slice());
        self.headers.iter().chain(own.unwrap_or_default())
    }

    fn request(
        &self,
        method: Method,
        url: &Uri,
        mut headers: HeaderMap,
        message: Option<&Outgoing>,
    ) -> Result<Request<Bytes>, ClientError> {
        let mut request = Request::new(Bytes::new());
        headers.insert(USER_AGENT, http_client::USER_AGENT);
        if let Some(message) = message {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            *request.body_mut() = message.text.clone().into();
        }
        for (name, value) in self.changes(message) {
            match value {
                Some(value) => (headers.try_insert(name, value.clone()))
                    .map_err(|_| ClientError::Invalid("there are too many headers".into()))?,
                None => headers.remove(name),
            };
        }
        (*request.method_mut(), *request.uri_mut()) = (method, url.clone());
        *request.headers_mut() = headers;
        Ok(request)
    }
}

fn parse(text: &str) -> Result<Uri, String> {
    let url = match text.trim().parse() {
        Err(error) if text.contains("://") => return Err(format!("is not valid: {error}")),
        url => url.unwrap_or_default(),
    };
    Err(String::from(match Uri::scheme_str(&url) {
        _ if url::has_user_name(&url) => "holds a user name; send an Authorization header instead",
        Some("https") if !cfg!(feature = "client-tls") => {
            "is https, which needs the feature `client-tls`"
        }
        Some("http" | "https") => return Ok(url),
        _ => "must start with http:// or https://",
    }))
}

pub(super) fn is_event_stream(response: &Response) -> bool {
    response.status().is_success() && http_client::has_media_type(response, "text/event-stream")
}
