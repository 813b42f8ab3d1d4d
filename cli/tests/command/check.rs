//! `mcp-gen check`.

use serde_json::Value;

use crate::support::{Ran, Sandbox, TINY, assert_has, sharing_builds};

/// Each value of Rust is wrong, and each is written in another style.
const WRONG: &str = r#"name: checked
version: 1.0.0
include: [parts/more.yaml]
use: [std::sync::Mutex]
services:
  seen: Mutex<Vec<crate::Absent>>
types:
  Thing: {type: string, rust: crate::Missing}
errors:
  odd:
    description: Odd.
    when: std::num::ParseIntError { .. } if nowhere > 1
tools:
  block:
    description: In a block.
    input: {word: string}
    output: u32
    call: |
      // Neither a comment nor `größe` moves the place.
      let größe = word.len();

      let sizes = [größe,].map(|one| { one + 1 });
      let longer: Vec<usize> = sizes.iter().map(|size| match size { 0 => { 1 } other => other + word.len() + word.len() + word.len() }).collect();
      let _ = (longer, "🦀", word.lenn());
      1
  folded:
    description: Folded.
    input: {word: string}
    output: u32
    call: >-
      word
      .trim()
      .len()
  single: {description: Quoted., output: text, call: 'format!("{} {absent}", ''a'')'}
  double: {description: Escaped., output: text, call: "let a = \"\u00e9\";\n\ta.to_owned() + lost"}
"#;

const WRONG_PART: &str = "\u{feff}tools:\r
  included:\r
    description: In another file.\r
    call: |\r
      let a = 1;\r
      gone(a)\r
";

/// The file of each error, and the text that it marks.
const PLACES: [(&str, &str); 8] = [
    ("design.yaml", "Absent"),
    ("design.yaml", "Missing"),
    ("design.yaml", "nowhere"),
    ("design.yaml", "lenn"),
    ("design.yaml", "word\n      .trim()\n      .len()"),
    ("design.yaml", "absent"),
    ("design.yaml", "lost"),
    ("parts/more.yaml", "gone"),
];

const NOT_SEND: &str = "name: checked
version: 1.0.0
tools:
  wait:
    description: Wait.
    call: |
      let held = std::rc::Rc::new(1);
      ctx.cancelled().await;
      drop(held)
";

const RIGHT: &str = "name: checked
version: 1.0.0
tools:
  one:
    description: Give one.
    output: u32
    call: |
      let spare = 2;
      1
";

/// One test, since all would wait for the same `cargo check` of the dependencies.
#[test]
fn rustc_speaks_of_the_design() {
    let sandbox = Sandbox::for_building("checked");
    sandbox.run(&["new", "checked"]).exits(0);
    sandbox.write("checked/src/main.rs", "pub mod generated;\nfn main() {}\n");
    each_error_has_its_place(&sandbox);

    sandbox.write(
        "checked/src/main.rs",
        "mod generated;\nfn main() { drop(generated::server()) }\n",
    );
    sandbox.write("checked/design.yaml", NOT_SEND);
    let said = check(&sandbox, &[]).exits(1).stderr;
    assert_has(
        &said,
        "cannot be sent between threads safely\n --> design.yaml:8:23",
    );
    assert_has(&said, "has type `Rc<i32>` which is not `Send`");

    sandbox.write("checked/design.yaml", RIGHT);
    let said = check(&sandbox, &[]).exits(0).stderr;
    assert_has(
        &said,
        "warning[unused_variables]: unused variable: `spare`\n --> design.yaml:8:11",
    );

    sandbox.write("checked/design.yaml", format!("# Lines move.\n\n{RIGHT}"));
    let moved = check(&sandbox, &["--format", "json"]).exits(0).json();
    assert_eq!(moved["changed"], serde_json::json!([]));
    assert_eq!(moved["diagnostics"][0]["line"], 10);

    other_failures_are_told(&sandbox);
    the_code_is_found_in_another_folder(&sandbox);
}

fn check(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    let mut command = sandbox.command(&[&["check", "design.yaml"], arguments].concat());
    Ran::of(sharing_builds(&mut command).current_dir(sandbox.path("checked")))
}

