//! Compares requests and their APIs. Clients never see them, so few changes are breaking.

use std::collections::HashMap;

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::Inspect;

use crate::{Diff, Subject};

/// Takes what two designs tell of one tool or resource.
pub(crate) fn compare(old: &Json, new: &Json, subject: &mut Subject<'_>) {
    result_bytes(old, new, subject);
    // With no `output`, nothing holds the result to its former shape.
    let is_untyped = new.text_at("outputKind") != Some("JSON");
    let [old, new] = [old, new].map(|facts| facts.get("request").filter(|it| **it != Json::Null));
    let [before, after] = [old, new].map(|request| request.and_then(route));
    subject.value(false, "the request", before.as_deref(), after.as_deref());
    let (Some(old), Some(new)) = (old, new) else {
        return;
    };
    for key in ["api", "body", "accept"] {
        let what = format!("the request's `{key}`");
        subject.value(false, &what, old.text_at(key), new.text_at(key));
    }
    if old.get("select") != new.get("select") {
        subject.add(
            is_untyped,
            "output",
            "another part of the reply is selected",
        );
    }
    match (old.get("next"), new.get("next")) {
        (Some(_), None) => subject.add(true, "output", "no longer tells of the next page"),
        (old, new) if old != new => subject.add(false, "", "the request's `next` changed"),
        _ => {}
    }
    let [old_poll, new_poll] = [old, new].map(|request| request.get("poll"));
    match (old_poll, new_poll) {
        (Some(_), None) => subject.add(true, "output", "no longer waits for the API's job"),
        (None, Some(_)) => subject.add(is_untyped, "output", "now waits for the API's job"),
        (Some(old), Some(new)) if old.get("result") != new.get("result") => {
            subject.add(is_untyped, "output", "the job's result is read elsewhere")
        }
        (old, new) if old != new => subject.add(false, "", "the request's `poll` changed"),
        _ => {}
    }
    if old.get("fixed") != new.get("fixed") {
        subject.add(false, "", "the request's `fixed` changed");
    }
    let earlier = old.items_at("fields").iter();
    let earlier: HashMap<_, _> = earlier.map(|one| (one.text_at("field"), one)).collect();
    for field in new.items_at("fields") {
        let name = field.text_at("field");
        if earlier.get(&name).is_some_and(|earlier| *earlier != field) {
            let path = format!("input.{}", name.unwrap_or_default());
            subject.add(false, &path, "it is sent in another way");
        }
    }
}

fn route(request: &Json) -> Option<String> {
    let (method, path) = (request.text_at("method")?, request.text_at("path")?);
    Some(format!("{method} {path}"))
}

pub(crate) fn result_bytes(old: &Json, new: &Json, subject: &mut Subject<'_>) {
    let [old, new] = [old, new].map(|facts| facts.text_at("resultBytes"));
    subject.value(false, "`resultBytes`", old, new);
}

/// Takes all that two designs tell.
pub(crate) fn apis(old: &Json, new: &Json, diff: &mut Diff) {
    let subject = &mut diff.about("server", "");
    let earlier = old.members_at("apis").iter();
    let mut earlier: HashMap<_, _> = earlier.map(|(name, api)| (name, api)).collect();
    for (name, new) in new.members_at("apis") {
        let path = format!("apis.{name}");
        let Some(old) = earlier.remove(name) else {
            subject.add(false, &path, "added");
            continue;
        };
        for (key, written) in [
            ("url", "url"),
            ("auth", "auth"),
            ("headers", "headers"),
            ("timeoutMs", "timeout"),
            ("retries", "retries"),
            ("replyBytes", "replyBytes"),
            ("roots", "roots"),
        ] {
            if old.get(key) != new.get(key) {
                subject.add(false, &path, format!("`{written}` changed"));
            }
        }
    }
    for (name, _) in old.members_at("apis") {
        if earlier.contains_key(name) {
            subject.add(false, &format!("apis.{name}"), "removed");
        }
    }
}
