//! The parts of `docs/reference/` that are generated from the source. `BLESS=1` rewrites them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, files_matching, repository};

const START: &str = "<!-- generated: ";
const END: &str = "<!-- end -->";

#[test]
fn the_keys_are_those_of_the_schemas() {
    for page in ["design-keys", "scenario-keys"] {
        assert_current(page, |kind| {
            let schema = Sandbox::new().run(&["schema", kind]).exits(0).json();
            let mut text = format!("## Top level\n\n{}", keys(&schema));
            for (name, definition) in sorted(&schema["definitions"]) {
                text += &format!("\n## {name}\n\n{}", keys(definition));
            }
            text
        });
    }
}

#[test]
fn the_flags_are_those_of_the_help() {
    assert_current("flags", |part| {
        if part == "server" {
            return flags(help("serve").split_once("a compiled server's. ").unwrap().1);
        }
        let overview = help("");
        let (usage, rows) = overview.split_once("\n\n").unwrap();
        let usage = flags(usage.lines().next().unwrap());
        let names = rows.lines().map(|row| first_word(&row["Set up  ".len()..]));
        usage + &String::from_iter(names.map(command))
    });
}

#[test]
fn the_diagnostics_are_those_of_the_table() {
    let source = read("dsl/src/diagnostic/code.rs");
    assert_current("diagnostics", |group| {
        let (_, rest) = source.split_once(&format!(" // {group}\n")).unwrap();
        codes(rest.lines().take_while(|line| line.starts_with("        ")))
    });
}

#[test]
fn the_error_codes_are_those_of_the_runtime() {
    assert_current("protocol", |path| codes(read(path).lines()));
}

/// A code that only one command reports is written where it is reported, and is in no table.
#[test]
fn the_other_diagnostics_are_those_that_the_source_names() {
    let mut named = BTreeSet::new();
    for path in files_matching("*/src/**/*.rs") {
        let source = fs::read_to_string(path).unwrap();
        let starts = ["Diagnostic::error(", "Diagnostic::warning("];
        let calls = starts.iter().flat_map(|start| source.split(*start).skip(1));
        let literals = calls.filter_map(|call| call.trim().strip_prefix('"')?.split('"').next());
        named.extend(literals.map(str::to_owned));
    }
    let page = read("docs/reference/diagnostics.md");
    let (_, section) = page.split_once("\n## Codes of one command\n").unwrap();
    let rows = section.lines().take_while(|line| !line.starts_with("## "));
    let listed = rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    assert_eq!(BTreeSet::from_iter(listed.map(str::to_owned)), named);
}

/// Each marked part of the page must be what `render` gives for the name in its mark.
fn assert_current(page: &str, render: impl Fn(&str) -> String) {
    let path = format!("docs/reference/{page}.md");
    let committed = read(&path);
    assert!(committed.contains(START), "{path} has no generated part");
    let mut parts = committed.split(START);
    let mut fresh = parts.next().unwrap().to_owned();
    for part in parts {
        let (name, rest) = part.split_once(" -->").unwrap();
        let (_, after) = rest.split_once(END).unwrap();
        fresh += &format!("{START}{name} -->\n\n{}\n{END}{after}", render(name));
    }
    if std::env::var_os("BLESS").is_some() {
        fs::write(repository(&path), fresh).unwrap();
    } else {
        assert!(fresh == committed, "{path} is stale; BLESS=1 rewrites it");
    }
}

fn read(path: &str) -> String {
    let text = fs::read_to_string(repository(path)).unwrap();
    text.replace("\r\n", "\n")
}

fn row(cells: &[&str]) -> String {
    let cells = Vec::from_iter(cells.iter().map(|cell| cell.replace('|', "\\|")));
    format!("| {} |\n", cells.join(" | ").replace('\n', " "))
}

fn sorted(map: &Value) -> BTreeMap<&String, &Value> {
    map.as_object().into_iter().flatten().collect()
}

