//! Plays a scenario's steps on one connection.

mod answers;
mod inbox;
mod judge;
mod observation;
mod observe;
mod output_schema;
mod send;
mod stand_in;
mod tasks;

use std::collections::HashMap;
use std::time::Duration;

use mcp_gen_dsl::diagnostic::Diagnostic;
use mcp_gen_runtime::Revision;
use mcp_gen_runtime::client::low_level::{self, Process};
use mcp_gen_runtime::client::{Client, ClientError, Interest, Subscription, Tool};
use serde_json::{Value, json};

use self::answers::Answers;
use self::inbox::Inbox;
use self::observation::Observation;
use self::send::Running;
use self::stand_in::StandIn;
use crate::Target;
use crate::model::{Action, Scenario, Step, TransportKind};
use crate::pattern::show;
use crate::target::NotStarted;
use crate::variables::Variables;

/// How long `none: true` listens, unless its step has a `timeout`.
const QUIET: Duration = Duration::from_millis(500);

/// Notifications that come with no need to listen for them.
const UNSOLICITED: [&str; 5] = [
    "notifications/progress",
    "notifications/message",
    "notifications/cancelled",
    "notifications/resources/updated",
    "notifications/subscriptions/acknowledged",
];

type Checked<T = ()> = Result<T, Vec<Diagnostic>>;

pub(crate) struct Runner<'a> {
    scenario: &'a Scenario,
    client: Client,
    /// The server, if it was started here but is reached over HTTP.
    process: Option<Process>,
    transport_kind: TransportKind,
    timeout: Duration,
    variables: Variables,
    inbox: Inbox,
    answers: Answers,
    stand_in: StandIn,
    tools: Option<Vec<Tool>>,
    subscriptions: HashMap<String, Subscription>,
    background: Vec<Running<'a>>,
}

impl<'a> Runner<'a> {
    pub(crate) async fn open(
        scenario: &'a Scenario,
        target: &Target,
        revision: Option<Revision>,
        handshake: bool,
        timeout: Duration,
    ) -> Result<Self, NotStarted> {
        let (variables, inbox, answers) =
            (Variables::default(), Inbox::default(), Answers::default());
        let mut settings = low_level::testing(Client::builder()).timeout(timeout);
        settings = inbox.attach(answers.attach(settings, scenario));
        if let Some(revision) = revision {
            settings = settings.revision(revision);
        }
        if let Some(level) = scenario.log_level {
            settings = settings.log_level(level);
        }

        let stand_in = StandIn::start(scenario)
            .await
            .map_err(|error| NotStarted::Failed(format!("cannot stand in for the API: {error}")))?;
        let target = target.clone().args(&stand_in.flags);
        let (mut transport, process) = target.start(timeout).await?;
        for header in scenario
            .headers
            .iter()
            .flat_map(|headers| headers.as_map().unwrap_or_default())
        {
            transport = transport.header(header.name(), variables.text(&header.value));
        }
        #[cfg(feature = "sign-in")]
        if let Some((sign_in, client)) = target.sign_in.clone().filter(|_| handshake) {
            (settings, transport) = (settings.sign_in(sign_in), transport.oauth(client));
        }
        let connected = if handshake {
            settings.connect(transport).await
        } else {
            low_level::connect_bare(
                &settings,
                transport,
                revision.unwrap_or(Revision::V2025_11_25),
            )
            .await
        };
        let client = match connected {
            Ok(client) => client,
            Err(error) => {
                let stderr = stop(process.as_ref()).await.unwrap_or_default();
                let reason = error.to_string() + &crate::target::stderr_section(&stderr);
                // A user who has said no is not asked again for each scenario.
                let hung = matches!(
                    error,
                    ClientError::Timeout { .. } | ClientError::SignIn { .. }
                );
                return Err(if hung {
                    NotStarted::Hung(reason)
                } else {
                    NotStarted::Failed(reason)
                });
            }
        };
        Ok(Self {
            scenario,
            client,
            process,
            transport_kind: target.transport_kind,
            timeout,
            variables,
            inbox,
            answers,
            stand_in,
            tools: None,
            subscriptions: HashMap::new(),
            background: Vec::new(),
        })
    }

    pub(crate) fn revision(&self) -> Revision {
        self.client.revision()
    }

    /// Stops at the first step that fails.
    pub(crate) async fn play(&mut self) -> Checked {
        let _listening = self.listen().await;
        for step in &self.scenario.steps {
            match step.action {
                Action::Subscribe | Action::Unsubscribe => self.subscribe(step).await?,
                Action::Follow => self.follow(step).await?,
                Action::Wait => self.wait(step).await?,
                Action::Cancel | Action::Join => self.end_background(step).await?,
                _ if step.background.is_some() => {
                    let running = self.send(step).await?;
                    self.background.push(running);
                }
                _ => {
                    let running = self.send(step).await?;
                    self.finish(running, None).await?;
                }
            }
        }
        for running in std::mem::take(&mut self.background) {
            self.finish(running, None).await?;
        }
        Ok(())
    }

