//! The design, served with no code generated, answers as the compiled server does.

use mcp_gen_example::store::TicketStore;
use mcp_gen_interpreter::{Design, mock_server};
use mcp_gen_runtime::{Builder, Revision};
use serde_json::{Value, json};

/// The line that each server answers a request with, in each revision.
fn replies(method: &str, params: &Value) -> Vec<[String; 2]> {
    let pair = |revision: &Revision| {
        let store = TicketStore::open(":memory:".as_ref()).unwrap();
        let served = mock_server(&Design::load("design.yaml").unwrap());
        [mcp_gen_example::server(store.into()), served]
            .map(|server| reply(server, *revision, method, params))
    };
    Revision::ALL.iter().map(pair).collect()
}

fn reply(server: Builder, revision: Revision, method: &str, params: &Value) -> String {
    let (mut input, mut params) = (String::new(), params.clone());
    if revision == Revision::V2026_07_28 {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": revision.to_string(),
            "io.modelcontextprotocol/clientCapabilities": {},
        });
    } else {
        let client = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": revision.to_string(), "capabilities": {}, "clientInfo": client});
        input = format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})
        );
    }
    input += &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let mut output = Vec::new();
    let serve = async {
        server
            .build()
            .unwrap()
            .serve_pipe(input.as_bytes(), &mut output)
            .await
    };
    runtime.block_on(serve).unwrap();
    String::from_utf8(output).unwrap()
}

#[test]
fn static_resources_prompts_and_checks_are_the_same_byte_for_byte() {
    let triage = |arguments| json!({"name": "triage", "arguments": arguments});
    let contact = json!({"via": "phone", "number": "12"});
    let bad_ticket =
        json!({"title": "", "labels": ["A", "A"], "contact": contact, "due": "soon", "x": 1});
    let floor = json!({"ref": {"type": "ref/prompt", "name": "triage"}, "argument": {"name": "floor", "value": "u"}});
    for (method, params, expected) in [
        ("resources/list", json!({}), "helpdesk://handbook"),
        (
            "resources/templates/list",
            json!({}),
            "ticket://tickets/{id}",
        ),
        (
            "resources/read",
            json!({"uri": "helpdesk://handbook"}),
            "Urgent tickets come first.",
        ),
        (
            "resources/read",
            json!({"uri": "helpdesk://history?limit=501"}),
            "must be at most 500",
        ),
        (
            "resources/read",
            json!({"uri": "ui://views/search_tickets.html"}),
            "text/html;profile=mcp-app",
        ),
        ("prompts/list", json!({}), "draft_reply"),
        (
            "prompts/get",
            triage(json!({"report": "Fire", "floor": "low"})),
            "It is at least low.",
        ),
        (
            "prompts/get",
            triage(json!({"floor": "high"})),
            "/report is required",
        ),
        ("completion/complete", floor, r#"["urgent"]"#),
        (
            "tools/call",
            json!({"name": "create_ticket", "arguments": bad_ticket}),
            "must not repeat an item",
        ),
    ] {
        for [compiled, served] in replies(method, &params) {
            assert_eq!(compiled, served, "{method} {params}");
            assert!(served.contains(expected), "{served}");
        }
    }
}

/// Every result here is the Rust type `Ticket`, whose schema only a compiled server knows.
#[test]
fn tools_are_listed_the_same_but_for_results_of_rust_types() {
    for pair in replies("tools/list", &json!({})) {
        let [compiled, served] = pair.map(|lines| {
            let mut reply: Value = lines.lines().last().unwrap().parse().unwrap();
            let tools = reply["result"]["tools"].as_array_mut().unwrap();
            assert_eq!(tools.len(), 6);
            tools
                .iter_mut()
                .for_each(|tool| _ = tool["outputSchema"].take());
            reply
        });
        assert_eq!(compiled, served);
    }
}

#[test]
fn without_mocks_each_operation_that_needs_rust_is_named() {
    let refusal = mcp_gen_interpreter::server(&Design::load("design.yaml").unwrap());
    let refusal = refusal.unwrap_err().to_string();
    for what in [
        "the tool `get_ticket`",
        "the resource `history`",
        "listing the resource `ticket`",
        "the prompt `draft_reply`",
        "completing `id`",
        "the notification `agent_status`",
        "the schema of `crate::store::Ticket`",
    ] {
        assert!(
            refusal.contains(&format!("{what} needs Rust code")),
            "{refusal}"
        );
    }
    assert!(!refusal.contains("`triage`") && !refusal.contains("`handbook`"));
}
