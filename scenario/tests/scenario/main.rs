//! The runner against a small server that can also misbehave.

mod derived;
mod false_expectations;
mod mistakes;
mod server;
#[cfg(unix)]
mod startup;
mod true_expectations;

use mcp_gen_scenario::command::Verdict;
use mcp_gen_scenario::{Suite, Target};

/// A file whose one scenario has `steps`, starting on line 4.
fn file(steps: &str) -> String {
    format!(
        "scenarios:\n- name: test\n  steps:\n{}",
        steps
            .lines()
            .map(|line| format!("  {line}\n"))
            .collect::<String>()
    )
}

async fn verdicts(suite: Suite) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    for case in suite.cases().unwrap() {
        verdicts.push(case.run().await.verdict);
    }
    verdicts
}

async fn failure(target: Target, steps: &str) -> String {
    match verdicts(Suite::new().inline("test.yaml", file(steps)).target(target))
        .await
        .remove(0)
    {
        Verdict::Failed(report) => report,
        other => panic!("{other:?}: {steps}"),
    }
}
