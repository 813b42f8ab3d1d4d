//! Each kind of change, with its verdict and its words.

#[path = "keys/every_key.rs"]
mod every_key;
#[path = "keys/evolution.rs"]
mod evolution;

use mcp_gen_diff::diff;
use mcp_gen_dsl::Design;
use mcp_gen_listing::Listing;
use serde_json::{Value, json};

fn listing(catalog: &Value) -> Listing {
    Listing::parse("catalog", &catalog.to_string()).unwrap()
}

const DESIGN: &str = "
name: shop
version: 1.0.0
http: {path: /mcp}
types:
  Tree: {fields: {label: {type: string, maxLength: 9}, children: array<Tree>}}
  Existing: {rust: crate::A}
tools:
  find:
    description: Find.
    readOnly: true
    scopes: [read]
    input:
      query: {type: string, minLength: 1, pattern: '^a'}
      limit: {type: u8, default: 5}
      order?: {enum: [asc, desc]}
      tree?: Tree
      held?: Existing
      by?: {tag: via, oneOf: {mail: {fields: {to: string}}, post: {fields: {zip: u16}}}}
    output: {total: u32, state: {enum: [open, shut]}, 'next?': string}
  wipe: {description: Wipe., idempotent: true, stream: i16}
resources:
  item: {uri: 'shop://items/{id}', params: {id: u64}, output: {price: number}}
prompts:
  pitch: {dynamic: true, arguments: {words: i32}}
notifications:
  sold: {payload: {count: i8}}
subscriptions: {changes: {resource: item}}
";

/// The edit, whether it breaks, and the line that tells of it.
#[rustfmt::skip]
const EDITS: [(&str, &str, bool, &str); 35] = [
    ("  wipe:", "  purge:", true, "tool `wipe`: renamed to `purge`"),
    ("  wipe: {", "  # {", true, "tool `wipe`: removed"),
    ("tools:", "tools:\n  more: {description: More.}", false, "tool `more`: added"),
    ("description: Find.", "description: Search.", false, "tool `find`: `description` changed"),
    ("readOnly: true", "readOnly: false", true, "tool `find`: no longer read-only"),
    ("idempotent: true", "idempotent: false", true, "tool `wipe`: no longer idempotent, so a retry is not safe"),
    ("stream: i16", "stream: i16, task: true", false, "tool `wipe`: may now run as a task"),
    ("stream: i16", "stream: i16, task: required", true, "tool `wipe`: now refuses a client that cannot follow a task"),
    ("[read]", "[read, admin]", true, "tool `find`: now needs the scope \"admin\""),
    ("[read]", "[]", false, "tool `find`: no longer needs the scope \"read\""),
    ("      tree?", "      page: u8\n      tree?", true, "tool `find`, input.page: a new required field"),
    ("      tree?", "      page?: u8\n      tree?", false, "tool `find`, input.page: a new optional field"),
    ("      order?", "      # order?", true, "tool `find`, input.order: the field was removed"),
    ("order?", "order", true, "tool `find`, input.order: the field is now required"),
    ("minLength: 1", "minLength: 2", true, "tool `find`, input.query: `minLength` changed from 1 to 2"),
    ("minLength: 1", "minLength: 0", false, "tool `find`, input.query: `minLength` 1 was removed"),
    ("'^a'", "'^a|^b'", true, "tool `find`, input.query: `pattern` changed from \"^a\" to \"^a|^b\"; whether the same values pass cannot be decided, so it counts as breaking"),
    ("type: u8", "type: u16", false, "tool `find`, input.limit: `maximum` changed from 255 to 65535"),
    ("default: 5", "default: 6", true, "tool `find`, input.limit: the default changed from 5 to 6, which alters calls that leave it out"),
    ("[asc, desc]", "[asc]", true, "tool `find`, input.order: no longer allows \"desc\""),
    ("[asc, desc]", "[asc, desc, any]", false, "tool `find`, input.order: now also allows \"any\""),
    ("maxLength: 9", "maxLength: 8", true, "tool `find`, input.tree.label: `maxLength` changed from 9 to 8"),
    ("zip: u16", "zip: string", true, "tool `find`, input.by(via=post).zip: the type changed from integer to string"),
    (", post: {fields: {zip: u16}}", "", true, "tool `find`, input.by: the variant with `via` \"post\" was removed"),
    ("[open, shut]", "[open, shut, lost]", true, "tool `find`, output.state: now also allows \"lost\""),
    ("total: u32", "total: u16", false, "tool `find`, output.total: `maximum` changed from 4294967295 to 65535"),
    ("total: u32", "total: u32, more: string", false, "tool `find`, output.more: a new field"),
    (", 'next?': string", "", true, "tool `find`, output.next: the field was removed"),
    ("shop://items", "shop://goods", true, "resource `item`: the URI changed from `shop://items/{id}` to `shop://goods/{id}`"),
    ("id: u64", "id: u32", true, "resource `item`, params.id: `maximum` 4294967295 was added"),
    ("subscriptions:", "# ", true, "resource `item`: can no longer be subscribed to"),
    ("words: i32", "words: i32, tone: string", true, "prompt `pitch`, arguments.tone: a new required field"),
    ("count: i8", "'count?': i8", true, "notification `sold`, payload.count: the field is now optional"),
    ("/mcp", "/api", true, "server: the HTTP path changed from `/mcp` to `/api`"),
    ("crate::A", "crate::B", true, "tool `find`, input.held: `rust` changed from `crate::A` to `crate::B`; what a Rust type reads and writes cannot be decided, so it counts as breaking"),
];

