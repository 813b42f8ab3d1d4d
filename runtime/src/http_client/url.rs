//! What the client needs to know of a URL.

use fluent_uri::UriRef;
use http::Uri;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// Servers write these in URLs, though RFC 3986 forbids it.
const FORBIDDEN: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'^')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub(crate) fn is_https(url: &Uri) -> bool {
    url.scheme_str() == Some("https")
}

pub(crate) fn is_loopback(url: &Uri) -> bool {
    url.host().is_some_and(crate::base::is_loopback_host)
}

pub(crate) fn has_user_name(url: &Uri) -> bool {
    url.authority()
        .is_some_and(|authority| authority.as_str().contains('@'))
}

/// The URL of an HTTP server, as a person gave it. The error completes "the URL …".
pub(crate) fn of_server(text: &str) -> Result<Uri, &'static str> {
    const NOT_A_URL: &str = "is not a URL, such as https://example.com/path";
    let url: Uri = text.parse().map_err(|_| NOT_A_URL)?;
    match url.scheme_str() {
        _ if has_user_name(&url) => Err("must have no user name"),
        Some("http" | "https") => Ok(url),
        _ => Err(NOT_A_URL),
    }
}

/// The scheme, the host in lower case, and the port unless it is the usual one.
pub(crate) fn origin(url: &Uri) -> String {
    let scheme = url.scheme_str().unwrap_or_default();
    let host = url.host().unwrap_or_default().to_ascii_lowercase();
    match (scheme, url.port_u16()) {
        (_, None) | ("http", Some(80)) | ("https", Some(443)) => format!("{scheme}://{host}"),
        (_, Some(port)) => format!("{scheme}://{host}:{port}"),
    }
}

/// Where RFC 8414 and OpenID Connect put an issuer's metadata, in the order that MCP gives.
pub(crate) fn issuer_metadata_urls(origin: &str, path: &str) -> Vec<String> {
    let path = path.trim_end_matches('/');
    let mut urls = vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{origin}{path}/.well-known/openid-configuration"),
    ];
    urls.dedup();
    urls
}

/// The URL that a server's `reference` names from `base`, unless it is at another origin.
pub(crate) fn resolve_within_origin(base: &Uri, reference: &str) -> Result<Uri, String> {
    let resolve = || {
        let escaped = |text: &str| utf8_percent_encode(text, FORBIDDEN).to_string();
        let base = fluent_uri::Uri::parse(origin(base) + &escaped(base.path())).ok()?;
        let url = UriRef::parse(escaped(reference))
            .ok()?
            .resolve_against(&base)
            .ok()?;
        url.as_str().parse().ok().filter(|url| !has_user_name(url))
    };
    let url =
        resolve().ok_or("the server points to a URL that is not valid, or holds a user name")?;
    match origin(&url) {
        own if own == origin(base) => Ok(url),
        other => Err(format!(
            "the server points to another origin, {other}; connect to that if you trust it"
        )),
    }
}
