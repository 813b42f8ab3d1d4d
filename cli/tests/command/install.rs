//! `mcp-gen install` and `mcp-gen completions`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, TINY, assert_has};

const PROGRAM: &str = env!("CARGO_BIN_EXE_mcp-gen");

const SHOP: &str = "\
name: shop
version: 1.0.0
config:
  token: {type: string, sensitive: true}
apis:
  shop: {url: 'http://127.0.0.1:1', auth: {bearer: {env: API_KEY}}}
tools:
  list: {description: List the orders., request: GET /orders}
resources:
  welcome: {uri: 'shop://welcome', text: Hello.}
";

const JSON: &str = r#"// Mine.
{
    "size": 1.50, /* é */
    "mcpServers": {
        "other": {"command": "other"}, // Theirs.
    },
}
"#;

const TOML: &str = "\
# Mine.
size = 1.50 # é

[mcp_servers.other]
command = 'other'

[tui]
# animations = false
";

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", SHOP);
    sandbox
}

fn run(sandbox: &Sandbox, words: &[&str]) -> Ran {
    let mut command = sandbox.command(words);
    for moved in [
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "GEMINI_CLI_HOME",
        "XDG_CONFIG_HOME",
    ] {
        command.env_remove(moved);
    }
    command.env("HOME", sandbox.path("home"));
    Ran::of(command.envs([("SHOP_TOKEN", "s3cret"), ("API_KEY", "s3cret$x")]))
}

/// Into the file `settings`.
fn install(sandbox: &Sandbox, host: &str, words: &[&str]) -> Ran {
    let start = [
        "install",
        "design.yaml",
        "--file",
        "settings",
        "--host",
        host,
    ];
    run(sandbox, &[&start[..], words].concat())
}

fn entry(sandbox: &Sandbox, name: &str) -> Value {
    let file: Value = serde_json::from_str(&sandbox.read("settings")).unwrap();
    file["mcpServers"][name].clone()
}

#[cfg(target_os = "linux")]
#[test]
fn each_host_has_its_file_and_its_way_to_name_a_secret() {
    let hosts = [
        (
            "claude-desktop",
            ".config/Claude/claude_desktop_config.json",
            "mcpServers",
            "",
        ),
        ("claude-code", ".claude.json", "mcpServers", "${NAME:-}"),
        ("cursor", ".cursor/mcp.json", "mcpServers", "${env:NAME}"),
        (
            "vscode",
            ".config/Code/User/mcp.json",
            "servers",
            "${env:NAME}",
        ),
        (
            "gemini-cli",
            ".gemini/settings.json",
            "mcpServers",
            "${NAME:-}",
        ),
    ];
    let sandbox = shop();
    let installed = |host: &str, file: &str| {
        let ran = run(&sandbox, &["install", "design.yaml", "--host", host]).exits(0);
        assert_has(&ran.stderr, "SHOP_TOKEN");
        let text = sandbox.read(&format!("home/{file}"));
        assert!(!text.contains("s3cret"), "{text}");
        text
    };
    let args = json!(["serve", sandbox.path("design.yaml")]);
    for (host, file, key, reference) in hosts {
        let file: Value = serde_json::from_str(&installed(host, file)).unwrap();
        assert_eq!(file[key]["shop"]["args"], args);
        for name in ["SHOP_TOKEN", "API_KEY"] {
            assert_eq!(
                file[key]["shop"]["env"][name],
                reference.replace("NAME", name)
            );
        }
    }
    let file: toml::Table = installed("codex", ".codex/config.toml").parse().unwrap();
    let entry = json!(file["mcp_servers"]["shop"]);
    assert_eq!(entry["args"], args);
    assert_eq!(entry["env_vars"], json!(["SHOP_TOKEN", "API_KEY"]));
}

#[test]
fn a_client_starts_the_server_from_the_file() {
    let sandbox = shop();
    install(&sandbox, "cursor", &["--", "--read-only"]).exits(0);
    assert_eq!(entry(&sandbox, "shop")["args"][2], "--read-only");
    let call = ["call", "--config", "settings", "--read", "shop://welcome"];
    assert_has(&run(&sandbox, &call).exits(0).stdout, "Hello.");
}

