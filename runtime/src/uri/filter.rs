//! The operator's allow and deny lists of resource URIs.

use percent_encoding::percent_decode_str;

/// Escapes inside escapes are undone too, since a method may decode once more. Past this many
/// layers a URI is simply refused.
const MAX_LAYERS: usize = 4;

/// Patterns in which `*` is any text. They judge a URI without its query, whose many spellings no
/// pattern could cover.
#[derive(Default)]
pub(crate) struct UriFilter {
    allowed: Option<Vec<String>>,
    /// In lower case: where case may not matter, denying must not depend on it.
    denied: Vec<String>,
    /// All of them, as they were given.
    given: Vec<String>,
}

impl UriFilter {
    pub(crate) fn allow(&mut self, patterns: impl Iterator<Item = String>) {
        let resolved = self.keep(patterns);
        self.allowed.get_or_insert_default().extend(resolved);
    }

    pub(crate) fn deny(&mut self, patterns: impl Iterator<Item = String>) {
        let resolved = self.keep(patterns);
        self.denied
            .extend(resolved.iter().map(|pattern| pattern.to_lowercase()));
    }

    fn keep(&mut self, patterns: impl Iterator<Item = String>) -> Vec<String> {
        let keep = |pattern: String| {
            self.given.push(pattern.clone());
            resolve(&pattern).unwrap_or(pattern)
        };
        patterns.map(keep).collect()
    }

    /// A pattern that can match nothing would deny nothing, in silence.
    pub(crate) fn check<'t>(
        &self,
        templates: impl Iterator<Item = &'t str> + Clone,
        exists: impl Fn(&str) -> bool,
    ) -> Result<(), String> {
        for pattern in &self.given {
            if pattern.contains(['{', '?', '#']) {
                return Err(format!(
                    "the URI pattern {pattern:?} has a variable, query or fragment; a pattern is the URI before its query, with * for any text"
                ));
            }
            let resolved = resolve(pattern)
                .unwrap_or_else(|| pattern.clone())
                .to_lowercase();
            let may_match = |template| overlaps(&resolved, &fixed_start(template).to_lowercase());
            if !(exists(pattern) || pattern.contains('*') && templates.clone().any(may_match)) {
                return Err(format!("the URI pattern {pattern:?} can match no resource"));
            }
        }
        Ok(())
    }

    pub(crate) fn is_set(&self) -> bool {
        self.allowed.is_some() || !self.denied.is_empty()
    }

    pub(crate) fn permits(&self, uri: &str) -> bool {
        let is_allowed = |patterns: &Vec<String>| {
            resolve(uri).is_some_and(|uri| patterns.iter().any(|pattern| matches(pattern, &uri)))
        };
        !self.denies(uri) && self.allowed.as_ref().is_none_or(is_allowed)
    }

    pub(crate) fn denies(&self, uri: &str) -> bool {
        if self.denied.is_empty() {
            return false;
        }
        let Some(resolved) = resolve(uri).map(|uri| uri.to_lowercase()) else {
            // It could mean anything under its scheme.
            let scheme = uri
                .split_inclusive(':')
                .next()
                .unwrap_or_default()
                .to_lowercase();
            return self.denied.iter().any(|pattern| overlaps(pattern, &scheme));
        };
        // With the slash, `secret/*` denies `secret` itself.
        self.denied
            .iter()
            .any(|pattern| matches(pattern, &resolved) || matches(pattern, &format!("{resolved}/")))
    }

    /// Whether any instance of a template could pass, judged by the text before its first variable.
    pub(crate) fn may_permit(&self, template: &str) -> bool {
        let start = fixed_start(template);
        let covers =
            |pattern: &String| pattern.ends_with('*') && matches(pattern, &start.to_lowercase());
        let may_allow =
            |patterns: &Vec<String>| patterns.iter().any(|pattern| overlaps(pattern, &start));
        !self.denied.iter().any(covers) && self.allowed.as_ref().is_none_or(may_allow)
    }
}

fn fixed_start(template: &str) -> String {
    let start = template.split('{').next().unwrap_or_default();
    resolve(start).map_or(start.to_owned(), |resolved| match start.ends_with('/') {
        true if !resolved.ends_with('/') => resolved + "/",
        _ => resolved,
    })
}

/// Whether a pattern could match some text that begins with `start`.
fn overlaps(pattern: &str, start: &str) -> bool {
    let fixed = pattern.split('*').next().unwrap_or_default();
    fixed.starts_with(start) || pattern.contains('*') && start.starts_with(fixed)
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

/// Without its query, decoded, with its scheme in lower case, and without `.`, `..` or empty segments. `None` if it
/// climbs out of its first segment, which a method and RFC 3986 would read differently.
fn resolve(uri: &str) -> Option<String> {
    // Split first: an escaped `?` is part of the path that a method gets, `..` after it included.
    let path = uri.split('?').next().unwrap_or(uri);
    let path = decode(path)?;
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
    Some(format!("{scheme}{slashes}{}", kept.join("/")))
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
            "file:///docs/secret",
            "file:///docs/secret%2Fa%2F..",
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
