//! `discovery`, `pinned` and `schemas` in each command, and `lint --host`.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

const SHOP: &str = "\
name: shop
version: 1.0.0
apis:
  shop: {url: 'http://127.0.0.1:1'}
tools:
  edit:
    description: Change an order.
    input:
      id: string
      price?: number
      note?: {type: string, nullable: true, maxLength: 9}
      labels?: map<string>
      size: {type: u8, default: 3}
    request: PATCH /orders/{id}
  stock.get:
    description: Say what is left.
    request: GET /warehouses
";

fn shop(server: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", format!("{SHOP}server: {server}\n"));
    sandbox
}

fn names(listing: &Value) -> Vec<&str> {
    let tools = listing["tools"].as_array().unwrap().iter();
    tools.map(|tool| tool["name"].as_str().unwrap()).collect()
}

fn codes(sandbox: &Sandbox, flags: &[&str]) -> Vec<String> {
    let ran = sandbox.run(&[&["lint", "design.yaml", "--format", "json"], flags].concat());
    let found = ran.exits(0).json();
    let found = found["diagnostics"].as_array().unwrap().iter();
    let mut codes = Vec::from_iter(found.map(|one| one["code"].as_str().unwrap().to_owned()));
    codes.sort();
    codes
}

#[test]
fn the_design_and_the_flags_choose_what_is_listed() {
    let sandbox = shop("{discovery: search, pinned: [edit]}");
    let serve =
        |flags: &[&str]| sandbox.run(&[&["serve", "design.yaml", "--catalog"], flags].concat());
    let stand_ins = ["search_tools", "call_tool", "call_read_only_tool"];
    assert_eq!(
        names(&serve(&[]).json()),
        [&stand_ins[..], &["edit"]].concat()
    );
    assert_eq!(
        names(&serve(&["--read-only", "--pin", "stock.get"]).json()),
        [&stand_ins[..], &["stock.get"]].concat()
    );
    assert_eq!(
        names(&serve(&["--discovery", "list"]).json()),
        ["edit", "stock.get"]
    );
    assert_has(
        &serve(&["--discovery", "find"]).exits(2).stderr,
        "not one of list, search",
    );
    serve(&["--pin", "edt"]).fails_with(r#"there is no tool "edt" to pin"#);

    let found = sandbox.run(&[
        "call",
        "search_tools",
        "query=warehouse",
        "--json",
        "--",
        "design.yaml",
    ]);
    assert_eq!(names(&found.json()["structuredContent"]), ["stock.get"]);
    assert_has(
        &sandbox.run(&["docs", "design.yaml"]).stdout,
        "`call_read_only_tool`, `edit`.",
    );
}

#[test]
fn a_wrong_pin_and_a_taken_name_are_errors() {
    assert_has(
        &shop("{pinned: [edut]}")
            .run(&["lint", "design.yaml"])
            .exits(1)
            .stderr,
        "`edit`",
    );
    let sandbox = Sandbox::new();
    let design = SHOP.replace("stock.get", "call_tool");
    sandbox.write("design.yaml", &design);
    let served = sandbox.run(&["serve", "design.yaml", "--discovery", "search"]);
    served.fails_with(r#"a tool of its own named "call_tool""#);
    sandbox.write("design.yaml", design + "server: {discovery: search}");
    assert_has(
        &sandbox.run(&["lint", "design.yaml"]).exits(1).stderr,
        "duplicate-name",
    );
}

#[test]
fn an_api_gets_what_a_strict_host_meant_with_all_its_digits() {
    let sandbox = shop("{discovery: search, schemas: strict, arguments: strict}");
    let steps = r#"
scenarios:
  - name: edits
    steps:
      - call: edit
        with: {id: A, price: null, note: null, labels: [{key: a, value: b}], size: null}
        api: {request: PATCH /orders/A, body: {$exact: {labels: {a: b}, size: 3}}}
      - call: call_tool
        with: {name: edit, arguments: '{"id": "A", "note": {"set_null": true}}'}
        api: {request: PATCH /orders/A, body: {$exact: {note: null, size: 3}}}
      - call: call_tool
        with: {name: edit, arguments: '{"id": "A", "note": "far too long"}'}
        expect: {invalid: /note}
"#;
    sandbox.write("steps.yaml", steps);
    assert_has(
        &sandbox
            .run(&["test", "steps.yaml", "--design", "design.yaml"])
            .exits(0)
            .stdout,
        " 0 failed",
    );

    sandbox.write(
        "design.yaml",
        SHOP.replace("request: PATCH /orders/{id}", "request: GET /orders/{id}"),
    );
    let steps = r#"
scenarios:
  - name: digits
    steps:
      - call: call_tool
        with: {name: edit, arguments: '{"id": "A", "price": 0.10000000000000000001}'}
        api: {request: GET /orders/A, query: {price: '0.10000000000000000001'}}
"#;
    sandbox.write("steps.yaml", steps);
    sandbox
        .run(&[
            "test",
            "steps.yaml",
            "--",
            "design.yaml",
            "--discovery",
            "search",
        ])
        .exits(0);
}

#[test]
fn the_catalog_has_the_schemas_that_are_served() {
    for subset in ["strict", "gemini"] {
        let sandbox = shop(&format!("{{schemas: {subset}}}"));
        let catalog = sandbox.run(&["catalog", "design.yaml"]).json();
        assert_eq!(
            catalog,
            sandbox.run(&["serve", "design.yaml", "--catalog"]).json()
        );
        assert_eq!(
            catalog["tools"][0]["inputSchema"]["properties"]["labels"]["items"]["required"],
            json!(["key", "value"])
        );
        sandbox.run(&["test", "--design", "design.yaml"]).exits(0);
    }
}

#[test]
fn diff_calls_them_breaking() {
    let sandbox = shop("{discovery: search, pinned: [edit], schemas: gemini}");
    sandbox.write("old.yaml", SHOP);
    let changes = sandbox
        .run(&["diff", "old.yaml", "design.yaml"])
        .exits(1)
        .stdout;
    for part in ["`discovery`", "`schemas`", "now pins"] {
        assert_has(&changes, part);
    }
}

#[test]
fn lint_tells_what_one_host_refuses() {
    let sandbox = shop("{}");
    for host in ["claude", "claude-code", "claude-desktop"] {
        assert_eq!(codes(&sandbox, &["--host", host]), ["tool-name"]);
    }
    assert_eq!(
        codes(&sandbox, &["--host", "openai"]),
        ["schema-subset", "tool-name"]
    );
    for host in ["Gemini", "gemini-cli"] {
        let found = codes(&sandbox, &["--host", host]);
        assert_eq!(found, ["nullable-input", "schema-subset"]);
    }
    let said = sandbox
        .run(&["lint", "design.yaml", "--host", "openai"])
        .stderr;
    assert_has(
        &said,
        "`edit` has `maxLength`, an object that names no key, an optional field",
    );
    assert_has(
        &sandbox
            .run(&["lint", "design.yaml", "--host", "emacs"])
            .exits(2)
            .stderr,
        "cursor",
    );
    assert!(codes(&shop("{schemas: gemini}"), &["--host", "gemini"]).is_empty());
    assert!(codes(&shop("{discovery: search}"), &["--host", "claude"]).is_empty());
}

#[test]
fn lint_suggests_search_for_more_tools_than_a_host_takes() {
    let tools = String::from_iter(
        (0..101).map(|at| format!("  t{at}: {{description: Answer., tags: [all]}}\n")),
    );
    let (sandbox, design) = (
        Sandbox::new(),
        format!("name: many\nversion: 1.0.0\ntools:\n{tools}"),
    );
    sandbox.write("design.yaml", &design);
    assert!(codes(&sandbox, &["--host", "vscode"]).is_empty());
    assert_has(
        &sandbox
            .run(&["lint", "design.yaml", "--host", "windsurf"])
            .stderr,
        "discovery: search",
    );
    sandbox.write("design.yaml", design + "server: {discovery: search}");
    assert!(codes(&sandbox, &["--host", "windsurf"]).is_empty());
}

#[test]
fn a_hub_searches_and_calls_what_its_servers_do_not_list() {
    let sandbox = shop("{discovery: search}");
    let server = json!({"command": env!("CARGO_BIN_EXE_mcp-gen"), "args": ["serve", "design.yaml", "--mock"]});
    sandbox.write(
        "mcp.json",
        json!({"mcpServers": {"shop": server}}).to_string(),
    );
    let found = sandbox.run(&[
        "call",
        "--search",
        "update an order",
        "--config",
        "mcp.json",
        "--json",
    ]);
    assert_eq!(names(&found.exits(0).json()), ["mcp_shop_edit"]);
    let none = sandbox
        .run(&["call", "--search", "zzzzzz", "--config", "mcp.json"])
        .exits(0);
    assert_eq!(none.stdout, "");
    assert_has(&none.stderr, "no tool matches");
    // Only its schema says that this id is a string.
    sandbox
        .run(&["call", "mcp_shop_edit", "id=7", "--config", "mcp.json"])
        .exits(0);
    sandbox
        .run(&["call", "edit", "id=7", "--", "design.yaml", "--mock"])
        .exits(0);
}

#[test]
fn a_task_takes_strict_arguments_also_through_the_caller() {
    let sandbox = Sandbox::new();
    let tool = "{description: Tag., task: true, input: {labels: 'map<string>'}}";
    let design = format!("{{name: shop, version: 1, tools: {{tag: {tool}}}}}");
    sandbox.write("design.yaml", design);
    let pairs = r#"{"labels": [{"key": "a", "value": "b"}]}"#;
    let wrapped = format!(r#"{{"name": "tag", "arguments": {pairs}}}"#);
    for (name, arguments) in [("tag", pairs), ("call_tool", wrapped.as_str())] {
        let mut command = vec!["call", name, arguments, "--", "design.yaml"];
        command.extend("--mock --schemas strict --discovery search".split(' '));
        assert_has(&sandbox.run(&command).exits(0).stderr, "Following the task");
    }
}

const RENAMED: &str = "\
name: shop
version: 1.0.0
server: {arguments: strict}
types:
  Tree:
    fields:
      labels: {type: 'map<string>', alias: marks}
      branches?: {type: 'array<Tree>', alias: twigs}
tools:
  plant:
    description: Put a tree in the ground.
    alias: sow_seed
    input:
      tree: {oneOf: [Tree, string], alias: shrub}
      depth?: {type: u8, alias: hole}
  sow:
    description: Sow a seed.
";

#[test]
fn a_field_under_its_alias_is_turned_back_from_a_subset() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", RENAMED);
    let pairs = json!([{"key": "a", "value": "b"}]);
    let twig = json!({"marks": pairs, "twigs": null});
    for (schemas, sent) in [
        (
            "strict",
            json!({"shrub": {"marks": pairs, "twigs": [twig]}, "hole": null}),
        ),
        ("gemini", json!({"shrub": {"marks": pairs}})),
    ] {
        let sent = sent.to_string();
        let mut command = vec!["call", "plant", sent.as_str()];
        command.extend("-- design.yaml --mock --schemas".split(' '));
        command.push(schemas);
        sandbox.run(&command).exits(0);
    }
}

#[test]
fn a_search_finds_a_tool_by_its_alias() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", RENAMED);
    for (query, expected) in [
        ("query=sow_seed", ["plant", "sow"]),
        ("query=seeds", ["sow", "plant"]),
    ] {
        let mut command = vec!["call", "search_tools", query, "--json"];
        command.extend("-- design.yaml --mock --discovery search".split(' '));
        let found = sandbox.run(&command).exits(0).json();
        assert_eq!(names(&found["structuredContent"]), expected);
    }
}
