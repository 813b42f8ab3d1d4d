//! `mcp-gen design.yaml`, and what all commands have in common.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Sandbox, TINY, assert_has};

#[test]
fn writes_beside_the_design_and_then_finds_nothing_to_do() {
    let sandbox = Sandbox::new();
    sandbox.write("my app/design.yaml", TINY);
    let first = sandbox.run(&["my app/design.yaml"]).exits(0);
    assert_has(&first.stderr, "mod.rs");
    assert_eq!(first.stdout, "");
    assert_has(&sandbox.read("my app/src/generated/mod.rs"), "@generated");
    assert_has(
        &sandbox.run(&["my app/design.yaml"]).exits(0).stderr,
        "up to date",
    );
    sandbox.run(&["my app/design.yaml", "--check"]).exits(0);
}

#[test]
fn check_shows_a_diff_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", TINY);
    sandbox
        .run(&["design.yaml", "--out", "out", "--check"])
        .exits(1);
    assert!(!sandbox.path("out").exists());

    sandbox.run(&["design.yaml", "--out", "out"]).exits(0);
    sandbox.write("design.yaml", TINY.replace("times", "count"));
    let stale = sandbox
        .run(&["design.yaml", "--out", "out", "--check"])
        .exits(1);
    assert_has(&stale.stdout, "+    pub count: u8");
    assert_has(&stale.stderr, "run `mcp-gen design.yaml --out out`");
    assert_has(&sandbox.read("out/types.rs"), "pub times: u8");

    let report = sandbox.run(&["design.yaml", "--out", "out", "--check", "--format", "json"]);
    assert_eq!(report.exits(1).json()["stale"], true);
}

#[test]
fn a_bad_design_names_its_place_and_leaves_the_files() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", TINY);
    sandbox.run(&["design.yaml"]).exits(0);
    let before = sandbox.read("src/generated/types.rs");
    sandbox.write("design.yaml", TINY.replace("u8", "strnig"));

    let plain = sandbox.run(&["design.yaml"]).exits(1);
    assert_has(&plain.stderr, "design.yaml:6:20");
    assert!(!plain.stderr.contains('\x1b'), "a pipe gets no colour");
    let report = sandbox
        .run(&["design.yaml", "--format", "json"])
        .exits(1)
        .json();
    let error = &report["diagnostics"][0];
    assert_eq!(
        (&error["severity"], &error["line"]),
        (&json!("error"), &json!(6))
    );
    assert_eq!(sandbox.read("src/generated/types.rs"), before);
}

#[test]
fn a_file_of_the_users_is_not_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", TINY);
    sandbox.write("src/generated/mod.rs", "mine");
    sandbox
        .run(&["design.yaml"])
        .fails_with("was not written by mcp-gen");
    let report = sandbox
        .run(&["design.yaml", "--format", "json"])
        .exits(1)
        .json();
    assert_eq!(report["diagnostics"][0]["code"], "unusable-file");
    assert_eq!(sandbox.read("src/generated/mod.rs"), "mine");
}

#[test]
fn names_the_features_that_the_manifest_lacks() {
    let inherited = "{ workspace = true }\n[workspace.dependencies]\nmcp-gen-runtime = { path = 'r', features = ['uuid'] }";
    let cases = [
        (
            "other = '1'",
            Some("of mcp-gen and `features = [\"uuid\"]`"),
        ),
        (
            "mcp-gen-runtime = { path = 'r' }",
            Some("add \"uuid\" to its `features`"),
        ),
        (
            "mcp-gen-runtime = { path = 'r', default-features = false }",
            Some("add \"pattern\", \"uuid\" to"),
        ),
        (
            "mcp-gen-runtime = { path = 'r', features = ['uuid'] }",
            None,
        ),
        (
            "mcp-gen-runtime = { path = 'r' }\n[features]\nmcp = ['mcp-gen-runtime?/uuid']",
            None,
        ),
        (&format!("mcp-gen-runtime = {inherited}"), None),
    ];
    let sandbox = Sandbox::new();
    sandbox.write(
        "design.yaml",
        TINY.replace("times: u8", "id: uuid, code: {type: string, pattern: a}"),
    );
    for (dependency, help) in cases {
        sandbox.write(
            "Cargo.toml",
            format!("[package]\nname = 'app'\n[dependencies]\n{dependency}\n"),
        );
        let stderr = sandbox.run(&["design.yaml"]).exits(0).stderr;
        match help {
            Some(help) => assert_has(&stderr, help),
            None => assert!(!stderr.contains("warning"), "{dependency}: {stderr}"),
        }
    }
}

#[test]
fn a_wrong_call_exits_2_and_a_missing_file_1() {
    let sandbox = Sandbox::new();
    let calls: [&[&str]; 6] = [
        &[],
        &["--check"],
        &["a.yaml", "b.yaml"],
        &["lint"],
        &["schema", "other"],
        &["design.yaml", "--format", "xml"],
    ];
    for call in calls {
        assert_eq!(sandbox.run(call).exits(2).stdout, "", "{call:?}");
    }
    sandbox.run(&["absent.yaml"]).fails_with("absent.yaml");
}

#[test]
fn a_bare_word_is_a_command_and_never_a_design() {
    let sandbox = Sandbox::new();
    sandbox.write("plan", TINY);
    let cases: [(&[&str], _); 3] = [
        (&["lnt", "design.yaml"], "did you mean `lint`?"),
        (
            &["generate", "design.yaml"],
            "`mcp-gen design.yaml` generates",
        ),
        (&["plan"], "write `./plan`"),
    ];
    for (call, help) in cases {
        assert_has(&sandbox.run(call).exits(2).stderr, help);
    }
    sandbox.run(&["./plan"]).exits(0);
    sandbox.run(&["help", "lint"]).exits(0);
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["schema", "design"]);
    let output = command
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
