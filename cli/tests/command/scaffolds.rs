//! New crates build without a warning, and serve with no edit.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::support::{Ran, Sandbox, assert_has, repository, sharing_builds};

#[test]
fn the_calculator_serves_on_stdio_and_http() {
    let step = "{call: divide, with: {dividend: 7, divisor: 2}, expect: {result: {structuredContent: {quotient: 3}}}}";
    serves_both_ways("calculator", step);
}

#[test]
fn the_benchmark_serves_on_stdio_and_http() {
    serves_both_ways(
        "bench",
        "{call: add, with: {a: 2, b: 3}, expect: {result: {structuredContent: {sum: 5}}}}",
    );
}

fn serves_both_ways(name: &str, step: &str) {
    let sandbox = Sandbox::for_building(name);
    let folder = sandbox.path(name);
    let design = format!("integration_tests/designs/{name}.yaml");
    let mut new = sandbox.command(&[
        "new",
        folder.to_str().unwrap(),
        "--design",
        &design,
        "--runtime",
        "runtime",
    ]);
    Ran::of(new.current_dir(repository(""))).exits(0);
    let binary = sandbox.build(name);
    sandbox.assert_formatted(name);

    let design = format!("{name}/design.yaml");
    let mut install = sandbox.command(&["install", &design, "--host=cursor", "--file=mcp.json"]);
    Ran::of(sharing_builds(&mut install)).exits(0);
    assert_has(&sandbox.read("mcp.json"), &format!("{binary:?}"));

    sandbox.write(
        "call.yaml",
        format!("scenarios: [{{name: calls, steps: [{step}]}}]"),
    );
    let own = format!("{name}/scenarios.yaml");
    sandbox
        .run(&["test", &own, "call.yaml", "--", &binary])
        .exits(0);
    let server = HttpServer::start(&binary);
    sandbox
        .run(&["test", &own, "call.yaml", "--url", &server.url])
        .exits(0);
}

#[test]
fn the_starters_tests_build_no_dependency_and_fail_on_stale_code() {
    let sandbox = Sandbox::for_building("starter");
    sandbox.run(&["new", "starter"]).exits(0);
    sandbox.build("starter");
    sandbox.assert_formatted("starter");
    let tested = sandbox.cargo("starter", &["test", "--verbose"]).exits(0);
    assert_has(&tested.stdout, "3 passed");
    // The target folder outlasts this test, so what was not built is not proof enough.
    let [built, needed] = ["normal,build", "normal,build,dev"].map(|edges| {
        let arguments = ["tree", "--format", "{p} {f}", "--edges", edges];
        sandbox.cargo("starter", &arguments).exits(0).stdout
    });
    assert_eq!(built, needed);
    assert_has(&tested.stderr, "Fresh mcp-gen-runtime");

    let design = sandbox.read("starter/design.yaml");
    sandbox.write(
        "starter/design.yaml",
        design.replace("maxLength: 40", "maxLength: 41"),
    );
    let stale = sandbox.cargo("starter", &["test"]).exits(101);
    assert_has(
        &stale.stdout,
        "src/generated/ is stale: run `mcp-gen design.yaml`",
    );
    sandbox.run(&["starter/design.yaml"]).exits(0);
    sandbox.cargo("starter", &["test"]).exits(0);
}

#[test]
fn a_crate_names_no_path_to_a_command_that_is_installed() {
    let sandbox = Sandbox::new();
    let folder = Path::new(env!("CARGO_BIN_EXE_mcp-gen")).parent().unwrap();
    Ran::of(sandbox.command(&["new", "demo"]).env("PATH", folder)).exits(0);
    assert_has(
        &sandbox.read("demo/tests/scenarios.rs"),
        "usual = \"mcp-gen\";",
    );
}

const SPREAD_OUT: &str = "
name: spread out
version: 1.0.0
include: [../common/notes.yaml]
services:
  seen: std::sync::Mutex<Vec<String>>
tools:
  remember:
    description: Keep a word.
    input: {word: string}
    call: seen.lock().map_err(|_| \"poisoned\")?.push(word)
  a_tool_whose_name_is_so_long_that_its_signature_takes_several_lines:
    description: Still to be written.
    input: {id: u32}
prompts:
  draft: {description: Still to be written., dynamic: true}
";

const SPREAD_OUT_SCENARIO: &str = "
scenarios:
  - name: everything answers
    steps:
      - {call: remember, with: {word: hello}}
      - {read: 'doc://notes', expect: {result: {contents: [{text: Embedded.}]}}}
      - call: a_tool_whose_name_is_so_long_that_its_signature_takes_several_lines
        with: {id: 1}
        expect: {error: {code: -32603}}
      - {prompt: draft, expect: {error: {code: -32603}}}
";

#[test]
fn a_design_of_several_files_moves_with_its_crate() {
    let sandbox = Sandbox::for_building("spread");
    sandbox.write("old/api/main.yaml", SPREAD_OUT);
    sandbox.write(
        "old/common/notes.yaml",
        "resources:\n  notes: {uri: 'doc://notes', file: text/notes.md}\n",
    );
    sandbox.write("old/common/text/notes.md", "Embedded.");
    sandbox
        .run(&["new", "spread", "--design", "old/api/main.yaml"])
        .exits(0);
    std::fs::remove_dir_all(sandbox.path("old")).unwrap();

    assert_has(
        &sandbox.read("spread/README.md"),
        "`mcp-gen design/api/main.yaml --out src/generated`",
    );
    sandbox
        .run(&[
            "spread/design/api/main.yaml",
            "--out",
            "spread/src/generated",
            "--check",
        ])
        .exits(0);
    let binary = sandbox.build("spread");
    sandbox.assert_formatted("spread");
    sandbox.write("more.yaml", SPREAD_OUT_SCENARIO);
    sandbox
        .run(&["test", "spread/scenarios.yaml", "more.yaml", "--", &binary])
        .exits(0);
}

pub(crate) struct HttpServer {
    child: Child,
    pub(crate) url: String,
}

impl HttpServer {
    pub(crate) fn start(binary: &str) -> Self {
        let mut command = Command::new(binary);
        command
            .args(["--http", "127.0.0.1:0"])
            .env_remove("MCP_TOKEN")
            .stderr(Stdio::piped());
        let mut server = Self {
            child: command.spawn().unwrap(),
            url: String::new(),
        };
        let mut lines = BufReader::new(server.child.stderr.take().unwrap())
            .lines()
            .map_while(Result::ok);
        server.url = lines
            .find_map(|line| Some(line.split_once("listening on ")?.1.to_owned()))
            .unwrap();
        std::thread::spawn(move || lines.count());
        server
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
