//! Runs the helpdesk. `HELPDESK_DB` names its SQLite file; without it, tickets end with the process.

use std::path::PathBuf;
use std::process::ExitCode;

use mcp_gen_example::store::TicketStore;

fn main() -> ExitCode {
    let path = PathBuf::from(std::env::var_os("HELPDESK_DB").unwrap_or_else(|| ":memory:".into()));
    match TicketStore::open(&path) {
        Ok(store) => mcp_gen_example::server(store.into()).run(),
        Err(error) => {
            eprintln!(
                "error: cannot open {}: {:#}",
                path.display(),
                mcp_gen_runtime::Error::from(error)
            );
            ExitCode::FAILURE
        }
    }
}
