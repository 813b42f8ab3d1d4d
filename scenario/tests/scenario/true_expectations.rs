use mcp_gen_scenario::command::{Verdict, json_schema};
use mcp_gen_scenario::{Revision, Suite};

use crate::{server, verdicts};

const PASSING: &str = include_str!("passing.yaml");

fn suite(text: &str) -> Suite {
    Suite::new()
        .inline("passing.yaml", text)
        .target(server::in_process())
}

#[tokio::test]
async fn true_expectations_pass_however_the_file_is_saved() {
    for text in [
        PASSING.to_owned(),
        format!("\u{feff}---\n{}", PASSING.trim_end().replace('\n', "\r\n")),
    ] {
        let verdicts = verdicts(suite(&text)).await;
        assert_eq!(verdicts.len(), 6);
        for verdict in verdicts {
            assert_eq!(verdict, Verdict::Passed);
        }
    }
}

#[tokio::test]
async fn statuses_and_headers_pass_over_http() {
    let steps = "- {call: echo, expect: {status: 200, headers: {Content-Type: {$contains: event-stream}, X-Not: {$absent: true}}}}\n\
                 - {call: echo, headers: {X-Refuse: yes}, expect: {status: 403}}";
    let suite = Suite::new()
        .inline("test.yaml", crate::file(steps))
        .target(server::over_http().await);
    assert_eq!(verdicts(suite).await, [Verdict::Passed]);
}

#[tokio::test]
async fn scenarios_run_only_where_they_apply() {
    let text = "scenarios:\n\
                - {name: a, protocols: [2025-11-25], steps: [{call: echo}]}\n\
                - {name: b, transports: [http], steps: [{call: echo}]}\n\
                - {name: c, protocols: [2026-07-28], transports: [stdio], steps: [{call: echo}]}";
    let expected = [
        Verdict::Skipped("not for 2026-07-28".into()),
        Verdict::Skipped("not for stdio".into()),
        Verdict::Passed,
    ];
    assert_eq!(verdicts(suite(text)).await, expected);
    assert_eq!(
        verdicts(suite(text).revision(Revision::V2026_07_28)).await,
        expected
    );
}

#[test]
fn the_editor_schema_accepts_what_runs_and_no_unknown_key() {
    let validator = jsonschema::validator_for(&json_schema()).unwrap();
    let is_valid = |text: &str| {
        let tree = mcp_gen_dsl::yaml::parse(
            "f".as_ref(),
            text.as_bytes(),
            &mut Default::default(),
            &mut Vec::new(),
        );
        validator.is_valid(&tree.unwrap().to_json().to_value())
    };
    assert!(is_valid(PASSING));
    assert!(!is_valid(&PASSING.replace("save:", "safe:")));
}
