//! What `mcp-gen new` writes, and what it refuses.

use crate::support::{Sandbox, TINY, assert_has, repository};

#[test]
fn ends_with_an_entry_for_a_host() {
    let sandbox = Sandbox::new();
    let stdout = sandbox.run(&["new", "my demo"]).exits(0).stdout;
    assert_has(&stdout, "cd 'my demo'");
    let entry: serde_json::Value =
        serde_json::from_str(&stdout[stdout.find('{').unwrap()..]).unwrap();
    let manifest = sandbox.path("my demo").join("Cargo.toml");
    assert_eq!(
        entry["mcpServers"]["my-demo"]["args"][3],
        manifest.to_str().unwrap()
    );
}

#[test]
fn a_crate_of_requests_has_no_method_and_its_scenario_needs_no_secret() {
    let sandbox = Sandbox::new();
    let design = repository("integration_tests/peers/apis/django.yaml");
    sandbox.run(&["new", "demo", "--design", &design]).exits(0);
    assert_has(&sandbox.read("demo/Cargo.toml"), r#"["api"]"#);
    assert_has(&sandbox.read("demo/src/main.rs"), "server().run()");
    let test = ["test", "demo/scenarios.yaml", "--", "demo/design.yaml"];
    assert_has(&sandbox.run(&test).exits(0).stdout, "1 passed");
}

#[test]
fn the_entry_for_a_host_has_the_credentials_of_an_api() {
    let design = repository("integration_tests/peers/apis/django.yaml");
    let arguments = ["new", "demo", "--design", &design];
    let said = Sandbox::new().run(&arguments).exits(0).stdout;
    let entry: serde_json::Value = said[said.find("  {\n").unwrap()..].parse().unwrap();
    assert_eq!(entry["mcpServers"]["demo"]["env"]["NOTES_TOKEN"], "");
}

#[test]
fn wires_up_the_editor_schemas() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new", "demo"]).exits(0);
    for (file, kind) in [("design.yaml", "design"), ("scenarios.yaml", "scenario")] {
        let text = sandbox.read(&format!("demo/{file}"));
        let path = text
            .lines()
            .next()
            .unwrap()
            .strip_prefix("# yaml-language-server: $schema=")
            .unwrap();
        assert_eq!(
            sandbox.read(&format!("demo/{path}")),
            sandbox.run(&["schema", kind]).stdout
        );
    }
    sandbox
        .run(&["lint", "demo/design.yaml", "--deny-warnings"])
        .exits(0);
}

#[test]
fn never_overwrites_and_leaves_nothing_behind() {
    for file in [
        "Cargo.toml",
        "design.yaml",
        "src/main.rs",
        "src/generated/mod.rs",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("demo/{file}"), "mine");
        sandbox.run(&["new", "demo"]).fails_with("never overwrites");
        assert_eq!(sandbox.read(&format!("demo/{file}")), "mine");
        assert_eq!(
            sandbox.path("demo").read_dir().unwrap().count(),
            1,
            "{file}"
        );
    }
}

#[test]
fn a_bad_design_or_runtime_creates_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.yaml", "name: x\n");
    sandbox
        .run(&["new", "demo", "--design", "bad.yaml"])
        .fails_with("version");
    sandbox
        .run(&["new", "demo", "--runtime", "absent"])
        .fails_with("neither a folder nor a git URL");
    sandbox
        .run(&["new", "demo", "--runtime", "."])
        .fails_with("mcp-gen-runtime");
    assert!(!sandbox.path("demo").exists());
}

#[test]
fn a_folder_that_holds_the_design_is_used_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("api.yaml", TINY);
    sandbox.write("README.md", "mine");
    sandbox.run(&["new", ".", "--design", "api.yaml"]).exits(0);
    assert_eq!(
        (sandbox.read("api.yaml"), sandbox.read("README.md")),
        (TINY.to_owned(), "mine".to_owned())
    );
    assert!(!sandbox.path("design.yaml").exists());
    sandbox.run(&["api.yaml", "--check"]).exits(0);
}

