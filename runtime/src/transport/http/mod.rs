//! Streamable HTTP, and the older HTTP+SSE pair.

mod authentication;
mod body;
#[cfg(feature = "tls")]
mod certificate;
mod guard;
#[cfg(feature = "tls")]
mod http2;
mod incoming;
mod legacy;
mod listener;
#[cfg(feature = "prometheus")]
mod metrics_port;
#[cfg(feature = "oauth")]
mod oauth;
mod probes;
#[cfg(feature = "prometheus")]
mod prometheus;
mod rejection;
mod respond;
mod service;
mod session_requests;
mod settings;
mod streamable;
mod timeouts;

pub use body::ResponseBody;
pub use incoming::EventStreams;
pub use listener::HttpServer;
#[cfg(feature = "oauth")]
pub use oauth::{Claims, OAuth};
pub use rejection::Rejection;
pub use service::HttpService;
