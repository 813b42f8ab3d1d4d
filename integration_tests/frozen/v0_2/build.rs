//! Generates the frozen design with today's generator.

fn main() -> Result<(), mcp_gen_codegen::Error> {
    mcp_gen_codegen::Build::new("design.yaml").to_out_dir("generated")
}
