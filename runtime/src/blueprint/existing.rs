//! What generated code asks of a program's own types, worded for when they fall short.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A `rust:` type that operations take.
#[diagnostic::on_unimplemented(
    message = "`{Self}` comes from clients, so it must implement `serde::Deserialize`",
    label = "the design's `rust:` names this type",
    note = "add `#[derive(serde::Deserialize)]` to it; it cannot borrow from its input"
)]
pub trait Received {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned> Received for T {}

/// A `rust:` type that operations give.
#[diagnostic::on_unimplemented(
    message = "`{Self}` goes to clients, so it must implement `serde::Serialize`",
    label = "the design's `rust:` names this type",
    note = "add `#[derive(serde::Serialize)]` to it"
)]
pub trait Sent {}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Sent for T {}

/// Compiles only for a type that can be read.
pub const fn assert_received<T: Received>() {}

/// Compiles only for a type that can be written.
pub const fn assert_sent<T: Sent>() {}

/// The field of a failure, from the binding of its name in a `when` pattern.
pub fn cloned_into<T: Clone + Into<U>, U>(binding: &T) -> U {
    binding.clone().into()
}
