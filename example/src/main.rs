//! Runs the helpdesk. `--db` or `HELPDESK_DB` names its SQLite file; without one, tickets end with the process.

use std::process::ExitCode;

use mcp_gen_example::{Helpdesk, generated};

fn main() -> ExitCode {
    generated::server(Helpdesk).run()
}
