//! The replies that steps hold ready for the server's requests for input.

use std::future::ready;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mcp_gen_dsl::source::Span;
use mcp_gen_runtime::RpcError;
use mcp_gen_runtime::client::ClientBuilder;
use serde_json::{Value, json};

use crate::model::{Scenario, Step};
use crate::pattern::show;
use crate::variables::Variables;

/// The key of an answer that is meant for a link. Its text must be in the URL, and is not sent.
const LINK: &str = "url";

#[derive(Clone, Default)]
pub(super) struct Answers(Arc<Mutex<Vec<Answer>>>);

struct Answer {
    /// The step that gave it.
    step: Span,
    span: Span,
    value: Value,
}

/// The capability that an answer belongs to, by a key that only its kind of result has.
fn kind(has: impl Fn(&str) -> bool) -> &'static str {
    if has("roots") {
        "roots"
    } else if has("role") || has("model") {
        "sampling"
    } else {
        "elicitation"
    }
}

fn implied_capabilities(scenario: &Scenario) -> Value {
    let answers = || scenario.steps.iter().flat_map(|step| &step.answers);
    let kinds = answers().map(|answer| (kind(|key| answer.get(key).is_some()), json!({})));
    let mut capabilities: Value = kinds.collect();
    if answers().any(|answer| answer.get(LINK).is_some()) {
        capabilities["elicitation"] = json!({"form": {}, "url": {}});
    }
    capabilities
}

impl Answers {
    /// Unless the scenario says otherwise, the client declares what the scenario has answers for.
    pub(super) fn attach(&self, settings: ClientBuilder, scenario: &Scenario) -> ClientBuilder {
        let handler = |kind: &'static str| {
            let answers = self.clone();
            move |question| ready(answers.take(kind, &question))
        };
        settings
            .capabilities(
                scenario
                    .capabilities
                    .clone()
                    .unwrap_or_else(|| implied_capabilities(scenario)),
            )
            .on_elicitation(handler("elicitation"))
            .on_sampling(handler("sampling"))
            .on_roots(handler("roots"))
    }

    pub(super) fn offer(&self, step: &Step, variables: &Variables) {
        let answers = step.answers.iter().map(|answer| Answer {
            step: step.subject.span,
            span: answer.span,
            value: variables.value(answer),
        });
        self.lock().extend(answers);
    }

    /// Takes back a step's answers that nothing asked for, and gives the place of the first.
    pub(super) fn withdraw(&self, step: &Step) -> Option<Span> {
        let mut answers = self.lock();
        let unused: Vec<_> = answers
            .extract_if(.., |answer| answer.step == step.subject.span)
            .collect();
        unused.first().map(|answer| answer.span)
    }

    /// Questions of one round have no order, so an answer whose fields fit the form goes first.
    fn take(&self, wanted: &str, question: &Value) -> Result<Value, RpcError> {
        let mut answers = self.lock();
        let is_of_kind = |answer: &Answer| {
            let url = question["url"].as_str();
            let has_part = |part: &str| url.is_some_and(|url| url.contains(part));
            let link = answer.value.get(LINK);
            kind(|key| answer.value.get(key).is_some()) == wanted
                && link.is_none_or(|part| part.as_str().is_some_and(has_part))
        };
        let fits_form = |answer: &Answer| {
            let mut fields = answer.value["content"].as_object().into_iter().flatten();
            fields.all(|(name, _)| {
                question["requestedSchema"]["properties"]
                    .get(name)
                    .is_some()
            })
        };
        let fits = |answer: &Answer| match question["url"].is_string() {
            true => answer.value.get(LINK).is_some(),
            false => fits_form(answer),
        };
        let best = answers
            .iter()
            .position(|answer| is_of_kind(answer) && fits(answer));
        match best.or_else(|| answers.iter().position(is_of_kind)) {
            Some(position) => {
                let mut answer = answers.remove(position).value;
                if let Some(members) = answer.as_object_mut() {
                    members.remove(LINK);
                }
                Ok(answer)
            }
            None => Err(RpcError::new(
                RpcError::INTERNAL_ERROR,
                format!(
                    "the step's `answers` has none for this {wanted}: {}",
                    show(question)
                ),
            )),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Answer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
