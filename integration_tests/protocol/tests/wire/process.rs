//! The real program: its standard streams, flags, signals and exit codes.

use std::collections::BTreeSet;
use std::process::Output;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::support::*;

async fn run(arguments: &[&str]) -> (Option<i32>, String, String) {
    let Output {
        status,
        stdout,
        stderr,
    } = soon(
        Command::new(env!("CARGO_BIN_EXE_probe"))
            .args(arguments)
            .output(),
    )
    .await
    .unwrap();
    (
        status.code(),
        String::from_utf8(stdout).unwrap(),
        String::from_utf8(stderr).unwrap(),
    )
}

#[tokio::test]
async fn of_the_odd_lines_only_one_that_is_not_json_is_an_error() {
    let (mut client, _child) = Pipe::process(&[], NEW);
    let short = client
        .speaker
        .request("tools/call", tool("big", json!({"bytes": 1})));
    let long = client.speaker.request(
        "tools/call",
        tool("big", json!({"bytes": 2, "padding": "p".repeat(200_000)})),
    );
    client.write(format!("\u{feff}{short}\r\n")).await;
    assert_eq!(text(&client.next().await), "x");
    client.write("\n \r\n\u{feff}\nStarting up...\n").await;
    assert_eq!(code(&client.next().await), -32700);
    // The last line has no line end.
    client.write(long.to_string()).await;
    client.close_input();
    assert_eq!(text(&client.next().await), "xx");
    assert_eq!(client.next_or_end().await, None);
}

#[tokio::test]
async fn two_hundred_large_replies_arrive_whole() {
    let (mut client, _child) = Pipe::process(&[], NEW);
    let mut waiting = BTreeSet::new();
    for _ in 0..200 {
        let id = client
            .start(
                "tools/call",
                tool("big", json!({"bytes": 65_536, "padding": "p".repeat(2000)})),
            )
            .await;
        waiting.insert(id.as_u64());
    }
    while !waiting.is_empty() {
        let reply = client.next().await;
        assert!(waiting.remove(&reply["id"].as_u64()));
        assert_eq!(text(&reply), "x".repeat(65_536));
    }
}

