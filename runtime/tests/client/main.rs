//! The client against scripted peers, over real pipes, processes and sockets.

mod calls;
mod http;
#[cfg(feature = "client-tls")]
mod https;
mod hub;
mod mock_http;
#[cfg(feature = "sign-in")]
mod mock_issuer;
mod negotiation;
#[cfg(feature = "schema")]
mod output_schema;
mod peer;
#[cfg(unix)]
mod process;
#[cfg(feature = "sign-in")]
mod sign_in;
mod subscriptions;
mod tasks;
mod tolerance;
