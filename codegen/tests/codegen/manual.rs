//! Each example in the language reference generates the Rust and the JSON shown after it.

use mcp_gen_codegen::{Design, Generated, generate};
use serde_json::Value;

use crate::{file, generated};

#[test]
fn the_reference_shows_what_is_generated() {
    let manual = std::fs::read_to_string("../docs/reference/language.md").unwrap();
    let blocks = manual.split("```").skip(1).step_by(2);
    let (mut current, mut checked) = (None, 0);
    for (language, text) in blocks.map(|block| block.split_once('\n').unwrap()) {
        match language.trim_end() {
            "yaml" if text.starts_with("name:") => {
                current = Some(generate(&Design::parse("design.yaml", text).unwrap()).unwrap());
            }
            "yaml" => current = Some(generated(text)),
            "rust" => assert_has_rust(current.as_ref().unwrap(), text),
            "json" => {
                let catalog = file(current.as_ref().unwrap(), "catalog.json");
                let [whole, part] = [catalog, text].map(|json| serde_json::from_str(json).unwrap());
                assert!(contains(&whole, &part), "{text}is not in\n{catalog}");
            }
            other => panic!("an example in {other} is not checked"),
        }
        checked += 1;
    }
    assert!(checked > 40, "only {checked} examples were found");
}

/// Its lines must come in order, whatever the spacing.
fn assert_has_rust(generated: &Generated, shown: &str) {
    let squeeze = |text: &str| {
        text.split_whitespace()
            .collect::<String>()
            .replace(",)", ")")
    };
    let files = generated.files().iter().map(|file| file.contents());
    let source: String = files.collect();
    let squeezed = squeeze(&source);
    let mut rest = squeezed.as_str();
    for line in shown.lines().filter(|line| line.trim() != "// …") {
        rest = rest
            .split_once(&squeeze(line))
            .unwrap_or_else(|| panic!("`{line}` is not in\n{source}"))
            .1;
    }
}

fn contains(whole: &Value, part: &Value) -> bool {
    whole == part
        || match whole {
            Value::Array(items) => items.iter().any(|item| contains(item, part)),
            Value::Object(members) => members.values().any(|member| contains(member, part)),
            _ => false,
        }
}
