//! Steps and their expectations.

use std::time::Duration;

use mcp_gen_dsl::diagnostic::{Code, Diagnostic};
use mcp_gen_dsl::suggest::one_of;
use mcp_gen_dsl::yaml::{Entry, Node};

use super::Reader;
use crate::model::{Action, Expect, Save, Step, TaskUse};
use crate::pattern::Pattern;
use crate::variables::is_variable;

/// Keys of a result, which are easily written one level too high.
const RESULT_KEYS: [&str; 5] = [
    "isError",
    "content",
    "structuredContent",
    "contents",
    "messages",
];

pub(crate) const STEP_KEYS: [&str; 10] = [
    "with",
    "expect",
    "save",
    "headers",
    "timeout",
    "answers",
    "background",
    "progress",
    "api",
    "task",
];
pub(crate) const EXPECT_KEYS: [&str; 8] = [
    "result",
    "error",
    "invalid",
    "params",
    "notifications",
    "status",
    "headers",
    "none",
];

/// The keys that mean something beside an action, and inside its `expect`.
fn keys_of(action: Action) -> (&'static [&'static str], &'static [&'static str]) {
    const REPLY: &[&str] = &[
        "result",
        "error",
        "invalid",
        "notifications",
        "status",
        "headers",
        "none",
    ];
    match action {
        Action::Call => (&STEP_KEYS, REPLY),
        // All but `task`.
        Action::Read | Action::Prompt | Action::Request => {
            (&STEP_KEYS[..STEP_KEYS.len() - 1], REPLY)
        }
        Action::Follow => (
            &["expect", "save", "headers", "timeout", "answers"],
            &["result", "error"],
        ),
        Action::Notify => (
            &["with", "expect", "headers", "timeout"],
            &["error", "status", "headers", "none"],
        ),
        Action::Raw => (&["expect", "save", "headers", "timeout"], REPLY),
        Action::Subscribe | Action::Unsubscribe => (&["expect", "timeout"], &["result", "error"]),
        Action::Wait => (
            &["with", "expect", "save", "timeout"],
            &["params", "result", "none"],
        ),
        Action::Cancel => (&["expect", "timeout"], &["none"]),
        Action::Join => (&[], &[]),
    }
}

