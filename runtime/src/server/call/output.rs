//! What a method gives, with its type erased.

use serde::Serialize;
use serde_json::Value;

use crate::base::Error;
use crate::protocol::{Content, PromptMessage, ResourcePage};
use crate::value::{DEFAULT_NESTING, Encode, Node, one_line};

/// What a call gave, as [middleware](crate::Builder::middleware) sees it. A replacement must be of
/// the same kind, and is checked against the operation's schema.
#[derive(Clone, Debug)]
pub struct CallOutput(pub(super) Output);

impl CallOutput {
    /// For an operation with `output: text`.
    pub fn text(text: impl Into<String>) -> Self {
        Self(Output::Text(text.into()))
    }

    /// For an operation whose output is a type, or the array of its stream's items.
    pub fn json(value: Value) -> Self {
        Self(Output::Replaced(value))
    }

    /// For a tool with `output: content`.
    pub fn content(blocks: impl IntoIterator<Item = Content>) -> Self {
        Self(Output::Content(blocks.into_iter().collect()))
    }

    /// The text, if it is that.
    pub fn as_text(&self) -> Option<&str> {
        match self.0.bare() {
            Output::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The JSON, if it is that.
    pub fn to_json(&self) -> Option<Value> {
        match self.0.bare() {
            Output::Json(json) | Output::Items(json) => {
                Some(Node::parse(json, DEFAULT_NESTING).ok()?.to_value())
            }
            Output::Replaced(value) => Some(value.clone()),
            _ => None,
        }
    }

    /// The content blocks, if it is those.
    pub fn as_content(&self) -> Option<&[Content]> {
        match self.0.bare() {
            Output::Content(blocks) => Some(blocks),
            _ => None,
        }
    }
}

/// What a method gave.
#[derive(Clone, Debug)]
pub enum Output {
    /// Nothing; or, from a prompt, that it declines.
    Empty,
    /// Text.
    Text(String),
    /// JSON, not yet checked.
    Json(String),
    /// The JSON array of a stream's items, each checked as it was sent.
    Items(String),
    /// JSON from middleware, which no Rust type vouches for.
    Replaced(Value),
    /// Bytes.
    Bytes(Vec<u8>),
    /// Content blocks.
    Content(Vec<Content>),
    /// A prompt's messages.
    Messages(Vec<PromptMessage>),
    /// Completions.
    Completions(Vec<String>),
    /// A page of resources.
    Page(ResourcePage),
    /// A tool's output, and a note for the model that follows it.
    Noted(Box<Output>, String),
}

impl Output {
    pub(crate) fn with_note(self, note: Option<String>) -> Self {
        match note {
            Some(note) => Self::Noted(Box::new(self), note),
            None => self,
        }
    }

    pub(crate) fn split_note(self) -> (Self, Option<String>) {
        match self {
            Self::Noted(output, note) => (*output, Some(note)),
            output => (output, None),
        }
    }

    fn bare(&self) -> &Self {
        match self {
            Self::Noted(output, _) => output,
            output => output,
        }
    }
}

/// A type that a method may give.
pub trait IntoOutput {
    /// Erases the type.
    fn into_output(self) -> Result<Output, Error>;
}

/// A result that is sent as JSON.
pub struct Json<T>(pub T);

#[cfg(feature = "bytes")]
impl<T> Json<T> {
    /// For a result that holds `bytes` outside any struct.
    pub fn encoded_as<A: serde_with::SerializeAs<T>>(value: T) -> Json<impl Serialize> {
        struct EncodedAs<T, A>(T, std::marker::PhantomData<fn(A)>);

        impl<T, A: serde_with::SerializeAs<T>> Serialize for EncodedAs<T, A> {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                A::serialize_as(&self.0, serializer)
            }
        }

        Json(EncodedAs::<T, A>(value, std::marker::PhantomData))
    }
}

/// The contents of a resource with `output: bytes`.
pub struct Blob(pub Vec<u8>);

impl<T: Serialize> IntoOutput for Json<T> {
    fn into_output(self) -> Result<Output, Error> {
        encoded(&self.0)
    }
}

/// Erases the type of what a method gave.
pub fn output(result: Result<impl IntoOutput, Error>) -> Result<Output, Error> {
    result?.into_output()
}

/// As [`output`] of a [`Json`], with less to compile for each type.
#[inline(always)]
pub fn json(result: Result<impl Serialize, Error>) -> Result<Output, Error> {
    match result {
        Ok(value) => encoded(&value),
        Err(error) => Err(error),
    }
}

#[inline(never)]
fn encoded(value: &dyn Encode) -> Result<Output, Error> {
    Ok(Output::Json(one_line(value)?))
}

macro_rules! into_output {
    ($($type:ty => $convert:expr,)*) => {$(
        impl IntoOutput for $type {
            fn into_output(self) -> Result<Output, Error> {
                let convert: fn(Self) -> Output = $convert;
                Ok(convert(self))
            }
        }
    )*};
}

into_output! {
    () => |()| Output::Empty,
    String => Output::Text,
    Blob => |Blob(bytes)| Output::Bytes(bytes),
    Vec<Content> => Output::Content,
    Vec<PromptMessage> => Output::Messages,
    Option<Vec<PromptMessage>> => |messages| messages.map_or(Output::Empty, Output::Messages),
    Vec<String> => Output::Completions,
    ResourcePage => Output::Page,
}
