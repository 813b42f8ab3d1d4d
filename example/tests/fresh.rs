//! What the example commits must be what its design generates.

use mcp_gen_codegen::Build;

#[test]
fn the_committed_code_is_fresh() {
    if let Err(stale) = Build::new("design.yaml").check("src/generated") {
        panic!("{stale}");
    }
}

#[test]
fn the_store_knows_nothing_of_the_protocol() {
    for entry in std::fs::read_dir("src/store").unwrap() {
        let path = entry.unwrap().path();
        let source = std::fs::read_to_string(&path).unwrap().to_lowercase();
        assert!(
            !source.contains("mcp") && !source.contains("generated"),
            "{}",
            path.display()
        );
    }
}
