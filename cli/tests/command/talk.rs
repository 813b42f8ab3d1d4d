//! `mcp-gen test` and `mcp-gen call`, against a server that is not ours.

use serde_json::json;

use crate::support::{Ran, Sandbox, assert_has, repository};

const SERVER: &str = "cli/tests/command/canned-server.sh";

const SCENARIOS: &str = "\
scenarios:
  - name: right
    steps: [{call: echo, with: {n: 1}, expect: {result: {structuredContent: {n: 1}}}}]
  - name: wrong
    steps: [{call: echo, with: {n: 1}, expect: {result: {structuredContent: {n: 2}}}}]
  - name: elsewhere
    transports: [http]
    steps: [{call: echo}]
";

fn against_server(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox.run(&[arguments, &["--", "sh", &repository(SERVER)]].concat())
}

#[test]
fn test_prints_a_line_for_each_scenario_and_writes_junit() {
    let sandbox = Sandbox::new();
    sandbox.write("suite/a.yaml", SCENARIOS);
    let ran = against_server(&sandbox, &["test", "suite", "--junit", "out/junit.xml"]).exits(1);
    for part in [
        "  ok   right\n",
        "  FAIL wrong\n",
        "suite/a.yaml:5:",
        "expected 2, got 1",
        "canned server ready",
        "  skip elsewhere",
    ] {
        assert_has(&ran.stdout, part);
    }
    assert!(ran.stdout.ends_with("\n1 passed, 1 failed\n"));
    assert_has(
        &sandbox.read("out/junit.xml"),
        r#"tests="3" failures="1" errors="0" skipped="1""#,
    );
}

#[test]
fn call_shows_the_stderr_of_its_server_for_an_internal_error_only() {
    let sandbox = Sandbox::new();
    against_server(&sandbox, &["call", "crash"])
        .fails_with("the server's stderr:\n  canned server ready\n  the disk is full\u{fffd}[2J");
    let refused = against_server(&sandbox, &["call", "unknown"]).exits(1);
    assert!(!refused.stderr.contains("canned server ready"));
}

#[test]
fn the_flags_for_signing_in_are_for_one_url() {
    let sandbox = Sandbox::new();
    let ran = against_server(&sandbox, &["call", "--client-id", "app"]).exits(2);
    assert_has(&ran.stderr, "need a server's URL");
}

#[test]
fn test_fails_when_no_scenario_ran() {
    let sandbox = Sandbox::new();
    sandbox.write("a.yaml", SCENARIOS);
    against_server(&sandbox, &["test", "a.yaml", "--filter", "right"]).exits(0);
    for filter in ["nothing", "elsewhere"] {
        let ran = against_server(&sandbox, &["test", "a.yaml", "--filter", filter]).exits(1);
        assert_has(&ran.stderr, "no scenario ran");
    }
}

#[test]
fn test_starts_nothing_when_a_file_has_a_mistake() {
    let sandbox = Sandbox::new();
    sandbox.write("a.yaml", SCENARIOS.replace("transports", "transport"));
    sandbox
        .run(&["test", "a.yaml", "--", "touch", "started"])
        .fails_with("a.yaml:7:5");
    assert!(!sandbox.path("started").exists());
    sandbox.run(&["test", "a.yaml"]).exits(2);
}

#[test]
fn test_finds_a_server_that_departs_from_its_design() {
    let sandbox = Sandbox::new();
    let tool = "{description: Repeat., input: {zip: {type: string, maxLength: 5}}}";
    sandbox.write(
        "design.yaml",
        format!("name: canned\nversion: 1\ntools: {{echo: {tool}}}"),
    );
    let ran = against_server(&sandbox, &["test", "--design", "design.yaml"]).exits(1);
    for part in [
        "FAIL tools/list matches the design",
        "properties/zip/maxLength does not match",
        "FAIL echo: /zip breaks maxLength",
    ] {
        assert_has(&ran.stdout, part);
    }
}

