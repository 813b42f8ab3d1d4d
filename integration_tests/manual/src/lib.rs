//! The designs and Rust snippets of the manual, compiled beside the code that they take for granted.

pub mod blocks;

include!(concat!(env!("OUT_DIR"), "/modules.rs"));

use std::io;

pub use mcp_gen_example::store::StoreError;

/// The existing service of the language reference.
pub mod store {
    pub use mcp_gen_example::store::Ticket;

    use crate::StoreError;

    /// Titles, by ticket.
    pub struct TicketStore(pub std::collections::BTreeMap<u64, String>);

    impl TicketStore {
        /// The title of a ticket.
        pub async fn title(&self, id: u64) -> Result<String, StoreError> {
            self.0.get(&id).cloned().ok_or(StoreError::Missing { id })
        }
    }
}

/// The server that a snippet tests.
pub fn build_my_server() -> mcp_gen_runtime::Server {
    let store = mcp_gen_example::store::TicketStore::open(":memory:".as_ref());
    let server = mcp_gen_example::server(store.expect("SQLite opens").into());
    server.build().expect("the example builds")
}

/// Someone who has an API key.
#[derive(Clone)]
pub struct Account {
    /// Who it is.
    pub name: String,
    /// What they may do.
    pub scopes: Vec<String>,
}

/// Accounts, by key.
pub struct Accounts(pub std::collections::BTreeMap<Vec<u8>, Account>);

impl Accounts {
    /// The key that someone has entered.
    pub async fn api_key(
        &self,
        name: Option<&str>,
    ) -> Result<Option<&[u8]>, mcp_gen_runtime::Error> {
        let found = self
            .0
            .iter()
            .find(|(_, account)| Some(&*account.name) == name);
        Ok(found.map(|(key, _)| key.as_slice()))
    }

    /// The account that has this key.
    pub async fn by_key(&self, key: &[u8]) -> io::Result<Option<Account>> {
        Ok(self.0.get(key).cloned())
    }
}
