//! What generated code leaves for its user to write.

use crate::{Design, Diagnostics};

/// The methods to implement, and the arguments of the generated function `server`.
///
/// That is `server(services, service)`. It takes `services` only if [`services`](Self::services)
/// is not empty, and `service` only if [`stubs`](Self::stubs) is not.
#[derive(Clone, Debug)]
pub struct Interface {
    stubs: Vec<Stub>,
    services: Vec<ServiceField>,
}

impl Interface {
    /// Works out the interface of a design.
    ///
    /// # Errors
    ///
    /// As [`generate`](crate::generate).
    pub fn new(_design: &Design) -> Result<Self, Diagnostics> {
        Ok(Self {
            stubs: Vec::new(),
            services: Vec::new(),
        })
    }

    /// Every method of `Service`, then of `PromptProvider`.
    pub fn stubs(&self) -> &[Stub] {
        &self.stubs
    }

    /// The fields of the struct `Services`. Each holds its type in an `Arc`.
    pub fn services(&self) -> &[ServiceField] {
        &self.services
    }

    /// The `use` lines that the stubs need, given the generated module's path, such as
    /// `crate::generated`. Empty if there are no stubs.
    pub fn imports(&self, _module: &str) -> String {
        String::new()
    }

    /// An `impl` block of stubs for each trait, for the type with this name. Empty if there are no
    /// stubs. With [`imports`](Self::imports) it compiles without a warning.
    ///
    /// The imports bring in `types`, the traits, and runtime names such as `Context` and `Error`,
    /// so the type needs another name; [`is_imported`](Self::is_imported) tells.
    pub fn impls(&self, _self_type: &str) -> String {
        String::new()
    }

    /// Whether the imports or the stubs may use this name for something else.
    pub fn is_imported(name: &str) -> bool {
        name == "types"
    }
}

/// A trait method whose body fails with an internal error, -32603.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stub {
    /// `Service` or `PromptProvider`.
    pub trait_name: &'static str,
    /// The method's Rust name.
    pub name: String,
    /// What asks for it in the design, such as `tools.create_ticket` or `resources.ticket.list`.
    pub key: String,
    /// The `async fn`, indented to paste into an `impl` block, with a last newline.
    pub code: String,
}

/// A field of the struct `Services`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServiceField {
    /// The field's Rust name.
    pub name: String,
    /// The service's type, as the design spells it.
    pub ty: String,
}