impl Reader<'_> {
    pub(super) fn step(&mut self, node: &Node) -> Option<Step> {
        let entries = self.map(node);
        let known: Vec<_> = Action::ALL
            .iter()
            .map(|(name, _)| *name)
            .chain(STEP_KEYS)
            .collect();
        self.check_keys(entries, &known);
        let (entry, action) = self.action(node, &known)?;
        let (step_keys, expect_keys) = keys_of(action);
        self.check_placement(entries, &STEP_KEYS, step_keys, entry);

        let subject = self.text(&entry.value).map(|_| self.template(&entry.value));
        let step = Step {
            action,
            subject: subject.unwrap_or_else(|| entry.value.clone()),
            with: node
                .get("with")
                .filter(|with| !with.is_null())
                .map(|with| self.object(with)),
            expect: node
                .get("expect")
                .map(|expect| self.expect(expect, expect_keys, entry))
                .unwrap_or_default(),
            save: node
                .get("save")
                .map(|save| self.saves(save))
                .unwrap_or_default(),
            headers: node
                .get("headers")
                .map(|headers| self.headers(headers, true)),
            timeout: node
                .get("timeout")
                .and_then(|timeout| self.duration(timeout)),
            answers: node
                .get("answers")
                .map(|answers| self.answers(answers))
                .unwrap_or_default(),
            background: node
                .get("background")
                .and_then(|name| self.text(name))
                .map(str::to_owned),
            progress: self.flag(node.get("progress")).unwrap_or(true),
            api: node.get("api").map(|api| self.api_requests(api)),
            task: node.get("task").and_then(|task| self.task_use(task)),
        };
        if let (Some(none), Some(save)) = (step.expect.none, step.save.first()) {
            let error =
                Code::ConflictingKeys.error("there is nothing to save when nothing arrives");
            self.found.push(error.at(save.span, "").at(none, ""));
        }
        self.track_names(&step, node);
        Some(step)
    }

    fn action<'n>(&mut self, node: &'n Node, known: &[&str]) -> Option<(&'n Entry, Action)> {
        let entries = node.as_map()?;
        let action_of = |entry: &'n Entry| {
            Action::ALL
                .iter()
                .find(|(name, _)| *name == entry.name())
                .map(|(_, action)| (entry, *action))
        };
        let mut actions = entries.iter().filter_map(action_of);
        let first = actions.next();
        match (first, actions.next()) {
            (Some((first, _)), Some((second, _))) => {
                let error = Code::ConflictingKeys
                    .error("a step does only one thing")
                    .at(second.key.span, "")
                    .at(first.key.span, "");
                self.found.push(error.help("start each step with `- `"));
            }
            // An unknown key is most likely the action, misspelt, and has been reported.
            (None, _) if entries.iter().all(|entry| known.contains(&entry.name())) => {
                let help = format!("add {}", one_of(Action::ALL.map(|(name, _)| name)));
                self.report(
                    Code::MissingKey.error("this step does nothing").help(help),
                    node.span,
                );
            }
            _ => {}
        }
        first
    }

    fn check_placement(
        &mut self,
        entries: &[Entry],
        all: &[&str],
        allowed: &[&str],
        action: &Entry,
    ) {
        for entry in entries
            .iter()
            .filter(|entry| all.contains(&entry.name()) && !allowed.contains(&entry.name()))
        {
            let error = Code::MisplacedKeyword.error(format!(
                "`{}` means nothing in a `{}` step",
                entry.name(),
                action.name()
            ));
            self.report(error.suggest("", allowed.iter().copied()), entry.key.span);
        }
    }

    fn expect(&mut self, node: &Node, allowed: &[&str], action: &Entry) -> Expect {
        let entries = self.map(node);
        let (of_result, others): (Vec<_>, Vec<_>) =
            (entries.iter()).partition(|entry| RESULT_KEYS.contains(&entry.name()));
        for entry in of_result {
            let name = entry.name();
            let error = Code::UnknownKey
                .error(format!("unknown key `{name}`"))
                .help(format!(
                    "it is part of a result: write `result: {{{name}: …}}`"
                ));
            self.report(error, entry.key.span);
        }
        self.check_keys(others, &EXPECT_KEYS);
        self.check_placement(entries, &EXPECT_KEYS, allowed, action);
        if node.as_map().is_some_and(<[Entry]>::is_empty) {
            self.report(
                Code::BadValue
                    .error("this expects nothing")
                    .suggest("", allowed.iter().copied()),
                node.span,
            );
        }
        let mut outcomes = entries.iter().filter(|entry| {
            // Beside `invalid`, an `error` says which form the refusal must take.
            let refines = entry.name() == "error" && node.get("invalid").is_some();
            !refines && ["result", "error", "invalid", "params", "none"].contains(&entry.name())
        });
        if let (Some(first), Some(second)) = (outcomes.next(), outcomes.next()) {
            let error = Code::ConflictingKeys.error(format!(
                "a step cannot expect both `{}` and `{}`",
                first.name(),
                second.name()
            ));
            self.found
                .push(error.at(second.key.span, "").at(first.key.span, ""));
        }
        if let Some(none) = node.get("none").filter(|none| none.as_bool() != Some(true)) {
            self.report(Code::BadValue.error("`none` can only be `true`"), none.span);
        }

        let mut pattern = |key| node.get(key).map(|value| self.pattern(value));
        Expect {
            result: pattern("result").or(pattern("params")),
            error: pattern("error"),
            notifications: pattern("notifications"),
            status: pattern("status"),
            headers: pattern("headers").map(Pattern::of_headers),
            invalid: node
                .get("invalid")
                .and_then(|path| self.pointer(path).map(|_| self.template(path))),
            none: node.get("none").map(|none| none.span),
        }
    }

    fn saves(&mut self, node: &Node) -> Vec<Save> {
        let entries = self.map(node).iter();
        let save = |entry: &Entry| {
            let pointer = self.pointer(&entry.value).unwrap_or_default().to_owned();
            Save {
                name: entry.name().to_owned(),
                pointer,
                span: entry.value.span,
            }
        };
        entries.map(save).collect()
    }

    fn pointer<'n>(&mut self, node: &'n Node) -> Option<&'n str> {
        let text = self.text(node)?;
        if !text.is_empty() && !text.starts_with('/') {
            let error = Code::BadValue.error(format!("`{text}` is not a JSON Pointer"));
            self.report(
                error.help(format!("write `/{}`", text.replace('.', "/"))),
                node.span,
            );
        }
        Some(text)
    }

    /// The keys of a map are only labels: the revisions with a handshake do not name questions.
    fn answers(&mut self, node: &Node) -> Vec<Node> {
        match node.as_map() {
            Some(entries) => entries
                .iter()
                .map(|entry| self.object(&entry.value))
                .collect(),
            None => self
                .filled_list(node, "answer")
                .iter()
                .map(|answer| self.object(answer))
                .collect(),
        }
    }

    fn object(&mut self, node: &Node) -> Node {
        if !is_variable(node) {
            self.map(node);
        }
        self.template(node)
    }

    fn task_use(&mut self, node: &Node) -> Option<TaskUse> {
        match (node.as_bool(), node.text()) {
            (Some(wanted), _) => wanted.then_some(TaskUse::Result),
            (_, Some("handle")) => Some(TaskUse::Handle),
            _ => self.wrong_shape(node, "`true`, `false` or `handle`"),
        }
    }

    fn duration(&mut self, node: &Node) -> Option<Duration> {
        let parsed = mcp_gen_values::duration::parse_timeout(self.text(node)?);
        parsed
            .map_err(|message| self.report(Code::BadValue.error(message), node.span))
            .ok()
    }

    fn track_names(&mut self, step: &Step, node: &Node) {
        let saves = step.save.iter().map(|save| save.name.clone());
        if let Some(name) = &step.background {
            if self.running.insert(name.clone(), saves.collect()).is_some() {
                let error = Code::DuplicateName.error(format!(
                    "another step is already in the background as `{name}`"
                ));
                self.report(
                    error,
                    node.get("background").map_or(node.span, |name| name.span),
                );
            }
        } else if let (Action::Cancel | Action::Join, Some(name)) =
            (step.action, step.subject.text())
        {
            match self.running.remove(name) {
                Some(saved) if step.action == Action::Join => self.saved.extend(saved),
                Some(_) => {}
                None => {
                    let error = Diagnostic::error(
                        "undefined-name",
                        format!("no step is in the background as `{name}`"),
                    );
                    self.report(
                        error.suggest(name, self.running.keys().map(String::as_str)),
                        step.subject.span,
                    );
                }
            }
        } else {
            self.saved.extend(saves);
        }
    }
}
