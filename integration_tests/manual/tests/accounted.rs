//! Something checks each block of the manual that this crate's build does not compile.

use std::fs::read_to_string;

use manual::blocks::{self, BENCHMARK, Block, Check, repository};

const QUOTED: [&str; 9] = [
    "example/axum-app/build.rs",
    "example/axum-app/design.yaml",
    "example/axum-app/design/types.yaml",
    "example/axum-app/src/catalog.rs",
    "example/axum-app/src/lib.rs",
    "example/axum-app/src/main.rs",
    "example/axum-app/src/mcp.rs",
    "example/axum-app/src/stdio.rs",
    "example/axum-app/src/web.rs",
];

#[test]
fn every_block_is_checked() {
    let blocks = blocks::all().unwrap();
    assert!(blocks.len() > 100, "only {} were found", blocks.len());
    let unchecked: Vec<_> = blocks.iter().filter(|block| !is_checked(block)).collect();
    assert!(
        unchecked.is_empty(),
        "nothing checks these; see `Check` in src/blocks.rs: {unchecked:#?}"
    );
}

#[test]
fn a_new_block_is_noticed() {
    let cases = [
        ("README", "# New\n```sh\nmcp-gen new\n```"),
        ("new-page", "# Install\n~~~sh\nmcp-gen new\n~~~"),
        ("command", "# New heading\n\n    indented"),
        ("language", "# Tools\n```toml\na = 1\n```"),
        ("existing-service", "```rust\nnot_in_any_file();\n```"),
        ("performance", &format!("```sh\n{BENCHMARK}absent\n```")),
    ];
    for (page, markdown) in cases {
        let blocks = blocks::of_page(page, markdown);
        assert!(!is_checked(&blocks[0]), "{markdown}");
    }
}

fn is_checked(block: &Block) -> bool {
    let read = |path: &str| read_to_string(repository(path)).unwrap_or_default();
    match block.check() {
        Check::Design | Check::DesignPart | Check::Snippet | Check::GeneratorOutput => true,
        Check::Quotation => QUOTED
            .iter()
            .any(|path| unindented(&read(path)).contains(&unindented(&block.text))),
        Check::Benchmark => block.text.lines().all(|line| {
            let package = line[BENCHMARK.len()..].split(' ').next().unwrap();
            read(&format!("bench/{package}/Cargo.toml")).contains(&format!("name = \"{package}\""))
        }),
        // The step that runs the scripts also fails if one names a block and never uses it.
        Check::Script => read(&format!(".ci/manual/{}.sh", block.page))
            .split([' ', '\n', ')', ';'])
            .any(|word| word == block.name),
    }
}

/// An excerpt may be indented less than its source.
fn unindented(text: &str) -> String {
    text.lines()
        .flat_map(|line| ["\n", line.trim()])
        .chain(["\n"])
        .collect()
}
