//! Both programs pass the frozen scenarios.

use std::process::ExitCode;
use std::time::Duration;

use mcp_gen_scenario::{Revision, Suite, Target};

fn main() -> ExitCode {
    let mut suite = Suite::new()
        .scenarios("scenarios.yaml")
        .revision(Revision::V2026_07_28)
        .revision(Revision::V2025_11_25)
        .timeout(Duration::from_secs(60));
    for program in [
        env!("CARGO_BIN_EXE_frozen-committed"),
        env!("CARGO_BIN_EXE_frozen-fresh"),
    ] {
        let http = Target::http(program).args(["--http", "127.0.0.1:0"]);
        suite = suite
            .target(Target::stdio(program).env("RUST_LOG", "warn"))
            .target(http.header("X-Suite", "frozen"));
    }
    suite.run()
}
