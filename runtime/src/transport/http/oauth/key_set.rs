//! Verifies access tokens against one JSON Web Key Set.

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hashlink::LruCache;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use tokio::time::Instant;

use super::Claims;
use super::signature::{Algorithm, PublicKey};
use super::token_type::other_type;
use crate::base::{Caller, Error};

const MAX_TOKEN_BYTES: usize = 16 * 1024;

/// A token that names no key is tried against this many.
const MAX_CANDIDATES: usize = 8;

/// Checking a signature costs far more than a call, so this many good tokens are remembered.
const REMEMBERED_TOKENS: usize = 1024;

/// What every token must claim.
pub(super) struct Expected {
    pub(super) issuer: String,
    pub(super) audiences: Vec<String>,
    pub(super) clock_skew: Duration,
}

impl Expected {
    /// Gives the expiry.
    fn check(&self, claims: &Map<String, Value>, now: u64) -> Result<u64, Invalid> {
        let names = |name| match claims.get(name) {
            Some(Value::String(one)) => Ok(vec![one.as_str()]),
            other => Vec::deserialize(other.unwrap_or(&Value::Null)).or(Err(Invalid::Claim(name))),
        };
        let time = |name| match claims.get(name).and_then(Value::as_f64) {
            Some(time) if (0.0..=u64::MAX as f64).contains(&time) => Ok(time.round() as u64),
            _ => Err(Invalid::Claim(name)),
        };
        let (audiences, issuers, expiry) = (names("aud")?, names("iss")?, time("exp")?);
        let skew = self.clock_skew.as_secs();
        if expiry.saturating_add(skew) < now {
            Err(Invalid::Expired)
        } else if claims.contains_key("nbf") && time("nbf")?.saturating_sub(skew) > now {
            Err(Invalid::Early)
        } else if !issuers.contains(&self.issuer.as_str()) {
            Err(Invalid::Issuer)
        } else if !self
            .audiences
            .iter()
            .any(|ours| audiences.contains(&ours.as_str()))
        {
            Err(Invalid::Audience)
        } else {
            Ok(expiry)
        }
    }
}

/// A token with an acceptable header, and nothing else checked.
pub(super) struct Token<'t> {
    text: &'t str,
    header: Header,
    claims: &'t str,
    signature: &'t str,
}

#[derive(Deserialize)]
struct Header {
    alg: Algorithm,
    kid: Option<String>,
    typ: Option<String>,
    /// The extensions that a reader must know. RFC 7797's `b64: true` changes nothing.
    crit: Option<[String; 1]>,
    b64: Option<bool>,
}

impl<'t> Token<'t> {
    pub(super) fn read(text: &'t str) -> Result<Self, Invalid> {
        let parts = (text.len() <= MAX_TOKEN_BYTES).then(|| Vec::from_iter(text.split('.')));
        let Some(&[header, claims, signature]) = parts.as_deref() else {
            return Err(Invalid::Form);
        };
        let header: Header = json(header)?;
        match (header.crit.as_ref().map(|[name]| name.as_str()), header.b64) {
            (None, None) | (None | Some("b64"), Some(true)) => Ok(Self {
                text,
                header,
                claims,
                signature,
            }),
            _ => Err(Invalid::Form),
        }
    }
}

fn json<T: DeserializeOwned>(part: &str) -> Result<T, Invalid> {
    serde_json::from_slice(&bytes(part)?).or(Err(Invalid::Form))
}

fn bytes(part: &str) -> Result<Vec<u8>, Invalid> {
    BASE64_URL_SAFE_NO_PAD.decode(part).or(Err(Invalid::Form))
}

pub(super) struct KeySet {
    keys: Vec<Key>,
    fetched: Instant,
    /// By digest, with the `exp` of each. They go with the keys that vouched for them.
    verified: Mutex<LruCache<[u8; 32], (Caller, u64)>>,
}

struct Key {
    id: Option<String>,
    algorithm: Option<Algorithm>,
    key: PublicKey,
}

