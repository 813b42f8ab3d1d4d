//! The server's side of TLS, from its two PEM files.

use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

use crate::base::{ServerError, tls};
use crate::protocol::without_bom;

pub(super) const HTTP_2: &[u8] = b"h2";

/// The PEM reader's own errors stay out, since they may quote a key.
pub(super) fn acceptor(certificate: &Path, key: &Path) -> Result<TlsAcceptor, ServerError> {
    let lacks =
        |path: &Path, what: &str| ServerError::new(format!("{path:?} holds no {what} in PEM form"));
    let pem = read(certificate)?;
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&pem).collect();
    let chain = chain.ok().filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| lacks(certificate, "certificate"))?;
    let secret = PrivateKeyDer::from_pem_slice(&read(key)?)
        .map_err(|_| lacks(key, "unencrypted private key"))?;
    let mut config = ServerConfig::builder_with_provider(tls::provider())
        .with_safe_default_protocol_versions()
        .and_then(|config| config.with_no_client_auth().with_single_cert(chain, secret))
        .map_err(|error| {
            ServerError::new(format!(
                "cannot use the key {key:?} with the certificate {certificate:?}: {error}"
            ))
        })?;
    config.alpn_protocols = vec![HTTP_2.to_vec(), b"http/1.1".to_vec()];
    Ok(TlsAcceptor::from(Arc::new(config)))
}

fn read(path: &Path) -> Result<Bytes, ServerError> {
    let unread = |error| ServerError::io(format!("cannot read {path:?} for TLS"), error);
    Ok(without_bom(std::fs::read(path).map_err(unread)?.into()))
}
