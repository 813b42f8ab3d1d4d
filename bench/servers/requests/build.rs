//! Generates from `design.yaml`, or from the design that `BENCH_DESIGN` names.

fn main() -> Result<(), mcp_gen_codegen::Error> {
    println!("cargo::rerun-if-env-changed=BENCH_DESIGN");
    let design = std::env::var_os("BENCH_DESIGN").unwrap_or_else(|| "design.yaml".into());
    mcp_gen_codegen::Build::new(design).to_out_dir("generated")
}
