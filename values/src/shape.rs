//! The checks of a type, as a table: a `static` in generated code, or lowered from a design at run time.

use std::collections::HashSet;
use std::sync::OnceLock;

use crate::{DEFAULT_NESTING, Member, Node};
use crate::{Format, Rule};

/// What a JSON value must be. It accepts exactly what the type's published schema accepts and
/// its Rust type can hold.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub kind: Kind<'a>,
    pub rules: &'a [Rule<'a>],
    pub nullable: bool,
    pub sensitive: bool,
    pub existing: bool,
    /// Of an enum: whether a result may have a value that it does not list.
    pub open: bool,
    /// The id of the type that it was lowered from. Generated code leaves it zero.
    pub place: u32,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Any,
    Boolean,
    String,
    Integer {
        /// That of its constant, as for a float and a scalar.
        name: &'static str,
        min: i64,
        max: u64,
    },
    Float {
        name: &'static str,
        max: f64,
    },
    Scalar(&'static Scalar),
    Words(&'a [&'a str]),
    Codes(&'a [i64]),
    Array(&'a Shape<'a>),
    Map(&'a Shape<'a>),
    Object {
        fields: &'a [Field<'a>],
        open: bool,
    },
    Tagged {
        tag: &'a str,
        variants: &'a [(&'a str, Shape<'a>)],
    },
    Union(&'a [Shape<'a>]),
    Named(&'a Shape<'a>),
    /// As `Named`, for a shape that is set later, since only a `static` can refer to itself.
    Deferred(&'a OnceLock<Shape<'a>>),
    Foreign(&'a crate::Foreign),
}

/// A string that a Rust type parses.
pub struct Scalar {
    pub name: &'static str,
    /// The cargo feature that its constant needs.
    pub feature: Option<&'static str>,
    /// The keyword that publishes `format`.
    pub(crate) rule: &'static str,
    pub(crate) format: Format,
    /// Of the well-formed strings, the ones that the Rust type holds without loss.
    pub(crate) range: Option<Format>,
}

macro_rules! integer_shapes {
    ($($name:ident: $type:ty),*) => {$(
        #[doc = concat!("An integer that fits `", stringify!($type), "`.")]
        pub const $name: Self =
            Self::of(Kind::Integer { name: stringify!($name), min: <$type>::MIN as i64, max: <$type>::MAX as u64 });
    )*};
}

impl<'a> Shape<'a> {
    /// Any JSON value.
    pub const ANY: Self = Self::of(Kind::Any);
    /// `true` or `false`.
    pub const BOOLEAN: Self = Self::of(Kind::Boolean);
    /// A string.
    pub const STRING: Self = Self::of(Kind::String);
    /// A number that stays finite as an `f32`: anything short of where rounding would overflow.
    pub const F32: Self = Self::of(Kind::Float {
        name: "F32",
        max: 3.402_823_5e38,
    });
    /// A number.
    pub const F64: Self = Self::of(Kind::Float {
        name: "F64",
        max: f64::MAX,
    });
    /// An object with no keys.
    pub const EMPTY: Self = Self::object(&[]);

    integer_shapes!(I8: i8, I16: i16, I32: i32, I64: i64);
    integer_shapes!(U8: u8, U16: u16, U32: u32, U64: u64, USIZE: usize);

    pub const fn of(kind: Kind<'a>) -> Self {
        Self {
            kind,
            rules: &[],
            nullable: false,
            sensitive: false,
            existing: false,
            open: false,
            place: 0,
        }
    }

