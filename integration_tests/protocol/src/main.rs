//! The probe as a process.

fn main() -> std::process::ExitCode {
    let builder = mcp_gen_protocol_tests::probe().0;
    builder
        .on_shutdown(|| async { eprintln!("cleaned up") })
        .run()
}
