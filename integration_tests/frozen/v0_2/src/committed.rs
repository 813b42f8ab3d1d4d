//! The program, on the code that mcp-gen 0.2 generated.

mod generated;
mod program;

fn main() -> std::process::ExitCode {
    program::main()
}