fn design(text: &str) -> Listing {
    Listing::of_design(&Design::parse("design.yaml", text).unwrap())
}

fn lines(old: &Listing, new: &Listing) -> Vec<(bool, String)> {
    diff(old, new)
        .changes()
        .iter()
        .map(|change| (change.breaking, change.to_string()))
        .collect()
}

fn tool(input: Value) -> Listing {
    listing(&json!([{"name": "t", "inputSchema": input}]))
}

#[test]
fn each_edit_of_a_design_gives_one_change() {
    let old = design(DESIGN);
    for (from, to, breaking, line) in EDITS {
        let new = design(&DESIGN.replacen(from, to, 1));
        assert_eq!(lines(&old, &new), [(breaking, line.to_owned())]);
    }
}

#[test]
fn a_change_to_a_task_or_a_link_is_told_once() {
    let text = "
name: shop
version: 1.0.0
errors: {locked: {description: Locked., link: 'https://example.com/a'}}
tools: {export: {description: Export., task: {ttl: 1s}}}
";
    #[rustfmt::skip]
    let edits = [
        ("1s", "2s", "tool `export`: the task's `ttl` changed from `1s` to `2s`"),
        ("1s", "1s, deferred: true", "tool `export`, task: `deferred: true` was added"),
        ("com/a", "com/b", "error `locked`: the link changed from `https://example.com/a` to `https://example.com/b`"),
    ];
    for (from, to, line) in edits {
        let new = design(&text.replacen(from, to, 1));
        assert_eq!(lines(&design(text), &new), [(false, line.to_owned())]);
    }
}

#[test]
fn another_spelling_of_the_same_schema_is_no_change() {
    let spellings = [
        (
            json!({"type": "string", "pattern": r"^a\-[\w-.]"}),
            json!({"type": "string", "pattern": r"^a-[\w\-.]"}),
        ),
        (
            json!({"type": ["string", "null"]}),
            json!({"anyOf": [{"type": "null"}, {"type": "string"}]}),
        ),
        (
            json!({"enum": ["a", "b"]}),
            json!({"type": "string", "oneOf": [{"const": "b"}, {"const": "a"}]}),
        ),
        (
            json!({"type": "integer", "minimum": 1}),
            json!({"allOf": [{"type": "integer"}, {"exclusiveMinimum": 0}]}),
        ),
        (
            json!({"type": "number", "maximum": 1.0}),
            json!({"$ref": "#/$defs/Unit"}),
        ),
    ];
    let with = |field| {
        tool(
            json!({"properties": {"f": field}, "$defs": {"Unit": {"type": "number", "maximum": 1}}}),
        )
    };
    for (old, new) in spellings {
        assert_eq!(lines(&with(old), &with(new)), []);
    }
}

