//! The query parameter that ties a link to the person for whom it was made.

use std::fmt;

use fluent_uri::Uri;
use percent_encoding::percent_decode_str;

use crate::base::Error;
use crate::server::Server;
use crate::server::call::questions::now;

const PARAMETER: &str = "mcp_link=";

/// Why [`Server::verify_link`] refused a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkError {
    /// It was made for another person or page, was altered, or is not this server's.
    Invalid,
    /// It was made for this person, but too long ago.
    Expired,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Invalid => "This link was made for someone else, or was altered.",
            Self::Expired => "This link has expired. Ask for a new one.",
        })
    }
}

impl std::error::Error for LinkError {}

impl Server {
    /// Checks that a link of [`Context::elicit_url`](crate::Context::elicit_url) was opened by the
    /// person for whom it was made, and that nobody changed its query.
    ///
    /// `name` is that of the question, and `query` what follows the `?` in the page's request.
    /// `subject` is who is signed in **on that page**, spelled as in [`Caller::subject`](crate::Caller::subject).
    /// `None` matches only a caller without a subject, such as that of stdio.
    ///
    /// # Errors
    ///
    /// If the page must refuse. The error's text can be shown to the person.
    pub fn verify_link(
        &self,
        name: &str,
        query: &str,
        subject: Option<&str>,
    ) -> Result<(), LinkError> {
        let (signed, last) = query.rsplit_once('&').unwrap_or(("", query));
        let expiry = last
            .strip_prefix(PARAMETER)
            .and_then(|token| {
                self.signer()
                    .open(&[&binding(name, signed, subject)], token)
            })
            .and_then(|expiry| expiry.parse::<u128>().ok());
        match expiry {
            None => Err(LinkError::Invalid),
            Some(expiry) if expiry <= now().as_millis() => Err(LinkError::Expired),
            Some(_) => Ok(()),
        }
    }
}

/// The subject is signed but not sent, since a link must not reveal who a person is.
pub(super) fn sign(
    server: &Server,
    name: &str,
    url: &str,
    subject: Option<&str>,
) -> Result<String, Error> {
    let refused = |cause: &dyn fmt::Display| format!("the URL of the question {name:?} {cause}");
    let parsed =
        Uri::parse(url).map_err(|error| refused(&format_args!("is not valid: {error}")))?;
    let has_host = (parsed.authority()).is_some_and(|it| !it.host().is_empty());
    if !has_host || !matches!(parsed.scheme().as_str(), "http" | "https") {
        return Err(refused(&"must start with https:// or http://, and a host").into());
    }
    let (page, fragment) = url.split_at(url.find('#').unwrap_or(url.len()));
    let (page, query) = page.split_once('?').unwrap_or((page, ""));
    let expiry = now() + server.settings().limits.input_timeout;
    let expiry = expiry.as_millis().to_string();
    let token = (server.signer()).seal(&[&binding(name, query, subject)], &expiry);
    let separator = if query.is_empty() { "" } else { "&" };
    Ok(format!(
        "{page}?{query}{separator}{PARAMETER}{token}{fragment}"
    ))
}

/// Browsers escape some characters of a query on their own, so it is compared decoded.
fn binding(name: &str, query: &str, subject: Option<&str>) -> String {
    let decoded = |text: &str| Vec::from_iter(percent_decode_str(&text.replace('+', " ")));
    let pairs = query.split('&');
    let pairs = Vec::from_iter(pairs.map(|pair| Vec::from_iter(pair.splitn(2, '=').map(decoded))));
    serde_json::json!(["link", name, subject, pairs]).to_string()
}
