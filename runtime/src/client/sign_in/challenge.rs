//! What a server's refusal says about how to get in.

use std::collections::BTreeSet;

use http::header::WWW_AUTHENTICATE;
use http_auth::{ChallengeParser, ChallengeRef};

use crate::http_client::Response;

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Challenge {
    /// The token is good, but lacks a scope.
    pub(super) is_step_up: bool,
    pub(super) scopes: BTreeSet<String>,
    pub(super) metadata_url: Option<String>,
}

impl Challenge {
    /// `None` unless another bearer token might help.
    pub(super) fn of(response: &Response) -> Option<Self> {
        let status = response.status().as_u16();
        if !matches!(status, 401 | 403) {
            return None;
        }
        let headers = response.headers().get_all(WWW_AUTHENTICATE).iter();
        let offered: Vec<ChallengeRef> = (headers.filter_map(|value| value.to_str().ok()))
            .flat_map(|text| ChallengeParser::new(text).map_while(Result::ok))
            .collect();
        let is_bearer = |one: &&ChallengeRef| one.scheme.eq_ignore_ascii_case("bearer");
        let Some(bearer) = offered.iter().find(is_bearer) else {
            return (status == 401 && offered.is_empty()).then(Self::default);
        };
        let parameter = |name: &str| {
            let found = (bearer.params.iter()).find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.to_unescaped())
        };
        let is_step_up = parameter("error").as_deref() == Some("insufficient_scope");
        let scopes = parameter("scope").unwrap_or_default();
        (status == 401 || is_step_up).then(|| Self {
            is_step_up,
            scopes: scopes.split_whitespace().map(String::from).collect(),
            metadata_url: parameter("resource_metadata"),
        })
    }
}
