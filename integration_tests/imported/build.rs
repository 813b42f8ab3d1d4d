//! Imports two existing types, and generates from each design as it comes.

use std::error::Error;
use std::path::PathBuf;

use mcp_gen_codegen::Build;
use mcp_gen_migrate::import_rust;

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=../../example/src/store");
    println!("cargo::rerun-if-changed=src/library.rs");
    for (file, name) in [
        ("../../example/src/store/mod.rs", "TicketStore"),
        ("src/library.rs", "Library"),
    ] {
        let imported = import_rust(&[file], name)?;
        let design = out.join(format!("{name}.yaml"));
        // Cargo watches the design, so writing it needlessly would run this script for ever.
        if std::fs::read_to_string(&design).ok().as_deref() != Some(imported.design()) {
            std::fs::write(&design, imported.design())?;
        }
        Build::new(design).to_out_dir(name)?;
    }
    Ok(())
}
