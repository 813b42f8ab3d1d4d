//! Generates every test design into `OUT_DIR`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use mcp_gen_codegen::{Build, Design};

fn main() -> Result<(), Box<dyn Error>> {
    Build::new("design.yaml").to_out_dir("workshop")?;
    Build::new("newer.yaml").to_out_dir("newer")?;

    // The shared design has no client. Cargo must watch it, and not this copy.
    let awkward = "../designs/awkward-names.yaml";
    println!("cargo::rerun-if-changed={awkward}");
    let text = format!("client: true\n{}", fs::read_to_string(awkward)?);
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    mcp_gen_codegen::generate(&Design::parse(awkward, &text)?)?.write(out_dir.join("awkward"))?;
    let entry = out_dir.join("awkward/mod.rs");
    let declaration = format!("#[path = {entry:?}] pub mod awkward;");
    Ok(fs::write(out_dir.join("awkward.rs"), declaration)?)
}
