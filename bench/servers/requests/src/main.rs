//! The generated server whose tools are requests to an API.

mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated/mod.rs"));
}

fn main() -> std::process::ExitCode {
    generated::server().run()
}
