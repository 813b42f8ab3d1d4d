//! The ticket store that `helpdesk.yaml` wraps.

use schemars::JsonSchema;
use serde::Serialize;

/// A ticket.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Ticket {
    /// Its number.
    pub id: u64,
    /// What is wrong.
    pub title: String,
    /// How it was solved.
    pub resolution: Option<String>,
}

/// Why the store refused.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The ticket is closed.
    #[error("ticket {id} is closed")]
    Closed {
        /// Its number.
        id: u64,
    },
    /// The ticket is not there.
    #[error("no row {0}")]
    Missing(u64),
}

/// Tickets in memory.
pub struct TicketStore(pub tokio::sync::Mutex<Vec<Ticket>>);

impl TicketStore {
    /// The ticket with this number.
    pub async fn find(&self, id: u64) -> Result<Option<Ticket>, StoreError> {
        Ok(self
            .0
            .lock()
            .await
            .iter()
            .find(|ticket| ticket.id == id)
            .cloned())
    }

    /// The first tickets whose title has this text.
    pub async fn search(&self, query: &str, limit: usize) -> Result<Vec<Ticket>, StoreError> {
        let tickets = self.0.lock().await;
        Ok(tickets
            .iter()
            .filter(|ticket| ticket.title.contains(query))
            .take(limit)
            .cloned()
            .collect())
    }

    /// Closes a ticket, once.
    pub async fn close(&self, id: u64, resolution: &str) -> Result<Ticket, StoreError> {
        let mut tickets = self.0.lock().await;
        let ticket = tickets
            .iter_mut()
            .find(|ticket| ticket.id == id)
            .ok_or(StoreError::Missing(id))?;
        if ticket.resolution.is_some() {
            return Err(StoreError::Closed { id });
        }
        ticket.resolution = Some(resolution.to_owned());
        Ok(ticket.clone())
    }
}
