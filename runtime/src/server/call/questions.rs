//! The two ways in which a question reaches a client: as a request, or as an input-required result.

use std::time::{Duration, SystemTime};

use futures_util::FutureExt;
use futures_util::future::Either;
use serde_json::{Map, json};

use super::Context;
use crate::base::Error;
use crate::protocol::{Feature, InputMethod, InputRequest, InputRequiredResult, RpcError, writer};
use crate::server::fault::Fault;
use crate::value::{Member, Node, Number};

/// What a client is asked for.
#[derive(Clone, Copy)]
pub(crate) enum Question {
    Form,
    #[cfg(feature = "links")]
    Url,
    Sampling,
    Roots,
}

impl Question {
    fn method(self) -> InputMethod {
        match self {
            Self::Form => InputMethod::Elicitation,
            #[cfg(feature = "links")]
            Self::Url => InputMethod::Elicitation,
            Self::Sampling => InputMethod::Sampling,
            Self::Roots => InputMethod::Roots,
        }
    }

    /// The name of its method.
    fn as_str(self) -> &'static str {
        self.method().as_str()
    }

    fn capability(self) -> &'static str {
        self.method().capability()
    }

    /// What a client must declare inside that capability.
    fn mode(self) -> Option<&'static str> {
        match self {
            #[cfg(feature = "links")]
            Self::Url => Some("url"),
            _ => None,
        }
    }
}

/// The questions and answers of one run of a method, in a revision with input-required results.
#[derive(Default)]
pub(crate) struct Answers {
    /// From earlier rounds, signed; they are all carried on.
    settled: Vec<Member<'static>>,
    /// From this retry. One is settled when the method asks for it, and else ignored.
    offered: Vec<Member<'static>>,
    open: Vec<InputRequest>,
    undeclared: Vec<Question>,
}

