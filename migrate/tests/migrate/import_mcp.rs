//! `import mcp`.

use mcp_gen_codegen::Catalog;
use mcp_gen_diff::diff;
use mcp_gen_dsl::Design;
use mcp_gen_migrate::{Imported, Listing, import_mcp};
use serde_json::{Value, json};

pub(crate) fn listing(catalog: &Value) -> Listing {
    Listing::parse("catalog", &catalog.to_string()).unwrap()
}

#[track_caller]
pub(crate) fn import(catalog: &Value) -> Imported {
    import_mcp(&listing(catalog), "test").unwrap_or_else(|error| panic!("{error}\n{catalog}"))
}

pub(crate) fn catalog_of(imported: &Imported) -> Value {
    Catalog::new(&Design::parse("design.yaml", imported.design()).unwrap())
        .lists()
        .to_value()
}

fn import_field(schema: &Value) -> Imported {
    let input = json!({"type": "object", "properties": {"f": schema, "other": {"type": "string"}}, "additionalProperties": false});
    import(&json!([{"name": "t", "description": "T.", "inputSchema": input}]))
}

/// The lines of the field `f`, without their indentation.
fn field_text(imported: &Imported) -> String {
    let lines = imported
        .design()
        .lines()
        .skip_while(|line| !line.starts_with("      f"));
    lines
        .take_while(|line| *line != "      other?: string")
        .map(str::trim)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn writes_each_schema_as_a_person_would() {
    let cases = [
        (
            json!({"type": "integer", "minimum": 0, "maximum": 255}),
            "f?: u8",
        ),
        (
            json!({"type": "integer", "minimum": 1}),
            "f?: {type: u64, minimum: 1}",
        ),
        (
            json!({"type": "string", "format": "date-time"}),
            "f?: datetime",
        ),
        (
            json!({"type": "array", "items": {"type": "number"}}),
            "f?: array<number>",
        ),
        (
            json!({"type": "object", "additionalProperties": {"type": "boolean"}}),
            "f?: map<boolean>",
        ),
        (json!({"type": "object", "properties": {}}), "f?: map<any>"),
        (json!({"title": "F"}), "f?: any"),
        (json!({"enum": [true, false]}), "f?: boolean"),
        (
            json!({"type": "boolean", "default": true}),
            "f: {type: boolean, default: true}",
        ),
        (
            json!({"type": ["string", "null"]}),
            "f?: {type: string, nullable: true}",
        ),
        (
            json!({"anyOf": [{"type": "string", "maxLength": 3}, {"type": "null"}], "default": null}),
            "f: {type: string, nullable: true, maxLength: 3, default: null}",
        ),
        (
            json!({"type": ["string", "number"]}),
            "f?: {oneOf: [string, number]}",
        ),
        (
            json!({"enum": ["no", "1", "a"]}),
            "f?: {enum: ['no', '1', a]}",
        ),
        (
            json!({"oneOf": [{"const": "a", "description": "First."}, {"const": "b"}]}),
            "f?: {enum: {a: First., b: null}}",
        ),
        (
            json!({"oneOf": [
                {"type": "object", "properties": {"by": {"const": "id"}, "id": {"type": "integer"}}, "required": ["by"]},
                {"type": "object", "properties": {"by": {"const": "all"}}, "required": ["by"]},
            ]}),
            "f?: tag: by oneOf: id: fields: id?: integer all: {fields: {}}",
        ),
        (
            json!({"allOf": [{"type": "string"}], "x-mcp-header": "Region"}),
            "f?: {type: string, header: Region}",
        ),
    ];
    for (schema, expected) in cases {
        assert_eq!(field_text(&import_field(&schema)), expected, "{schema}");
    }
}

#[test]
fn only_the_field_that_needs_it_stays_a_schema_and_loses_nothing() {
    let cases = [
        json!({"type": "integer", "default": "ten", "description": "A default of the wrong type."}),
        json!({"type": "string", "default": null}),
        json!({"type": "string", "not": {"const": "root"}}),
        json!({"type": "integer", "minimum": 5, "maximum": 1}),
        json!({"oneOf": [{"type": "number"}, {"type": "integer"}]}),
        json!({"type": "object", "patternProperties": {"^x-": {"type": "string"}}}),
        json!({"enum": ["a", 1]}),
    ];
    for schema in cases {
        let imported = import_field(&schema);
        assert_eq!(
            imported.design().matches("schema:").count(),
            1,
            "{}",
            imported.design()
        );
        assert_eq!(
            catalog_of(&imported)["tools"][0]["inputSchema"]["properties"]["f"],
            schema
        );
        assert!(
            imported.notes()[0].starts_with("`input.f` of the tool `t` stays a `schema:`"),
            "{:?}",
            imported.notes()
        );
    }
}

#[test]
fn a_required_field_stays_required_though_it_has_a_default() {
    let leaf = json!({"type": "string", "default": "b"});
    let properties = json!({"own": leaf, "named": {"$ref": "#/$defs/Leaf"}});
    let input = json!({"type": "object", "properties": properties, "required": ["named", "own"], "$defs": {"Leaf": leaf}});
    let imported = import(&json!([{"name": "t", "description": "T.", "inputSchema": input}]));
    assert_eq!(
        catalog_of(&imported)["tools"][0]["inputSchema"]["required"],
        input["required"]
    );
}

#[test]
fn older_drafts_are_brought_up_to_date() {
    let cases = [
        (
            json!({"type": "array", "items": [{"type": "string"}]}),
            json!({"type": "array", "prefixItems": [{"type": "string"}]}),
        ),
        (
            json!({"type": "number", "minimum": 0, "exclusiveMinimum": true}),
            json!({"type": "number", "exclusiveMinimum": 0}),
        ),
    ];
    for (old, new) in cases {
        assert_eq!(
            catalog_of(&import_field(&old))["tools"][0]["inputSchema"]["properties"]["f"],
            new
        );
    }
}

#[test]
fn a_schema_that_no_validator_takes_is_reported() {
    for schema in [
        json!({"$ref": "https://example.com/a.json"}),
        json!({"type": "text"}),
    ] {
        let imported = import_field(&schema);
        assert_eq!(field_text(&imported), "f?: any");
        assert!(
            imported.notes()[0].contains("now takes any value"),
            "{:?}",
            imported.notes()
        );
    }
}

#[test]
fn says_what_it_closed_and_left_out() {
    let input = json!({"type": "object", "properties": {"q": {"type": "string", "x-order": 1}}});
    let imported =
        import(&json!({"tools": [{"name": "t", "inputSchema": input}], "nextCursor": "2"}));
    let notes = imported.notes().join("\n");
    for part in [
        "only one page",
        "has no description",
        "now closed",
        "`x-order`",
    ] {
        assert!(notes.contains(part), "{notes}");
    }
}

#[test]
fn shapes_and_definitions_that_repeat_are_named_once() {
    let tool = |name: &str, leaf: &str| {
        let node = json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}, "leaf": {"$ref": "#/$defs/Leaf"}}});
        let properties = json!({"tree": {"$ref": "#/$defs/Node"}, "order": {"enum": ["asc", "desc"], "description": name}});
        let input = json!({"type": "object", "properties": properties, "$defs": {"Node": node, "Leaf": {"type": leaf}}});
        json!({"name": name, "description": "T.", "inputSchema": input})
    };
    let imported = import(&json!([
        tool("a", "string"),
        tool("b", "string"),
        tool("c", "number")
    ]));
    let design = Design::parse("design.yaml", imported.design()).unwrap();
    let names: Vec<_> = design
        .types
        .iter()
        .map(|named| named.name.as_str())
        .collect();
    assert_eq!(names, ["Node", "Leaf", "Node2", "Leaf2", "Order"]);
    assert!(
        imported
            .design()
            .contains("order?: {type: Order, description: b}"),
        "{}",
        imported.design()
    );
}

