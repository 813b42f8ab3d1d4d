//! Whether a slow method holds up other calls, and whether busy ones use both cores.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use crate::http::{Connection, post};
use crate::process::{self, BOTH_CORES, Process};
use crate::stdio::{Channel, Stdio};
use crate::workload::{STATELESS, Workload};
use crate::{ROUNDS, build, medians};

const DESIGN: &str = "
name: isolation
version: '1'
http: {path: /mcp}
tools:
  add: {description: Adds., input: {a: integer, b: integer}, output: {sum: integer}, call: 'AddOutput { sum: a + b }'}
  waits:
    description: Awaits for 300 ms.
    output: boolean
    call: |
      tokio::time::sleep(std::time::Duration::from_millis(300)).await;
      true
  blocks:
    description: Sleeps for 300 ms on the blocking pool.
    output: boolean
    blocking: true
    call: |
      std::thread::sleep(std::time::Duration::from_millis(300));
      true
  stalls:
    description: Sleeps for 300 ms without saying that it blocks.
    output: boolean
    call: |
      std::thread::sleep(std::time::Duration::from_millis(300));
      true
  spins:
    description: Computes without saying that it blocks.
    output: boolean
    call: (0..400_000_000_u64).fold(1_u64, |sum, n| std::hint::black_box(sum ^ n)) != 7
";

/// Starts a call on one of two lanes, or waits for a lane's reply.
trait Lanes {
    fn start(&mut self, lane: usize, workload: &Workload) -> Result<()>;
    fn finish(&mut self, lane: usize, workload: &Workload) -> Result<()>;
}

impl Lanes for [Connection; 2] {
    fn start(&mut self, lane: usize, workload: &Workload) -> Result<()> {
        self[lane].send(&post(workload, None))
    }

    fn finish(&mut self, lane: usize, workload: &Workload) -> Result<()> {
        workload.check(self[lane].receive()?, 1)
    }
}

/// With the replies that came ahead of their turn.
struct Piped(Stdio, Vec<Value>);

impl Lanes for Piped {
    fn start(&mut self, lane: usize, workload: &Workload) -> Result<()> {
        self.0.send(&(workload.request(STATELESS, lane) + "\n"))
    }

    fn finish(&mut self, lane: usize, workload: &Workload) -> Result<()> {
        loop {
            match self.1.iter().position(|reply| reply["id"] == lane) {
                Some(index) => {
                    return workload.check(self.1.remove(index).to_string().as_bytes(), lane);
                }
                None => self.1.push(serde_json::from_str(self.0.receive()?)?),
            }
        }
    }
}

pub fn measure() -> Result<()> {
    let binary = build::server_of(build::GENERATED, "isolation", DESIGN)?;
    let (_server, address) = Process::listening(&mut process::pinned(&binary, BOTH_CORES))?;
    let piped = Piped(
        Stdio::open(&mut process::pinned(&binary, BOTH_CORES), Channel::Pipe)?,
        Vec::new(),
    );
    let mut transports: [Box<dyn Lanes>; 2] = [
        Box::new([Connection::open(address)?, Connection::open(address)?]),
        Box::new(piped),
    ];

    println!("\n| Two cores | HTTP | stdio |\n|---|--:|--:|");
    for (tool, what) in [
        ("waits", "awaits"),
        ("blocks", "blocks, with `blocking: true`"),
        ("stalls", "blocks, without it"),
    ] {
        let [http, stdio] = medians(ROUNDS, &mut transports, |lanes| {
            add_beside(lanes.as_mut(), &slow(tool))
        })?;
        println!("| `add` beside a method that {what}, ms | {http:.1} | {stdio:.1} |");
    }
    let [http, stdio] = medians(ROUNDS, &mut transports, |lanes| {
        Ok(busy_seconds(lanes.as_mut(), 2)? / busy_seconds(lanes.as_mut(), 1)?)
    })?;
    println!("| Two CPU-bound calls at once, against one | {http:.2} | {stdio:.2} |");
    Ok(())
}

fn slow(tool: &str) -> Workload {
    Workload::call(tool, json!({}), json!({"result": true}))
}

/// Long enough for the first call to be under way.
const HEAD_START: Duration = Duration::from_millis(10);

fn add_beside(lanes: &mut dyn Lanes, slow: &Workload) -> Result<f64> {
    let add = Workload::add("add");
    lanes.start(0, slow)?;
    std::thread::sleep(HEAD_START);
    let started = Instant::now();
    lanes.start(1, &add)?;
    lanes.finish(1, &add)?;
    let milliseconds = started.elapsed().as_secs_f64() * 1e3;
    lanes.finish(0, slow)?;
    Ok(milliseconds)
}

fn busy_seconds(lanes: &mut dyn Lanes, calls: usize) -> Result<f64> {
    let (spins, started) = (slow("spins"), Instant::now());
    for lane in 0..calls {
        lanes.start(lane, &spins)?;
        std::thread::sleep(HEAD_START);
    }
    (0..calls).try_for_each(|lane| lanes.finish(lane, &spins))?;
    Ok(started.elapsed().as_secs_f64())
}
