//! Compares what two schemas accept.
//!
//! It errs on one side only: if no finding says that values were lost, every value that was valid still is.

use mcp_gen_dsl::model::Json;

use super::keywords;
use crate::json::Inspect;
use crate::schema::{Branch, Class, Schema};

/// Comparing more pairs of schemas than this, or deeper ones, is given up as undecided.
const MOST_STEPS: usize = 20_000;
const DEEPEST: usize = 64;

/// Who writes the values that a schema describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flow {
    FromClient,
    ToClient,
}

/// What a change does to the set of valid values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Effect {
    Narrows,
    Widens,
    /// Breaking whichever way the values flow, or not known to be harmless.
    Breaks,
    Harmless,
}

impl Effect {
    pub(super) fn breaks(self, flow: Flow) -> bool {
        match self {
            Self::Narrows => flow == Flow::FromClient,
            Self::Widens => flow == Flow::ToClient,
            Self::Breaks => true,
            Self::Harmless => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Finding {
    pub(super) path: String,
    pub(super) effect: Effect,
    pub(super) message: String,
}

/// The differences between two schemas, with paths that start with `path`.
pub(super) fn compare(old: &Json, new: &Json, path: &str, flow: Flow) -> Vec<Finding> {
    if old.same(new) {
        return Vec::new();
    }
    let mut walk = Walk {
        flow,
        found: Vec::new(),
        seen: Vec::new(),
        depth: 0,
        steps: 0,
    };
    walk.schemas(&Schema::root(old), &Schema::root(new), path);
    let mut distinct = std::collections::HashSet::new();
    walk.found
        .retain(|finding| distinct.insert(finding.clone()));
    walk.found
}

struct Walk {
    flow: Flow,
    found: Vec<Finding>,
    /// The pairs already met. Meeting one again, as recursion and shared types do, shows nothing new.
    seen: Vec<[Vec<*const Json>; 2]>,
    depth: usize,
    steps: usize,
}

impl Walk {
    fn note(&mut self, path: &str, effect: Effect, message: impl Into<String>) {
        self.found.push(Finding {
            path: path.to_owned(),
            effect,
            message: message.into(),
        });
    }

    fn schemas(&mut self, old: &Schema<'_>, new: &Schema<'_>, path: &str) {
        let pair = [old.identity(), new.identity()];
        if self.seen.contains(&pair) {
            return;
        }
        self.seen.push(pair);
        for (effect, message) in keywords::annotations(old, new, self.flow) {
            self.note(path, effect, message);
        }
        self.steps += 1;
        let within_limits = self.steps <= MOST_STEPS && self.depth <= DEEPEST;
        let branches = within_limits.then(|| old.branches().zip(new.branches()));
        let Some((old, new)) = branches.flatten() else {
            let message = "too intricate to compare, so it counts as breaking";
            return self.note(path, Effect::Breaks, message);
        };
        self.depth += 1;
        self.classes(&old, &new, path);
        for class in Class::ALL {
            let [old, new] = [&old, &new].map(|all| {
                let of_class = all.iter().filter(|branch| branch.class == class);
                of_class.collect::<Vec<_>>()
            });
            match (old.as_slice(), new.as_slice()) {
                ([], _) | (_, []) => {}
                ([old], [new])
                    if old.tag() == new.tag() || old.tag().is_none() || new.tag().is_none() =>
                {
                    self.branches(old, new, path);
                }
                (old, new) => self.choices(old, new, path),
            }
        }
        self.depth -= 1;
    }

    /// Kinds of value that came or went.
    fn classes(&mut self, old: &[Branch<'_>], new: &[Branch<'_>], path: &str) {
        let lacking = |some: &[Branch<'_>], others: &[Branch<'_>]| {
            let absent = |branch: &Branch<'_>| others.iter().all(|one| one.class != branch.class);
            some.iter().any(absent)
        };
        let effect = match (lacking(old, new), lacking(new, old)) {
            (false, false) => return,
            (true, false) => Effect::Narrows,
            (false, true) => Effect::Widens,
            (true, true) => Effect::Breaks,
        };
        let (old, new) = (keywords::type_name(old), keywords::type_name(new));
        self.note(
            path,
            effect,
            format!("the type changed from {old} to {new}"),
        );
    }

    /// Several shapes of one kind: pairs them by tag, then by sameness, then by order.
    fn choices(&mut self, old: &[&Branch<'_>], new: &[&Branch<'_>], path: &str) {
        let mut unpaired = new.to_vec();
        let mut changed = Vec::new();
        for &old in old {
            let tag = old.tag();
            let partner = unpaired.iter().position(|new| match &tag {
                Some(_) => new.tag() == tag,
                None => self
                    .effects(old, new, path)
                    .iter()
                    .all(|effect| *effect == Effect::Harmless),
            });
            match partner {
                Some(place) => self.branches(old, unpaired.remove(place), &variant_path(path, old)),
                None => changed.push(old),
            }
        }
        for old in changed {
            let untagged = unpaired.iter().position(|new| new.tag().is_none());
            if let (None, Some(place)) = (old.tag(), untagged) {
                self.branches(old, unpaired.remove(place), path);
            } else {
                let message = format!("{} was removed", choice_name(old));
                self.note(path, Effect::Narrows, message);
            }
        }
        for new in unpaired {
            self.note(
                path,
                Effect::Widens,
                format!("{} was added", choice_name(new)),
            );
        }
    }

    /// What pairing two branches would find.
    fn effects(&mut self, old: &Branch<'_>, new: &Branch<'_>, path: &str) -> Vec<Effect> {
        let (before, seen) = (self.found.len(), self.seen.len());
        self.branches(old, new, path);
        self.seen.truncate(seen);
        self.found
            .drain(before..)
            .map(|finding| finding.effect)
            .collect()
    }

    fn branches(&mut self, old: &Branch<'_>, new: &Branch<'_>, path: &str) {
        for (effect, message) in keywords::restrictions(old, new) {
            self.note(path, effect, message);
        }
        match old.class {
            Class::Array => self.nested(&old.items(), &new.items(), &format!("{path}[]")),
            Class::Object => self.members(old, new, path),
            _ => {}
        }
    }

    /// Stops where neither side says anything, as all that lies deeper is alike too.
    fn nested(&mut self, old: &Schema<'_>, new: &Schema<'_>, path: &str) {
        if !(old.identity().is_empty() && new.identity().is_empty()) {
            self.schemas(old, new, path);
        }
    }

    fn members(&mut self, old: &Branch<'_>, new: &Branch<'_>, path: &str) {
        let (old_names, new_names) = (old.names(), new.names());
        let (old_required, new_required) = (old.required(), new.required());
        for name in &old_names {
            let path = format!("{path}.{name}");
            if !new_names.contains(name) {
                self.note(&path, Effect::Breaks, "the field was removed");
                continue;
            }
            match (old_required.contains(name), new_required.contains(name)) {
                (false, true) => self.note(&path, Effect::Narrows, "the field is now required"),
                (true, false) => self.note(&path, Effect::Widens, "the field is now optional"),
                _ => {}
            }
            self.nested(&old.member(Some(name)), &new.member(Some(name)), &path);
        }
        for name in new_names.iter().filter(|name| !old_names.contains(name)) {
            let path = format!("{path}.{name}");
            let (before, after) = (old.member(Some(name)), new.member(Some(name)));
            match (self.flow, new_required.contains(name)) {
                (Flow::ToClient, _) if is_all_or_nothing(&before) => {
                    self.note(&path, Effect::Narrows, "a new field");
                }
                (Flow::FromClient, true) => {
                    self.note(&path, Effect::Narrows, "a new required field")
                }
                _ if before.accepts_nothing() || after.accepts_anything() => {
                    self.note(&path, Effect::Widens, "a new optional field");
                }
                _ if before.accepts_anything() => {
                    let message = "a new optional field, under a name that took any value before";
                    self.note(&path, Effect::Narrows, message);
                }
                _ => {
                    self.note(&path, Effect::Harmless, "a new field");
                    self.nested(&before, &after, &path);
                }
            }
        }
        self.unlisted(&old.member(None), &new.member(None), path);
    }

    fn unlisted(&mut self, old: &Schema<'_>, new: &Schema<'_>, path: &str) {
        if !(is_all_or_nothing(old) && is_all_or_nothing(new)) {
            return self.nested(old, new, &format!("{path}.*"));
        }
        match (self.flow, old.accepts_nothing(), new.accepts_nothing()) {
            // A client passes over the fields of a result that it does not know.
            (Flow::ToClient, ..) | (_, true, true) | (_, false, false) => {}
            (_, false, true) => self.note(path, Effect::Narrows, "unknown keys are now refused"),
            (_, true, false) => self.note(path, Effect::Widens, "unknown keys are now allowed"),
        }
    }
}

fn is_all_or_nothing(schema: &Schema<'_>) -> bool {
    schema.accepts_nothing() || schema.accepts_anything()
}

fn variant_path(path: &str, branch: &Branch<'_>) -> String {
    match branch.tag() {
        Some((key, value)) => format!("{path}({key}={})", value.as_str().unwrap_or_default()),
        None => path.to_owned(),
    }
}

fn choice_name(branch: &Branch<'_>) -> String {
    match branch.tag() {
        Some((key, value)) => format!("the variant with `{key}` {value}"),
        None => format!("a choice of type {}", branch.class.name()),
    }
}
