//! Turns the manual's designs and Rust snippets into modules of this crate.

#[allow(unreachable_pub, reason = "the library exports this module")]
#[path = "src/blocks.rs"]
mod blocks;

use std::path::PathBuf;
use std::{env, fs};

use mcp_gen_codegen::{Design, generate};

use crate::blocks::Check;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in ["../../README.md", "../../docs"] {
        println!("cargo::rerun-if-changed={path}");
    }
    // The snippets of scenarios.md are tests of a package with this program.
    println!("cargo::rustc-env=CARGO_BIN_EXE_my-server=my-server");

    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let generate_module = |module: &str, design: &str| {
        let design = Design::parse(out_dir.join(format!("{module}.yaml")), design)?;
        generate(&design)?.write(out_dir.join(module))?;
        let entry = out_dir.join(module).join("mod.rs");
        Ok::<_, mcp_gen_codegen::Error>(format!("#[path = {entry:?}] pub mod {module};\n"))
    };

    let (mut modules, mut parts) = (String::new(), Vec::new());
    for block in blocks::all()? {
        let module = format!("{}_{}", block.page.to_lowercase(), block.name);
        let module = module.replace(['-', '.'], "_");
        match block.check() {
            Check::Design if block.text.starts_with("name:") => {
                modules += &generate_module(&module, &block.text)?;
            }
            Check::Design => {
                let whole = format!("name: manual\nversion: 1\n{}", block.text);
                modules += &generate_module(&module, &whole)?;
            }
            Check::DesignPart => {
                parts.push(format!("{module}.yaml"));
                fs::write(out_dir.join(format!("{module}.yaml")), block.text)?;
            }
            Check::Snippet => {
                let code = include_str!("snippet.rs").replace("SNIPPET", &block.text);
                fs::write(out_dir.join(format!("{module}.rs")), code)?;
                modules += &format!("mod {module};\n");
            }
            _ => {}
        }
    }
    let design = format!("include: {parts:?}\n{}", include_str!("snippets.yaml"));
    modules += &generate_module("generated", &design)?;
    Ok(fs::write(out_dir.join("modules.rs"), modules)?)
}
