//! `mcp-gen serve`, and designs as the server of `call` and `test`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{Sandbox, TINY, assert_has, repository};

const GUIDE: &str = "\
name: guide
version: 1.0.0
http: {path: /mcp}
resources:
  welcome: {uri: 'guide://welcome', file: welcome.txt}
  secret: {uri: 'guide://secret', text: Hush.}
";

fn guide() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", GUIDE);
    sandbox.write("welcome.txt", "Hello.");
    sandbox
}

#[test]
fn a_served_design_sends_the_requests_that_a_compiled_one_does() {
    let folder = repository("integration_tests/requests");
    let (scenarios, design) = (
        format!("{folder}/scenarios/requests.yaml"),
        format!("{folder}/served.yaml"),
    );
    let ran = Sandbox::new().run(&["test", &scenarios, "--", &design]);
    assert_has(&ran.exits(0).stdout, "9 passed, 0 failed");
}

#[test]
fn a_mock_of_requests_needs_no_url_and_no_secret() {
    let design = repository("integration_tests/requests/served.yaml");
    let call = ["call", "get_order", "id=A7", "--", &design];
    let sandbox = Sandbox::new();
    sandbox.run(&call).fails_with("it has no URL");
    let ran = sandbox.run(&[&call[..], &["--mock"]].concat());
    assert_has(&ran.exits(0).stdout, "customer");
}

#[test]
fn a_design_is_served_on_each_transport_with_a_servers_flags() {
    let sandbox = guide();
    let read = ["call", "--read", "guide://welcome"];
    let ran = sandbox.run(&[&read[..], &["--design", "design.yaml"]].concat());
    assert_has(&ran.exits(0).stdout, "Hello.");
    let hidden =
        sandbox.run(&[&read[..], &["--", "design.yaml", "--deny-uri", "guide:*"]].concat());
    hidden.fails_with("not found");

    let steps = "scenarios: [{name: reads, steps: [{read: 'guide://welcome'}]}]";
    sandbox.write("steps.yaml", steps);
    for transport in ["stdio", "http", "sse"] {
        let ran = sandbox.run(&[
            "test",
            "steps.yaml",
            "--design",
            "design.yaml",
            "--transport",
            transport,
        ]);
        assert_has(&ran.exits(0).stdout, "ok   reads");
    }
    assert_has(
        &sandbox
            .run(&["serve", "design.yaml", "--nonsense"])
            .exits(2)
            .stderr,
        "--nonsense",
    );
    assert_has(
        &sandbox.run(&["serve", "--help"]).exits(0).stdout,
        "--oauth-issuer",
    );
}

#[test]
fn neither_a_mock_nor_a_stand_in_needs_a_secret_and_both_check_what_a_request_can_carry() {
    let sandbox = Sandbox::new();
    let design = "\
name: shop
version: 1.0.0
apis:
  shop:
    url: http://127.0.0.1:1
    headers: {X-Org: {env: MCP_GEN_UNSET}}
    auth: {clientCredentials: {tokenUrl: 'http://127.0.0.1:1/token', clientId: me, clientSecret: {file: key}}}
tools:
  get_order: {description: Give an order., input: {id: string}, request: 'GET /orders/{id}'}
";
    sandbox.write("design.yaml", design);
    let call = |id| sandbox.run(&["call", "get_order", id, "--", "design.yaml", "--mock"]);
    call("id=A7").exits(0);
    call("id=..").fails_with("/id");

    sandbox.write("key", "a-secret-that-is-set");
    let step =
        "{call: get_order, with: {id: A7}, api: {request: GET /orders/A7, reply: {body: {}}}}";
    sandbox.write(
        "steps.yaml",
        format!("scenarios: [{{name: gets, steps: [{step}]}}]"),
    );
    sandbox
        .run(&["test", "steps.yaml", "--design", "design.yaml"])
        .exits(0);
}

#[test]
fn a_scenario_that_mocks_one_api_sends_nothing_to_another() {
    let real = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    real.set_nonblocking(true).unwrap();
    let address = real.local_addr().unwrap();
    let design = format!(
        "\
name: shop
version: 1.0.0
apis:
  shop: {{url: 'http://{address}'}}
  bank: {{url: 'http://{address}', timeout: 1s}}
tools:
  order: {{description: Order., request: {{route: POST /orders, api: shop}}}}
  pay: {{description: Pay., request: {{route: POST /payments, api: bank}}}}
"
    );
    let steps = "\
scenarios:
  - name: only the shop is mocked
    steps:
      - {call: order, api: {name: shop, request: POST /orders}}
      - {call: pay, expect: {error: {code: -32603}}}
";
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", design);
    sandbox.write("steps.yaml", steps);
    let test = ["test", "steps.yaml", "--", "design.yaml"];
    sandbox.run(&test).exits(0);
    assert!(real.accept().is_err(), "the real API was called");
}

