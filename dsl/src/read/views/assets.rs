//! Warns of the scripts, styles and pictures that a host will not let a view load.

use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Json, Span};

/// The first such asset. A host says nothing of it, and shows an empty frame.
pub(super) fn unreachable(html: &str, csp: Option<&Json>, span: Span) -> Option<Diagnostic> {
    let allowed = match csp.and_then(|csp| csp.get("resourceDomains")) {
        Some(Json::Array(origins)) => origins.as_slice(),
        _ => &[],
    };
    let html = html.to_ascii_lowercase();
    assets(&html).into_iter().find_map(|url| {
        let help = match url.split_once("://") {
            _ if url.is_empty() || url.starts_with("data:") => return None,
            Some((scheme, rest)) => {
                let host = rest.split(['/', '?', '#']).next().unwrap_or(rest);
                let mut allowed = allowed.iter().filter_map(Json::as_str);
                if allowed.any(|pattern| allows(&pattern.to_ascii_lowercase(), scheme, host)) {
                    return None;
                }
                format!("add `csp: {{resourceDomains: ['{scheme}://{host}']}}`")
            }
            None => "a host gets this one file, so put the asset inside it".to_owned(),
        };
        let message = format!("a host will not load `{url}` for this view");
        let warning = Diagnostic::warning(Code::UnreachableAsset, message);
        Some(warning.at(span, "").help(help))
    })
}

fn allows(pattern: &str, scheme: &str, host: &str) -> bool {
    let (pattern, host) = match pattern.strip_suffix(":*") {
        Some(pattern) => (pattern, host.split(':').next().unwrap_or(host)),
        None => (pattern, host),
    };
    match pattern.strip_prefix(&format!("{scheme}://")) {
        Some(pattern) => {
            (pattern.strip_prefix('*')).map_or(pattern == host, |it| host.ends_with(it))
        }
        None => false,
    }
}

/// The addresses in tags, outside comments and the text of scripts.
fn assets(mut html: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some((_, rest)) = html.split_once('<') {
        let tag = rest.split('>').next().unwrap_or(rest);
        let (key, end) = match tag.split_ascii_whitespace().next() {
            _ if tag.starts_with("!--") => (None, "-->"),
            Some("script") => (Some("src="), "</script"),
            Some("img") => (Some("src="), ">"),
            Some("link") if tag.contains("stylesheet") => (Some("href="), ">"),
            _ => (None, ">"),
        };
        let mut attributes = tag.split_ascii_whitespace();
        let value = key.and_then(|key| attributes.find_map(|it| it.strip_prefix(key)));
        found.extend(
            value.and_then(|it| it.trim_start_matches(['"', '\'']).split(['"', '\'']).next()),
        );
        html = rest.split_once(end).map_or("", |(_, after)| after);
    }
    found
}
