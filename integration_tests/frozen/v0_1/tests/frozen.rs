//! The API of both programs and of build scripts works, and the frozen files leave out no key of their formats.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use mcp_gen_codegen::Build;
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
fn the_design_uses_every_key() {
    let unused = unused_keys("schemas/design.json", &["design.yaml", "parts/errors.yaml"]);
    assert_eq!(unused, [""; 0]);
}

#[test]
fn the_scenarios_use_every_key() {
    let unused = unused_keys("schemas/scenario.json", &["scenarios.yaml"]);
    assert_eq!(unused, [""; 0]);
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
