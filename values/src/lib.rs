//! JSON values and their constraints, so that a design's checker, its server and its tests cannot disagree.
//!
//! A message is parsed once into a borrowed [`Node`]. The checker repairs and validates that tree
//! against a [`Shape`], and only then does serde see it, so generated types need only plain derives.
//!
//! This crate serves the other mcp-gen crates, and has no API of its own. Its items can change in any release.

#![doc(hidden)]

pub mod automaton;
mod check;
mod codec;
mod decoder;
mod deserializer;
pub mod duration;
#[cfg(feature = "ecma")]
pub mod ecma;
mod format;
mod node;
mod number;
mod parse;
mod pattern;
mod redact;
pub mod rule;
#[cfg(feature = "schemars")]
mod rust_types;
#[cfg(feature = "sample")]
pub mod sample;
mod scalar;
mod scan;
#[cfg(feature = "ecma")]
pub mod schema;
mod serializer;
mod shape;
mod spelling;
pub mod subschemas;
#[cfg(feature = "subset")]
pub mod subset;
#[cfg(test)]
mod tests;
mod text;
#[cfg(feature = "validator")]
pub mod validator;
mod variant;
mod violation;

pub use check::{
    Repairs, check_input, check_literal, check_reply, check_texts, fill_blank_arguments,
};
pub use codec::{OutputShape, check_json, decode, decode_with, from_json, present, to_json};
pub use decoder::{Checked, Decode, Decoded};
pub use foreign::Foreign;
#[cfg(feature = "validator")]
pub use foreign::spell_out_boolean_properties;
pub use format::Format;
pub use node::{Member, Node};
pub use number::{Number, exact_integer};
pub use parse::{DEFAULT_NESTING, mend_surrogates};
pub use pattern::Pattern;
pub use redact::REDACTED;
pub use rule::Rule;
#[cfg(feature = "schemars")]
pub use rust_types::RustTypes;
pub use scan::plain_end;
pub use serializer::{Encode, EncodeError, one_line};
pub use shape::{Field, Kind, Shape};
pub use text::{choices, from_texts};
pub use variant::Variant;
pub use violation::{Violation, Violations};

#[cfg(feature = "validator")]
mod foreign;
#[cfg(not(feature = "validator"))]
mod foreign {
    /// Without a validator there is no such shape.
    pub enum Foreign {}
}
