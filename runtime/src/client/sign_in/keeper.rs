//! A connection's copy of its grant, and the store behind that.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;

use super::saved::{Grant, SavedTokens};
use super::store::TokenStore;

pub(super) struct Keeper {
    store: Arc<dyn TokenStore>,
    pub(super) server: String,
    grant: Mutex<Option<Grant>>,
}

impl Keeper {
    pub(super) fn new(store: Arc<dyn TokenStore>, server: String) -> Self {
        Self {
            store,
            server,
            grant: Mutex::default(),
        }
    }

    pub(super) fn grant(&self) -> Option<Grant> {
        self.grant.lock().clone()
    }

    /// Tokens that were saved for another server are never used, whatever the store gives.
    pub(super) async fn load(&self) -> io::Result<()> {
        let saved = self.in_store(|store, server| store.load(server)).await?;
        let grant = saved.map(|saved| saved.0);
        *self.grant.lock() = grant.filter(|grant| grant.server == self.server);
        Ok(())
    }

    /// Where other processes share the store, the caller holds the lock.
    pub(super) async fn save(&self, grant: Grant) -> Result<(), String> {
        let saved = SavedTokens(grant.clone());
        let saving = self.in_store(move |store, server| store.save(server, &saved));
        let outcome = saving.await;
        *self.grant.lock() = Some(grant);
        outcome.map_err(unsaved)
    }

    pub(super) async fn remove(&self) -> io::Result<bool> {
        let removing = self.in_store(|store, server| {
            let _lock = store.lock(server)?;
            store.remove(server)
        });
        removing.await
    }

    pub(super) async fn lock(&self) -> Result<Box<dyn Send>, String> {
        let locking = self.in_store(|store, server| store.lock(server));
        locking.await.map_err(unsaved)
    }

    async fn in_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn TokenStore, &str) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let (store, server) = (Arc::clone(&self.store), self.server.clone());
        tokio::task::spawn_blocking(move || work(&*store, &server)).await?
    }
}

fn unsaved(error: io::Error) -> String {
    format!("its tokens cannot be saved: {error}")
}
