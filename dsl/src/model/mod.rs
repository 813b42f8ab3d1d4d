//! What a design says, with every name resolved.
//!
//! The documentation of each field states what checking guarantees. Lists keep the order of the design; an
//! included file's entries come before those of the file that includes it.

mod api;
mod binding;
mod config;
mod constraint;
mod extension;
pub(crate) mod header;
mod host;
pub(crate) mod identifiers;
mod json;
mod number;
mod operation;
mod poll;
mod request;
mod rust;
mod server;
mod template;
mod types;
mod uri;
mod visit;

pub use api::{Api, Credential, OAuthClient, Replies, Secret, Setting};
pub use binding::{Binding, Endpoint, Parameter};
pub use config::{Config, ConfigEntry};
pub use constraint::Constraint;
pub use extension::{Extension, Skill};
pub use header::mend_headers;
pub use host::Host;
pub use json::Json;
pub use mcp_gen_values::ecma::Translation as Pattern;
pub use mcp_gen_values::rule::{Bound, Keyword, Takes};
pub use mcp_gen_values::subschemas::Subschemas;
pub use number::Number;
pub use operation::{
    Content, Direction, DynamicResource, EmbeddedFile, Failure, FailureKind, Hints, Message,
    MessageContent, Notification, Output, Presentation, Prompt, Resource, ResourceOutput, Role,
    Subscription, Task, Tool,
};
pub use poll::{JobResult, JobRoute, JobSource, JobTotal, Poll};
pub use request::{Body, Filename, Fixed, Location, Next, NextSource, Placement, Request, Style};
pub use rust::{Call, Handler, Rust, Service, When};
pub use server::{ArgumentMode, Cache, CacheScope, ErrorCodes, Http, SchemaSubset, Server};
pub use template::{Template, TemplateForm, TemplatePart};
pub use types::{
    Annotations, Enum, EnumMember, EnumValue, Field, FloatType, IntegerType, Kind, NamedType,
    PlaceId, Presence, Struct, TaggedUnion, Type, TypeId, Variant,
};
pub use uri::{UriOperator, UriPart, UriTemplate, UriVariable};

pub use crate::source::{Span, Spanned};

/// A name as the design spells it, which is also its spelling on the wire. Unique in its section.
pub type Name = Spanned<String>;

/// The longest chain of named types that are each just another name.
pub const LONGEST_ALIAS_CHAIN: usize = 128;

/// A whole design. [`crate::Design`] dereferences to it.
#[derive(Clone, Debug)]
pub struct Model {
    pub name: Name,
    pub version: Spanned<String>,
    pub presentation: Presentation,
    pub instructions: Option<Spanned<String>>,
    pub website_url: Option<Spanned<String>>,
    /// Absent for a server that speaks only stdio.
    pub http: Option<Http>,
    pub server: Server,
    /// Whether a typed client is generated too.
    pub client: bool,
    /// Each tree is what follows the keyword `use`. No two have the same text.
    pub uses: Vec<Rust<syn::UseTree>>,
    pub config: Option<Config>,
    pub services: Vec<Service>,
    pub apis: Vec<Api>,
    /// Indexed by [`TypeId`].
    pub types: Vec<NamedType>,
    pub errors: Vec<Failure>,
    pub tools: Vec<Tool>,
    /// The design's own, then views, then the files of skills.
    pub resources: Vec<Resource>,
    pub skills: Vec<Skill>,
    pub prompts: Vec<Prompt>,
    pub notifications: Vec<Notification>,
    pub subscriptions: Vec<Subscription>,
    /// Lint codes that are silenced everywhere.
    pub allow: Vec<&'static str>,
}

impl Model {
    /// The definition behind an id of this model.
    pub fn named(&self, id: TypeId) -> &NamedType {
        &self.types[id.0]
    }

    /// `ty`, then each named type that it stands for, ending with one whose kind is not [`Kind::Named`].
    ///
    /// The constraints of all layers hold. For an annotation, the first layer that has it wins.
    pub fn layers<'a>(&'a self, ty: &'a Type) -> impl Iterator<Item = &'a Type> {
        let next = |ty: &&'a Type| match ty.kind {
            Kind::Named(id) => self.types.get(id.0).map(|named| &named.ty),
            _ => None,
        };
        std::iter::successors(Some(ty), next).take(LONGEST_ALIAS_CHAIN + 2)
    }

    /// What `ty` is beneath all names: never [`Kind::Named`].
    pub fn resolve<'a>(&'a self, ty: &'a Type) -> &'a Kind {
        &self.layers(ty).last().unwrap_or(ty).kind
    }

    /// The constraints of every layer of `ty`. A keyword may come more than once.
    pub fn constraints<'a>(
        &'a self,
        ty: &'a Type,
    ) -> impl Iterator<Item = &'a Spanned<Constraint>> {
        self.layers(ty).flat_map(|layer| &layer.constraints)
    }

    /// The default of `ty`, or of the nearest named type beneath it. It meets every constraint of `ty`.
    pub fn default_of<'a>(&'a self, ty: &'a Type) -> Option<&'a Spanned<Json>> {
        self.layers(ty)
            .find_map(|layer| layer.annotations.default.as_ref())
    }

    /// Whether any layer of `ty` says `nullable: true`.
    pub fn is_nullable(&self, ty: &Type) -> bool {
        self.layers(ty).any(|layer| layer.nullable)
    }

    /// Whether `ty` is nullable and has a `header`. No header can say `null`, so a client leaves such a field out.
    pub fn is_null_when_absent(&self, ty: &Type) -> bool {
        self.is_nullable(ty) && (self.layers(ty)).any(|layer| layer.annotations.header.is_some())
    }

    /// Whether any layer of `ty` says `sensitive: true`.
    pub fn is_sensitive(&self, ty: &Type) -> bool {
        self.layers(ty).any(|layer| layer.annotations.sensitive)
    }

    /// The fields of `ty` if it is a struct beneath all names; else none.
    pub fn fields<'a>(&'a self, ty: &'a Type) -> &'a [Field] {
        match self.resolve(ty) {
            Kind::Struct(body) => &body.fields,
            _ => &[],
        }
    }
}