    /// Ends the connection and the server, and gives the server's stderr.
    pub(crate) async fn close(self) -> String {
        let Self {
            client,
            process,
            subscriptions,
            background,
            ..
        } = self;
        drop((subscriptions, background));
        client.close().await;
        stop(process.as_ref())
            .await
            .unwrap_or_else(|| client.stderr())
    }

    /// Asks for the broadcasts that the scenario will wait for, unless it does that by hand.
    async fn listen(&self) -> Option<Subscription> {
        let subjects = |action| {
            let steps = self
                .scenario
                .steps
                .iter()
                .filter(move |step| step.action == action);
            steps.filter_map(|step| step.subject.text())
        };
        let by_hand = !self.scenario.handshake
            || subjects(Action::Request).any(|method| method == "subscriptions/listen");
        let mut methods = subjects(Action::Wait)
            .filter(|method| !UNSOLICITED.contains(method))
            .peekable();
        if by_hand || methods.peek().is_none() {
            return None;
        }
        // A server may refuse, and still send them with a request's reply.
        self.client
            .listen(methods.fold(Interest::new(), Interest::notification))
            .await
            .ok()
    }

    async fn subscribe(&mut self, step: &Step) -> Checked {
        let uri = self.variables.text(&step.subject);
        let limit = step.timeout.unwrap_or(self.timeout);
        let change = async {
            if step.action == Action::Subscribe {
                let subscription = self.client.subscribe(&uri).await?;
                self.subscriptions.insert(uri, subscription);
                return Ok(());
            }
            let missing =
                || ClientError::Invalid(format!("no earlier step has subscribed to {uri}"));
            self.subscriptions
                .remove(&uri)
                .ok_or_else(missing)?
                .close()
                .await
        };
        let mut seen = Observation::default();
        match tokio::time::timeout(limit, change).await {
            Ok(Ok(())) => seen.reply = Some(json!({"result": {}})),
            Ok(Err(ClientError::Rpc(error))) => seen.reply = Some(json!({"error": error})),
            // Since 2026-07-28 a server declines by leaving the URI out of its acknowledgement.
            Ok(Err(ClientError::Protocol(message))) => {
                seen.reply = Some(json!({"error": {"message": message}}))
            }
            Ok(Err(error)) => seen.failure = Some(error),
            Err(_) => seen.timed_out = Some(limit),
        }
        self.judge(step, &seen)
    }

    async fn wait(&mut self, step: &Step) -> Checked {
        let method = self.variables.text(&step.subject);
        let wanted = step.with.as_ref().map(|with| self.variables.value(with));
        let limit = self.limit(step);
        let arrived = tokio::select! {
            biased;
            params = self.inbox.take(&method, wanted.as_ref()) => Some(params),
            error = self.client.closed() => return Err(judge::broken(step, &error)),
            () = tokio::time::sleep(limit) => None,
        };
        match (arrived, step.expect.none) {
            (None, Some(_)) => Ok(()),
            (Some(params), Some(none)) => Err(judge::unexpected(
                none,
                format!("{method} arrived, with {}", show(&params)),
            )),
            (None, None) => {
                let error = Diagnostic::error(
                    "timeout",
                    format!("no such {method} arrived within {limit:?}"),
                )
                .at(step.subject.span, "");
                Err(vec![
                    self.inbox
                        .unread()
                        .into_iter()
                        .fold(error, |error, unread| {
                            error.note(format!("this arrived: {unread}"))
                        }),
                ])
            }
            (Some(params), None) => {
                self.compare(step.expect.result.as_ref(), "params", &params)?;
                self.save(step, &params)
            }
        }
    }

    async fn end_background(&mut self, step: &Step) -> Checked {
        let position = self
            .background
            .iter()
            .position(|running| running.step.background.as_deref() == step.subject.text());
        let Some(running) = position.map(|position| self.background.remove(position)) else {
            return Ok(());
        };
        self.finish(running, (step.action == Action::Cancel).then_some(step))
            .await
    }

    fn limit(&self, step: &Step) -> Duration {
        let listens_briefly = step.expect.none.is_some() && !self.is_cancelled_later(step);
        step.timeout
            .unwrap_or(if listens_briefly { QUIET } else { self.timeout })
    }

    fn is_cancelled_later(&self, step: &Step) -> bool {
        let cancels = |other: &Step| {
            other.action == Action::Cancel && other.subject.text() == step.background.as_deref()
        };
        self.scenario.steps.iter().any(cancels)
    }

    fn save(&mut self, step: &Step, value: &Value) -> Checked {
        for save in &step.save {
            let Some(part) = crate::variables::follow(value, &save.pointer) else {
                let error = Diagnostic::error(
                    "nothing-to-save",
                    format!(
                        "there is nothing at {} to save as `{}`",
                        save.pointer, save.name
                    ),
                );
                return Err(vec![
                    error
                        .at(save.span, "")
                        .note(format!("got {}", judge::show_whole(value))),
                ]);
            };
            self.variables.save(&save.name, part);
        }
        Ok(())
    }
}

async fn stop(process: Option<&Process>) -> Option<String> {
    let process = process?;
    process.terminate();
    process.exited().await;
    Some(process.stderr())
}
