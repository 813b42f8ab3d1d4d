//! The Rust that a design can hold.

use schemars::JsonSchema;

use super::Text;

#[derive(JsonSchema)]
pub struct Code {
    /// The body of a Rust block to run, in place of a method of the generated trait.
    pub call: Option<Text>,
    /// Runs the `call` on the blocking pool, where a timeout or a cancellation cannot stop it.
    pub blocking: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, extend("required" = ["call"]))]
pub struct Call {
    #[schemars(flatten)]
    pub code: Code,
}

/// `true` for a method of the generated trait, or a `call`.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Hook {
    Method(bool),
    Call(Call),
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum TypeOrService {
    Type(String),
    Service(Service),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Service {
    /// Its Rust type.
    pub r#type: String,
    /// The body of a Rust block that makes it when the server starts, from `config` and the services above.
    pub build: Option<Text>,
}
