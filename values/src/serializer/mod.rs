//! Writes the bytes that serde_json would, but on one line, and refuses a float that JSON cannot
//! hold, which serde_json would write as `null`.
//!
//! Values are written by functions that are not generic, so a program's types have little to compile.

mod escape;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::ser::{self, Serialize, Serializer};

use self::escape::{needs_comma, push_string};

/// Most results fit in this, which glibc allocates without a lock.
const USUAL_BYTES: usize = 1024;

/// How the names begin of the structs that stand for a `RawValue`, and for a number of any precision.
const VERBATIM: &str = "$serde_json::private::";

/// A value that has no JSON.
#[derive(Debug)]
pub struct EncodeError(Box<Message>);

/// Boxed, so that a result fits in a register.
#[derive(Debug)]
struct Message(String);

impl EncodeError {
    #[cold]
    #[inline(never)]
    fn in_field(self, key: &str) -> Self {
        ser::Error::custom(format_args!("{key}: {self}"))
    }
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.0)
    }
}

impl std::error::Error for EncodeError {}

impl ser::Error for EncodeError {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Box::new(Message(message.to_string())))
    }
}

type Written = Result<(), EncodeError>;
type Name = &'static str;

/// Any `Serialize`, as a trait object.
pub trait Encode {
    fn encode(&self, writer: &mut Writer) -> Written;
}

impl<T: Serialize> Encode for T {
    fn encode(&self, writer: &mut Writer) -> Written {
        self.serialize(writer)
    }
}

/// Serializes a user's value with no line break, which would end the message on stdio and in an
/// event stream, and no other control character.
pub fn one_line(value: &dyn Encode) -> Result<String, EncodeError> {
    let mut writer = Writer {
        json: Vec::with_capacity(USUAL_BYTES),
        is_verbatim: false,
    };
    value.encode(&mut writer)?;
    String::from_utf8(writer.json).map_err(ser::Error::custom)
}

/// The last byte tells whether a comma is due, so it keeps no stack.
pub struct Writer {
    json: Vec<u8>,
    /// Whether the next string is JSON already.
    is_verbatim: bool,
}

impl Writer {
    /// Optimized for one key, this is a few stores. Unoptimized, it would bloat every struct.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&mut self, key: &str) {
        if !self.is_verbatim {
            push_string(&mut self.json, key, true);
        }
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(&mut self, key: Name, value: &T) -> Written {
        self.key(key);
        value.serialize(self).map_err(|error| error.in_field(key))
    }

    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.separate();
        value.serialize(self)
    }

    #[inline]
    fn separate(&mut self) {
        if needs_comma(&self.json) {
            self.json.push(b',');
        }
    }

    #[inline]
    fn text(&mut self, json: &str) -> Written {
        self.json.extend_from_slice(json.as_bytes());
        Ok(())
    }

    /// A line break or a tab in JSON can only be white space.
    #[cold]
    fn verbatim(&mut self, json: &str) -> Written {
        match memchr::memchr3(b'\n', b'\r', b'\t', json.as_bytes()) {
            Some(_) => self.text(&json.replace(['\n', '\r', '\t'], " ")),
            None => self.text(json),
        }
    }

    fn open_variant(&mut self, variant: Name, bracket: &str) -> Result<&mut Self, EncodeError> {
        self.json.push(b'{');
        self.key(variant);
        self.json.extend_from_slice(bracket.as_bytes());
        Ok(self)
    }

    #[inline(always)]
    fn close(&mut self, brackets: &str) -> Written {
        if std::mem::take(&mut self.is_verbatim) {
            return Ok(());
        }
        self.text(brackets)
    }

    /// Makes a key of the value that was written from `start` on.
    fn finish_key(&mut self, start: usize) -> Written {
        match self.json.get(start) {
            Some(b'"') => self.text(":"),
            Some(b'-' | b'0'..=b'9' | b't' | b'f') => {
                self.json.insert(start, b'"');
                self.text("\":")
            }
            _ => Err(ser::Error::custom("key must be a string")),
        }
    }
}

