//! Generates every test design into `OUT_DIR`, and a batch of random ones.
//!
//! `MCP_GEN_RANDOM_DESIGNS` sets how many, and `MCP_GEN_RANDOM_SEED` where they start.

#[path = "random/design.rs"]
mod random;

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use mcp_gen_codegen::{Build, Design, Interface, generate};

const DESIGNS: &[&str] = &[
    "../designs/awkward-names.yaml",
    "../designs/bench.yaml",
    "../designs/calculator.yaml",
    "designs/changed.yaml",
    "designs/existing.yaml",
    "designs/helpdesk.yaml",
    "designs/keywords.yaml",
    "designs/named-config.yaml",
    "designs/operations.yaml",
    "designs/published.yaml",
    "designs/settings.yaml",
    "designs/spellings.yaml",
];

/// How many seeds each design may try. Some make a type with no finite value, for example.
const ATTEMPTS: u64 = 20;

fn main() -> Result<(), Box<dyn Error>> {
    for path in DESIGNS.iter().map(Path::new) {
        Build::new(path).to_out_dir(path.file_stem().unwrap_or_default())?;
    }
    let (first, count) = (
        setting("MCP_GEN_RANDOM_SEED", 0)?,
        setting("MCP_GEN_RANDOM_DESIGNS", 10)?,
    );
    let folder = Path::new(&env::var("OUT_DIR")?).join("random");
    let (mut modules, mut servers) = (String::new(), String::new());
    for seed in first..first + count {
        modules += &random_module(&folder, seed)?;
        write!(
            servers,
            "({seed}, generated{seed}::server(stubs{seed}::Stubs)),"
        )?;
    }
    let list = format!(
        "/// Each seed and its server.\npub fn servers() -> Vec<(u64, mcp_gen_runtime::Builder)> {{ vec![{servers}] }}"
    );
    Ok(fs::write(folder.join("mod.rs"), modules + &list)?)
}

fn setting(name: &str, default: u64) -> Result<u64, Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={name}");
    Ok(env::var(name).map_or(Ok(default), |value| value.parse())?)
}

/// Writes one design with its code, and gives the modules that hold that code and its stubs.
fn random_module(folder: &Path, seed: u64) -> Result<String, Box<dyn Error>> {
    let mut attempt = 0;
    let (text, design) = loop {
        let text = format!("{:#}", random::design(seed * ATTEMPTS + attempt));
        attempt += 1;
        match Design::parse("design.json", &text) {
            Ok(design) => break (text, design),
            Err(mistakes) if attempt == ATTEMPTS => return Err(mistakes.into()),
            Err(_) => {}
        }
    };
    let own = folder.join(format!("generated{seed}"));
    generate(&design)?.write(&own)?;
    fs::write(own.join("design.json"), text)?;
    let interface = Interface::new(&design)?;
    let (imports, impls) = (
        interface.imports(&format!("super::generated{seed}")),
        interface.impls("Stubs"),
    );
    Ok(format!(
        "pub mod generated{seed};\n\nmod stubs{seed} {{\n{imports}\npub(super) struct Stubs;\n\n{impls}}}\n\n"
    ))
}
