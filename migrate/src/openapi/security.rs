//! Security schemes, as `auth`.

use heck::ToShoutySnakeCase;
use indexmap::{IndexMap, IndexSet};
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::{Inspect, object};

use super::operations::Operation;
use super::source::Source;
use super::{identifiers, servers};
use crate::unique;

/// With it, a document cannot ask for a variable that was set for something else.
const PREFIX: &str = "MCP_API";
const MOST_SCHEMES: usize = 100;

fn schemes(source: Source<'_>) -> impl Iterator<Item = (&str, &Json)> {
    let root = source.root();
    let modern = root
        .get("components")
        .and_then(|all| source.follow(all).ok()?.get("securitySchemes"));
    let all = modern
        .or(root.get("securityDefinitions"))
        .and_then(|all| source.follow(all).ok());
    let all = all
        .map_or(&[][..], Inspect::members)
        .iter()
        .take(MOST_SCHEMES);
    all.filter_map(move |(name, scheme)| Some((name.as_str(), source.follow(scheme).ok()?)))
}

/// The place and the name of each API key. A model is not asked for those.
pub(super) fn keys(source: Source<'_>) -> Vec<(&str, &str)> {
    let keys = schemes(source).filter(|(_, scheme)| scheme.text_at("type") == Some("apiKey"));
    keys.filter_map(|(_, scheme)| scheme.text_at("in").zip(scheme.text_at("name")))
        .collect()
}

