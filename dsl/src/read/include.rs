//! `include`: gathering the sections of several files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::Reader;
use super::keys::{INCLUDED, Keys};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Spanned, identity};
use crate::yaml::{self, Entry};

const DEEPEST_INCLUDE: usize = 64;

#[derive(Default)]
struct Walk {
    /// The files being read, outermost first, each with the `include` that it is following.
    open: Vec<Spanned<PathBuf>>,
    seen: HashSet<PathBuf>,
    files: Vec<Keys>,
}

impl Reader<'_> {
    /// The top level of each file that `root` includes. A file reached twice is read once.
    pub(super) fn included(&mut self, root: &Keys) -> Vec<Keys> {
        let mut walk = Walk::default();
        let path = self
            .sources
            .file(root.owner.file)
            .map(|file| identity(file.path()));
        self.follow(root, &path.unwrap_or_default(), &mut walk);
        walk.files
    }

    fn follow(&mut self, file: &Keys, id: &Path, walk: &mut Walk) {
        let includes = file.get("include").filter(|node| !node.is_null());
        for path in self.one_or_more(includes, Self::path) {
            walk.open.push(path.span.with(id.to_owned()));
            self.incomplete |= self.include(&path, walk).is_none();
            walk.open.pop();
        }
    }

    fn include(&mut self, path: &Spanned<PathBuf>, walk: &mut Walk) -> Option<()> {
        let id = identity(path);
        if let Some(start) = walk.open.iter().find(|open| open.value == id) {
            let error = Code::IncludeCycle
                .error(format!("`{}` includes itself", path.display()))
                .at(path.span, "the cycle closes here");
            let start = Some(start.span).filter(|start| *start != path.span);
            let error = start
                .into_iter()
                .fold(error, |e, at| e.at(at, "and starts here"));
            return self.fail(error.help("remove it: every file sees the names of all others"));
        }
        if walk.open.len() > DEEPEST_INCLUDE {
            let message = format!("includes nest more than {DEEPEST_INCLUDE} deep");
            return self.fail(Code::LimitExceeded.error(message).at(path.span, ""));
        }
        if walk.seen.insert(id.clone()) {
            let bytes = match (self.unsaved)(&id) {
                Some(text) => text.into_bytes(),
                None => self.read_file(path)?,
            };
            let root = yaml::parse(path, &bytes, self.sources, self.found)?;
            let keys = self.keys(&root, root.span, &INCLUDED);
            self.incomplete |= keys.broken;
            self.follow(&keys, &id, walk);
            walk.files.push(keys);
        }
        Some(())
    }

    /// The entries of one section in all files.
    pub(super) fn section(&mut self, files: &[&Keys], section: &str) -> Vec<Entry> {
        let mut first_places: HashMap<&str, Span> = HashMap::new();
        let mut all = Vec::new();
        for node in files.iter().filter_map(|file| file.get(section)) {
            let entries = self.entries(node, section);
            self.incomplete |= entries.is_none();
            for entry in entries.unwrap_or_default() {
                let (name, span) = (entry.name(), entry.key.span);
                if let Some(first) = first_places.get(name) {
                    self.report(defined_twice(name, span, *first));
                    continue;
                }
                if name.trim().is_empty() || name.contains(char::is_control) {
                    let error =
                        Code::BadName.error("a name cannot be blank or hold a control character");
                    self.report(error.at(span, ""));
                }
                first_places.insert(name, span);
                all.push(entry.clone());
            }
        }
        all
    }
}

pub(super) fn defined_twice(name: &str, again: Span, first: Span) -> Diagnostic {
    Code::DuplicateName
        .error(format!("`{name}` is defined twice"))
        .at(again, "again here")
        .at(first, "first here")
        .help("remove or rename one of them")
}