#[test]
fn adding_and_removing_leave_every_other_byte() {
    let sandbox = shop();
    for (host, clean) in [("cursor", JSON), ("codex", TOML)] {
        let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        for text in [clean, windows.as_str()] {
            sandbox.write("settings", text);
            let printed = install(&sandbox, host, &["--print"]).exits(0).stdout;
            assert_eq!(sandbox.read("settings"), text);
            install(&sandbox, host, &[]).exits(0);
            assert_eq!(sandbox.read("settings"), printed);
            assert_has(&printed, "API_KEY");
            install(&sandbox, host, &["--replace"]).exits(0);
            assert_eq!(sandbox.read("settings"), printed);
            install(&sandbox, host, &["--remove"]).exits(0);
            assert_eq!(sandbox.read("settings"), text);
        }
    }
}

#[test]
fn codexs_servers_may_be_written_in_any_form() {
    let sandbox = shop();
    for text in [
        "mcp_servers = {other = {command = 'other'}}",
        "mcp_servers.other.command = 'other'",
        "[mcp_servers]\nother = {command = 'other'} # No line end.",
    ] {
        sandbox.write("settings", text);
        install(&sandbox, "codex", &["--name", "a.b", "--env", "A=\"\\\n"]).exits(0);
        let file: toml::Table = sandbox.read("settings").parse().unwrap();
        let servers = json!(file["mcp_servers"]);
        assert_eq!(servers["other"], json!({"command": "other"}));
        assert_eq!(servers["a.b"]["env"], json!({"A": "\"\\\n"}));
    }
}

#[test]
fn codexs_entry_is_replaced_where_it_stands_and_the_comments_above_it_stay() {
    let sandbox = shop();
    let top = "# Mine.\n[mcp_servers.shop]\n";
    let old = "command = 'old'\n[mcp_servers.shop.env]\nA = 'old'\n";
    sandbox.write("settings", format!("{top}{old}\n[tui]\n"));
    install(&sandbox, "codex", &["--replace"]).exits(0);
    let new = sandbox.read("settings");
    assert!(new.starts_with(top), "{new}");
    assert!(new.ends_with("env = {}\n\n[tui]\n"), "{new}");

    for text in [
        top,
        "[mcp_servers]\n# Mine.\nshop = {command = 'old'}\n",
        "# Mine.\nmcp_servers.shop.command = 'old'\n",
    ] {
        sandbox.write("settings", text);
        install(&sandbox, "codex", &["--remove"]).exits(0);
        assert_has(&sandbox.read("settings"), "# Mine.\n");
    }
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_left_alone() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("cursor", b"{\n\"a\": 1\n\"b\": 2}", "on line"),
        ("cursor", b"[]", "it is not an object"),
        ("cursor", b"\xff\xfe{\0}\0", "UTF-8"),
        (
            "vscode",
            br#"{"servers": []}"#,
            "`servers` is not an object",
        ),
        (
            "vscode",
            br#"{"servers": {}, "servers": {}}"#,
            "more than once",
        ),
        ("vscode", br#"{"servers": {"shop": {}}}"#, "`--replace`"),
        ("codex", b"a = 1\nb = ", "line 2"),
        ("codex", b"mcp_servers = 1", "is not a table"),
        ("codex", b"[mcp_servers.shop]", "`--replace`"),
    ];
    let sandbox = shop();
    for (host, bytes, cause) in cases {
        sandbox.write("settings", bytes);
        install(&sandbox, host, &[]).fails_with(cause);
        assert_eq!(fs::read(sandbox.path("settings")).unwrap(), bytes);
    }
    install(&sandbox, "codex", &["--remove", "--name", "b"]).fails_with("no server `b`");
}

#[test]
fn a_value_is_copied_when_asked_for_unless_the_host_would_change_it() {
    let sandbox = shop();
    let ran = install(&sandbox, "gemini-cli", &["--env", "API_KEY"]).exits(1);
    assert_has(&ran.stderr, "the `$` in `API_KEY`");
    assert!(!ran.stderr.contains("s3cret"));
    install(&sandbox, "cursor", &["--env", "SHOP_UNSET"]).fails_with("SHOP_UNSET is not set");
    install(
        &sandbox,
        "claude-desktop",
        &["--env", "API_KEY", "--env", "A=b=c"],
    )
    .exits(0);
    let env = json!({"SHOP_TOKEN": "", "API_KEY": "s3cret$x", "A": "b=c"});
    assert_eq!(entry(&sandbox, "shop")["env"], env);
}

