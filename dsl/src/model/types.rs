//! The type graph.

use mcp_gen_values::rule::Subject;

use super::{Constraint, Handler, Json, Name, Placement, Rust, Span, Spanned};

/// An index into [`super::Model::types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(pub usize);

/// Tells one [`Type`] of a model from every other. Spans cannot, because YAML aliases share them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PlaceId(pub u32);

/// An entry of `types`.
///
/// Every cycle among named types passes through a struct or a union, so Rust aliases never recur, and every
/// type has a finite value.
#[derive(Clone, Debug)]
pub struct NamedType {
    pub name: Name,
    pub ty: Type,
    /// Whether it can reach itself.
    pub recursive: bool,
    /// Its strongly connected component. Types that reach each other share a number, and a type refers only to
    /// types whose number is no greater, so sorting by it puts dependencies first without recursion.
    pub component: usize,
    /// `form: true`: a struct whose fields fit an elicitation's `requestedSchema`.
    pub form: bool,
}

/// One use or definition of a type, with the keywords written at that place.
#[derive(Clone, Debug)]
pub struct Type {
    /// Its index in [`super::Model::places`].
    pub id: PlaceId,
    pub kind: Kind,
    /// In the order written, each keyword at most once. Each suits the kind beneath all names.
    pub constraints: Vec<Spanned<Constraint>>,
    pub nullable: bool,
    /// `rust:`, the existing type to use. `kind` is then its schema, or [`Kind::Opaque`].
    pub rust: Option<Box<Rust<syn::Type>>>,
    pub annotations: Annotations,
    pub span: Span,
}

impl Type {
    /// A type with no keywords.
    pub fn new(kind: Kind, span: Span) -> Self {
        Self {
            id: PlaceId::default(),
            kind,
            constraints: Vec::new(),
            nullable: false,
            rust: None,
            annotations: Annotations::default(),
            span,
        }
    }

    /// The types written directly inside this one. Names are not followed.
    pub fn children(&self) -> Vec<&Type> {
        match &self.kind {
            Kind::Array(inner) | Kind::Map(inner) => vec![inner],
            Kind::Struct(body) => body.fields.iter().map(|field| &field.ty).collect(),
            Kind::Tagged(union) => union.variants.iter().map(|variant| &variant.ty).collect(),
            Kind::Untagged(choices) => choices.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Visits this type and all that are written inside it, parents first. Names are not followed.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Type)) {
        visit(self);
        for child in self.children() {
            child.walk(visit);
        }
    }
}

#[derive(Clone, Debug)]
pub enum Kind {
    String,
    Boolean,
    Integer(IntegerType),
    Float(FloatType),
    /// Hyphenated, in either case.
    Uuid,
    /// `YYYY-MM-DD`.
    Date,
    /// RFC 3339 with an offset, no leap second and at most 9 fraction digits.
    DateTime,
    /// A string that matches `^-?\d+(\.\d+)?$` and that `rust_decimal` holds exactly.
    Decimal,
    /// Padded standard base64.
    Bytes,
    Any,
    Array(Box<Type>),
    /// An object with any keys, and values of this type.
    Map(Box<Type>),
    Named(TypeId),
    Struct(Struct),
    Enum(Enum),
    Tagged(TaggedUnion),
    /// At least one choice; the first that fits wins.
    Untagged(Vec<Type>),
    /// `schema:`, an object with no remote reference. It takes no constraints.
    Schema(Json),
    /// `rust:` alone: the schema is known only when the server starts. It takes no constraints.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerType {
    /// `integer`, an `i64`.
    Integer,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Usize,
}