#[test]
fn a_change_behind_a_reference_in_an_opaque_rule_is_seen() {
    let with = |banned| {
        tool(
            json!({"type": "object", "not": {"$ref": "#/$defs/A"}, "$defs": {"A": {"required": [banned]}}}),
        )
    };
    assert!(diff(&with("a"), &with("b")).is_breaking());
}

#[test]
fn a_typed_field_in_an_open_object_refuses_what_was_valid() {
    let new = tool(json!({"type": "object", "properties": {"page": {"type": "integer"}}}));
    let line =
        "tool `t`, input.page: a new optional field, under a name that took any value before";
    assert_eq!(
        lines(&tool(json!({"type": "object"})), &new),
        [(true, line.to_owned())]
    );
}

#[test]
fn a_shared_type_is_compared_once_however_deep_it_lies() {
    let with = |depth: u32, leaf: &str| {
        let level = |at: u32| {
            let next = json!({"$ref": format!("#/$defs/{}", at + 1)});
            (
                at.to_string(),
                json!({"type": "object", "properties": {"a": next, "b": next}}),
            )
        };
        let mut levels: Value = (0..depth).map(level).collect();
        levels[depth.to_string()] = json!({"type": leaf});
        tool(json!({"$ref": "#/$defs/0", "$defs": levels}))
    };
    let verdicts = |depth| {
        let changes = diff(&with(depth, "integer"), &with(depth, "number"));
        changes
            .changes()
            .iter()
            .map(|change| (change.breaking, change.message.clone()))
            .collect::<Vec<_>>()
    };
    for depth in [40, 3000] {
        assert_eq!(
            verdicts(depth),
            vec![(false, "the type changed from integer to number".to_owned()); 2]
        );
    }
}

#[test]
fn what_only_one_side_tells_is_skipped_and_named() {
    let catalog = mcp_gen_codegen::Catalog::new(&Design::parse("design.yaml", DESIGN).unwrap());
    let tools = listing(&catalog.lists().to_value()["tools"]);
    let changes = diff(&design(DESIGN), &tools);
    assert_eq!(changes.changes(), []);
    let skipped: Vec<_> = changes
        .skipped()
        .iter()
        .map(|what| what.split(',').next().unwrap())
        .collect();
    assert_eq!(skipped, ["resources", "prompts", "scopes"]);
}

/// The changes when the `@` of `template` goes from `old` to `new`.
fn edit(template: &str, old: &str, new: &str) -> Vec<(bool, String)> {
    let head =
        "name: s\nversion: 1.0.0\ntypes: {A: {rust: crate::A}, B: {rust: crate::B}, Id: u64}\n";
    let [old, new] =
        [old, new].map(|text| design(&format!("{head}{}", template.replace('@', text))));
    lines(&old, &new)
}

const FIELD: &str = "tools: {t: {description: T., input: {f: @}}}";

#[test]
fn another_kind_of_output_is_a_change() {
    let tool = "tools: {t: {description: T., @}}";
    for (old, new, breaking, change) in [
        ("output: text", "", true, "text to nothing"),
        ("output: content", "", true, "content to nothing"),
        ("output: text", "output: {a: string}", true, "text to JSON"),
        ("output: text", "output: content", true, "text to content"),
        ("output: content", "output: text", false, "content to text"),
        ("", "output: text", false, "nothing to text"),
    ] {
        assert_eq!(
            edit(tool, old, new),
            [(breaking, format!("tool `t`, output: changed from {change}"))]
        );
    }
    let resource =
        "resources: {r: {uri: 's://r/{id}', params: {id: u8}, mimeType: a/b, output: @}}";
    for (old, new, breaking, line) in [
        (
            "text",
            "bytes",
            true,
            "resource `r`, output: changed from text to bytes",
        ),
        (
            "text, list: true",
            "text",
            true,
            "resource `r`: its instances are no longer listed",
        ),
        (
            "text",
            "text, list: true",
            false,
            "resource `r`: its instances are now listed",
        ),
    ] {
        assert_eq!(edit(resource, old, new), [(breaking, line.to_owned())]);
    }
}

