//! `import openapi`, `serve` and `diff`, on small documents.

mod files;
mod meaning;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, assert_has};

const SHOP: &str = include_str!("openapi/shop.yaml");

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("openapi.yaml", SHOP);
    sandbox
}

/// Also writes the result to `design.yaml`.
#[track_caller]
fn import(sandbox: &Sandbox, flags: &[&str]) -> Ran {
    let ran = sandbox
        .run(&[&["import", "openapi", "openapi.yaml"], flags].concat())
        .exits(0);
    sandbox.write("design.yaml", &ran.stdout);
    ran
}

fn tools(sandbox: &Sandbox) -> Vec<Value> {
    let catalog = sandbox.run(&["catalog", "design.yaml"]).exits(0).json();
    catalog["tools"].as_array().unwrap().clone()
}

fn names(sandbox: &Sandbox) -> Vec<String> {
    let tools = tools(sandbox).into_iter();
    tools
        .map(|tool| tool["name"].as_str().unwrap().to_owned())
        .collect()
}

fn with_paths(paths: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "openapi.yaml",
        json!({"openapi": "3.1.0", "paths": paths}).to_string(),
    );
    sandbox
}

fn taking(schema: &Value) -> Value {
    json!({"post": {"requestBody": {"content": {"application/json": {"schema": schema}}}}})
}

#[track_caller]
fn passes(sandbox: &Sandbox, scenarios: &str) {
    sandbox.write("steps.yaml", scenarios);
    let ran = sandbox.run(&["test", "steps.yaml", "--", "design.yaml"]);
    assert_has(&ran.exits(0).stdout, "ok ");
}

#[test]
fn requests_keep_the_meaning_of_the_document() {
    let sandbox = shop();
    let ran = import(&sandbox, &["--outputs"]);
    assert_has(&ran.stdout, "url: https://eu.shop.example.com/v1");
    assert_has(&ran.stderr, "credentials must be given in MCP_API_TOKEN");
    assert_has(&ran.stderr, "A model will get 7 tools");
    passes(&sandbox, include_str!("openapi/shop-steps.yaml"));
}

#[test]
fn one_header_is_the_credentials_of_every_server() {
    let sandbox = Sandbox::new();
    let own = "operationId: attach\n      servers: [{url: 'http://127.0.0.1:2'}]";
    let document = SHOP.replace("https://{region}.shop.example.com", "http://127.0.0.1:1");
    sandbox.write("openapi.yaml", document.replace("operationId: attach", own));
    assert_has(&import(&sandbox, &[]).stdout, "http://127.0.0.1:2");
    assert_has(
        &sandbox.run(&["serve", "openapi.yaml"]).exits(1).stderr,
        "cannot use the API",
    );
    let listed = sandbox.run(&[
        "call",
        "--",
        "openapi.yaml",
        "--api-header",
        "Authorization: Bearer a",
    ]);
    assert_has(&listed.exits(0).stdout, "attach");
}

