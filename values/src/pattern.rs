//! The `pattern` keyword.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::automaton::{State, accepts};

/// The most bytes that a compiled pattern may take.
#[cfg(feature = "pattern")]
pub(crate) const LARGEST_COMPILED: usize = 32 << 20;

type Matcher = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// A regular expression, compiled when it is first needed.
pub struct Pattern {
    /// In ECMA-262, as it is published.
    pub source: Cow<'static, str>,
    /// In the syntax of its engine.
    pub translated: Cow<'static, str>,
    pub backtracks: bool,
    /// A pointer, so that a server links only the engines that it uses.
    compile: fn(&str) -> Result<Matcher, String>,
    matcher: OnceLock<Result<Matcher, String>>,
    /// If there are any, they stand in for an engine.
    states: &'static [State],
}

#[cfg(feature = "pattern")]
impl Pattern {
    /// A pattern that means the same in ECMA-262 and in the `regex` crate.
    pub const fn new(source: &'static str) -> Self {
        Self::translated(source, source)
    }

    /// An ECMA-262 pattern, with its equivalent for the `regex` crate.
    pub const fn translated(source: &'static str, translated: &'static str) -> Self {
        Self {
            source: Cow::Borrowed(source),
            translated: Cow::Borrowed(translated),
            backtracks: false,
            compile: linear,
            matcher: OnceLock::new(),
            states: &[],
        }
    }

    /// An ECMA-262 pattern that the generator has compiled.
    pub const fn table(source: &'static str, states: &'static [State]) -> Self {
        Self {
            source: Cow::Borrowed(source),
            translated: Cow::Borrowed(""),
            backtracks: false,
            compile: |_| Err("it has no states".to_owned()),
            matcher: OnceLock::new(),
            states,
        }
    }

    /// An ECMA-262 pattern, with its equivalent for the `fancy-regex` crate.
    #[cfg(feature = "lookaround")]
    pub const fn backtracking(source: &'static str, translated: &'static str) -> Self {
        let mut pattern = Self::translated(source, translated);
        pattern.backtracks = true;
        pattern.compile = backtracking;
        pattern
    }

    #[cfg(feature = "ecma")]
    pub(crate) fn owned(source: &str, translated: &str, backtracks: bool) -> Self {
        Self {
            source: source.to_owned().into(),
            translated: translated.to_owned().into(),
            backtracks,
            compile: if backtracks { backtracking } else { linear },
            matcher: OnceLock::new(),
            states: &[],
        }
    }
}

impl Pattern {
    /// Fails with the reason that the engine cannot run it.
    pub fn compile(&self) -> Result<&Matcher, &String> {
        let compile = || {
            (self.compile)(&self.translated).inspect_err(|cause| {
                let pattern = &*self.source;
                tracing::error!(
                    pattern,
                    cause,
                    "a pattern does not compile, so it refuses everything"
                );
            })
        };
        self.matcher.get_or_init(compile).as_ref()
    }

    pub fn is_match(&self, text: &str) -> bool {
        match self.states {
            [] => self.compile().is_ok_and(|matcher| matcher(text)),
            states => accepts(states, text),
        }
    }
}

#[cfg(feature = "pattern")]
fn linear(pattern: &str) -> Result<Matcher, String> {
    let regex = regex::RegexBuilder::new(pattern)
        .size_limit(LARGEST_COMPILED)
        .build()
        .map_err(|_| "it is too large once its repeats are written out")?;
    Ok(Box::new(move |text| regex.is_match(text)))
}

/// A text that exhausts the engine's limit on backtracking is refused.
#[cfg(feature = "lookaround")]
fn backtracking(pattern: &str) -> Result<Matcher, String> {
    let regex = fancy_regex::RegexBuilder::new(pattern)
        .delegate_size_limit(LARGEST_COMPILED)
        .build()
        .map_err(|error| format!("the engine cannot run it ({error})"))?;
    Ok(Box::new(move |text| regex.is_match(text).unwrap_or(false)))
}

#[cfg(all(test, feature = "pattern"))]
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
