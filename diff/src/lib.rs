//! The changes between two versions of a server, and whether each breaks its clients.
//!
//! This crate is a part of the `mcp-gen` command, and has no API of its own. Its items can change in any release.

#![doc(hidden)]

mod effect;
mod extensions;
mod keywords;
mod operations;
mod pairing;
mod requests;
mod rust_types;
mod schemas;
mod settings;
mod upstream;
mod written;

use std::fmt;

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::Listing;
use mcp_gen_listing::json::{object, printable};

use crate::effect::Flow;
pub use crate::upstream::diff_upstream;

/// Lists the changes from `old` to `new`. What cannot be decided counts as breaking.
pub fn diff(old: &Listing, new: &Listing) -> Diff {
    let mut found = Diff::default();
    operations::compare(old, new, &mut found);
    rust_types::compare(&old.rust_types, &new.rust_types, &mut found);
    match (&old.unlisted, &new.unlisted) {
        (Some(old), Some(new)) => settings::compare(old, new, &mut found),
        (None, None) => {}
        _ => found.skipped.push(
            "scopes, notifications and server settings, which a catalog does not show".to_owned(),
        ),
    }
    if new.unlisted.is_none() && found.changes.iter().any(Change::could_have_an_alias) {
        let aliases = "aliases, which a catalog does not show; if one keeps an old name working, give the new design in place of its catalog";
        found.skipped.push(aliases.to_owned());
    }
    for (side, listing) in [("old", old), ("new", new)] {
        let notes = listing.notes.iter();
        found.skipped.extend(
            notes.map(|note| printable(&format!("the spelling on the {side} side, where {note}"))),
        );
    }
    found.changes.sort_by_key(|change| !change.breaking);
    found
}

/// `path` and then `step`. A chain of types can make a path as long as the input, so in a long one a count stands for the middle.
fn extended(path: &str, step: &str) -> String {
    const KEPT: usize = 200;
    let cut = |at| (at..path.len()).find(|at| path.is_char_boundary(*at));
    let (head, rest) = path.split_at(cut(KEPT).unwrap_or(path.len()));
    let counted = rest.strip_prefix("…(").and_then(|rest| {
        let (count, rest) = rest.split_once(" bytes)…")?;
        Some((count.parse::<usize>().ok()?, rest))
    });
    let (count, rest) = counted.unwrap_or((0, rest));
    match (0..=rest.len().saturating_sub(KEPT)).rfind(|at| rest.is_char_boundary(*at)) {
        Some(more @ 1..) => format!("{head}…({} bytes)…{}{step}", count + more, &rest[more..]),
        _ => format!("{path}{step}"),
    }
}

/// The changes between two servers, the breaking ones first. It displays as a report for people.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    changes: Vec<Change>,
    skipped: Vec<String>,
}

/// One change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Whether a client that worked before may stop working.
    pub breaking: bool,
    /// `tool`, `resource`, `prompt`, `notification`, `server`, `skill`, or what another section of a design holds, such as `error`.
    pub kind: &'static str,
    /// Its name, which is the old one after a renaming. Empty for the server.
    pub name: String,
    /// The place within it, such as `input.labels[]`; empty if the change is to the whole.
    pub path: String,
    /// What changed.
    pub message: String,
}

impl Change {
    /// Whether this is the loss of a name that clients send.
    fn could_have_an_alias(&self) -> bool {
        let says = |start: &str| self.message.starts_with(start);
        match self.path.as_str() {
            "" => self.kind == "tool" && (says("removed") || says("renamed to")),
            path => !path.starts_with("output") && says(schemas::FIELD_REMOVED),
        }
    }
}

impl Diff {
    /// Every change.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Whether any change is breaking.
    pub fn is_breaking(&self) -> bool {
        self.changes.iter().any(|change| change.breaking)
    }

    /// What could not be compared, because only one side tells of it.
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// `{breaking, changes: [{breaking, kind, name, path, message}], skipped}`.
    pub fn to_json(&self) -> serde_json::Value {
        let change = |change: &Change| {
            serde_json::json!({
                "breaking": change.breaking,
                "kind": change.kind,
                "name": change.name,
                "path": change.path,
                "message": change.message,
            })
        };
        let changes: Vec<_> = self.changes.iter().map(change).collect();
        serde_json::json!({"breaking": self.is_breaking(), "changes": changes, "skipped": self.skipped})
    }

    fn about<'a>(&'a mut self, kind: &'static str, name: &'a str) -> Subject<'a> {
        Subject {
            diff: self,
            kind,
            name,
        }
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.changes.is_empty() {
            return writeln!(f, "No changes.");
        }
        for change in &self.changes {
            let verdict = if change.breaking {
                "breaking"
            } else {
                "compatible"
            };
            writeln!(f, "{verdict:<10}  {change}")?;
        }
        let breaking = self.changes.iter().filter(|change| change.breaking).count();
        writeln!(
            f,
            "\n{breaking} breaking, {} compatible",
            self.changes.len() - breaking
        )
    }
}

/// One line, without the verdict.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = self.kind.to_owned();
        if !self.name.is_empty() {
            line += &format!(" `{}`", self.name);
        }
        if !self.path.is_empty() {
            line += &format!(", {}", self.path);
        }
        f.write_str(&printable(&format!("{line}: {}", self.message)))
    }
}

/// Adds changes to one operation.
struct Subject<'a> {
    diff: &'a mut Diff,
    kind: &'static str,
    name: &'a str,
}

impl Subject<'_> {
    fn add(&mut self, breaking: bool, path: &str, message: impl Into<String>) {
        self.diff.changes.push(Change {
            breaking,
            kind: self.kind,
            name: self.name.to_owned(),
            path: path.to_owned(),
            message: message.into(),
        });
    }

    /// Compares two schemas, either of which may be absent or null. With none, a client sends nothing.
    fn schemas(&mut self, path: &str, flow: Flow, old: Option<&Json>, new: Option<&Json>) {
        let nothing = object([
            ("type", "object".into()),
            ("additionalProperties", false.into()),
        ]);
        let [old, new] = [old, new].map(|schema| {
            let schema = schema.filter(|schema| **schema != Json::Null);
            schema.or(Some(&nothing).filter(|_| flow == Flow::FromClient))
        });
        match (old, new) {
            (None, None) => {}
            (Some(_), None) => self.add(true, path, "its schema was removed"),
            (None, Some(_)) => self.add(false, path, "it now has a schema"),
            (Some(old), Some(new)) => {
                for finding in schemas::compare(old, new, path, flow) {
                    self.add(finding.effect.breaks(flow), &finding.path, finding.message);
                }
            }
        }
    }

    /// Reports something that clients rely on, if it was lost or gained.
    fn guarantee(&mut self, old_and_new: [bool; 2], lost: &str, gained: &str) {
        match old_and_new {
            [true, false] => self.add(true, "", lost),
            [false, true] => self.add(false, "", gained),
            _ => {}
        }
    }

    /// Reports a plain value that differs.
    fn value(&mut self, breaking: bool, what: &str, old: Option<&str>, new: Option<&str>) {
        match (old, new) {
            (Some(old), Some(new)) if old != new => {
                self.add(
                    breaking,
                    "",
                    format!("{what} changed from `{old}` to `{new}`"),
                );
            }
            (Some(old), None) => self.add(breaking, "", format!("{what} `{old}` was removed")),
            (None, Some(new)) => self.add(false, "", format!("{what} `{new}` was added")),
            _ => {}
        }
    }
}
