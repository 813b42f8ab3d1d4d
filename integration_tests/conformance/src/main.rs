//! The server that the official MCP conformance suite expects, on mcp-gen's public API alone.

/// What `design.yaml` generates.
pub mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated/mod.rs"));
}
mod service;

use mcp_gen_runtime::EventStreams;

const PIXEL: &[u8] = include_bytes!("../pixel.png");
const SILENCE: &[u8] = include_bytes!("../silence.wav");

fn main() -> std::process::ExitCode {
    // The suite scores its check of concurrent streams only if those requests get streams.
    generated::server(service::Conformance)
        .event_streams(EventStreams::WhenPreferred)
        .run()
}
