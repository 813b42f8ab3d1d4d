//! The operations of a document, their names, and the choice among them.

use std::collections::{BTreeSet, HashMap, HashSet};

use glob::Pattern;
use heck::ToSnakeCase;
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::Inspect;

use super::source::Source;
use super::{prose, text_of};
use crate::unique;

const METHODS: [&str; 9] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];
const LONGEST_NAME: usize = 64;
/// Paths can share their operations by reference, so a small document can have many.
const MOST_OPERATIONS: usize = 50_000;

pub(super) struct Operation<'a> {
    pub(super) name: String,
    /// In upper case.
    pub(super) method: String,
    pub(super) path: &'a str,
    /// The path item that holds it.
    pub(super) item: &'a Json,
    pub(super) json: &'a Json,
}

impl Operation<'_> {
    pub(super) fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    /// `--tags` separates by commas.
    pub(super) fn tags(&self) -> Vec<String> {
        let tags = self.json.items_at("tags").iter();
        let tags = tags.filter_map(|tag| prose(Some(&text_of(tag).replace([',', '\n'], " "))));
        tags.collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect()
    }

    pub(super) fn description(&self) -> String {
        let [summary, details] = ["summary", "description"]
            .map(|key| prose(self.json.text_at(key)).or_else(|| prose(self.item.text_at(key))));
        let text = match (summary, details) {
            (Some(summary), Some(details)) if !details.contains(&summary) => {
                format!("{summary}\n\n{details}")
            }
            (summary, details) => details.or(summary).unwrap_or_else(|| self.route()),
        };
        match self.json.flag_at("deprecated") {
            Some(true) => format!("Deprecated. {text}"),
            _ => text,
        }
    }

    /// The name that it would like, after the rank of its claim.
    fn claim(&self) -> (usize, String) {
        let id = self
            .json
            .get("operationId")
            .map(text_of)
            .unwrap_or_default();
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let words = |text: &str| {
            let words = text
                .split(|c| !is_allowed(c))
                .filter(|word| !word.is_empty());
            words.collect::<Vec<_>>().join("_")
        };
        match words(&id) {
            name if name.is_empty() => {
                (2, words(&self.route().replace('{', " by ")).to_snake_case())
            }
            name if name.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
                (1, format!("_{name}"))
            }
            name => (usize::from(name != id), name),
        }
    }

    /// `name`, with a suffix that depends on nothing but the route.
    fn marked(&self, name: &str) -> String {
        let fnv = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let hash = self.route().bytes().fold(0x811c_9dc5, fnv);
        format!("{name:.50}_{hash:08x}")
    }
}

pub(super) fn all<'a>(
    source: Source<'a>,
    notes: &mut Vec<String>,
) -> Result<Vec<Operation<'a>>, String> {
    let mut operations = Vec::new();
    let paths = source
        .root()
        .get("paths")
        .map(|paths| source.follow(paths))
        .transpose()?;
    let paths = paths.map_or(&[][..], Inspect::members).iter();
    for (path, item) in paths.filter(|(path, _)| !path.starts_with("x-")) {
        let item = match source.follow(item) {
            Ok(item) => item,
            Err(cause) => {
                notes.push(format!("the path `{path}` was left out: {cause}"));
                continue;
            }
        };
        let usual = (item.members().iter())
            .filter(|(key, _)| METHODS.contains(&&*key.to_ascii_lowercase()));
        for (method, json) in usual.chain(item.members_at("additionalOperations")) {
            let method = method.to_ascii_uppercase();
            match source.follow(json) {
                Ok(json @ Json::Object(_)) => operations.push(Operation {
                    name: String::new(),
                    method,
                    path,
                    item,
                    json,
                }),
                other => {
                    let cause = other.err().unwrap_or_else(|| "it is not a map".to_owned());
                    notes.push(format!("`{method} {path}` was left out: {cause}"));
                }
            }
        }
        if operations.len() > MOST_OPERATIONS {
            return Err(format!(
                "the document has more than {MOST_OPERATIONS} operations"
            ));
        }
    }
    name(&mut operations, notes);
    Ok(operations)
}

/// Of two equal claims neither wins, so that no name depends on the order, or passes to a newcomer.
fn name(operations: &mut [Operation<'_>], notes: &mut Vec<String>) {
    let claims: Vec<_> = operations.iter().map(Operation::claim).collect();
    let mut rivals: HashMap<&str, [usize; 3]> = HashMap::new();
    for (rank, wanted) in &claims {
        rivals.entry(wanted).or_default()[*rank] += 1;
    }
    let mut taken = HashSet::new();
    for (operation, (rank, wanted)) in operations.iter_mut().zip(&claims) {
        let is_disputed = rivals[wanted.as_str()][..=*rank].iter().sum::<usize>() > 1;
        let is_taken = |name: &str| rivals.contains_key(name) || taken.contains(name);
        operation.name = match is_disputed || wanted.len() > LONGEST_NAME {
            true => unique(&operation.marked(wanted), is_taken),
            false => wanted.clone(),
        };
        if is_disputed {
            let (name, route) = (&operation.name, operation.route());
            notes.push(format!(
                "`{name}` ({route}) has a suffix, as another operation is also called `{wanted}`"
            ));
        }
        taken.insert(operation.name.clone());
    }
}

/// Which operations become tools: those that fit some entry of each list that has any.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub tags: Vec<String>,
    /// Each is a path with all below it, or a pattern with `*`.
    pub paths: Vec<String>,
    pub methods: Vec<String>,
    /// By `operationId`, or by the tool's name.
    pub operations: Vec<String>,
    pub read_only: bool,
}

type Fits = fn(&Operation<'_>, &str) -> bool;

impl Selection {
    pub(super) fn apply(&self, operations: &mut Vec<Operation<'_>>) -> Result<(), String> {
        let filters: [(&str, &[String], Fits); 4] = [
            ("tag", &self.tags, |one, wanted| {
                one.tags()
                    .iter()
                    .any(|tag| tag.eq_ignore_ascii_case(wanted))
            }),
            ("path", &self.paths, |one, wanted| {
                let rest = one.path.strip_prefix(wanted.trim_end_matches('/'));
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                    || Pattern::new(wanted).is_ok_and(|pattern| pattern.matches(one.path))
            }),
            ("method", &self.methods, |one, wanted| {
                one.method.eq_ignore_ascii_case(wanted)
            }),
            ("operation", &self.operations, |one, wanted| {
                one.name == wanted || one.json.text_at("operationId") == Some(wanted)
            }),
        ];
        for (flag, values, fits) in filters {
            let is_unknown = |value: &&String| !operations.iter().any(|one| fits(one, value));
            if let Some(value) = values.iter().find(is_unknown) {
                let tags: BTreeSet<_> = operations.iter().flat_map(Operation::tags).collect();
                let known = match flag {
                    "tag" if tags.is_empty() => "; the document has no tags".to_owned(),
                    "tag" => format!("; the tags are {}", Vec::from_iter(tags).join(", ")),
                    _ => String::new(),
                };
                return Err(format!("no operation fits `--{flag} {value}`{known}"));
            }
        }
        let had_any = !operations.is_empty();
        operations.retain(|one| {
            let is_safe = matches!(&*one.method, "GET" | "HEAD" | "OPTIONS" | "QUERY" | "TRACE");
            (is_safe || !self.read_only)
                && (filters.iter()).all(|(_, values, fits)| {
                    values.is_empty() || values.iter().any(|value| fits(one, value))
                })
        });
        match had_any && operations.is_empty() {
            true => Err("no operation fits all of the flags that choose them".to_owned()),
            false => Ok(()),
        }
    }
}