/// A table of the keys of a map, or a sentence for any other value.
fn keys(schema: &Value) -> String {
    let about = schema["description"].as_str();
    let mut text = about.map_or(String::new(), |about| format!("{about}\n\n"));
    if schema["properties"].is_null() {
        return format!("{text}Value: {}.\n", value(schema));
    }
    text += "| Key | Value | Meaning |\n|---|---|---|\n";
    for (key, property) in sorted(&schema["properties"]) {
        let mut required = schema["required"].as_array().into_iter().flatten();
        let is_required = required.any(|name| name.as_str() == Some(key.as_str()));
        let key = format!("`{key}`{}", if is_required { " (required)" } else { "" });
        let meaning = property["description"].as_str().unwrap();
        text += &row(&[&key, &value(property), meaning]);
    }
    text
}

/// What a schema takes, in words. `null` is left out, since it stands for a key that is absent.
fn value(schema: &Value) -> String {
    let either = |words: Vec<String>| {
        Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" or ")
    };
    let literal = |literal: &Value| match literal {
        Value::Null => String::new(),
        Value::String(text) => format!("`{text}`"),
        other => format!("`{other}`"),
    };
    let of = |container: &str, inner: &Value| match value(inner) {
        inner if inner.contains(" or ") => format!("{container} of ({inner})"),
        inner => format!("{container} of {inner}"),
    };
    if let Some(path) = schema["$ref"].as_str() {
        let name = path.trim_start_matches("#/definitions/");
        format!("[{name}](#{})", name.to_lowercase())
    } else if let Some(only) = schema.get("const") {
        literal(only)
    } else if let Some(members) = schema["enum"].as_array() {
        either(members.iter().map(literal).collect())
    } else if let Some(choices) = schema["anyOf"].as_array().or(schema["allOf"].as_array()) {
        either(choices.iter().map(value).collect())
    } else {
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("null") => String::new(),
            Some("string") => "text".to_owned(),
            Some("array") => of("list", &schema["items"]),
            Some("object") => of("map", &schema["additionalProperties"]),
            other => other.unwrap_or("anything").to_owned(),
        }
    }
}

fn help(command: &str) -> String {
    let arguments = Vec::from_iter(command.split_whitespace().chain(["-h"]));
    Sandbox::new().run(&arguments).exits(0).stdout
}

fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap()
}

/// The section of a command, and those of its subcommands.
fn command(name: &str) -> String {
    let help = help(name);
    if let Some((_, rest)) = help.split_once("\nCommands:\n") {
        let names = rest.lines().take_while(|line| !line.is_empty());
        let names = names.map(first_word).filter(|word| *word != "help");
        return String::from_iter(names.map(|word| command(&format!("{name} {word}"))));
    }
    let before_examples = help.split("\n\nExample").next().unwrap();
    format!("\n### `{name}`\n\n{}", flags(before_examples))
}

/// Help as Markdown, with a table for each list under a heading.
fn flags(help: &str) -> String {
    let paragraphs = help.trim().split("\n\n").map(|paragraph| {
        if let Some(usage) = paragraph.strip_prefix("Usage: ") {
            return format!("`{usage}`\n");
        }
        let Some((heading, lines)) = paragraph.split_once(":\n") else {
            return format!("{}.\n", paragraph.trim_end_matches('.'));
        };
        let lines = lines.lines().filter(|line| !line.contains("-h, --help"));
        let rows = String::from_iter(lines.map(|line| {
            let (flag, meaning) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
            row(&[&format!("`{flag}`"), meaning.trim()])
        }));
        match rows.as_str() {
            "" => String::new(),
            rows => format!("| {heading} | Meaning |\n|---|---|\n{rows}"),
        }
    });
    Vec::from_iter(paragraphs.filter(|paragraph| !paragraph.is_empty())).join("\n")
}

/// A table of each `Name = "code",` and `const NAME: i64 = code;` of the source, with its doc comment.
fn codes<'a>(source: impl Iterator<Item = &'a str>) -> String {
    let mut table = "| Code | Meaning |\n|---|---|\n".to_owned();
    let mut comment = Vec::new();
    for line in source.map(str::trim) {
        if let Some(text) = line.strip_prefix("/// ") {
            comment.push(text);
            continue;
        }
        let halves = line.split_once(": i64 = ").or(line.split_once(" = \""));
        if let Some((_, code)) = halves.filter(|_| line.ends_with([',', ';'])) {
            assert!(!comment.is_empty(), "`{line}` needs a doc comment");
            let code = code.trim_end_matches(['"', ',', ';']);
            table += &row(&[&format!("`{code}`"), &comment.join(" ")]);
        }
        comment.clear();
    }
    table
}
