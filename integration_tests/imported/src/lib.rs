//! Existing services, and the servers of the designs that `import rust` writes for them.

pub mod ledger;
pub mod library;

pub use mcp_gen_example::store;

/// The server of the example's store.
pub mod tickets {
    include!(concat!(env!("OUT_DIR"), "/TicketStore/mod.rs"));
}

/// The server of [`library::Library`].
pub mod books {
    include!(concat!(env!("OUT_DIR"), "/Library/mod.rs"));
}

/// The server of [`ledger::Ledger`].
pub mod blobs {
    include!(concat!(env!("OUT_DIR"), "/Ledger/mod.rs"));
}
