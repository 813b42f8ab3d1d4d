//! Tests what the generator writes. `integration_tests/generated` compiles and runs it.

mod folder;
mod manual;
mod output;
mod schemas;

use mcp_gen_codegen::{Design, Generated, generate};

/// Checks a design, given without its name and version.
fn design(body: &str) -> Design {
    Design::parse("design.yaml", &format!("name: test\nversion: 1\n{body}")).unwrap()
}

fn generated(body: &str) -> Generated {
    generate(&design(body)).unwrap()
}

fn file<'a>(generated: &'a Generated, name: &str) -> &'a str {
    generated
        .files()
        .iter()
        .find(|file| file.name() == name)
        .unwrap()
        .contents()
}
