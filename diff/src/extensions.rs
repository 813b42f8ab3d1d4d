//! Compares views, skills and links.

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::Inspect;

use crate::{Diff, Subject};

/// Two listed tools. A view that comes or goes shows as a resource.
pub(crate) fn visibility(old: &Json, new: &Json, subject: &mut Subject<'_>) {
    for (caller, noun) in [("model", "the model"), ("app", "a view")] {
        let may_call = [old, new].map(|tool| {
            let callers = (tool.get("_meta")).and_then(|meta| meta.get("ui")?.get("visibility"));
            callers.is_none_or(|callers| callers.items().contains(&caller.into()))
        });
        let lost = format!("{noun} can no longer call it");
        subject.guarantee(may_call, &lost, &format!("{noun} can now call it"));
    }
}

/// What two designs tell. A skill or a file that comes or goes shows as a resource.
pub(crate) fn compare(old: &Json, new: &Json, diff: &mut Diff) {
    for (name, before) in old.members_at("skills") {
        let after = new.get("skills").and_then(|skills| skills.get(name));
        if after.is_some_and(|after| after != before) {
            let message = "its files changed, so hosts ask for approval again";
            diff.about("skill", name).add(false, "", message);
        }
    }
    let [before, after] = [old, new].map(|facts| facts.get("links").unwrap_or(&Json::Null));
    let added = (after.members().iter()).filter(|(name, _)| before.get(name).is_none());
    for (name, _) in before.members().iter().chain(added) {
        let [before, after] = [before, after].map(|links| links.text_at(name));
        (diff.about("error", name)).value(false, "the link", before, after);
    }
}