#[test]
fn null_in_a_union_fills_a_hole_with_nothing() {
    let sandbox = Sandbox::new();
    let prompt = "prompts:
  pick:
    arguments: {m: {oneOf: [{type: integer, nullable: true}, boolean]}}
    messages: [{role: user, text: '<{{ m }}>'}]
";
    sandbox.write("design.yaml", format!("name: a\nversion: 1\n{prompt}"));
    for (argument, text) in [("m=null", "<>"), ("m=4", "<4>")] {
        let ran = sandbox.run(&[
            "call",
            "--prompt",
            "pick",
            argument,
            "--design",
            "design.yaml",
        ]);
        assert_has(&ran.exits(0).stdout, text);
    }
}

#[test]
fn an_operation_that_needs_rust_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", TINY);
    sandbox
        .run(&["serve", "design.yaml"])
        .fails_with("the tool `ping` needs Rust code");
}

#[test]
fn a_mock_checks_arguments_and_gives_valid_results() {
    let sandbox = Sandbox::new();
    let design = "\
name: shop
version: 1.0.0
tools:
  order:
    description: Give an order.
    input: {kind: {type: string, const: open, nullable: true, header: Kind}}
    stream: u8
    output: {id: {type: string, pattern: '^o-[0-9]{4}$'}, due: date, total: {type: u8, const: 7}}
";
    sandbox.write("design.yaml", design);
    let call = |kind| {
        sandbox.run(&[
            "call",
            "order",
            kind,
            "--json",
            "--",
            "design.yaml",
            "--mock",
        ])
    };
    let order = call("kind=open").exits(0).json()["structuredContent"].take();
    assert_eq!(
        (order["id"].as_str().unwrap().len(), &order["total"]),
        (6, &json!(7))
    );
    call(r#"{"kind": null}"#).exits(0);
    assert_has(
        &call("kind=shut").exits(1).stderr,
        r#"/kind must be "open""#,
    );

    assert_has(
        &sandbox.run(&["catalog", "design.yaml"]).stdout,
        "x-mcp-header",
    );

    // These break each constraint, and compare the catalog with the design's.
    sandbox
        .run(&[
            "test",
            "--design",
            "design.yaml",
            "--",
            "design.yaml",
            "--mock",
        ])
        .exits(0);
    let helpdesk = repository("example/design.yaml");
    sandbox
        .run(&[
            "call",
            "get_ticket",
            "id=1",
            "--",
            &helpdesk,
            "--timeout",
            "1m",
            "--mock",
        ])
        .exits(0);
}

struct Watched(Child);

impl Drop for Watched {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_saved_design_is_reloaded_and_a_broken_one_is_not() {
    let sandbox = guide();
    let mut command = sandbox.command(&[
        "serve",
        "design.yaml",
        "--watch",
        "--deny-uri",
        "guide://secret",
    ]);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut server = Watched(command.spawn().unwrap());
    let mut stdin = server.0.stdin.take().unwrap();
    let mut stdout = BufReader::new(server.0.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut stderr = BufReader::new(server.0.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut logged = |part: &str| assert!(stderr.any(|line| line.contains(part)), "{part}");
    let mut notified = Vec::new();
    let mut ask = |method: &str, params: Value| {
        writeln!(
            stdin,
            "{}",
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        )
        .unwrap();
        let mut messages = stdout.by_ref().map(|line| line.parse::<Value>().unwrap());
        let is_reply = |message: &Value| {
            notified.extend(message["method"].as_str().map(String::from));
            message["id"] == 1
        };
        messages.find(is_reply).unwrap()["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    let hello = ask(
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
    );
    assert_eq!(hello["capabilities"]["prompts"]["listChanged"], true);
    let welcome = json!({"uri": "guide://welcome"});

    // An editor's save is one step, where `write` alone would show an empty file in between.
    let save = |name: &str, text: &str| {
        sandbox.write("saving", text);
        std::fs::rename(sandbox.path("saving"), sandbox.path(name)).unwrap();
    };
    save("welcome.txt", "Hello again.");
    logged("reloaded the design");
    assert_eq!(
        ask("resources/read", welcome.clone())["contents"][0]["text"],
        "Hello again."
    );

    save("design.yaml", &format!("{GUIDE}include: more.yaml\n"));
    logged("more.yaml");
    logged("the last good design is still being served");
    assert_eq!(
        ask("resources/read", welcome)["contents"][0]["text"],
        "Hello again."
    );

    let more = "resources: {faq: {uri: 'guide://faq', text: Ask.}}";
    save("more.yaml", more);
    logged("reloaded the design");
    let listed = ask("resources/list", json!({}));
    let names = listed["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| &one["name"]);
    assert_eq!(Vec::from_iter(names), ["faq", "welcome"]);
    assert!(notified.contains(&"notifications/resources/list_changed".to_owned()));
}
