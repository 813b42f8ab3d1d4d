//! The probe server as a process.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::{Peer, soon};

pub(crate) fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_operations-probe"));
    command.args(arguments).env_clear().kill_on_drop(true);
    command
}

/// The exit code and the complaint of a server that does not start.
pub(crate) async fn failure(command: &mut Command) -> (Option<i32>, String) {
    let output = soon(command.output()).await.unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

pub(crate) struct Program {
    pub(crate) process: Child,
    pub(crate) peer: Peer,
}

impl Program {
    /// Returns once it listens.
    pub(crate) async fn serve(command: &mut Command) -> Self {
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines();
        let address = loop {
            let line = soon(log.next_line()).await.unwrap().expect("it exited");
            match line.strip_prefix("listening on http://") {
                Some(url) => break url.trim_end_matches("/mcp").parse().unwrap(),
                None => eprintln!("{line}"),
            }
        };
        tokio::spawn(async move {
            while let Ok(Some(line)) = log.next_line().await {
                eprintln!("{line}");
            }
        });
        Self {
            process,
            peer: Peer::new(address),
        }
    }
}
