//! The server under test: one process that serves both HTTP and its standard streams.

use std::net::SocketAddr;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

pub const ARGUMENT: &str = "serve";

/// The only limit that is not the default, which is too long to wait for.
pub const SESSION_IDLE: Duration = Duration::from_secs(60);

pub type Pipe = (ChildStdin, Lines<BufReader<ChildStdout>>);

/// The child's side. Its first line is its address.
pub fn serve() -> Result<()> {
    tokio::runtime::Runtime::new()?.block_on(async {
        let server = crate::generated::server()
            .limits(|limits| limits.session_idle = SESSION_IDLE)
            .build()?;
        let http = server.serve_http("127.0.0.1:0").await?;
        println!("{}", http.local_addr());
        server.serve_stdio().await?;
        http.shutdown().await;
        Ok(())
    })
}

pub struct Server {
    pub address: SocketAddr,
    process: Child,
}

impl Server {
    pub async fn start() -> Result<(Self, Pipe)> {
        let mut process = Command::new(std::env::current_exe()?)
            .arg(ARGUMENT)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let input = process.stdin.take().context("no input")?;
        let mut output = BufReader::new(process.stdout.take().context("no output")?).lines();
        let address = output
            .next_line()
            .await?
            .context("the server did not start")?
            .parse()?;
        Ok((Self { address, process }, (input, output)))
    }

    pub fn resident_mib(&self) -> Result<f64> {
        self.memory("VmRSS:")
    }

    pub fn peak_mib(&self) -> Result<f64> {
        self.memory("VmHWM:")
    }

    pub fn open_files(&self) -> Result<usize> {
        Ok(std::fs::read_dir(self.path("fd")?)?.count())
    }

    pub async fn wait(mut self) -> Result<()> {
        let status = self.process.wait().await?;
        ensure!(status.success(), "the server ended with {status}");
        Ok(())
    }

    fn memory(&self, field: &str) -> Result<f64> {
        let status = std::fs::read_to_string(self.path("status")?)?;
        let line = status.lines().find_map(|line| line.strip_prefix(field));
        let kibibytes = line
            .context("the server has died")?
            .trim()
            .trim_end_matches(" kB");
        Ok(kibibytes.parse::<f64>()? / 1024.0)
    }

    fn path(&self, name: &str) -> Result<String> {
        let id = self.process.id().context("the server has died")?;
        Ok(format!("/proc/{id}/{name}"))
    }
}
