//! Compares tools, resources and prompts.

use std::collections::{HashMap, HashSet};

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::Listing;
use mcp_gen_listing::json::{Inspect, object};
use mcp_gen_lowering::catalog::split_deprecation;

use crate::effect::Flow;
use crate::pairing::Pairing;
use crate::{Diff, Subject, extensions, requests, settings};

/// An entry of a catalog, with what its design adds.
#[derive(Clone, Copy)]
struct Operation<'a> {
    name: &'a str,
    listed: &'a Json,
    unlisted: Option<&'a Json>,
}

impl<'a> Operation<'a> {
    fn aliases(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let aliases = self
            .unlisted
            .into_iter()
            .flat_map(|facts| facts.items_at("aliases"));
        aliases.filter_map(Json::as_str)
    }

    /// The notice that it is deprecated, and the rest of its description.
    fn description(&self) -> (Option<&'a str>, &'a str) {
        split_deprecation(self.listed.text_at("description").unwrap_or_default())
    }
}

type Comparer = fn(Operation<'_>, Operation<'_>, &mut Subject<'_>);

pub(crate) fn compare(old: &Listing, new: &Listing, diff: &mut Diff) {
    let sections: [(&str, &str, &[&str], Comparer); 3] = [
        ("tool", "tools", &["tools"], tool),
        (
            "resource",
            "resources",
            &["resourceTemplates", "resources"],
            resource,
        ),
        ("prompt", "prompts", &["prompts"], prompt),
    ];
    for (kind, section, lists, comparer) in sections {
        let [old, new] = [old, new].map(|listing| operations(listing, section, lists));
        let (old, new) = match (old, new) {
            (Some(old), Some(new)) => (old, new),
            (Some(only), None) | (None, Some(only)) if !only.is_empty() => {
                diff.skipped
                    .push(format!("{section}, which only one side lists"));
                continue;
            }
            _ => continue,
        };
        let Pairing { pairs, added } = pair(old, new);
        for (old, new) in pairs {
            let subject = &mut diff.about(kind, old.name);
            let Some(new) = new else {
                let warned = old.description().0.map(|_| ", after it was deprecated");
                subject.add(true, "", format!("removed{}", warned.unwrap_or_default()));
                continue;
            };
            if old.name != new.name {
                let is_kept = new.aliases().any(|alias| alias == old.name);
                let kept = if is_kept {
                    ", and still answers to its old name"
                } else {
                    ""
                };
                subject.add(!is_kept, "", format!("renamed to `{}`{kept}", new.name));
            }
            comparer(old, new, subject);
            presentation(old, new, subject);
            if let (Some(old), Some(new)) = (old.unlisted, new.unlisted) {
                settings::access(old, new, subject);
                requests::compare(old, new, subject);
            }
        }
        for new in added {
            diff.about(kind, new.name).add(false, "", "added");
        }
    }
}

/// None if the listing says nothing of this section, as a `tools/list` result says nothing of prompts.
fn operations<'a>(
    listing: &'a Listing,
    section: &str,
    lists: &[&str],
) -> Option<Vec<Operation<'a>>> {
    lists.iter().find_map(|list| listing.catalog.get(list))?;
    let unlisted = listing
        .unlisted
        .iter()
        .flat_map(|all| all.members_at(section));
    let unlisted: HashMap<_, _> = unlisted
        .map(|(name, facts)| (name.as_str(), facts))
        .collect();
    let (mut operations, mut bare_templates) = (Vec::new(), HashSet::new());
    for listed in lists.iter().flat_map(|list| listing.catalog.items_at(list)) {
        let name = listed.text_at("name").or(uri(listed)).unwrap_or_default();
        if !bare_templates.contains(&(name, uri(listed))) {
            let template = listed.text_at("uriTemplate");
            let bare = template.and_then(|template| template.split_once("{?"));
            bare_templates.extend(bare.map(|(bare, _)| (name, Some(bare))));
            let unlisted = unlisted.get(name).copied();
            operations.push(Operation {
                name,
                listed,
                unlisted,
            });
        }
    }
    Some(operations)
}

