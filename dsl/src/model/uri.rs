//! Resource URIs.

use super::{Name, Span};

/// A URI, or an RFC 6570 template for many. It starts with a scheme, and no variable comes twice.
///
/// Query expressions come last, and two other expressions always have literal text or an operator between them.
#[derive(Clone, Debug)]
pub struct UriTemplate {
    pub source: String,
    pub parts: Vec<UriPart>,
    pub span: Span,
}

impl UriTemplate {
    pub fn variables(&self) -> impl Iterator<Item = (UriOperator, &UriVariable)> {
        let expressions = self.parts.iter().filter_map(|part| match part {
            UriPart::Literal(_) => None,
            UriPart::Expression(operator, variables) => Some((*operator, variables)),
        });
        expressions.flat_map(|(operator, all)| all.iter().map(move |one| (operator, one)))
    }

    pub fn is_template(&self) -> bool {
        self.variables().next().is_some()
    }
}

#[derive(Clone, Debug)]
pub enum UriPart {
    /// As written: it may hold percent escapes, and letters beyond ASCII.
    Literal(String),
    /// One variable, or for a query operator at least one.
    Expression(UriOperator, Vec<UriVariable>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UriOperator {
    /// `{id}`: text without a `/`.
    Simple,
    /// `{+path}`: text that may hold a `/`.
    Reserved,
    /// `{/segment}`, or `{/segments*}`.
    Segment,
    /// `{?limit,tags*}`.
    Query,
    /// `{&limit}`, after a query has begun.
    QueryContinuation,
}

impl UriOperator {
    pub fn is_query(self) -> bool {
        matches!(self, Self::Query | Self::QueryContinuation)
    }
}

#[derive(Clone, Debug)]
pub struct UriVariable {
    pub name: Name,
    /// `name*`: it may repeat. Only in a query or a segment expression, and on an array or `any`.
    pub explode: bool,
}
