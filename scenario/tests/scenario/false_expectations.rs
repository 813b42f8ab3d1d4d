//! Each kind of expectation can fail, and says why.

use mcp_gen_scenario::Suite;
use mcp_gen_scenario::command::junit;

use crate::{failure, server};

macro_rules! fails {
    ($($name:ident: $steps:expr => $message:expr,)*) => {$(
        #[tokio::test]
        async fn $name() {
            let report = failure(server::in_process(), &$steps).await;
            assert!(report.contains($message), "{report}");
        }
    )*};
}

fn matching(actual: &str, pattern: &str) -> String {
    format!(
        "- {{call: echo, with: {{v: {actual}}}, expect: {{result: {{structuredContent: {{v: {pattern}}}}}}}}}"
    )
}

fails! {
    value: matching("1", "2") => "expected 2, got 1",
    large_integer: matching("9007199254740993", "9007199254740992") => "got 9007199254740993",
    type_of_scalar: matching("1", "'1'") => r#"expected "1", got 1"#,
    null_is_not_absence: matching("{}", "{a: null}") => "expected null, got nothing",
    empty_object: matching("1", "{}") => "expected an object, got 1",
    array_length: matching("[1, 2]", "[1]") => "expected an array of 1, got one of 2",
    array_order: matching("[1, 2]", "[2, 1]") => "result/structuredContent/v/0 does not match",
    exact: matching("{a: 1, b: 2}", "{$exact: {a: 1}}") => "expected nothing, got 2",
    substring: matching("abc", "{$contains: x}") => r#"a string that contains "x""#,
    element: matching("[{a: 1}]", "{$contains: {a: 2}}") => "an array with such an element",
    regex: matching("abc", "{$regex: ^b}") => "a string that matches /^b/",
    length: matching("abc", "{$length: 2}") => "expected 2, got 3",
    json_type: matching("1.5", "{$type: integer}") => "a value of type integer",
    absent: matching("null", "{$absent: true}") => "expected nothing, got null",
    present: matching("{}", "{a: {$absent: false}}") => "expected a value, got nothing",
    gt: matching("1", "{$gt: 1}") => "a number above 1",
    gte: matching("1", "{$gte: 2}") => "a number of at least 2",
    lt: matching("1", "{$lt: 1}") => "a number below 1",
    lte: matching("'0'", "{$lte: 0}") => "a number of at most 0",
    json: matching("'[1]'", "{$json: [2]}") => "expected 2, got 1",
    not_json: matching("abc", "{$json: {}}") => "a string that holds JSON",
    unexpected_error: "- request: nope" => "the server answered with the error",
    unexpected_tool_failure: "- {call: fail, expect: {result: {content: [{}]}}}" => "the tool failed",
    missing_error: "- {call: echo, expect: {error: {}}}" => "expected an error",
    wrong_error: "- {request: nope, expect: {error: {code: -32602}}}" => "expected -32602, got -32601",
    argument_accepted: "- {call: echo, expect: {invalid: /title}}" => "to be refused",
    other_argument_refused: "- {call: refuse, expect: {invalid: /body}}" => "to be refused",
    word_that_is_no_argument: "- {call: say, with: {text: There is no ticket 9.}, expect: {invalid: /ticket}}" => "to be refused",
    part_of_a_name: "- {call: fail, with: {i: 1}, expect: {invalid: /i}}" => "to be refused",
    part_of_a_pointer: "- {call: say, with: {text: /a/b is bad, a: 1}, expect: {invalid: /a}}" => "to be refused",
    index_alone: "- {call: fail, with: {'0': 1}, expect: {invalid: /0}}" => "to be refused",
    empty_pointer: "- {call: fail, with: {a: 1}, expect: {invalid: ''}}" => "to be refused",
    refusal_that_is_no_error: "- {call: fail, with: {title: x}, expect: {invalid: /title, error: {code: -32602}}}" => "expected an error",
    notification_order: "- {call: count, expect: {notifications: [{params: {progress: 2}}, {}]}}" => "expected 2, got 1",
    notification_count: "- {call: count, expect: {notifications: []}}" => "expected an array of 0",
    reply_despite_none: "- {raw: x, timeout: 1m, expect: {none: true}}" => "a reply arrived",
    notification_despite_none: "- call: count\n- {wait: notifications/progress, expect: {none: true}}" => "arrived, with",
    reply_despite_cancel: "- {call: echo, background: b}\n- {cancel: b, timeout: 1m, expect: {none: true}}" => "was answered",
    result_despite_cancel: "- {call: hang, background: b, expect: {result: {}}}\n- cancel: b" => "no reply came",
    no_notification: "- {wait: notifications/message, timeout: 10ms}" => "arrived within 10ms",
    wrong_notification: "- call: count\n- {wait: notifications/progress, expect: {params: {progress: 2}}}" => "params/progress",
    no_reply: "- {call: hang, timeout: 10ms}" => "no reply within 10ms",
    forgotten_background: "- {call: fail, background: b}" => "the tool failed",
    nothing_to_save: "- {call: echo, save: {x: /nope}}" => "there is nothing at /nope",
    output_schema: "- {call: echo, with: {n: x}}" => "breaks its outputSchema at structuredContent/n",
    no_structured_content: "- call: bare" => "has no structuredContent",
    unanswered_question: "- call: ask" => "`answers` has none",
    unused_answer: "- {call: echo, answers: [{action: decline}]}" => "never asked for this answer",
    refused_subscription: "- subscribe: t://1" => "the server answered with the error",
    no_subscription: "- unsubscribe: t://1" => "no earlier step has subscribed",
    status_on_stdio: "- {call: echo, expect: {status: 200}}" => "transports: [http]",
}

#[tokio::test]
async fn status_and_headers() {
    for (steps, message) in [
        (
            "- {call: echo, expect: {status: 202}}",
            "expected 202, got 200",
        ),
        (
            "- {call: echo, expect: {headers: {Content-Type: a/b}}}",
            r#"expected "a/b", got "text/event-stream""#,
        ),
        ("- {call: echo, headers: {X-Refuse: yes}}", "HTTP 403"),
    ] {
        let report = failure(server::over_http().await, steps).await;
        assert!(report.contains(message), "{report}");
    }
}

#[tokio::test]
async fn a_failure_shows_the_place_the_path_and_both_values() {
    let steps = "- call: echo\n  with: {n: 1}\n  expect:\n    result: {structuredContent: {n: 2}}";
    assert_eq!(
        failure(server::in_process(), steps).await,
        include_str!("failure.txt").trim_end()
    );
}

#[tokio::test]
async fn junit_holds_any_text() {
    let text = r#"scenarios: [{name: "<a> & \"b\" \e", steps: [{call: fail}]}]"#;
    let cases = Suite::new()
        .inline("t.yaml", text)
        .target(server::in_process())
        .cases()
        .unwrap();
    let xml = junit(&[cases[0].run().await]);
    assert!(
        xml.contains(r#"<testsuite name="t.yaml" tests="1" failures="1" errors="0" skipped="0""#),
        "{xml}"
    );
    assert!(
        xml.contains("<testcase name=\"&lt;a&gt; &amp; &quot;b&quot; \u{fffd}\""),
        "{xml}"
    );
    assert!(
        xml.contains("<failure message=\"error[unexpected]: the tool failed"),
        "{xml}"
    );
}
