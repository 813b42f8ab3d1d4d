//! `mcp-gen import` and `mcp-gen diff`.

use crate::scaffolds::HttpServer;
use crate::support::{Sandbox, TINY, assert_has};

#[test]
fn diff_exits_1_only_on_a_breaking_change() {
    let sandbox = Sandbox::new();
    sandbox.write("old.yaml", TINY);
    sandbox.write("new.yaml", TINY.replace("u8", "u16"));
    sandbox.write("old.json", sandbox.run(&["catalog", "old.yaml"]).stdout);
    assert_eq!(
        sandbox
            .run(&["diff", "old.json", "old.yaml"])
            .exits(0)
            .stdout,
        "No changes.\n"
    );
    assert_has(
        &sandbox
            .run(&["diff", "old.yaml", "new.yaml"])
            .exits(0)
            .stdout,
        "0 breaking, 1 compatible",
    );
    let report = sandbox
        .run(&["diff", "new.yaml", "old.json", "--format", "json"])
        .exits(1)
        .json();
    assert_eq!(report["breaking"], true);
    assert_eq!(report["changes"][0]["path"], "input.times");

    sandbox.write("cut.json", "{\"tools\": [");
    sandbox
        .run(&["diff", "old.yaml", "cut.json"])
        .fails_with("`cut.json` is not JSON");
}

#[test]
fn diff_says_when_a_catalog_may_hide_an_alias() {
    let sandbox = Sandbox::new();
    sandbox.write("old.yaml", TINY);
    sandbox.write("old.json", sandbox.run(&["catalog", "old.yaml"]).stdout);
    for (from, to, is_renamed) in [
        ("times: u8", "count: {type: u8, alias: times}", true),
        ("  ping:", "  pong:\n    alias: ping", true),
        ("times: u8", "times: boolean", false),
    ] {
        sandbox.write("new.yaml", TINY.replace(from, to));
        sandbox.write("new.json", sandbox.run(&["catalog", "new.yaml"]).stdout);
        let notes = |new: &str, code: i32| {
            let ran = sandbox.run(&["diff", "old.json", new]).exits(code);
            ran.stderr.contains("not compared: aliases")
        };
        assert_eq!(notes("new.json", 1), is_renamed, "{to}");
        assert!(!notes("new.yaml", i32::from(!is_renamed)), "{to}");
    }
}

#[test]
fn a_catalog_in_place_of_a_design_is_one_error() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", TINY);
    sandbox.write("old.json", sandbox.run(&["catalog", "design.yaml"]).stdout);
    let said = sandbox
        .run(&["test", "--design", "old.json"])
        .exits(1)
        .stderr;
    assert_has(&said, "expected a design, found an MCP catalog");
    assert_eq!(said.matches("error[").count(), 1, "{said}");
}

#[test]
fn a_failed_import_prints_no_design() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", TINY);
    sandbox
        .run(&["import", "mcp", "design.yaml"])
        .fails_with("is not JSON");
    sandbox
        .run(&["import", "mcp", "--", "./no-such-server"])
        .fails_with("no-such-server");
    sandbox
        .run(&["import", "rust", "design.yaml", "--type", "A"])
        .fails_with("this is not Rust");
    sandbox.write("cut.rs", "pub struct A;\nfn (");
    sandbox
        .run(&["import", "rust", "cut.rs", "--type", "A"])
        .fails_with("cut.rs:2:4: this is not Rust");
    sandbox.run(&["import", "mcp"]).exits(2);
}

#[test]
fn a_live_server_imports_alike_over_stdio_and_http() {
    let sandbox = Sandbox::for_building("live");
    let more = "http: {path: /mcp}\ninstructions: Be brief.\nresources:\n  note: {uri: 'note://{id}', params: {id: string}, output: text}\nprompts:\n  ask: {dynamic: true, arguments: {topic: string}}\n";
    sandbox.write("design.yaml", format!("{TINY}{more}"));
    sandbox
        .run(&["new", "live", "--design", "design.yaml"])
        .exits(0);
    let binary = sandbox.build("live");
    let imported = sandbox
        .run(&["import", "mcp", "--", &binary])
        .exits(0)
        .stdout;
    let server = HttpServer::start(&binary);
    assert_eq!(
        sandbox
            .run(&["import", "mcp", "--url", &server.url])
            .exits(0)
            .stdout,
        imported
    );
    assert!(
        imported.starts_with("name: tiny\nversion: 1.0.0\ninstructions: Be brief.\n"),
        "{imported}"
    );
    sandbox.write("imported.yaml", imported);
    // A listing does not tell that a tool gives only text.
    assert_eq!(
        sandbox
            .run(&["diff", "design.yaml", "imported.yaml"])
            .exits(1)
            .stdout,
        "breaking    tool `ping`, output: changed from text to content\n\n1 breaking, 0 compatible\n"
    );
}

#[test]
fn a_dependency_is_imported_by_its_public_paths_and_enabled_features() {
    let folder = Sandbox::new();
    let package = |name: &str, rest: &str, source: &str| {
        let manifest = format!("[package]\nname = '{name}'\nedition = '2021'\n{rest}");
        folder.write(&format!("{name}/Cargo.toml"), manifest);
        folder.write(&format!("{name}/src/lib.rs"), source);
    };
    package(
        "engine",
        "[features]\nfast = []\nslow = []",
        r#"mod inner {
            pub struct Shelf;
            impl Shelf {
                #[cfg(feature = "fast")] pub fn quick(&self) -> std::path::PathBuf { loop {} }
                #[cfg(feature = "slow")] pub fn tardy(&self) {}
                pub(crate) fn internal(&self) {}
            }
        }
        pub use inner::*;"#,
    );
    package(
        "shelf-kit",
        "[dependencies]\nengine = { path = '../engine', features = ['fast'] }",
        "pub mod parts { pub use engine::Shelf as Rack; }",
    );
    let manifest = "[package]\nname = 'app'\nedition = '2021'\n[workspace]\n[dependencies]\nshelf-kit.path = 'shelf-kit'";
    // A feature that only a build script gets is not on in the server.
    let script = "[build-dependencies]\nengine = { path = 'engine', features = ['slow'] }";
    folder.write("Cargo.toml", format!("{manifest}\n{script}"));
    folder.write("src/lib.rs", "");
    let import = |name: &str| {
        folder.run(&[
            "import",
            "rust",
            "--crate",
            name,
            "--type",
            "Rack",
            "--blocking",
        ])
    };

    let ran = import("shelf-kit").exits(0);
    let tools = "tools:\n  quick:\n    description: Quick.\n    output: QuickResult\n    blocking: true\n    call: shelf.quick()\n";
    let types = "types:\n  QuickResult: {type: string, rust: 'std::path::PathBuf'}\n";
    assert!(
        ran.stdout.ends_with(&format!(
            "shelf: shelf_kit::parts::Rack\n\n{types}\n{tools}"
        )),
        "{ran:?}"
    );
    assert_eq!(ran.stderr, "");
    assert!(
        import("shelfkit")
            .exits(1)
            .stderr
            .contains("did you mean `shelf_kit`?")
    );
}
