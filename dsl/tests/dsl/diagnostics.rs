//! Each `tests/diagnostics/CODE*.yaml` gives the message in the `.stderr` beside it. `BLESS=1` rewrites those.

use std::fs;
use std::path::{Path, PathBuf};

use mcp_gen_dsl::diagnostic::Code;
use mcp_gen_dsl::{Design, Diagnostics};
use serde_json::json;

fn cases() -> Vec<PathBuf> {
    let entries = fs::read_dir("tests/diagnostics").unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "yaml")
        })
        .collect()
}

fn findings(path: impl AsRef<Path>) -> Diagnostics {
    match Design::load(path) {
        Ok(design) => design.lint(|tool| Some(if tool == "huge" { 5001 } else { 5000 })),
        Err(errors) => errors,
    }
}

#[test]
fn each_design_gives_its_message() {
    for path in cases() {
        let actual = format!("{}\n", findings(&path));
        let expected = path.with_extension("stderr");
        if std::env::var_os("BLESS").is_some() {
            fs::write(&expected, &actual).unwrap();
        }
        let expected = fs::read_to_string(expected).unwrap_or_default();
        assert!(
            actual == expected,
            "{} now gives this; BLESS=1 accepts it:\n{actual}",
            path.display()
        );
    }
}

#[test]
fn each_code_has_a_design_and_a_row_in_the_manual() {
    let manual = fs::read_to_string("../docs/reference/diagnostics.md").unwrap();
    for code in Code::ERRORS.iter().chain(Code::LINTS) {
        assert!(
            manual.contains(&format!("| `{code}` |")),
            "the manual lacks `{code}`"
        );
        // The generator reports this one, and its tests make the file.
        if *code == Code::LargeFile.as_str() {
            continue;
        }
        let found = findings(format!("tests/diagnostics/{code}.yaml"));
        let is_shown = found
            .iter()
            .any(|one| one.code == *code && one.span().is_some());
        assert!(is_shown, "no design shows `{code}`");
        assert_eq!(found.has_errors(), Code::ERRORS.contains(code), "{code}");
    }
}

#[test]
fn json_gives_each_place() {
    let file = "tests/diagnostics/duplicate-key.yaml";
    let label = |line, text| json!({"file": file, "line": line, "column": 5, "endLine": line, "endColumn": 16, "text": text});
    let expected = json!([{
        "severity": "error",
        "code": "duplicate-key",
        "message": "the key `description` comes twice",
        "file": file,
        "line": 6,
        "column": 5,
        "labels": [label(6, "again here"), label(5, "first here")],
        "help": ["remove or rename one of them"],
        "notes": [],
    }]);
    assert_eq!(findings(file).to_json(), expected);
}

#[test]
fn only_the_coloured_form_has_escape_codes() {
    let errors =
        crate::with_field(r#"{type: string, "\e[31m": 1, default: "\e[2J", enum: ["\e[1m"]}"#)
            .unwrap_err();
    assert!(!errors.to_string().contains('\x1b'), "{errors}");
    assert!(errors.colored().contains('\x1b'));
}

#[test]
fn a_design_that_is_not_there_is_named() {
    let errors = Design::load("no such design.yaml").unwrap_err().to_string();
    assert!(
        errors.starts_with("error[unreadable-file]: cannot read `no such design.yaml`"),
        "{errors}"
    );
}

#[test]
fn allowing_any_allows_null() {
    let lints = |rest: &str| {
        let input = "    input: {owner: {type: string, nullable: true}}";
        let design = crate::with_sections(&format!("{input}\n{rest}"));
        design.unwrap().lint(|_| None).len()
    };
    assert_eq!(lints(""), 1);
    for allow in [
        "allow: [nullable-input]",
        "allow: [any-input]",
        "    allow: [any-input]",
    ] {
        assert_eq!(lints(allow), 0, "{allow}");
    }
}

#[test]
fn allow_silences_a_lint_for_the_design_or_for_one_tool() {
    let lints = |rest: &str| {
        let design = crate::with_sections(&format!(
            "    input: Loose\n{rest}types:\n  Loose: map<any>\n"
        ));
        design.unwrap().lint(|_| None).len()
    };
    assert_eq!(lints(""), 1);
    assert_eq!(lints("allow: [any-input]\n"), 0);
    assert_eq!(lints("    allow: [any-input]\n"), 0);
    assert_eq!(
        lints("    allow: [any-input]\n  other: {description: Other., input: Loose}\n"),
        1
    );
}
