//! The peers that are not built here: FastMCP and nginx.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::build;
use crate::process::{self, Process, SERVER_CORE};

const PACKAGES: [&str; 3] = ["fastmcp==4.2.11", "uvloop==0.24.0", "httptools==0.9.0"];

/// FastMCP, in a virtual environment of its own.
pub struct FastMcp(PathBuf);

impl FastMcp {
    pub fn install() -> Result<Self> {
        let venv = build::scratch()?.join("venv");
        let python = venv.join("bin/python");
        if !python.exists() {
            process::run(Command::new("python3").args(["-m", "venv"]).arg(venv))?;
        }
        let install = "-m pip install --quiet --disable-pip-version-check".split(' ');
        process::run(Command::new(&python).args(install).args(PACKAGES))?;
        Ok(Self(python))
    }

    /// It has the generated server's tools, or with `--api` those of the `request` design.
    pub fn on(&self, cores: &str) -> Command {
        let mut command = process::pinned(&self.0, cores);
        command.arg(build::workspace().join("fastmcp_server.py"));
        command
    }
}

/// A plain proxy in one process, which keeps its connections and holds a reply in memory.
pub fn nginx(api: SocketAddr) -> Result<(Process, SocketAddr)> {
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let folder = build::scratch()?;
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; error_log stderr;
        events {{ worker_connections 4096; }}
        http {{
            access_log off;
            client_body_temp_path nginx; proxy_temp_path nginx; fastcgi_temp_path nginx;
            uwsgi_temp_path nginx; scgi_temp_path nginx;
            keepalive_requests 100000000;
            upstream api {{ server {api}; keepalive 1024; keepalive_requests 100000000; }}
            server {{
                listen {address} backlog=4096;
                location / {{
                    proxy_pass http://api;
                    proxy_http_version 1.1;
                    proxy_set_header Connection '';
                    proxy_buffer_size 64k; proxy_buffers 4 64k; proxy_max_temp_file_size 0;
                }}
            }}
        }}"
    );
    std::fs::write(folder.join("nginx.conf"), config)?;
    let mut command = process::pinned(Path::new("/usr/sbin/nginx"), SERVER_CORE);
    command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]);
    let mut nginx = Process(command.arg(folder).spawn()?);
    while TcpStream::connect(address).is_err() {
        if let Some(status) = nginx.0.try_wait()? {
            bail!("nginx ended with {status}");
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok((nginx, address))
}
