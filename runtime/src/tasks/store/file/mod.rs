//! Tasks in an SQLite file.
//!
//! One thread owns the database. It does all the work that is waiting in one transaction, so that
//! many tasks share each wait for the disk.

mod open;

use std::path::Path;
use std::sync::mpsc;

use rusqlite::{Connection, OptionalExtension, params};
use tokio::sync::oneshot;

use self::open::Refusal;
use super::usage::{Allowance, Ledger, Limit, usage};
use super::{EXPIRED_AT_ONCE, Round, Row, Stored, TaskStore, unattended};
use crate::base::ServerError;
use crate::tasks::record::now;

const JOBS_AT_ONCE: usize = 256;

pub(crate) struct FileTasks(mpsc::Sender<Job>);

/// It gives what replies, once the transaction is over.
type Job = Box<dyn FnOnce(&mut Database) -> Reply + Send>;
type Reply = Box<dyn FnOnce(&rusqlite::Result<()>)>;

struct Database {
    connection: Connection,
    ledger: Ledger,
    /// The log holds earlier states of records, with their arguments, until it is emptied.
    should_empty_log: bool,
}

impl FileTasks {
    pub(crate) fn open(path: &Path) -> Result<Self, ServerError> {
        let start = || -> Result<Self, Refusal> {
            let connection = open::open(path)?;
            let mut database = Database {
                ledger: read_ledger(&connection)?,
                connection,
                should_empty_log: false,
            };
            let (sender, jobs) = mpsc::channel();
            std::thread::Builder::new().spawn(move || {
                while let Ok(first) = jobs.recv() {
                    let waiting = jobs.try_iter().take(JOBS_AT_ONCE);
                    database.transact(std::iter::once(first).chain(waiting));
                }
            })?;
            Ok(Self(sender))
        };
        start().map_err(|Refusal(reason)| {
            ServerError::new(format!("the state file {} {reason}", path.display()))
        })
    }

    fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Database) -> rusqlite::Result<T> + Send + 'static,
    ) -> Stored<'_, T> {
        let (sender, outcome) = oneshot::channel();
        let _ = self.0.send(Box::new(move |database| {
            let outcome = work(database).map_err(|error| error.to_string());
            Box::new(move |committed: &rusqlite::Result<()>| {
                let committed = committed.as_ref().map_err(ToString::to_string);
                let _ = sender.send(outcome.and_then(|value| committed.map(|_| value)));
            })
        }));
        Box::pin(async move { Ok(outcome.await??) })
    }
}

impl Database {
    fn transact(&mut self, jobs: impl Iterator<Item = Job>) {
        let began = self.run("BEGIN");
        let replies: Vec<_> = jobs.map(|job| job(self)).collect();
        let committed = began.and_then(|()| self.run("COMMIT"));
        if committed.is_err() {
            let _ = self.run("ROLLBACK");
            if let Ok(ledger) = read_ledger(&self.connection) {
                self.ledger = ledger;
            }
        }
        if std::mem::take(&mut self.should_empty_log) {
            // If this fails, the log still holds everything, and the next round tries again.
            let _ = (self.connection).pragma_update(None, "wal_checkpoint", "TRUNCATE");
        }
        replies.into_iter().for_each(|reply| reply(&committed));
    }

    fn run(&self, statement: &str) -> rusqlite::Result<()> {
        self.connection.prepare_cached(statement)?.execute([])?;
        Ok(())
    }

    fn expire(&mut self) -> rusqlite::Result<usize> {
        let mut deleting = self.connection.prepare_cached(
            "DELETE FROM tasks WHERE rowid IN (SELECT rowid FROM tasks WHERE expires < ? LIMIT ?)
             RETURNING owner, bytes",
        )?;
        let limits = params![now().cast_signed(), EXPIRED_AT_ONCE as i64];
        let deleted = deleting.query_map(limits, |row| Ok((row.get(0)?, row.get(1)?)))?;
        let deleted: Vec<(String, i64)> = deleted.collect::<Result<_, _>>()?;
        for (owner, bytes) in &deleted {
            self.ledger.remove(owner, [0, 1, *bytes]);
        }
        Ok(deleted.len())
    }
}

fn read_ledger(connection: &Connection) -> rusqlite::Result<Ledger> {
    let mut ledger = Ledger::default();
    let mut reading = connection.prepare(
        "SELECT owner, sum(expires IS NULL), count(*), sum(bytes) FROM tasks GROUP BY owner",
    )?;
    let mut rows = reading.query([])?;
    while let Some(row) = rows.next()? {
        ledger.add(
            &row.get::<_, String>(0)?,
            [row.get(1)?, row.get(2)?, row.get(3)?],
        );
    }
    Ok(ledger)
}

impl TaskStore for FileTasks {
    fn create<'a>(&'a self, id: &'a str, row: Row, most: Allowance) -> Stored<'a, Option<Limit>> {
        let id = id.to_owned();
        self.with(
            move |Database {
                      connection, ledger, ..
                  }| {
                let more @ [.., bytes] = usage(true, row.text.len());
                let refusal = ledger.refusal(&row.owner, more, most);
                if refusal.is_none() {
                    connection
                        .prepare_cached("INSERT INTO tasks VALUES (?, ?, ?, NULL, ?, ?)")?
                        .execute(params![
                            id,
                            row.owner,
                            row.revision.cast_signed(),
                            bytes,
                            row.text
                        ])?;
                    ledger.add(&row.owner, more);
                }
                Ok(refusal)
            },
        )
    }

    fn load<'a>(&'a self, id: &'a str) -> Stored<'a, Option<String>> {
        let id = id.to_owned();
        self.with(move |database| {
            (database.connection)
                .prepare_cached("SELECT record FROM tasks WHERE id = ?")?
                .query_row([id], |row| row.get(0))
                .optional()
        })
    }

    fn replace<'a>(&'a self, id: &'a str, row: Row) -> Stored<'a, bool> {
        let id = id.to_owned();
        self.with(move |Database { connection, ledger, .. }| {
            let revision = row.revision.cast_signed();
            let before = connection
                .prepare_cached("SELECT bytes FROM tasks WHERE id = ? AND revision = ?")?
                .query_row(params![id, revision - 1], |row| row.get(0));
            let Some(before) = before.optional()? else {
                return Ok(false);
            };
            let after @ [.., bytes] = usage(row.expires.is_none(), row.text.len());
            let expires = row.expires.map(u64::cast_signed);
            connection
                .prepare_cached("UPDATE tasks SET revision = ?, expires = ?, bytes = ?, record = ? WHERE id = ?")?
                .execute(params![revision, expires, bytes, row.text, id])?;
            // Only a task that has not ended is ever replaced.
            ledger.remove(&row.owner, [1, 1, before]);
            ledger.add(&row.owner, after);
            Ok(true)
        })
    }

    fn round(&self, running: Vec<String>, may_claim: bool) -> Stored<'_, Round> {
        self.with(move |database| {
            database.should_empty_log = true;
            let expired = database.expire()?;
            let unfinished = (database.connection)
                .prepare_cached("SELECT id FROM tasks WHERE expires IS NULL")?
                .query_map([], |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            Ok(Round {
                expired,
                unattended: unattended(unfinished, &running, may_claim),
                ..Round::default()
            })
        })
    }
}
