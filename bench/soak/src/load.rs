//! Sends the calls: a third each over stdio, in HTTP sessions, and as stateless HTTP.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::try_join_all;
use serde_json::Value;
use tokio::io::AsyncWriteExt;

use crate::calls::{self, Call};
use crate::http::Connection;
use crate::server::Pipe;

/// Calls in flight in each of the three ways. It shares no factor with the length of the mix.
const CONCURRENCY: usize = 17;

pub struct Load {
    address: SocketAddr,
    pipe: Pipe,
    sent: u32,
}

impl Load {
    pub fn new(address: SocketAddr, pipe: Pipe) -> Self {
        Self {
            address,
            pipe,
            sent: 0,
        }
    }

    pub async fn send(&mut self, count: u32) -> Result<Duration> {
        let (started, first, third) = (Instant::now(), self.sent, count / 3);
        self.sent += count;
        tokio::try_join!(
            over_http(self.address, first..first + third, true),
            over_http(self.address, first + third..first + 2 * third, false),
            over_pipe(&mut self.pipe, first + 2 * third..self.sent),
        )?;
        Ok(started.elapsed())
    }

    /// Ends the server's input. Gives the number of calls, and of announcements among them.
    pub async fn finish(self) -> Result<(u32, usize)> {
        let (input, mut output) = self.pipe;
        drop(input);
        if let Some(line) = output.next_line().await? {
            bail!("a message after the last reply: {line}");
        }
        Ok((
            self.sent,
            (0..self.sent).filter(|id| calls::announces(*id)).count(),
        ))
    }
}

async fn over_http(address: SocketAddr, ids: Range<u32>, in_sessions: bool) -> Result<()> {
    let client = async |offset| {
        let mut connection = match in_sessions {
            true => Connection::open_session(address).await?,
            false => Connection::open(address).await?,
        };
        for id in ids.clone().skip(offset).step_by(CONCURRENCY) {
            calls::check(id, &connection.call(Call::numbered(id)).await?)?;
        }
        Ok(())
    };
    try_join_all((0..CONCURRENCY).map(client)).await.map(drop)
}

async fn over_pipe((input, output): &mut Pipe, mut ids: Range<u32>) -> Result<()> {
    let mut waiting = HashSet::new();
    loop {
        for id in ids.by_ref().take(CONCURRENCY - waiting.len()) {
            let line = Call::numbered(id).into_message(true) + "\n";
            input.write_all(line.as_bytes()).await?;
            waiting.insert(id);
        }
        if waiting.is_empty() {
            return Ok(());
        }
        let line = output
            .next_line()
            .await?
            .context("the server's output ended")?;
        let message: Value = serde_json::from_str(&line)?;
        if message.get("method").is_none() {
            let id = serde_json::from_value(message["id"].clone())?;
            ensure!(
                waiting.remove(&id),
                "a reply that nothing waits for: {line}"
            );
            calls::check(id, &message)?;
        }
    }
}
