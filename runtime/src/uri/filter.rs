//! The operator's allow and deny lists of resource URIs.

use percent_encoding::percent_decode_str;

/// Escapes inside escapes are undone too, since a method may decode once more. Past this many
/// layers a URI is simply refused.
const MAX_LAYERS: usize = 4;

#[derive(Default)]
pub(crate) struct UriFilter {
    /// Resolved patterns, in which `*` is any text.
    allowed: Option<Vec<String>>,
    /// The same, in lower case: where case may not matter, denying must not depend on it.
    denied: Vec<String>,
}

impl UriFilter {
    pub(crate) fn allow(&mut self, patterns: impl Iterator<Item = String>) {
        let resolved = patterns.map(|pattern| resolve(&pattern).unwrap_or(pattern));
        self.allowed.get_or_insert_default().extend(resolved);
    }

    pub(crate) fn deny(&mut self, patterns: impl Iterator<Item = String>) {
        self.denied
            .extend(patterns.map(|pattern| resolve(&pattern).unwrap_or(pattern).to_lowercase()));
    }

    pub(crate) fn is_set(&self) -> bool {
        self.allowed.is_some() || !self.denied.is_empty()
    }

    pub(crate) fn permits(&self, uri: &str) -> bool {
        let is_allowed =
            |patterns: &Vec<String>| resolve(uri).is_some_and(|uri| matches_any(patterns, &uri));
        !self.denies(uri) && self.allowed.as_ref().is_none_or(is_allowed)
    }

    pub(crate) fn denies(&self, uri: &str) -> bool {
        !self.denied.is_empty()
            && resolve(uri).is_none_or(|uri| matches_any(&self.denied, &uri.to_lowercase()))
    }

    /// Whether any instance of a template could pass, judged by the text before its first variable.
    pub(crate) fn may_permit(&self, template: &str) -> bool {
        let start = template.split('{').next().unwrap_or_default();
        let start =
            resolve(start).map_or(start.to_owned(), |resolved| match start.ends_with('/') {
                true if !resolved.ends_with('/') => resolved + "/",
                _ => resolved,
            });
        let overlaps = |pattern: &String| {
            let fixed = pattern.split('*').next().unwrap_or_default();
            fixed.starts_with(&start) || pattern.contains('*') && start.starts_with(fixed)
        };
        let covers =
            |pattern: &String| pattern.ends_with('*') && matches(pattern, &start.to_lowercase());
        !self.denied.iter().any(covers)
            && self
                .allowed
                .as_ref()
                .is_none_or(|patterns| patterns.iter().any(overlaps))
    }
}

/// A pattern without a query also stands for that URI with any query.
fn matches_any(patterns: &[String], uri: &str) -> bool {
    let bare = uri.split('?').next().unwrap_or(uri);
    patterns
        .iter()
        .any(|pattern| matches(pattern, bare) || pattern.contains('?') && matches(pattern, uri))
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = text
        .strip_prefix(head)
        .and_then(|rest| rest.strip_suffix(end));
    let rest = between.and_then(|between| {
        middle
            .split('*')
            .try_fold(between, |rest, piece| Some(rest.split_once(piece)?.1))
    });
    rest.is_some()
}

/// Decoded, with its scheme in lower case, and without `.`, `..` or empty segments. `None` if it
/// climbs out of its first segment, which a method and RFC 3986 would read differently.
fn resolve(uri: &str) -> Option<String> {
    // Split first: an escaped `?` is part of the path that a method gets, `..` after it included.
    let (path, query) = uri.split_at(uri.find('?').unwrap_or(uri.len()));
    let path = decode(path)?.replace('?', "%3F");
    let (scheme, rest) = path.split_once(':').unwrap_or(("", &path));
    let (slashes, rest) = rest.split_at(if rest.starts_with("//") { 2 } else { 0 });
    let mut segments = rest.split(['/', '\\']);
    let mut kept = vec![
        segments
            .next()
            .filter(|first| !matches!(*first, "." | ".."))?,
    ];
    for segment in segments {
        match segment {
            "" | "." => {}
            ".." if kept.len() == 1 => return None,
            ".." => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    let scheme = if scheme.is_empty() {
        String::new()
    } else {
        scheme.to_ascii_lowercase() + ":"
    };
    Some(format!(
        "{scheme}{slashes}{}{}",
        kept.join("/"),
        decode(query)?
    ))
}

fn decode(text: &str) -> Option<String> {
    let mut text = text.to_owned();
    for _ in 0..MAX_LAYERS {
        let decoded = percent_decode_str(&text).decode_utf8_lossy().into_owned();
        if decoded == text {
            return Some(text);
        }
        text = decoded;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter(allowed: &[&str], denied: &[&str]) -> UriFilter {
        let mut filter = UriFilter::default();
        filter.allow(allowed.iter().map(|pattern| (*pattern).to_owned()));
        filter.deny(denied.iter().map(|pattern| (*pattern).to_owned()));
        filter
    }

    #[test]
    fn no_spelling_gets_past_the_lists() {
        let filter = filter(
            &["file:///docs/*", "note://public/*"],
            &["file:///docs/secret/*", "*.key"],
        );
        for uri in [
            "file:///docs/a.txt",
            "FILE:///docs/x/../caf%C3%A9",
            "note://public/a?b=c",
        ] {
            assert!(filter.permits(uri), "{uri}");
        }
        for uri in [
            "file:///etc/passwd",
            "file:///docs/../etc/passwd",
            "file:///docs/%2e%2e/etc/passwd",
            "file:///docs/%252e%252e%252fetc",
            "file:///docs/..%5Cetc",
            "file:///docs/x%3F/../../etc",
            "file:///docs/secret/a",
            "file:///docs//./%73ecret/a",
            "file:///docs/SECRET/a",
            "file:///docs/id.key?x=1",
            "note://public/../private",
        ] {
            assert!(!filter.permits(uri), "{uri}");
        }
    }

    #[test]
    fn a_template_is_listed_only_if_an_instance_could_pass() {
        let filter = filter(
            &["file:///docs/*", "ticket://tickets/7", "key://*"],
            &["key://private/*"],
        );
        for template in [
            "file:///{+path}",
            "file:///docs/a/{name}",
            "ticket://tickets/{id}",
            "key://{+any}",
        ] {
            assert!(filter.may_permit(template), "{template}");
        }
        for template in ["file:///etc/{name}", "user://{id}", "key://private/{id}"] {
            assert!(!filter.may_permit(template), "{template}");
        }
    }
}
