//! Gives a JSON Web Key to `ring`, under the names of RFC 7518.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ring::signature::{
    self, RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY,
    RSA_PKCS1_1024_8192_SHA512_FOR_LEGACY_USE_ONLY, RsaPublicKeyComponents, UnparsedPublicKey,
};
use serde::Deserialize;
use serde_json::Value;

/// Only the asymmetric ones: whoever could check an HMAC could also make one.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Algorithm {
    Rs256,
    Rs384,
    Rs512,
    Ps256,
    Ps384,
    Ps512,
    Es256,
    Es384,
    #[serde(rename = "EdDSA")]
    EdDsa,
}

pub(super) enum PublicKey {
    Rsa(RsaPublicKeyComponents<Vec<u8>>),
    Ec(Vec<u8>),
    Ed(Vec<u8>),
}

impl PublicKey {
    pub(super) fn read(jwk: &Value) -> Option<Self> {
        let bytes = |name: &str| BASE64_URL_SAFE_NO_PAD.decode(jwk[name].as_str()?).ok();
        // Some issuers write a leading zero, which `ring` refuses.
        let number = |name| {
            Some(
                bytes(name)?
                    .into_iter()
                    .skip_while(|byte| *byte == 0)
                    .collect(),
            )
        };
        Some(match jwk["kty"].as_str()? {
            "RSA" => Self::Rsa(RsaPublicKeyComponents {
                n: number("n")?,
                e: number("e")?,
            }),
            // SEC 1 marks a point that has both coordinates with a 4.
            "EC" => Self::Ec([vec![4], bytes("x")?, bytes("y")?].concat()),
            "OKP" if jwk["crv"] == "Ed25519" => Self::Ed(bytes("x")?),
            _ => return None,
        })
    }

    /// Whether the key made `mark` over `text`, or nothing if it is a key for other algorithms.
    pub(super) fn signed(&self, algorithm: Algorithm, text: &[u8], mark: &[u8]) -> Option<bool> {
        use Algorithm::{EdDsa, Es256, Es384, Ps256, Ps384, Ps512, Rs256, Rs384, Rs512};
        let rsa = |key: &RsaPublicKeyComponents<_>, scheme| key.verify(scheme, text, mark);
        let curve = |key, scheme| UnparsedPublicKey::new(scheme, key).verify(text, mark);
        let outcome = match (self, algorithm) {
            // The issuer chooses the size of its key, and some still have 1024 bits.
            (Self::Rsa(key), Rs256) => rsa(key, &RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY),
            (Self::Rsa(key), Rs384) => rsa(key, &signature::RSA_PKCS1_2048_8192_SHA384),
            (Self::Rsa(key), Rs512) => rsa(key, &RSA_PKCS1_1024_8192_SHA512_FOR_LEGACY_USE_ONLY),
            (Self::Rsa(key), Ps256) => rsa(key, &signature::RSA_PSS_2048_8192_SHA256),
            (Self::Rsa(key), Ps384) => rsa(key, &signature::RSA_PSS_2048_8192_SHA384),
            (Self::Rsa(key), Ps512) => rsa(key, &signature::RSA_PSS_2048_8192_SHA512),
            (Self::Ec(key), Es256) => curve(key, &signature::ECDSA_P256_SHA256_FIXED),
            (Self::Ec(key), Es384) => curve(key, &signature::ECDSA_P384_SHA384_FIXED),
            (Self::Ed(key), EdDsa) => curve(key, &signature::ED25519),
            _ => return None,
        };
        Some(outcome.is_ok())
    }
}