impl IntegerType {
    /// The name of the Rust type.
    pub fn rust(self) -> &'static str {
        match self {
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::Integer | Self::I64 => "i64",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::Usize => "usize",
        }
    }

    /// The least and the greatest value. `usize` counts as 64 bits.
    pub fn bounds(self) -> (i128, i128) {
        match self {
            Self::I8 => (i8::MIN.into(), i8::MAX.into()),
            Self::I16 => (i16::MIN.into(), i16::MAX.into()),
            Self::I32 => (i32::MIN.into(), i32::MAX.into()),
            Self::Integer | Self::I64 => (i64::MIN.into(), i64::MAX.into()),
            Self::U8 => (0, u8::MAX.into()),
            Self::U16 => (0, u16::MAX.into()),
            Self::U32 => (0, u32::MAX.into()),
            Self::U64 | Self::Usize => (0, u64::MAX.into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatType {
    F32,
    /// `f64`, or `number`.
    F64,
}

#[derive(Clone, Debug, Default)]
pub struct Struct {
    /// May be empty. Wire names are unique.
    pub fields: Vec<Field>,
    /// Whether unknown keys are kept, rather than refused.
    pub open: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// The wire name, without the `?`.
    pub name: Name,
    pub presence: Presence,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    /// `name?:` with no default: an `Option<T>`.
    Optional,
    /// It has a default, with or without a `?`: a plain `T`. See [`super::Model::default_of`].
    Defaulted,
}

/// At least one member, no two alike; all are strings, or all are integers.
#[derive(Clone, Debug)]
pub struct Enum {
    pub members: Vec<EnumMember>,
    /// Whether a result may have a value that is not listed. An input never may.
    pub open: bool,
}

impl Enum {
    pub fn is_integer(&self) -> bool {
        let first = self.members.first().map(|member| &member.value.value);
        matches!(first, Some(EnumValue::Integer(_)))
    }
}

#[derive(Clone, Debug)]
pub struct EnumMember {
    pub value: Spanned<EnumValue>,
    pub description: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EnumValue {
    String(String),
    Integer(i64),
}

#[derive(Clone, Debug)]
pub struct TaggedUnion {
    /// The key that holds a variant's name. No variant has a field of this name.
    pub tag: Name,
    /// At least one.
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Name,
    /// A [`Kind::Struct`], or a name for one; in no layer nullable or `rust:`.
    pub ty: Type,
}

/// The keywords that do not restrict values.
#[derive(Clone, Debug, Default)]
pub struct Annotations {
    pub title: Option<Spanned<String>>,
    pub description: Option<Spanned<String>>,
    /// In its wire form, and valid for the type. A struct's default may leave out fields that need no value.
    pub default: Option<Spanned<Json>>,
    /// Each is valid for the type.
    pub examples: Vec<Spanned<Json>>,
    pub deprecated: bool,
    /// Only on a field: old names that an input may still use. None is a sibling's name or alias.
    pub aliases: Vec<Name>,
    pub sensitive: bool,
    /// The Rust name of the field, variant or named type that this defines; elsewhere, of the unnamed type.
    /// It is unique among its siblings' `rustName`s, and raw if it is a keyword. A use does not inherit it.
    pub rust_name: Option<Spanned<syn::Ident>>,
    /// `x-mcp-header`: an HTTP token on a string, integer or boolean field. In a tool's input, the field is
    /// reached through struct fields alone, and its header is unique. It means nothing anywhere else.
    pub header: Option<Spanned<String>>,
    /// Only on a field; it has effect when that is a prompt's argument or a resource's parameter.
    pub complete: Option<Box<Spanned<Handler>>>,
    /// Only on a field; it has effect when that is at the top of a request's input.
    pub placement: Option<Box<Spanned<Placement>>>,
    /// Each `$id` and anchor in a `schema:`, which a published schema may hold only once.
    pub identifiers: Vec<Spanned<String>>,
}

impl Constraint {
    /// Whether it can go on a type of this kind. Enums, unions and `any` take no keyword.
    pub fn suits(&self, kind: &Kind) -> bool {
        let subject = match kind {
            Kind::String => Subject::String,
            Kind::Uuid | Kind::Date | Kind::DateTime | Kind::Decimal | Kind::Bytes => {
                Subject::Encoded
            }
            Kind::Integer(_) | Kind::Float(_) => Subject::Number,
            Kind::Boolean => Subject::Boolean,
            Kind::Array(_) => Subject::Array,
            Kind::Map(_) | Kind::Struct(_) => Subject::Object,
            Kind::Any
            | Kind::Named(_)
            | Kind::Enum(_)
            | Kind::Tagged(_)
            | Kind::Untagged(_)
            | Kind::Schema(_)
            | Kind::Opaque => return false,
        };
        self.keyword.subjects.contains(&subject)
    }
}
