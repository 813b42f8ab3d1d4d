//! Compares what only designs tell: scopes, notifications and the server's settings.

use std::time::Duration;

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::{Inspect, missing};

use crate::effect::Flow;
use crate::pairing::Pairing;
use crate::{Diff, Subject, extensions, requests, written};

pub(crate) fn compare(old: &Json, new: &Json, diff: &mut Diff) {
    notifications(
        old.items_at("notifications"),
        new.items_at("notifications"),
        diff,
    );
    requests::apis(old, new, diff);
    extensions::compare(old, new, diff);
    if let (Some(old), Some(new)) = (old.get("server"), new.get("server")) {
        server(old, new, &mut diff.about("server", ""));
    }
    // Whoever starts the server is the client of its settings.
    let subject = &mut diff.about("server", "");
    subject.schemas(
        "config",
        Flow::FromClient,
        old.get("config"),
        new.get("config"),
    );
    let forms = Pairing::new(old.members_at("forms"), new.members_at("forms"));
    for ((name, old), new) in forms.by(|(name, _)| Some(name)).pairs {
        if let Some((_, new)) = new {
            (diff.about("type", name)).schemas("form", Flow::FromClient, Some(old), Some(new));
        }
    }
    written::compare(old, new, diff);
}

/// A tool's old names, and how long it may take. `name` is the one that it has now.
pub(crate) fn tool(old: &Json, new: &Json, [old_name, name]: [&str; 2], subject: &mut Subject<'_>) {
    let [before, after] = [old, new].map(|facts| facts.items_at("aliases"));
    for alias in missing(before, after)
        .into_iter()
        .filter(|alias| alias.as_str() != Some(name))
    {
        subject.add(true, "", format!("no longer answers to the alias {alias}"));
    }
    for alias in missing(after, before)
        .into_iter()
        .filter(|alias| alias.as_str() != Some(old_name))
    {
        subject.add(false, "", format!("now also answers to {alias}"));
    }
    let [old, new] = [old, new].map(|facts| {
        Some(Duration::from_millis(
            facts.text_at("timeoutMs")?.parse().ok()?,
        ))
    });
    match (old, new) {
        (Some(old), Some(new)) if old != new => {
            subject.add(
                new < old,
                "",
                format!("`timeout` changed from {old:?} to {new:?}"),
            );
        }
        (None, Some(new)) => subject.add(true, "", format!("`timeout` {new:?} was added")),
        (Some(old), None) => subject.add(false, "", format!("`timeout` {old:?} was removed")),
        _ => {}
    }
}

/// Who may reach an operation.
pub(crate) fn access<'a>(old: &'a Json, new: &'a Json, subject: &mut Subject<'_>) {
    let only_in =
        |one: &'a Json, other: &Json, key| missing(one.items_at(key), other.items_at(key));
    for scope in only_in(new, old, "scopes") {
        subject.add(true, "", format!("now needs the scope {scope}"));
    }
    for scope in only_in(old, new, "scopes") {
        subject.add(false, "", format!("no longer needs the scope {scope}"));
    }
    for tag in only_in(old, new, "tags") {
        subject.add(
            true,
            "",
            format!("lost the tag {tag}, so a server started with that in `--tags` hides it"),
        );
    }
    for tag in only_in(new, old, "tags") {
        subject.add(false, "", format!("gained the tag {tag}"));
    }
}

fn notifications(old: &[Json], new: &[Json], diff: &mut Diff) {
    let Pairing { pairs, added } = Pairing::new(old, new)
        .by(|one| Some((one.flag_at("toServer"), one.text_at("method"))))
        .by(|one| Some((one.flag_at("toServer"), one.text_at("name"))));
    for (old, new) in pairs {
        let subject = &mut diff.about("notification", old.text_at("name").unwrap_or_default());
        let Some(new) = new else {
            subject.add(true, "", "removed");
            continue;
        };
        subject.value(
            true,
            "the method",
            old.text_at("method"),
            new.text_at("method"),
        );
        let flow = match old.flag_at("toServer") {
            Some(true) => Flow::FromClient,
            _ => Flow::ToClient,
        };
        subject.schemas("payload", flow, old.get("payload"), new.get("payload"));
    }
    for new in added {
        diff.about("notification", new.text_at("name").unwrap_or_default())
            .add(false, "", "added");
    }
}

fn server(old: &Json, new: &Json, subject: &mut Subject<'_>) {
    requests::result_bytes(old, new, subject);
    subject.value(
        true,
        "the HTTP path",
        old.text_at("path"),
        new.text_at("path"),
    );
    subject.value(
        true,
        "`errorCodes`",
        old.text_at("errorCodes"),
        new.text_at("errorCodes"),
    );

    // Either takes tools out of the list, or changes what `null` and JSON text mean.
    for key in ["discovery", "schemas"] {
        subject.value(
            true,
            &format!("`{key}`"),
            old.text_at(key),
            new.text_at(key),
        );
    }
    let [old_pins, new_pins] = [old, new].map(|server| server.items_at("pinned"));
    for tool in missing(old_pins, new_pins) {
        let is_unlisted = new.text_at("discovery") == Some("search");
        subject.add(is_unlisted, "", format!("no longer pins {tool}"));
    }
    for tool in missing(new_pins, old_pins) {
        subject.add(false, "", format!("now pins {tool}"));
    }

    let [old_mode, new_mode] = [old, new].map(|server| server.text_at("arguments"));
    let leniency = |mode| {
        ["strict", "coerce", "lenient"]
            .iter()
            .position(|known| Some(*known) == mode)
    };
    subject.value(
        leniency(new_mode) < leniency(old_mode),
        "`arguments`",
        old_mode,
        new_mode,
    );

    // A design that lists no revisions speaks them all.
    let [old, new] = [old, new].map(|server| server.items_at("protocolVersions"));
    let covers = |some: &[Json], others: &[Json]| {
        some.is_empty()
            || (!others.is_empty() && others.iter().all(|revision| some.contains(revision)))
    };
    match (covers(new, old), covers(old, new)) {
        (true, true) => {}
        (true, false) => subject.add(false, "", "speaks more protocol revisions"),
        (false, _) => subject.add(
            true,
            "",
            format!(
                "now speaks only the revisions {}",
                Json::Array(new.to_vec())
            ),
        ),
    }
}
