//! Streamable HTTP, and the older HTTP+SSE pair.

mod body;
mod guard;
mod incoming;
mod legacy;
mod listener;

mod respond;
mod service;
mod sessions;
mod settings;
mod streamable;

pub use body::ResponseBody;
pub use listener::HttpServer;
pub use service::HttpService;
pub(crate) use settings::HttpSettings;
