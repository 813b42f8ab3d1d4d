//! Large inputs give the right result, of a size in step with theirs.

use mcp_gen_diff::diff;
use mcp_gen_migrate::import_rust;
use serde_json::{Value, json};

use crate::import_mcp::{import, listing};

fn tool(field: Value, definitions: Value) -> Value {
    let input = json!({"type": "object", "properties": {"f": field}, "$defs": definitions});
    json!({"name": "t", "description": "T.", "inputSchema": input})
}

fn reference(number: usize) -> Value {
    json!({"$ref": format!("#/$defs/T{number}")})
}

/// Types that each have a `link` to the next, and a field that `other` makes of the same reference.
fn ring(count: usize, other: impl Fn(Value) -> Value) -> Value {
    let definition = |number| {
        let next = reference((number + 1) % count);
        let properties = json!({"link": next, "other": other(next)});
        (
            format!("T{number}"),
            json!({"type": "object", "properties": properties}),
        )
    };
    json!([tool(reference(0), (0..count).map(definition).collect())])
}

fn lines(old: &Value, new: &Value) -> Vec<String> {
    let changes = diff(&listing(old), &listing(new));
    changes.changes().iter().map(ToString::to_string).collect()
}

#[test]
fn a_ring_of_types_imports_as_those_types() {
    let catalog = ring(1000, |next| json!({"type": "array", "items": next}));
    let imported = import(&catalog);
    assert_eq!(imported.design().matches("other?: array<T").count(), 1000);
    assert!(imported.design().len() < catalog.to_string().len());
}

#[test]
fn parts_that_would_each_copy_the_ring_stay_one_schema() {
    let catalog = ring(300, |next| json!({"not": next}));
    let imported = import(&catalog);
    assert_eq!(imported.design().matches("schema:").count(), 1);
    assert_eq!(imported.design().matches("not:").count(), 300);
    assert!(
        imported.notes()[0].starts_with("`input` of the tool `t` stays a `schema:` as a whole")
    );
}

#[test]
fn a_faulty_definition_that_all_tools_repeat_is_named_once() {
    let shared =
        json!({"T0": {"type": "object", "properties": {"a": {"type": "string", "default": null}}}});
    let tools = (0..300).map(|number| {
        let mut tool = tool(reference(0), shared.clone());
        tool["name"] = json!(format!("t{number}"));
        tool
    });
    let imported = import(&tools.collect());
    assert_eq!(imported.design().matches("schema:").count(), 1);
    assert_eq!(imported.design().matches("f?: T0\n").count(), 300);
}

#[test]
fn one_value_is_missed_among_many() {
    let with = |count: u32| json!([tool(json!({"enum": Vec::from_iter(0..count)}), json!({}))]);
    assert_eq!(
        lines(&with(30_001), &with(30_000)),
        ["tool `t`, input.f: no longer allows 30000"]
    );
}

#[test]
fn one_variant_is_missed_among_many() {
    let variant = |number| json!({"type": "object", "properties": {"by": {"const": format!("v{number}")}}, "required": ["by"]});
    let with = |count| {
        json!([tool(
            json!({"oneOf": Value::from_iter((0..count).map(variant))}),
            json!({})
        )])
    };
    assert_eq!(
        lines(&with(2501), &with(2500)),
        ["tool `t`, input.f: the variant with `by` \"v2500\" was removed"]
    );
}

#[test]
fn every_change_in_a_ring_is_told_in_a_short_line() {
    let with = |most: u8| ring(1000, |_| json!({"type": "string", "maxLength": most}));
    let lines = lines(&with(4), &with(5));
    let is_right = |line: &String| {
        line.len() < 500 && line.ends_with(".other: `maxLength` changed from 4 to 5")
    };
    assert!(lines.iter().all(is_right), "{:?}", lines.last());
    assert_eq!(lines.len(), 1000);
}

#[test]
fn a_ring_of_rust_types_imports_with_what_each_flattens() {
    let derive = "#[derive(Serialize, Deserialize)] pub struct";
    let types = (0..500).map(|n| {
        let next = (n + 1) % 500;
        format!("{derive} T{n} {{ next: Vec<T{next}>, #[serde(flatten)] rest: R{n} }} {derive} R{n} {{ inner: u8 }}\n")
    });
    let store = "pub struct Store; impl Store { pub fn get(&self) -> T0 {} }".to_owned();
    let design = design_of(store + &types.collect::<String>());
    assert_eq!(design.matches("next: array<T").count(), 500);
    assert_eq!(design.matches("inner: u8").count(), 1000);
}

#[test]
fn each_type_is_found_through_its_own_glob_among_many() {
    let modules = (0..500).map(|n| {
        format!(
            "mod m{n} {{ use super::*; #[derive(Deserialize)] pub struct T{n} {{ a: String }} }} pub use m{n}::*;
             impl Store {{ pub fn put{n}(&self, value: T{n}) {{}} }}\n"
        )
    });
    let design = design_of("pub struct Store;".to_owned() + &modules.collect::<String>());
    assert_eq!(design.matches("rust: crate::T").count(), 500);
}

fn design_of(source: String) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("lib.rs");
    std::fs::write(&file, source).unwrap();
    import_rust(&[file], "Store").unwrap().design().to_owned()
}

#[test]
fn a_change_is_found_at_the_end_of_a_chain_of_unions() {
    let with = |last: &str| {
        let link = |n: usize| {
            (
                format!("T{n}"),
                json!({"anyOf": [reference(n + 1), {"type": "null"}]}),
            )
        };
        let mut links: Value = (0..3000).map(link).collect();
        links["T3000"] = json!({"type": last});
        json!([tool(reference(0), links)])
    };
    assert_eq!(
        lines(&with("number"), &with("integer")),
        ["tool `t`, input.f: the type changed from number to integer"]
    );
}