#[test]
fn a_design_in_any_encoding_still_reads_after_copying() {
    let utf16: Vec<u8> = format!("\u{feff}{TINY}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let json = r#"{"name": "j", "version": "1", "tools": {"t": {"description": "T."}}}"#;
    let windows = format!("\u{feff}---\n{TINY}").replace('\n', "\r\n");
    for design in [utf16, json.into(), windows.into()] {
        let sandbox = Sandbox::new();
        sandbox.write("mine.yaml", design);
        sandbox
            .run(&["new", "demo", "--design", "mine.yaml"])
            .exits(0);
        sandbox.run(&["demo/design.yaml", "--check"]).exits(0);
    }
}

#[test]
fn embedded_files_keep_their_places_unless_the_crate_needs_them() {
    for (file, design) in [
        ("README.md", "design.yaml"),
        ("src/main.rs", "design/api.yaml"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "api.yaml",
            format!("{TINY}resources:\n  text: {{uri: 'doc://text', file: {file}}}\n"),
        );
        sandbox.write(file, "embedded");
        sandbox
            .run(&["new", "demo", "--design", "api.yaml"])
            .exits(0);
        let copy = sandbox.path("demo").join(design).with_file_name(file);
        assert_eq!(std::fs::read_to_string(copy).unwrap(), "embedded");
        sandbox
            .run(&[
                &format!("demo/{design}"),
                "--out",
                "demo/src/generated",
                "--check",
            ])
            .exits(0);
    }
}

#[test]
fn depends_on_what_runtime_names() {
    let by_path = format!("mcp-gen-runtime = {{ path = {:?} }}", repository("runtime"));
    let cases = [
        (repository(""), by_path.as_str()),
        (repository("runtime"), &by_path),
        (
            "https://example.com/mcp-gen".to_owned(),
            r#"mcp-gen-runtime = { git = "https://example.com/mcp-gen" }"#,
        ),
        (
            "git@example.com:a/b.git#v1".to_owned(),
            r#"{ git = "ssh://git@example.com/a/b.git", rev = "v1" }"#,
        ),
    ];
    for (runtime, dependency) in cases {
        let sandbox = Sandbox::new();
        sandbox
            .run(&["new", "demo", "--runtime", &runtime])
            .exits(0);
        assert_has(&sandbox.read("demo/Cargo.toml"), dependency);
    }
}

#[test]
fn asks_for_the_features_that_the_design_needs() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "api.yaml",
        TINY.replace("times: u8", "id: uuid, at: datetime"),
    );
    sandbox
        .run(&["new", "demo", "--design", "api.yaml"])
        .exits(0);
    assert_has(
        &sandbox.read("demo/Cargo.toml"),
        r#"features = ["datetime", "uuid"]"#,
    );
    assert!(
        !sandbox
            .run(&["demo/design.yaml"])
            .exits(0)
            .stderr
            .contains("warning")
    );
}

#[test]
fn cargo_takes_the_crate_inside_any_workspace() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "Cargo.toml",
        "[workspace]\nresolver = '3'\nmembers = ['crates/*']\n",
    );
    for (folder, root) in [("crates/inside", ""), ("tools/outside", "tools/outside")] {
        sandbox.run(&["new", folder]).exits(0);
        let metadata = sandbox
            .cargo(folder, &["metadata", "--no-deps", "--format-version", "1"])
            .exits(0)
            .json();
        assert_eq!(
            std::path::Path::new(metadata["workspace_root"].as_str().unwrap()),
            sandbox.path(root)
        );
    }
}

#[test]
fn vendored_crates_never_join_a_workspace() {
    let sandbox = Sandbox::new();
    sandbox.write("Cargo.toml", "[workspace]\nmembers = ['crates/*']\n");
    let inside = sandbox.run(&["new", "crates/inside", "--vendor"]);
    inside.fails_with("is a member of a workspace");
    assert!(!sandbox.path("crates").exists());

    sandbox.run(&["new", "outside", "--vendor"]).exits(0);
    let arguments = ["metadata", "--no-deps", "--format-version", "1"];
    let metadata = sandbox.cargo("outside", &arguments).exits(0).json();
    assert_eq!(metadata["workspace_members"].as_array().unwrap().len(), 1);
}