impl Context {
    /// Registers the question at once, so that several can share a round.
    pub(super) fn ask(
        &self,
        name: &str,
        kind: Question,
        params: String,
    ) -> impl Future<Output = Result<Node<'static>, Error>> + Send + use<> {
        let is_declared = match kind {
            Question::Form => {
                self.revision().has(Feature::Elicitation) && self.client().can_elicit()
            }
            #[cfg(feature = "links")]
            Question::Url => {
                self.revision().has(Feature::UrlElicitation) && self.client().can_elicit_url()
            }
            Question::Sampling => self.client().can_sample(),
            Question::Roots => self.client().can_list_roots(),
        };
        let capability = kind.capability();
        let undeclared = || {
            let mode = kind.mode().map_or(String::new(), |mode| format!(".{mode}"));
            format!("the client did not declare the {capability}{mode} capability")
        };
        if !self.revision().has(Feature::InputRequired) {
            return match is_declared {
                true => Either::Left(Either::Left(self.clone().request(kind, params))),
                false => Either::Right(std::future::ready(Err(undeclared().into()))),
            };
        }
        if is_declared && let Some(question) = self.ask_in_task(name, kind.as_str(), &params) {
            return Either::Left(Either::Right(question.answer().map(Ok)));
        }
        let mut state = self.0.state.lock();
        let answers = state.answers.get_or_insert_default();
        Either::Right(std::future::ready(match answers.take(name) {
            Some(answer) => Ok(answer),
            None if is_declared => {
                if answers.open.iter().all(|open| open.name != name) {
                    let (name, method) = (name.to_owned(), kind.as_str());
                    answers.open.push(InputRequest {
                        name,
                        method,
                        params,
                    });
                }
                Err(format!("the client has yet to answer {name:?}").into())
            }
            None => {
                answers.undeclared.push(kind);
                Err(undeclared().into())
            }
        }))
    }

    async fn request(self, kind: Question, params: String) -> Result<Node<'static>, Error> {
        let origin = &self.0.origin;
        let session = origin.session.as_ref().ok_or("there is no client to ask")?;
        let outlet = origin.stream().or(session.open_stream());
        let outlet = outlet.ok_or("the client accepts no event stream, so it cannot be asked")?;
        if self.0.state.lock().finished {
            return Err("the request is over, so its client cannot be asked".into());
        }
        let mut question = session.question(outlet);
        outlet.push(writer::message(|request| {
            request
                .member("id", &question.id)
                .member("method", kind.as_str())
                .raw("params", &params)
        }));

        let limit = self.server().settings().limits.input_timeout;
        tokio::select! {
            biased;
            answer = question.answer() => answer,
            () = self.cancelled() => Err("the request was cancelled".into()),
            () = origin.lifetime.stopping.cancelled() => Err("the connection closed before the client answered".into()),
            () = tokio::time::sleep(limit) => Err(format!("the client did not answer in {limit:?}").into()),
        }
    }

    /// Takes in a retry's `requestState` and `inputResponses`.
    pub(crate) fn receive_answers(&self, params: &mut Node<'_>) -> Result<(), Fault> {
        let offered = match params.take("inputResponses") {
            None | Some(Node::Null) => Vec::new(),
            Some(responses) => match responses.into_owned() {
                Node::Object(members) => members,
                _ => return Err(Fault::invalid_params("inputResponses must be an object")),
            },
        };
        let settled = match params.given("requestState") {
            Some(state) => self.open_state(state).ok_or_else(|| {
                Fault::invalid_params(
                    "requestState has expired, was altered, or belongs to another request; \
                     send the request again without it",
                )
            })?,
            None if offered.is_empty() => return Ok(()),
            None => Vec::new(),
        };
        self.0.state.lock().answers = Some(Box::new(Answers {
            settled,
            offered,
            ..Answers::default()
        }));
        Ok(())
    }

    /// The answers that the method has had so far, for a task that goes on from here.
    pub(crate) fn take_answers(&self) -> Vec<Member<'static>> {
        let answers = self.0.state.lock().answers.take();
        answers.map(|answers| answers.settled).unwrap_or_default()
    }

    /// Why a method failed, if it was for want of input.
    pub(crate) fn unanswered(&self) -> Option<Fault> {
        let Answers {
            settled,
            open,
            undeclared,
            ..
        } = *self.0.state.lock().answers.take()?;
        if !undeclared.is_empty() {
            let mut required = Map::new();
            for kind in undeclared {
                let modes = required.entry(kind.capability()).or_insert(json!({}));
                if let Some(mode) = kind.mode() {
                    modes[mode] = json!({});
                }
            }
            let names = Vec::from_iter(required.keys().cloned()).join(", ");
            let message =
                format!("This request needs client capabilities that were not declared: {names}");
            let error = RpcError::new(RpcError::MISSING_CAPABILITY, message);
            return Some(Fault::bad_request(
                error.with_data(json!({"requiredCapabilities": required})),
            ));
        }
        (!open.is_empty()).then(|| {
            let state = self.seal_state(settled);
            Fault::InputRequired(InputRequiredResult {
                requests: open,
                state,
            })
        })
    }

    fn seal_state(&self, answers: Vec<Member<'static>>) -> String {
        let expiry = now().saturating_add(self.server().settings().limits.input_timeout);
        let expiry = Number::Unsigned(expiry.as_millis().try_into().unwrap_or(u64::MAX));
        let payload = Node::Array(vec![Node::Number(expiry), Node::Object(answers)]).to_json();
        let binding = ["input", &self.caller().binding(), &self.request_identity()];
        self.server().signer().seal(&binding, &payload)
    }

    fn open_state(&self, state: &Node<'_>) -> Option<Vec<Member<'static>>> {
        let binding = ["input", &self.caller().binding(), &self.request_identity()];
        let payload = self.server().signer().open(&binding, state.as_str()?)?;
        let payload = Node::parse(&payload, self.server().settings().limits.nesting)
            .ok()?
            .into_owned();
        match payload.items() {
            [Node::Number(expiry), answers]
                if expiry.as_integer()? > now().as_millis().try_into().ok()? =>
            {
                Some(answers.members().to_vec())
            }
            _ => None,
        }
    }

    /// What a retry must repeat, however its client orders keys or spells numbers.
    fn request_identity(&self) -> String {
        let mut message = self.parsed_message();
        let mut params = message.take("params").unwrap_or_default();
        let arguments = params
            .take("arguments")
            .filter(|arguments| !arguments.is_null());
        let parts = [
            message.take("method"),
            params.take("name"),
            params.take("uri"),
            arguments.or(Some(Node::EMPTY_OBJECT)),
        ];
        Node::Array(parts.into_iter().map(Option::unwrap_or_default).collect()).fingerprint()
    }
}

impl Answers {
    fn take(&mut self, name: &str) -> Option<Node<'static>> {
        let is_it = |member: &Member<'_>| member.key == name;
        if !self.settled.iter().any(is_it) {
            let index = self.offered.iter().position(is_it)?;
            self.settled.push(self.offered.swap_remove(index));
        }
        self.settled
            .iter()
            .find(|member| is_it(member))
            .map(|member| member.value.clone())
    }
}

pub(super) fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
