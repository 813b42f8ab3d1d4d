//! The notifications that sessions without a stream have missed.
//!
//! Most such clients never come back, so they share this one record instead of each having a queue.

use std::collections::{BTreeMap, VecDeque};

const MAX_NOTIFICATIONS: usize = 1024;
const MAX_BYTES: usize = 1 << 20;

/// Counts a hub's events, from 1.
pub(super) type Moment = u64;

#[derive(Default)]
pub(super) struct Backlog {
    /// With method and parameters, oldest first.
    broadcasts: VecDeque<(Moment, String, String)>,
    bytes: usize,
    /// By method. Only the last change of a list matters, and no flood of broadcasts hides it.
    list_changes: BTreeMap<String, Moment>,
}

impl Backlog {
    pub(super) fn record(&mut self, now: Moment, method: &str, params: &str) {
        if method.ends_with("/list_changed") && params == "{}" {
            self.list_changes.insert(method.to_owned(), now);
            return;
        }
        self.bytes += params.len();
        self.broadcasts
            .push_back((now, method.to_owned(), params.to_owned()));
        while self.broadcasts.len() > MAX_NOTIFICATIONS || self.bytes > MAX_BYTES {
            let Some((_, _, oldest)) = self.broadcasts.pop_front() else {
                break;
            };
            self.bytes -= oldest.len();
        }
    }

    /// Those from `start` on, in no order.
    pub(super) fn since(&self, start: Moment) -> impl Iterator<Item = (Moment, &str, &str)> {
        let broadcasts = self.broadcasts.iter();
        let list_changes = self.list_changes.iter();
        broadcasts
            .map(|(moment, method, params)| (*moment, &**method, &**params))
            .chain(list_changes.map(|(method, moment)| (*moment, &**method, "{}")))
            .filter(move |(moment, ..)| *moment >= start)
    }
}
