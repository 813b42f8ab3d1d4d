//! Copying a design into a new crate, with the files that it names where it expects them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use mcp_gen_codegen::Design;
use mcp_gen_templates::Scaffold;

use super::files::NewFiles;
use crate::fault::{Fault, Outcome};
use crate::manifest;

/// What a new crate has at its top, or what Cargo would give a meaning there.
const TAKEN: [&str; 12] = [
    ".cargo",
    ".schemas",
    "Cargo.lock",
    "Cargo.toml",
    "benches",
    "build.rs",
    "design.yaml",
    "examples",
    "scenarios.yaml",
    "src",
    "target",
    "tests",
];

/// Adds the files of the design at `path`, and tells where in the crate at `folder` the design will be.
pub(super) fn add(
    design: &Design,
    path: &Path,
    folder: &Path,
    files: &mut NewFiles,
) -> Outcome<String> {
    let (real_base, name) = split(path)?;
    if let Ok(inside) = real_base.strip_prefix(folder) {
        return Ok(with_slashes(&inside.join(name)));
    }
    let places = places(design, path)?;
    for (place, file) in &places {
        let mut contents = std::fs::read(file).map_err(Fault::io(file))?;
        if file == path {
            contents = with_schema(&contents, place.matches('/').count());
        }
        files.add(place, contents);
    }
    Ok(places[0].0.clone())
}

/// The real folder of the design at `path`, and its file's name.
fn split(path: &Path) -> Outcome<(PathBuf, &OsStr)> {
    let base = manifest::absolute(path.parent().unwrap_or(Path::new("")));
    Ok((
        base.map_err(Fault::io(path))?,
        path.file_name().unwrap_or_default(),
    ))
}

/// The way to `file` from the design at `path`, unless the design names it by an absolute path.
fn relative<'a>(file: &'a Path, path: &Path) -> Option<&'a Path> {
    let written = file.strip_prefix(path.parent()?).ok()?;
    written.is_relative().then_some(written)
}

/// Where each file goes in a copy of the design at `path`, and where it is now. The design's own is first.
pub(crate) fn places(design: &Design, path: &Path) -> Outcome<Vec<(String, PathBuf)>> {
    let (real_base, name) = split(path)?;
    // A file named by an absolute path is found from anywhere, and stays where it is.
    let others = design.files().iter().filter(|file| *file != path);
    let others: BTreeMap<_, _> = others
        .filter_map(|file| Some((normalized(&real_base, relative(file, path)?), file)))
        .collect();

    let fits_at_top = |file: &PathBuf| {
        (file.strip_prefix(&real_base))
            .is_ok_and(|file| !TAKEN.iter().any(|taken| file.starts_with(taken)))
    };
    let holds_all = |above: &&Path| others.keys().all(|file| file.starts_with(above));
    let common = real_base.ancestors().find(holds_all).unwrap_or(&real_base);
    let at_top = others.keys().all(fits_at_top);
    let place = |file: &Path| {
        Path::new(if at_top { "" } else { "design" })
            .join(file.strip_prefix(common).unwrap_or(file))
    };
    let own_place = if at_top {
        PathBuf::from("design.yaml")
    } else {
        place(&real_base.join(name))
    };

    let mut all = vec![(with_slashes(&own_place), path.to_owned())];
    for (file, original) in &others {
        all.push((with_slashes(&place(file)), original.to_path_buf()));
    }
    Ok(all)
}

/// Starts a design, which lies `depth` folders down, with the line that tells editors its schema.
pub(super) fn with_schema(design: &[u8], depth: usize) -> Vec<u8> {
    let text = str::from_utf8(design).map(|text| text.trim_start_matches('\u{feff}'));
    match text {
        // JSON has no comments, and a NUL means UTF-16.
        Ok(text) if !text.trim_start().starts_with('{') && !text.contains('\0') => {
            let is_old = |line: &&str| line.starts_with("# yaml-language-server: $schema=");
            let old = text.split_inclusive('\n').next().filter(is_old);
            let rest = text.strip_prefix(old.unwrap_or("")).unwrap_or(text);
            let end = if rest.contains("\r\n") { "\r\n" } else { "\n" };
            let (up, schema) = ("../".repeat(depth), Scaffold::DESIGN_SCHEMA);
            format!("# yaml-language-server: $schema={up}{schema}{end}{rest}").into_bytes()
        }
        _ => design.to_vec(),
    }
}

/// Links are not followed: the copy must be where the path says, not where a link leads.
fn normalized(base: &Path, relative: &Path) -> PathBuf {
    let mut path = base.to_owned();
    for part in relative.components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            Component::CurDir => {}
            part => path.push(part),
        }
    }
    path
}

fn with_slashes(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}