#[test]
fn a_catalog_of_our_own_comes_back_unchanged() {
    for name in ["awkward-names", "bench", "calculator"] {
        let path = format!(
            "{}/../integration_tests/designs/{name}.yaml",
            env!("CARGO_MANIFEST_DIR")
        );
        let before =
            Listing::parse(name, &Catalog::new(&Design::load(path).unwrap()).to_json()).unwrap();
        let imported = import_mcp(&before, name).unwrap();
        assert!(
            !imported.design().contains("schema:"),
            "{}",
            imported.design()
        );
        assert_eq!(
            diff(&before, &listing(&catalog_of(&imported))).to_string(),
            "No changes.\n"
        );
    }
}

#[test]
fn keeps_resources_prompts_and_annotations() {
    let catalog = json!({
        "tools": [{
            "name": "t", "description": "T.", "inputSchema": {"type": "object", "additionalProperties": false},
            "annotations": {"title": "Tee", "readOnlyHint": false, "destructiveHint": false, "openWorldHint": false},
            "icons": [{"src": "https://example.com/t.png"}], "_meta": {"a/b": 1},
        }],
        "resources": [{"name": "logo", "uri": "img://logo", "mimeType": "image/png"}],
        "resourceTemplates": [{"name": "user", "uriTemplate": "db://users/{id}{?fields*}", "mimeType": "application/json"}],
        "prompts": [{"name": "p", "description": "P.", "arguments": [{"name": "a", "required": true, "description": "A."}, {"name": "b"}]}],
    });
    assert_eq!(
        diff(&listing(&catalog), &listing(&catalog_of(&import(&catalog)))).to_string(),
        "No changes.\n"
    );
}

