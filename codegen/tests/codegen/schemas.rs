//! The published schemas, beyond what the language reference shows.

use std::fmt::Write;

use mcp_gen_codegen::Catalog;
use serde_json::{Value, json};

use crate::{design, generated};

fn first_tool(body: &str) -> Value {
    let mut catalog: Value = serde_json::from_str(&Catalog::new(&design(body)).to_json()).unwrap();
    catalog["tools"][0].take()
}

fn schema_of(types: &str, definition: &str) -> Value {
    let body = format!(
        "types: {{{types}}}\ntools: {{put: {{description: Put., input: {{value: {definition}}}}}}}"
    );
    first_tool(&body)["inputSchema"]["properties"]["value"].take()
}

/// Types `T0` to `T{length}`, each holding the next in these fields; the last holds a header.
fn chain(length: usize, fields: &[&str], operation: &str) -> String {
    let mut body = "types:\n".to_owned();
    for index in 0..length {
        let fields: Vec<_> = fields
            .iter()
            .map(|field| format!("{field}: T{}", index + 1))
            .collect();
        writeln!(body, "  T{index}: {{fields: {{{}}}}}", fields.join(", ")).unwrap();
    }
    body + &format!(
        "  T{length}: {{fields: {{end: {{type: string, header: End}}}}}}\ntools: {{put: {{description: Put., {operation}}}}}"
    )
}

#[test]
fn layers_merge_into_one_schema() {
    let types = "Code: {type: string, pattern: '^a', minLength: 2, description: Inner}";
    let merged = json!({"type": "string", "pattern": "b$", "minLength": 2, "allOf": [{"pattern": "^a"}], "description": "Outer"});
    assert_eq!(
        schema_of(
            types,
            "{type: Code, pattern: 'b$', minLength: 1, description: Outer}"
        ),
        merged
    );
    assert_eq!(
        schema_of("", "{type: u8, maximum: 300, minimum: 1}"),
        json!({"type": "integer", "minimum": 1, "maximum": 255})
    );
    assert_eq!(
        schema_of("", "u64"),
        json!({"type": "integer", "minimum": 0})
    );
}

#[test]
fn null_is_allowed_in_the_plainest_way() {
    assert_eq!(
        schema_of("", "{enum: [a], nullable: true}"),
        json!({"type": ["string", "null"], "enum": ["a", null]})
    );
    assert_eq!(schema_of("", "{type: any, nullable: true}"), json!({}));
    let recursive = schema_of(
        "Node: {fields: {next?: Node}}",
        "{type: Node, nullable: true}",
    );
    assert_eq!(
        recursive,
        json!({"anyOf": [{"$ref": "#/$defs/Node"}, {"type": "null"}]})
    );
}

#[test]
fn numbers_keep_their_digits() {
    let catalog = Catalog::new(&design(
        "tools: {put: {description: Put., input: {x: {type: number, maximum: 1.10}}}}",
    ));
    assert!(catalog.to_json().contains(r#""maximum": 1.10"#));
}

#[test]
fn a_root_is_a_plain_object_even_if_it_recurs() {
    let tool = first_tool(
        "types: {Node: {fields: {next?: Node}}}\ntools: {put: {description: Put., input: map<u64>, output: Node}}",
    );
    let values = json!({"type": "integer", "minimum": 0});
    assert_eq!(
        tool["inputSchema"],
        json!({"type": "object", "properties": {}, "additionalProperties": values})
    );
    assert_eq!(
        tool["outputSchema"]["properties"],
        json!({"next": {"$ref": "#/$defs/Node"}})
    );
}

#[test]
fn a_raw_schema_is_untouched_but_for_its_references() {
    let raw = json!({"type": "object", "properties": {"enum": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"const": {"$ref": "#"}}}});
    let tool = first_tool(&format!(
        "types: {{Raw: {{schema: {raw}}}}}\ntools: {{put: {{description: Put., input: Raw, output: array<Raw>}}}}"
    ));
    assert_eq!(tool["inputSchema"], raw);
    let mut moved = raw;
    moved["properties"]["enum"]["$ref"] = json!("#/$defs/Raw/$defs/a");
    assert_eq!(tool["outputSchema"]["$defs"], json!({"Raw": moved}));
}

#[test]
fn a_header_is_published_only_in_an_input() {
    let tool = first_tool(&chain(1, &["next"], "input: T0, output: T0"));
    let end = |schema: &str| tool[schema]["properties"]["next"]["properties"]["end"].clone();
    assert_eq!(
        end("inputSchema"),
        json!({"type": "string", "x-mcp-header": "End"})
    );
    assert_eq!(end("outputSchema"), json!({"type": "string"}));
}

#[test]
fn types_are_shared_only_where_inlining_would_grow_too_large() {
    let definitions = |length| {
        let tool = first_tool(&chain(length, &["left", "right"], "output: T0"));
        tool["outputSchema"]["$defs"]
            .as_object()
            .map_or(0, |all| all.len())
    };
    assert_eq!([8, 9, 100].map(definitions), [0, 9, 100]);
}

#[test]
fn a_long_chain_of_types_does_not_exhaust_the_stack() {
    let generated = generated(&chain(1500, &["next"], "output: T0"));
    let catalog: Value = serde_json::from_str(crate::file(&generated, "catalog.json")).unwrap();
    assert_eq!(
        catalog["tools"][0]["outputSchema"]["$defs"]
            .as_object()
            .unwrap()
            .len(),
        1500
    );
}

#[test]
fn sizes_and_missing_schemas_are_reported() {
    let body =
        "types: {Thing: {rust: crate::Thing}}\ntools: {get: {description: Get., output: Thing}}";
    let (catalog, tool) = (Catalog::new(&design(body)), first_tool(body));
    let size = &catalog.tool_sizes()[0];
    let expected =
        [&tool, &tool["inputSchema"], &tool["outputSchema"]].map(|json| json.to_string().len());
    assert_eq!(
        [size.total, size.input_schema, size.output_schema],
        expected
    );
    assert!(
        catalog
            .warnings()
            .to_string()
            .contains("the schema of `crate::Thing` is not known")
    );
}
