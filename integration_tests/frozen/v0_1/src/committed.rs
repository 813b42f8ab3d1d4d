//! The program, on the code that mcp-gen 0.1 generated.

mod generated;
mod program;
mod stock;

fn main() -> std::process::ExitCode {
    program::main()
}
