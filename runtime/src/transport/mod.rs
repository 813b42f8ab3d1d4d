//! The ways in which messages reach a server.

mod connection;
#[cfg(feature = "http")]
pub(crate) mod http;
mod pipe;
mod stdio;
