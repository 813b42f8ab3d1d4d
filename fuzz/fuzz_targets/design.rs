//! Any file gets diagnostics that can be shown, or is a design that can be linted and generated.
#![no_main]

use std::hint::black_box;
use std::path::{Component, Path};

use mcp_gen_dsl::Design;
use mcp_gen_dsl::source::Sources;
use mcp_gen_dsl::yaml::{self, Node, Value};

/// The only folder that a design may read from.
const SCRATCH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/scratch");

/// Whether a `file` or an `include` anywhere in `node` leads out of the design's folder.
fn leaves_folder(node: &Node, is_path: bool) -> bool {
    match &node.value {
        Value::Scalar(scalar) => {
            let stays = |part| matches!(part, Component::Normal(_) | Component::CurDir);
            is_path && !Path::new(&*scalar.text).components().all(stays)
        }
        Value::List(items) => items.iter().any(|item| leaves_folder(item, is_path)),
        Value::Map(entries) => entries.iter().any(|entry| {
            let is_path = is_path || matches!(entry.name(), "file" | "include");
            leaves_folder(&entry.value, is_path)
        }),
        Value::Invalid => false,
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = Path::new(SCRATCH).join("design.yaml");
    let root = yaml::parse(&path, bytes, &mut Sources::default(), &mut Vec::new());
    if root.is_some_and(|root| leaves_folder(&root, false)) {
        return;
    }
    std::fs::create_dir_all(SCRATCH).expect("a scratch folder");
    std::fs::write(&path, bytes).expect("a scratch file");
    let generated = Design::load(&path).and_then(|design| {
        black_box(design.lint(|_| None).to_string());
        mcp_gen_codegen::generate(&design)
    });
    if let Err(diagnostics) = generated {
        assert!(!diagnostics.to_string().is_empty());
    }
});
