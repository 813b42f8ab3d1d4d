//! How much of a store the server and each caller use, and may use.

use std::collections::HashMap;

use crate::base::{Limits, TaskLimits};

/// Running tasks, stored tasks, and their bytes.
pub(super) type Usage = [i64; 3];

pub(super) fn usage(is_running: bool, bytes: usize) -> Usage {
    [is_running.into(), 1, bytes.try_into().unwrap_or(i64::MAX)]
}

/// The most that a task's owner may use, and then the server.
#[derive(Clone, Copy)]
pub(crate) struct Allowance(pub(super) [Usage; 2]);

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    /// Whether it is the caller's, and not the server's.
    pub(crate) is_own: bool,
    /// Its place in a [`Usage`].
    pub(crate) measure: usize,
}

impl Limit {
    /// By its place among the six of an allowance.
    pub(super) fn at(index: usize) -> Self {
        Self {
            is_own: index < 3,
            measure: index % 3,
        }
    }
}

impl Allowance {
    /// Callers with no subject cannot be told apart, so only the server's limits hold for them.
    pub(crate) fn new(limits: &Limits, is_anonymous: bool) -> Self {
        let most = |limits: TaskLimits| {
            [limits.running, limits.stored, limits.bytes]
                .map(|most| most.try_into().unwrap_or(i64::MAX))
        };
        let own = match is_anonymous {
            true => [i64::MAX; 3],
            false => most(limits.tasks_per_caller),
        };
        Self([own, most(limits.tasks)])
    }

    pub(crate) fn most(self, limit: Limit) -> i64 {
        self.0[usize::from(!limit.is_own)][limit.measure]
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    by_owner: HashMap<String, Usage>,
    total: Usage,
}

impl Ledger {
    /// The first limit that this much more would pass.
    pub(super) fn refusal(&self, owner: &str, more: Usage, most: Allowance) -> Option<Limit> {
        let own = self.by_owner.get(owner).copied().unwrap_or_default();
        let mut limits = (0..6).map(Limit::at);
        limits.find(|limit| {
            let used = if limit.is_own { own } else { self.total };
            used[limit.measure] + more[limit.measure] > most.most(*limit)
        })
    }

    pub(super) fn add(&mut self, owner: &str, usage: Usage) {
        let own = self.by_owner.entry(owner.to_owned()).or_default();
        for (measure, change) in usage.into_iter().enumerate() {
            own[measure] += change;
            self.total[measure] += change;
        }
        if *own == Usage::default() {
            self.by_owner.remove(owner);
        }
    }

    pub(super) fn remove(&mut self, owner: &str, usage: Usage) {
        self.add(owner, usage.map(|used| -used));
    }
}
