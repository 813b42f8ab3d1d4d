//! What a snippet of the manual may take for granted. `build.rs` puts each in a copy of this file.

#![allow(unused, clippy::too_many_arguments, clippy::let_unit_value, clippy::redundant_closure, reason = "a snippet is part of a program")]

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use mcp_gen_runtime::client::{Hub, HubConfig, Transport};
use mcp_gen_runtime::*;
use mcp_gen_scenario::{Suite, Target};
use serde_json::json;

use crate::generated::{self, *};
use crate::{Account, Accounts, build_my_server};

async fn snippet(
    ctx: &Context,
    builder: Builder,
    services: Services,
    service: impl Service,
    accounts: Arc<Accounts>,
    token: &str,
    id: u64,
    payload: TicketEscalatedPayload,
) -> Result<(), Error> {
    let value = {
SNIPPET
    };
    Ok(())
}
