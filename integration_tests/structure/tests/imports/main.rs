//! Imports point one way: see "Layers" in ARCHITECTURE.md.

mod graph;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use self::graph::{Imports, imports};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The runtime's modules, lowest first.
const LAYERS: &[&[&str]] = &[
    &["value"],
    &["uri"],
    &["base"],
    &["http_client", "search"],
    &["protocol"],
    &["session"],
    &["store"],
    &["server"],
    &["tasks"],
    &["dispatch"],
    &["api", "blueprint", "client", "transport"],
    &["run"],
    &["__command", "__private"],
];

fn imports_of(root: &Path) -> Imports {
    let read = |file: &Path| fs::read_to_string(root.with_file_name(file)).ok();
    imports(&fs::read_to_string(root).unwrap(), &read)
}

/// Every import that is part of a cycle.
fn cycles(imports: &Imports) -> Vec<String> {
    let leads_to = |start: &String, goal: &String| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(module) = open.pop() {
            let next = imports.get(module).into_iter().flatten();
            open.extend(next.filter(|next| seen.insert(*next)));
        }
        seen.contains(goal)
    };
    offending(imports, |from, to| leads_to(to, from))
}

fn upward(imports: &Imports) -> Vec<String> {
    let layer = |module: &str| {
        let found = LAYERS.iter().position(|layer| layer.contains(&module));
        found.unwrap_or_else(|| panic!("give `{module}` its place in LAYERS"))
    };
    offending(imports, |from, to| {
        !from.contains("::") && layer(from) < layer(to)
    })
}

fn offending(imports: &Imports, offends: impl Fn(&String, &String) -> bool) -> Vec<String> {
    let all = imports
        .iter()
        .flat_map(|(from, to)| to.iter().map(move |to| (from, to)));
    all.filter(|(from, to)| offends(from, to))
        .map(|(from, to)| format!("{from} -> {to}"))
        .collect()
}

#[test]
fn no_published_crate_has_a_cycle_between_its_modules() {
    let (mut found, mut checked) = (Vec::new(), BTreeSet::new());
    for folder in fs::read_dir(REPOSITORY).unwrap().map(Result::unwrap) {
        let name = folder.file_name().into_string().unwrap();
        let manifest = fs::read_to_string(folder.path().join("Cargo.toml"));
        // The example's modules are generated, and hold a design's own Rust.
        if manifest.is_ok_and(|text| text.contains("publish = false")) {
            continue;
        }
        let roots = ["src/lib.rs", "src/main.rs"].map(|root| folder.path().join(root));
        for root in roots.iter().filter(|root| root.exists()) {
            found.extend(
                cycles(&imports_of(root))
                    .iter()
                    .map(|one| format!("{name}: {one}")),
            );
            checked.insert(name.clone());
        }
    }
    assert!(checked.contains("runtime") && checked.contains("cli"));
    assert!(found.is_empty(), "in a cycle:\n{}", found.join("\n"));
}

#[test]
fn no_import_points_up_the_runtimes_layers() {
    let imports = imports_of(&Path::new(REPOSITORY).join("runtime/src/lib.rs"));
    assert!(imports["dispatch"].contains("server"));
    assert_eq!(upward(&imports), [""; 0]);
}

#[test]
fn every_way_to_name_a_module_counts() {
    let with_base = |base: &str| {
        let server =
            "pub mod call { pub struct Call; } pub use self::call::Call; use crate::base::Limits;";
        let root =
            format!("mod base {{ {base} }} mod server {{ {server} }} pub use server::Call as Job;");
        imports(&root, &|_| None)
    };
    for base in [
        "use crate::server::Call;",
        "use super::{base, server::{self as other}};",
        "use crate::server::*;",
        "use crate::Job;",
        "mod inner { fn f() { drop(vec![super::super::server::Call]) } }",
        "#[cfg(test)] const A: u8 = 0; mod inner { use crate::Job; }",
    ] {
        let imports = with_base(base);
        assert_eq!(
            cycles(&imports),
            ["base -> server", "server -> base"],
            "{base}"
        );
        assert_eq!(upward(&imports), ["base -> server"], "{base}");
    }
    for base in [
        "/// See [`crate::server::Call`].\nstruct Limits;",
        "#[cfg(test)] mod tests { use crate::Job; }",
        "fn f() { quote!(super::server::Call); }",
    ] {
        assert_eq!(cycles(&with_base(base)), [""; 0], "{base}");
    }
}
