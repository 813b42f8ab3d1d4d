//! Generates every test design into `OUT_DIR`.

use mcp_gen_codegen::{Build, Error};

fn main() -> Result<(), Error> {
    for name in ["awkward-names", "bench", "calculator"] {
        Build::new(format!("../designs/{name}.yaml")).to_out_dir(name)?;
    }
    Build::new("designs/helpdesk.yaml").to_out_dir("helpdesk")?;
    Ok(())
}
