//! Media types, and the parameters that an API may tell its versions by.

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::Inspect;

use super::operations::Operation;
use super::parameters::{Declared, FORM};
use super::schemas::Schemas;
use super::source::Source;

const JSON: &str = "application/json";
const MULTIPART: &str = "multipart/form-data";

/// A media type, as the design language calls it.
pub(super) fn kind(media_type: &str) -> String {
    let essence = media_type.split([';', ',']).next().unwrap_or_default();
    match essence.trim().to_ascii_lowercase().as_str() {
        JSON | "*/*" | "application/*" | "application/*+json" => "json".to_owned(),
        FORM => "form".to_owned(),
        MULTIPART => "multipart".to_owned(),
        range if range.contains('*') || !range.contains('/') => {
            "application/octet-stream".to_owned()
        }
        other => other.to_owned(),
    }
}

pub(super) fn is_json(kind: &str) -> bool {
    kind == "json" || kind.ends_with("/json") || kind.ends_with("+json")
}

/// What follows the first `;`, unless that only says what is sent anyway.
fn parameters(media_type: &str) -> Option<&str> {
    let rest = media_type.split_once(';')?.1.trim();
    let plain = rest.to_ascii_lowercase().replace(['"', '-', ' ', ';'], "");
    (!matches!(&*plain, "" | "charset=utf8")).then_some(rest)
}

/// `kind` with the parameters of `media_type`, if they can be sent. A body is always UTF-8.
pub(super) fn with_parameters(kind: &str, media_type: &str) -> Option<String> {
    let rest = parameters(media_type)?;
    let plain = rest.to_ascii_lowercase().replace(['"', '-'], "");
    let is_sendable = !matches!(kind, "form" | "multipart")
        && rest.chars().all(|c| c.is_ascii_graphic() || c == ' ')
        && (!plain.contains("charset") || plain.contains("charset=utf8"));
    let essence = if kind == "json" { JSON } else { kind };
    is_sendable.then(|| format!("{essence}; {rest}"))
}

/// The value of the request's `body`.
pub(super) fn sent(schemas: &mut Schemas<'_>, kind: &str, media_type: &str) -> String {
    with_parameters(kind, media_type).unwrap_or_else(|| {
        if let Some(rest) = parameters(media_type) {
            schemas.note(format_args!("lost the `{rest}` of its body's media type"));
        }
        kind.to_owned()
    })
}

/// Swagger's `consumes` or `produces`.
pub(super) fn listed<'a>(source: Source<'a>, operation: &Operation<'a>, key: &str) -> Vec<&'a str> {
    let all = operation.json.get(key).or(source.root().get(key));
    let all = all.map_or(&[][..], Inspect::items);
    all.iter().filter_map(Json::as_str).collect()
}

/// The default of a parameter `Accept`, or else the media type of a success, if it has parameters.
pub(super) fn accept<'a>(
    source: Source<'a>,
    operation: &Operation<'a>,
    declared: &Declared<'a>,
) -> Option<String> {
    let header = declared.get(&("header", "accept".to_owned())).copied();
    let schema = header.and_then(|one| source.follow(one.get("schema").unwrap_or(one)).ok());
    let mut all = listed(source, operation, "produces");
    for (status, reply) in operation.json.members_at("responses") {
        if let (true, Ok(reply)) = (status.starts_with('2'), source.follow(reply)) {
            all.extend(
                reply
                    .members_at("content")
                    .iter()
                    .map(|(name, _)| name.as_str()),
            );
        }
    }
    let usual = all.into_iter().min_by_key(|one| !is_json(&kind(one)));
    let default = schema.and_then(|schema| schema.text_at("default"));
    let mut wanted = default
        .into_iter()
        .chain(usual)
        .filter(|one| !one.contains('*'));
    wanted.find_map(|one| with_parameters(&kind(one), one))
}
