//! Settles the ID that the client has at an issuer.

use std::collections::BTreeSet;

use http::Request;
use http::header::{ACCEPT, CONTENT_TYPE};
use serde::Deserialize;
use serde_json::{Value, json};

use super::discovery::{Authority, IssuerMetadata, lists};
use super::oauth_client::OAuthClient;
use super::saved::{AuthMethod, Registration};
use super::settings::SignIn;
use crate::client::error::excerpt;

/// The client that the user named, now or at an `earlier` sign-in with the same issuer.
///
/// One that registered itself is not used again: the issuer may have forgotten it, or hold it to its
/// port and scopes, and would say so only in the browser.
pub(super) fn known(
    given: &OAuthClient,
    earlier: Option<&Registration>,
    metadata: &IssuerMetadata,
) -> Option<Registration> {
    let earlier = earlier.filter(|earlier| !earlier.is_dynamic);
    let Some(id) = &given.id else {
        return earlier.cloned();
    };
    let earlier = earlier.filter(|earlier| earlier.id == *id);
    let secret = (given.secret.clone()).or_else(|| earlier?.secret.clone());
    Some(Registration {
        id: id.clone(),
        auth_method: match given.private_key {
            Some(_) => AuthMethod::PrivateKeyJwt,
            None => auth_method(metadata, secret.is_some()),
        },
        secret,
        is_dynamic: false,
        redirect_url: earlier.and_then(|earlier| earlier.redirect_url.clone()),
    })
}

/// The client's metadata document if the issuer takes that, or else a registration by RFC 7591.
pub(super) async fn introduce(
    authority: &Authority,
    settings: &SignIn,
    redirect_url: &str,
    scopes: &BTreeSet<String>,
) -> Result<Registration, String> {
    let metadata = &authority.metadata;
    if let Some(url) = &settings.metadata_url
        && metadata.client_id_metadata_document_supported == Some(true)
    {
        return Ok(Registration {
            id: url.clone(),
            secret: None,
            auth_method: AuthMethod::None,
            is_dynamic: false,
            redirect_url: None,
        });
    }
    let advice = format!("register a client at {}, and give its ID", metadata.issuer);
    let endpoint = (metadata.registration_endpoint.as_deref())
        .ok_or_else(|| format!("its issuer lets no client register itself; {advice}"))?;
    let methods = metadata.token_endpoint_auth_methods_supported.as_ref();
    let grants = metadata.grant_types_supported.as_ref();
    let grant_types = match grants.is_none() || lists(grants, "refresh_token") {
        true => json!(["authorization_code", "refresh_token"]),
        false => json!(["authorization_code"]),
    };
    let mut body = json!({
        "client_name": settings.name,
        "application_type": if redirect_url.starts_with("https:") { "web" } else { "native" },
        "redirect_uris": [redirect_url],
        "grant_types": grant_types,
        "response_types": ["code"],
        "token_endpoint_auth_method": auth_method(metadata, methods.is_some() && !lists(methods, "none")),
    });
    // Some issuers allow only the scopes named here, and others refuse those that they do not list.
    let supported = metadata.scopes_supported.as_ref();
    let scopes = scopes.iter().map(String::as_str);
    let scopes = scopes.filter(|scope| supported.is_none() || lists(supported, scope));
    let scope = scopes.collect::<Vec<_>>().join(" ");
    if !scope.is_empty() {
        body["scope"] = scope.into();
    }

    let request = Request::post(authority.fetcher.check(endpoint).await?.as_str())
        .header(ACCEPT, "application/json")
        .header(CONTENT_TYPE, "application/json")
        .body(body.to_string().into_bytes());
    let request = request.map_err(|error| error.to_string())?;
    let response = authority.fetcher.send(request).await?;
    let status = response.status();
    let answer: Value = serde_json::from_slice(response.body()).unwrap_or_default();
    let text = |key: &str| answer[key].as_str().filter(|text| !text.is_empty());
    let Some(id) = text("client_id").filter(|_| status.is_success()) else {
        let reason = reason([text("error"), text("error_description")]);
        return Err(format!(
            "its issuer refused to register a client (HTTP {status}{reason}); {advice}"
        ));
    };
    let secret = text("client_secret").map(String::from);
    Ok(Registration {
        id: id.into(),
        auth_method: AuthMethod::deserialize(&answer["token_endpoint_auth_method"])
            .unwrap_or_else(|_| auth_method(metadata, secret.is_some())),
        secret,
        is_dynamic: true,
        redirect_url: None,
    })
}

fn auth_method(metadata: &IssuerMetadata, has_secret: bool) -> AuthMethod {
    let offers = |method| {
        lists(
            metadata.token_endpoint_auth_methods_supported.as_ref(),
            method,
        )
    };
    match has_secret {
        true if offers("client_secret_basic") => AuthMethod::ClientSecretBasic,
        true if offers("client_secret_post") => AuthMethod::ClientSecretPost,
        // RFC 8414 makes this the default.
        true if !offers("none") => AuthMethod::ClientSecretBasic,
        _ => AuthMethod::None,
    }
}

/// An issuer's `error` and `error_description`, to follow a message.
pub(super) fn reason(parts: [Option<&str>; 2]) -> String {
    let parts = parts.into_iter().flatten();
    parts.map(|part| format!(": {}", excerpt(part))).collect()
}
