//! `lint`, `catalog`, `schema` and `stub`.

use serde_json::json;

use crate::support::{Sandbox, TINY, assert_has, repository};

#[test]
fn lint_counts_the_bytes_that_the_catalog_lists() {
    let sandbox = Sandbox::new();
    let design = repository("integration_tests/designs/bench.yaml");
    let catalog = sandbox.run(&["catalog", &design]).exits(0).json();
    let report = sandbox
        .run(&["lint", &design, "--format", "json", "--deny-warnings"])
        .exits(0)
        .json();
    let table = sandbox.run(&["lint", &design]).exits(0).stdout;
    assert_eq!(report["diagnostics"], json!([]));
    for (place, name) in ["add", "create_ticket", "search"].into_iter().enumerate() {
        let bytes = catalog["tools"][place].to_string().len();
        assert_eq!(report["tools"][place]["name"], name);
        assert_eq!(report["tools"][place]["bytes"], bytes);
        let row = table.lines().find(|line| line.ends_with(name)).unwrap();
        assert_eq!(
            row.split_whitespace().next(),
            Some(bytes.to_string().as_str())
        );
    }
}

#[test]
fn a_warning_fails_lint_only_when_denied() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", TINY.replace("ping", "net.ping"));
    assert_has(
        &sandbox.run(&["lint", "design.yaml"]).exits(0).stderr,
        "warning[tool-name]",
    );
    let denied = sandbox
        .run(&["lint", "design.yaml", "--deny-warnings", "--format", "json"])
        .exits(1);
    assert_eq!(denied.json()["diagnostics"][0]["code"], "tool-name");

    sandbox.write("design.yaml", "name: [");
    sandbox
        .run(&["lint", "design.yaml"])
        .fails_with("design.yaml:1:");
}

#[test]
fn catalog_warns_of_a_schema_that_only_the_server_knows() {
    let sandbox = Sandbox::new();
    let design = TINY.replace(
        "output: text",
        "output: Pong\ntypes:\n  Pong: {rust: crate::Pong}",
    );
    sandbox.write("design.yaml", design);
    let listed = sandbox.run(&["catalog", "design.yaml"]).exits(0);
    assert_has(&listed.stderr, "--catalog");
    let keys: Vec<_> = listed.json().as_object().unwrap().keys().cloned().collect();
    assert_eq!(keys, ["prompts", "resourceTemplates", "resources", "tools"]);
}

#[test]
fn each_schema_accepts_its_own_format_alone() {
    let design = json!({"name": "a", "version": "1", "tools": {"t": {"description": "T."}}});
    let scenario = json!({"scenarios": [{"name": "a", "steps": [{"call": "t"}]}]});
    for (kind, own, other) in [
        ("design", &design, &scenario),
        ("scenario", &scenario, &design),
    ] {
        let schema = Sandbox::new().run(&["schema", kind]).exits(0).json();
        assert!(
            jsonschema::is_valid(&schema, own) && !jsonschema::is_valid(&schema, other),
            "{kind}"
        );
    }
}

#[test]
fn stub_prints_one_method_or_all() {
    let sandbox = Sandbox::new();
    let more =
        "  pong:\n    description: Other.\n  done:\n    description: Bridged.\n    call: '()'\n";
    sandbox.write("design.yaml", format!("{TINY}{more}"));
    for name in ["ping", "tools.ping"] {
        let one = sandbox.run(&["stub", "design.yaml", name]).exits(0).stdout;
        assert!(
            one.starts_with("    async fn ping(") && !one.contains("pong"),
            "{one}"
        );
    }
    let all = sandbox
        .run(&[
            "stub",
            "design.yaml",
            "--type",
            "Backend",
            "--module",
            "crate::mcp",
        ])
        .exits(0);
    assert_has(
        &all.stderr,
        "`struct Backend;`, and pass one to `crate::mcp::server`",
    );
    for part in [
        "use crate::mcp::",
        "impl Service for Backend",
        "fn ping(",
        "fn pong(",
    ] {
        assert_has(&all.stdout, part);
    }
    sandbox
        .run(&["stub", "design.yaml", "pingg"])
        .fails_with("did you mean `ping`?");
    sandbox
        .run(&["stub", "design.yaml", "done"])
        .fails_with("no `call`");
}
