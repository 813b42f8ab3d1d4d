//! Repairs a value toward its shape, validates it, and readies it for serde.

#[cfg(feature = "validator")]
mod foreign;
mod object;
mod repair;
mod union;

use std::collections::BTreeMap;

use crate::shape::Kind;
use crate::spelling::Placeholder;
use crate::violation::{MAX_VIOLATIONS, Position, Step, Violation};
use crate::{DEFAULT_NESTING, Node, Number, Rule, Shape, Violations};

/// Bounds the stack. JSON text inside strings can nest a value deeper than the parser saw.
const MAX_RECURSION: usize = 4 * DEFAULT_NESTING;

/// The most choices that a message lists.
const MAX_LISTED: usize = 30;

/// How much the checker repairs. The runtime's `Arguments` describes each mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Repairs {
    Strict,
    #[default]
    Coerce,
    Lenient,
}

/// Checks a value that came in, and fills in its defaults.
pub fn check_input(
    shape: &Shape<'_>,
    node: &mut Node<'_>,
    mode: Repairs,
) -> Result<(), Violations> {
    let mut checker = Checker::new(Purpose::Decode, mode);
    checker.check(shape, node, Position::default());
    checker.finish().map(drop)
}

/// As [`check_input`], for a client that reads a result.
pub(crate) fn check_result(
    shape: &Shape<'_>,
    node: &mut Node<'_>,
    mode: Repairs,
) -> Result<(), Violations> {
    let mut checker = Checker::new(Purpose::Decode, mode);
    checker.is_result = true;
    checker.check(shape, node, Position::default());
    checker.finish().map(drop)
}

/// Checks the arguments of a prompt or the variables of a URI. They are all text on the wire, so
/// every mode converts them.
pub fn check_texts(
    shape: &Shape<'_>,
    node: &mut Node<'_>,
    mode: Repairs,
) -> Result<(), Violations> {
    let mut checker = Checker::new(Purpose::Decode, mode.max(Repairs::Coerce));
    checker.is_all_text = true;
    checker.only_converts = mode == Repairs::Strict;
    checker.check(shape, node, Position::default());
    checker.finish().map(drop)
}

/// Checks a default or an example of a design. Gives the place of each optional field that it leaves out.
pub fn check_literal(shape: &Shape<'_>, node: &mut Node<'_>) -> Result<Vec<u32>, Violations> {
    let mut checker = Checker::new(Purpose::Inspect, Repairs::Strict);
    checker.check(shape, node, Position::default());
    let left_out = std::mem::take(&mut checker.left_out);
    checker.finish().map(|_| left_out)
}

/// Models send `""` or `"null"` for no arguments at all.
pub fn fill_blank_arguments(arguments: &mut Node<'_>, mode: Repairs) {
    if mode >= Repairs::Coerce && arguments.as_str().and_then(Placeholder::read).is_some() {
        *arguments = Node::EMPTY_OBJECT;
    }
}

/// Checks a value that goes out. Returns whether it lost a `null` that stood for an absent field.
pub(crate) fn check_output(shape: &Shape<'_>, node: &mut Node<'_>) -> Result<bool, Violations> {
    let mut checker = Checker::new(Purpose::Encode, Repairs::Strict);
    checker.check(shape, node, Position::default());
    checker.finish()
}

/// Checks what an API gave, and drops its undeclared keys, and each `null` that stands for an
/// absent field. Returns whether it dropped any.
pub fn check_reply(shape: &Shape<'_>, node: &mut Node<'_>) -> Result<bool, Violations> {
    let mut checker = Checker::new(Purpose::Encode, Repairs::Strict);
    checker.is_reply = true;
    checker.check(&shape.existing(), node, Position::default());
    checker.finish()
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Decode,
    Encode,
    /// Only asks whether the value fits, and changes nothing.
    Probe,
    /// Changes nothing either, but notes the fields that are left out.
    Inspect,
}

pub(crate) struct Checker {
    pub(crate) purpose: Purpose,
    /// Whether the value goes out, which a probe inside the check does not change.
    #[cfg(feature = "validator")]
    pub(crate) is_output: bool,
    /// Whether a server gives the value. Open enums then take any, and aliases mean nothing.
    is_result: bool,
    pub(crate) mode: Repairs,
    /// Whether the value is from a prompt or a URI.
    pub(crate) is_all_text: bool,
    /// Reads JSON from text, but no other spelling: what a strict server does with prompts and URIs.
    only_converts: bool,
    is_reply: bool,
    pub(crate) changed: bool,
    violations: Vec<Violation>,
    /// Set while a union tries a variant: whether that attempt has failed.
    attempt_failed: Option<bool>,
    /// The work left for such attempts, which nested unions could otherwise make exponential.
    attempt_budget: usize,
    /// During a probe, the variant that each union found for each value. Variants that share
    /// parts would otherwise try every path through them.
    probed: BTreeMap<(usize, usize), Option<usize>>,
    recursion: usize,
    left_out: Vec<u32>,
}