fn each_error_has_its_place(sandbox: &Sandbox) {
    sandbox.write("checked/design.yaml", WRONG);
    sandbox.write("checked/parts/more.yaml", WRONG_PART);
    let report = check(sandbox, &["--format", "json"]).exits(1).json();
    let errors = report["diagnostics"].as_array().unwrap().iter();
    let errors = errors.filter(|one| one["severity"] == "error");
    let found: Vec<_> = errors
        .map(|one| {
            (
                one["file"].as_str().unwrap(),
                marked(sandbox, &one["labels"][0]),
            )
        })
        .collect();
    assert_eq!(
        found,
        PLACES.map(|(file, text)| (file, text.to_owned())),
        "{report:#}"
    );

    let said = check(sandbox, &[]).exits(1).stderr;
    assert_has(&said, "error[E0599]: no method named `lenn`");
    assert_has(&said, "--> design.yaml:24:34");
    assert_has(&said, "24 |       let _ = (longer, \"🦀\", word.lenn());");
    assert_has(&said, "expected `u32`, found `usize`");
    assert!(!said.contains("--> src/generated"), "{said}");
}

/// The text that a label marks.
fn marked(sandbox: &Sandbox, label: &Value) -> String {
    let text = sandbox.read(&format!("checked/{}", label["file"].as_str().unwrap()));
    let offset = |line: &str, column: &str| {
        let number = |key: &str| usize::try_from(label[key].as_u64().unwrap()).unwrap() - 1;
        let lines = text.split_inclusive('\n').take(number(line));
        lines.map(|line| line.chars().count()).sum::<usize>() + number(column)
    };
    let before_end = text.chars().take(offset("endLine", "endColumn"));
    before_end.skip(offset("line", "column")).collect()
}

fn other_failures_are_told(sandbox: &Sandbox) {
    let main = sandbox.read("checked/src/main.rs");
    sandbox.write(
        "checked/src/main.rs",
        format!("{main}const A: u8 = \"\";\n"),
    );
    assert_has(&check(sandbox, &[]).exits(1).stderr, "--> src/main.rs:3:15");
    let report = check(sandbox, &["--format", "json"]).exits(1).json();
    let mut all = report["diagnostics"].as_array().unwrap().iter();
    assert!(
        all.any(|one| one["file"] == "src/main.rs" && one["line"] == 3 && one["code"] == "E0308"),
        "{report:#}"
    );
    sandbox.write("checked/src/main.rs", main);

    let report = check(
        sandbox,
        &["--format", "json", "--", "--features", "unheard-of"],
    )
    .exits(1)
    .json();
    assert_eq!(report["diagnostics"][0]["code"], "cargo-failed");
    assert_has(
        report["diagnostics"][0]["notes"][0].as_str().unwrap(),
        "unheard-of",
    );
}

fn the_code_is_found_in_another_folder(sandbox: &Sandbox) {
    let (usual, other) = (
        sandbox.path("checked/src/generated"),
        sandbox.path("checked/src/mcp"),
    );
    std::fs::rename(&usual, other).unwrap();
    sandbox.write(
        "checked/src/main.rs",
        "mod mcp;\nfn main() { drop(mcp::server()) }\n",
    );
    sandbox.write(
        "checked/design.yaml",
        RIGHT.replace("      1\n", "      true\n"),
    );
    assert_has(&check(sandbox, &[]).exits(1).stderr, "--> design.yaml:9:7");
    assert!(!usual.exists());
}

#[test]
fn a_syntax_error_is_marked_on_its_own_line() {
    let sandbox = Sandbox::new();
    for (third, column) in [
        ("let c = = 3;", 15),
        ("let c = (3;", 15),
        ("let c = \"é;", 15),
        ("a +", 9),
        ("f(é, [1 2])", 15),
    ] {
        let call = format!("    call: |\n      let a = 1;\n      let b = 2;\n      {third}\n");
        for line_end in ["\n", "\r\n"] {
            sandbox.write(
                "design.yaml",
                format!("{TINY}{call}").replace('\n', line_end),
            );
            sandbox
                .run(&["check", "design.yaml"])
                .fails_with(&format!("--> design.yaml:11:{column}\n"));
        }
    }
}

#[test]
fn a_design_in_no_crate_is_refused_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", TINY);
    sandbox
        .run(&["check", "design.yaml"])
        .fails_with("`design.yaml` is in no crate");
    sandbox.write("Cargo.toml", "[package");
    sandbox
        .run(&["check", "design.yaml"])
        .fails_with("cargo cannot read the crate");
    assert!(!sandbox.path("src").exists());
}
