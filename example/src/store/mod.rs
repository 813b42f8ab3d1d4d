//! Support tickets in SQLite.

mod ticket;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::{Stream, TryStreamExt, stream};
use rusqlite::{Connection, OptionalExtension, named_params, params};

pub use self::ticket::{NewTicket, Priority, Ticket};

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS tickets (
        id INTEGER PRIMARY KEY,
        title TEXT NOT NULL,
        priority TEXT NOT NULL,
        labels TEXT NOT NULL,
        contact TEXT,
        due TEXT,
        budget TEXT,
        resolution TEXT
    );
    CREATE TABLE IF NOT EXISTS agents (name TEXT PRIMARY KEY, available INTEGER NOT NULL);
";

/// Why the store could not do something.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// No ticket has this id.
    #[error("ticket {id} does not exist")]
    Missing {
        /// The id that was asked for.
        id: u64,
    },
    /// The ticket can no longer change.
    #[error("ticket {id} is closed")]
    Closed {
        /// The ticket's id.
        id: u64,
    },
    /// SQLite failed.
    #[error("the database failed")]
    Database(#[from] rusqlite::Error),
    /// The thread that ran a query failed.
    #[error("a query did not finish")]
    Interrupted(#[from] tokio::task::JoinError),
}

/// Which tickets [`TicketStore::history`] gives.
#[derive(Debug)]
pub struct Filter {
    /// At most this many.
    pub limit: u32,
    /// Only open ones, or only closed ones.
    pub open: Option<bool>,
    /// Only those with at least this budget.
    pub min_budget: Option<f64>,
    /// Only those with all of these labels.
    pub labels: Vec<String>,
}

/// The tickets and agents of one helpdesk.
#[derive(Debug)]
pub struct TicketStore {
    connection: Arc<Mutex<Connection>>,
}

impl TicketStore {
    /// Opens a database file, creating it if need be. `:memory:` is one that ends with the process.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let connection = Connection::open(path)?;
        connection.execute_batch(SCHEMA)?;
        Ok(Self {
            connection: Arc::new(Mutex::new(connection)),
        })
    }

    /// Opens a ticket.
    pub async fn create(&self, ticket: NewTicket) -> Result<Ticket, StoreError> {
        let NewTicket {
            title,
            priority,
            labels,
            contact,
            due,
            budget,
        } = ticket;
        let labels = serde_json::Value::from(labels).to_string();
        let (due, budget) = (
            due.map(|due| due.to_string()),
            budget.map(|budget| budget.to_string()),
        );
        self.query(move |db| {
            let sql = "INSERT INTO tickets (title, priority, labels, contact, due, budget)
                       VALUES (?1, ?2, ?3, ?4, ?5, ?6) RETURNING *";
            db.query_one(
                sql,
                params![title, priority.name(), labels, contact, due, budget],
                Ticket::from_row,
            )
        })
        .await
    }

    /// Fetches one ticket.
    pub async fn find(&self, id: u64) -> Result<Option<Ticket>, StoreError> {
        let Ok(id) = i64::try_from(id) else {
            return Ok(None);
        };
        self.query(move |db| {
            db.query_one(
                "SELECT * FROM tickets WHERE id = ?1",
                [id],
                Ticket::from_row,
            )
            .optional()
        })
        .await
    }

    /// Finds the tickets whose title contains the query, in any letter case.
    pub async fn search(&self, query: &str, limit: usize) -> Result<Vec<Ticket>, StoreError> {
        let (query, limit) = (query.to_owned(), saturated(limit));
        self.query(move |db| {
            let sql =
                "SELECT * FROM tickets WHERE instr(lower(title), lower(?1)) ORDER BY id LIMIT ?2";
            db.prepare(sql)?
                .query_map(params![query, limit], Ticket::from_row)?
                .collect()
        })
        .await
    }

    /// Closes an open ticket, with a note on how it was solved.
    pub async fn close(&self, id: u64, resolution: &str) -> Result<Ticket, StoreError> {
        self.find(id).await?.ok_or(StoreError::Missing { id })?;
        let (key, resolution) = (saturated(id), resolution.to_owned());
        let closed = self.query(move |db| {
            let sql = "UPDATE tickets SET resolution = ?2 WHERE id = ?1 AND resolution IS NULL RETURNING *";
            db.query_one(sql, params![key, resolution], Ticket::from_row).optional()
        });
        closed.await?.ok_or(StoreError::Closed { id })
    }

    /// Waits until a ticket is closed. It polls, since another process may share the file.
    pub async fn until_closed(&self, id: u64) -> Result<Ticket, StoreError> {
        loop {
            let ticket = self.find(id).await?.ok_or(StoreError::Missing { id })?;
            if !ticket.open {
                return Ok(ticket);
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// Lists the tickets that follow an id, oldest first.
    pub async fn after(&self, id: u64, limit: usize) -> Result<Vec<Ticket>, StoreError> {
        let bounds = [saturated(id), saturated(limit)];
        self.query(move |db| {
            let sql = "SELECT * FROM tickets WHERE id > ?1 ORDER BY id LIMIT ?2";
            db.prepare(sql)?
                .query_map(bounds, Ticket::from_row)?
                .collect()
        })
        .await
    }

    /// Streams every ticket, oldest first, reading a batch at a time.
    pub fn all(&self) -> impl Stream<Item = Result<Ticket, StoreError>> + '_ {
        const BATCH: usize = 100;
        let batches = stream::try_unfold(0, move |last| async move {
            let batch = self.after(last, BATCH).await?;
            let last = batch.last().map(|ticket| ticket.id);
            Ok::<_, StoreError>(last.map(|last| (stream::iter(batch.into_iter().map(Ok)), last)))
        });
        batches.try_flatten()
    }

    /// Lists the tickets that pass a filter, newest first.
    pub async fn history(&self, filter: Filter) -> Result<Vec<Ticket>, StoreError> {
        let Filter {
            limit,
            open,
            min_budget,
            labels,
        } = filter;
        let labels = serde_json::Value::from(labels).to_string();
        self.query(move |db| {
            let sql = "SELECT * FROM tickets
                       WHERE (:open IS NULL OR :open = (resolution IS NULL))
                         AND (:budget IS NULL OR CAST(budget AS REAL) >= :budget)
                         AND NOT EXISTS (SELECT value FROM json_each(:labels)
                                         EXCEPT SELECT value FROM json_each(tickets.labels))
                       ORDER BY id DESC LIMIT :limit";
            let values = named_params! {":open": open, ":budget": min_budget, ":labels": labels, ":limit": limit};
            db.prepare(sql)?.query_map(values, Ticket::from_row)?.collect()
        })
        .await
    }

    /// Lists the ids that begin with these digits.
    pub async fn ids_starting_with(
        &self,
        digits: &str,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        let (digits, limit) = (digits.to_owned(), saturated(limit));
        self.query(move |db| {
            let sql = "SELECT CAST(id AS TEXT) FROM tickets WHERE substr(id, 1, length(?1)) = ?1 ORDER BY id LIMIT ?2";
            db.prepare(sql)?.query_map(params![digits, limit], |row| row.get(0))?.collect()
        })
        .await
    }

    /// Records whether an agent is available.
    pub async fn set_agent(&self, name: String, available: bool) -> Result<(), StoreError> {
        self.query(move |db| {
            db.execute(
                "REPLACE INTO agents VALUES (?1, ?2)",
                params![name, available],
            )
            .map(drop)
        })
        .await
    }

    /// Says for each agent whether they are available.
    pub async fn agents(&self) -> Result<BTreeMap<String, bool>, StoreError> {
        self.query(|db| {
            db.prepare("SELECT name, available FROM agents")?
                .query_map([], |row| row.try_into())?
                .collect()
        })
        .await
    }

    async fn query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let connection = Arc::clone(&self.connection);
        let run = move || query(&connection.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(tokio::task::spawn_blocking(run).await??)
    }
}

/// SQLite's integers are signed.
fn saturated(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