impl Checker {
    pub(crate) fn new(purpose: Purpose, mode: Repairs) -> Self {
        Self {
            purpose,
            #[cfg(feature = "validator")]
            is_output: purpose == Purpose::Encode,
            is_result: purpose == Purpose::Encode,
            mode,
            is_all_text: false,
            only_converts: false,
            is_reply: false,
            changed: false,
            violations: Vec::new(),
            attempt_failed: None,
            attempt_budget: union::ATTEMPT_BUDGET,
            probed: BTreeMap::new(),
            recursion: 0,
            left_out: Vec::new(),
        }
    }

    pub(crate) fn finish(self) -> Result<bool, Violations> {
        if self.violations.is_empty() {
            Ok(self.changed)
        } else {
            Err(Violations(self.violations))
        }
    }

    pub(crate) fn has_seen_enough(&self) -> bool {
        self.attempt_failed
            .unwrap_or(self.violations.len() >= MAX_VIOLATIONS)
    }

    pub(crate) fn report(&mut self, violation: impl FnOnce() -> Violation) {
        if let Some(failed) = &mut self.attempt_failed {
            *failed = true;
        } else if !self.has_seen_enough() {
            self.violations.push(violation());
        }
    }

    fn fail(&mut self, at: &Position<'_>, explain: impl FnOnce() -> (&'static str, String)) {
        self.report(|| {
            let (rule, message) = explain();
            Violation {
                path: at.pointer(),
                rule: rule.to_owned(),
                message,
                place: at.place,
            }
        });
    }

    fn check(&mut self, shape: &Shape<'_>, node: &mut Node<'_>, at: Position<'_>) {
        self.check_variant(shape, node, at, None);
    }

    /// `tag` is the key that chose this shape, if it is a variant of a tagged union.
    fn check_variant(
        &mut self,
        shape: &Shape<'_>,
        node: &mut Node<'_>,
        mut at: Position<'_>,
        tag: Option<&str>,
    ) {
        if self.has_seen_enough() {
            return;
        }
        at.place = shape.place;
        if self.recursion >= MAX_RECURSION || !self.spend(1) {
            return self.fail(&at, || ("type", "is nested too deeply to check".to_owned()));
        }
        if self.mode >= Repairs::Coerce {
            self.repair(shape, node, &at);
        }
        let (mut base, mut has_rules) = (shape, false);
        for alias in shape.aliases() {
            if alias.nullable && node.is_null() {
                return;
            }
            at.sensitive |= alias.sensitive;
            at.existing |= alias.existing;
            (base, has_rules) = (alias, has_rules || !alias.rules.is_empty());
        }
        self.recursion += 1;
        let kind = match base.open && self.is_result {
            false => base.kind,
            true if matches!(base.kind, Kind::Codes(_)) => Shape::I64.kind,
            true => Kind::String,
        };
        let checked = self.check_kind(kind, node, &at, tag);
        self.recursion -= 1;
        if let Err(expected) = checked {
            return self.fail(&at, || {
                ("type", format!("must be {expected}, not {}", node.kind()))
            });
        }
        if !has_rules {
            return;
        }
        for alias in shape.aliases() {
            for rule in alias.rules {
                if !self.has_seen_enough() && !rule.holds(node) {
                    self.fail(&at, || rule.explain());
                }
            }
        }
    }

    /// Fails, naming the expected JSON type, if the value has another.
    fn check_kind(
        &mut self,
        kind: Kind<'_>,
        node: &mut Node<'_>,
        at: &Position<'_>,
        tag: Option<&str>,
    ) -> Result<(), &'static str> {
        match (kind, &mut *node) {
            (Kind::Any | Kind::Named(_) | Kind::Deferred(_), _)
            | (Kind::Boolean, Node::Bool(_))
            | (Kind::String, Node::String(_)) => {}
            (Kind::Integer { min, max, .. }, Node::Number(number)) => {
                if matches!(number, Number::Float(float) if float.fract() != 0.0) {
                    self.fail(at, || {
                        ("type", "must be an integer, with no fraction".to_owned())
                    });
                } else {
                    self.check_integer(min, max, number, at);
                }
            }
            (Kind::Float { max, .. }, Node::Number(_)) => {
                let bounds = [
                    Rule::Minimum(Number::Float(-max)),
                    Rule::Maximum(Number::Float(max)),
                ];
                if let Some(broken) = bounds.iter().find(|rule| !rule.holds(node)) {
                    self.fail(at, || broken.explain());
                }
            }
            (Kind::Scalar(scalar), Node::String(text)) => {
                let mut formats = std::iter::once(&scalar.format).chain(&scalar.range);
                if let Some(broken) = formats.find(|format| !(format.test)(text)) {
                    self.fail(at, || (scalar.rule, format!("must be {}", broken.expected)));
                }
            }
            (Kind::Words(words), Node::String(text)) => {
                if !words.contains(&&**text) {
                    self.fail(at, || ("enum", one_of(words.iter())));
                }
            }
            (Kind::Codes(codes), Node::Number(number)) => {
                match codes
                    .iter()
                    .find(|code| number.as_integer() == Some(i128::from(**code)))
                {
                    Some(code) if self.purpose == Purpose::Decode => {
                        *number = Number::Signed(*code)
                    }
                    Some(_) => {}
                    None => self.fail(at, || ("enum", one_of(codes.iter()))),
                }
            }
            (Kind::Array(shape), Node::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.check(shape, item, at.enter(Step::Index(index)));
                }
            }
            (Kind::Map(shape), Node::Object(members)) => self.check_map(shape, members, at),
            (Kind::Object { fields, open }, Node::Object(members)) => {
                let renamed = self.rename_aliases(fields, members);
                self.check_object(fields, open, members, at, tag);
                for (index, key) in renamed {
                    members[index].key = key;
                }
            }
            (Kind::Tagged { tag, variants }, Node::Object(_)) => {
                self.check_tagged(tag, variants, node, at);
            }
            (Kind::Union(variants), _) => self.check_union(variants, node, at),
            #[cfg(feature = "validator")]
            (Kind::Foreign(foreign), _) => foreign.check(self, node, at),
            #[cfg(not(feature = "validator"))]
            (Kind::Foreign(foreign), _) => match *foreign {},
            (
                Kind::Boolean
                | Kind::String
                | Kind::Integer { .. }
                | Kind::Float { .. }
                | Kind::Scalar(_)
                | Kind::Words(_)
                | Kind::Codes(_)
                | Kind::Array(_)
                | Kind::Map(_)
                | Kind::Object { .. }
                | Kind::Tagged { .. },
                _,
            ) => return Err(expected(kind)),
        }
        Ok(())
    }

    fn check_integer(&mut self, min: i64, max: u64, number: &mut Number, at: &Position<'_>) {
        let held = number
            .as_integer()
            .filter(|value| (min.into()..=max.into()).contains(value));
        match held.and_then(Number::from_integer) {
            Some(integer) if self.purpose == Purpose::Decode => *number = integer,
            Some(_) => {}
            None if number.as_float() < 0.0 => {
                self.fail(at, || Rule::Minimum(Number::Signed(min)).explain());
            }
            None => self.fail(at, || Rule::Maximum(Number::Unsigned(max)).explain()),
        }
    }
}

fn expected(kind: Kind<'_>) -> &'static str {
    match kind {
        Kind::Boolean => "a boolean",
        Kind::Integer { .. } | Kind::Codes(_) => "an integer",
        Kind::Float { .. } => "a number",
        Kind::Scalar(scalar) => scalar.format.expected,
        Kind::String | Kind::Words(_) => "a string",
        Kind::Array(_) => "an array",
        Kind::Map(_) | Kind::Object { .. } | Kind::Tagged { .. } => "an object",
        Kind::Any | Kind::Union(_) | Kind::Named(_) | Kind::Deferred(_) | Kind::Foreign(_) => {
            "another value"
        }
    }
}

fn one_of<T: std::fmt::Debug>(choices: impl ExactSizeIterator<Item = T>) -> String {
    format!("must be one of {}", listed(choices))
}

fn listed<T: std::fmt::Debug>(choices: impl ExactSizeIterator<Item = T>) -> String {
    let more = choices.len().saturating_sub(MAX_LISTED);
    let shown: Vec<_> = choices
        .take(MAX_LISTED)
        .map(|choice| format!("{choice:?}"))
        .collect();
    match more {
        0 => shown.join(", "),
        _ => format!("{} and {more} more", shown.join(", ")),
    }
}