fn uri(entry: &Json) -> Option<&str> {
    entry.text_at("uriTemplate").or(entry.text_at("uri"))
}

/// By name and URI, by either, and then by all that a renaming keeps.
fn pair<'a>(old: Vec<Operation<'a>>, new: Vec<Operation<'a>>) -> Pairing<Operation<'a>> {
    let kept = [
        "description",
        "inputSchema",
        "outputSchema",
        "arguments",
        "uri",
        "uriTemplate",
    ];
    let successors = new
        .iter()
        .flat_map(|one| one.aliases().map(|alias| (alias, one.name)));
    let successors: HashMap<_, _> = successors.collect();
    Pairing::new(old, new)
        .by(|one| Some((one.name, uri(one.listed))))
        .by(|one| Some(one.name))
        .by(|one| Some(*successors.get(one.name).unwrap_or(&one.name)))
        .by(|one| uri(one.listed))
        .by(|one| {
            one.listed.get("description")?;
            Some(kept.map(|key| one.listed.get(key).map(Inspect::key)))
        })
}

fn tool(old: Operation<'_>, new: Operation<'_>, subject: &mut Subject<'_>) {
    // A catalog shows no aliases, so it cannot show that one was lost.
    let [before, after] = [old, new].map(|tool| {
        let with_aliases = new
            .unlisted
            .and(tool.unlisted)
            .and_then(|facts| facts.get("input"));
        (with_aliases.filter(|schema| **schema != Json::Null)).or(tool.listed.get("inputSchema"))
    });
    subject.schemas("input", Flow::FromClient, before, after);
    output(
        old,
        new,
        [old, new].map(|tool| tool.listed.get("outputSchema")),
        subject,
    );
    let names = [old.name, new.name];
    if let (Some(old), Some(new)) = (old.unlisted, new.unlisted) {
        settings::tool(old, new, names, subject);
        subject.schemas(
            "stream",
            Flow::ToClient,
            old.get("stream"),
            new.get("stream"),
        );
        task([old, new].map(|facts| facts.get("task")), subject);
    }
    extensions::visibility(old.listed, new.listed, subject);
    let hint = |tool: Operation<'_>, key| tool.listed.get("annotations")?.flag_at(key);
    let read_only = [old, new].map(|tool| hint(tool, "readOnlyHint") == Some(true));
    subject.guarantee(read_only, "no longer read-only", "now read-only");
    // The next two hints mean nothing on a read-only tool.
    if !read_only.contains(&true) {
        let is = |key, value| [old, new].map(|tool| hint(tool, key) == Some(value));
        let (harmless, idempotent) = (is("destructiveHint", false), is("idempotentHint", true));
        subject.guarantee(harmless, "may now be destructive", "no longer destructive");
        let lost = "no longer idempotent, so a retry is not safe";
        subject.guarantee(idempotent, lost, "now idempotent");
    }
    let [was_open, is_open] = [old, new].map(|tool| hint(tool, "openWorldHint").unwrap_or(true));
    if was_open != is_open {
        subject.add(false, "", format!("`openWorld` is now {is_open}"));
    }
}

fn task(tasks: [Option<&Json>; 2], subject: &mut Subject<'_>) {
    // `None` for a tool that is no task.
    match tasks.map(|task| task?.flag_at("required")) {
        [None | Some(false), Some(true)] => {
            subject.add(true, "", "now refuses a client that cannot follow a task")
        }
        [Some(true), Some(false)] => subject.add(false, "", "no longer requires a task"),
        [None, Some(false)] => subject.add(false, "", "may now run as a task"),
        [Some(_), None] => subject.add(false, "", "no longer runs as a task"),
        _ => {}
    }
    let [old, new] = tasks.map(|task| task?.text_at("ttl"));
    subject.value(false, "the task's `ttl`", old, new);
}

