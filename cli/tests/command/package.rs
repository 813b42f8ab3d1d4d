//! What `mcp-gen package` writes, and what it refuses. The step `66-package` gives it to other people's validators.

use std::env::consts::{ARCH, OS};
use std::fs::File;

use serde_json::{Value, json};
use zip::ZipArchive;

use crate::support::{Ran, Sandbox, TINY, assert_has, repository};

const NAME: &str = "--name=io.github.example/shop";
const SERVED: &str = "\
name: shop
version: 1.0.0
resources: {hours: {uri: 'shop://hours', text: Always.}}
";

/// With a small file in the place of the program, which would take seconds to compress.
fn package(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox.write("program", "");
    sandbox.run(&[&["package", "--program=program"][..], arguments].concat())
}

fn read_json(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

/// Unpacks the bundle into `unpacked/`, and gives its manifest.
fn unpack(sandbox: &Sandbox, name: &str) -> Value {
    let bundle = File::open(sandbox.path(&format!("dist/{name}-{OS}-{ARCH}.mcpb"))).unwrap();
    let mut bundle = ZipArchive::new(bundle).unwrap();
    bundle.extract(sandbox.path("unpacked")).unwrap();
    read_json(sandbox, "unpacked/manifest.json")
}

#[test]
fn names_and_settings_come_from_the_design() {
    let sandbox = Sandbox::new();
    let design = repository("integration_tests/peers/package/design.yaml");
    let ran = package(&sandbox, &[&design]).exits(0);
    assert_has(&ran.stderr, "a description of 100 characters");

    let entry = read_json(&sandbox, "dist/server.json");
    assert_eq!(entry["name"], "io.github.example/shop-mcp");
    assert_eq!(entry["description"].as_str().unwrap().chars().count(), 100);
    let release = "https://github.com/example/shop-mcp/releases/download/v1.2.0";
    let bundle = &entry["packages"][0];
    assert_eq!(
        bundle["identifier"],
        format!("{release}/shop-mcp-{OS}-{ARCH}.mcpb")
    );
    let manifest = unpack(&sandbox, "shop-mcp");
    assert_eq!(manifest["author"]["name"], "example");
    assert_eq!(manifest["tools"][0]["name"], "health");

    let expected = [
        ("SHOP_URL", true, false, None),
        ("SHOP_FLOOR", false, false, Some("2")),
        ("SHOP_REGION", false, false, Some("")),
        ("SHOP_TOKEN", true, true, None),
    ];
    for (index, (name, required, secret, default)) in expected.into_iter().enumerate() {
        let variable = &bundle["environmentVariables"][index];
        assert_eq!(
            json!([
                variable["name"],
                variable["isRequired"],
                variable["isSecret"]
            ]),
            json!([name, required, secret])
        );
        let setting = &manifest["user_config"][name];
        assert_eq!(
            json!([
                setting["required"],
                setting["sensitive"],
                setting["default"]
            ]),
            json!([required, secret, default])
        );
    }
}

#[test]
fn a_bundle_has_the_files_of_its_design_and_no_others() {
    let sandbox = Sandbox::new();
    let design = "name: shop\nversion: 1.0.0\ninclude: [../common/hours.yaml]\n";
    sandbox.write("old/my api/main.yaml", design);
    sandbox.write("old/my api/.env", "TOKEN=secret");
    let included = "resources: {hours: {uri: 'shop://hours', file: hours.md}}";
    sandbox.write("old/common/hours.yaml", included);
    sandbox.write("old/common/hours.md", "Always.");
    package(&sandbox, &["old/my api/main.yaml", NAME]).exits(0);
    std::fs::remove_dir_all(sandbox.path("old")).unwrap();

    let manifest = unpack(&sandbox, "shop");
    let place = manifest["server"]["mcp_config"]["args"][1].as_str();
    let design = place.unwrap().replace("${__dirname}", "unpacked");
    assert_has(
        &sandbox.run(&["catalog", &design]).exits(0).stdout,
        "shop://hours",
    );
    assert!(!sandbox.path(&design).with_file_name(".env").exists());
    // It speaks only stdio.
    assert!(!sandbox.read("dist/Dockerfile").contains("HEALTHCHECK"));
}

#[test]
fn a_second_run_gives_the_same_hash_and_keeps_what_the_user_took_over() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", SERVED);
    package(&sandbox, &["design.yaml", NAME]).exits(0);
    let first = sandbox.read("dist/server.json");
    sandbox.write("dist/server.json", first.replace("1.0.0", "0.9.0"));
    sandbox.write("dist/Dockerfile", "FROM scratch");
    let again = package(&sandbox, &["design.yaml", NAME]).exits(0);
    assert_has(&again.stderr, "Dockerfile` is yours");
    assert_eq!(sandbox.read("dist/Dockerfile"), "FROM scratch");
    assert_eq!(sandbox.read("dist/server.json"), first);
}

