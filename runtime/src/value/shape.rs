//! The checks of a type, as a table that generated code builds at compile time.

use std::collections::HashSet;

use super::Rule;
use super::scalar::Scalar;

/// What a JSON value must be. It accepts exactly what the type's published schema accepts and
/// its Rust type can hold.
#[derive(Clone, Copy)]
pub struct Shape {
    pub(super) kind: Kind,
    pub(super) rules: &'static [Rule],
    pub(super) nullable: bool,
    pub(super) sensitive: bool,
    pub(super) existing: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Any,
    Boolean,
    String,
    Integer {
        min: i64,
        max: u64,
    },
    Float {
        max: f64,
    },
    Scalar(&'static Scalar),
    Words(&'static [&'static str]),
    Codes(&'static [i64]),
    Array(&'static Shape),
    Map(&'static Shape),
    Object {
        fields: &'static [Field],
        open: bool,
    },
    Tagged {
        tag: &'static str,
        variants: &'static [(&'static str, Shape)],
    },
    Union(&'static [Shape]),
    Named(&'static Shape),
    #[cfg(feature = "schema")]
    Foreign(&'static super::Foreign),
}

macro_rules! integer_shapes {
    ($($name:ident: $type:ty),*) => {$(
        #[doc = concat!("An integer that fits `", stringify!($type), "`.")]
        pub const $name: Self =
            Self::of(Kind::Integer { min: <$type>::MIN as i64, max: <$type>::MAX as u64 });
    )*};
}

impl Shape {
    /// Any JSON value.
    pub const ANY: Self = Self::of(Kind::Any);
    /// `true` or `false`.
    pub const BOOLEAN: Self = Self::of(Kind::Boolean);
    /// A string.
    pub const STRING: Self = Self::of(Kind::String);
    /// A number that stays finite as an `f32`: anything short of where rounding would overflow.
    pub const F32: Self = Self::of(Kind::Float {
        max: 3.402_823_5e38,
    });
    /// A number.
    pub const F64: Self = Self::of(Kind::Float { max: f64::MAX });
    /// An object with no keys.
    pub const EMPTY: Self = Self::object(&[]);

    integer_shapes!(I8: i8, I16: i16, I32: i32, I64: i64);
    integer_shapes!(U8: u8, U16: u16, U32: u32, U64: u64, USIZE: usize);

    pub(super) const fn of(kind: Kind) -> Self {
        Self {
            kind,
            rules: &[],
            nullable: false,
            sensitive: false,
            existing: false,
        }
    }

    /// One of these strings.
    pub const fn words(words: &'static [&'static str]) -> Self {
        Self::of(Kind::Words(words))
    }

    /// One of these integers.
    pub const fn codes(codes: &'static [i64]) -> Self {
        Self::of(Kind::Codes(codes))
    }

    /// An array.
    pub const fn array(items: &'static Self) -> Self {
        Self::of(Kind::Array(items))
    }

    /// An object with any keys.
    pub const fn map(values: &'static Self) -> Self {
        Self::of(Kind::Map(values))
    }

    /// An object with these keys and no others.
    pub const fn object(fields: &'static [Field]) -> Self {
        Self::of(Kind::Object {
            fields,
            open: false,
        })
    }

    /// An object with these keys, and any others.
    pub const fn open_object(fields: &'static [Field]) -> Self {
        Self::of(Kind::Object { fields, open: true })
    }

    /// An object whose `tag` names its variant. The variants are objects that do not list the tag.
    pub const fn tagged(tag: &'static str, variants: &'static [(&'static str, Self)]) -> Self {
        Self::of(Kind::Tagged { tag, variants })
    }

    /// The first of these that fits. Its Rust enum is read through [`Variant`](super::Variant).
    pub const fn union(variants: &'static [Self]) -> Self {
        Self::of(Kind::Union(variants))
    }

    /// A use of another shape, which may be the one being defined.
    pub const fn named(shape: &'static Self) -> Self {
        Self::of(Kind::Named(shape))
    }

    /// A value checked by a JSON Schema validator.
    #[cfg(feature = "schema")]
    pub const fn foreign(schema: &'static super::Foreign) -> Self {
        Self::of(Kind::Foreign(schema))
    }

    /// Sets the constraints. Those of a [`named`](Self::named) shape hold as well.
    pub const fn rules(self, rules: &'static [Rule]) -> Self {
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

    /// This shape, then each one that it is a use of.
    pub(super) fn aliases(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |shape| match shape.kind {
            Kind::Named(inner) => Some(inner),
            _ => None,
        })
    }

    pub(super) fn base(&self) -> Kind {
        self.aliases().last().unwrap_or(self).kind
    }

    pub(super) fn fields(&self) -> &'static [Field] {
        match self.base() {
            Kind::Object { fields, .. } => fields,
            _ => &[],
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// Whether this shape, or any inside it, passes the test.
    pub(super) fn contains(&self, test: impl Fn(&Self) -> bool) -> bool {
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
                _ => {}
            }
        }
        false
    }
}

/// One key of an object.
pub struct Field {
    pub(super) name: &'static str,
    pub(crate) shape: Shape,
    pub(crate) required: bool,
    pub(super) default: Option<&'static str>,
}

impl Field {
    /// A key that must be there.
    pub const fn required(name: &'static str, shape: Shape) -> Self {
        Self {
            name,
            shape,
            required: true,
            default: None,
        }
    }

    /// A key that may be left out.
    pub const fn optional(name: &'static str, shape: Shape) -> Self {
        Self {
            name,
            shape,
            required: false,
            default: None,
        }
    }

    /// A key that gets this JSON value when it is left out.
    pub const fn defaulted(name: &'static str, shape: Shape, json: &'static str) -> Self {
        Self {
            name,
            shape,
            required: false,
            default: Some(json),
        }
    }
}
