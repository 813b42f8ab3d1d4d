use std::sync::Arc;

use mcp_gen_runtime::client::{Client, Transport};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::rustls::{ServerConfig, crypto};

use crate::mock_http::{MockHttp, Received};
use crate::peer::discovered;

#[tokio::test]
async fn https_needs_a_trusted_certificate() {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
    #[allow(deprecated, reason = "the test needs no post-quantum key exchange")]
    let provider = Arc::new(crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.der().clone()], key.into())
        .unwrap();
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let server = MockHttp::start().await;
    let transport = || Transport::http(server.url.replace("http:", "https:"));
    let serve_one = async || {
        if let Ok(stream) = acceptor
            .accept(server.listener.accept().await.unwrap().0)
            .await
        {
            Received::read(stream).await.answer(discovered()).await;
        }
    };

    let (untrusted, ()) = tokio::join!(Client::connect(transport()), serve_one());
    assert!(
        untrusted
            .unwrap_err()
            .to_string()
            .contains("invalid peer certificate")
    );
    let (trusted, ()) = tokio::join!(
        Client::connect(transport().root_certificates(identity.cert.pem())),
        serve_one()
    );
    assert_eq!(trusted.unwrap().server().name, "peer");
}
