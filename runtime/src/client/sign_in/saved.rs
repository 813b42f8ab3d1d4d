//! The stored format. Every later release must read version 1: add optional keys, or a new version.

use std::collections::BTreeSet;
use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::opaque_debug;

const VERSION: u64 = 1;

/// The tokens for one server, with the resource, the issuer and the client that they belong to.
#[derive(Clone)]
pub struct SavedTokens(pub(super) Grant);

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Grant {
    pub(super) server: String,
    pub(super) resource: String,
    pub(super) issuer: String,
    pub(super) client: Registration,
    /// Those that were asked for.
    pub(super) scopes: BTreeSet<String>,
    pub(super) access_token: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) refresh_token: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Registration {
    pub(super) id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) secret: Option<String>,
    pub(super) auth_method: AuthMethod,
    pub(super) is_dynamic: bool,
    /// The one that the user chose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) redirect_url: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AuthMethod {
    None,
    ClientSecretBasic,
    ClientSecretPost,
    PrivateKeyJwt,
}

impl SavedTokens {
    /// JSON with a format version, which every later release can read. It holds secrets.
    pub fn to_json(&self) -> String {
        let mut json = serde_json::json!(self.0);
        json["version"] = VERSION.into();
        format!("{json:#}\n")
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    ///
    /// With `InvalidData`, if it is damaged or from a newer release. The error shows nothing of the text.
    pub fn from_json(json: &[u8]) -> io::Result<Self> {
        let refuse = |why: String| io::Error::new(io::ErrorKind::InvalidData, why);
        let damaged = |why: &str| refuse(format!("the saved tokens are damaged: {why}"));
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let json: Value =
            serde_json::from_slice(json).map_err(|error| damaged(&error.to_string()))?;
        match json["version"].as_u64() {
            Some(VERSION) => {}
            Some(newer @ 2..) => {
                return Err(refuse(format!(
                    "the saved tokens have the format version {newer}, and this release reads only up to {VERSION}"
                )));
            }
            _ => return Err(damaged("they have no `version`")),
        }
        // Any other message of serde's may quote a token.
        let grant = Grant::deserialize(json).map_err(|error| match error.to_string() {
            missing if missing.starts_with("missing field") => damaged(&missing),
            _ => damaged("a value has the wrong type"),
        })?;
        match is_token(&grant.access_token) {
            true => Ok(Self(grant)),
            false => Err(damaged("`accessToken` is not a token")),
        }
    }

    fn server(&self) -> &str {
        &self.0.server
    }
}

opaque_debug!(SavedTokens, server = [server()]);

/// Whether it can go into a header.
pub(super) fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}
