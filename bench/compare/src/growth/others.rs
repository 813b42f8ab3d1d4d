//! Catalogs as other servers spell them, Rust source, and scenarios.

use super::{Shape, each, nested};

const TEXT: &str = "{'type': 'string', 'maxLength': 40}";
const FIRST: &str = "{'$ref': '#/$defs/T000000'}";
const NEXT: &str = "{'$ref': '#/$defs/T%'}";

pub const NESTED: &str = "Deep: nested objects";

#[rustfmt::skip]
pub const CATALOGS: &[Shape] = &[
    Shape { name: "Wide: tools with the same faulty definition", size: 100, text: |n| tools(
        n, FIRST, &format!("'T000000': {}", object(&format!("'a': {TEXT}, 'b': {{'type': 'string', 'default': null}}")))
    ) },
    Shape { name: "Wide: tools whose definitions share a name", size: 200, text: |n| tools(
        n, FIRST, &format!("'T000000': {}", object(&format!("'a@': {TEXT}")))
    ) },
    Shape { name: "Wide: draft 3 fields", size: 1000, text: |n| tools(
        1, &object(&each(n, "'f@': {'type': 'string', 'maxLength': 40, 'required': true}", ", ")), ""
    ) },
    Shape { name: "Wide: described constants", size: 1000, text: |n| tools(
        1, &format!("{{'oneOf': [{{'const': 'former'}}, {}]}}", each(n, "{'const': 'v@', 'description': 'Value @.'}", ", ")), ""
    ) },
    Shape { name: "Wide: variants told by their key", size: 300, text: |n| tools(1, &format!("{{'oneOf': [{}]}}", each(
        n, &format!("{{'type': 'object', 'properties': {{'k@': {TEXT}}}, 'required': ['k@'], 'additionalProperties': false}}"), ", "
    )), "") },
    Shape { name: NESTED, size: 5, text: |n| tools(
        50, &nested(n, &format!("{{'type': 'object', 'properties': {{'a@': {TEXT}, 'b': "), "{'const': 'c~'}", "}}").replace('~', "@"), ""
    ) },
    Shape { name: "Deep: unions of unions", size: 500, text: |n| tools(1, FIRST, &each(
        n, "'T@': {'anyOf': [{'$ref': '#/$defs/T%'}, {'enum': ['former', 'v@']}]}", ", "
    ).replacen(&format!("{FIRST}, "), "", 1)) },
    Shape { name: "Recursive: a ring of nullable references", size: 300, text: |n| ring(n, &format!("{{'anyOf': [{NEXT}, {{'type': 'null'}}]}}")) },
    Shape { name: "Recursive: a ring of unions", size: 300, text: |n| ring(n, &format!("{{'anyOf': [{NEXT}, {FIRST}]}}")) },
    Shape { name: "Recursive: a ring that needs `schema:`", size: 300, text: |n| ring(n, &format!("{{'not': {NEXT}}}")) },
];

#[rustfmt::skip]
pub const SOURCES: &[Shape] = &[
    Shape { name: "Wide: methods and types", size: 200, text: |n| source(
        &each(n, "pub fn m@(&self, a: T@) -> Result<T@, Fault> {}\n", ""),
        &format!("{}#[derive(Error)] pub enum Fault {{ {} }}", each(n, "DERIVE struct T@ { pub a: String } impl T@ { fn new() {} }\n", ""), each(n, "E@", ", "))
    ) },
    Shape { name: "Wide: fields and variants", size: 1000, text: |n| source(ROOT, &format!(
        "DERIVE struct T000000 {{ pub e: E, {} }} DERIVE enum E {{ {} }}", each(n, "pub f@: String", ", "), each(n, "V@ { a: u8 }", ", ")
    )) },
    Shape { name: "Wide: modules and exports", size: 200, text: |n| source(
        &each(n, "pub fn m@(&self, a: T@) {}\n", ""),
        &each(n, "mod m@ { DERIVE struct T@ { pub a: String } } pub use m@::T@;\n", "")
    ) },
    Shape { name: "Wide: modules and globs", size: 200, text: |n| source(
        &each(n, "pub fn m@(&self, a: T@, b: String) {}\n", ""),
        &each(n, "mod m@ { use super::*; DERIVE struct T@ { pub a: String } } pub use m@::*;\n", "")
    ) },
    Shape { name: "Recursive: a ring", size: 300, text: |n| source(
        ROOT, &each(n, "DERIVE struct T@ { pub a: String, pub next: Option<Box<T%>> }\n", "")
    ) },
    Shape { name: "Recursive: dense, by references", size: 1000, text: |n| source(
        ROOT, &each(n.isqrt(), &format!("DERIVE struct T@ {{ {} }}\n", each(n.isqrt(), "pub f@: Vec<T@>", ", ")), "")
    ) },
];

#[rustfmt::skip]
pub const SCENARIOS: &[Shape] = &[
    Shape { name: "Wide: scenarios", size: 1000, text: |n| format!(
        "scenarios:\n{}", each(n, "  - {name: s@, steps: [{call: t, with: {a: x@}}]}\n", "")
    ) },
    Shape { name: "Wide: steps", size: 1000, text: |n| format!(
        "scenarios:\n  - name: s\n    steps:\n{}", each(n, "      - {call: t, save: {v@: /id}}\n      - {call: t, with: {a: '${v@}'}, expect: {result: {b: y@}}}\n", "")
    ) },
    Shape { name: "Deep: expectations", size: 10, text: |n| format!("scenarios:\n{}", each(
        200, &format!("  - {{name: s@, steps: [{{call: t, expect: {{result: {}}}}}]}}\n", nested(n, "{a: x@, b: ", "1", "}")), ""
    )) },
];

fn object(properties: &str) -> String {
    format!("{{'type': 'object', 'properties': {{{properties}}}}}")
}

/// Tools whose one argument is a `root`.
fn tools(count: usize, root: &str, definitions: &str) -> String {
    let input = format!(
        "{{'type': 'object', 'properties': {{'root': {root}}}, '$defs': {{{definitions}}}}}"
    );
    let tool = format!("{{'name': 't@', 'description': 'Tool.', 'inputSchema': {input}}}");
    format!("[{}]", each(count, &tool, ",\n")).replace('\'', "\"")
}

fn ring(count: usize, next: &str) -> String {
    let definition = object(&format!("'a': {TEXT}, 'link': {NEXT}, 'next': {next}"));
    tools(1, FIRST, &each(count, &format!("'T@': {definition}"), ", "))
}

const ROOT: &str = "pub fn get(&self, root: T000000) -> T000000 { root }";

fn source(methods: &str, types: &str) -> String {
    let types = types.replace("DERIVE", "#[derive(Serialize, Deserialize)] pub");
    format!("pub struct Store;\nimpl Store {{\n{methods}\n}}\n{types}\n")
}
