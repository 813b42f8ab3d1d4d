//! Any bytes on a connection get only JSON-RPC in return, and the connection ends with its input.
#![no_main]

use mcp_gen_runtime::Server;

/// The others wait, panic or allocate on purpose.
const TOOLS: [&str; 9] = [
    "echo", "spell", "chatter", "blocks", "book", "greeting", "locate", "login", "whoami",
];

fn server() -> Server {
    let builder = mcp_gen_protocol_tests::probe().0;
    builder.allow_tools(TOOLS).build().expect("the probe")
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    mcp_gen_fuzz::exchange(server, input);
});
