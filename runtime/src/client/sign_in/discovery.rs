//! Finds out which resource a server is, and who issues its tokens.

use http::Response;
use serde::Deserialize;
use serde_json::Value;
use url::{Position, Url};

use super::challenge::Challenge;
use super::fetch::{Fetcher, document, secure_url};
use crate::client::error::excerpt;
use crate::http_client::url::issuer_metadata_urls;

/// RFC 9728.
#[derive(Deserialize)]
struct ResourceMetadata {
    resource: String,
    authorization_servers: Vec<String>,
    scopes_supported: Option<Vec<String>>,
}

/// RFC 8414, or OpenID Connect Discovery.
#[derive(Deserialize)]
pub(super) struct IssuerMetadata {
    pub(super) issuer: String,
    pub(super) token_endpoint: String,
    pub(super) authorization_endpoint: Option<String>,
    pub(super) registration_endpoint: Option<String>,
    pub(super) scopes_supported: Option<Vec<String>>,
    pub(super) grant_types_supported: Option<Vec<String>>,
    pub(super) code_challenge_methods_supported: Option<Vec<String>>,
    pub(super) token_endpoint_auth_methods_supported: Option<Vec<String>>,
    pub(super) client_id_metadata_document_supported: Option<bool>,
    pub(super) authorization_response_iss_parameter_supported: Option<bool>,
}

/// Where to get tokens for a server.
pub(super) struct Authority {
    pub(super) fetcher: Fetcher,
    pub(super) resource: String,
    pub(super) resource_scopes: Vec<String>,
    pub(super) metadata: IssuerMetadata,
}

/// `None` if the server shows no sign of OAuth. Of several issuers it takes the `required` one, or
/// else the `familiar` one, or else the first.
pub(super) async fn discover(
    fetcher: Fetcher,
    server: &Url,
    challenge: &Challenge,
    required: Option<&str>,
    familiar: Option<&str>,
) -> Result<Option<Authority>, String> {
    let origin = server.origin().ascii_serialization();
    let found = match &challenge.metadata_url {
        Some(url) => Ok(Some(fetcher.get::<ResourceMetadata>(url).await?)),
        None => well_known_metadata(&fetcher, server).await,
    };
    let Ok(Some(found)) = found else {
        // In 2025-03-26 a server was its own issuer.
        let metadata = match issuer_metadata(&fetcher, required.unwrap_or(&origin)).await {
            Err(_) if required.is_none() => return found.map(|_| None),
            metadata => metadata?,
        };
        return Ok(Some(Authority {
            fetcher,
            resource: server[..Position::AfterPath].trim_end_matches('/').into(),
            resource_scopes: Vec::new(),
            metadata,
        }));
    };
    if !covers(&found.resource, server) {
        let resource = excerpt(&found.resource);
        return Err(format!(
            "its metadata is that of another resource, {resource:?}; connect to that if you trust it"
        ));
    }
    let issuers = &found.authorization_servers;
    let listed = |wanted: &str| issuers.iter().find(|issuer| is_same_issuer(issuer, wanted));
    let issuer = match required {
        Some(required) => listed(required).ok_or_else(|| {
            let issuers = excerpt(&issuers.join(", "));
            format!("it takes tokens from {issuers:?}, and not from {required}")
        })?,
        None => (familiar.and_then(listed).or(issuers.first()))
            .ok_or("its metadata names no authorization server")?,
    };
    Ok(Some(Authority {
        metadata: issuer_metadata(&fetcher, issuer).await?,
        fetcher,
        resource: found.resource,
        resource_scopes: found.scopes_supported.unwrap_or_default(),
    }))
}

/// Fails if there seems to be a document, and it cannot be had.
async fn well_known_metadata(
    fetcher: &Fetcher,
    server: &Url,
) -> Result<Option<ResourceMetadata>, String> {
    if secure_url(server.as_str()).is_err() {
        return Ok(None);
    }
    let origin = server.origin().ascii_serialization();
    let mut paths = vec![server.path().trim_end_matches('/'), ""];
    paths.dedup();
    let mut failure = None;
    for path in paths {
        let url = format!("{origin}/.well-known/oauth-protected-resource{path}");
        let found = match fetcher.follow(&url).await {
            Ok(response) if is_absent(&response) => continue,
            answer => answer.and_then(|response| document(&url, &response)),
        };
        match found {
            Ok(found) => return Ok(Some(found)),
            Err(reason) => failure = failure.or(Some(reason)),
        }
    }
    failure.map_or(Ok(None), Err)
}

/// Servers with no OAuth answer an unknown path with all kinds of refusals and pages.
fn is_absent(response: &Response<Vec<u8>>) -> bool {
    let json: Value = serde_json::from_slice(response.body()).unwrap_or_default();
    match response.status().as_u16() {
        200..300 => json["resource"].is_null(),
        502..=504 => false,
        _ => true,
    }
}

async fn issuer_metadata(fetcher: &Fetcher, issuer: &str) -> Result<IssuerMetadata, String> {
    let url = fetcher.check(issuer).await?;
    let mut failures = Vec::new();
    for place in issuer_metadata_urls(&url.origin().ascii_serialization(), url.path()) {
        match fetcher.get::<IssuerMetadata>(&place).await {
            Ok(found) if is_same_issuer(&found.issuer, issuer) => return Ok(found),
            Ok(found) => failures.push(format!(
                "{}: it is of another issuer, {:?}",
                excerpt(&place),
                excerpt(&found.issuer)
            )),
            Err(failure) => failures.push(failure),
        }
    }
    Err(format!(
        "its issuer has no metadata: {}",
        failures.join("; ")
    ))
}

/// Only a slash after a bare host makes no difference: URL libraries add it.
pub(super) fn is_same_issuer(one: &str, other: &str) -> bool {
    let is_with_slash = |long: &str, short: &str| {
        long.strip_suffix('/') == Some(short) && short.matches('/').count() == 2
    };
    one == other || is_with_slash(one, other) || is_with_slash(other, one)
}

/// Whether `server` is that resource or lies under it. If not, it would get another's token.
fn covers(resource: &str, server: &Url) -> bool {
    secure_url(resource).is_ok_and(|resource| {
        let rest = (server.path()).strip_prefix(resource.path().trim_end_matches('/'));
        resource.origin() == server.origin()
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            && (resource.query_pairs()).all(|pair| server.query_pairs().any(|own| own == pair))
    })
}

pub(super) fn lists(list: Option<&Vec<String>>, item: &str) -> bool {
    list.is_some_and(|list| list.iter().any(|listed| listed == item))
}
