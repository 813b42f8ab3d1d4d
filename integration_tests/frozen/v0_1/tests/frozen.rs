//! The API of both programs and of build scripts works, the published schemas stay, and the frozen files
//! leave out no key of their formats.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use mcp_gen_codegen::{Build, Changes, Design, Diagnostics, Generated, generate};
use serde_json::Value;

#[test]
fn both_programs_finish_their_tour() {
    for program in [
        env!("CARGO_BIN_EXE_frozen-committed"),
        env!("CARGO_BIN_EXE_frozen-fresh"),
    ] {
        let output = Command::new(program).arg("tour").output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.stdout, b"toured\n", "{program}: {errors}");
    }
}

#[test]
fn a_build_script_refreshes_and_checks() {
    let folder = tempfile::tempdir().unwrap();
    let build = Build::new("design.yaml");
    let stale: mcp_gen_codegen::Error = build.check(folder.path()).unwrap_err();
    assert!(stale.to_string().contains("stale"), "{stale}");
    build.refresh(folder.path()).unwrap();
    build.check(folder.path()).unwrap();
}

#[test]
fn a_program_generates_and_learns_what_changed() {
    let generated: Generated = generate(&Design::load("design.yaml").unwrap()).unwrap();
    assert!(generated.features().contains(&"bytes"));
    let _: &Diagnostics = generated.warnings();
    let entry = &generated.files()[0];
    assert_eq!(entry.name(), "mod.rs");

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("leftover.rs"), entry.contents()).unwrap();
    let changes: Changes = generated.write(folder.path()).unwrap();
    assert!(changes.written().any(|path| path.ends_with("mod.rs")));
    assert!(changes.removed().any(|path| path.ends_with("leftover.rs")));
    assert!(changes.diff().contains("+pub mod types;"));
    assert!(generated.check(folder.path()).unwrap().is_empty());
}

#[test]
fn the_catalog_keeps_all_that_it_published() {
    let mut committed: Value =
        serde_json::from_str(include_str!("../src/generated/catalog.json")).unwrap();
    // The header of the file, which no client sees.
    committed.as_object_mut().unwrap().remove("$comment");
    let today = include_str!(concat!(env!("OUT_DIR"), "/generated/catalog.json"));
    assert_kept("", &committed, &serde_json::from_str(today).unwrap());
}

#[test]
fn the_design_uses_every_key() {
    let unused = unused_keys("schemas/design.json", &["design.yaml", "parts/errors.yaml"]);
    assert_eq!(unused, [""; 0]);
}

#[test]
fn the_scenarios_use_every_key() {
    let unused = unused_keys("schemas/scenario.json", &["scenarios.yaml"]);
    assert_eq!(unused, [""; 0]);
}

/// An object may gain keys. A list may not grow: a longer `required` or `enum` is another schema.
fn assert_kept(path: &str, old: &Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                let path = format!("{path}/{key}");
                let new = new.get(key).unwrap_or_else(|| panic!("{path} is gone"));
                assert_kept(&path, old, new);
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_kept(&format!("{path}/{index}"), old, new);
            }
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

/// The keys of each kind of map in the schema that none of the files has in such a map.
fn unused_keys(schema: &str, files: &[&str]) -> Vec<String> {
    let root: Value = serde_json::from_slice(&fs::read(schema).unwrap()).unwrap();
    let definitions = members(&root["definitions"]).map(|(name, schema)| (name.as_str(), schema));
    let mut unused: BTreeSet<_> = (definitions.chain([("", &root)]))
        .flat_map(|(name, schema)| {
            members(&schema["properties"]).map(move |(key, _)| format!("{name}.{key}"))
        })
        .collect();
    assert!(unused.len() > 40, "{unused:?}");
    for file in files {
        let mut yaml: serde_yaml::Value = serde_yaml::from_slice(&fs::read(file).unwrap()).unwrap();
        yaml.apply_merge().unwrap();
        strike(
            &root,
            "",
            &root,
            &serde_json::to_value(yaml).unwrap(),
            &mut unused,
        );
    }
    unused.into_iter().collect()
}

/// Removes the keys that `value` uses. `schema` is the definition `name`, or a part of it.
fn strike(root: &Value, name: &str, schema: &Value, value: &Value, unused: &mut BTreeSet<String>) {
    if let Some(reference) = schema["$ref"].as_str() {
        let name = reference.trim_start_matches("#/definitions/");
        strike(root, name, &root["definitions"][name], value, unused);
    }
    for choice in items(&schema["anyOf"]).chain(items(&schema["allOf"])) {
        strike(root, name, choice, value, unused);
    }
    for item in items(value) {
        strike(root, name, &schema["items"], item, unused);
    }
    for (key, member) in members(value) {
        let known = schema["properties"].get(key);
        if known.is_some() {
            unused.remove(&format!("{name}.{key}"));
        }
        strike(
            root,
            name,
            known.unwrap_or(&schema["additionalProperties"]),
            member,
            unused,
        );
    }
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
