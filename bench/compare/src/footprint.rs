//! The size of the binary and of the source, and the memory of an idle server and of an idle session.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::http::{Connection, post};
use crate::peers::FastMcp;
use crate::process::{self, BOTH_CORES, Process};
use crate::workload::Workload;
use crate::{ROUNDS, build, medians};

const SESSIONS: usize = 2000;

/// Where each server's three tools are written. What starts a server is not counted.
const SOURCES: [&str; 3] = [
    "servers/generated/design.yaml",
    "servers/rmcp/src/tools.rs",
    "fastmcp_tools.py",
];

pub fn compare() -> Result<()> {
    let mut servers = [
        build::server(build::GENERATED)?,
        build::server(build::RMCP)?,
    ];
    let sizes = [
        stripped_megabytes(&servers[0])?,
        stripped_megabytes(&servers[1])?,
    ];
    let fastmcp = FastMcp::install()?;
    let mut all = [Some(&servers[0]), Some(&servers[1]), None];
    let idle = medians(ROUNDS, &mut all, |binary| {
        let command = binary.map_or_else(
            || fastmcp.on(BOTH_CORES),
            |binary| process::pinned(binary, BOTH_CORES),
        );
        Ok(warm(command)?.0.resident_kib()? / 1024.0)
    })?;
    let session = medians(ROUNDS, &mut servers, |binary| kib_for_a_session(binary))?;
    println!("\n| Footprint | Generated | rmcp | FastMCP |\n|---|--:|--:|--:|");
    // FastMCP has no binary, and runs without sessions here.
    println!(
        "| Stripped binary, MB | {:.2} | {:.2} | |",
        sizes[0], sizes[1]
    );
    println!(
        "| Idle after one call, MiB | {:.2} | {:.2} | {:.2} |",
        idle[0], idle[1], idle[2]
    );
    println!(
        "| An idle session, KiB | {:.2} | {:.2} | |",
        session[0], session[1]
    );
    let [ours, rmcp, fastmcp] = SOURCES.map(lines_written);
    println!(
        "| Lines written for the three tools | {} | {} | {} |",
        ours?, rmcp?, fastmcp?
    );
    Ok(())
}

/// Without blank lines and comments.
fn lines_written(path: &str) -> Result<usize> {
    let source = std::fs::read_to_string(build::workspace().join(path))?;
    // Further in, a Python docstring is a tool's description, which counts in every language.
    let lines = source.lines().skip_while(|line| line.starts_with("\"\"\""));
    let is_code =
        |line: &&str| !(line.is_empty() || line.starts_with("# ") || line.starts_with("//"));
    Ok(lines.map(str::trim).filter(is_code).count())
}

fn stripped_megabytes(binary: &Path) -> Result<f64> {
    let stripped = build::scratch()?.join("stripped");
    ensure!(
        Command::new("strip")
            .arg(binary)
            .arg("-o")
            .arg(&stripped)
            .status()?
            .success(),
        "strip failed"
    );
    Ok(stripped.metadata()?.len() as f64 / 1e6)
}

fn warm(mut command: Command) -> Result<(Process, Connection)> {
    let (server, address) = Process::listening(&mut command)?;
    let (mut connection, workload) = (Connection::open(address)?, Workload::add("add"));
    workload.check(connection.exchange(&post(&workload, None))?, 1)?;
    Ok((server, connection))
}

fn kib_for_a_session(binary: &Path) -> Result<f64> {
    let (server, mut connection) = warm(process::pinned(binary, BOTH_CORES))?;
    connection.open_session()?;
    let before = server.resident_kib()?;
    for _ in 0..SESSIONS {
        connection.open_session()?;
    }
    Ok((server.resident_kib()? - before) / SESSIONS as f64)
}