#[test]
fn call_lists_what_a_server_offers() {
    let ran = against_server(&Sandbox::new(), &["call"]).exits(0);
    assert_eq!(
        ran.stdout,
        "canned 1 (MCP 2025-11-25)\n\nTools\n  echo(zip: string, n?: integer)\n      Repeat.\n"
    );
}

#[test]
fn call_types_arguments_by_the_schema_and_shows_progress_as_plain_text() {
    let sandbox = Sandbox::new();
    sandbox.write("more.json", "\u{feff}{\"list\": [1]}");
    let ran = against_server(
        &sandbox,
        &[
            "call",
            "echo",
            "n=5",
            "zip=12345",
            "@more.json",
            "sum=1+1=2",
        ],
    )
    .exits(0);
    assert_eq!(
        ran.json(),
        json!({"n": 5, "zip": "12345", "list": [1], "sum": "1+1=2"})
    );
    assert_eq!(ran.stderr, "[1/2] half\u{fffd}[2J\n");
}

#[test]
fn call_fails_as_the_server_does() {
    let sandbox = Sandbox::new();
    assert_eq!(
        against_server(&sandbox, &["call", "fail"]).exits(1).stdout,
        "It broke.\n"
    );
    against_server(&sandbox, &["call", "--read", "a://b"])
        .fails_with("no such thing (code -32601)");
    assert_eq!(
        against_server(&sandbox, &["call", "nope", "--json"])
            .exits(1)
            .json()["error"]["code"],
        -32601
    );
    against_server(&sandbox, &["call", "echo", "word"]).exits(2);
}

#[test]
fn call_reaches_the_servers_of_a_config_that_work() {
    let sandbox = Sandbox::new();
    let servers = json!({"good": {"command": "sh", "args": [repository(SERVER)]}, "bad": {"command": "false"}});
    sandbox.write("mcp.json", json!({"mcpServers": servers}).to_string());
    let ran = sandbox
        .run(&["call", "mcp_good_echo", "zip=1", "--config", "mcp.json"])
        .exits(0);
    assert_eq!(ran.json(), json!({"zip": "1"}));
    assert_has(&ran.stderr, "left out the server \"bad\"");
    sandbox
        .run(&["call", "echo", "--config", "mcp.json"])
        .fails_with("did you mean `mcp_good_echo`?");
    sandbox
        .run(&["call", "--read", "a://b", "--config", "mcp.json"])
        .exits(2);
}

#[test]
fn call_prints_a_result_that_breaks_its_output_schema_and_fails() {
    let sandbox = Sandbox::new();
    let server = std::fs::read_to_string(repository(SERVER)).unwrap();
    let schema = r#""outputSchema":{"required":["n"]},"inputSchema""#;
    sandbox.write("server.sh", server.replace(r#""inputSchema""#, schema));
    let call = |argument| sandbox.run(&["call", "echo", argument, "--", "sh", "server.sh"]);
    call("n=1").exits(0);
    let ran = call("zip=1").exits(1);
    assert_eq!(ran.json(), json!({"zip": "1"}));
    assert_has(&ran.stderr, "\"n\" is a required property");
}

#[test]
fn test_fails_a_server_whose_slips_call_tolerates_or_names() {
    let sandbox = Sandbox::new();
    sandbox.write("a.yaml", "scenarios: [{name: a, steps: [{call: echo}]}]");
    let server = std::fs::read_to_string(repository(SERVER)).unwrap();
    for (member, code, cause) in [
        (r#""n":NaN"#, 0, "cannot read the reply"),
        (r#""resultType":"later""#, 1, "unknown resultType"),
    ] {
        sandbox.write("server.sh", server.replace(r#""content":[]"#, member));
        sandbox
            .run(&["call", "echo", "--", "sh", "server.sh"])
            .exits(code);
        let ran = sandbox.run(&["test", "a.yaml", "--", "sh", "server.sh"]);
        assert_has(&ran.exits(1).stdout, cause);
    }
}