#[test]
fn another_rust_type_at_any_use_is_breaking() {
    for (old, new, path) in [
        ("{rust: crate::A}", "{rust: crate::B}", "f"),
        ("A", "B", "f"),
        ("array<A>", "array<B>", "f[]"),
        (
            "{type: string, rust: String}",
            "{type: string, rust: std::net::IpAddr}",
            "f",
        ),
        ("string", "{type: string, rust: std::net::IpAddr}", "f"),
    ] {
        let found = edit(FIELD, old, new);
        let start = format!("tool `t`, input.{path}: `rust` changed");
        assert!(
            matches!(found.as_slice(), [(true, line)] if line.starts_with(&start)),
            "{old}: {found:?}"
        );
    }
    assert_eq!(edit(FIELD, "A", "{rust: crate::A}"), []);
}

#[test]
fn a_narrower_number_is_breaking_though_its_schema_is_the_same() {
    for (old, new, change) in [
        ("u64", "{type: integer, minimum: 0}", "u64 to i64"),
        ("Id", "{type: integer, minimum: 0}", "u64 to i64"),
        ("f64", "f32", "f64 to f32"),
        (
            "{oneOf: [f64, string]}",
            "{oneOf: [string, f32]}",
            "f64 to f32",
        ),
    ] {
        let line = format!(
            "tool `t`, input.f: the type changed from {change}, which does not hold every number that was valid"
        );
        assert_eq!(edit(FIELD, old, new), [(true, line)]);
        assert_eq!(edit(FIELD, new, old), []);
    }
    assert_eq!(
        edit(
            FIELD,
            "{type: u64, maximum: 9}",
            "{type: i64, minimum: 0, maximum: 9}"
        ),
        []
    );
}

#[test]
fn each_edit_of_a_request_gives_one_change() {
    let text = "
name: shop
version: 1
apis:
  shop: {url: 'https://a.example.com'}
tools:
  list:
    description: List.
    input: {page?: {type: u8}}
    request: {route: GET /orders, select: /items, next: {header: Link}}
  count: {description: Count., output: u8, request: {route: GET /totals, select: /count}}
  export: {description: Export., request: {route: POST /exports, poll: {every: 2s}}}
";
    #[rustfmt::skip]
    let edits = [
        ("/orders", "/sales", false, "tool `list`: the request changed from `GET /orders` to `GET /sales`"),
        ("type: u8", "type: u8, as: p", false, "tool `list`, input.page: it is sent in another way"),
        ("/items", "/data", true, "tool `list`, output: another part of the reply is selected"),
        ("/count", "/total", false, "tool `count`, output: another part of the reply is selected"),
        (", next: {header: Link}", "", true, "tool `list`, output: no longer tells of the next page"),
        ("List.", "List.\n    output: text", true, "tool `list`, output: changed from the API's reply to text"),
        ("List.", "List.\n    resultBytes: 500", false, "tool `list`: `resultBytes` `500` was added"),
        ("2s", "3s", false, "tool `export`: the request's `poll` changed"),
        ("every: 2s", "result: /url", true, "tool `export`, output: the job's result is read elsewhere"),
        ("{every: 2s}", "false", true, "tool `export`, output: no longer waits for the API's job"),
        ("/count", "/count, poll: true", false, "tool `count`, output: now waits for the API's job"),
        ("a.example", "b.example", false, "server, apis.shop: `url` changed"),
    ];
    for (from, to, breaking, line) in edits {
        let new = design(&text.replacen(from, to, 1));
        assert_eq!(lines(&design(text), &new), [(breaking, line.to_owned())]);
    }
}
