//! Many clients at once, and a slow API.

use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::api::{self, Api, Route};
use crate::http::{Connection, post};
use crate::process::{self, Process, SERVER_CORE};
use crate::{build, peers};

/// The default limit of 1,024 calls in flight has room for them, so no limit is raised.
const CLIENTS: usize = 1000;
const DELAY: Duration = Duration::from_millis(200);

/// Memory is read at the end of each period. Calls in the first open connections to the API, and are not in the rate or the percentiles.
const PERIOD: Duration = Duration::from_secs(5);
const PERIODS: u32 = 6;

pub fn compare() -> Result<()> {
    let (compiled, mcp_gen) = (build::server(build::REQUESTS)?, build::command()?);
    let hyper = build::server(build::HYPER)?;
    process::pin_load()?;
    // A proxy has two sockets for each client, and inherits this limit.
    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;

    let route = Route::one_order("get_order");
    let api = Api::start(&hyper, &route, Some(DELAY))?;
    let ours = |server| {
        let server = Process::listening(&mut api.behind(server))?;
        run(server, &post(&route.workload, None), |reply| {
            route.workload.check(reply, 1)
        })
    };
    let generated = ours(process::pinned(&compiled, SERVER_CORE))?;
    let serve = ours(api::serving(process::pinned(&mcp_gen, SERVER_CORE)))?;
    let nginx = run(peers::nginx(api.address)?, &route.get(), |reply| {
        route.check_unchanged(reply)
    })?;

    println!(
        "\n| {CLIENTS} clients, an API that takes {DELAY:?} | Calls a second | Of what the API allows | p50, ms | p99, ms | Of nginx's p99 | Slowest first call, ms | MiB, every {PERIOD:?} |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (name, outcome) in [
        ("Generated", &generated),
        ("`serve`", &serve),
        ("nginx", &nginx),
    ] {
        let rate = outcome.sorted.len() as f64 / (PERIOD * (PERIODS - 1)).as_secs_f64();
        let memory: Vec<_> = outcome.mib.iter().map(|mib| format!("{mib:.1}")).collect();
        println!(
            "| {name} | {rate:.0} | {:.3} | {:.1} | {:.1} | {:.2} | {} | {} |",
            rate * DELAY.as_secs_f64() / CLIENTS as f64,
            outcome.milliseconds(50),
            outcome.milliseconds(99),
            outcome.milliseconds(99) / nginx.milliseconds(99),
            outcome.slowest_first.as_millis(),
            memory.join(", "),
        );
    }
    Ok(())
}

struct Outcome {
    /// The times of the calls that count.
    sorted: Vec<Duration>,
    slowest_first: Duration,
    mib: Vec<f64>,
}

impl Outcome {
    fn milliseconds(&self, percentile: usize) -> f64 {
        self.sorted[self.sorted.len() * percentile / 100].as_secs_f64() * 1e3
    }
}

/// Each client sends its next call as soon as it has a reply. One reply is parsed and checked; every later one must be the same bytes.
fn run(
    (server, address): (Process, SocketAddr),
    request: &[u8],
    check: impl Fn(&[u8]) -> Result<()>,
) -> Result<Outcome> {
    let reply = Connection::open(address)?.exchange(request)?.to_vec();
    check(&reply)?;
    let connections = (0..CLIENTS)
        .map(|_| Connection::open(address))
        .collect::<Result<Vec<_>>>()?;
    let started = Instant::now();
    let counted = started + PERIOD..started + PERIOD * PERIODS;
    let client = |mut connection: Connection| {
        let (mut first, mut times) = (None, Vec::new());
        while Instant::now() < counted.end {
            let sent = Instant::now();
            ensure!(connection.exchange(request)? == reply, "a reply changed");
            let time = sent.elapsed();
            first.get_or_insert(time);
            if counted.contains(&sent) {
                times.push(time);
            }
        }
        // The connection stays open until memory has been read for the last time.
        Ok((first, times, connection))
    };
    thread::scope(|scope| {
        let clients: Vec<_> = connections
            .into_iter()
            .map(|connection| scope.spawn(move || client(connection)))
            .collect();
        let mut mib = Vec::new();
        for period in 1..=PERIODS {
            thread::sleep((PERIOD * period).saturating_sub(started.elapsed()));
            mib.push(server.resident_kib()? / 1024.0);
        }
        let (mut sorted, mut slowest_first) = (Vec::new(), Duration::ZERO);
        for client in clients {
            let (first, times, _) = client.join().map_err(|_| anyhow!("a client panicked"))??;
            ensure!(!times.is_empty(), "a client was kept waiting throughout");
            slowest_first = slowest_first.max(first.unwrap_or_default());
            sorted.extend(times);
        }
        sorted.sort();
        Ok(Outcome {
            sorted,
            slowest_first,
            mib,
        })
    })
}
