//! Calls a second over standard input and output.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::process::{self, Process, SERVER_CORE};
use crate::workload::{STATELESS, Workload};
use crate::{SHORT_ROUNDS, build, medians};

/// Ids have this many digits, so that one reply differs from another only there.
const FIRST_ID: usize = 1_000_000;

#[derive(Clone, Copy, Debug)]
pub enum Channel {
    Pipe,
    /// What hosts written in Node give their child.
    Socket,
}

pub fn compare() -> Result<()> {
    let (generated, rmcp) = (
        build::server(build::GENERATED)?,
        build::server(build::RMCP)?,
    );
    process::pin_load()?;
    println!(
        "\n| stdio `add`, calls a second | Generated | rmcp `stdio_pipes` | rmcp `stdio` | Times rmcp's best |\n|---|--:|--:|--:|--:|"
    );
    for (in_flight, calls) in [(64, 4000), (1, 1000)] {
        for channel in [Channel::Pipe, Channel::Socket] {
            let open = |binary, arguments: &[&str]| {
                Stdio::open(
                    process::pinned(binary, SERVER_CORE).args(arguments),
                    channel,
                )
            };
            let mut servers = [
                open(&generated, &[])?,
                open(&rmcp, &["--pipes"])?,
                open(&rmcp, &[])?,
            ];
            let [ours, pipes, plain] = medians(SHORT_ROUNDS, &mut servers, |server| {
                server.round(in_flight, calls)
            })?;
            println!(
                "| {channel:?}, {in_flight} in flight | {ours:.0} | {pipes:.0} | {plain:.0} | {:.2} |",
                ours / pipes.max(plain)
            );
        }
    }
    Ok(())
}

pub struct Stdio {
    _server: Process,
    input: Box<dyn Write>,
    output: BufReader<Box<dyn Read>>,
    line: String,
}

impl Stdio {
    pub fn open(command: &mut Command, channel: Channel) -> Result<Self> {
        let (input, output): (Box<dyn Write>, Box<dyn Read>) = match channel {
            Channel::Pipe => {
                let ((stdin, input), (output, stdout)) = (std::io::pipe()?, std::io::pipe()?);
                command.stdin(stdin).stdout(stdout);
                (Box::new(input), Box::new(output))
            }
            Channel::Socket => {
                let ((stdin, input), (output, stdout)) = (UnixStream::pair()?, UnixStream::pair()?);
                command
                    .stdin(OwnedFd::from(stdin))
                    .stdout(OwnedFd::from(stdout));
                (Box::new(input), Box::new(output))
            }
        };
        let server = Process(command.spawn()?);
        // Closes this side's copies of the child's ends, so that its death is seen.
        command
            .stdin(std::process::Stdio::null())
            .stdout(std::process::Stdio::null());
        Ok(Self {
            _server: server,
            input,
            output: BufReader::with_capacity(1 << 16, output),
            line: String::new(),
        })
    }

    pub fn send(&mut self, lines: &str) -> Result<()> {
        Ok(self.input.write_all(lines.as_bytes())?)
    }

    pub fn receive(&mut self) -> Result<&str> {
        self.line.clear();
        ensure!(
            self.output.read_line(&mut self.line)? > 0,
            "the server closed its output"
        );
        Ok(&self.line)
    }

    /// Keeps `in_flight` calls open, and gives the calls a second. The first reply is parsed and
    /// checked; every later one must be the same bytes around an id that awaits its reply.
    fn round(&mut self, in_flight: usize, calls: usize) -> Result<f64> {
        let (workload, first_id) = (Workload::add("add"), FIRST_ID.to_string());
        let request = workload.request(STATELESS, FIRST_ID) + "\n";
        self.send(&request)?;
        let reply = self.receive()?.to_owned();
        workload.check(reply.as_bytes(), FIRST_ID)?;
        let (before, after) = reply.split_once(&first_id).context("the reply has no id")?;
        let requests: Vec<_> = (0..calls)
            .map(|call| request.replace(&first_id, &(FIRST_ID + call).to_string()))
            .collect();

        let mut answered = vec![false; calls];
        let (mut sent, started) = (0, Instant::now());
        for received in 0..calls {
            if self.output.buffer().is_empty() {
                let upto = calls.min(received + in_flight);
                self.send(&requests[sent..upto].concat())?;
                sent = upto;
            }
            let line = self.receive()?;
            let id = line
                .strip_prefix(before)
                .and_then(|rest| rest.strip_suffix(after));
            let call = id
                .and_then(|id| id.parse::<usize>().ok()?.checked_sub(FIRST_ID))
                .filter(|call| *call < sent);
            ensure!(
                call.is_some_and(|call| !std::mem::replace(&mut answered[call], true)),
                "a wrong reply: {line}"
            );
        }
        Ok(calls as f64 / started.elapsed().as_secs_f64())
    }
}
