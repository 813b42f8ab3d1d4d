//! Which design a file belongs to. An editor sends every YAML file, and most belong to none.

use std::path::{Path, PathBuf};

use mcp_gen_dsl::source::{Sources, identity};
use mcp_gen_dsl::{Design, design_keys, yaml};
use walkdir::{DirEntry, WalkDir};

use crate::documents::Documents;

/// The search for a design ends after this many files and folders.
const MOST_SEARCHED: usize = 50_000;

/// The main file of each design that the file at `path` is, or is included by.
/// With no `workspaces`, no other file is looked at.
pub(crate) fn designs(
    path: &Path,
    documents: &Documents,
    workspaces: Option<&[PathBuf]>,
) -> Vec<PathBuf> {
    let file = identity(path);
    let text = documents.text(&file).unwrap_or_default();
    let keys = top_keys(&text);
    if is_design(&keys) {
        return vec![path.to_owned()];
    }
    let may_be_part = keys.is_empty() || keys.iter().any(|key| is_known(key));
    let Some(workspaces) = workspaces.filter(|_| may_be_part) else {
        return Vec::new();
    };
    let mended = |file: &Path| Some(yaml::mend(&documents.text(file)?));
    let includes_it = |other: &PathBuf| {
        let text = documents.text(&identity(other)).unwrap_or_default();
        let keys = if text.contains("include") {
            top_keys(&text)
        } else {
            Vec::new()
        };
        is_design(&keys)
            && (Design::outlined(other, &mended).1.sources.paths()).any(|one| identity(one) == file)
    };
    let mut found: Vec<_> = neighbours(&file, workspaces).filter(includes_it).collect();
    if found.is_empty() && path.file_stem().is_some_and(|stem| stem == "design") {
        found.push(path.to_owned());
    }
    found
}

/// The YAML files of the workspace around `file`; with none, those of its folder and of the folders above.
fn neighbours(file: &Path, workspaces: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let workspace = workspaces.iter().find(|folder| file.starts_with(folder));
    let above = (file.ancestors().skip(1))
        .filter(|folder| workspace.is_none_or(|root| !folder.starts_with(root)));
    let walks: Vec<_> = (workspace.map(WalkDir::new).into_iter())
        .chain(above.map(|folder| WalkDir::new(folder).max_depth(1)))
        .collect();
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let entries =
        (walks.into_iter()).flat_map(move |walk| walk.into_iter().filter_entry(is_searched));
    (entries
        .take(MOST_SEARCHED)
        .flatten()
        .map(DirEntry::into_path))
    .filter(|path| {
        path.extension()
            .is_some_and(|end| end == "yaml" || end == "yml")
    })
}

/// Other formats have a `name` with `services` or `resources` too, but mostly keys of their own.
fn is_design(keys: &[String]) -> bool {
    let has = |wanted: &str| keys.iter().any(|key| key == wanted);
    let offers = [
        "tools",
        "resources",
        "prompts",
        "notifications",
        "types",
        "apis",
    ]
    .into_iter()
    .any(has);
    let unknown = keys
        .iter()
        .filter(|key| !is_known(key) && !key.starts_with("x-"));
    let is_named = has("name") || has("version");
    ((is_named && offers) || (has("name") && has("version") && has("include")))
        && unknown.count() * 2 < keys.len()
}

fn is_known(key: &str) -> bool {
    design_keys().any(|known| known == key)
}

/// Block style is read by its lines, which is quick and does not mind mistakes.
fn top_keys(text: &str) -> Vec<String> {
    if text.trim_start().starts_with('{') {
        let root = yaml::parse(
            Path::new(""),
            text.as_bytes(),
            &mut Sources::default(),
            &mut Vec::new(),
        );
        let entries = root
            .iter()
            .flat_map(|root| root.as_map().unwrap_or_default());
        return entries.map(|entry| entry.name().to_owned()).collect();
    }
    let lines = text
        .lines()
        .filter(|line| !line.starts_with([' ', '\t', '#', '-']));
    (lines.filter_map(|line| {
        Some(
            line.split_once(':')?
                .0
                .trim_matches(['"', '\'', ' '])
                .to_owned(),
        )
    }))
    .collect()
}