/// Compares the kinds of output, where designs tell them, and the schemas if those are the same.
fn output(
    old: Operation<'_>,
    new: Operation<'_>,
    [before, after]: [Option<&Json>; 2],
    subject: &mut Subject<'_>,
) {
    match [old, new].map(|operation| operation.unlisted?.text_at("outputKind")) {
        [Some(old), Some(new)] if old != new => {
            let is_compatible = matches!((old, new), ("nothing", _) | ("content", "text"));
            subject.add(
                !is_compatible,
                "output",
                format!("changed from {old} to {new}"),
            );
        }
        _ => subject.schemas("output", Flow::ToClient, before, after),
    }
}

fn resource(old: Operation<'_>, new: Operation<'_>, subject: &mut Subject<'_>) {
    subject.value(true, "the URI", uri(old.listed), uri(new.listed));
    subject.value(
        true,
        "the MIME type",
        old.listed.text_at("mimeType"),
        new.listed.text_at("mimeType"),
    );
    let (Some(before), Some(after)) = (old.unlisted, new.unlisted) else {
        return;
    };
    output(
        old,
        new,
        [before, after].map(|facts| facts.get("output")),
        subject,
    );
    subject.schemas(
        "params",
        Flow::FromClient,
        before.get("params"),
        after.get("params"),
    );
    let has = |key| [before, after].map(|facts| facts.flag_at(key) == Some(true));
    let (lost, gained) = ("can no longer be subscribed to", "can now be subscribed to");
    subject.guarantee(has("subscribable"), lost, gained);
    let lost = "its instances are no longer listed";
    subject.guarantee(has("list"), lost, "its instances are now listed");
}

fn prompt(old: Operation<'_>, new: Operation<'_>, subject: &mut Subject<'_>) {
    let listed = [old, new].map(|prompt| arguments_schema(prompt.listed));
    let [old, new] = match (old.unlisted, new.unlisted) {
        (Some(old), Some(new)) => [old.get("arguments"), new.get("arguments")],
        _ => listed.each_ref().map(Some),
    };
    subject.schemas("arguments", Flow::FromClient, old, new);
}

/// A prompt's list of arguments, as the schema that it amounts to.
fn arguments_schema(prompt: &Json) -> Json {
    let arguments = || prompt.items_at("arguments").iter();
    let properties = arguments().filter_map(|argument| {
        let description = argument
            .get("description")
            .filter(|text| **text != Json::Null);
        Some((
            argument.text_at("name")?,
            object(description.map(|text| ("description", text.clone()))),
        ))
    });
    let required = arguments().filter(|argument| argument.flag_at("required") == Some(true));
    object([
        ("type", "object".into()),
        ("properties", object(properties)),
        (
            "required",
            Json::Array(
                required
                    .filter_map(|argument| argument.get("name").cloned())
                    .collect(),
            ),
        ),
        ("additionalProperties", false.into()),
    ])
}

fn presentation(old: Operation<'_>, new: Operation<'_>, subject: &mut Subject<'_>) {
    match [old, new].map(|operation| operation.description().0) {
        [None, Some(_)] => subject.add(false, "", "now deprecated"),
        [Some(_), None] => subject.add(false, "", "no longer deprecated"),
        [old, new] if old != new => subject.add(false, "", "`deprecated` changed"),
        _ => {}
    }
    for key in ["description", "title", "icons", "_meta"] {
        let values = [old, new].map(|operation| {
            let entry = operation.listed;
            let value = (entry.get(key)).or_else(|| entry.get("annotations")?.get(key));
            match (key, operation.description()) {
                ("description", (Some(_), rest)) => (!rest.is_empty()).then(|| rest.into()),
                _ => value.filter(|value| **value != Json::Null).cloned(),
            }
        });
        match values {
            [Some(old), Some(new)] if !old.same(&new) => {
                subject.add(false, "", format!("`{key}` changed"))
            }
            [Some(_), None] => subject.add(false, "", format!("`{key}` was removed")),
            [None, Some(_)] => subject.add(false, "", format!("`{key}` was added")),
            _ => {}
        }
    }
}
