//! Compares two designs as they are written, for each key whose meaning no other module compares.
//!
//! A key that [`rule`] does not know is reported, as breaking. So a new key of the language cannot go unnoticed.

use std::collections::HashMap;

use indexmap::IndexSet;
use mcp_gen_dsl::model::{Json, Keyword};
use mcp_gen_listing::json::{Inspect, missing};

use crate::pairing::Pairing;
use crate::{Diff, Subject, extended};

/// A longer value is not quoted.
const LONGEST_SHOWN: usize = 60;

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// Another module compares it.
    Elsewhere,
    Harmless,
    /// One name or several. To gain one is harmless, and another module tells of those that are lost.
    Gains,
    /// It breaks clients, for this reason.
    Breaks(&'static str),
    /// A map with the keys of this place.
    Map(&'static str),
    /// A type expression, or a map from names to definitions.
    Fields,
    Definition,
}

const UNKNOWN: Rule = Rule::Breaks("that is not known to be harmless");

/// Each section, what it holds, and what it means when one of those comes or goes.
const SECTIONS: [(&str, &str, Rule); 9] = [
    ("tools", "tool", Rule::Elsewhere),
    ("resources", "resource", Rule::Elsewhere),
    ("prompts", "prompt", Rule::Elsewhere),
    ("notifications", "notification", Rule::Elsewhere),
    ("subscriptions", "subscription", Rule::Elsewhere),
    ("apis", "API", Rule::Elsewhere),
    ("types", "type", Rule::Elsewhere),
    ("errors", "error", Rule::Harmless),
    ("services", "service", Rule::Harmless),
];

#[rustfmt::skip]
fn rule(place: &str, key: &str) -> Rule {
    match (place, key) {
        ("design", "server") => Rule::Map("server"),
        ("design", "config") => Rule::Fields,
        ("design", "http") => Rule::Map("http"),
        ("design", "skills") => Rule::Elsewhere,
        ("design", _) if SECTIONS.iter().any(|(section, ..)| *section == key) => Rule::Elsewhere,
        ("design", "name" | "version" | "title" | "description" | "instructions" | "websiteUrl" | "icons"
            | "client" | "allow" | "use" | "$schema") => Rule::Harmless,
        ("http", "path") => Rule::Elsewhere,
        ("server", "errorCodes" | "arguments" | "protocolVersions" | "resultBytes") => Rule::Elsewhere,
        ("server", "describeConstraints" | "cache") => Rule::Harmless,

        ("tool" | "resource" | "prompt", "description" | "title" | "icons" | "meta" | "deprecated" | "scopes")
        | ("tool", "alias" | "readOnly" | "destructive" | "idempotent" | "openWorld" | "tags" | "timeout" | "resultBytes")
        | ("resource", "uri" | "mimeType")
        | ("notification", "direction" | "method")
        | ("subscription", "resource") => Rule::Elsewhere,
        ("tool" | "resource", "request") => Rule::Map("request"),
        ("tool", "task") => Rule::Map("task"),
        ("task", "required" | "ttl") | ("request", "poll") | ("error", "link") => Rule::Elsewhere,
        // Another module tells of a view that is lost, and of who may call the tool.
        ("task", "deferred") | ("tool", "ui") => Rule::Harmless,
        ("tool", "input" | "output" | "stream") | ("resource", "params" | "output") | ("prompt", "arguments")
        | ("notification", "payload") => Rule::Fields,
        ("tool" | "resource" | "prompt" | "notification", "call" | "blocking")
        | ("tool", "errors" | "allow")
        | ("resource", "cache" | "text" | "file")
        | ("prompt", "messages" | "dynamic")
        | ("notification" | "subscription", "description")
        | ("subscription", "watch") => Rule::Harmless,
        ("resource", "list") => Rule::Map("hook"),
        ("hook", "call" | "blocking") | ("service", _) => Rule::Harmless,

        ("error", "kind") => Rule::Breaks("clients get another kind of answer"),
        ("error", "description" | "fields" | "when" | "status" | "api" | "operations") => Rule::Harmless,
        ("API", "url" | "auth" | "headers" | "timeout" | "retries" | "replyBytes" | "roots")
        | ("request", "route" | "api" | "body" | "fixed" | "accept" | "select" | "next" | "sendDefaults") => Rule::Elsewhere,
        ("API", "description") => Rule::Harmless,

        ("type", "fields" | "oneOf") => Rule::Fields,
        ("type", "items" | "values") => Rule::Definition,
        ("type", "type" | "enum" | "schema" | "rust" | "tag" | "nullable" | "description" | "title" | "default"
            | "examples" | "deprecated" | "header" | "in" | "as" | "style" | "explode" | "whole" | "filename"
            | "contentType" | "sendDefault") => Rule::Elsewhere,
        ("type", _) if Keyword::names().any(|keyword| keyword == key) => Rule::Elsewhere,
        ("type", "alias") => Rule::Gains,
        // Where this breaks clients, the schemas show it too.
        ("type", "open") => Rule::Harmless,
        ("type", "form" | "rustName" | "sensitive" | "complete") => Rule::Harmless,
        _ => UNKNOWN,
    }
}

/// Takes all that two designs tell.
pub(crate) fn compare(old_facts: &Json, new_facts: &Json, diff: &mut Diff) {
    let (Some(old), Some(new)) = (old_facts.get("written"), new_facts.get("written")) else {
        return;
    };
    let subject = &mut diff.about("server", "");
    keys("design", old, new, "", subject);
    let has_settings = [old, new]
        .iter()
        .all(|one| !one.members_at("config").is_empty());
    if has_settings && old.get("name") != new.get("name") {
        subject.add(
            true,
            "config",
            "the variables begin with the design's name, which changed",
        );
    }

    let tools = new_facts.members_at("tools").iter();
    let successors: HashMap<_, _> = tools
        .flat_map(|(name, tool)| {
            tool.items_at("aliases")
                .iter()
                .filter_map(move |alias| Some((alias.as_str()?, name)))
        })
        .collect();
    for (section, kind, coming_or_going) in SECTIONS {
        let Pairing { pairs, added } =
            Pairing::new(old.members_at(section), new.members_at(section))
                .by(|(name, _)| Some(name))
                .by(|(name, _)| {
                    (kind == "tool").then(|| *successors.get(name.as_str()).unwrap_or(&name))
                });
        let is_told = coming_or_going == Rule::Harmless;
        for ((name, old), new) in pairs {
            let subject = &mut diff.about(kind, name);
            match (new, kind) {
                (Some((_, new)), "type") => definition(old, new, "", subject),
                (Some((_, new)), "service") => {
                    keys(kind, &service(old), &service(new), "", subject)
                }
                (Some((_, new)), _) => keys(kind, old, new, "", subject),
                (None, _) if is_told => subject.add(false, "", "removed"),
                (None, _) => {}
            }
        }
        for (name, _) in added.into_iter().filter(|_| is_told) {
            diff.about(kind, name).add(false, "", "added");
        }
    }
}

/// A service that is only a type, as the map that it is short for.
fn service(written: &Json) -> Json {
    match written {
        Json::Object(_) => written.clone(),
        _ => Json::Object(vec![("type".to_owned(), written.clone())]),
    }
}

fn keys(place: &str, old: &Json, new: &Json, path: &str, subject: &mut Subject<'_>) {
    let names = old.members().iter().chain(new.members());
    for key in IndexSet::<_>::from_iter(names.map(|(key, _)| key.as_str())) {
        let [old, new] = [old, new].map(|map| map.get(key).unwrap_or(&Json::Null));
        // A field's path does not tell that it lies under `fields`.
        let inner = || match (place, key) {
            ("type", "fields" | "oneOf") => path.to_owned(),
            ("type", "items") => extended(path, "[]"),
            ("type", "values") => extended(path, ".*"),
            _ => within(path, key),
        };
        match rule(place, key) {
            Rule::Elsewhere => {}
            Rule::Map(place) => keys(place, old, new, &inner(), subject),
            Rule::Fields => fields(old, new, &inner(), subject),
            Rule::Definition => definition(old, new, &inner(), subject),
            Rule::Gains => {
                for name in missing(one_or_more(new), one_or_more(old)) {
                    subject.add(false, path, format!("now also answers to {name}"));
                }
            }
            _ if old.same(new) => {}
            Rule::Harmless => subject.add(false, path, change(key, old, new)),
            Rule::Breaks(reason) => {
                subject.add(true, path, format!("{}; {reason}", change(key, old, new)));
            }
        }
    }
}

/// The fields, variants or choices that both have.
fn fields(old: &Json, new: &Json, path: &str, subject: &mut Subject<'_>) {
    let named =
        Pairing::new(old.members(), new.members()).by(|(name, _)| Some(name.trim_end_matches('?')));
    for ((name, old), new) in named.pairs {
        if let Some((_, new)) = new {
            definition(old, new, &within(path, name.trim_end_matches('?')), subject);
        }
    }
    for (old, new) in old.items().iter().zip(new.items()) {
        definition(old, new, path, subject);
    }
}

/// Where the `type` differs, keywords may only have moved into a named type, or out of one.
fn definition(old: &Json, new: &Json, path: &str, subject: &mut Subject<'_>) {
    let [before, after] = [old, new].map(|one| one.as_str().or(one.text_at("type")));
    if before == after {
        keys("type", old, new, path, subject);
    }
}

fn one_or_more(value: &Json) -> &[Json] {
    match value {
        Json::Null | Json::Array(_) => value.items(),
        one => std::slice::from_ref(one),
    }
}

fn within(path: &str, name: &str) -> String {
    extended(
        path,
        &format!("{}{name}", if path.is_empty() { "" } else { "." }),
    )
}

fn change(key: &str, old: &Json, new: &Json) -> String {
    let shown = |value: &Json| {
        let text = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        (text.len() <= LONGEST_SHOWN && !text.contains('\n')).then_some(text)
    };
    match (old, new, shown(old).zip(shown(new))) {
        (Json::Null, _, Some((_, new))) => format!("`{key}: {new}` was added"),
        (Json::Null, ..) => format!("`{key}` was added"),
        (_, Json::Null, _) => format!("`{key}` was removed"),
        (.., Some((old, new))) => format!("`{key}` changed from `{old}` to `{new}`"),
        _ => format!("`{key}` changed"),
    }
}
