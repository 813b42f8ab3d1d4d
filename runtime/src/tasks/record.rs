//! All that is stored of a task, and how a client sees it.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::base::Error;
use crate::protocol::{JsonWriter, MethodResult, Revision, RpcError};

/// Of records, and of the file that holds them.
pub(super) const FORMAT: u32 = 1;

/// A task that brings its server down must not do so for ever.
const MOST_RUNS: u32 = 5;

/// A record, and what a store must know of it.
pub(super) struct Row {
    pub(super) owner: String,
    pub(super) revision: u64,
    /// Set once the task has ended.
    pub(super) expires: Option<u64>,
    pub(super) text: String,
}

/// Times are milliseconds, since 1970 or between two others.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    format: u32,
    /// Rises with each change.
    pub(super) revision: u64,
    /// The caller's binding.
    pub(crate) owner: String,
    pub(crate) tool: String,
    created: u64,
    updated: u64,
    /// By when it must have ended; and from its end on, until when it is kept.
    pub(super) deadline: u64,
    ttl: u64,
    /// Rises with each interruption, so that an earlier run can change nothing.
    pub(super) run: u32,
    /// Whether it was interrupted, and nobody has taken it up yet.
    pub(crate) is_paused: bool,
    /// The request. It is here only while it may have to run again.
    pub(super) call: Option<String>,
    pub(super) message: Option<String>,
    /// The open requests for input, by name.
    pub(super) questions: BTreeMap<String, Box<RawValue>>,
    /// JSON, by the name of its question.
    pub(super) answers: BTreeMap<String, String>,
    ending: Option<Ending>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ending {
    Completed(Box<RawValue>),
    Failed(RpcError),
    Cancelled,
}

impl Ending {
    pub(crate) fn failure(message: impl Into<String>) -> Self {
        Self::Failed(RpcError::new(RpcError::INTERNAL_ERROR, message))
    }
}

impl Record {
    pub(super) fn new(owner: String, tool: &str, longest: Duration, ttl: Duration) -> Self {
        let created = now();
        Self {
            format: FORMAT,
            revision: 1,
            owner,
            tool: tool.to_owned(),
            created,
            updated: created,
            deadline: created + millis(longest),
            ttl: millis(ttl),
            run: 1,
            is_paused: false,
            call: None,
            message: None,
            questions: BTreeMap::new(),
            answers: BTreeMap::new(),
            ending: None,
        }
    }

    pub(super) fn read(text: &str) -> Result<Self, Error> {
        match serde_json::from_str::<Self>(text) {
            Ok(record) if record.format == FORMAT => Ok(record),
            // The parser's message may quote an argument.
            _ => Err("a stored task is damaged, or a newer version of the server wrote it".into()),
        }
    }

    pub(super) fn row(&self) -> Row {
        Row {
            owner: self.owner.clone(),
            revision: self.revision,
            expires: self.has_ended().then_some(self.deadline),
            text: serde_json::to_string(self).unwrap_or_default(),
        }
    }

    pub(super) fn revise(&mut self) {
        self.revision += 1;
        self.updated = now().max(self.updated);
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    pub(super) fn has_expired(&self) -> bool {
        self.has_ended() && self.deadline < now()
    }

    pub(super) fn time_left(&self) -> Duration {
        Duration::from_millis(self.deadline.saturating_sub(now()))
    }

    /// Its ending if its time runs out.
    pub(super) fn overdue(&self) -> Ending {
        let warning = match self.call {
            Some(_) => "",
            None => ". It may have changed something, so check before you repeat it",
        };
        Ending::failure(format!(
            "The task was stopped, since it did not end within its time to live{warning}"
        ))
    }

    /// Forgets all that only its method needed.
    pub(crate) fn end(&mut self, ending: Ending) {
        self.message = match &ending {
            Ending::Failed(error) => Some(error.message.clone()),
            Ending::Completed(_) | Ending::Cancelled => None,
        };
        (self.ending, self.deadline) = (Some(ending), now() + self.ttl);
        (self.call, self.is_paused) = (None, false);
        self.questions.clear();
        self.answers.clear();
    }

    /// For a task whose process has stopped. Its questions stay: a client may be answering them.
    pub(super) fn interrupt(&mut self) {
        if self.call.is_none() {
            self.end(Ending::failure(
                "The task was interrupted, since its server stopped, and was not run again. \
                 It may have changed something, so check before you repeat it",
            ));
        } else if self.time_left().is_zero() {
            self.end(self.overdue());
        } else if self.is_paused {
            // It waits for its owner.
        } else if self.run >= MOST_RUNS {
            self.end(Ending::failure(format!(
                "The task was interrupted {MOST_RUNS} times, since its server stopped, and was given up"
            )));
        } else {
            (self.run, self.is_paused, self.message) = (self.run + 1, true, None);
        }
    }

    /// An answer to no open question is ignored.
    pub(crate) fn answer(&mut self, name: &str, answer: &str) {
        if self.questions.remove(name).is_some() {
            self.answers.insert(name.to_owned(), answer.to_owned());
        }
    }

    pub(crate) fn view<'r>(&'r self, id: &'r str) -> impl MethodResult + 'r {
        View { id, record: self }
    }
}

struct View<'r> {
    id: &'r str,
    record: &'r Record,
}

impl MethodResult for View<'_> {
    fn write<'w>(&self, _: Revision, task: &'w mut JsonWriter) -> &'w mut JsonWriter {
        let record = self.record;
        // A short task is seen to end soon, and a long one costs few requests.
        let interval = (now().saturating_sub(record.created) / 10).clamp(100, 5000);
        task.word("taskId", self.id)
            .word("createdAt", &timestamp(record.created))
            .word("lastUpdatedAt", &timestamp(record.updated))
            .member("ttlMs", &record.deadline.saturating_sub(record.created))
            .member("pollIntervalMs", &interval)
            .optional("statusMessage", record.message.as_ref());
        match &record.ending {
            Some(Ending::Completed(result)) => {
                task.word("status", "completed").raw("result", result.get())
            }
            Some(Ending::Failed(error)) => task.word("status", "failed").member("error", error),
            Some(Ending::Cancelled) => task.word("status", "cancelled"),
            None if record.questions.is_empty() => task.word("status", "working"),
            None => task
                .word("status", "input_required")
                .member("inputRequests", &record.questions),
        }
    }
}

pub(super) fn now() -> u64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_millis().try_into().unwrap_or_default()
}

/// Capped, so that no clock or store overflows.
fn millis(time: Duration) -> u64 {
    const TEN_YEARS: u64 = 10 * 365 * 24 * 3600 * 1000;
    time.as_millis().min(TEN_YEARS.into()) as u64
}

fn timestamp(millis: u64) -> String {
    const END_OF_YEAR_9999: u64 = 253_402_300_799_999;
    let time = SystemTime::UNIX_EPOCH + Duration::from_millis(millis.min(END_OF_YEAR_9999));
    humantime::format_rfc3339_millis(time).to_string()
}
