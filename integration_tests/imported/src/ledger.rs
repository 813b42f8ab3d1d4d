//! A service with a library's habits: `&mut self`, type parameters, bytes, and types that serde does not know.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A sum of money.
#[derive(Clone, Serialize, Deserialize)]
pub enum Amount {
    /// In whole coins.
    Whole(i32),
    /// With a fraction.
    Part(f32),
}

/// An amount at a place.
#[derive(Clone, Serialize, Deserialize)]
pub struct Line {
    #[serde(flatten)]
    amount: Amount,
    position: i32,
}

/// Bytes that serde does not know.
#[derive(Clone)]
pub struct Blob(Vec<u8>);

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl AsRef<[u8]> for Blob {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// A number that serde does not know.
pub struct Count(usize);

impl std::str::FromStr for Count {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

/// Blobs by their keys, and one `T`.
pub struct Ledger<T> {
    blobs: BTreeMap<Vec<u8>, Blob>,
    mark: T,
}

impl<T: Clone> Ledger<T> {
    /// An empty ledger.
    pub fn new(mark: T) -> Self {
        let blobs = BTreeMap::new();
        Self { blobs, mark }
    }

    /// Stores a blob, and gives the one that it replaces.
    pub fn insert(&mut self, key: impl AsRef<[u8]>, value: impl Into<Blob>) -> Option<Blob> {
        self.blobs.insert(key.as_ref().to_vec(), value.into())
    }

    /// Stores a value as JSON.
    pub async fn set<V: Serialize>(&mut self, key: &[u8], value: &V) -> serde_json::Result<()> {
        self.insert(key, serde_json::to_vec(value)?);
        Ok(())
    }

    /// Reads a value from its JSON.
    pub fn get<V: DeserializeOwned>(&self, key: &str) -> Option<V> {
        serde_json::from_slice(&self.blobs.get(key.as_bytes())?.0).ok()
    }

    /// Lists each key with its blob.
    pub fn entries(&self) -> impl Iterator<Item = (&[u8], &Blob)> {
        self.blobs.iter().map(|(key, blob)| (&key[..], blob))
    }

    /// Stores an empty blob, and counts all.
    pub fn create(&mut self, key: &str) -> Count {
        self.insert(key, Vec::new());
        Count(self.blobs.len())
    }

    /// Gives the sizes of the key and the blob that follow some others.
    pub fn sizes(&self, skipped: &Count) -> Option<(usize, usize)> {
        let (key, blob) = self.blobs.iter().nth(skipped.0)?;
        Some((key.len(), blob.0.len()))
    }

    /// Gives bytes that are not text.
    pub fn magic(&self) -> Vec<u8> {
        vec![0xff, 0]
    }

    /// Replaces the mark.
    pub fn swap(&mut self, mark: T) -> T {
        std::mem::replace(&mut self.mark, mark)
    }

    /// Doubles a span of time.
    pub fn double(&self, span: Duration) -> Duration {
        span.saturating_mul(2)
    }
}
