//! The store stands for a service that was written with no thought of MCP.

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
