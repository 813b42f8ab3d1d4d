//! Rate limits, for each caller and for each caller's use of one tool.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::Builder;
use super::fault::Fault;
use super::registry::Registry;
use crate::base::{Caller, ServerError};

/// A number of calls in a period. That many may come at once; after that, one for each share of
/// the period that passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rate {
    calls: u32,
    period: Duration,
}

impl Rate {
    /// `calls` in each `period`.
    pub const fn new(calls: u32, period: Duration) -> Self {
        Self { calls, period }
    }

    /// `calls` in each second.
    pub const fn per_second(calls: u32) -> Self {
        Self::new(calls, Duration::from_secs(1))
    }

    /// `calls` in each minute.
    pub const fn per_minute(calls: u32) -> Self {
        Self::new(calls, Duration::from_secs(60))
    }

    fn interval(self) -> Duration {
        self.period / NonZeroU32::new(self.calls).map_or(1, NonZeroU32::get)
    }
}

impl Builder {
    /// Limits each caller's tool calls, reads, prompts and notifications together. Callers with no
    /// [subject](Caller::subject) count as one. A call over the limit gets HTTP 429 and code 429.
    pub fn rate_limit(mut self, rate: Rate) -> Self {
        self.settings.throttle.overall = Some(rate);
        self
    }

    /// Limits each caller's calls of one tool, as well as any [`rate_limit`](Self::rate_limit).
    pub fn tool_rate_limit(mut self, tool: impl Into<String>, rate: Rate) -> Self {
        self.settings.throttle.by_tool.insert(tool.into(), rate);
        self
    }
}

#[derive(Default)]
pub(crate) struct Throttle {
    overall: Option<Rate>,
    by_tool: HashMap<String, Rate>,
    buckets: Mutex<Buckets>,
}

/// For each caller, and tool if any, the time at which its allowance is whole again.
#[derive(Default)]
struct Buckets {
    whole_at: HashMap<(String, Option<String>), Instant>,
    prune_at: usize,
}

impl Throttle {
    pub(crate) fn check(&self, registry: &Registry) -> Result<(), ServerError> {
        const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);
        let mut limited = self.by_tool.keys();
        if let Some(name) = limited.find(|name| !registry.tools.read().contains_key(*name)) {
            return Err(ServerError::new(format!(
                "there is no tool {name:?} to limit"
            )));
        }
        let is_usable =
            |rate: &Rate| rate.calls > 0 && !rate.period.is_zero() && rate.period <= LONGEST;
        let mut rates = self.overall.iter().chain(self.by_tool.values());
        match rates.all(is_usable) {
            true => Ok(()),
            false => Err(ServerError::new(
                "a rate needs at least one call, in a period of up to a year",
            )),
        }
    }

    /// Counts a call, unless a limit refuses it: a refused call uses up nothing.
    pub(crate) fn admit(&self, caller: &Caller, tool: Option<&str>) -> Result<(), Fault> {
        if self.overall.is_none() && self.by_tool.is_empty() {
            return Ok(());
        }
        let own = tool.and_then(|tool| self.by_tool.get_key_value(tool));
        let overall = self.overall.iter().map(|rate| (None, *rate));
        let limits = overall.chain(own.map(|(tool, rate)| (Some(tool), *rate)));

        let now = Instant::now();
        let mut buckets = self.buckets.lock();
        let (mut charges, mut wait) = (Vec::new(), Duration::ZERO);
        for (tool, rate) in limits {
            let key = (caller.binding(), tool.cloned());
            let whole_at =
                buckets.whole_at.get(&key).map_or(now, |at| now.max(*at)) + rate.interval();
            wait = wait.max((whole_at - now).saturating_sub(rate.period));
            charges.push((key, whole_at));
        }
        if !wait.is_zero() {
            return Err(Fault::RateLimited(wait));
        }
        buckets.whole_at.extend(charges);
        if buckets.whole_at.len() > buckets.prune_at {
            buckets.whole_at.retain(|_, whole_at| *whole_at > now);
            buckets.prune_at = 1024 + 2 * buckets.whole_at.len();
        }
        Ok(())
    }
}
