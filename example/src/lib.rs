//! A helpdesk served over MCP. `design.yaml` bridges most operations straight onto the [`store`];
//! the rest are in `service.rs`.

pub mod generated;
mod service;
pub mod store;

use std::sync::Arc;

use mcp_gen_runtime::Builder;

use crate::generated::Services;
use crate::service::Helpdesk;
use crate::store::TicketStore;

/// The server over a store, ready to run or to be given more options.
pub fn server(store: Arc<TicketStore>) -> Builder {
    generated::server(
        Services {
            store: Arc::clone(&store),
        },
        Helpdesk { store },
    )
}