#[test]
fn a_design_that_needs_rust_needs_a_program() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", TINY);
    install(&sandbox, "cursor", &[]).fails_with("is in no crate");
    install(&sandbox, "cursor", &["--program", "gone"]).fails_with("no program `gone`");
    install(&sandbox, "cursor", &["--program", PROGRAM]).exits(0);
    let wanted = json!({"type": "stdio", "command": PROGRAM, "args": [], "env": {}});
    assert_eq!(entry(&sandbox, "tiny"), wanted);
}

#[test]
fn a_crates_program_is_started_for_its_own_design_only() {
    let sandbox = shop();
    // A design with a file above it lies in a folder of the crate.
    let design = "{name: shop, version: 1.0.0, include: [../hours.yaml]}";
    sandbox.write("api/main.yaml", design);
    let included = "resources: {hours: {uri: 'shop://hours', text: Always.}}";
    sandbox.write("hours.yaml", included);
    let new = ["new", "demo", "--design", "api/main.yaml"];
    sandbox.run(&new).exits(0);
    let print = |design: &str| {
        let mut command = sandbox.command(&["install", design, "--host", "cursor"]);
        command.args(["--file", "settings", "--print"]);
        Ran::of(command.env("CARGO_TARGET_DIR", sandbox.path("target")))
    };
    let own = "demo/design/api/main.yaml";
    print(own).fails_with("run `cargo build --release`");

    let suffix = std::env::consts::EXE_SUFFIX;
    sandbox.write(&format!("target/release/demo{suffix}"), "");
    assert_has(&print(own).exits(0).stdout, r#""args": []"#);
    sandbox.write("demo/other.yaml", SHOP);
    assert_has(&print("demo/other.yaml").exits(0).stdout, r#"["serve", "#);

    sandbox.write("demo/src/bin/tool.rs", "");
    print(own).fails_with("`default-run`");
    let manifest = sandbox.read("demo/Cargo.toml");
    let chosen = manifest.replace("[package]", "[package]\ndefault-run = 'demo'");
    sandbox.write("demo/Cargo.toml", chosen);
    assert_has(&print(own).exits(0).stdout, r#""args": []"#);
}

#[cfg(unix)]
#[test]
fn a_new_file_is_private_and_an_old_one_keeps_its_link_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = shop();
    let (link, real) = (sandbox.path("settings"), sandbox.path("real"));
    let mode = || link.metadata().unwrap().permissions().mode() & 0o777;
    install(&sandbox, "cursor", &[]).exits(0);
    assert_eq!(mode(), 0o600);

    fs::rename(&link, &real).unwrap();
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o440)).unwrap();
    install(&sandbox, "cursor", &["--remove"]).fails_with("read-only");
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    install(&sandbox, "cursor", &["--remove"]).exits(0);
    assert!(link.is_symlink() && !sandbox.read("real").contains("shop"));
    assert_eq!(mode(), 0o640);
}

#[cfg(unix)]
#[test]
fn bash_completes_a_commands_values() {
    let sandbox = Sandbox::new();
    let script = sandbox.run(&["completions", "bash"]).exits(0).stdout;
    let typing = r#"
        COMP_WORDS=(mcp-gen install --host cl) COMP_CWORD=3
        _mcp__gen mcp-gen cl --host; echo "${COMPREPLY[@]}""#;
    sandbox.write("typing.sh", script + typing);
    let ran = Ran::of(std::process::Command::new("bash").arg(sandbox.path("typing.sh")));
    assert_eq!(ran.exits(0).stdout, "claude-desktop claude-code\n");

    // The command is the first word.
    let zsh = sandbox.run(&["completions", "zsh"]).exits(0).stdout;
    assert_has(&zsh, "mcp-gen-command-$line[1]");
}