    /// One of these strings.
    pub const fn words(words: &'a [&'a str]) -> Self {
        Self::of(Kind::Words(words))
    }

    /// One of these integers.
    pub const fn codes(codes: &'a [i64]) -> Self {
        Self::of(Kind::Codes(codes))
    }

    /// An array.
    pub const fn array(items: &'a Self) -> Self {
        Self::of(Kind::Array(items))
    }

    /// An object with any keys.
    pub const fn map(values: &'a Self) -> Self {
        Self::of(Kind::Map(values))
    }

    /// An object with these keys and no others.
    pub const fn object(fields: &'a [Field<'a>]) -> Self {
        Self::of(Kind::Object {
            fields,
            open: false,
        })
    }

    /// An object with these keys, and any others.
    pub const fn open_object(fields: &'a [Field<'a>]) -> Self {
        Self::of(Kind::Object { fields, open: true })
    }

    /// An object whose `tag` names its variant. The variants are objects that do not list the tag.
    pub const fn tagged(tag: &'a str, variants: &'a [(&'a str, Self)]) -> Self {
        Self::of(Kind::Tagged { tag, variants })
    }

    /// The first of these that fits. Its Rust enum is read through [`Variant`](crate::Variant).
    pub const fn union(variants: &'a [Self]) -> Self {
        Self::of(Kind::Union(variants))
    }

    /// A use of another shape, which may be the one being defined.
    pub const fn named(shape: &'a Self) -> Self {
        Self::of(Kind::Named(shape))
    }

    /// A value checked by a JSON Schema validator.
    pub const fn foreign(schema: &'a crate::Foreign) -> Self {
        Self::of(Kind::Foreign(schema))
    }

    /// Sets the constraints. Those of a [`named`](Self::named) shape hold as well.
    pub const fn rules(self, rules: &'a [Rule<'a>]) -> Self {
        Self { rules, ..self }
    }

    /// Allows `null`.
    pub const fn nullable(self) -> Self {
        Self {
            nullable: true,
            ..self
        }
    }

    /// Keeps the value out of errors and logs.
    pub const fn sensitive(self) -> Self {
        Self {
            sensitive: true,
            ..self
        }
    }

    /// Marks the description of a user's own Rust type, whose serde code is not ours to trust.
    pub const fn existing(self) -> Self {
        Self {
            existing: true,
            ..self
        }
    }

    /// Lets a result have any value of this enum's JSON type.
    pub const fn open(self) -> Self {
        Self { open: true, ..self }
    }

    /// This shape, then each one that it is a use of.
    pub(crate) fn aliases(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |shape| shape.target())
    }

    /// The shape that this one is a use of.
    #[inline]
    pub fn target(&self) -> Option<&'a Self> {
        match self.kind {
            Kind::Named(inner) => Some(inner),
            Kind::Deferred(inner) => inner.get(),
            _ => None,
        }
    }

    pub fn base(&self) -> Kind<'a> {
        self.aliases().last().unwrap_or(self).kind
    }

    pub fn fields(&self) -> &'a [Field<'a>] {
        match self.base() {
            Kind::Object { fields, .. } => fields,
            _ => &[],
        }
    }

    pub fn field(&self, name: &str) -> Option<&'a Field<'a>> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// Whether this shape, or any inside it, passes the test.
    pub(crate) fn contains(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut seen = HashSet::new();
        let mut pending = vec![self];
        while let Some(shape) = pending.pop() {
            if !seen.insert(std::ptr::from_ref(shape)) {
                continue;
            }
            if test(shape) {
                return true;
            }
            match shape.kind {
                Kind::Array(inner) | Kind::Map(inner) | Kind::Named(inner) => pending.push(inner),
                Kind::Object { fields, .. } => pending.extend(fields.iter().map(|f| &f.shape)),
                Kind::Tagged { variants, .. } => pending.extend(variants.iter().map(|v| &v.1)),
                Kind::Union(variants) => pending.extend(variants),
                Kind::Deferred(inner) => pending.extend(inner.get()),
                Kind::Any
                | Kind::Boolean
                | Kind::String
                | Kind::Integer { .. }
                | Kind::Float { .. }
                | Kind::Scalar(_)
                | Kind::Words(_)
                | Kind::Codes(_)
                | Kind::Foreign(_) => {}
            }
        }
        false
    }
}

/// One key of an object.
pub struct Field<'a> {
    pub name: &'a str,
    /// The names that an input may still use for it.
    pub old_names: &'a [&'a str],
    pub shape: Shape<'a>,
    pub required: bool,
    pub default: Option<&'a str>,
    /// Its name and default again, if they are `static`. A value can then borrow them.
    pub lasting: Option<(&'static str, &'static str)>,
}

impl<'a> Field<'a> {
    /// A key that must be there.
    pub const fn required(name: &'a str, shape: Shape<'a>) -> Self {
        Self {
            required: true,
            ..Self::optional(name, shape)
        }
    }

    /// A key that may be left out.
    pub const fn optional(name: &'a str, shape: Shape<'a>) -> Self {
        Self {
            name,
            old_names: &[],
            shape,
            required: false,
            default: None,
            lasting: None,
        }
    }

    /// A key that gets this JSON value when it is left out.
    pub const fn defaulted(name: &'static str, shape: Shape<'a>, json: &'static str) -> Self {
        Self {
            default: Some(json),
            lasting: Some((name, json)),
            ..Self::optional(name, shape)
        }
    }

    /// Lets an input call it by these names too.
    pub const fn aliases(self, old_names: &'a [&'a str]) -> Self {
        Self { old_names, ..self }
    }

    /// The member that stands for it when it is left out.
    pub(crate) fn default_member(&self) -> Option<Member<'static>> {
        let parse = |json| Node::parse(json, DEFAULT_NESTING).ok();
        let (key, value) = match self.lasting {
            Some((name, json)) => (name.into(), Node::parse(json, DEFAULT_NESTING).ok()?),
            None => (
                self.name.to_owned().into(),
                parse(self.default?)?.into_owned(),
            ),
        };
        Some(Member {
            key,
            value,
            defaulted: true,
        })
    }
}
