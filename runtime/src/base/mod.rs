//! What every layer uses, and what knows nothing of MCP's messages.

mod access;
mod caller;
mod cancellation;
mod debug;
mod error;
mod host;
mod limits;
mod signing;
mod switch;
mod text;
#[cfg(any(feature = "__https-client", feature = "redis-tls", feature = "tls"))]
pub(crate) mod tls;
pub(crate) mod watchdog;

pub(crate) use access::Access;
pub use access::{OperationInfo, OperationKind};
pub use caller::Caller;
pub(crate) use cancellation::{CancelOnDrop, Cancellation};
pub(crate) use debug::opaque_debug;
#[cfg(feature = "links")]
pub(crate) use error::Link;
pub(crate) use error::Summarized;
pub use error::{Declared, Error, FailureKind, ServerError};
pub(crate) use host::is_loopback_host;
pub use limits::{Limits, TaskLimits};
pub(crate) use signing::{Signer, random_token};
pub(crate) use switch::Switch;
pub(crate) use text::char_boundary;
pub(crate) use watchdog::{Watchdog, yield_once};
