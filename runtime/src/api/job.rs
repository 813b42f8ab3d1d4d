//! Waits for the job that a request has started: polls it, reports its progress, and gives its result.

use std::time::Duration;

use http::StatusCode;
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep, timeout_at};

use super::description::{Poll, Route, Total};
use super::error::{ApiError, misread};
use super::exchange::{LONGEST_TIMEOUT, Lookup, Upstream, is_transient, retry_after};
use super::job_requests::JobRequests;
use super::outgoing::Outgoing;
use super::reply::Reply;
use crate::base::Error;
use crate::protocol::JsonText;
use crate::server::{Context, Progress};

const USUAL_TIMEOUT: Duration = Duration::from_secs(3600);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Polls in a row, each with its own retries, that may fail before the job is given up.
const MOST_FAILURES: u32 = 5;
const EXCERPT_BYTES: usize = 4000;
const MESSAGE_CHARACTERS: usize = 500;

/// A call of a tool that has `poll`.
pub(super) struct Job<'a> {
    pub(super) context: &'a Context,
    pub(super) lookup: Lookup,
    pub(super) route: &'a Route,
    pub(super) poll: &'a Poll,
    pub(super) request: &'a Outgoing,
    pub(super) arguments: JsonText<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Running,
    Done,
    Failed,
}

impl Job<'_> {
    /// Sends the request, and gives the reply that holds its result.
    pub(super) async fn run(&self) -> Result<Reply, Error> {
        let (context, upstream) = (self.context, self.upstream()?);
        let ttl = context.operation().task.and_then(|task| task.ttl);
        let limit = (context.time_for(ttl.unwrap_or(USUAL_TIMEOUT))).min(LONGEST_TIMEOUT);
        // Just ahead of the call's own timeout, which could not say that the job goes on.
        let deadline = Instant::now() + limit - (limit / 20).min(Duration::from_millis(100));
        let started = upstream.send(context, self.request, self.arguments).await?;
        let requests = JobRequests {
            base: &upstream.base,
            route: self.route,
            poll: self.poll,
            first: self.request,
            arguments: self.arguments,
            started: &started,
        };
        let (mut polled, mut last) = (requests.status(), started.clone());
        let mut stage = match (started.status(), self.status(&started)) {
            (StatusCode::ACCEPTED, _) => Stage::Running,
            // The API has done the work at once.
            (_, None) if polled.is_err() || self.poll.status.is_none() => return Ok(last),
            (_, None) => Stage::Running,
            (_, Some(status)) => self.stage_named(&status).unwrap_or(Stage::Running),
        };
        if stage == Stage::Running {
            let polled = (polled.as_mut()).map_err(|fault| misread(context, &started, fault))?;
            let mut unfinished = CancelOnDrop {
                context: context.clone(),
                lookup: self.lookup,
                api: self.route.api.clone(),
                request: requests.cancel(),
            };
            let waited = timeout_at(deadline, self.wait(&requests, polled, &mut last)).await;
            let ended = waited.map_err(|_| overdue(limit, unfinished.request.is_some(), &last))?;
            unfinished.request = None;
            stage = ended?;
        }
        if stage == Stage::Failed {
            let explanation = last.excerpt(EXCERPT_BYTES);
            return Err(Error::failed(format!("The job failed: {explanation}")));
        }
        match requests.result(polled.as_ref().unwrap_or(self.request), &last) {
            Ok(None) => Ok(last),
            Ok(Some(request)) => Ok(upstream.send(context, &request, self.arguments).await?),
            Err(fault) => Err(misread(context, &last, fault)),
        }
    }

    fn upstream(&self) -> Result<&Upstream, Error> {
        (self.lookup)(self.context, &self.route.api)
    }

    /// Polls until the job ends. `last` is always the latest reply about it.
    async fn wait(
        &self,
        requests: &JobRequests<'_>,
        polled: &mut Outgoing,
        last: &mut Reply,
    ) -> Result<Stage, Error> {
        let upstream = self.upstream()?;
        let (mut back_off, mut asked) = (FIRST_PAUSE, pause_asked_by(last));
        let (mut polls, mut failures, mut reported) = (0_u32, 0, None);
        loop {
            let progress = self.progress(last, polls);
            if reported.as_ref() != Some(&progress) {
                self.context.progress(progress.clone()).await;
                reported = Some(progress);
            }
            let usual = self.poll.every_ms.map_or(back_off, Duration::from_millis);
            sleep(asked.unwrap_or(usual).max(SHORTEST_PAUSE)).await;
            (polls, back_off) = (polls.saturating_add(1), LONGEST_PAUSE.min(back_off * 3 / 2));

            let sending =
                upstream.send_within(upstream.timeout, self.context, polled, self.arguments);
            match sending.await {
                Ok(reply) => {
                    (*last, failures) = (reply, 0);
                    if let ended @ (Stage::Done | Stage::Failed) = self.stage(last) {
                        return Ok(ended);
                    }
                    if let Some(moved) = requests.moved(polled, last) {
                        *polled = moved;
                    }
                    asked = pause_asked_by(last);
                }
                Err(error) if may_pass(&error) && failures + 1 < MOST_FAILURES => {
                    tracing::debug!(%error, "a job's status could not be read");
                    (asked, failures) = (error.reply().and_then(pause_asked_by), failures + 1);
                }
                Err(error) => return Err(given_up(error)),
            }
        }
    }

    fn status(&self, reply: &Reply) -> Option<String> {
        reply.text_at(self.poll.status.as_deref()?)
    }

    fn stage_named(&self, status: &str) -> Option<Stage> {
        let is_in = |statuses: &[String]| statuses.iter().any(|one| one == status);
        let failed = is_in(&self.poll.failed).then_some(Stage::Failed);
        failed.or(is_in(&self.poll.done).then_some(Stage::Done))
    }

    /// What the reply to a poll says.
    fn stage(&self, reply: &Reply) -> Stage {
        let status = self.status(reply);
        if let Some(ended) = status.as_ref().and_then(|status| self.stage_named(status)) {
            return ended;
        }
        match status {
            _ if reply.status() == StatusCode::ACCEPTED => Stage::Running,
            // The result that a 303 leads to may have a status of its own.
            _ if reply.is_see_other() => Stage::Done,
            Some(_) => Stage::Running,
            // Some APIs leave out `done` while it is false.
            None if self.poll.status.is_some() && reply.json_text().is_ok() => Stage::Running,
            None => Stage::Done,
        }
    }

    /// With no `progress`, it counts polls, which shows the client that the call is alive.
    fn progress(&self, reply: &Reply, polls: u32) -> Progress {
        let number = |pointer: &str| reply.text_at(pointer)?.parse::<f64>().ok();
        let done = match &self.poll.progress {
            Some(pointer) => number(pointer).filter(|it| it.is_finite()),
            None => Some(polls.into()),
        };
        let done = done.unwrap_or_default();
        let total = self.poll.total.as_ref().and_then(|total| match total {
            Total::Fixed(total) => Some(*total),
            Total::Pointer(pointer) => number(pointer).filter(|it| it.is_finite()),
        });
        let message = (self.poll.message.as_deref()).and_then(|pointer| reply.text_at(pointer));
        let message = message.or_else(|| self.status(reply).filter(|it| it != "false"));
        let message = message.as_deref().unwrap_or("The job is running");
        let message: String = message.chars().take(MESSAGE_CHARACTERS).collect();
        let progress = Progress::new(done).with_message(message);
        total.into_iter().fold(progress, Progress::with_total)
    }
}

