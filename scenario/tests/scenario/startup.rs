//! Servers that do not start, die or hang.

use std::time::Duration;

use mcp_gen_scenario::command::Verdict;
use mcp_gen_scenario::{Suite, Target};

use crate::{failure, file, verdicts};

#[tokio::test]
async fn a_server_that_does_not_start_shows_its_stderr() {
    for target in [Target::stdio("sh"), Target::http("sh")] {
        let report = failure(
            target
                .args(["-c", "echo \"$WHY\" >&2; exit 3"])
                .env("WHY", "no database"),
            "- call: t",
        )
        .await;
        assert!(
            report.contains("the server exited (exit status: 3)"),
            "{report}"
        );
        assert!(
            report.ends_with("the server's stderr:\n  no database"),
            "{report}"
        );
    }
}

#[tokio::test]
async fn a_server_that_dies_in_a_step_shows_its_stderr() {
    let target = Target::stdio("sh").args(["-c", "read -r _; echo panicked >&2; exit 101"]);
    let text = "scenarios: [{name: a, handshake: false, steps: [{call: t}]}]";
    let verdict = verdicts(Suite::new().inline("test.yaml", text).target(target))
        .await
        .remove(0);
    assert!(
        matches!(&verdict, Verdict::Failed(report) if report.contains("exit status: 101") && report.ends_with("  panicked")),
        "{verdict:?}"
    );
}

#[tokio::test]
async fn a_server_that_hangs_fails_within_the_timeout() {
    for target in [Target::stdio("sleep"), Target::http("sleep")] {
        let suite = Suite::new()
            .inline("test.yaml", file("- call: t"))
            .timeout(Duration::from_millis(100));
        let verdict = verdicts(suite.target(target.args(["600"]))).await.remove(0);
        assert!(
            matches!(&verdict, Verdict::Failed(report) if report.contains("within 100ms")),
            "{verdict:?}"
        );
    }
}
