//! Any URI is read or refused, and what was read expands to a URI that reads the same.
#![no_main]

use std::sync::LazyLock;

use mcp_gen_runtime::Server;
use serde_json::{Value, json};

mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated/mod.rs"));
}

const TEMPLATES: [&str; 4] = [
    "simple://café/{a}{?b,list*}",
    "reserved://{+a}/end{?b,list*}",
    "segments://{a}{/list*}{?b}",
    "continued://r?a={a}{&b,list*}",
];

static SERVER: LazyLock<Server> = LazyLock::new(|| generated::server().build().expect("a server"));

/// The variables that the server finds in `uri`.
fn read(uri: &str) -> Option<Value> {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"uri": uri, "_meta": meta});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": params});
    let replies = mcp_gen_fuzz::exchange(|| SERVER.clone(), format!("{request}\n").as_bytes());
    let [reply] = &replies[..] else {
        panic!("one request had the replies {replies:?}");
    };
    assert_ne!(reply["error"]["code"], -32603, "{reply}");
    serde_json::from_str(reply["result"]["contents"][0]["text"].as_str()?).ok()
}

libfuzzer_sys::fuzz_target!(|uri: &str| {
    let Some(params) = read(uri) else { return };
    // RFC 6570 cannot tell an empty list or item from a missing one.
    let list = params["list"].as_array();
    if list.is_some_and(|items| items.is_empty() || items.contains(&json!(""))) {
        return;
    }
    for template in TEMPLATES {
        let expanded = mcp_gen_runtime::__private::expand(template, &params);
        if params["a"].is_string() {
            assert_eq!(read(&expanded).as_ref(), Some(&params), "{expanded}");
        }
    }
});
