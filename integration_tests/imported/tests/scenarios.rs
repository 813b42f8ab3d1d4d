//! Calls the tools of each imported design.

use std::process::ExitCode;
use std::sync::Arc;

use mcp_gen_imported_tests::ledger::Ledger;
use mcp_gen_imported_tests::store::TicketStore;
use mcp_gen_imported_tests::{blobs, books, tickets};
use mcp_gen_runtime::Server;
use mcp_gen_scenario::{Suite, Target};

fn main() -> ExitCode {
    let run = |file: &str, server: fn() -> Server| {
        Suite::new()
            .scenarios(file)
            .target(Target::in_process(server))
            .run()
    };
    let outcomes = [
        run("tests/tickets.yaml", ticket_server),
        run("tests/books.yaml", book_server),
        run("tests/ledger.yaml", ledger_server),
    ];
    outcomes
        .into_iter()
        .find(|outcome| *outcome != ExitCode::SUCCESS)
        .unwrap_or(ExitCode::SUCCESS)
}

fn ticket_server() -> Server {
    let store = Arc::new(TicketStore::open(":memory:".as_ref()).unwrap());
    tickets::server(tickets::Services { store })
        .build()
        .unwrap()
}

fn book_server() -> Server {
    books::server(books::Services {
        library: Arc::default(),
    })
    .build()
    .unwrap()
}

fn ledger_server() -> Server {
    let ledger = Arc::new(Ledger::new(None).into());
    blobs::server(blobs::Services { ledger }).build().unwrap()
}
