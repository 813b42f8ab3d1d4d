//! The size of the binary, and the memory of an idle server and of an idle session.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::http::{Connection, post};
use crate::process::{self, BOTH_CORES, Process};
use crate::workload::Workload;
use crate::{ROUNDS, build, medians};

const SESSIONS: usize = 2000;

pub fn compare() -> Result<()> {
    let mut servers = [
        build::server(build::GENERATED)?,
        build::server(build::RMCP)?,
    ];
    let sizes = [
        stripped_megabytes(&servers[0])?,
        stripped_megabytes(&servers[1])?,
    ];
    let idle = medians(ROUNDS, &mut servers, |binary| {
        Ok(warm(binary)?.0.resident_kib()? / 1024.0)
    })?;
    let session = medians(ROUNDS, &mut servers, |binary| kib_for_a_session(binary))?;
    println!("\n| Footprint | Generated | rmcp |\n|---|--:|--:|");
    for (name, [ours, rmcp]) in [
        ("Stripped binary, MB", sizes),
        ("Idle after one call, MiB", idle),
        ("An idle session, KiB", session),
    ] {
        println!("| {name} | {ours:.2} | {rmcp:.2} |");
    }
    Ok(())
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

fn warm(binary: &Path) -> Result<(Process, Connection)> {
    let (server, address) = Process::listening(&mut process::pinned(binary, BOTH_CORES))?;
    let (mut connection, workload) = (Connection::open(address)?, Workload::add("add"));
    workload.check(connection.exchange(&post(&workload, None))?, 1)?;
    Ok((server, connection))
}

fn kib_for_a_session(binary: &Path) -> Result<f64> {
    let (server, mut connection) = warm(binary)?;
    connection.open_session()?;
    let before = server.resident_kib()?;
    for _ in 0..SESSIONS {
        connection.open_session()?;
    }
    Ok((server.resident_kib()? - before) / SESSIONS as f64)
}
