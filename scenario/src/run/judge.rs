//! Compares what came back with what a step expects.

use http::HeaderMap;
use mcp_gen_dsl::diagnostic::Diagnostic;
use mcp_gen_dsl::source::Span;
use mcp_gen_dsl::yaml::Node;
use mcp_gen_runtime::RpcError;
use mcp_gen_runtime::client::ClientError;
use serde_json::{Value, json};

use super::observation::Observation;
use super::{Checked, Runner};
use crate::model::{Action, Step, TaskUse, TransportKind};
use crate::pattern::{Pattern, shorten, show};

/// How many mismatches of one value are reported.
const MOST_MISMATCHES: usize = 10;

/// How much of a whole value a failure shows, in characters.
const WHOLE_SHOWN: usize = 1500;

/// Whether a step is incomplete without a reply.
pub(super) fn needs_reply(step: &Step) -> bool {
    let expect = &step.expect;
    let by_default = match step.action {
        Action::Notify => false,
        Action::Raw => expect.of_http().is_none(),
        _ => true,
    };
    expect.wants_reply() || (by_default && expect.none.is_none())
}

/// Whether the `resultType` is neither a standard one nor one that the step expects.
fn has_unknown_type(step: &Step, result: &Value) -> bool {
    let (kind, expected) = (&result["resultType"], step.expect.result.as_ref());
    let is_known = kind.is_null() || kind == "complete" || kind == "input_required";
    let is_known = is_known || step.task == Some(TaskUse::Handle);
    !is_known && !expected.is_some_and(|pattern| pattern.mentions("resultType"))
}

impl Runner<'_> {
    pub(super) fn judge(&mut self, step: &Step, seen: &Observation) -> Checked {
        let expect = &step.expect;
        let refusal_is_expected =
            expect.status.is_some() && seen.http.as_ref().is_some_and(|(status, _)| *status >= 400);
        match &seen.failure {
            Some(ClientError::Http { .. }) if expect.status.is_some() && !expect.wants_reply() => {}
            Some(error) => return Err(broken(step, error)),
            None => {}
        }
        let may_go_unanswered =
            !needs_reply(step) || refusal_is_expected || (seen.cancelled && !expect.wants_reply());
        let overdue = seen.timed_out.is_some() && expect.none.is_none();
        if seen.reply.is_none() && (overdue || !may_go_unanswered) {
            return Err(unanswered(step, seen));
        }
        self.judge_http(step, seen)?;
        if let Some(reply) = &seen.reply {
            self.judge_reply(step, reply, refusal_is_expected)?;
        }
        if let Some(pattern) = &expect.notifications {
            self.compare(Some(pattern), "notifications", &json!(seen.notifications))?;
            self.inbox.mark_read(&seen.notifications);
        }
        match &seen.reply {
            None if seen.cancelled => Ok(()),
            reply => self.save(step, reply.as_ref().map_or(&Value::Null, payload)),
        }
    }

    fn judge_http(&self, step: &Step, seen: &Observation) -> Checked {
        let expect = &step.expect;
        let Some(pattern) = expect.of_http() else {
            return Ok(());
        };
        let checks_more =
            expect.wants_reply() || expect.none.is_some() || expect.notifications.is_some();
        match &seen.http {
            Some((status, headers)) => {
                let reply = seen
                    .reply
                    .as_ref()
                    .map(show)
                    .or_else(|| seen.failure.as_ref().map(ToString::to_string));
                let add_reply = |failure: Diagnostic| {
                    reply.iter().fold(failure, |failure, reply| {
                        failure.note(format!("with it came: {reply}"))
                    })
                };
                self.compare(expect.status.as_ref(), "status", &json!(status))
                    .map_err(|failures| failures.into_iter().map(add_reply).collect::<Vec<_>>())?;
                self.compare(
                    expect.headers.as_ref(),
                    "headers",
                    &headers_as_json(headers),
                )
            }
            None if self.transport_kind == TransportKind::Stdio && checks_more => Ok(()),
            None if self.transport_kind == TransportKind::Stdio => {
                let error = Diagnostic::error(
                    "not-http",
                    "this step expects only what stdio does not have",
                )
                .at(pattern.span, "");
                Err(vec![error.help("give the scenario `transports: [http]`")])
            }
            None => Err(unexpected(pattern.span, "no HTTP response came".into())),
        }
    }

    fn judge_reply(&self, step: &Step, reply: &Value, refusal_is_expected: bool) -> Checked {
        let (expect, value) = (&step.expect, payload(reply));
        let is_error = reply.get("error").is_some_and(|error| !error.is_null());
        if let Some(none) = expect.none {
            return Err(unexpected(
                none,
                format!("a reply arrived: {}", show(reply)),
            ));
        }
        if let Some(path) = &expect.invalid {
            self.judge_refusal(step, path, value, is_error)?;
            if expect.error.is_none() {
                return Ok(());
            }
        }
        let place = expect
            .result
            .as_ref()
            .map_or(step.subject.span, |pattern| pattern.span);
        match (&expect.error, is_error) {
            (Some(pattern), true) => self.compare(Some(pattern), "error", value),
            (Some(pattern), false) => Err(unexpected(
                pattern.span,
                format!("expected an error, got the result {}", show_whole(value)),
            )),
            (None, true) if refusal_is_expected && expect.result.is_none() => Ok(()),
            (None, true) => Err(unexpected(
                place,
                format!("the server answered with the error {}", show_whole(value)),
            )),
            (None, false)
                if value["isError"] == true
                    && !expect
                        .result
                        .as_ref()
                        .is_some_and(|pattern| pattern.mentions("isError")) =>
            {
                let error = Diagnostic::error(
                    "unexpected",
                    format!("the tool failed: {}", show_whole(&value["content"])),
                )
                .at(place, "");
                Err(vec![
                    error.help("if it should, expect `result: {isError: true}`"),
                ])
            }
            (None, false) if has_unknown_type(step, value) => Err(unexpected(
                place,
                format!(
                    "the result has the unknown resultType {}",
                    value["resultType"]
                ),
            )),
            (None, false) => self.compare(expect.result.as_ref(), "result", value),
        }
    }

    /// A server may refuse arguments by an error that lists violations, or by a result for a model to read.
    fn judge_refusal(&self, step: &Step, path: &Node, value: &Value, is_error: bool) -> Checked {
        let pointer = self.variables.text(path);
        let last = pointer
            .rsplit('/')
            .find(|token| token.parse::<usize>().is_err())
            .unwrap_or_default();
        let name = last.replace("~1", "/").replace("~0", "~");
        let is_sent = step
            .with
            .as_ref()
            .is_some_and(|with| self.variables.value(with).pointer(&pointer).is_some());
        let refused = match value["data"]["violations"].as_array() {
            _ if !is_error => {
                let text = value["content"][0]["text"].as_str().unwrap_or_default();
                // The name could be in any message by chance, so it must have been sent, or be called missing.
                let is_argument = is_sent
                    || ["required", "missing"]
                        .iter()
                        .any(|word| has_token(&text.to_lowercase(), word));
                value["isError"] == true
                    && (has_pointer(text, &pointer) || (is_argument && has_token(text, &name)))
            }
            _ if value["code"] != RpcError::INVALID_PARAMS => false,
            Some(violations) => violations
                .iter()
                .any(|violation| is_at(&violation["path"], &pointer)),
            None => value["message"]
                .as_str()
                .is_some_and(|text| has_pointer(text, &pointer) || has_token(text, &name)),
        };
        if refused {
            return Ok(());
        }
        Err(unexpected(
            path.span,
            format!(
                "expected the argument at {pointer:?} to be refused, got {}",
                show_whole(value)
            ),
        ))
    }

    pub(super) fn compare(&self, pattern: Option<&Pattern>, name: &str, actual: &Value) -> Checked {
        let mismatches = pattern
            .into_iter()
            .flat_map(|pattern| pattern.mismatches(Some(actual), name, &self.variables));
        let failures = mismatches.take(MOST_MISMATCHES).map(|mismatch| {
            let label = format!("expected {}, got {}", mismatch.expected, mismatch.actual);
            Diagnostic::error("mismatch", format!("{} does not match", mismatch.path))
                .at(mismatch.span, label)
        });
        let mut failures: Vec<_> = failures.collect();
        let Some(last) = failures.last_mut() else {
            return Ok(());
        };
        if actual.is_object() || actual.is_array() {
            last.notes.push(format!("{name}: {}", show_whole(actual)));
        }
        Err(failures)
    }
}