#[test]
fn what_cannot_be_packaged_is_refused_with_nothing_written() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", SERVED);
    let wrong_calls: [(&[&str], &str); 5] = [
        (&[], "--name"),
        (&["--name=io.github.example/../shop"], "no name like"),
        (&["--name=com.example/shop", "--author=A"], "--download-url"),
        (
            &[
                "--name=com.example/shop",
                "--download-url=https://example.com",
            ],
            "--author",
        ),
        (&[NAME, "--download-url=example.com"], "https://"),
    ];
    for (flags, cause) in wrong_calls {
        let ran = package(&sandbox, &[&["design.yaml"][..], flags].concat());
        assert_has(&ran.exits(2).stderr, cause);
    }
    sandbox.write("hours.md", "Always.");
    let absolute = format!("file: {}", json!(sandbox.path("hours.md")));
    for (design, cause) in [
        (TINY.to_owned(), "mcp-gen new"),
        (SERVED.replace("1.0.0", "latest"), "no version like"),
        (SERVED.replace("text: Always.", &absolute), "absolute path"),
    ] {
        sandbox.write("design.yaml", design);
        package(&sandbox, &["design.yaml", NAME]).fails_with(cause);
    }
    let whole = sandbox.path("design.yaml");
    package(&sandbox, &[whole.to_str().unwrap(), NAME]).fails_with("absolute path");
    assert!(!sandbox.path("dist").exists());
}

#[test]
fn says_when_a_crate_is_not_self_contained_or_is_stale() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new", "tied"]).exits(0);
    let tied = package(&sandbox, &["tied/design.yaml", NAME]).exits(0);
    assert_has(&tied.stderr, "mcp-gen new --vendor");

    sandbox.run(&["new", "first", "--vendor"]).exits(0);
    std::fs::rename(sandbox.path("first"), sandbox.path("moved")).unwrap();
    let moved = package(&sandbox, &["moved/design.yaml", NAME]).exits(0);
    assert!(!moved.stderr.contains("self-contained"), "{moved:?}");
    assert_has(&sandbox.read("dist/Dockerfile"), "--bin first");

    let design = sandbox.read("moved/design.yaml");
    sandbox.write("moved/design.yaml", design.replace("0.1.0", "0.2.0"));
    package(&sandbox, &["moved/design.yaml", NAME]).fails_with("is stale");
}

#[test]
fn a_new_crates_workflow_has_its_source_and_its_settings() {
    let sandbox = Sandbox::new();
    let design = repository("integration_tests/peers/package/design.yaml");
    let runtime = "--runtime=https://example.com/mcp-gen#v1";
    let refused = sandbox.run(&["new", "demo", runtime, "--vendor"]).exits(2);
    assert_has(&refused.stderr, "--runtime PATH");
    sandbox
        .run(&["new", "demo", runtime, "--design", &design])
        .exits(0);
    let workflow = sandbox.read("demo/.github/workflows/mcp.yml");
    assert_has(&workflow, r#"MCP_GEN_GIT: "https://example.com/mcp-gen""#);
    assert_has(&workflow, r#"MCP_GEN_REV: "v1""#);
    assert_has(&workflow, "SHOP_URL: ${{ secrets.SHOP_URL }}\n");
}
