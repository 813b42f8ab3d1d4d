//! Every block of Rust or YAML in the guides stands in a file that is compiled.

use std::fs::read_to_string;

const QUOTED: [&str; 10] = [
    "build.rs",
    "design.yaml",
    "design/types.yaml",
    "src/catalog.rs",
    "src/lib.rs",
    "src/main.rs",
    "src/mcp.rs",
    "src/stdio.rs",
    "src/web.rs",
    "../../example/tests/fresh.rs",
];

/// An excerpt may be indented less than its source.
fn unindented(text: &str) -> String {
    text.lines()
        .flat_map(|line| ["\n", line.trim()])
        .chain(["\n"])
        .collect()
}

#[test]
fn the_code_of_the_guides_is_compiled() {
    let sources = QUOTED.map(|path| unindented(&read_to_string(path).unwrap()));
    for page in ["existing-service", "build-scripts"] {
        let text = read_to_string(format!("../../docs/{page}.md")).unwrap();
        let blocks = text.split("```").skip(1).step_by(2);
        let code: Vec<_> = blocks
            .filter_map(|block| block.split_once('\n'))
            .filter(|(language, _)| matches!(language.trim(), "rust" | "yaml"))
            .collect();
        assert!(!code.is_empty(), "{page} has no code");
        for (_, block) in code {
            let is_quoted = sources
                .iter()
                .any(|source| source.contains(&unindented(block)));
            assert!(is_quoted, "{page} shows code that no file has:\n{block}");
        }
    }
}