#[test]
fn listed_instances_belong_to_their_template_and_an_unusable_one_is_reported() {
    let imported = import(&json!({
        "resources": [{"name": "Ada", "uri": "db://users/1"}, {"name": "posts", "uri": "db://users/1/posts"}],
        "resourceTemplates": [{"name": "user", "uriTemplate": "db://users/{id}"}, {"name": "odd", "uriTemplate": "odd://a{#b}"}],
    }));
    let design = Design::parse("design.yaml", imported.design()).unwrap();
    assert_eq!(
        design
            .resources
            .iter()
            .map(|one| one.name.as_str())
            .collect::<Vec<_>>(),
        ["posts", "user"]
    );
    assert!(imported.design().contains("list: true"));
    assert!(
        imported.notes()[0].starts_with("the resource `odd` was left out"),
        "{:?}",
        imported.notes()
    );
}

#[test]
fn other_json_gets_a_message_that_names_the_cause() {
    let tool = r#"{"name": "a", "inputSchema": {}}"#;
    let cases = [
        ("", "is not JSON"),
        ("{\"tools\": [\n{", "line 2"),
        (&"[".repeat(10_000), "recursion limit"),
        ("42", "expected an array of tools"),
        (r#"{"tools": 1}"#, "`tools` is not an array"),
        (r#"[{"inputSchema": {}}]"#, "`tools[0]` has no `name`"),
        (r#"[{"name": "a", "parameters": {}}]"#, "no `inputSchema`"),
        (&format!("[{tool}, {tool}]"), "lists `a` twice"),
        (
            r#"{"id": 1, "error": {"code": -32601}}"#,
            "the error response",
        ),
        (
            r#"{"name": "a", "version": "1", "tools": {}}"#,
            "a design already",
        ),
        (
            r#"{"result": {"tools": []}}"#,
            "no tool, resource or prompt",
        ),
    ];
    for (text, cause) in cases {
        let error = Listing::parse("f.json", text)
            .and_then(|listing| import_mcp(&listing, "f"))
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn an_unusable_pattern_is_all_that_is_lost() {
    for pattern in ["(?i)^abc$", "("] {
        let imported = import_field(
            &json!({"type": "string", "minLength": 2, "default": "xx", "pattern": pattern}),
        );
        assert_eq!(
            field_text(&imported),
            "f: {type: string, minLength: 2, default: xx}"
        );
        let start = format!(
            "`input.f` of the tool `t` lost its `pattern` `{pattern}`, and keeps its other rules: invalid pattern: "
        );
        assert!(
            matches!(imported.notes(), [note] if note.starts_with(&start)),
            "{:?}",
            imported.notes()
        );
    }
    let list = json!({"type": "array", "items": {"type": "string", "pattern": "("}});
    assert_eq!(field_text(&import_field(&list)), "f?: array<string>");
}
