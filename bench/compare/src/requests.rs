//! Server CPU for each call that is passed on to an API.

use std::process::Command;

use anyhow::Result;

use crate::api::{self, Api, Route};
use crate::http::Load;
use crate::peers::{self, FastMcp};
use crate::process::{self, SERVER_CORE};
use crate::workload::{STATELESS, Workload};
use crate::{SHORT_ROUNDS, build, medians};

pub fn compare() -> Result<()> {
    let (compiled, mcp_gen) = (build::server(build::REQUESTS)?, build::command()?);
    let (hyper, fastmcp) = (build::server(build::HYPER)?, FastMcp::install()?);
    process::pin_load()?;
    println!(
        "\n| Passed on to an API, µs of server CPU | Reply, bytes | Generated | `serve` | nginx | FastMCP | Of nginx's | Of FastMCP's | `serve`, of generated |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for route in Route::all() {
        let workload = &route.workload;
        if !workload.is_wanted() {
            continue;
        }
        let api = Api::start(&hyper, &route, None)?;
        let load = |server: Command, workload: &Workload| {
            Load::start(&mut api.behind(server), workload, STATELESS)
        };
        let pinned = |binary| process::pinned(binary, SERVER_CORE);
        let mut loads = [
            load(pinned(&compiled), workload)?,
            load(api::serving(pinned(&mcp_gen)), workload)?,
            Load::on(
                peers::nginx(api.address)?,
                workload.requests,
                |_| Ok(route.get()),
                |reply| route.check_unchanged(reply),
            )?,
            load(fastmcp.on(SERVER_CORE), &workload.for_python())?,
        ];
        let [ours, serve, nginx, fastmcp] = medians(SHORT_ROUNDS, &mut loads, Load::round)?;
        println!(
            "| `{}` | {} | {ours:.1} | {serve:.1} | {nginx:.1} | {fastmcp:.0} | {:.2} | {:.3} | {:.2} |",
            workload.name(),
            route.body().len(),
            ours / nginx,
            ours / fastmcp,
            serve / ours,
        );
    }
    Ok(())
}
