use std::process::Command;
use std::time::Duration;

use mcp_gen_runtime::Revision;
use mcp_gen_runtime::client::{Client, ClientError, Transport};
use serde_json::json;

use crate::peer::{initialized, reply, soon};

fn shell(script: &str) -> Transport {
    let mut command = Command::new("sh");
    command.args(["-c", script]).env(
        "INITIALIZED",
        reply(&json!({"id": 1}), &initialized("2025-11-25")).to_string(),
    );
    Transport::command(command)
}

/// A server that ignores both the end of its input and SIGTERM, and has a child of its own.
async fn stubborn() -> (Client, Vec<String>) {
    let script =
        r#"trap '' TERM; sleep 600 & echo $$ $! >&2; read -r _; echo "$INITIALIZED"; wait"#;
    let client = Client::builder()
        .revision(Revision::V2025_11_25)
        .connect(shell(script))
        .await
        .unwrap();
    until(|| client.stderr().ends_with('\n')).await;
    let ids: Vec<_> = client
        .stderr()
        .split_whitespace()
        .map(str::to_owned)
        .collect();
    assert_eq!(ids.iter().filter(|id| is_running(id)).count(), 2);
    (client, ids)
}

fn is_running(id: &str) -> bool {
    // A small Linux system has no `ps`.
    if cfg!(target_os = "linux") {
        let stat = std::fs::read_to_string(format!("/proc/{id}/stat"));
        return stat.is_ok_and(|stat| !stat.contains(") Z "));
    }
    let state = Command::new("ps")
        .args(["-o", "stat=", "-p", id])
        .output()
        .unwrap()
        .stdout;
    state
        .trim_ascii()
        .first()
        .is_some_and(|state| *state != b'Z')
}

async fn until(condition: impl Fn() -> bool) {
    soon(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}

#[tokio::test]
async fn closing_leaves_no_process() {
    let (client, ids) = stubborn().await;
    soon(client.close()).await;
    assert!(!is_running(&ids[0]));
    until(|| !is_running(&ids[1])).await;
}

#[tokio::test]
async fn dropping_leaves_no_process() {
    let (_, ids) = stubborn().await;
    until(|| !ids.iter().any(|id| is_running(id))).await;
}

#[test]
fn ending_the_runtime_leaves_no_process() {
    let runtime = || {
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap()
    };
    let (_client, ids) = runtime().block_on(stubborn());
    runtime().block_on(until(|| !ids.iter().any(|id| is_running(id))));
}

#[tokio::test]
async fn a_server_that_dies_shows_its_status_and_stderr() {
    let error = Client::connect(shell("echo no database >&2; exit 3"))
        .await
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the server exited (exit status: 3)\nthe server's stderr:\n  no database"
    );
}

#[tokio::test]
async fn a_server_that_hangs_shows_its_stderr() {
    let script = r#"read -r _; echo "$INITIALIZED"; echo stuck >&2; cat >/dev/null"#;
    let client = Client::builder()
        .revision(Revision::V2025_11_25)
        .connect(shell(script))
        .await
        .unwrap();
    until(|| !client.stderr().is_empty()).await;
    let error = client
        .call_tool("t", ())
        .timeout(Duration::from_millis(10))
        .await
        .unwrap_err();
    assert!(matches!(error, ClientError::Timeout { stderr, .. } if stderr == "stuck\n"));
}

#[tokio::test]
async fn a_missing_program_is_named() {
    let error = Client::connect(Transport::command(Command::new("no-such-mcp-server")))
        .await
        .unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("cannot start `no-such-mcp-server`")
    );
}

#[tokio::test]
async fn a_server_that_exits_at_the_probe_is_started_again() {
    let script = r#"read -r line; case $line in *discover*) exit 1;; esac; echo "$INITIALIZED"; cat >/dev/null"#;
    assert_eq!(
        Client::connect(shell(script)).await.unwrap().revision(),
        Revision::V2025_11_25
    );
}
