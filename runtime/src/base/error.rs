//! The error that a method returns.

use std::any::Any;
use std::error::Error as StdError;
use std::{fmt, io};

type BoxError = Box<dyn StdError + Send + Sync>;

/// Why a method failed. `?` makes one from any error, from a string, and from the generated
/// `Failure`.
///
/// A `Failure`, an error that a design's `when` matches, and the errors made by [`failed`],
/// [`invalid`] and [`not_found`] are shown to the client. Any other is internal: the client gets
/// a reference, and the cause goes to the log.
///
/// ```
/// use mcp_gen_runtime::Error;
///
/// fn port(text: &str) -> Result<u16, Error> {
///     if text.is_empty() {
///         return Err(Error::invalid("Give a port number."));
///     }
///     Ok(text.parse()?)
/// }
///
/// assert_eq!(port("").unwrap_err().to_string(), "Give a port number.");
/// assert!(port("http").unwrap_err().downcast_ref::<std::num::ParseIntError>().is_some());
/// ```
///
/// It does not implement [`std::error::Error`], which is what lets it convert from every type
/// that does.
///
/// [`failed`]: Self::failed
/// [`invalid`]: Self::invalid
/// [`not_found`]: Self::not_found
pub struct Error(BoxError);

impl Error {
    /// A failure that the model should read, like a design's error of kind `failed`.
    pub fn failed(message: impl fmt::Display) -> Self {
        Declared::new(FailureKind::Failed, message).into()
    }

    /// A fault in the arguments, like a design's error of kind `invalid`.
    pub fn invalid(message: impl fmt::Display) -> Self {
        Declared::new(FailureKind::Invalid, message).into()
    }

    /// Something that is not there, like a design's error of kind `notFound`.
    pub fn not_found(message: impl fmt::Display) -> Self {
        Declared::new(FailureKind::NotFound, message).into()
    }

    /// The original error, then each of its causes.
    pub fn chain(&self) -> impl Iterator<Item = &(dyn StdError + 'static)> {
        std::iter::successors(Some(&*self.0 as &(dyn StdError + 'static)), |&error| {
            // `io::Error::source` skips the error that it wraps.
            match error
                .downcast_ref::<io::Error>()
                .and_then(io::Error::get_ref)
            {
                Some(inner) => Some(inner as _),
                None => error.source(),
            }
        })
    }

    /// The first error of this type in the [`chain`](Self::chain).
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        self.chain().find_map(|error| error.downcast_ref())
    }

    /// The original error, for code that wants a [`std::error::Error`].
    ///
    /// ```
    /// # use mcp_gen_runtime::Error;
    /// let error = Error::from(std::fmt::Error);
    /// assert!(error.into_inner().is::<std::fmt::Error>());
    /// ```
    pub fn into_inner(self) -> Box<dyn StdError + Send + Sync> {
        self.0
    }
}

impl<E: Into<BoxError> + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        // anyhow's usual box hides the root error from `downcast_ref`.
        let mut slot = Some(error);
        let as_anyhow = (&mut slot as &mut dyn Any).downcast_mut::<Option<anyhow::Error>>();
        let unwrapped = as_anyhow
            .and_then(Option::take)
            .map(anyhow::Error::reallocate_into_boxed_dyn_error_without_backtrace);
        Self(
            unwrapped
                .or(slot.map(Into::into))
                .unwrap_or_else(|| "unknown error".into()),
        )
    }
}

/// Shows the error; the alternate form, `{:#}`, adds its causes.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)?;
        if f.alternate() {
            self.chain()
                .skip(1)
                .try_for_each(|cause| write!(f, ": {cause}"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

/// The `kind` of a design's error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// The operation could not be done.
    Failed,
    /// The arguments are at fault.
    Invalid,
    /// What was asked for is not there.
    NotFound,
}

/// A failure that the client may read.
#[derive(Clone, Debug)]
pub struct Declared {
    pub(crate) kind: FailureKind,
    pub(crate) message: String,
    #[cfg(feature = "links")]
    pub(crate) link: Option<Box<Link>>,
}

/// The page on which a person can mend a failure.
#[cfg(feature = "links")]
#[derive(Clone, Debug, serde::Deserialize)]
pub(crate) struct Link {
    /// That of the design's error.
    pub(crate) name: String,
    pub(crate) url: String,
}

impl Declared {
    /// A failure with this text.
    pub fn new(kind: FailureKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            #[cfg(feature = "links")]
            link: None,
        }
    }

    /// Gives it the `link` of the design's error `name`, if it is that error.
    #[cfg(feature = "links")]
    #[must_use]
    pub fn with_link_if(mut self, is_it: bool, name: &str, url: &str) -> Self {
        if is_it {
            let (name, url) = (name.to_owned(), url.to_owned());
            self.link = Some(Box::new(Link { name, url }));
        }
        self
    }
}

impl fmt::Display for Declared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl StdError for Declared {}

/// An internal error of which the client may hear a summary. Its cause is still for the log alone.
#[derive(Debug)]
pub(crate) struct Summarized {
    summary: String,
    cause: BoxError,
}

impl Summarized {
    pub(crate) const NOTHING: &str = "Internal error";

    pub(crate) fn new(summary: impl Into<String>, cause: Error) -> Self {
        let (summary, cause) = (summary.into(), cause.0);
        Self { summary, cause }
    }

    pub(crate) fn summary_of(error: &Error) -> &str {
        (error.downcast_ref::<Self>()).map_or(Self::NOTHING, |found| &found.summary)
    }
}

impl fmt::Display for Summarized {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)
    }
}

impl StdError for Summarized {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&*self.cause)
    }
}

/// Why a server could not be built, started or changed.
#[derive(Debug)]
pub struct ServerError {
    message: String,
    source: Option<io::Error>,
}

impl ServerError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            source: None,
        }
    }

    pub(crate) fn io(message: impl Into<String>, source: io::Error) -> Self {
        Self {
            message: message.into(),
            source: Some(source),
        }
    }

    /// The kind of the I/O error behind this one, such as [`io::ErrorKind::AddrInUse`].
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.source.as_ref().map(io::Error::kind)
    }
}

impl fmt::Display for ServerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.source
            .iter()
            .try_for_each(|source| write!(f, ": {source}"))
    }
}

impl StdError for ServerError {}
