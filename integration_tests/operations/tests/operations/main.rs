//! A server in production, tested over real sockets on loopback.

mod access;
mod authentication;
mod broadcasts;
mod exposure;
mod lifecycle;
mod oauth;
#[cfg(unix)]
mod observed;
#[cfg(target_os = "linux")]
mod oversized;
#[cfg(feature = "redis-server")]
mod replicas;
mod sessions;
mod support;
mod tasks;
mod tls;