#[cold]
fn not_finite(value: f64) -> EncodeError {
    ser::Error::custom(format_args!("{value} is not a number that JSON can hold"))
}

macro_rules! integers {
    ($($method:ident($type:ty) as $wide:ty;)*) => {$(
        #[inline(never)]
        fn $method(self, value: $type) -> Written {
            self.text(itoa::Buffer::new().format(<$wide>::from(value)))
        }
    )*};
}

macro_rules! floats {
    ($($method:ident($type:ty);)*) => {$(
        #[inline(never)]
        fn $method(self, value: $type) -> Written {
            if !value.is_finite() {
                return Err(not_finite(value.into()));
            }
            self.text(zmij::Buffer::new().format_finite(value))
        }
    )*};
}

impl Serializer for &mut Writer {
    type Ok = ();
    type Error = EncodeError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers! {
        serialize_i8(i8) as i64;
        serialize_i16(i16) as i64;
        serialize_i32(i32) as i64;
        serialize_i64(i64) as i64;
        serialize_i128(i128) as i128;
        serialize_u8(u8) as u32;
        serialize_u16(u16) as u32;
        serialize_u32(u32) as u32;
        serialize_u64(u64) as u64;
        serialize_u128(u128) as u128;
    }

    floats! {
        serialize_f32(f32);
        serialize_f64(f64);
    }

    #[inline(never)]
    fn serialize_bool(self, value: bool) -> Written {
        match value {
            true => self.text("true"),
            false => self.text("false"),
        }
    }

    fn serialize_char(self, value: char) -> Written {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline(never)]
    fn serialize_str(self, value: &str) -> Written {
        if self.is_verbatim {
            return self.verbatim(value);
        }
        push_string(&mut self.json, value, false);
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        self.collect_seq(value)
    }

    fn serialize_unit(self) -> Written {
        self.text("null")
    }

    fn serialize_none(self) -> Written {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit_struct(self, _: Name) -> Written {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Written {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Written {
        value.serialize(self.open_variant(variant, "")?)?;
        self.close("}")
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, EncodeError> {
        self.json.push(b'[');
        Ok(self)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, EncodeError> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Self, EncodeError> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Self, EncodeError> {
        self.open_variant(variant, "[")
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, EncodeError> {
        self.json.push(b'{');
        Ok(self)
    }

    #[inline(never)]
    fn serialize_struct(self, name: Name, fields: usize) -> Result<Self, EncodeError> {
        self.is_verbatim = name.starts_with(VERBATIM);
        if !self.is_verbatim {
            self.json.push(b'{');
        } else if fields != 1 {
            // `#[serde(tag)]` adds a field, which would be written bare before the text.
            return Err(ser::Error::custom("raw JSON cannot take a tag"));
        }
        Ok(self)
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Self, EncodeError> {
        self.open_variant(variant, "{")
    }
}

macro_rules! compounds {
    ($($compound:ident: $method:ident($($key:ident)?) by $part:ident, $brackets:literal;)*) => {$(
        impl ser::$compound for &mut Writer {
            type Ok = ();
            type Error = EncodeError;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Written {
                self.$part($($key,)? value)
            }

            #[inline(never)]
            fn end(self) -> Written {
                self.close($brackets)
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element() by item, "]";
    SerializeTuple: serialize_element() by item, "]";
    SerializeTupleStruct: serialize_field() by item, "]";
    SerializeTupleVariant: serialize_field() by item, "]}";
    SerializeStruct: serialize_field(key) by field, "}";
    SerializeStructVariant: serialize_field(key) by field, "}}";
}

impl ser::SerializeMap for &mut Writer {
    type Ok = ();
    type Error = EncodeError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        self.separate();
        let start = self.json.len();
        key.serialize(&mut **self)?;
        self.finish_key(start)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        value.serialize(&mut **self)
    }

    fn end(self) -> Written {
        self.close("}")
    }
}
