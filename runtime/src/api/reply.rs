//! What an API answered. Nothing leaves here with a secret in it.

use std::borrow::Cow;
use std::io::Read;

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use http::header::{AsHeaderName, CONTENT_ENCODING, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, StatusCode, Uri};
use mediatype::{MediaType, ReadParams, names};
use serde::de::DeserializeOwned;

use super::body::essence;
use super::compact::compact;
use super::secrets::Secrets;
use crate::base::{char_boundary, opaque_debug};
use crate::http_client::{self, HttpError, Response};
use crate::protocol::JsonText;

/// An API's answer, read whole and decompressed.
///
/// Wherever it repeats one of the request's secrets, it says `[redacted]` instead.
#[derive(Clone)]
pub struct Reply {
    status: StatusCode,
    headers: HeaderMap,
    body: Bytes,
    secrets: Secrets,
    redirect: Option<Box<Redirect>>,
}

/// How a request was sent on to the place that answered it.
#[derive(Clone)]
pub(super) struct Redirect {
    pub(super) target: Uri,
    pub(super) is_see_other: bool,
}

impl Reply {
    /// The status.
    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// The headers.
    pub fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    /// The body.
    pub fn bytes(&self) -> Vec<u8> {
        self.secrets.scrub_bytes(&self.body).into_owned()
    }

    /// The body as text, in the `charset` that it names, or else UTF-8.
    pub fn text(&self) -> String {
        self.secrets.scrub(&self.decoded())
    }

    /// The body as any serde type. An empty one is read as `null`.
    ///
    /// # Errors
    ///
    /// If it is not JSON, or does not fit the type.
    pub fn json<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.json_text()?)
    }

    /// Gives the reply even if its body cannot be read, since its status still tells what happened.
    pub(super) async fn read(
        response: Response,
        limit: usize,
        secrets: &Secrets,
    ) -> (Self, Result<(), HttpError>) {
        let (mut head, body) = response.into_parts();
        let body = http_client::read_body(body, limit).await;
        let body = body.and_then(|body| decompress(&head.headers, body, limit));
        for value in head.headers.values_mut() {
            if let Cow::Owned(clean) = secrets.scrub_bytes(value.as_bytes()) {
                *value = HeaderValue::from_bytes(&clean).unwrap_or(HeaderValue::from_static(""));
            }
        }
        let (body, outcome) = match body {
            Ok(body) => (body, Ok(())),
            Err(error) => (Bytes::new(), Err(error)),
        };
        let reply = Self {
            status: head.status,
            headers: head.headers,
            body,
            secrets: secrets.clone(),
            redirect: None,
        };
        (reply, outcome)
    }

    pub(super) fn after(self, redirect: Option<Box<Redirect>>) -> Self {
        Self { redirect, ..self }
    }

    pub(super) fn redirected_to(&self) -> Option<&Uri> {
        self.redirect.as_ref().map(|redirect| &redirect.target)
    }

    /// Whether a 303 led to it.
    pub(super) fn is_see_other(&self) -> bool {
        (self.redirect.as_ref()).is_some_and(|redirect| redirect.is_see_other)
    }

    /// A string's own text, or the JSON of any other value but `null`.
    pub(super) fn text_at(&self, pointer: &str) -> Option<String> {
        let json = self.json_text().ok()?;
        let found = JsonText(&json).pointer(pointer).filter(|it| it.0 != "null");
        found.map(|found| found.to_text().into_owned())
    }

    pub(super) fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(super) fn media_type(&self) -> Option<Cow<'_, str>> {
        self.header(CONTENT_TYPE).map(essence)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.body.is_empty()
    }

    pub(super) fn is_utf8_text(&self) -> bool {
        str::from_utf8(&self.body).is_ok_and(|text| !text.contains('\0'))
    }

    /// On one line, with only the escapes that JSON needs, and every number as it came.
    pub(super) fn json_text(&self) -> serde_json::Result<Cow<'_, str>> {
        fn one_line(text: &str) -> serde_json::Result<Cow<'_, str>> {
            let text = Some(text.trim_ascii()).filter(|text| !text.is_empty());
            compact(text.unwrap_or("null"))
        }
        let json = match self.decoded() {
            Cow::Borrowed(text) => one_line(text)?,
            Cow::Owned(text) => one_line(&text)?.into_owned().into(),
        };
        Ok(self.secrets.scrub_json(json))
    }

    /// The start of the body, for a message.
    pub(super) fn excerpt(&self, bytes: usize) -> String {
        let json = self.json_text().ok().filter(|_| !self.is_empty());
        let mut text = json.map_or_else(|| self.text().trim().to_owned(), Cow::into_owned);
        if text.len() > bytes {
            let (total, kept) = (text.len(), char_boundary(&text, bytes));
            text.truncate(kept);
            text += &format!("… ({} more bytes)", total - kept);
        }
        text
    }

    fn decoded(&self) -> Cow<'_, str> {
        let media_type = self.header(CONTENT_TYPE).filter(|it| it.contains(';'));
        let encoding = media_type.and_then(|text| {
            let media_type = MediaType::parse(text).ok()?;
            let charset = media_type.get_param(names::CHARSET)?;
            Encoding::for_label_no_replacement(charset.unquoted_str().as_bytes())
        });
        encoding.unwrap_or(UTF_8).decode(&self.body).0
    }
}

opaque_debug!(Reply, status = [status]);

fn decompress(headers: &HeaderMap, body: Bytes, limit: usize) -> Result<Bytes, HttpError> {
    let coding = headers.get(CONTENT_ENCODING).filter(|_| !body.is_empty());
    let coding = coding.map(|coding| coding.as_bytes().to_ascii_lowercase());
    let decoder: Box<dyn Read> = match coding.as_deref() {
        Some(b"gzip" | b"x-gzip") => Box::new(MultiGzDecoder::new(&*body)),
        // Servers disagree on whether `deflate` has zlib's header.
        Some(b"deflate") if body[0] & 0x0F == 8 => Box::new(ZlibDecoder::new(&*body)),
        Some(b"deflate") => Box::new(DeflateDecoder::new(&*body)),
        // Some servers name a charset here.
        None | Some(b"" | b"identity" | b"none" | b"utf-8") => return Ok(body),
        Some(_) => {
            let reason = "the reply has a Content-Encoding that was not asked for";
            return Err(HttpError::Connection(reason.to_owned()));
        }
    };
    let mut plain = Vec::new();
    let read = (decoder.take((limit as u64).saturating_add(1))).read_to_end(&mut plain);
    match read {
        Ok(length) if length > limit => Err(HttpError::TooLarge(limit)),
        Ok(_) => Ok(plain.into()),
        Err(error) => Err(HttpError::Connection(format!(
            "the reply cannot be decompressed: {error}"
        ))),
    }
}
