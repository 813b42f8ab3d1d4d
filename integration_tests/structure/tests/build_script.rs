//! What a user's build script must compile.

use std::collections::BTreeSet;
use std::process::Command;

/// What a client, a server, an editor or a general validator would bring.
const HEAVY: [&str; 7] = [
    "cc",
    "http",
    "hyper",
    "jsonschema",
    "lsp-server",
    "rustls",
    "tokio",
];

#[test]
fn the_generator_brings_no_client_server_editor_or_importer() {
    let tree = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--package", "mcp-gen-codegen"])
        .args(["--edges", "no-dev", "--prefix", "none"])
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&tree.stderr);
    assert!(tree.status.success(), "{errors}");
    let tree = String::from_utf8(tree.stdout).unwrap();
    let names = BTreeSet::from_iter(tree.lines().filter_map(|line| line.split(' ').next()));

    let ours = Vec::from_iter(
        names
            .iter()
            .filter_map(|name| name.strip_prefix("mcp-gen-")),
    );
    assert_eq!(ours, ["codegen", "dsl", "lowering", "values"]);
    for name in HEAVY {
        assert!(!names.contains(name), "the generator depends on {name}");
    }
}
