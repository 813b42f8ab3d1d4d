//! The parts of a design that are Rust on purpose.

use std::fmt;

use super::{Name, Request, Span};

/// Parsed Rust, with the text that it came from.
#[derive(Clone)]
pub struct Rust<T> {
    pub syntax: T,
    pub source: String,
    pub span: Span,
}

impl<T> fmt::Debug for Rust<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rust").field(&self.source).finish()
    }
}

/// An entry of `services`.
#[derive(Clone, Debug)]
pub struct Service {
    pub name: Name,
    /// The name as `call`s spell it: raw if it is a keyword, and never `ctx`, `stream` or `input`.
    pub ident: syn::Ident,
    /// May be unsized, as `dyn Trait` is.
    pub ty: Rust<syn::Type>,
    /// The statements that make it when the server starts. Without them, the program supplies it.
    pub build: Option<Rust<Vec<syn::Stmt>>>,
}

impl super::Model {
    /// The services that the program hands to the server.
    pub fn supplied_services(&self) -> impl Iterator<Item = &Service> {
        self.services.iter().filter(|one| one.build.is_none())
    }

    /// The services that the design makes, in the order in which it does.
    pub fn built_services(&self) -> impl Iterator<Item = &Service> {
        self.services.iter().filter(|one| one.build.is_some())
    }
}

/// What runs for an operation.
#[derive(Clone, Debug)]
pub enum Handler {
    /// A method of a generated trait.
    Method,
    Call(Call),
    /// Only of a tool, or of a resource's contents.
    Request(Box<Request>),
}

impl Handler {
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Method | Self::Request(_) => None,
            Self::Call(call) => Some(call),
        }
    }

    pub fn request(&self) -> Option<&Request> {
        match self {
            Self::Method | Self::Call(_) => None,
            Self::Request(request) => Some(request),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The statements of the block; at least one.
    pub body: Rust<Vec<syn::Stmt>>,
    pub blocking: bool,
}

/// One pattern of an error's `when`. It binds a name for each of the error's fields.
#[derive(Clone)]
pub struct When {
    /// Without the guard. It may be an or-pattern.
    pub pattern: syn::Pat,
    pub guard: Option<syn::Expr>,
}
