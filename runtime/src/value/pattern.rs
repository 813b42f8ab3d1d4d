//! The `pattern` keyword.

use std::sync::OnceLock;

/// The most bytes that a compiled pattern may take. The generator refuses a pattern by the same limit.
const LARGEST_COMPILED: usize = 32 << 20;

type Matcher = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// A regular expression, compiled when it is first needed.
pub struct Pattern {
    pub(super) source: &'static str,
    translated: &'static str,
    compile: fn(&str) -> Result<Matcher, String>,
    matcher: OnceLock<Matcher>,
}

impl Pattern {
    /// A pattern that means the same in ECMA-262 and in the `regex` crate.
    pub const fn new(source: &'static str) -> Self {
        Self::translated(source, source)
    }

    /// An ECMA-262 pattern, with its equivalent for the `regex` crate.
    pub const fn translated(source: &'static str, translated: &'static str) -> Self {
        Self {
            source,
            translated,
            compile: linear,
            matcher: OnceLock::new(),
        }
    }

    /// An ECMA-262 pattern, with its equivalent for the `fancy-regex` crate.
    #[cfg(feature = "lookaround")]
    pub const fn backtracking(source: &'static str, translated: &'static str) -> Self {
        Self {
            source,
            translated,
            compile: backtracking,
            matcher: OnceLock::new(),
        }
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        let matcher = self.matcher.get_or_init(|| {
            (self.compile)(self.translated).unwrap_or_else(|cause| {
                tracing::error!(
                    pattern = self.source,
                    cause,
                    "a pattern does not compile, so it refuses everything"
                );
                Box::new(|_| false)
            })
        });
        matcher(text)
    }
}

fn linear(pattern: &str) -> Result<Matcher, String> {
    let regex = regex::RegexBuilder::new(pattern)
        .size_limit(LARGEST_COMPILED)
        .build()
        .map_err(|error| error.to_string())?;
    Ok(Box::new(move |text| regex.is_match(text)))
}

/// A text that exhausts the engine's limit on backtracking is refused.
#[cfg(feature = "lookaround")]
fn backtracking(pattern: &str) -> Result<Matcher, String> {
    let regex = fancy_regex::RegexBuilder::new(pattern)
        .delegate_size_limit(LARGEST_COMPILED)
        .build()
        .map_err(|error| error.to_string())?;
    Ok(Box::new(move |text| regex.is_match(text).unwrap_or(false)))
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn a_long_counted_repeat_compiles() {
        let pattern = Pattern::new("^[^<>]{0,10000}$");
        assert!(pattern.is_match("é") && !pattern.is_match("<"));
    }

    #[cfg(feature = "lookaround")]
    #[test]
    fn a_long_counted_repeat_compiles_beside_lookaround() {
        let source = "^(?!a)[^<>]{0,20000}$";
        let pattern = Pattern::backtracking(source, source);
        assert!(pattern.is_match("é") && !pattern.is_match("a"));
    }
}
