//! What the targets that talk to a server share.
//!
//! The runtime catches a method's panic. libFuzzer's panic hook aborts before any unwinding, so a
//! panic fails a target all the same.

use mcp_gen_runtime::Server;
use serde_json::Value;

/// Gives `input` to a new connection, and returns the messages that came back.
///
/// # Panics
///
/// If the connection fails, or a line of its output is not JSON-RPC.
pub fn exchange(server: impl FnOnce() -> Server, input: &[u8]) -> Vec<Value> {
    // The clock is paused, so timeouts and grace periods pass at once.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .expect("a runtime");
    let mut output = Vec::new();
    let served = runtime.block_on(async { server().serve_pipe(input, &mut output).await });
    served.expect("a pipe in memory cannot fail");
    let lines = output.split(|byte| *byte == b'\n');
    lines
        .filter(|line| !line.is_empty())
        .filter_map(message)
        .collect()
}

/// `None` for JSON that a `Value` cannot hold, such as an echoed id of `1e999`.
fn message(line: &[u8]) -> Option<Value> {
    let text = std::str::from_utf8(line).expect("the output is UTF-8");
    serde_json::from_str::<&serde_json::value::RawValue>(text).expect("a line is JSON");
    let message: Value = serde_json::from_str(text).ok()?;
    assert!(message.is_array() || message["jsonrpc"] == "2.0", "{text}");
    Some(message)
}
