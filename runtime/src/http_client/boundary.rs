//! Keeps the requests that a server asks for out of networks that are nearer than its own.

use std::io;
use std::net::SocketAddr;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use hyper_util::client::legacy::connect::dns::Name;
use tower_service::Service;

use super::network::Network;

/// A resolver. It judges the very addresses that are connected to, since a name may change its answer.
#[derive(Clone)]
pub(crate) struct Boundary {
    pub(crate) nearest: Network,
    /// A host that the user has named, and that may be anywhere.
    pub(crate) trusted_host: Option<String>,
}

/// Fails with `PermissionDenied` if any address of `host` is nearer than `nearest`.
pub(crate) async fn resolve(host: &str, nearest: Network) -> io::Result<Vec<SocketAddr>> {
    let found = tokio::net::lookup_host((host.trim_matches(['[', ']']), 0)).await?;
    let found: Vec<_> = found.collect();
    match found.iter().find(|one| Network::of(one.ip()) < nearest) {
        None => Ok(found),
        Some(near) => Err(io::Error::new(
            io::ErrorKind::PermissionDenied,
            format!(
                "a remote server may not point to the private address {}",
                near.ip()
            ),
        )),
    }
}

impl Service<Name> for Boundary {
    type Response = std::vec::IntoIter<SocketAddr>;
    type Error = io::Error;
    type Future = BoxFuture<'static, io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        let nearest = match self.trusted_host.as_deref() == Some(name.as_str()) {
            true => Network::Machine,
            false => self.nearest,
        };
        Box::pin(async move { Ok(resolve(name.as_str(), nearest).await?.into_iter()) })
    }
}
