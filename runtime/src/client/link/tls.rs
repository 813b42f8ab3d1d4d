//! HTTPS, trusting the system's certificates and those that the caller adds.

use http::Uri;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};

use crate::client::ClientError;

pub(super) fn connector(
    mut tcp: HttpConnector,
    url: &Uri,
    added: &[Vec<u8>],
) -> Result<HttpsConnector<HttpConnector>, ClientError> {
    let mut roots = RootCertStore::empty();
    // Reading the system's store is slow, and plain HTTP never leaves its origin.
    if url.scheme_str() == Some("https") {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    for pem in added {
        let (accepted, _) =
            roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
        if accepted == 0 {
            return Err(ClientError::Invalid(
                "the root certificates hold no certificate in PEM form".into(),
            ));
        }
    }
    let config = ClientConfig::builder_with_provider(crate::tls::provider())
        .with_safe_default_protocol_versions()
        .map_err(|error| ClientError::Invalid(format!("cannot set up TLS: {error}")))?
        .with_root_certificates(roots)
        .with_no_client_auth();
    tcp.enforce_http(false);
    Ok(HttpsConnectorBuilder::new()
        .with_tls_config(config)
        .https_or_http()
        .enable_http1()
        .wrap_connector(tcp))
}
