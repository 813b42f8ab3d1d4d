//! The API that calls are passed on to, and the tools that do so.

use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::build;
use crate::process::{self, LOAD_CORE, Process};
use crate::workload::Workload;

/// As many orders as make 100 KB.
const ORDERS: u32 = 810;

/// A tool of `servers/requests`, and the path that it reads. The API's reply is the tool's result.
pub struct Route {
    pub workload: Workload,
    path: &'static str,
}

impl Route {
    pub fn all() -> [Self; 3] {
        let large = |tool, path| {
            let orders = json!({"orders": (0..ORDERS).map(order).collect::<Vec<_>>()});
            let workload = Workload::call(tool, json!({}), orders).times(192);
            Self { workload, path }
        };
        [
            Self::one_order("get_order"),
            large("list_orders", "/orders"),
            large("export_orders", "/export"),
        ]
    }

    pub fn one_order(tool: &str) -> Self {
        Self {
            workload: Workload::call(tool, json!({"id": "A7"}), order(7)).times(1600),
            path: "/orders/A7",
        }
    }

    /// What a plain proxy is asked.
    pub fn get(&self) -> Vec<u8> {
        let usual = "host: localhost\r\naccept: application/json";
        format!("GET {} HTTP/1.1\r\n{usual}\r\n\r\n", self.path).into_bytes()
    }

    pub fn check_unchanged(&self, reply: &[u8]) -> Result<()> {
        ensure!(
            reply == self.body().as_bytes(),
            "the proxy changed the reply"
        );
        Ok(())
    }

    pub fn body(&self) -> String {
        self.workload.expected.to_string()
    }
}

fn order(id: u32) -> Value {
    json!({
        "id": format!("A{id}"),
        "customer": format!("customer-{id}@example.com"),
        "title": "Paper for the printer",
        "quantity": id % 9 + 1,
        "total": f64::from(id) + 0.25,
        "paid": id.is_multiple_of(2),
    })
}

/// Bare hyper with one route, on the load's core.
pub struct Api {
    _server: Process,
    pub address: SocketAddr,
}

impl Api {
    pub fn start(hyper: &Path, route: &Route, delay: Option<Duration>) -> Result<Self> {
        let mut command = process::pinned(hyper, LOAD_CORE);
        command
            .env("REPLY", route.body())
            .env("ONLY_PATH", route.path)
            .envs(delay.map(|delay| ("DELAY_MS", delay.as_millis().to_string())));
        let (_server, address) = Process::listening(&mut command)?;
        Ok(Self { _server, address })
    }

    /// Points a server at this API.
    pub fn behind(&self, mut server: Command) -> Command {
        server.args(["--api", &format!("http://{}", self.address)]);
        server
    }
}

/// Makes a command that runs `mcp-gen` serve the design of `servers/requests`.
pub fn serving(mut mcp_gen: Command) -> Command {
    let design = build::workspace().join("servers/requests/design.yaml");
    mcp_gen.arg("serve").arg(design);
    mcp_gen
}
