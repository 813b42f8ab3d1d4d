//! ECMA-262 regular expressions, rewritten for the `regex` and `fancy-regex` crates.
//!
//! The meaning is that of the `u` flag, as JSON Schema asks. What only that flag forbids and real schemas are
//! full of, such as `\-` or a lone `{`, is read as JavaScript reads it without the flag.

mod class;
mod escape;
mod translate;

use std::ops::Range;

use crate::model::Pattern;

const LONGEST_PATTERN: usize = 16 << 10;
/// The most bytes that a compiled pattern may take. The runtime's `Pattern` has the same limit.
const LARGEST_COMPILED: usize = 32 << 20;
/// The same inside `schema:`, whose validator keeps the engines' default.
const LARGEST_COMPILED_IN_SCHEMA: usize = 10 << 20;

/// Why a pattern was refused.
#[derive(Debug)]
pub(crate) struct Mistake {
    /// Bytes of the pattern.
    pub(crate) range: Range<usize>,
    pub(crate) cause: String,
    pub(crate) help: &'static str,
}

pub(crate) fn translate(source: &str) -> Result<Pattern, Mistake> {
    translate_within(source, LARGEST_COMPILED)
}

/// Whether the validator of a `schema:` will take this pattern.
pub(crate) fn suits_schema(source: &str) -> bool {
    translate_within(source, LARGEST_COMPILED_IN_SCHEMA).is_ok()
}

fn translate_within(source: &str, size_limit: usize) -> Result<Pattern, Mistake> {
    let whole = |cause| Mistake {
        range: 0..source.len(),
        cause,
        help: "simplify it; `minLength` and `maxLength` bound a length at no cost",
    };
    if source.len() > LONGEST_PATTERN {
        return Err(whole(format!("it is longer than {LONGEST_PATTERN} bytes")));
    }
    let pattern = translate::run(source)?;
    Matcher::within(&pattern, size_limit).map_err(whole)?;
    Ok(pattern)
}

/// A pattern, compiled as a server compiles it.
pub(crate) enum Matcher {
    Linear(regex::Regex),
    Fancy(fancy_regex::Regex),
}

impl Matcher {
    pub(crate) fn new(pattern: &Pattern) -> Result<Self, String> {
        Self::within(pattern, LARGEST_COMPILED)
    }

    fn within(pattern: &Pattern, size_limit: usize) -> Result<Self, String> {
        if pattern.fancy {
            let compiled = fancy_regex::RegexBuilder::new(&pattern.translated)
                .delegate_size_limit(size_limit)
                .build();
            compiled
                .map(Self::Fancy)
                .map_err(|error| format!("the engine cannot run it ({error})"))
        } else {
            let compiled = regex::RegexBuilder::new(&pattern.translated)
                .size_limit(size_limit)
                .build();
            compiled
                .map(Self::Linear)
                .map_err(|_| "it is too large once its repeats are written out".into())
        }
    }

    /// Text that exhausts the backtracking engine does not match.
    pub(crate) fn is_match(&self, text: &str) -> bool {
        match self {
            Self::Linear(regex) => regex.is_match(text),
            Self::Fancy(regex) => regex.is_match(text).unwrap_or(false),
        }
    }
}
