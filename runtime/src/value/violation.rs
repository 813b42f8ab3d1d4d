//! What is wrong with a value, and where. No message repeats the value, so none can leak a secret.

use std::fmt;

use serde::Serialize;

pub(super) const MAX_VIOLATIONS: usize = 20;

/// A key longer than this is cut in a path, so that an error stays small.
const MAX_SEGMENT_CHARS: usize = 200;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Violation {
    /// A JSON Pointer. For a missing or unknown key it names that key.
    pub(crate) path: String,
    /// The schema keyword.
    pub(crate) rule: String,
    pub(crate) message: String,
}

/// The ways in which a value breaks its schema.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Violations(pub(crate) Vec<Violation>);

impl Violations {
    pub(crate) fn one(path: String, rule: &str, message: String) -> Self {
        Self(vec![Violation {
            path,
            rule: rule.to_owned(),
            message,
        }])
    }

    pub(crate) fn at_key(key: &str, rule: &str, message: &str) -> Self {
        let mut path = String::new();
        push_segment(&mut path, key);
        Self::one(path, rule, message.to_owned())
    }
}

impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Violation { path, message, .. }) in self.0.iter().enumerate() {
            let separator = if index == 0 { "" } else { "; " };
            let subject = if path.is_empty() { "the value" } else { path };
            write!(f, "{separator}{subject} {message}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Violations {}

/// A position in a value, kept on the stack so that a valid value costs no allocation.
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'p> {
    step: Option<(&'p Place<'p>, Step<'p>)>,
    pub(super) depth: usize,
    /// Inside a `sensitive` value, where even the keys that the client chose are secret.
    pub(super) sensitive: bool,
    /// Inside a user's own Rust type.
    pub(super) existing: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Step<'p> {
    Field(&'p str),
    /// A key that the schema does not name.
    Key(&'p str),
    Index(usize),
}

impl<'p> Place<'p> {
    pub(super) fn enter(&'p self, step: Step<'p>) -> Self {
        Self {
            step: Some((self, step)),
            depth: self.depth + 1,
            ..*self
        }
    }

    pub(super) fn pointer(&self) -> String {
        let Some((parent, step)) = self.step else {
            return String::new();
        };
        let mut pointer = parent.pointer();
        match step {
            Step::Key(_) if parent.sensitive => pointer.push_str("/*"),
            Step::Field(key) | Step::Key(key) => push_segment(&mut pointer, key),
            Step::Index(index) => push_segment(&mut pointer, &index.to_string()),
        }
        pointer
    }
}

pub(super) fn push_segment(pointer: &mut String, segment: &str) {
    pointer.push('/');
    for c in segment.chars().take(MAX_SEGMENT_CHARS) {
        match c {
            '~' => pointer.push_str("~0"),
            '/' => pointer.push_str("~1"),
            c => pointer.push(c),
        }
    }
}
