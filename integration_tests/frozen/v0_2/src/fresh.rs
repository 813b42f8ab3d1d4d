//! The program, on the code that today's generator makes of the same design.

mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated/mod.rs"));
}
mod program;

fn main() -> std::process::ExitCode {
    program::main()
}
