//! What a JSON Schema accepts, however it is spelled.
//!
//! A schema becomes a list of [`Branch`]es: a value is valid if it fits one of them. `$ref`, `allOf`, `anyOf`, lists
//! of types and a `oneOf` whose choices exclude each other all disappear on the way.

mod branch;

use mcp_gen_dsl::model::Json;

pub(crate) use branch::{Bound, Branch, Class};

use crate::json::Inspect;

/// More ways to combine choices than this are not worked out.
const MOST_COMBINATIONS: usize = 4096;
/// How deep choices may lie within choices.
const DEEPEST_CHOICE: usize = 8;

/// Schemas that must all hold, in the document that their references point into.
#[derive(Clone, Debug)]
pub(crate) struct Schema<'a> {
    root: &'a Json,
    parts: Vec<&'a Json>,
}

/// A `$ref` within `root`.
pub(crate) fn resolve<'a>(root: &'a Json, reference: &str) -> Option<&'a Json> {
    let pointer = percent_encoding::percent_decode_str(reference.strip_prefix('#')?);
    let pointer = pointer.decode_utf8().ok()?;
    let mut steps = pointer.split('/');
    steps.next().filter(|anchor| anchor.is_empty())?;
    steps.try_fold(root, |at, step| match at {
        Json::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => at.get(&step.replace("~1", "/").replace("~0", "~")),
    })
}

impl<'a> Schema<'a> {
    pub(crate) fn root(root: &'a Json) -> Self {
        Self::within(root, [root])
    }

    /// Follows `$ref` and `allOf` from each of `parts`.
    pub(crate) fn within(root: &'a Json, parts: impl IntoIterator<Item = &'a Json>) -> Self {
        let mut schema = Self {
            root,
            parts: Vec::new(),
        };
        parts.into_iter().for_each(|part| schema.add(part));
        schema
    }

    fn add(&mut self, part: &'a Json) {
        let mut pending = vec![part];
        while let Some(part) = pending.pop() {
            if self.parts.iter().any(|known| std::ptr::eq(*known, part)) {
                continue;
            }
            self.parts.push(part);
            pending.extend(part.items_at("allOf").iter().rev());
            pending.extend(part.text_at("$ref").and_then(|to| resolve(self.root, to)));
        }
    }

    /// The same for two schemas made of the same parts of a document.
    pub(crate) fn identity(&self) -> Vec<*const Json> {
        self.parts.iter().map(|part| &raw const **part).collect()
    }

    /// The nearest value of a keyword.
    pub(crate) fn annotation(&self, keyword: &str) -> Option<&'a Json> {
        self.parts.iter().find_map(|part| part.get(keyword))
    }

    pub(crate) fn accepts_anything(&self) -> bool {
        self.parts.iter().all(|part| {
            let asserts = |(keyword, _): &(String, Json)| is_assertion(keyword);
            **part != Json::Bool(false) && !part.members().iter().any(asserts)
        })
    }

    pub(crate) fn accepts_nothing(&self) -> bool {
        self.parts.contains(&&Json::Bool(false))
    }

    /// The ways to be valid; none if there are too many to list.
    pub(crate) fn branches(&self) -> Option<Vec<Branch<'a>>> {
        self.branches_at(0, &mut { MOST_COMBINATIONS })
    }

    fn branches_at(&self, depth: usize, budget: &mut usize) -> Option<Vec<Branch<'a>>> {
        let mut branches = Vec::new();
        let mut pending = vec![(self.clone(), Vec::new())];
        while let Some((schema, mut decided)) = pending.pop() {
            *budget = budget.checked_sub(1)?;
            let Some((list, exclusive)) = schema.next_choice(&decided) else {
                let of_class = |class| Branch::new(class, &schema, &decided);
                branches.extend(Class::ALL.into_iter().filter_map(of_class));
                continue;
            };
            let split = !exclusive || exclude(self.root, list.items(), depth + 1, budget);
            decided.push(Choice { list, split });
            if !split {
                pending.push((schema, decided));
                continue;
            }
            for choice in list.items().iter().rev() {
                let mut chosen = schema.clone();
                chosen.add(choice);
                pending.push((chosen, decided.clone()));
            }
        }
        Some(branch::merge_enums(branches))
    }

    /// An `anyOf` or `oneOf` that is still open, and whether it is the latter.
    fn next_choice(&self, decided: &[Choice<'a>]) -> Option<(&'a Json, bool)> {
        let lists = self.parts.iter().flat_map(|part| {
            let of = |(keyword, exclusive)| Some((part.get(keyword)?, exclusive));
            [("anyOf", false), ("oneOf", true)].map(of)
        });
        let mut lists = lists.flatten();
        lists.find(|(list, _)| !decided.iter().any(|done| std::ptr::eq(done.list, *list)))
    }
}

/// An `anyOf` or `oneOf` that has been looked at.
#[derive(Clone)]
struct Choice<'a> {
    list: &'a Json,
    /// If not, it stays a rule that can only be compared by its text.
    split: bool,
}

/// Whether no value can fit two of `choices`, so that `oneOf` means the same as `anyOf`.
pub(crate) fn are_exclusive(root: &Json, choices: &[Json]) -> bool {
    exclude(root, choices, 0, &mut { MOST_COMBINATIONS })
}

fn exclude(root: &Json, choices: &[Json], depth: usize, budget: &mut usize) -> bool {
    if depth > DEEPEST_CHOICE {
        return false;
    }
    let mut earlier: Vec<Branch<'_>> = Vec::new();
    for choice in choices {
        let Some(branches) = Schema::within(root, [choice]).branches_at(depth, budget) else {
            return false;
        };
        if !(branches.iter()).all(|new| earlier.iter().all(|old| old.excludes(new))) {
            return false;
        }
        earlier.extend(branches);
    }
    true
}

/// Whether a keyword of JSON Schema can make a value invalid.
pub(crate) fn is_assertion(keyword: &str) -> bool {
    const GENERAL: [&str; 13] = [
        "type",
        "enum",
        "const",
        "$ref",
        "$dynamicRef",
        "$recursiveRef",
        "allOf",
        "anyOf",
        "oneOf",
        "not",
        "if",
        "then",
        "else",
    ];
    GENERAL.contains(&keyword) || Class::of_keyword(keyword).is_some()
}

/// Whether two pieces of schema say the same, with references followed into their own documents.
pub(crate) fn alike(left: (&Json, &Json), right: (&Json, &Json)) -> bool {
    let ((left_root, left), (right_root, right)) = (left, right);
    let mut followed = std::collections::HashSet::new();
    let mut pending = vec![(left, right)];
    while let Some((left, right)) = pending.pop() {
        if !left.same(right) {
            return false;
        }
        for reference in references(left) {
            if !followed.insert(reference) {
                continue;
            }
            match (
                resolve(left_root, reference),
                resolve(right_root, reference),
            ) {
                (Some(left), Some(right)) => pending.push((left, right)),
                _ if reference.starts_with('#') => pending.push((left_root, right_root)),
                _ => {}
            }
        }
    }
    true
}

fn references(json: &Json) -> Vec<&str> {
    let own = ["$ref", "$dynamicRef", "$recursiveRef"].map(|keyword| json.text_at(keyword));
    let members = json.members().iter().map(|(_, value)| value);
    let nested = members.chain(json.items()).flat_map(references);
    own.into_iter().flatten().chain(nested).collect()
}
