//! What a type is in Rust and in JSON.

use mcp_gen_codegen::describe_type;
use mcp_gen_dsl::{Design, built_in_types};
use serde_json::{Value, json};

use crate::navigate::Cursor;

pub(crate) fn hover(cursor: &Cursor<'_>) -> Option<Value> {
    let (name, outline) = cursor.name()?;
    let markdown = if built_in_types().any(|word| word == name.value) {
        built_in(&name)?
    } else {
        outline
            .definitions
            .iter()
            .find(|one| one.value == name.value)?;
        let design = cursor.project.last_valid();
        match design.and_then(|design| describe_type(&design, &name)) {
            Some((rust, schema)) => blocks(&rust, &format!("{schema:#}")),
            None => "This type's Rust and JSON are shown once the design has no errors.".to_owned(),
        }
    };
    Some(json!({
        "contents": {"kind": "markdown", "value": markdown},
        "range": cursor.documents.location(&outline.sources, name.span)?.range,
    }))
}

/// The generator is asked for an alias of it, so that no second table can go out of date.
fn built_in(name: &str) -> Option<String> {
    let text = format!(
        "{{name: a, version: 1, types: {{T: {name}}}, tools: {{a: {{description: A., output: T}}}}}}"
    );
    let (alias, schema) = describe_type(&Design::parse("design.yaml", &text).ok()?, "T")?;
    let rust = alias.rsplit_once("= ")?.1.trim_end().trim_end_matches(';');
    Some(blocks(rust, &format!("{schema:#}")))
}

/// No line of either starts with a fence: descriptions are inside comments and strings.
fn blocks(rust: &str, schema: &str) -> String {
    format!(
        "```rust\n{}\n```\n\n```json\n{schema}\n```",
        rust.trim_end()
    )
}
