//! The keys that let a design change without breaking clients, and those that no catalog shows.

use crate::{design, lines, listing};

const DESIGN: &str = "
name: shop
version: 1.0.0
config: {size: u8}
types:
  State: {enum: [open, shut], open: true}
errors:
  gone: {description: It is gone., kind: notFound}
tools:
  find:
    description: Find.
    alias: seek
    timeout: 5m
    input: {query: string, limit?: {type: u8, alias: most}, state?: State}
    output: {state: State}
  list: {description: List., deprecated: true}
prompts:
  pitch: {dynamic: true, arguments: {words: i32}}
";

/// The edit, and each line that tells of it. A `!` marks one that breaks.
#[rustfmt::skip]
const EDITS: &[(&str, &str, &[&str])] = &[
    ("5m", "1s", &["!tool `find`: `timeout` changed from 300s to 1s"]),
    ("5m", "1h", &["tool `find`: `timeout` changed from 300s to 3600s"]),
    ("5m", "300s", &[]),
    ("notFound", "invalid", &["!error `gone`: `kind` changed from `notFound` to `invalid`; clients get another kind of answer"]),
    ("timeout:", "errors: [gone]\n    timeout:", &["tool `find`: `errors: [\"gone\"]` was added"]),
    ("timeout:", "deprecated: Use list.\n    timeout:", &["tool `find`: now deprecated"]),
    ("dynamic:", "deprecated: true, dynamic:", &["prompt `pitch`: now deprecated"]),
    ("  list: {", "  # {", &["!tool `list`: removed, after it was deprecated"]),
    ("  list: {description: List.,", "  all: {alias: list, description: All., call: a,", &[
        "tool `list`: renamed to `all`, and still answers to its old name",
        "tool `list`: `description` changed",
        "tool `list`: `call: a` was added",
    ]),
    ("alias: seek", "alias: [look]", &["!tool `find`: no longer answers to the alias \"seek\"", "tool `find`: now also answers to \"look\""]),
    ("query: string", "text: {type: string, alias: query}", &["tool `find`, input.query: renamed to `text`, and still answers to its old name"]),
    ("query: string", "text: {type: string, alias: query, minLength: 1}", &[
        "!tool `find`, input.query: `minLength` 1 was added",
        "tool `find`, input.query: renamed to `text`, and still answers to its old name",
    ]),
    (", alias: most", "", &["!tool `find`, input.limit: no longer answers to the alias `most`"]),
    ("alias: most", "alias: [most, top]", &["tool `find`, input.limit: now also answers to \"top\""]),
    ("words: i32", "count: {type: i32, alias: words}", &["prompt `pitch`, arguments.words: renamed to `count`, and still answers to its old name"]),
    ("{state: State}", "{now: {type: State, alias: state}}", &["!tool `find`, output.state: the field was removed", "tool `find`, output.now: a new field"]),
    ("[open, shut]", "[open, shut, lost]", &["tool `find`, input.state: now also allows \"lost\"", "tool `find`, output.state: `examples` changed"]),
    ("{size: u8}", "{size: u8, depth: u8}", &["!server, config.depth: a new required field"]),
    ("query: string", "query: {type: string, sensitive: true}", &["tool `find`, input.query: `sensitive: true` was added"]),
    ("name: shop", "name: store", &[
        "!server, config: the variables begin with the design's name, which changed",
        "server: `name` changed from `shop` to `store`",
    ]),
];

#[test]
fn each_edit_gets_its_verdict() {
    for (from, to, expected) in EDITS {
        let found = lines(&design(DESIGN), &design(&DESIGN.replacen(from, to, 1)));
        let marked =
            |(breaks, line): (bool, String)| if breaks { format!("!{line}") } else { line };
        assert_eq!(
            found.into_iter().map(marked).collect::<Vec<_>>(),
            *expected,
            "{to}"
        );
    }
}

#[test]
fn a_catalog_shows_no_alias_and_so_loses_none() {
    let old = design(DESIGN);
    let catalog = listing(&old.catalog.to_value());
    assert_eq!(lines(&old, &catalog), []);
    assert_eq!(lines(&catalog, &old), []);
    let renamed = DESIGN.replace("query: string", "text: {type: string, alias: query}");
    let line = "tool `find`, input.query: renamed to `text`, and still answers to its old name";
    assert_eq!(
        lines(&catalog, &design(&renamed)),
        [(false, line.to_owned())]
    );
}