impl KeySet {
    /// Skips the keys that it cannot use, as RFC 7517 asks.
    pub(super) fn read(document: &Value) -> Result<Self, Error> {
        let keys = document.get("keys").and_then(Value::as_array);
        let keys = keys.ok_or(r#"the key set has no array "keys""#)?;
        Ok(Self {
            keys: keys.iter().filter_map(Key::read).collect(),
            fetched: Instant::now(),
            verified: Mutex::new(LruCache::new(REMEMBERED_TOKENS)),
        })
    }

    pub(super) fn age(&self) -> Duration {
        self.fetched.elapsed()
    }

    pub(super) fn verify(&self, token: &Token<'_>, expected: &Expected) -> Result<Caller, Invalid> {
        let digest: [u8; 32] = Sha256::digest(token.text).into();
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let now = now.unwrap_or_default().as_secs();
        if let Some((caller, expiry)) = self.verified.lock().get(&digest)
            && now < *expiry
        {
            return Ok(caller.clone());
        }
        let claims = self.signed_claims(token)?;
        let expiry = expected.check(&claims, now)?;
        if let Some(other) = other_type(token.header.typ.as_deref(), &claims) {
            return Err(Invalid::Type(other));
        }
        let caller = caller(claims)?;
        self.verified
            .lock()
            .insert(digest, (caller.clone(), expiry));
        Ok(caller)
    }

    fn signed_claims(&self, token: &Token<'_>) -> Result<Map<String, Value>, Invalid> {
        let Token {
            text,
            header,
            claims,
            signature,
        } = token;
        let signed = &text.as_bytes()[..text.len() - signature.len() - ".".len()];
        let signature = bytes(signature)?;
        let candidates = self.keys.iter().filter(|key| key.fits(header));
        let verdicts =
            candidates.filter_map(|Key { key, .. }| key.signed(header.alg, signed, &signature));
        match verdicts.take(MAX_CANDIDATES).any(|is_signed| is_signed) {
            true => json(claims),
            false => Err(Invalid::UnknownKey),
        }
    }
}

impl Key {
    fn read(entry: &Value) -> Option<Self> {
        let signs = entry["use"].is_null() || entry["use"] == "sig";
        signs.then_some(Self {
            id: Option::deserialize(&entry["kid"]).ok()?,
            algorithm: Option::deserialize(&entry["alg"]).ok()?,
            key: PublicKey::read(entry)?,
        })
    }

    fn fits(&self, header: &Header) -> bool {
        (header.kid.is_none() || header.kid == self.id)
            && self.algorithm.is_none_or(|only| only == header.alg)
    }
}

fn caller(claims: Map<String, Value>) -> Result<Caller, Invalid> {
    let subject = claims.get("sub").and_then(Value::as_str);
    let subject = subject.filter(|subject| !subject.is_empty());
    let subject = subject.ok_or(Invalid::Claim("sub"))?;
    let scopes: Vec<_> = match claims.get("scope").or(claims.get("scp")) {
        Some(Value::String(scopes)) => scopes.split_ascii_whitespace().collect(),
        Some(Value::Array(scopes)) => scopes.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    };
    Ok(Caller::new(subject, scopes).with_data(Claims(claims)))
}

pub(super) enum Invalid {
    Form,
    UnknownKey,
    Expired,
    Early,
    Audience,
    Issuer,
    Claim(&'static str),
    Type(&'static str),
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("The access token ")?;
        match self {
            Self::Form => f.write_str("is not a JWT with an RSA, ECDSA or Ed25519 signature"),
            Self::UnknownKey => f.write_str("is not signed by any of the issuer's keys"),
            Self::Expired => f.write_str("has expired"),
            Self::Early => f.write_str("is not valid yet"),
            Self::Audience => f.write_str("is for another audience"),
            Self::Issuer => f.write_str("is from another issuer"),
            Self::Claim(name) => write!(f, "has no valid {name} claim"),
            Self::Type(other) => write!(f, "is not one, but {other}"),
        }
    }
}