#[tokio::test]
async fn at_the_end_of_input_calls_finish_listeners_close_and_hooks_run() {
    let (mut client, child) = Pipe::process(&[], NEW);
    let listener = client
        .start(
            "subscriptions/listen",
            json!({"notifications": {"toolsListChanged": true}}),
        )
        .await;
    assert_eq!(
        client.next().await["method"],
        "notifications/subscriptions/acknowledged"
    );
    let nap = client
        .start("tools/call", tool("nap", json!({"ms": 200})))
        .await;
    client.close_input();
    let mut last = [client.next().await, client.next().await];
    last.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!(
        last[0]["result"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
        listener
    );
    assert_eq!(
        (&last[1]["id"], &last[1]["result"]["content"]),
        (&nap, &json!([]))
    );
    assert_eq!(client.next_or_end().await, None);
    let output = soon(child.wait_with_output()).await.unwrap();
    assert_eq!(
        (output.status.code(), &*output.stderr),
        (Some(0), &b"cleaned up\n"[..])
    );
}

#[cfg(unix)]
#[tokio::test]
async fn a_signal_stops_it_gracefully_on_both_transports() {
    async fn signal(child: &tokio::process::Child, name: &str) {
        let command = format!("kill -{name} {}", child.id().unwrap());
        assert!(
            Command::new("sh")
                .args(["-c", &command])
                .status()
                .await
                .unwrap()
                .success()
        );
    }

    let (mut client, mut child) = Pipe::process(&[], NEW);
    let nap = client
        .start("tools/call", tool("nap", json!({"ms": 500})))
        .await;
    let (earlier, _) = client.exchange("tools/list", json!({})).await;
    signal(&child, "TERM").await;
    let reply = match earlier.into_iter().next() {
        Some(reply) => reply,
        None => client.next().await,
    };
    assert_eq!(
        (&reply["id"], &reply["result"]["content"]),
        (&nap, &json!([]))
    );
    assert_eq!(soon(child.wait()).await.unwrap().code(), Some(0));

    let (mut client, mut child) = Pipe::process(&["--http", "127.0.0.1:0"], NEW);
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    let announcement = soon(log.next_line()).await.unwrap().unwrap();
    assert!(
        announcement.starts_with("listening on http://127.0.0.1:")
            && announcement.ends_with("/mcp"),
        "{announcement}"
    );
    signal(&child, "INT").await;
    assert_eq!(
        soon(log.next_line()).await.unwrap().as_deref(),
        Some("cleaned up")
    );
    assert_eq!(client.next_or_end().await, None);
    assert_eq!(soon(child.wait()).await.unwrap().code(), Some(0));
}

#[tokio::test]
async fn flags_narrow_the_catalog() {
    let cases: [(&[&str], &[&str]); 4] = [
        (&["--read-only"], &["echo", "whoami"]),
        (&["--tools", "nap, big"], &["big", "nap"]),
        (&["--tags=basic", "--tools=nap"], &["echo", "nap"]),
        (&["--tags", "basic,bulk", "--read-only"], &["echo"]),
    ];
    for (flags, expected) in cases {
        let (code, catalog, _) = run(&[flags, &["--catalog"]].concat()).await;
        let catalog: Value = serde_json::from_str(&catalog).unwrap();
        assert_eq!(
            (code, json!(column(&catalog["tools"], "name"))),
            (Some(0), json!(expected))
        );
    }
}

#[tokio::test]
async fn a_wrong_flag_names_its_cause() {
    let cases: [(&[&str], i32, &str); 7] = [
        (&["--htp"], 2, "invalid option '--htp'"),
        (&["--http"], 2, "missing argument for option '--http'"),
        (&["--timeout", "-1"], 2, "--timeout"),
        (
            &["--http", "8080"],
            1,
            r#""8080" is not an address such as 127.0.0.1:8080"#,
        ),
        (
            &["--tools", "ecoh"],
            1,
            r#"there is no tool "ecoh" to allow; the tools are: echo, "#,
        ),
        (&["--tags", "nope"], 1, r#"no tool has the tag "nope""#),
        (
            &["--concurrency", "0"],
            1,
            "`calls_in_flight` must not be zero",
        ),
    ];
    for (flags, expected, cause) in cases {
        let (code, output, errors) = run(flags).await;
        assert!(
            code == Some(expected) && output.is_empty() && errors.contains(cause),
            "{flags:?}: {code:?} {errors}"
        );
    }
    let (code, help, _) = run(&["--help"]).await;
    assert!(
        code == Some(0) && help.starts_with("probe 1.10\n") && help.contains("MCP_TOKEN"),
        "{help}"
    );
}

#[tokio::test]
async fn the_log_has_spans_with_the_trace_and_payloads_only_when_asked() {
    let trace = "4bf92f3577b34da6a3ce929d0e0e4736";
    for (flags, has_payloads) in [(&[][..], false), (&["--log-payloads"], true)] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_probe"));
        let (mut client, child) = Pipe::spawn(command.args(flags).env("RUST_LOG", "info"), NEW);
        let mut params = tool("fail", json!({"how": "internal"}));
        params["_meta"] = json!({"traceparent": format!("00-{trace}-00f067aa0ba902b7-01")});
        client.request("tools/call", params).await;
        client
            .call("login", json!({"user": "ada", "password": "correct horse"}))
            .await;
        client.close_input();
        let log = String::from_utf8(soon(child.wait_with_output()).await.unwrap().stderr).unwrap();
        assert!(
            log.lines().any(|line| line.contains("internal error")
                && line.contains(trace)
                && line.contains(r#"name="fail""#)),
            "{log}"
        );
        assert_eq!(log.contains(r#""user":"ada""#), has_payloads, "{log}");
        assert!(!log.contains("correct horse"), "{log}");
    }
}

#[tokio::test]
async fn a_method_that_holds_its_thread_holds_up_neither_its_progress_nor_other_calls() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_probe"));
    let (mut client, _child) = Pipe::spawn(
        command.env("TOKIO_WORKER_THREADS", "2").kill_on_drop(true),
        NEW,
    );
    for _ in 0..5 {
        let id = client.start("tools/call", streamed("hog", json!({}))).await;
        assert_eq!(client.next().await["params"]["progress"], 1);
        client.assert_quiet().await;
        client.cancel(&id).await;
        client.assert_quiet().await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn the_standard_streams_may_be_sockets_or_files_or_shared_with_the_log() {
    use std::io::{Read, Write};
    use std::os::fd::OwnedFd;

    let request = Speaker::new(NEW).request("tools/call", tool("big", json!({"bytes": 1})));
    let is_answered = |output: &str| {
        output
            .lines()
            .any(|line| serde_json::from_str(line).is_ok_and(|reply: Value| text(&reply) == "x"))
    };

    let (mut ours, theirs) = std::os::unix::net::UnixStream::pair().unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_probe"))
        .stdin(OwnedFd::from(theirs.try_clone().unwrap()))
        .stdout(OwnedFd::from(theirs))
        .spawn()
        .unwrap();
    writeln!(ours, "{request}").unwrap();
    ours.shutdown(std::net::Shutdown::Write).unwrap();
    assert!(soon(child.wait()).await.unwrap().success());
    let mut output = String::new();
    ours.read_to_string(&mut output).unwrap();
    assert!(is_answered(&output), "{output}");

    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("one-request.json");
    std::fs::write(&file, request.to_string()).unwrap();
    let mut shell = Command::new("sh");
    let output = soon(
        shell
            .args(["-c", r#""$0" <"$1" 2>&1"#, env!("CARGO_BIN_EXE_probe")])
            .arg(file)
            .output(),
    )
    .await
    .unwrap();
    assert!(
        is_answered(&String::from_utf8_lossy(&output.stdout)),
        "{output:?}"
    );
}

#[tokio::test]
async fn a_client_that_merely_writes_fast_is_not_refused() {
    const CALLS: usize = 5000;
    let (mut client, _child) = Pipe::process(&[], NEW);
    let requests: String = (0..CALLS)
        .map(|_| {
            format!(
                "{}\n",
                client
                    .speaker
                    .request("tools/call", tool("big", json!({"bytes": 1})))
            )
        })
        .collect();
    client.write(requests).await;
    for _ in 0..CALLS {
        assert_eq!(text(&client.next().await), "x");
    }
}

#[tokio::test]
async fn a_uri_pattern_that_could_match_nothing_is_refused() {
    for pattern in [
        "item://items/{id}",
        "data://query?open=false",
        "note://readme,note://picture",
        "itme://*",
    ] {
        let (code, _, errors) = run(&["--deny-uri", pattern]).await;
        assert!(
            code == Some(1) && errors.contains(&format!("the URI pattern {pattern:?}")),
            "{errors}"
        );
    }
}
