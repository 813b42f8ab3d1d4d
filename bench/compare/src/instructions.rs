//! The server's instructions for each request over HTTP, which a busy machine does not change.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::api::{self, Api, Route};
use crate::build;
use crate::http::Load;
use crate::process::{self, SERVER_CORE};
use crate::workload::{STATELESS, WITH_SESSIONS, Workload};

pub fn count() -> Result<()> {
    count_methods()?;
    count_requests()
}

fn count_methods() -> Result<()> {
    let mut workloads = Vec::from(Workload::all());
    workloads.retain(Workload::is_wanted);
    if workloads.is_empty() {
        return Ok(());
    }
    let server = build::server(build::GENERATED)?;
    println!("\n| Instructions a request | {STATELESS} | {WITH_SESSIONS} |\n|---|--:|--:|");
    for workload in workloads {
        let count = |revision| each(&server, |server| server, &workload, revision, revision);
        let (stateless, in_session) = (count(STATELESS)?, count(WITH_SESSIONS)?);
        let name = workload.name();
        println!("| `{name}` | {stateless:.0} | {in_session:.0} |");
    }
    Ok(())
}

fn count_requests() -> Result<()> {
    let mut routes = Vec::from(Route::all());
    routes.retain(|route| route.workload.is_wanted());
    if routes.is_empty() {
        return Ok(());
    }
    let (compiled, mcp_gen) = (build::server(build::REQUESTS)?, build::command()?);
    let hyper = build::server(build::HYPER)?;
    println!(
        "\n| Instructions a call that is passed on | Generated | `serve` | `serve`, of generated |"
    );
    println!("|---|--:|--:|--:|");
    for route in routes {
        let (api, workload) = (Api::start(&hyper, &route, None)?, &route.workload);
        let (direct, serving) = (
            |server| api.behind(server),
            |program| api.behind(api::serving(program)),
        );
        let ours = each(&compiled, direct, workload, STATELESS, "generated")?;
        let serve = each(&mcp_gen, serving, workload, STATELESS, "serve")?;
        let name = workload.name();
        println!(
            "| `{name}` | {ours:.0} | {serve:.0} | {:.2} |",
            serve / ours
        );
    }
    Ok(())
}

/// The profile is kept under the workload's name and the label, for `callgrind_annotate`.
fn each(
    program: &Path,
    with_arguments: impl Fn(Command) -> Command,
    workload: &Workload,
    revision: &str,
    label: &str,
) -> Result<f64> {
    let name = workload.name().replace('/', "-");
    let profile = build::scratch()?.join(format!("{name}-{label}.callgrind"));
    let total = |rounds| -> Result<f64> {
        let _ = fs::remove_file(&profile);
        let mut valgrind = process::pinned(Path::new("valgrind"), SERVER_CORE);
        valgrind
            .args(["--quiet", "--tool=callgrind"])
            .arg(format!("--callgrind-out-file={}", profile.display()))
            .arg(program);
        // Starting sends the first round.
        let mut load = Load::start(&mut with_arguments(valgrind), workload, revision)?;
        for _ in 1..rounds {
            load.round()?;
        }
        load.stop()?;
        let profile = fs::read_to_string(&profile)?;
        let count = profile
            .lines()
            .find_map(|line| line.strip_prefix("summary: "));
        Ok(count.context("the profile has no summary")?.parse()?)
    };
    // What starting and stopping cost is in both runs, and so drops out.
    let (once, twice) = (total(1)?, total(2)?);
    Ok((twice - once) / workload.requests as f64)
}