/// The credentials that serve these operations, best first. `url` is the API's.
pub(super) fn auth(
    source: Source<'_>,
    operations: &[&Operation<'_>],
    url: &str,
    notes: &mut IndexSet<String>,
) -> Vec<Json> {
    // For each operation, its alternatives; each of those is the schemes that it needs together.
    let mut needs: IndexSet<Vec<Vec<&str>>> = IndexSet::new();
    let mut scopes: IndexMap<&str, IndexSet<&str>> = IndexMap::new();
    for operation in operations {
        let listed = operation
            .json
            .get("security")
            .or(source.root().get("security"));
        let listed = listed.map_or(&[][..], Inspect::items);
        for (name, wanted) in listed.iter().flat_map(Inspect::members) {
            scopes
                .entry(name)
                .or_default()
                .extend(wanted.items().iter().filter_map(Json::as_str));
        }
        needs.insert(
            listed
                .iter()
                .map(|one| {
                    one.members()
                        .iter()
                        .map(|(name, _)| name.as_str())
                        .collect()
                })
                .collect(),
        );
    }
    let is_optional = needs
        .iter()
        .any(|all| all.is_empty() || all.iter().any(Vec::is_empty));
    let mut alternatives: IndexSet<_> = needs
        .iter()
        .flatten()
        .filter(|one| !one.is_empty())
        .cloned()
        .collect();
    if alternatives.is_empty() {
        // Many documents define a scheme, and forget to ask for it.
        alternatives.extend(schemes(source).map(|(name, _)| vec![name]));
    }
    alternatives.truncate(MOST_SCHEMES);
    let secured = || {
        needs
            .iter()
            .filter(|all| all.iter().all(|one| !one.is_empty()))
    };
    let serves_all = |one: &Vec<&str>| secured().all(|all| all.is_empty() || all.contains(one));
    alternatives.sort_by_cached_key(|one| !serves_all(one));
    if !alternatives.first().is_none_or(serves_all) {
        let together: IndexSet<_> = secured()
            .filter_map(|all| all.first())
            .flatten()
            .copied()
            .collect();
        alternatives.shift_insert(0, together.into_iter().collect());
    }

    let mut variables = IndexSet::new();
    let mut known = IndexMap::new();
    for (name, scheme) in schemes(source) {
        let words = name.replace(|c: char| !c.is_ascii_alphanumeric(), " ");
        let words = format!(
            "{PREFIX} {}",
            words.to_shouty_snake_case().trim_start_matches("API_")
        );
        let variable = unique(&words.to_shouty_snake_case(), |one| variables.contains(one));
        variables.insert(variable.clone());
        let mut ways = credentials(scheme, &variable, url, scopes.get(name));
        ways.retain(|way| servers::fault("auth", way).is_none());
        known.insert(name, ways);
    }
    let mut all = Vec::new();
    for names in alternatives {
        let ways = |name: &&str| {
            let ways = known.get(*name).filter(|ways| !ways.is_empty());
            if ways.is_none() {
                notes.insert(format!("the security scheme `{name}` was left out, as it is undefined or has no equal in a design; `--api-header` sends any header"));
            }
            ways
        };
        match names
            .iter()
            .map(ways)
            .collect::<Option<Vec<_>>>()
            .as_deref()
        {
            Some([ways]) => all.extend_from_slice(ways),
            Some(several) => {
                let together: Vec<_> = several
                    .iter()
                    .filter_map(|ways| ways.first())
                    .cloned()
                    .collect();
                let is_key = |way: &&Json| {
                    way.get("apiKey")
                        .and_then(|key| key.text_at("name"))
                        .is_some_and(|name| !name.eq_ignore_ascii_case("authorization"))
                };
                // A request has one `Authorization`.
                if together.len() - together.iter().filter(is_key).count() <= 1 {
                    all.push(object([("all", Json::Array(together))]));
                }
            }
            None => {}
        }
    }
    if !all.is_empty() {
        let ways: Vec<_> = all
            .iter()
            .map(|way| variables_of(way).join(" and "))
            .collect();
        let verb = if is_optional { "may" } else { "must" };
        notes.insert(format!(
            "credentials {verb} be given in {}, or with `--api-header`",
            ways.join(", or ")
        ));
    }
    all.extend((is_optional && !all.is_empty()).then(|| "none".into()));
    all
}

fn variables_of(way: &Json) -> Vec<&str> {
    let mut all: Vec<_> = way
        .descendants()
        .filter_map(|json| json.text_at("env"))
        .collect();
    all.reverse();
    all
}

/// The ways to satisfy one scheme.
fn credentials(
    scheme: &Json,
    variable: &str,
    url: &str,
    scopes: Option<&IndexSet<&str>>,
) -> Vec<Json> {
    let secret = |suffix: &str| object([("env", format!("{variable}{suffix}").into())]);
    let text = |key| scheme.text_at(key).unwrap_or_default();
    let bearer = object([("bearer", secret(""))]);
    match (text("type"), text("scheme").to_ascii_lowercase().as_str()) {
        ("basic", _) | ("http", "basic") => {
            vec![object([(
                "basic",
                object([("user", secret("_USER")), ("password", secret("_PASSWORD"))]),
            )])]
        }
        ("http", "bearer") | ("openIdConnect", _) => vec![bearer],
        ("apiKey", _) => {
            let key = object([
                ("in", text("in").into()),
                ("name", text("name").into()),
                ("value", secret("")),
            ]);
            vec![object([("apiKey", key)])]
        }
        ("oauth2", _) => {
            let flow = scheme
                .get("flows")
                .and_then(|flows| flows.get("clientCredentials"));
            let flow = flow.or((text("flow") == "application").then_some(scheme));
            let client = flow
                .and_then(|flow| flow.text_at("tokenUrl"))
                .map(|token_url| {
                    // A path is left as it is, so that it follows `--api`.
                    let joined = identifiers::join(&format!("{url}/"), token_url)
                        .filter(|_| !token_url.starts_with('/'));
                    let scopes = scopes.filter(|all| !all.is_empty());
                    let scopes = scopes.map(|all| {
                        (
                            "scopes",
                            Json::Array(all.iter().map(|one| (*one).into()).collect()),
                        )
                    });
                    let client = [
                        ("tokenUrl", joined.as_deref().unwrap_or(token_url).into()),
                        ("clientId", secret("_CLIENT_ID")),
                        ("clientSecret", secret("_CLIENT_SECRET")),
                    ];
                    object([(
                        "clientCredentials",
                        object(client.into_iter().chain(scopes)),
                    )])
                });
            [bearer].into_iter().chain(client).collect()
        }
        _ => Vec::new(),
    }
}
