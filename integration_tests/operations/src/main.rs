//! The probe server, with the standard flags.

fn main() -> std::process::ExitCode {
    mcp_gen_operations_tests::probe().0.run()
}
