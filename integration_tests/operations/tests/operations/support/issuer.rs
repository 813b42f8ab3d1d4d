//! An authorization server on loopback.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use ring::rand::SystemRandom;
use ring::signature::{
    ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, Ed25519KeyPair, KeyPair,
};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::rustls::{ServerConfig, crypto};

/// The name of the server under test. Nothing connects to it.
pub(crate) const RESOURCE: &str = "https://mcp.example.com/mcp";
pub(crate) const METADATA: &str = "/.well-known/oauth-authorization-server/tenant";

#[derive(Clone)]
pub(crate) struct Issuer {
    pub(crate) origin: String,
    site: Arc<Mutex<Site>>,
}

#[derive(Default)]
struct Site {
    documents: HashMap<String, Value>,
    requested: Vec<String>,
}

impl Issuer {
    pub(crate) async fn start(keys: &[&Key]) -> Self {
        Self::listen(keys, None).await
    }

    /// Also gives its certificate, as PEM.
    pub(crate) async fn start_https(keys: &[&Key]) -> (Self, String) {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
        #[allow(deprecated, reason = "the test needs no post-quantum key exchange")]
        let config = ServerConfig::builder_with_provider(crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![identity.cert.der().clone()], key.into());
        let tls = TlsAcceptor::from(Arc::new(config.unwrap()));
        (Self::listen(keys, Some(tls)).await, identity.cert.pem())
    }

    pub(crate) fn name(&self) -> String {
        format!("{}/tenant", self.origin)
    }

    pub(crate) fn publish(&self, keys: &[&Key]) {
        let keys: Vec<_> = keys.iter().map(|key| key.jwk()).collect();
        self.put("/keys", json!({"keys": keys}));
    }

    pub(crate) fn put(&self, path: &str, document: Value) {
        self.site
            .lock()
            .unwrap()
            .documents
            .insert(path.to_owned(), document);
    }

    pub(crate) fn take(&self, path: &str) -> Value {
        self.site.lock().unwrap().documents.remove(path).unwrap()
    }

    /// The paths that were asked for, in order.
    pub(crate) fn requested(&self) -> Vec<String> {
        self.site.lock().unwrap().requested.clone()
    }

    /// Good claims with these changes, where `null` removes one.
    pub(crate) fn claims(&self, changes: Value) -> Value {
        let mut claims =
            json!({"iss": self.name(), "aud": RESOURCE, "sub": "ada", "exp": now() + 3600});
        let members = claims.as_object_mut().unwrap();
        members.extend(changes.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());
        claims
    }

    async fn listen(keys: &[&Key], tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let origin = format!("{scheme}://{}", listener.local_addr().unwrap());
        let issuer = Self {
            origin,
            site: Arc::default(),
        };
        let jwks_uri = format!("{}/keys", issuer.origin);
        issuer.put(
            METADATA,
            json!({"issuer": issuer.name(), "jwks_uri": jwks_uri}),
        );
        issuer.publish(keys);
        let serving = issuer.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let Some(tls) = &tls else {
                    serving.converse(stream).await;
                    continue;
                };
                if let Ok(stream) = tls.accept(stream).await {
                    serving.converse(stream).await;
                }
            }
        });
        issuer
    }

    async fn converse(&self, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let respond = |request: Request<Incoming>| {
            let mut site = self.site.lock().unwrap();
            site.requested.push(request.uri().path().to_owned());
            let response = match site.documents.get(request.uri().path()) {
                Some(document) => Response::builder().body(document.to_string()),
                None => Response::builder().status(404).body(String::new()),
            };
            std::future::ready(Ok::<_, Infallible>(response.unwrap()))
        };
        let mut http = http1::Builder::new();
        let connection = http
            .keep_alive(false)
            .serve_connection(TokioIo::new(stream), service_fn(respond));
        let _ = connection.await;
    }
}

pub(crate) struct Key {
    id: &'static str,
    pair: Pair,
}

enum Pair {
    Ecdsa(Box<EcdsaKeyPair>),
    Ed25519(Ed25519KeyPair),
}

impl Key {
    pub(crate) fn new(id: &'static str) -> Self {
        let random = SystemRandom::new();
        let secret = EcdsaKeyPair::generate_pkcs8(&ES256, &random).unwrap();
        let pair = EcdsaKeyPair::from_pkcs8(&ES256, secret.as_ref(), &random).unwrap();
        Self {
            id,
            pair: Pair::Ecdsa(Box::new(pair)),
        }
    }

    pub(crate) fn ed25519(id: &'static str) -> Self {
        let secret = Ed25519KeyPair::generate_pkcs8(&SystemRandom::new()).unwrap();
        Self {
            id,
            pair: Pair::Ed25519(Ed25519KeyPair::from_pkcs8(secret.as_ref()).unwrap()),
        }
    }

    pub(crate) fn sign(&self, claims: &Value) -> String {
        self.sign_under(&json!({"alg": self.jwk()["alg"], "kid": self.id}), claims)
    }

    pub(crate) fn sign_under(&self, header: &Value, claims: &Value) -> String {
        jwt(header, claims, |signed| match &self.pair {
            Pair::Ecdsa(pair) => pair
                .sign(&SystemRandom::new(), signed)
                .unwrap()
                .as_ref()
                .to_vec(),
            Pair::Ed25519(pair) => pair.sign(signed).as_ref().to_vec(),
        })
    }

    pub(crate) fn jwk(&self) -> Value {
        match &self.pair {
            Pair::Ecdsa(pair) => {
                let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
                let (x, y) = (BASE64.encode(x), BASE64.encode(y));
                json!({"kid": self.id, "alg": "ES256", "kty": "EC", "crv": "P-256", "x": x, "y": y})
            }
            Pair::Ed25519(pair) => {
                let x = BASE64.encode(pair.public_key());
                json!({"kid": self.id, "alg": "EdDSA", "kty": "OKP", "crv": "Ed25519", "x": x})
            }
        }
    }
}

pub(crate) fn jwt(header: &Value, claims: &Value, sign: impl FnOnce(&[u8]) -> Vec<u8>) -> String {
    let signed = [header, claims]
        .map(|part| BASE64.encode(part.to_string()))
        .join(".");
    format!("{signed}.{}", BASE64.encode(sign(signed.as_bytes())))
}

pub(crate) fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs()
}
