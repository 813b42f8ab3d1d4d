//! Keeps the committed code in step with the design, so that one command generates and serves it.

fn main() -> Result<(), mcp_gen_codegen::Error> {
    mcp_gen_codegen::Build::new("design.yaml").refresh("src/generated")
}
