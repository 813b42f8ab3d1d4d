//! `ui`, and `mcp-gen typescript`.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

const BOARD: &str = "\
name: board
version: 1.0.0
tools:
  show:
    description: Show.
    meta: {example.com/cost: 1}
    ui: &map
      file: map.html
      csp: {resourceDomains: ['https://*.example.com'], connectDomains: ['wss://example.com:8443']}
      permissions: [geolocation]
  again: {description: Again., ui: *map}
  plain: {description: Plain., ui: map.html}
  move: {description: Move., ui: {visibility: [app]}}
";

const HTML: &str = "<!doctype html>\n<p>Café</p>\n";

fn board() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", BOARD);
    sandbox.write("map.html", HTML);
    sandbox
}

#[test]
fn a_view_is_published_with_its_policy() {
    let sandbox = board();
    let catalog = sandbox.run(&["catalog", "design.yaml"]).exits(0).json();
    let meta = |index: usize| &catalog["tools"][index]["_meta"];
    let uri = "ui://views/show.html";
    let expected =
        json!({"example.com/cost": 1, "ui": {"resourceUri": uri}, "ui/resourceUri": uri});
    assert_eq!(meta(0), &expected);
    assert_eq!(meta(1)["ui"]["resourceUri"], uri);
    assert_eq!(meta(2)["ui"]["resourceUri"], "ui://views/plain.html");
    assert_eq!(meta(3), &json!({"ui": {"visibility": ["app"]}}));

    let read = [
        "call",
        "--json",
        "--read",
        uri,
        "--",
        "design.yaml",
        "--mock",
    ];
    let csp = json!({"connectDomains": ["wss://example.com:8443"], "resourceDomains": ["https://*.example.com"]});
    let expected = json!([{
        "uri": uri,
        "mimeType": "text/html;profile=mcp-app",
        "text": HTML,
        "_meta": {"ui": {"csp": csp, "permissions": {"geolocation": {}}}},
    }]);
    let contents = |reply: Value| reply.get("result").unwrap_or(&reply)["contents"].clone();
    assert_eq!(contents(sandbox.run(&read).exits(0).json()), expected);
}

#[test]
fn a_view_generates_the_same_however_it_was_saved() {
    let sandbox = board();
    assert_has(&sandbox.run(&["design.yaml"]).exits(0).stderr, "\"apps\"");
    let windows = format!("\u{feff}{}", HTML.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [windows.into_bytes(), utf16] {
        sandbox.write("map.html", saved);
        sandbox.run(&["design.yaml", "--check"]).exits(0);
    }
    sandbox.write("map.html", b"<p>Caf\xE9</p>");
    (sandbox.run(&["design.yaml"])).fails_with("`map.html` is not UTF-8 text");
}

#[test]
fn an_asset_that_a_host_would_not_load_is_a_warning() {
    let sandbox = board();
    sandbox.write("design.yaml", BOARD.replace("ui: map.html", "ui: *map"));
    for (html, warning) in [
        (
            "<SCRIPT type=module\n src='./main.js'></SCRIPT>",
            Some("./main.js"),
        ),
        ("<link href=\"/a.css\" rel=stylesheet>", Some("/a.css")),
        (
            "<img src=\"https://example.org/a.png\"/>",
            Some("['https://example.org']"),
        ),
        (
            "<img src=\"https://notexample.com/a.png\">",
            Some("notexample"),
        ),
        (
            "<script src=\"https://cdn.example.com/a.js\"></script>",
            None,
        ),
        (
            "<script>a = '<img src=\"a.png\">'</script><!-- <img src=b> -->",
            None,
        ),
        (
            "<img src=\"data:image/png;base64,AA\"><a href=\"a.html\">",
            None,
        ),
    ] {
        sandbox.write("map.html", html);
        let ran = sandbox.run(&["lint", "design.yaml"]);
        let said = ran.stdout + &ran.stderr;
        assert_eq!(
            said.contains("unreachable-asset"),
            warning.is_some(),
            "{html}: {said}"
        );
        assert_has(&said, warning.unwrap_or_default());
    }
}

#[test]
fn the_reference_and_the_diff_tell_of_views() {
    let sandbox = board();
    let reference = sandbox.run(&["docs", "design.yaml"]).exits(0).stdout;
    for line in [
        "* View: `ui://views/show.html`",
        "* Called by: views only",
        "* May reach: `wss://example.com:8443` (`connectDomains`)",
        "* Asks for: `geolocation`",
    ] {
        assert_has(&reference, line);
    }
    sandbox.write(
        "new.yaml",
        BOARD.replace("ui: map.html", "ui: {visibility: [app]}"),
    );
    let changes = sandbox
        .run(&["diff", "design.yaml", "new.yaml"])
        .exits(1)
        .stdout;
    assert_has(
        &changes,
        "breaking    tool `plain`: the model can no longer call it",
    );
    assert_has(&changes, "breaking    resource `plain_view`: removed");
}

#[test]
fn each_kind_of_type_has_its_typescript() {
    let sandbox = Sandbox::new();
    let design = "\
name: forest
version: 1
types:
  Tree: {fields: {branches: array<Tree>}}
tools:
  2-grow:
    description: Grow. */ alert(1)
    input:
      kind: {enum: [oak, 'a\"b']}
      per-day?: {type: map<number>, nullable: true}
      either: {oneOf: [string, array<boolean>]}
    output: {tree: Tree}
  rest: {description: Rest., output: text}
";
    sandbox.write("design.yaml", design);
    let types = sandbox.run(&["typescript", "design.yaml"]).exits(0).stdout;
    for part in [
        "export type N2GrowInput = {\n  kind: \"oak\" | \"a\\\"b\";\n",
        "  \"per-day\"?: {\n    [key: string]: number;\n  } | null;\n",
        "  either: string | Array<boolean>;\n",
        "export type N2GrowOutputTree = {\n  branches: Array<N2GrowOutputTree>;\n};",
        "  /** Grow. *\\/ alert(1) */\n  \"2-grow\": { input: N2GrowInput; output: N2GrowOutput };",
        "  rest: { input: RestInput; output: undefined };",
    ] {
        assert_has(&types, part);
    }
    let one = sandbox.run(&["typescript", "design.yaml", "rest"]).exits(0);
    assert!(!one.stdout.contains("Grow"), "{}", one.stdout);
    (sandbox.run(&["typescript", "design.yaml", "rests"])).fails_with("did you mean `rest`?");
}
