//! A helpdesk served over MCP. `design.yaml` bridges most operations straight onto the [`store`];
//! the rest are in `service.rs`.

pub mod generated;
mod service;
pub mod store;

use std::sync::Arc;

use mcp_gen_runtime::Builder;

pub use crate::service::Helpdesk;
use crate::store::TicketStore;

/// The server over a store of your own, in place of the one that the design opens.
pub fn server(store: Arc<TicketStore>) -> Builder {
    generated::server(Helpdesk).service("store", store)
}
