//! The blocks that tools, prompts and sampling exchange.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::revision::Feature;
use crate::{Resource, ResourceContents, Revision};

/// One block of a tool's result or of a message.
///
/// A client whose revision lacks a kind of block gets a text that describes it.
///
/// ```
/// use mcp_gen_runtime::{Content, Resource, ResourceContents};
///
/// # let png = [0x89, b'P', b'N', b'G'];
/// let blocks = vec![
///     Content::text("Sales rose by 4%."),
///     Content::image(png, "image/png"),
///     Content::link(Resource::new("report://2026", "report").with_title("The whole report")),
///     Content::embedded(ResourceContents::text("report://2026/total", "1200")),
/// ];
///
/// let Content::Image { mime_type, .. } = &blocks[1] else { unreachable!() };
/// assert_eq!(mime_type, "image/png");
/// assert_eq!(blocks[0].as_text(), Some("Sales rose by 4%."));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    tag = "type",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
#[non_exhaustive]
pub enum Content {
    /// Text.
    #[non_exhaustive]
    Text {
        /// The text.
        text: String,
    },
    /// An image.
    #[non_exhaustive]
    Image {
        /// The file's bytes, which travel as base64.
        #[serde(with = "base64_bytes")]
        data: Vec<u8>,
        /// Such as `image/png`.
        mime_type: String,
    },
    /// A sound.
    #[non_exhaustive]
    Audio {
        /// The file's bytes, which travel as base64.
        #[serde(with = "base64_bytes")]
        data: Vec<u8>,
        /// Such as `audio/wav`.
        mime_type: String,
    },
    /// A resource that the client may read.
    ResourceLink(Resource),
    /// A resource with its contents.
    #[non_exhaustive]
    Resource {
        /// The contents.
        resource: ResourceContents,
    },
}

impl Content {
    /// A text block.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }

    /// An image block, from the bytes of its file.
    pub fn image(data: impl Into<Vec<u8>>, mime_type: impl Into<String>) -> Self {
        Self::Image {
            data: data.into(),
            mime_type: mime_type.into(),
        }
    }

    /// An audio block, from the bytes of its file.
    pub fn audio(data: impl Into<Vec<u8>>, mime_type: impl Into<String>) -> Self {
        Self::Audio {
            data: data.into(),
            mime_type: mime_type.into(),
        }
    }

    /// A link to a resource.
    pub fn link(resource: Resource) -> Self {
        Self::ResourceLink(resource)
    }

    /// A resource with its contents.
    pub fn embedded(resource: ResourceContents) -> Self {
        Self::Resource { resource }
    }

    /// The text, if this is a text block.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text { text } => Some(text),
            _ => None,
        }
    }

    pub(crate) fn for_revision(&self, revision: Revision) -> Cow<'_, Self> {
        Cow::Owned(Self::text(match self {
            Self::Audio { data, mime_type } if !revision.has(Feature::Audio) => {
                format!(
                    "[Audio: {mime_type}, {} bytes, which this client cannot receive]",
                    data.len()
                )
            }
            Self::ResourceLink(link) if !revision.has(Feature::ResourceLinks) => {
                let description = link.description.as_ref().map(|text| format!(": {text}"));
                format!(
                    "[Resource {} at {}{}]",
                    link.name,
                    link.uri,
                    description.unwrap_or_default()
                )
            }
            _ => return Cow::Borrowed(self),
        }))
    }
}

/// Who speaks in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// The person.
    User,
    /// The model.
    Assistant,
}

/// One message of a prompt, or of a conversation to sample from.
///
/// ```
/// use mcp_gen_runtime::{PromptMessage, Role};
///
/// let message = PromptMessage::user("Review this change.");
/// assert_eq!(message.role, Role::User);
/// assert_eq!(message.content.as_text(), Some("Review this change."));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PromptMessage {
    /// Who says it.
    pub role: Role,
    /// What is said.
    pub content: Content,
}

impl PromptMessage {
    /// A message from the person. A string becomes a text block.
    pub fn user(content: impl Into<Content>) -> Self {
        Self {
            role: Role::User,
            content: content.into(),
        }
    }

    /// A message from the model. A string becomes a text block.
    pub fn assistant(content: impl Into<Content>) -> Self {
        Self {
            role: Role::Assistant,
            content: content.into(),
        }
    }

    pub(crate) fn for_revision(mut self, revision: Revision) -> Self {
        if let Cow::Owned(content) = self.content.for_revision(revision) {
            self.content = content;
        }
        self
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self::text(text)
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

pub(crate) mod base64_bytes {
    use base64::Engine as _;
    use base64::prelude::BASE64_STANDARD;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(crate) fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<u8>, D::Error> {
        BASE64_STANDARD
            .decode(String::deserialize(deserializer)?)
            .map_err(de::Error::custom)
    }
}
