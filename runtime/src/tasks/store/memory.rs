//! Tasks that last as long as the process.

use std::collections::{BTreeSet, HashMap, HashSet};

use parking_lot::Mutex;

use super::usage::{Allowance, Ledger, Limit, usage};
use super::{EXPIRED_AT_ONCE, Round, Row, Stored, TaskStore, unattended};
use crate::tasks::record::now;

#[derive(Default)]
pub(crate) struct MemoryTasks(Mutex<Tables>);

#[derive(Default)]
struct Tables {
    rows: HashMap<String, Row>,
    unfinished: HashSet<String>,
    by_expiry: BTreeSet<(u64, String)>,
    ledger: Ledger,
}

impl Tables {
    fn insert(&mut self, id: &str, mut row: Row) {
        self.remove(id);
        let used = usage(row.expires.is_none(), row.text.len());
        self.ledger.add(&row.owner, used);
        match row.expires {
            Some(expires) => self.by_expiry.insert((expires, id.to_owned())),
            None => self.unfinished.insert(id.to_owned()),
        };
        row.text.shrink_to_fit();
        self.rows.insert(id.to_owned(), row);
    }

    fn remove(&mut self, id: &str) {
        if let Some((id, row)) = self.rows.remove_entry(id) {
            let used = usage(row.expires.is_none(), row.text.len());
            self.ledger.remove(&row.owner, used);
            match row.expires {
                Some(expires) => self.by_expiry.remove(&(expires, id)),
                None => self.unfinished.remove(&id),
            };
        }
    }
}

impl MemoryTasks {
    fn with<'a, T>(&'a self, work: impl FnOnce(&mut Tables) -> T + Send + 'a) -> Stored<'a, T> {
        Box::pin(async move { Ok(work(&mut self.0.lock())) })
    }
}

impl TaskStore for MemoryTasks {
    fn create<'a>(&'a self, id: &'a str, row: Row, most: Allowance) -> Stored<'a, Option<Limit>> {
        self.with(move |tables| {
            let more = usage(true, row.text.len());
            let refusal = tables.ledger.refusal(&row.owner, more, most);
            if refusal.is_none() {
                tables.insert(id, row);
            }
            refusal
        })
    }

    fn load<'a>(&'a self, id: &'a str) -> Stored<'a, Option<String>> {
        self.with(move |tables| tables.rows.get(id).map(|row| row.text.clone()))
    }

    fn replace<'a>(&'a self, id: &'a str, row: Row) -> Stored<'a, bool> {
        self.with(move |tables| {
            let is_next = (tables.rows.get(id)).is_some_and(|old| old.revision + 1 == row.revision);
            if is_next {
                tables.insert(id, row);
            }
            is_next
        })
    }

    fn round(&self, running: Vec<String>, may_claim: bool) -> Stored<'_, Round> {
        self.with(move |tables| {
            let due = tables.by_expiry.range(..(now(), String::new()));
            let due: Vec<_> = due.take(EXPIRED_AT_ONCE).cloned().collect();
            due.iter().for_each(|(_, id)| tables.remove(id));
            if tables.rows.len() < tables.rows.capacity() / 4 {
                tables.rows.shrink_to_fit();
            }
            let unfinished = tables.unfinished.iter().cloned().collect();
            Round {
                expired: due.len(),
                unattended: unattended(unfinished, &running, may_claim),
                ..Round::default()
            }
        })
    }
}
