//! The protocol revisions, and every way in which they differ.

use std::fmt;
use std::str::FromStr;

/// A revision of the Model Context Protocol. Later revisions compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Revision {
    /// 2024-11-05, the revision of the HTTP+SSE transport.
    V2024_11_05,
    /// 2025-03-26, the only revision with batches.
    V2025_03_26,
    /// 2025-06-18, which added structured results and elicitation.
    V2025_06_18,
    /// 2025-11-25, the last revision with a handshake.
    V2025_11_25,
    /// 2026-07-28, in which every request stands alone.
    V2026_07_28,
}

impl Revision {
    /// Every revision that this crate speaks, newest first.
    pub const ALL: &'static [Self] = &[
        Self::V2026_07_28,
        Self::V2025_11_25,
        Self::V2025_06_18,
        Self::V2025_03_26,
        Self::V2024_11_05,
    ];

    /// The name used on the wire, such as `2026-07-28`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    /// Whether a client opens with `initialize`, rather than describing itself in every request.
    pub fn has_handshake(self) -> bool {
        self < Self::V2026_07_28
    }

    pub(crate) fn names(revisions: &[Self]) -> Vec<&'static str> {
        revisions.iter().copied().map(Self::as_str).collect()
    }

    pub(crate) fn has(self, feature: Feature) -> bool {
        use Feature::*;
        match feature {
            Batches => self == Self::V2025_03_26,
            Audio | Completions | ProgressMessage | ToolAnnotations => self >= Self::V2025_03_26,
            Elicitation | Meta | ResourceLinks | StructuredContent | Titles => {
                self >= Self::V2025_06_18
            }
            ArgumentErrorsAsResults | ErrorsWithoutId | Icons | ServerDescription => {
                self >= Self::V2025_11_25
            }
            FormDefaults | FormMultiSelect | UrlElicitation => self >= Self::V2025_11_25,
            ElicitationIds | StreamPriming => self == Self::V2025_11_25,
            CacheHints | Extensions | InputRequired | NotFoundIsInvalidParams | ResultType => {
                self >= Self::V2026_07_28
            }
        }
    }

    /// Whether a key of a listed tool, resource or prompt, or of the server's info, is defined.
    pub(crate) fn has_listed_key(self, key: &str) -> bool {
        match key {
            "title" => self.has(Feature::Titles),
            "icons" => self.has(Feature::Icons),
            "_meta" => self.has(Feature::Meta),
            "outputSchema" => self.has(Feature::StructuredContent),
            "annotations" => self.has(Feature::ToolAnnotations),
            _ => true,
        }
    }
}

/// Something that not every revision has.
#[derive(Clone, Copy)]
pub(crate) enum Feature {
    ArgumentErrorsAsResults,
    Audio,
    Batches,
    CacheHints,
    Completions,
    Elicitation,
    /// In URL questions, and the notification that one is complete.
    ElicitationIds,
    ErrorsWithoutId,
    Extensions,
    /// On fields other than booleans.
    FormDefaults,
    FormMultiSelect,
    Icons,
    InputRequired,
    Meta,
    NotFoundIsInvalidParams,
    ProgressMessage,
    ResourceLinks,
    ResultType,
    ServerDescription,
    StreamPriming,
    StructuredContent,
    Titles,
    ToolAnnotations,
    UrlElicitation,
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Revision {
    type Err = UnknownRevision;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = Self::ALL.iter().find(|revision| revision.as_str() == name);
        known
            .copied()
            .ok_or_else(|| UnknownRevision(name.to_owned()))
    }
}

/// A name that is not one of [`Revision::ALL`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownRevision(String);

impl fmt::Display for UnknownRevision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, known) = (&self.0, Revision::names(Revision::ALL).join(", "));
        write!(
            f,
            "unknown protocol revision {name:?}; the known ones are {known}"
        )
    }
}

impl std::error::Error for UnknownRevision {}