#[test]
fn a_document_in_place_of_a_design_gets_one_error_that_says_what_to_do() {
    let sandbox = shop();
    sandbox.write("swagger.json", r#"{"swagger": "2.0", "paths": {}}"#);
    for command in ["lint", "catalog", "docs"] {
        for file in ["openapi.yaml", "swagger.json"] {
            let errors = sandbox.run(&[command, file]).exits(1).stderr;
            assert_has(&errors, "mcp-gen import openapi");
            assert_has(&errors, "mcp-gen serve");
            assert_eq!(errors.matches("error[").count(), 1, "{errors}");
        }
    }
    let diff = sandbox.run(&["diff", "swagger.json", "design.yaml"]);
    assert_has(&diff.exits(2).stderr, "mcp-gen import openapi");
}

#[test]
fn swagger_is_read() {
    let sandbox = Sandbox::new();
    sandbox.write("openapi.yaml", include_str!("openapi/swagger.yaml"));
    assert_has(
        &import(&sandbox, &[]).stdout,
        "url: http://files.example.com/v2",
    );
    passes(&sandbox, include_str!("openapi/swagger-steps.yaml"));
}

#[test]
fn a_discriminator_finds_the_heirs_of_its_schema() {
    let sandbox = Sandbox::new();
    sandbox.write("openapi.yaml", include_str!("openapi/pets.yaml"));
    import(&sandbox, &[]);
    let takes = jsonschema::validator_for(&tools(&sandbox)[0]["inputSchema"]).unwrap();
    for (pet, is_valid) in [
        (json!({"kind": "Pet"}), true),
        (json!({"kind": "Cat", "lives": 9}), true),
        (json!({"kind": "big-cat", "lives": 1, "mane": true}), true),
        (json!({"kind": "Cat", "lives": 10}), false),
        (json!({"kind": "Lion"}), false),
    ] {
        assert_eq!(takes.is_valid(&json!({"body": pet})), is_valid, "{pet}");
    }
}

#[test]
fn flags_choose_operations_in_import_and_in_serve() {
    let sandbox = shop();
    let cases: [(&[&str], &[&str]); 5] = [
        (&["--tag", "payments"], &["pay"]),
        (&["--path", "/orders/*/files"], &["attach"]),
        (
            &["--method", "put,patch"],
            &["orders_update", "put_orders_by_id_tags"],
        ),
        (&["--operation", "orders/update"], &["orders_update"]),
        (
            &["--read-only", "--path", "/orders"],
            &["listOrders", "getOrder"],
        ),
    ];
    for (flags, expected) in cases {
        import(&sandbox, flags);
        assert_eq!(names(&sandbox), expected);
        assert!(
            tools(&sandbox)
                .iter()
                .all(|tool| tool.get("outputSchema").is_none())
        );
        let served = sandbox.run(&[&["serve", "openapi.yaml", "--catalog"], flags].concat());
        assert_eq!(served.exits(0).json()["tools"], json!(tools(&sandbox)));
    }
    let unknown = sandbox.run(&["import", "openapi", "openapi.yaml", "--tag", "pay"]);
    unknown.fails_with("the tags are orders, payments");
    assert_has(
        &sandbox
            .run(&["serve", "design.yaml", "--tag", "orders"])
            .exits(2)
            .stderr,
        "`--tags`",
    );
}

#[test]
fn names_are_valid_and_survive_additions() {
    let long = "a".repeat(80);
    let named = |id: &str| json!({"get": {"operationId": id}});
    let mut paths = json!({"/b": named("x_y"), "/c": named(&long), "/d": named("x_y"), "/e/{id}": {"get": {}}, "/f": named("z_z")});
    let sandbox = with_paths(&paths);
    import(&sandbox, &[]);
    let before = names(&sandbox);
    assert_eq!([&before[3], &before[4]], ["get_e_by_id", "z_z"]);
    assert!(before[0].starts_with("x_y_") && before[2].starts_with("x_y_"));
    assert!(before.iter().all(|name| name.len() <= 64));

    paths["/a"] = named("z.z");
    paths["/aa"] = named(&format!("{long}b"));
    paths["/aaa"] = named("x_y");
    let sandbox = with_paths(&paths);
    assert_has(&import(&sandbox, &[]).stderr, "(GET /aaa) has a suffix");
    assert_eq!(names(&sandbox)[3..], before);
}

#[test]
fn a_title_in_any_alphabet_gives_the_name() {
    let sandbox = Sandbox::new();
    for (title, name) in [
        ("Caf\u{e9} API", "cafe-api"),
        ("Cafe\u{301} API", "cafe-api"),
        ("Банк", "bank"),
    ] {
        let paths = json!({"/a": {"get": {}}});
        let document = json!({"openapi": "3.1.0", "info": {"title": title}, "paths": paths});
        sandbox.write("openapi.yaml", document.to_string());
        assert_has(&import(&sandbox, &[]).stdout, &format!("name: {name}\n"));
    }
}

#[test]
fn a_bad_part_costs_only_itself() {
    let sandbox = with_paths(&json!({
        "/a": {"get": {"parameters": [{"$ref": "#/nowhere"}]}},
        "/b/{": {"get": {}},
        "/c": taking(&json!({"properties": {
            "loop": {"$ref": "#/paths/x-loop"},
            "word": {"type": "string", "pattern": "(", "maxLength": 3},
        }})),
        "/d": {"$ref": "#/paths/x-loop"},
        "x-loop": {"$ref": "#/paths/x-loop"},
    }));
    let notes = import(&sandbox, &[]).stderr;
    for note in [
        "(GET /a) was left out: nothing is at `#/nowhere`",
        "(GET /b/{) was left out",
        "`/d` was left out",
        "a cycle",
        "lost its `pattern`",
    ] {
        assert_has(&notes, note);
    }
    let fields = json!({"loop": {}, "word": {"type": "string", "maxLength": 3}});
    assert_eq!(tools(&sandbox)[0]["inputSchema"]["properties"], fields);
}

#[test]
fn common_slips_get_the_meaning_that_was_intended() {
    let base = json!({"properties": {"a": {}}});
    let sandbox = with_paths(&json!({"/a": taking(&json!({"properties": {
        "list": {"type": "array", "items": {"type": "string"}, "enum": ["a", "b"]},
        "flag": {"type": "boolean", "enum": [true, false]},
        "untyped": {"enum": [true, false]},
        "digits": {"type": "boolean", "enum": [0, 1]},
        "agreed": {"type": "boolean", "enum": ["true"], "default": false},
        "closed": {"allOf": [base], "unevaluatedProperties": false},
    }}))}));
    assert!(!import(&sandbox, &[]).stdout.contains("schema:"));
    let takes = jsonschema::validator_for(&tools(&sandbox)[0]["inputSchema"]).unwrap();
    assert!(
        takes.is_valid(&json!({"list": ["b"], "flag": false, "agreed": true, "closed": {"a": 1}}))
    );
    for wrong in [
        json!({"list": ["c"]}),
        json!({"agreed": false}),
        json!({"closed": {"b": 1}}),
    ] {
        assert!(!takes.is_valid(&wrong), "{wrong}");
    }
}

#[test]
fn a_choice_of_required_fields_is_told_to_the_model() {
    let schema = json!({"properties": {"a": {}, "b": {}, "c": {}}, "oneOf": [{"required": ["a"]}, {"required": ["b", "c"]}]});
    let sandbox = with_paths(&json!({"/a": taking(&schema)}));
    assert_has(
        &import(&sandbox, &[]).stderr,
        "leaves the `oneOf` of its body for the API to check",
    );
    assert_eq!(
        tools(&sandbox)[0]["description"],
        "POST /a\n\nGive exactly one of these: a; b and c."
    );
}

#[test]
fn a_list_that_a_client_would_refuse_comes_in_pages() {
    let field = json!({"properties": {"text": {"$ref": "#/paths/x-long"}}});
    let mut paths = json!({"x-long": {"type": "string", "description": "a".repeat(1 << 20)}});
    (0..10).for_each(|number| paths[format!("/{number}")] = taking(&field));
    let sandbox = with_paths(&paths);
    let served = ["serve", "openapi.yaml", "--api", "http://127.0.0.1:1"];
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let list =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}});
    sandbox.write("request.json", format!("{list}\n"));
    let request = std::fs::File::open(sandbox.path("request.json")).unwrap();
    let answer = sandbox.command(&served).stdin(request).output().unwrap();
    let page: Value = serde_json::from_slice(&answer.stdout).unwrap();
    assert_eq!(page["result"]["tools"].as_array().unwrap().len(), 8);

    let all = sandbox.run(&[&["call", "--json", "--"], &served[1..]].concat());
    assert_eq!(all.exits(0).json()["tools"].as_array().unwrap().len(), 10);
}