fn pause_asked_by(reply: &Reply) -> Option<Duration> {
    reply.header("retry-after").and_then(retry_after)
}

fn may_pass(error: &ApiError) -> bool {
    error.status().is_none_or(is_transient)
}

/// A 303 that was not followed says that the job has ended, and where its result is.
fn given_up(error: ApiError) -> Error {
    let see_other = (error.reply()).filter(|reply| reply.status() == StatusCode::SEE_OTHER);
    match see_other.and_then(|reply| reply.header("location")) {
        Some(url) => Error::failed(format!(
            "The job has ended, so do not start it again. Its result is at {url}, which this server \
             does not fetch, since that is not the API's origin."
        )),
        None => error.into(),
    }
}

fn overdue(limit: Duration, is_cancelled: bool, last: &Reply) -> Error {
    let fate = match is_cancelled {
        true => "The API is being asked to stop it",
        false => "It may still be running, so check before you start it again",
    };
    let mut message = format!("The job did not end within {limit:?}. {fate}.");
    if !last.is_empty() {
        message += &format!(" The API last said: {}", last.excerpt(EXCERPT_BYTES));
    }
    Error::failed(message)
}

/// A call that is cancelled is simply dropped, so this is the one place to stop its job.
struct CancelOnDrop {
    context: Context,
    lookup: Lookup,
    api: String,
    request: Option<Outgoing>,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        let Some((request, runtime)) = self.request.take().zip(Handle::try_current().ok()) else {
            return;
        };
        let (context, lookup) = (self.context.clone(), self.lookup);
        let api = std::mem::take(&mut self.api);
        runtime.spawn(async move {
            let Ok(upstream) = lookup(&context, &api) else {
                return;
            };
            let sending =
                upstream.send_within(upstream.timeout, &context, &request, JsonText("{}"));
            if let Err(error) = sending.await {
                tracing::warn!(%error, "a job could not be cancelled");
            }
        });
    }
}
