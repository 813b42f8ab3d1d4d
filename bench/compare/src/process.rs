//! A server's process: where it runs, and what it has cost.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::{Signal, kill};
use nix::sys::time::TimeValLike;
use nix::unistd::Pid;

pub const SERVER_CORE: &str = "0";
pub const LOAD_CORE: &str = "1";
pub const BOTH_CORES: &str = "0,1";

pub struct Process(pub Child);

/// Moves this process off the server's core.
pub fn pin_load() -> Result<()> {
    let mut taskset = Command::new("taskset");
    taskset.args([
        "--cpu-list",
        "--pid",
        LOAD_CORE,
        &std::process::id().to_string(),
    ]);
    ensure!(
        taskset.stdout(Stdio::null()).status()?.success(),
        "this needs two cores"
    );
    Ok(())
}

pub fn pinned(binary: &Path, cores: &str) -> Command {
    let mut command = Command::new("taskset");
    command
        .args(["--cpu-list", cores])
        .arg(binary)
        .env_remove("RUST_LOG");
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("{command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// How long other programs took.
#[derive(Clone, Copy)]
pub struct Seconds {
    pub wall: f64,
    pub cpu: f64,
}

impl Seconds {
    /// Counts the CPU time of every process that ends during the work.
    pub fn of<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Self)> {
        let cpu_so_far = || -> Result<f64> {
            let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
            Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
        };
        let (started, before) = (Instant::now(), cpu_so_far()?);
        let made = work()?;
        let (wall, cpu) = (started.elapsed().as_secs_f64(), cpu_so_far()? - before);
        Ok((made, Self { wall, cpu }))
    }
}

impl Process {
    pub fn listening(command: &mut Command) -> Result<(Self, SocketAddr)> {
        let mut process = Self(
            command
                .args(["--http", "127.0.0.1:0"])
                .stderr(Stdio::piped())
                .spawn()?,
        );
        let mut line = String::new();
        BufReader::new(process.0.stderr.as_mut().context("no stderr")?).read_line(&mut line)?;
        let address = line
            .trim()
            .strip_prefix("listening on http://")
            .and_then(|url| url.strip_suffix("/mcp"));
        Ok((
            process,
            address
                .with_context(|| format!("the server said {line:?}"))?
                .parse()?,
        ))
    }

    /// User and system time of all its threads.
    pub fn cpu_time(&self) -> Result<Duration> {
        let mut nanoseconds = 0;
        for thread in fs::read_dir(format!("/proc/{}/task", self.0.id()))? {
            let stats = fs::read_to_string(thread?.path().join("schedstat"))?;
            nanoseconds += stats.split(' ').next().unwrap_or_default().parse::<u64>()?;
        }
        Ok(Duration::from_nanos(nanoseconds))
    }

    /// Lets it end by itself, where a drop kills it.
    pub fn stop(mut self) -> Result<()> {
        kill(Pid::from_raw(self.0.id().try_into()?), Signal::SIGTERM)?;
        let status = self.0.wait()?;
        ensure!(status.success(), "the server ended with {status}");
        Ok(())
    }

    pub fn resident_kib(&self) -> Result<f64> {
        memory_kib(self.0.id(), "VmRSS:")
    }
}

pub fn memory_kib(pid: u32, field: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(field))
        .context("no such field")?;
    Ok(line.trim().trim_end_matches(" kB").parse()?)
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
