//! Copying mcp-gen's own crates into a new one, so that it builds wherever it is taken.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use mcp_gen_templates::Source;
use walkdir::WalkDir;

use super::files::NewFiles;
use crate::fault::{Fault, Outcome};
use crate::manifest::Manifest;

/// Adds the crates of `source`, and gives their new place.
pub(super) fn add(source: &Source, files: &mut NewFiles) -> Outcome<Source> {
    let folders = source.folders().ok_or_else(|| {
        Fault::usage(
            "`--vendor` copies from a folder, and this source is a git URL; \
             leave it out, or name a checkout with `--runtime PATH`",
        )
    })?;
    let mut copies = BTreeMap::new();
    for (name, folder) in folders {
        let (folder, copy) = (Path::new(folder), format!("vendor/{name}"));
        let manifest = Manifest::read(folder).map(|manifest| manifest.standalone());
        let unreadable = || Fault::input(format!("cannot read the manifest of `{name}`"));
        files.add(
            format!("{copy}/Cargo.toml"),
            manifest.ok_or_else(unreadable)?,
        );
        let walks = ["LICENSE", "src"].map(|part| WalkDir::new(folder.join(part)));
        for entry in walks.into_iter().flatten() {
            let entry = entry.map_err(Fault::input)?;
            let file = entry.path();
            if let Ok(inside) = file.strip_prefix(folder)
                && file.is_file()
            {
                let contents = fs::read(file).map_err(Fault::io(file))?;
                files.add(Path::new(&copy).join(inside), contents);
            }
        }
        copies.insert(name.clone(), copy);
    }
    Ok(Source::checkout(copies))
}
