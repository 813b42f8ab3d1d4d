//! Generates the server of the `uri` target.

fn main() -> Result<(), mcp_gen_codegen::Error> {
    mcp_gen_codegen::Build::new("uri.yaml").to_out_dir("generated")
}
