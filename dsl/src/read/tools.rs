//! `tools` and `errors`.

use std::time::Duration;

use super::Reader;
use super::keys::{ERROR, TASK, TOOL};
use super::values::name_of;
use crate::model::{Failure, FailureKind, Hints, Output, Task, Tool};
use crate::yaml::{Entry, Node};

/// The runtime keeps no task for longer.
const LONGEST_TTL: Duration = Duration::from_secs(3650 * 24 * 3600);

impl Reader<'_> {
    pub(super) fn tool(&mut self, entry: &Entry) -> Option<Tool> {
        let keys = self.keys(&entry.value, entry.key.span, &TOOL);
        if !keys.has("description") {
            let help = "add `description: …`; a model chooses tools by it";
            self.missing(&keys, "`description`", help);
        }
        let is_tag = |text: &str| !text.trim().is_empty() && !text.contains(',');
        let tag = (
            "a tag",
            "`--tags` takes a list with commas, so a tag cannot be blank or hold one",
        );
        let hints = Hints {
            read_only: self.optional(&keys, "readOnly", Self::boolean),
            destructive: self.optional(&keys, "destructive", Self::boolean),
            idempotent: self.optional(&keys, "idempotent", Self::boolean),
            open_world: self.optional(&keys, "openWorld", Self::boolean),
        };
        let handler = self.request_or_handler(&keys);
        Some(Tool {
            name: name_of(entry),
            aliases: self.aliases(&keys),
            errors: (keys.get("errors")).map(|node| self.one_or_more(Some(node), Self::text)),
            presentation: self.tool_presentation(&name_of(entry), &keys),
            input: self.optional(&keys, "input", Self::shape),
            output: self
                .optional(&keys, "output", Self::output)
                .unwrap_or(Output::None),
            stream: self.optional(&keys, "stream", Self::shape),
            hints: handler
                .request()
                .map_or(hints, |request| request.hints(hints)),
            tags: self.words(keys.get("tags"), is_tag, tag),
            scopes: self.scopes(&keys),
            timeout: self.optional(&keys, "timeout", Self::timeout),
            task: self.optional(&keys, "task", |reader, node| {
                reader.task(node, keys.has("request"))
            }),
            result_bytes: self.optional(&keys, "resultBytes", Self::result_bytes),
            handler,
            allow: self.allow(&keys),
        })
    }

    fn task(&mut self, node: &Node, is_request: bool) -> Option<Task> {
        if node.as_map().is_none() {
            let required = node.text() == Some("required");
            if !required && node.as_bool().is_none() {
                let help = "write `true` or `required`, or a map such as `{ttl: 1d}`".to_owned();
                self.wrong_shape(node, "`true`, `false`, `required` or a map", Some(help));
            }
            let task = Task {
                required,
                ..Task::default()
            };
            return (required || node.as_bool()?).then_some(task);
        }
        let keys = self.keys(node, node.span, &TASK);
        let deferred = self.optional(&keys, "deferred", |reader, node| {
            match reader.boolean(node)? {
                true if is_request => {
                    let help =
                        "a `request` has no method to call `ctx.start_task()`: remove `deferred`";
                    reader.bad_value(node, "possible here", help)
                }
                deferred => Some(deferred),
            }
        });
        let ttl = self.optional(&keys, "ttl", |reader, node| {
            match reader.duration(node)? {
                ttl if ttl.is_zero() => reader.bad_value(
                    node,
                    "a usable time to live",
                    "give the task some time, as in `1h`",
                ),
                ttl if ttl > LONGEST_TTL => {
                    reader.bad_value(node, "a usable time to live", "the longest is `3650d`")
                }
                ttl => Some(ttl),
            }
        });
        Some(Task {
            required: self.optional(&keys, "required", Self::boolean) == Some(true),
            deferred: deferred == Some(true),
            ttl,
        })
    }

    fn output(&mut self, node: &Node) -> Option<Output> {
        Some(match node.text() {
            Some("text") => Output::Text,
            Some("content") => Output::Content,
            _ => Output::Value(Box::new(self.shape(node)?)),
        })
    }

    pub(super) fn failure(&mut self, entry: &Entry) -> Option<Failure> {
        const KINDS: &[(&str, FailureKind)] = &[
            ("failed", FailureKind::Failed),
            ("invalid", FailureKind::Invalid),
            ("notFound", FailureKind::NotFound),
        ];
        let keys = self.keys(&entry.value, entry.key.span, &ERROR);
        let message = self.required(&keys, ("description", "What went wrong."), Self::template);
        let kind = self.optional(&keys, "kind", |reader, node| reader.choice(node, KINDS));
        let when = self.one_or_more(keys.get("when"), Self::when);
        let replies = self.replies(&keys);
        let link = self.optional(&keys, "link", Self::link);
        let fields = match keys.get("fields") {
            Some(node) => self.fields(node)?,
            None => Vec::new(),
        };
        Some(Failure {
            name: name_of(entry),
            message: message?,
            fields,
            kind: kind.unwrap_or(FailureKind::Failed),
            when,
            replies,
            link,
        })
    }

    fn link(&mut self, node: &Node) -> Option<String> {
        let is_page = |text: &str| {
            fluent_uri::Uri::parse(text).is_ok_and(|url| {
                matches!(url.scheme().as_str(), "http" | "https")
                    && url.authority().is_some_and(|it| !it.host().is_empty())
            })
        };
        let help = "write one such as `https://example.com/connect`, in ASCII and with no holes";
        Some(
            self.text_that(node, is_page, ("the URL of a page", help))?
                .value,
        )
    }
}
