//! Who is calling.

use std::sync::Arc;

/// The identity and scopes of a caller.
#[derive(Clone, Debug)]
pub struct Caller(Option<Arc<Identity>>);

#[derive(Debug)]
struct Identity {
    subject: String,
    scopes: Vec<String>,
}

impl Caller {
    /// The caller on stdio, on unauthenticated loopback, or with the static token.
    pub(crate) const OWNER: Self = Self(None);

    /// An authenticated caller that holds these scopes and no others.
    pub fn new(
        subject: impl Into<String>,
        scopes: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let scopes = scopes.into_iter().map(Into::into).collect();
        Self(Some(Arc::new(Identity {
            subject: subject.into(),
            scopes,
        })))
    }

    /// Who this is, if authentication told.
    pub fn subject(&self) -> Option<&str> {
        self.0.as_ref().map(|identity| &*identity.subject)
    }

    /// Whether the caller holds a scope. One with no [`subject`](Self::subject) holds them all.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.0
            .as_ref()
            .is_none_or(|identity| identity.scopes.iter().any(|held| held == scope))
    }

    /// What ties a session or a signed token to this caller.
    pub(crate) fn binding(&self) -> String {
        self.subject()
            .map(|subject| format!("={subject}"))
            .unwrap_or_default()
    }
}
