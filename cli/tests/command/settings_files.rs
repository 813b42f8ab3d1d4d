//! `mcp-gen call --config`, on the settings files of hosts.

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, assert_has, repository};

/// Writes its folder, arguments and environment to `$SEEN`, and then serves the tool `echo`.
const SERVER: &str = r#"{ pwd; printf '[%s]' "$@"; echo; env; } >"$SEEN"; exec sh "$CANNED""#;

fn call(sandbox: &Sandbox, file: &str, words: &[&str]) -> Ran {
    sandbox.write("server.sh", SERVER);
    Ran::of(
        sandbox
            .command(&[&["call", "--config", file], words].concat())
            .env("SEEN", sandbox.path("seen"))
            .env("CANNED", repository("cli/tests/command/canned-server.sh"))
            .env("HOME", sandbox.path("home"))
            .env("TOKEN", "t0k")
            .env("DESK_DEBUG", "1"),
    )
}

fn server(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let script = sandbox.path("server.sh");
    json!({"command": "sh", "args": ([&[script.to_str().unwrap()], arguments].concat())})
}

fn with(mut entry: Value, key: &str, value: Value) -> Value {
    entry[key] = value;
    entry
}

#[test]
fn vs_code_has_comments_variables_and_an_env_file() {
    let sandbox = Sandbox::new();
    let settings = r#"{
      // A comment, and trailing commas.
      "inputs": [{"id": "region", "default": "eu"}],
      "servers": {"desk": {
        "type": "stdio", "command": "sh", "dev": {"watch": "*"},
        "args": ["${workspaceFolder}${/}..${/}server.sh", "${workspaceFolderBasename}", "${input:region}", "$TOKEN"],
        "env": {"DESK_DEBUG": null, "PORT": 8080, "OWN": "${userHome}"},
        "envFile": "${workspaceFolder}/.env",
      },},
    }"#;
    sandbox.write("desk/.vscode/mcp.json", settings);
    call(&sandbox, "desk/.vscode/mcp.json", &[]).fails_with("cannot read its `envFile`");
    let lines = "\u{feff}# Secrets\r\nPORT=1\r\nexport A = pa$ss word # why\r\nB=\"x \\\"#\\\"\"\r\nC='C:\\new'\r\nD=\r\n";
    sandbox.write("desk/.env", lines);
    let ran = call(&sandbox, "desk/.vscode/mcp.json", &[]).exits(0);
    assert_has(&ran.stderr, "in the entry \"desk\", `dev` has no effect");
    assert_has(&ran.stderr, "a `$NAME` in `args` is left as it is");
    let seen = sandbox.read("seen");
    for part in [
        "/desk\n[desk][eu][$TOKEN]\n",
        "\nPORT=8080\n",
        "\nA=pa$ss word\n",
        "\nB=x \"#\"\n",
        "\nC=C:\\new\n",
        "\nD=\n",
    ] {
        assert_has(&seen, part);
    }
    assert_has(
        &seen,
        &format!("\nOWN={}\n", sandbox.path("home").display()),
    );
    assert!(!seen.contains("DESK_DEBUG"));
    sandbox.write("desk/.env", "A=1\nsecret");
    call(&sandbox, "desk/.vscode/mcp.json", &[])
        .fails_with("line 2 of its `envFile` is not NAME=value");
}

#[test]
fn gemini_has_bare_variables_and_lists_of_servers_and_tools() {
    let sandbox = Sandbox::new();
    let entry = with(
        server(&sandbox, &["$TOKEN/${TOKEN}", "$1"]),
        "cwd",
        json!("./sub"),
    );
    let servers = json!({"a": entry, "excluded": entry, "unlisted": entry,
        "b": with(entry.clone(), "excludeTools", json!(["echo"])),
        "c": with(entry.clone(), "includeTools", json!(["other"]))});
    let lists = json!({"allowed": ["a", "b", "c", "excluded"], "excluded": ["excluded"]});
    let file = "p/.gemini/settings.json";
    sandbox.write(
        file,
        json!({"mcp": lists, "mcpServers": servers}).to_string(),
    );
    call(&sandbox, file, &[]).fails_with("sub, is not a folder");
    sandbox.write("p/sub/keep", "");
    let tools = call(&sandbox, file, &["--json"]).exits(0).json()["tools"].take();
    assert_eq!(
        (&tools[0]["name"], &tools[1]),
        (&json!("mcp_a_echo"), &Value::Null)
    );
    call(&sandbox, file, &["echo", "--server", "b"]).fails_with("leave out the tool \"echo\"");
    assert_has(&sandbox.read("seen"), "/p/sub\n[t0k/t0k][$1]\n");
}

#[test]
fn claude_code_keeps_servers_by_project_and_windsurf_reads_files() {
    let sandbox = Sandbox::new();
    let entry = server(&sandbox, &["${file:~/key}"]);
    sandbox.write("home/key", "k3y\n");
    let here = sandbox.path("").canonicalize().unwrap();
    let projects = json!({
        here.to_str().unwrap(): {"mcpServers": {"own": entry}, "disabledMcpServers": ["off"]},
        "/other": {"mcpServers": {"far": entry}},
    });
    let file = json!({"mcpServers": {"off": entry}, "projects": projects});
    sandbox.write("home/.claude.json", file.to_string());
    let ran = call(&sandbox, "home/.claude.json", &["--json"]).exits(0);
    assert_has(
        &ran.stderr,
        "the servers of the project /other are used only there",
    );
    let tools = &ran.json()["tools"];
    assert_eq!(
        (&tools[0]["name"], &tools[1]),
        (&json!("mcp_own_echo"), &Value::Null)
    );
    assert_has(&sandbox.read("seen"), "\n[k3y]\n");
}

#[test]
fn what_cannot_be_honoured_is_named() {
    let sandbox = Sandbox::new();
    let silent = json!({"command": "sh", "args": ["-c", "cat >/dev/null"], "timeout": 1000});
    for (entry, cause) in [
        (
            with(server(&sandbox, &[]), "sandboxEnabled", json!(true)),
            "has no sandbox",
        ),
        (
            server(&sandbox, &["${input:key}"]),
            "only an editor can fill in ${input:key}",
        ),
        (
            json!({"type": "ws", "url": "ws://127.0.0.1"}),
            "its type is \"ws\"",
        ),
        (
            json!({"command": "sh", "args": "-c"}),
            "its `args` is of the wrong type",
        ),
        (silent, "within 1s"),
    ] {
        sandbox.write(
            "settings.json",
            json!({"mcp": {"servers": {"a": entry}}}).to_string(),
        );
        call(&sandbox, "settings.json", &[]).fails_with(cause);
    }
    assert!(!sandbox.path("seen").exists());
    sandbox.write("mcp.json", "{\n\"servers\": {]");
    call(&sandbox, "mcp.json", &[]).fails_with("line 2");
}

#[test]
fn the_settings_of_codex_are_refused_for_not_being_json() {
    let sandbox = Sandbox::new();
    sandbox.write("config.toml", "[mcp_servers.desk]\ncommand = \"sh\"\n");
    call(&sandbox, "config.toml", &[]).fails_with("config.toml: cannot be read as JSON");
}

#[test]
fn an_unset_variable_is_not_called_a_mistake_in_the_entry() {
    let sandbox = Sandbox::new();
    let entry = server(&sandbox, &["${env:MCP_GEN_UNSET}"]);
    sandbox.write(
        "mcp.json",
        json!({"mcpServers": {"desk": entry}}).to_string(),
    );
    call(&sandbox, "mcp.json", &[])
        .fails_with("cannot be used: the environment variable MCP_GEN_UNSET is not set");
}
