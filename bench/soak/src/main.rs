//! A soak run: a million mixed calls beside thousands of clients that walk away. It fails if a
//! request does not get exactly one right reply, if memory does not come back, or if subscribers
//! that never read slow the others. The server is a child process on loopback; it needs Linux.

mod bystanders;
mod calls;
mod http;
mod load;
mod server;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated/mod.rs"));
}

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::bystanders::Subscriber;
use crate::load::Load;
use crate::server::{SESSION_IDLE, Server};

const WARM_UP_CALLS: u32 = 50_000;
const CALLS: u32 = 1_000_000;
const ABANDONED: u32 = 10_000;
const ALLOWED_GROWTH_MIB: f64 = 20.0;

/// The calls of each round with or without stalled subscribers, and the rounds of each kind.
const ROUND_CALLS: u32 = 100_000;
const ROUNDS: usize = 3;

/// Leaves room for a busy machine. A subscriber that held others up would stop them altogether.
const ALLOWED_SLOWDOWN: f64 = 1.5;

const TIME_LIMIT: Duration = Duration::from_secs(20 * 60);

fn main() -> Result<()> {
    if std::env::args().nth(1).as_deref() == Some(server::ARGUMENT) {
        return server::serve();
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let run = tokio::time::timeout(TIME_LIMIT, run()).await;
        run.context("the run took too long; a reply may be lost")?
    })
}

async fn run() -> Result<()> {
    let (server, pipe) = Server::start().await?;
    let mut load = Load::new(server.address, pipe);
    let subscriber = Subscriber::start(server.address).await?;

    load.send(WARM_UP_CALLS).await?;
    let (warm, files) = (server.resident_mib()?, server.open_files()?);
    println!("warm: {warm:.1} MiB");

    let (took, ()) = tokio::try_join!(
        load.send(CALLS),
        bystanders::abandon(server.address, ABANDONED)
    )?;
    println!("{CALLS} calls, and {ABANDONED} sessions and streams abandoned: {took:.1?}");
    println!(
        "with the abandoned sessions still held: {:.1} MiB",
        server.resident_mib()?
    );

    let expiry = Instant::now() + SESSION_IDLE * 3 / 2;
    tokio::time::sleep_until((expiry + Duration::from_secs(2)).into()).await;
    let after = server.resident_mib()?;
    println!(
        "once they expired: {after:.1} MiB (peak {:.1} MiB)",
        server.peak_mib()?
    );
    ensure!(
        after - warm <= ALLOWED_GROWTH_MIB,
        "memory did not come back"
    );
    ensure!(server.open_files()? <= files, "connections were left open");

    let (mut alone, mut beside) = (Duration::MAX, Duration::MAX);
    for _ in 0..ROUNDS {
        alone = alone.min(load.send(ROUND_CALLS).await?);
        let _stalled = bystanders::stall(server.address).await?;
        beside = beside.min(load.send(ROUND_CALLS).await?);
    }
    println!(
        "{ROUND_CALLS} calls, best of {ROUNDS}: {alone:.2?} alone, {beside:.2?} beside subscribers that never read"
    );
    ensure!(
        beside <= alone.mul_f64(ALLOWED_SLOWDOWN),
        "they slowed the others"
    );

    let (calls, announcements) = load.finish().await?;
    server.wait().await?;
    let heard = subscriber.heard().await?;
    ensure!(
        heard == announcements,
        "the subscriber heard {heard} of {announcements} announcements"
    );
    println!(
        "each of {calls} calls got one right reply; a subscriber heard all {heard} announcements"
    );
    Ok(())
}
