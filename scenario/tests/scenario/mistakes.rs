//! A mistake in a file is reported, with its line, before anything runs.

use mcp_gen_scenario::Suite;

use crate::file;

fn mistakes(text: &str) -> String {
    Suite::new()
        .inline("test.yaml", text)
        .cases()
        .err()
        .unwrap_or_else(|| panic!("accepted: {text}"))
        .to_string()
}

#[test]
fn mistakes_in_a_step() {
    for (step, message) in [
        ("{cal: t}", "did you mean `call`?"),
        ("{with: {}}", "this step does nothing"),
        ("{call: t, read: u}", "a step does only one thing"),
        ("{call: [t]}", "expected text, found a list"),
        ("{call: t, with: [1]}", "expected a map, found a list"),
        ("{call: t, expects: {}}", "did you mean `expect`?"),
        ("{call: t, expect: {}}", "this expects nothing"),
        (
            "{call: t, expect: {isError: true}}",
            "write `result: {isError: …}`",
        ),
        (
            "{call: t, expect: {content: []}}",
            "write `result: {content: …}`",
        ),
        ("{call: t, expect: {results: {}}}", "did you mean `result`?"),
        (
            "{call: t, expect: {result: {}, error: {}}}",
            "cannot expect both",
        ),
        (
            "{call: t, expect: {none: false}}",
            "`none` can only be `true`",
        ),
        (
            "{call: t, expect: {result: [{$contain: a}]}}",
            "did you mean `$contains`?",
        ),
        (
            "{call: t, expect: {result: {$regex: '('}}}",
            "not a regular expression",
        ),
        (
            "{call: t, expect: {result: {$type: int}}}",
            "unknown type `int`",
        ),
        ("{call: t, expect: {result: {$gt: a}}}", "expected a number"),
        (
            "{call: t, expect: {result: '${id}'}, save: {id: /id}}",
            "no earlier step saves `id`",
        ),
        (
            "{read: 'u/${env.MCP_GEN_UNSET}'}",
            "`MCP_GEN_UNSET` is not set",
        ),
        ("{read: 'u/${id'}", "never closed"),
        ("{call: t, save: {id: a.b}}", "write `/a/b`"),
        ("{call: t, timeout: 5}", "not a duration"),
        ("{call: t, timeout: 1e99h}", "not a duration"),
        ("{call: t, headers: {'a b': c}}", "not a header name"),
        ("{call: t, api: {reply: {}}}", "`request` is missing"),
        ("{call: t, api: {request: /a}}", "not a method and a path"),
        ("{call: t, api: {request: GET /a?b}}", "under `query`"),
        (
            "{call: t, api: [{request: GET /, querry: {}}]}",
            "did you mean `query`?",
        ),
        (
            "{call: t, api: {request: GET /, reply: {status: 99}}}",
            "not a status",
        ),
        (
            "{call: t, api: {request: GET /, reply: {body: 1, text: a}}}",
            "both `body` and `text`",
        ),
        ("{wait: m, api: []}", "`api` means nothing in a `wait` step"),
        ("{cancel: slow}", "no step is in the background as `slow`"),
        (
            "{wait: m, expect: {status: 200}}",
            "`status` means nothing in a `wait` step",
        ),
        (
            "{notify: m, background: b}",
            "`background` means nothing in a `notify` step",
        ),
    ] {
        let report = mistakes(&file(&format!("- {step}")));
        assert!(
            report.contains(message) && report.contains("test.yaml:4:"),
            "{report}"
        );
    }
}

#[test]
fn mistakes_in_a_file() {
    for (text, message) in [
        ("", "is empty"),
        ("- name: a", "expected a map"),
        ("scenarios: []", "at least one scenario"),
        ("scenarios: [{name: a, steps: []}]", "at least one step"),
        ("scenarios: [{name: a}]", "`steps` is missing"),
        (
            "scenarios: [{name: a, protocols: [2025-11-26], steps: [{call: t}]}]",
            "did you mean `2025-11-25`?",
        ),
        (
            "scenarios: [{name: a, steps: [{call: t}]}, {name: a, steps: [{call: t}]}]",
            "two scenarios are named",
        ),
        (
            "scenarios: [{name: a, steps: [{call: t, background: b, save: {x: /x}}, {read: '${x}'}]}]",
            "`join` that step first",
        ),
    ] {
        let report = mistakes(text);
        assert!(report.contains(message), "{report}");
    }
}

#[test]
fn independent_mistakes_are_reported_together() {
    let report = mistakes(&file("- {cal: t}\n- {read: '${x}'}"));
    assert!(
        report.contains("test.yaml:4:") && report.contains("test.yaml:5:"),
        "{report}"
    );
}
