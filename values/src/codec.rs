//! Between checked JSON and Rust types.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use crate::check::{check_output, check_result};
use crate::deserializer::DecodeError;
use crate::shape::Kind;
use crate::{Checked, DEFAULT_NESTING, Decoded, Node, Shape, Violations, one_line};

/// Turns a value that passed the checks of `shape` into its Rust type.
pub fn decode<T: DeserializeOwned>(shape: &Shape<'_>, node: Node<'_>) -> Result<T, Violations> {
    T::deserialize(node).map_err(|error| refusal(shape, error))
}

/// As [`decode`], by a function that generated code gives.
pub fn decode_with<T>(
    shape: &Shape<'_>,
    node: Node<'_>,
    decode: impl FnOnce(&mut Checked<'_>) -> Decoded<T>,
) -> Result<T, Violations> {
    decode(&mut Checked(node)).map_err(|error| refusal(shape, *error))
}

/// Serde's messages quote the value, so they are dropped where it may be a secret.
fn refusal(shape: &Shape<'_>, DecodeError { path, message }: DecodeError) -> Violations {
    if shape.holds_secrets() {
        return Violations::one(String::new(), "type", "is not valid".to_owned());
    }
    Violations::one(path, "type", format!("is not valid: {message}"))
}

/// Reads JSON as a client reads a result: repaired as `mode` allows, checked, defaults filled in.
pub fn from_json<T: DeserializeOwned>(
    shape: &Shape<'_>,
    json: &str,
    mode: super::Repairs,
) -> Result<T, Violations> {
    let mut node = parse(json)?;
    check_result(shape, &mut node, mode)?;
    decode(shape, node)
}

/// Writes JSON as a server writes a result: checked against its shape.
pub fn to_json<T: Serialize>(shape: &Shape<'_>, value: &T) -> Result<String, Violations> {
    let json = one_line(value)
        .map_err(|error| Violations::one(String::new(), "type", format!("is not JSON: {error}")))?;
    check_json(shape, json)
}

/// Deserializes an optional field for which `null` is a value, and not the same as absent.
pub fn present<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    T::deserialize(deserializer).map(Some)
}

fn parse(json: &str) -> Result<Node<'_>, Violations> {
    Node::parse(json, DEFAULT_NESTING)
        .map_err(|error| Violations::one(String::new(), "type", format!("cannot be read: {error}")))
}

/// Checks JSON that goes out.
pub fn check_json(shape: &Shape<'_>, json: String) -> Result<String, Violations> {
    let mut node = parse(&json)?;
    Ok(if check_output(shape, &mut node)? {
        node.to_json()
    } else {
        json
    })
}

/// The shape of a result, with what its Rust type leaves to be checked.
pub struct OutputShape {
    pub shape: &'static Shape<'static>,
    needs_check: OnceLock<bool>,
}

impl OutputShape {
    pub fn new(shape: &'static Shape<'static>) -> Self {
        Self {
            shape,
            needs_check: OnceLock::new(),
        }
    }

    /// For a method that checks its own JSON, as a request does with its reply.
    pub fn trust_method(&mut self) {
        self.needs_check = false.into();
    }

    /// Checks what serde wrote. It is parsed again only if it could be wrong.
    pub fn check(&self, json: String) -> Result<String, Violations> {
        if *self
            .needs_check
            .get_or_init(|| self.shape.contains(outruns_its_type))
        {
            check_json(self.shape, json)
        } else {
            Ok(json)
        }
    }
}

/// Whether a value of the shape's Rust type could break it.
fn outruns_its_type(shape: &Shape<'_>) -> bool {
    match shape.kind {
        Kind::Scalar(_) | Kind::Object { open: true, .. } | Kind::Foreign(_) => true,
        Kind::Any
        | Kind::Boolean
        | Kind::String
        | Kind::Integer { .. }
        | Kind::Float { .. }
        | Kind::Words(_)
        | Kind::Codes(_)
        | Kind::Array(_)
        | Kind::Map(_)
        | Kind::Object { open: false, .. }
        | Kind::Tagged { .. }
        | Kind::Union(_)
        | Kind::Named(_)
        | Kind::Deferred(_) => shape.existing || !shape.rules.is_empty(),
    }
}