#[test]
fn a_type_may_extend_itself() {
    let node = json!({"$ref": "#/paths/x-node"});
    let child = json!({"allOf": [node, {"properties": {"depth": {"type": "integer"}}}]});
    let sandbox = with_paths(
        &json!({"/a": taking(&node), "x-node": {"properties": {"left": child, "right": child}}}),
    );
    assert!(!import(&sandbox, &[]).stderr.contains("any value"));
    assert_has(&tools(&sandbox)[0].to_string(), "$defs");
}

#[test]
fn diff_tells_where_the_api_has_moved() {
    let sandbox = shop();
    let diff = || sandbox.run(&["diff", "design.yaml", "openapi.yaml"]);
    import(&sandbox, &[]);
    assert_has(&diff().exits(0).stdout, "No changes.");

    sandbox.write("design.yaml", include_str!("openapi/trimmed.yaml"));
    assert_has(&diff().exits(0).stdout, "No changes.");
    for (before, after, code, change) in [
        ("maxLength: 80", "maxLength: 40", 1, "`rename`, body.title"),
        (
            "name: limit,",
            "name: limit, required: true,",
            0,
            "No changes.",
        ),
        ("maximum: 100", "maximum: 5", 1, "`recent`, query.limit"),
        (
            "name: X-Tenant,",
            "name: X-Tenant, required: true,",
            1,
            "header.x-tenant: a new required field",
        ),
        (
            "explode: false",
            "explode: true",
            1,
            "`recent`, query.state: the API takes it with",
        ),
        (
            "    patch:",
            "    put:",
            1,
            "the API has no `PATCH /orders/{order}`",
        ),
        (
            "operationId: listOrders",
            "deprecated: true",
            0,
            "the API has deprecated it",
        ),
    ] {
        sandbox.write("openapi.yaml", SHOP.replace(before, after));
        assert_has(&diff().exits(code).stdout, change);
    }
}
