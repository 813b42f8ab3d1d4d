//! An operation that is one HTTP request, as the design writes it.

use super::{Json, Name, Poll, Span, Spanned};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The name of an entry of `apis`.
    pub api: String,
    /// In upper case.
    pub method: String,
    /// Starts with `/`, and has no query. Its expressions are `{name}` and `{+name}`.
    pub path: String,
    /// Those of the path, each once. Each is a field or a fixed value.
    pub variables: Vec<Name>,
    /// As written; see [`super::Binding::body`].
    pub body: Option<Spanned<Body>>,
    pub fixed: Vec<Fixed>,
    pub accept: Option<String>,
    /// A JSON Pointer into the reply.
    pub select: Option<Spanned<String>>,
    pub next: Option<Spanned<Next>>,
    pub poll: Option<Spanned<Poll>>,
    /// `sendDefaults: false`.
    pub omits_defaults: bool,
    /// Of the route.
    pub span: Span,
}

impl Request {
    /// Where a field goes that neither the path nor its own keys place.
    pub fn default_location(&self) -> Location {
        match self.method.as_str() {
            "GET" | "HEAD" | "DELETE" => Location::Query,
            _ => Location::Body,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    Json,
    Form,
    Multipart,
    /// Any other media type.
    Media(String),
}

impl Body {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Json => "json",
            Self::Form => "form",
            Self::Multipart => "multipart",
            Self::Media(media_type) => media_type,
        }
    }

    /// Whether it is one value, sent as it is.
    pub fn is_raw(&self) -> bool {
        let Self::Media(media_type) = self else {
            return false;
        };
        let essence = media_type.split(';').next().unwrap_or_default();
        let essence = essence.trim().to_ascii_lowercase();
        !essence.ends_with("/json") && !essence.ends_with("+json")
    }
}

/// A value that the model never sees.
#[derive(Clone, Debug)]
pub struct Fixed {
    pub location: Location,
    pub name: Name,
    pub value: Json,
}

/// How a reply tells of its next page.
#[derive(Clone, Debug)]
pub struct Next {
    pub source: NextSource,
    /// The input field that takes what is found. Without it, that is a link.
    pub field: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NextSource {
    Pointer(String),
    Header(String),
}

/// A field's keys that say how it is sent.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// `in`.
    pub location: Option<Spanned<Location>>,
    /// `as`.
    pub name: Option<Name>,
    pub style: Option<Spanned<Style>>,
    pub explode: Option<Spanned<bool>>,
    pub whole: Option<Span>,
    pub filename: Option<Spanned<Filename>>,
    pub content_type: Option<Spanned<String>>,
    pub send_default: Option<bool>,
}

impl Placement {
    /// As a design spells them.
    pub const KEYS: [&str; 8] = [
        "in",
        "as",
        "style",
        "explode",
        "whole",
        "filename",
        "contentType",
        "sendDefault",
    ];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Filename {
    Fixed(String),
    /// The name of the field that holds it.
    Field(String),
}

macro_rules! words {
    ($name:ident: $($variant:ident $word:literal),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const ALL: &[(&str, Self)] = &[$(($word, Self::$variant),)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }
    };
}

words!(Location: Path "path", Query "query", Header "header", Cookie "cookie", Body "body");
words!(
    Style: Simple "simple", Label "label", Matrix "matrix", Form "form", SpaceDelimited "spaceDelimited",
    PipeDelimited "pipeDelimited", TabDelimited "tabDelimited", DeepObject "deepObject", Json "json"
);
