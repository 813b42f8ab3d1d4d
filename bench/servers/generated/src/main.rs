//! The generated server.

mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated/mod.rs"));
}

fn main() -> std::process::ExitCode {
    generated::server().run()
}