/// A reply's error or result; the reply to a batch is taken whole.
fn payload(reply: &Value) -> &Value {
    reply
        .get("error")
        .filter(|error| !error.is_null())
        .or(reply.get("result"))
        .unwrap_or(reply)
}

/// Whether `token` is in `text`, other than as part of a longer name or pointer.
fn has_token(text: &str, token: &str) -> bool {
    let continues = |letter: char| letter.is_alphanumeric() || "_-/".contains(letter);
    !token.is_empty()
        && text.match_indices(token).any(|(start, _)| {
            !text[..start].ends_with(continues)
                && !text[start + token.len()..].starts_with(continues)
        })
}

fn has_pointer(text: &str, pointer: &str) -> bool {
    let is_masked =
        |word: &str| word.starts_with('/') && word.contains('*') && is_at(&word.into(), pointer);
    has_token(text, pointer) || text.split_whitespace().any(is_masked)
}

/// A server hides the keys of a sensitive map behind `*`.
fn is_at(reported: &Value, pointer: &str) -> bool {
    let (reported, wanted) = (
        reported.as_str().unwrap_or("?").split('/'),
        pointer.split('/'),
    );
    reported.clone().count() == wanted.clone().count()
        && reported
            .zip(wanted)
            .all(|(reported, wanted)| reported == wanted || reported == "*")
}

pub(super) fn headers_as_json(headers: &HeaderMap) -> Value {
    let joined = |name| {
        let values = headers
            .get_all(name)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()));
        values.collect::<Vec<_>>().join(", ")
    };
    headers
        .keys()
        .map(|name| (name.as_str(), joined(name)))
        .collect()
}

fn unanswered(step: &Step, seen: &Observation) -> Vec<Diagnostic> {
    let error = match seen.timed_out {
        Some(limit) => Diagnostic::error("timeout", format!("no reply within {limit:?}")),
        None => Diagnostic::error("unexpected", "no reply came"),
    };
    vec![
        error
            .at(step.subject.span, "")
            .help("if none should, expect `none: true`"),
    ]
}

/// Shows only the error's first line: the report ends with the server's stderr anyway.
pub(super) fn broken(step: &Step, error: &ClientError) -> Vec<Diagnostic> {
    let text = error.to_string();
    vec![
        Diagnostic::error("step-failed", text.lines().next().unwrap_or_default())
            .at(step.subject.span, ""),
    ]
}

pub(super) fn unused_answer(span: Span) -> Vec<Diagnostic> {
    let error = Diagnostic::error("unused-answer", "the server never asked for this answer");
    vec![error.at(span, "")]
}

pub(super) fn unexpected(span: Span, message: String) -> Vec<Diagnostic> {
    vec![Diagnostic::error("unexpected", message).at(span, "")]
}

pub(super) fn show_whole(value: &Value) -> String {
    shorten(value.to_string(), WHOLE_SHOWN)
}
