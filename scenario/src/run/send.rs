//! The steps that send a message.

use mcp_gen_runtime::client::ClientError;
use mcp_gen_runtime::client::low_level::{self, HeaderChanges, Request};
use serde_json::{Map, Value};
use std::time::Duration;
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

use super::observation::Observation;
use super::observe::Recorder;
use super::tasks::Follower;
use super::{Checked, QUIET, Runner, judge};
use crate::model::{Action, Step, TransportKind};
use crate::pattern::show;

/// A step whose message is on its way.
pub(super) struct Running<'a> {
    pub(super) step: &'a Step,
    /// The tool that it calls, if it does.
    tool: Option<String>,
    headers: HeaderChanges,
    /// Cancels the request. The value is how long to go on listening afterwards.
    cancel: oneshot::Sender<Duration>,
    task: AbortOnDropHandle<Observation>,
}

impl<'a> Runner<'a> {
    pub(super) async fn send(&mut self, step: &'a Step) -> Checked<Running<'a>> {
        self.start(step)
            .await
            .map_err(|error| judge::broken(step, &error))
    }

    /// Waits for a step to end, after cancelling it if `cancel` is given, and checks what came back.
    pub(super) async fn finish(&mut self, running: Running<'a>, cancel: Option<&Step>) -> Checked {
        let Running {
            step,
            tool,
            headers,
            cancel: signal,
            task,
        } = running;
        if let Some(cancel) = cancel {
            let listens = cancel.expect.none.or(step.expect.none).is_some();
            signal
                .send(if listens {
                    cancel.timeout.unwrap_or(QUIET)
                } else {
                    Duration::ZERO
                })
                .ok();
        }
        let seen = task
            .await
            .map_err(|error| judge::broken(step, &ClientError::Invalid(error.to_string())))?;
        if let Some((none, reply)) = cancel
            .and_then(|cancel| cancel.expect.none)
            .zip(seen.reply.as_ref())
        {
            return Err(judge::unexpected(
                none,
                format!("the cancelled request was answered: {}", show(reply)),
            ));
        }
        let unused = self.answers.withdraw(step);
        // A wrong request explains a wrong result, but an early failure explains a missing request.
        let judged = self.judge(step, &seen);
        self.judge_requests(step, cancel.is_some() || judged.is_err())?;
        judged?;
        if let Some((tool, result)) =
            tool.zip(seen.reply.as_ref().and_then(|reply| reply.get("result")))
            && !low_level::is_task(result)
        {
            self.check_output(step, &tool, result, &headers).await?;
        }
        match unused.filter(|_| cancel.is_none()) {
            Some(span) => Err(judge::unused_answer(span)),
            None => Ok(()),
        }
    }

    /// A `follow` step.
    pub(super) async fn follow(&mut self, step: &Step) -> Checked {
        let id = self.variables.text(&step.subject);
        let headers = (self.headers(step)).map_err(|error| judge::broken(step, &error))?;
        self.answers.offer(step, &self.variables);
        let (mut seen, limit) = (Observation::default(), self.limit(step));
        let following = low_level::follow_task(&self.client, &id, &headers);
        match tokio::time::timeout(limit, following).await {
            Ok(outcome) => seen.record(outcome),
            Err(_) => seen.timed_out = Some(limit),
        }
        let unused = self.answers.withdraw(step);
        self.judge(step, &seen)?;
        unused.map_or(Ok(()), |span| Err(judge::unused_answer(span)))
    }

    async fn start(&mut self, step: &'a Step) -> Result<Running<'a>, ClientError> {
        let subject = self.variables.text(&step.subject);
        let headers = self.headers(step)?;
        let mut request = self.request(step, &subject, &headers)?;
        let is_about_task =
            request.method.starts_with("tasks/") && self.scenario.capabilities.is_none();
        if step.task.is_some() || is_about_task {
            low_level::declare_tasks(&self.client, &mut request);
        }
        let tool = request
            .params
            .get("name")
            .and_then(Value::as_str)
            .filter(|_| request.method == "tools/call")
            .map(str::to_owned);
        if tool.is_some() && self.tools.is_none() && low_level::mirrors_arguments(&self.client) {
            // If listing fails, the call itself will say what is wrong.
            self.list_tools(&headers).await.ok();
        }
        self.answers.offer(step, &self.variables);
        (self.stand_in.expect(step, &self.variables)).map_err(|error| {
            ClientError::Invalid(format!("the `reply` cannot be sent: {error}"))
        })?;
        let sent = match step.action {
            Action::Raw => low_level::raw(&self.client, subject, &headers)?,
            Action::Notify => low_level::notify(&self.client, &request)?,
            _ => low_level::request(&self.client, &request)?,
        };

        let answers_questions = matches!(step.action, Action::Call | Action::Read | Action::Prompt)
            || !step.answers.is_empty();
        let recorder = Recorder {
            client: self.client.clone(),
            retry: answers_questions.then_some(request),
            follower: (step.action == Action::Call).then(|| Follower::new(step, &headers)),
            limit: self.limit(step),
            until_sent: step.expect.none.is_none() && !judge::needs_reply(step),
            over_http: self.transport_kind != TransportKind::Stdio,
        };
        let (cancel, cancelled) = oneshot::channel();
        let task = AbortOnDropHandle::new(tokio::spawn(recorder.observe(sent, cancelled)));
        Ok(Running {
            step,
            tool,
            headers,
            cancel,
            task,
        })
    }

    fn request(
        &self,
        step: &Step,
        subject: &str,
        headers: &HeaderChanges,
    ) -> Result<Request, ClientError> {
        let with = match step.with.as_ref().map(|with| self.variables.value(with)) {
            None => Map::new(),
            Some(Value::Object(with)) => with,
            Some(other) => {
                return Err(ClientError::Invalid(format!(
                    "`with` must be a map, not {}",
                    show(&other)
                )));
            }
        };
        let named = |arguments| {
            Map::from_iter([
                ("name".into(), subject.into()),
                ("arguments".into(), Value::Object(arguments)),
            ])
        };
        let (method, params) = match step.action {
            Action::Call => ("tools/call", named(with)),
            Action::Prompt => ("prompts/get", named(low_level::prompt_arguments(with))),
            Action::Read => (
                "resources/read",
                with.into_iter()
                    .chain([("uri".into(), subject.into())])
                    .collect(),
            ),
            _ => (subject, with),
        };
        let progress =
            step.progress && matches!(method, "tools/call" | "prompts/get" | "resources/read");
        Ok(Request {
            method: method.to_owned(),
            params,
            progress,
            headers: headers.clone(),
        })
    }

    fn headers(&self, step: &Step) -> Result<HeaderChanges, ClientError> {
        let entries = step
            .headers
            .iter()
            .flat_map(|headers| headers.as_map().unwrap_or_default());
        let texts: Vec<_> = entries
            .map(|entry| {
                (
                    entry.name(),
                    (!entry.value.is_null()).then(|| self.variables.text(&entry.value)),
                )
            })
            .collect();
        low_level::header_changes(texts.iter().map(|(name, value)| (*name, value.as_deref())))
    }
}
