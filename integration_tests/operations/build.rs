//! Generates the servers into `OUT_DIR`.

fn main() -> Result<(), mcp_gen_codegen::Error> {
    mcp_gen_codegen::Build::new("probe.yaml").to_out_dir("probe")?;
    mcp_gen_codegen::Build::new("jobs.yaml").to_out_dir("jobs")
}
