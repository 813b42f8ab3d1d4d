//! Runs one task in this process, and keeps its record up to date.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use serde_json::value::RawValue;
use tokio::sync::watch;
use tokio::time::sleep;
use tracing::Instrument;

use super::{Ending, Record, Tasks, Work};
use crate::base::random_token;
use crate::protocol::{JsonText, writer};
use crate::server::{Context, Fault, Lifetime, TaskLink, TaskProgress, Tool};
use crate::value::Node;

const USUAL_TTL: Duration = Duration::from_secs(3600);

/// A method may report progress in a tight loop.
const BETWEEN_SAVES: Duration = Duration::from_millis(100);

const BETWEEN_TRIES: Duration = Duration::from_millis(500);

/// A task's place among those that run here. While it is held, nobody takes the task over.
pub(super) struct Runner {
    tasks: Arc<Tasks>,
    id: String,
    newest: watch::Receiver<u64>,
}

impl Tasks {
    /// Stores a call as a task, and only then lets its work go on. Gives the task and its id.
    pub(crate) async fn begin(
        self: &Arc<Self>,
        context: &Context,
        tool: &Tool,
        work: Work,
    ) -> Result<(String, Record), Fault> {
        let (server, operation) = (context.server(), &tool.operation);
        let ttl = operation
            .task
            .and_then(|task| task.ttl)
            .unwrap_or(USUAL_TTL);
        let longest = ttl.max(operation.timeout.unwrap_or_default());
        let mut record = Record::new(context.caller().binding(), operation.name(), longest, ttl);
        record.call = tool.may_run_again().then(|| stored_call(context));
        let answers = context.take_answers().into_iter();
        record.answers = answers
            .map(|answer| (answer.key.to_string(), answer.value.to_json()))
            .collect();

        let (id, lifetime) = (random_token().map_err(Fault::internal)?, self.serve(server));
        let runner = self.reserve(&id);
        let runner = runner.ok_or_else(|| Fault::internal("two tasks have the same id"))?;
        self.create(&id, &record, &server.settings().limits).await?;
        runner.spawn(&record, context.link_task(), work, lifetime);
        Ok((id, record))
    }

    /// `None` if the task runs here already.
    pub(super) fn reserve(self: &Arc<Self>, id: &str) -> Option<Runner> {
        let mut running = self.running.lock();
        let Entry::Vacant(place) = running.entry(id.to_owned()) else {
            return None;
        };
        Some(Runner {
            tasks: Arc::clone(self),
            id: id.to_owned(),
            newest: place.insert(watch::Sender::new(0)).subscribe(),
        })
    }
}

/// Headers are left out, so that no credential is ever stored.
fn stored_call(context: &Context) -> String {
    let meta = context.parsed_message().take("params");
    let meta = meta.and_then(|mut params| params.take("_meta"));
    let arguments = context.arguments_text().map_or("{}", |JsonText(text)| text);
    writer::object(|message| {
        message.object("params", |params| {
            params
                .raw("arguments", arguments)
                .member("_meta", &meta.unwrap_or(Node::EMPTY_OBJECT))
        })
    })
}

impl Runner {
    pub(super) fn spawn(
        self,
        record: &Record,
        link: TaskLink,
        work: Work,
        lifetime: Arc<Lifetime>,
    ) {
        deliver_answers(record, &link);
        link.send_modify(|task| task.is_stored = true);
        let (run, revision, time_left) = (record.run, record.revision, record.time_left());
        let (overdue, requests) = (record.overdue(), lifetime.requests.clone());
        let running = async move {
            // A server that is stopping will hear no answer.
            let waits_in_vain = async {
                lifetime.stopping.cancelled().await;
                let _ = link.subscribe().wait_for(TaskProgress::is_asking).await;
            };
            let ending = tokio::select! {
                ending = work => Some(ending),
                () = sleep(time_left) => Some(overdue),
                () = self.follow(run, revision, &link) => return,
                () = waits_in_vain => None,
                () = lifetime.aborted.cancelled() => None,
            };
            self.finish(run, ending, &lifetime).await;
        };
        requests.spawn(running.in_current_span());
    }

    /// Carries progress and questions to the store, and answers from it, until the task is
    /// cancelled or is another replica's.
    async fn follow(&self, run: u32, mut revision: u64, link: &TaskLink) {
        let (mut newest, mut progress) = (self.newest.clone(), link.subscribe());
        let mut is_saved = !progress.borrow().is_asking() && progress.borrow().message.is_none();
        let mut pause = Duration::ZERO;
        loop {
            if is_saved {
                let reported = async {
                    sleep(pause).await;
                    progress.changed().await
                };
                tokio::select! {
                    _ = reported => {}
                    () = async { _ = newest.wait_for(|newest| *newest > revision).await } => {}
                }
            }
            progress.mark_unchanged();
            let saving = self.tasks.update(&self.id, |record| {
                if record.run == run {
                    report(&link.borrow(), record);
                }
            });
            (is_saved, pause) = match saving.await {
                Ok(Some(record)) if record.run == run && !record.has_ended() => {
                    revision = record.revision;
                    deliver_answers(&record, link);
                    (true, BETWEEN_SAVES)
                }
                Ok(_) => return,
                Err(_) => (false, BETWEEN_TRIES),
            };
            if !is_saved {
                sleep(pause).await;
            }
        }
    }

    /// With no ending, the task was interrupted. A result waits for a store that is away.
    async fn finish(&self, run: u32, ending: Option<Ending>, lifetime: &Lifetime) {
        let change = |record: &mut Record| match &ending {
            _ if record.run != run => {}
            Some(ending) => record.end(ending.clone()),
            None => record.interrupt(),
        };
        let mut is_logged = false;
        while let Err(error) = self.tasks.update(&self.id, change).await {
            if !std::mem::replace(&mut is_logged, true) {
                let cause = format!("{error:#}");
                tracing::error!(cause, "the end of a task cannot be stored yet");
            }
            let waiting = lifetime.aborted.unless_cancelled(sleep(BETWEEN_TRIES));
            if waiting.await.is_none() {
                return;
            }
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.tasks.running.lock().remove(&self.id);
    }
}

fn report(progress: &TaskProgress, record: &mut Record) {
    record.message.clone_from(&progress.message);
    for (name, request) in &progress.questions {
        let open = request
            .clone()
            .filter(|_| !record.answers.contains_key(name));
        match open.and_then(|request| RawValue::from_string(request).ok()) {
            Some(request) => record.questions.insert(name.clone(), request),
            None => record.questions.remove(name),
        };
    }
}

fn deliver_answers(record: &Record, link: &TaskLink) {
    link.send_if_modified(|task| {
        let before = task.answers.len();
        for (name, json) in &record.answers {
            // It was within the limit of nesting when it arrived.
            let answer = || {
                Node::parse(json, usize::MAX)
                    .unwrap_or_default()
                    .into_owned()
            };
            task.answers.entry(name.clone()).or_insert_with(answer);
        }
        task.answers.len() > before
    });
}
