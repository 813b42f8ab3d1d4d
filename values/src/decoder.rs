//! Moves a checked value into its generated type. serde's visitor would check it all again, and
//! takes many times as long to compile.

use serde::Deserialize;
use serde::de::{DeserializeOwned, Error as _};

use crate::Node;
use crate::deserializer::DecodeError;

/// A type that is read without serde, and gives what its `Deserialize` would.
pub trait Decode: Sized {
    /// Takes what it needs out of the value.
    fn decode(value: &mut Checked<'_>) -> Decoded<Self>;
}

/// The error is boxed, which keeps each `?` small.
pub type Decoded<T> = Result<T, Box<DecodeError>>;

/// A value that passed the checks of its shape.
pub struct Checked<'a>(pub(crate) Node<'a>);

impl Checked<'_> {
    /// The whole value, as a type that implements [`Decode`].
    #[inline(always)]
    pub fn decode<T: Decode>(&mut self) -> Decoded<T> {
        T::decode(self)
    }

    /// The whole value, as any other type.
    pub fn by_serde<T: DeserializeOwned>(&mut self) -> Decoded<T> {
        T::deserialize(std::mem::take(&mut self.0)).map_err(Box::new)
    }

    /// A member that is required, or has a default.
    #[inline(never)]
    pub fn field<T: Decode>(&mut self, key: &str) -> Decoded<T> {
        under(key, self.member(key).unwrap_or(Self(Node::Null)).decode())
    }

    /// A member that may be absent, which is not the same as `null`.
    #[inline(never)]
    pub fn optional<T: Decode>(&mut self, key: &str) -> Decoded<Option<T>> {
        match &mut self.member(key) {
            Some(member) => under(key, member.decode()).map(Some),
            None => Ok(None),
        }
    }

    /// As [`field`](Self::field), for a type that only serde reads.
    pub fn field_by_serde<T: DeserializeOwned>(&mut self, key: &str) -> Decoded<T> {
        self.field(key).map(|BySerde(value)| value)
    }

    /// As [`optional`](Self::optional), for a type that only serde reads.
    pub fn optional_by_serde<T: DeserializeOwned>(&mut self, key: &str) -> Decoded<Option<T>> {
        Ok(self.optional(key)?.map(|BySerde(value)| value))
    }

    /// Which of an enum's words this is.
    #[inline(never)]
    pub fn index_in(&self, words: &[&str]) -> Decoded<usize> {
        let found = words.iter().position(|word| self.0.as_str() == Some(word));
        found.ok_or_else(|| self.unexpected("one of the enum's words"))
    }

    #[inline(never)]
    fn member(&mut self, key: &str) -> Option<Self> {
        self.0.take(key).map(Self)
    }

    #[cold]
    fn unexpected(&self, expected: &str) -> Box<DecodeError> {
        let found = self.0.kind();
        DecodeError::custom(format_args!("expected {expected}, found {found}")).into()
    }
}

#[inline(always)]
fn under<T>(segment: &str, decoded: Decoded<T>) -> Decoded<T> {
    match decoded {
        Ok(value) => Ok(value),
        Err(error) => Err(moved_under(segment, error)),
    }
}

#[cold]
fn moved_under(segment: &str, mut error: Box<DecodeError>) -> Box<DecodeError> {
    *error = error.under(segment);
    error
}

struct BySerde<T>(T);

impl<T: DeserializeOwned> Decode for BySerde<T> {
    fn decode(value: &mut Checked<'_>) -> Decoded<Self> {
        value.by_serde().map(Self)
    }
}

macro_rules! primitives {
    ($($type:ty)*) => {$(
        impl Decode for $type {
            fn decode(value: &mut Checked<'_>) -> Decoded<Self> {
                Ok(Self::deserialize(std::mem::take(&mut value.0))?)
            }
        }
    )*};
}

primitives!(bool i8 i16 i32 i64 u8 u16 u32 u64 usize f32 f64 String);

impl<T: Decode> Decode for Option<T> {
    fn decode(value: &mut Checked<'_>) -> Decoded<Self> {
        match value.0.is_null() {
            true => Ok(None),
            false => value.decode().map(Some),
        }
    }
}

impl<T: Decode> Decode for Box<T> {
    fn decode(value: &mut Checked<'_>) -> Decoded<Self> {
        value.decode().map(Self::new)
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(value: &mut Checked<'_>) -> Decoded<Self> {
        let Node::Array(items) = &mut value.0 else {
            return Err(value.unexpected("an array"));
        };
        let mut decoded = Self::with_capacity(items.len());
        for item in items {
            match Checked(std::mem::take(item)).decode() {
                Ok(item) => decoded.push(item),
                Err(error) => return Err(moved_under(&decoded.len().to_string(), error)),
            }
        }
        Ok(decoded)
    }
}
