//! The JWT of RFC 7523, with which a client proves that it has its private key.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ring::rand::SystemRandom;
use ring::signature::{self, EcdsaKeyPair, Ed25519KeyPair, RsaKeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;

use crate::base::random_token;

pub(super) const TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

const LIFE_SECONDS: u64 = 300;

const UNUSABLE: &str = "the private key is not an unencrypted P-256, P-384, RSA or Ed25519 key in \
    PKCS #8 PEM; `openssl pkcs8 -topk8 -nocrypt` converts other forms";

/// Its audience is the issuer and not the token endpoint, which another issuer could claim as its own.
pub(super) fn sign(pem: &[u8], client_id: &str, issuer: &str) -> Result<String, String> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    let now = now.unwrap_or_default().as_secs();
    let claims = json!({
        "iss": client_id,
        "sub": client_id,
        "aud": issuer,
        "iat": now,
        "exp": now + LIFE_SECONDS,
        "jti": random_token().map_err(|error| error.to_string())?,
    });
    let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem);
    let key = PrivateKeyDer::from_pem_slice(pem).or(Err(UNUSABLE))?;
    Ok(signed(key.secret_der(), &claims.to_string()).ok_or(UNUSABLE)?)
}

fn signed(key: &[u8], claims: &str) -> Option<String> {
    let encode = |bytes: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(bytes);
    let text = |algorithm: &str| {
        let header = json!({"alg": algorithm, "typ": "JWT"}).to_string();
        format!(
            "{}.{}",
            encode(header.as_bytes()),
            encode(claims.as_bytes())
        )
    };
    let jwt = |text: &str, signature: &[u8]| Some(format!("{text}.{}", encode(signature)));
    let random = SystemRandom::new();
    for (algorithm, curve) in [
        ("ES256", &signature::ECDSA_P256_SHA256_FIXED_SIGNING),
        ("ES384", &signature::ECDSA_P384_SHA384_FIXED_SIGNING),
    ] {
        if let Ok(pair) = EcdsaKeyPair::from_pkcs8(curve, key, &random) {
            let text = text(algorithm);
            return jwt(&text, pair.sign(&random, text.as_bytes()).ok()?.as_ref());
        }
    }
    if let Ok(pair) = Ed25519KeyPair::from_pkcs8_maybe_unchecked(key) {
        let text = text("EdDSA");
        return jwt(&text, pair.sign(text.as_bytes()).as_ref());
    }
    let pair = RsaKeyPair::from_pkcs8(key).or_else(|_| RsaKeyPair::from_der(key));
    let (pair, text) = (pair.ok()?, text("RS256"));
    let mut bytes = vec![0; pair.public().modulus_len()];
    let padding = &signature::RSA_PKCS1_SHA256;
    pair.sign(padding, &random, text.as_bytes(), &mut bytes)
        .ok()?;
    jwt(&text, &bytes)
}
