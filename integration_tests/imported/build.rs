//! Imports existing types, and generates from each design as it comes.

use std::error::Error;
use std::path::PathBuf;

use mcp_gen_codegen::Build;
use mcp_gen_migrate::import_rust;

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=../../example/src/store");
    println!("cargo::rerun-if-changed=src/library.rs");
    println!("cargo::rerun-if-changed=src/ledger.rs");
    for (file, ty) in [
        ("../../example/src/store/mod.rs", "TicketStore"),
        ("src/library.rs", "Library"),
        ("src/ledger.rs", "Ledger<Option<Line>>"),
    ] {
        let imported = import_rust(&[file], ty)?;
        let name = ty.split('<').next().unwrap_or(ty);
        let design = out.join(format!("{name}.yaml"));
        // Cargo watches the design, so writing it needlessly would run this script for ever.
        if std::fs::read_to_string(&design).ok().as_deref() != Some(imported.design()) {
            std::fs::write(&design, imported.design())?;
        }
        Build::new(design).to_out_dir(name)?;
    }
    Ok(())
}
