//! Compares what two schemas accept.
//!
//! It errs on one side only: if no finding says that values were lost, every value that was valid still is.

use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::IndexSet;
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::Inspect;
use mcp_gen_listing::schema::{Branch, Document, Equivalence, JsonType, Schema};
use mcp_gen_lowering::schema::ALIASES;

use crate::effect::{Effect, Flow};
use crate::pairing::Pairing;
use crate::{extended, keywords};

pub(crate) const FIELD_REMOVED: &str = "the field was removed";

/// Comparing more pairs of schemas than this, beyond one for each value in them, is given up as undecided.
const MOST_STEPS: usize = 20_000;

/// How many choices are tried as the successor of one that has changed, and how many pairs of schemas in each.
const MOST_TRIALS: usize = 16;
const TRIAL_STEPS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Finding {
    pub(crate) path: String,
    pub(crate) effect: Effect,
    pub(crate) message: String,
}

/// The differences between two schemas, with paths that start with `path`.
pub(crate) fn compare(old: &Json, new: &Json, path: &str, flow: Flow) -> Vec<Finding> {
    if old.same(new) {
        return Vec::new();
    }
    let (old, new) = (Document::new(old), Document::new(new));
    let equivalence = Equivalence::new(&old, &new);
    let mut walk = Walk::new(flow, &equivalence, MOST_STEPS + old.size + new.size);
    walk.nested(Schema::root(&old), Schema::root(&new), path);
    let mut found = IndexSet::new();
    while let Some(findings) = walk.step() {
        found.extend(findings);
    }
    if let Some((.., path)) = walk.pending.pop_front() {
        found.insert(Finding {
            path,
            effect: Effect::Breaks,
            message: TOO_INTRICATE.to_owned(),
        });
    }
    found.into_iter().collect()
}

const TOO_INTRICATE: &str = "too intricate to compare, so it counts as breaking";

type Identities = [Vec<*const Json>; 2];

/// Goes breadth first, so that a change is told at the shortest path to it, and no depth is too great.
struct Walk<'a> {
    flow: Flow,
    equivalence: &'a Equivalence,
    pending: VecDeque<(Schema<'a>, Schema<'a>, String)>,
    /// The pairs already met. Meeting one again, as recursion and shared types do, shows nothing new.
    seen: HashSet<Identities>,
    /// What was found in each pair of definitions, for the other places that refer to them.
    known: HashMap<Identities, Vec<Finding>>,
    /// The findings in the current pair, with paths that start there.
    found: Vec<Finding>,
    steps_left: usize,
    is_trial: bool,
}

impl<'a> Walk<'a> {
    fn new(flow: Flow, equivalence: &'a Equivalence, steps_left: usize) -> Self {
        Self {
            flow,
            equivalence,
            pending: VecDeque::new(),
            seen: HashSet::new(),
            known: HashMap::new(),
            found: Vec::new(),
            steps_left,
            is_trial: false,
        }
    }

    fn note(&mut self, path: &str, effect: Effect, message: impl Into<String>) {
        self.found.push(Finding {
            path: path.to_owned(),
            effect,
            message: message.into(),
        });
    }

