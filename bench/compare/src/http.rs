//! Server CPU for each request over HTTP.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::peers::FastMcp;
use crate::process::{self, Process, SERVER_CORE};
use crate::workload::{self, STATELESS, WITH_SESSIONS, Workload};
use crate::{SHORT_ROUNDS, build, chart, medians};

pub const CONNECTIONS: usize = 32;

pub fn compare() -> Result<()> {
    let [generated, rmcp, hyper] = [build::GENERATED, build::RMCP, build::HYPER].map(build::server);
    let (generated, rmcp, hyper) = (generated?, rmcp?, hyper?);
    let fastmcp = FastMcp::install()?;
    process::pin_load()?;
    println!(
        "\n| Server CPU, µs a request | Generated | rmcp | Bare hyper | FastMCP | Generated, 2025-11-25 | Of rmcp's | Of hyper's | Of FastMCP's | Session cost |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    let mut bars = Vec::new();
    for workload in Workload::all().into_iter().filter(Workload::is_wanted) {
        let load = |mut command: Command, revision| Load::start(&mut command, &workload, revision);
        let pinned = |binary| process::pinned(binary, SERVER_CORE);
        let ours = load(pinned(&generated), STATELESS)?;
        let mut constant = pinned(&hyper);
        constant.env("REPLY", std::str::from_utf8(&ours.lanes[0].reply)?);
        let mut loads = [
            ours,
            load(pinned(&rmcp), STATELESS)?,
            load(constant, STATELESS)?,
            Load::start(
                &mut fastmcp.on(SERVER_CORE),
                &workload.for_python(),
                STATELESS,
            )?,
            load(pinned(&generated), WITH_SESSIONS)?,
        ];
        let [ours, rmcp, hyper, fastmcp, sessions] =
            medians(SHORT_ROUNDS, &mut loads, Load::round)?;
        println!(
            "| `{}` | {ours:.1} | {rmcp:.1} | {hyper:.1} | {fastmcp:.0} | {sessions:.1} | {:.2} | {:.2} | {:.3} | {:.2} |",
            workload.name(),
            ours / rmcp,
            ours / hyper,
            ours / fastmcp,
            sessions / ours,
        );
        bars.push((workload.name().to_owned(), [hyper, ours, rmcp]));
    }
    Ok(std::fs::write(
        build::scratch()?.join("performance.svg"),
        chart::svg(&bars),
    )?)
}

/// One server under one workload.
pub struct Load {
    server: Process,
    lanes: Vec<Lane>,
    requests: usize,
}

/// A connection that repeats one request. Its first reply is parsed and checked; every later one
/// must be the same bytes.
struct Lane {
    connection: Connection,
    request: Vec<u8>,
    reply: Vec<u8>,
}

impl Load {
    pub fn start(command: &mut Command, workload: &Workload, revision: &str) -> Result<Self> {
        let request = |connection: &mut Connection| {
            let session = (revision == WITH_SESSIONS)
                .then(|| connection.open_session())
                .transpose()?;
            Ok(post(workload, session.as_deref()))
        };
        let check = |reply: &[u8]| workload.check(reply, 1);
        Self::on(
            Process::listening(command)?,
            workload.requests,
            request,
            check,
        )
    }

    /// For a server that need not speak MCP.
    pub fn on(
        (server, address): (Process, SocketAddr),
        requests: usize,
        request: impl Fn(&mut Connection) -> Result<Vec<u8>>,
        check: impl Fn(&[u8]) -> Result<()>,
    ) -> Result<Self> {
        let lane = |_| {
            let mut connection = Connection::open(address)?;
            let request = request(&mut connection)?;
            let reply = connection.exchange(&request)?.to_vec();
            check(&reply)?;
            Ok(Lane {
                connection,
                request,
                reply,
            })
        };
        let mut load = Self {
            server,
            lanes: (0..CONNECTIONS.min(requests))
                .map(lane)
                .collect::<Result<_>>()?,
            requests,
        };
        load.round()?;
        Ok(load)
    }

    /// Gives the server's microseconds of CPU for each request.
    pub fn round(&mut self) -> Result<f64> {
        let laps = self.requests / self.lanes.len();
        let before = self.server.cpu_time()?;
        for lap in 0..=laps {
            for Lane {
                connection,
                request,
                reply,
            } in &mut self.lanes
            {
                ensure!(
                    lap == 0 || connection.receive()? == reply.as_slice(),
                    "a reply changed"
                );
                if lap < laps {
                    connection.send(request)?;
                }
            }
        }
        Ok((self.server.cpu_time()? - before).as_secs_f64() * 1e6
            / (laps * self.lanes.len()) as f64)
    }

    pub fn stop(self) -> Result<()> {
        drop(self.lanes);
        self.server.stop()
    }
}

pub fn post(workload: &Workload, session: Option<&str>) -> Vec<u8> {
    let name = workload
        .tool
        .iter()
        .map(|tool| format!("mcp-name: {tool}\r\n"))
        .collect::<String>();
    let (revision, headers) = match session {
        Some(session) => (WITH_SESSIONS, format!("mcp-session-id: {session}\r\n")),
        None => (
            STATELESS,
            format!("mcp-method: {}\r\n{name}", workload.method()),
        ),
    };
    raw_post(
        &format!("mcp-protocol-version: {revision}\r\n{headers}"),
        &workload.request(revision, 1),
    )
}

fn raw_post(headers: &str, body: &str) -> Vec<u8> {
    let usual = "host: localhost\r\ncontent-type: application/json\r\naccept: application/json, text/event-stream";
    format!(
        "POST /mcp HTTP/1.1\r\n{usual}\r\n{headers}content-length: {}\r\n\r\n{body}",
        body.len()
    )
    .into_bytes()
}

/// HTTP/1.1 with as little work as can be, so that the load outruns the server.
pub struct Connection {
    stream: BufReader<TcpStream>,
    head: Vec<u8>,
    body: Vec<u8>,
    session: Option<String>,
}

impl Connection {
    pub fn open(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60)))?;
        Ok(Self {
            stream: BufReader::with_capacity(1 << 16, stream),
            head: Vec::new(),
            body: Vec::new(),
            session: None,
        })
    }

    pub fn open_session(&mut self) -> Result<String> {
        self.exchange(&raw_post("", &workload::initialize()))?;
        let session = self
            .session
            .take()
            .context("initialize gave no session id")?;
        let headers =
            format!("mcp-protocol-version: {WITH_SESSIONS}\r\nmcp-session-id: {session}\r\n");
        self.exchange(&raw_post(&headers, workload::INITIALIZED))?;
        Ok(session)
    }

    pub fn exchange(&mut self, request: &[u8]) -> Result<&[u8]> {
        self.send(request)?;
        self.receive()
    }

    pub fn send(&mut self, request: &[u8]) -> Result<()> {
        Ok(self.stream.get_mut().write_all(request)?)
    }

    pub fn receive(&mut self) -> Result<&[u8]> {
        self.head.clear();
        while !self.head.ends_with(b"\r\n\r\n") {
            ensure!(
                self.stream.read_until(b'\n', &mut self.head)? > 0,
                "the server hung up"
            );
        }
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut response = httparse::Response::new(&mut headers);
        response.parse(&self.head)?;
        ensure!(
            matches!(response.code, Some(200 | 202)),
            "the status is {:?}",
            response.code
        );
        let header = |name: &str| {
            let header = response
                .headers
                .iter()
                .find(|header| header.name.eq_ignore_ascii_case(name))?;
            std::str::from_utf8(header.value).ok()
        };
        self.session = header("mcp-session-id").map(String::from);
        match header("content-length").map(str::parse).transpose()? {
            Some(length) => {
                self.body.resize(length, 0);
                self.stream.read_exact(&mut self.body)?;
            }
            None => self.read_chunks()?,
        }
        Ok(&self.body)
    }

    fn read_chunks(&mut self) -> Result<()> {
        self.body.clear();
        loop {
            let mut line = String::new();
            self.stream.read_line(&mut line)?;
            let length = u64::from_str_radix(line.trim(), 16)?;
            (&mut self.stream)
                .take(length)
                .read_to_end(&mut self.body)?;
            self.stream.read_line(&mut line)?;
            if length == 0 {
                return Ok(());
            }
        }
    }
}