    /// Compares the next pair, and queues the pairs within it.
    fn step(&mut self) -> Option<Vec<Finding>> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let (old, new, path) = self.pending.pop_front()?;
        let waiting = self.pending.len();
        let annotations = keywords::annotations(&old, &new, self.flow);
        let (old, new) = (old.assertions(), new.assertions());
        let pair = [old.identity(), new.identity()];
        match self.known.get(&pair) {
            Some(known) => self.found.clone_from(known),
            None => {
                self.schemas(&old, &new, "");
                self.known.insert(pair, self.found.clone());
            }
        }
        let restrictions = std::mem::take(&mut self.found);
        for (effect, message) in annotations {
            self.note("", effect, message);
        }
        let mut found = std::mem::take(&mut self.found);
        found.extend(restrictions);
        let within = self.pending.range_mut(waiting..).map(|(.., step)| step);
        for step in within.chain(found.iter_mut().map(|finding| &mut finding.path)) {
            *step = extended(&path, step);
        }
        Some(found)
    }

    fn schemas(&mut self, old: &Schema<'a>, new: &Schema<'a>, path: &str) {
        let Some((old, new)) = old.branches().zip(new.branches()) else {
            return self.note(path, Effect::Breaks, TOO_INTRICATE);
        };
        self.classes(&old, &new, path);
        for class in JsonType::ALL {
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
    }

    /// Kinds of value that came or went.
    fn classes(&mut self, old: &[Branch<'_>], new: &[Branch<'_>], path: &str) {
        let lacking = |some: &[Branch<'_>], others: &[Branch<'_>]| {
            let has = |all: &[Branch<'_>], class| all.iter().any(|one| one.class == class);
            (JsonType::ALL.into_iter()).any(|class| has(some, class) && !has(others, class))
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

    /// Several shapes of one kind: pairs them by tag, then by spelling, then by meaning, then by order.
    fn choices(&mut self, old: &[&Branch<'a>], new: &[&Branch<'a>], path: &str) {
        let untagged = |branch: &&Branch<'_>| branch.tag().is_none();
        let mut pairing = Pairing::new(old.iter().copied(), new.iter().copied())
            .by(|branch| branch.tag().map(|(key, value)| (key, value.key())))
            .by(|branch| untagged(branch).then(|| branch.spelling()));
        let mut left = VecDeque::from(pairing.added);
        for (old, successor) in &mut pairing.pairs {
            if successor.is_none() && untagged(old) {
                let place =
                    (left.iter().take(MOST_TRIALS)).position(|new| self.seem_alike(old, new));
                *successor = place.and_then(|place| left.remove(place));
            }
        }
        pairing.added = left.into();
        let Pairing { pairs, added } = pairing.by(|branch| untagged(branch).then_some(()));
        for (old, new) in pairs {
            match new {
                Some(new) => self.branches(old, new, &variant_path(path, old)),
                None => {
                    let message = format!("{} was removed", choice_name(old));
                    self.note(path, Effect::Narrows, message);
                }
            }
        }
        for new in added {
            let message = format!("{} was added", choice_name(new));
            self.note(path, Effect::Widens, message);
        }
    }

    /// Looks only a little way in. It may be wrong, since what is paired is then compared in full.
    fn seem_alike(&mut self, old: &Branch<'a>, new: &Branch<'a>) -> bool {
        let steps = match self.is_trial {
            true => self.steps_left.saturating_sub(1),
            false => TRIAL_STEPS,
        };
        if steps == 0 {
            return true;
        }
        let mut trial = Self::new(self.flow, self.equivalence, steps);
        trial.is_trial = true;
        trial.branches(old, new, "");
        let first = std::mem::take(&mut trial.found);
        let is_alike = (first.into_iter())
            .chain(std::iter::from_fn(|| trial.step()).flatten())
            .all(|finding| finding.effect == Effect::Harmless);
        if self.is_trial {
            self.steps_left = trial.steps_left;
        }
        is_alike
    }

    fn branches(&mut self, old: &Branch<'a>, new: &Branch<'a>, path: &str) {
        for (effect, message) in keywords::restrictions(old, new, self.equivalence) {
            self.note(path, effect, message);
        }
        match old.class {
            JsonType::Array => self.nested(old.items(), new.items(), &format!("{path}[]")),
            JsonType::Object => self.members(old, new, path),
            _ => {}
        }
    }

    /// Stops where neither side says anything, as all that lies deeper is alike too.
    fn nested(&mut self, old: Schema<'a>, new: Schema<'a>, path: &str) {
        let pair = [old.identity(), new.identity()];
        if !pair.iter().all(Vec::is_empty) && self.seen.insert(pair) {
            self.pending.push_back((old, new, path.to_owned()));
        }
    }

    fn members(&mut self, old: &Branch<'a>, new: &Branch<'a>, path: &str) {
        let [old_names, new_names, old_required, new_required] =
            [old.names(), new.names(), old.required(), new.required()]
                .map(IndexSet::<_>::from_iter);
        let mut successors = HashMap::new();
        for name in &new_names {
            successors.insert(*name, *name);
            successors.extend(aliases(new, name).map(|alias| (alias, *name)));
        }
        let mut kept = HashSet::new();
        for name in &old_names {
            let path = format!("{path}.{name}");
            let successor = successors.get(name);
            for alias in aliases(old, name)
                .filter(|alias| successor.is_some() && successors.get(alias) != successor)
            {
                self.note(
                    &path,
                    Effect::Breaks,
                    format!("no longer answers to the alias `{alias}`"),
                );
            }
            let Some(successor) = successor.filter(|successor| kept.insert(**successor)) else {
                self.note(&path, Effect::Breaks, FIELD_REMOVED);
                continue;
            };
            if successor != name {
                let message =
                    format!("renamed to `{successor}`, and still answers to its old name");
                self.note(&path, Effect::Harmless, message);
            }
            match (
                old_required.contains(name),
                new_required.contains(successor),
            ) {
                (false, true) => self.note(&path, Effect::Narrows, "the field is now required"),
                (true, false) => self.note(&path, Effect::Widens, "the field is now optional"),
                _ => {}
            }
            self.nested(old.member(Some(name)), new.member(Some(successor)), &path);
        }
        for name in new_names.iter().filter(|name| !kept.contains(*name)) {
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
                    self.nested(before, after, &path);
                }
            }
        }
        self.unlisted(old.member(None), new.member(None), path);
    }

    fn unlisted(&mut self, old: Schema<'a>, new: Schema<'a>, path: &str) {
        if !(is_all_or_nothing(&old) && is_all_or_nothing(&new)) {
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

fn aliases<'a>(object: &Branch<'a>, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let names = object.member(Some(field)).annotation(ALIASES);
    names
        .into_iter()
        .flat_map(Inspect::items)
        .filter_map(Json::as_str)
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
