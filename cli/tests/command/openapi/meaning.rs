//! Requests whose meaning is easily lost.

use serde_json::{Value, json};

use super::{import, passes, taking, tools, with_paths};
use crate::support::{Sandbox, assert_has};

#[track_caller]
fn design_has(paths: &Value, lines: &[&str]) {
    let design = import(&with_paths(paths), &[]).stdout;
    lines.iter().for_each(|line| assert_has(&design, line));
}

#[test]
fn every_spelling_of_a_file_is_a_file_part() {
    let uploading = |content: Value| json!({"post": {"requestBody": {"content": {"multipart/form-data": content}}}});
    let file = json!({"type": "string", "format": "binary"});
    let choices = json!([
        {"required": ["scan"], "properties": {"scan": file}},
        {"required": ["url"], "properties": {"url": {"type": "string"}}},
    ]);
    let fields = json!({
        "images": {"anyOf": [file, {"type": "array", "items": file}]},
        "link": {"type": "array", "items": {"type": "string"}},
        "photo": {},
        "sticker": {"type": "string", "contentEncoding": "binary"},
    });
    let encoding = json!({"link": {"style": "deepObject"}, "photo": {"contentType": "image/png"}});
    let paths = json!({
        "/a": uploading(json!({"schema": {"oneOf": choices}})),
        "/b": uploading(json!({"schema": {"properties": fields}, "encoding": encoding})),
    });
    design_has(
        &paths,
        &[
            "scan?: {type: bytes",
            "url?: string",
            "Give exactly one of these: scan; url.",
            "images?: array<bytes>",
            "link?: {type: array<string>, style: deepObject}",
            "photo?: {type: bytes",
            "sticker?: {type: bytes",
        ],
    );
}

#[test]
fn fields_have_names_that_hosts_take_and_a_version_is_sent() {
    let text = json!({"type": "string", "default": "v2"});
    let parameter = |name: &str, place: &str| json!({"name": name, "in": place, "schema": text});
    let mut parameters = vec![
        parameter("page[size]", "query"),
        parameter("page_size", "query"),
        parameter("Date<", "query"),
    ];
    let paths = |parameters: &[Value]| json!({"/a": {"get": {"parameters": parameters}}});
    let trimmed = import(&with_paths(&paths(&parameters)), &[]).stdout;
    parameters.push(parameter("Api-Version", "header"));
    let sandbox = with_paths(&paths(&parameters));
    import(&sandbox, &["--api", "http://127.0.0.1:1"]);
    passes(&sandbox, "scenarios:
  - name: the API gets its own names
    steps:
      - call: get_a
        with: {page_size2: a, page_size: b, Date_lt: c}
        api: {request: GET /a, query: {'page[size]': a, page_size: b, 'Date<': c}, headers: {Api-Version: v2}}
");
    sandbox.write("design.yaml", trimmed);
    let diff = sandbox.run(&["diff", "design.yaml", "openapi.yaml"]);
    assert_has(&diff.exits(0).stdout, "No changes.");
}

#[test]
fn a_media_type_may_be_a_reference_and_a_body_may_need_some_field() {
    let content = json!({"application/json": {"$ref": "#/paths/x-json"}});
    let paths = json!({
        "/a": {"get": {"parameters": [{"name": "n", "in": "query", "content": content}]}},
        "/b": taking(&json!({"properties": {"a": {}, "b": {}}, "minProperties": 1})),
        "x-json": {"schema": {"type": "boolean"}},
    });
    design_has(
        &paths,
        &[
            "n?: {type: boolean, style: json}",
            "Give at least one of these: a; b.",
        ],
    );
}

#[test]
fn what_a_design_cannot_spell_is_not_sent_in_another_way() {
    let query = json!({"name": "q", "in": "querystring", "content": {"application/json": {}}});
    let sandbox = with_paths(&json!({"/a": {"get": {"parameters": [query]}}}));
    assert_has(&import(&sandbox, &[]).stderr, "lost its parameter `q`");

    let ids = json!({"name": "ids", "in": "path", "type": "array", "collectionFormat": "pipes"});
    let document = json!({"swagger": "2.0", "paths": {"/{ids}": {"get": {"parameters": [ids]}}}});
    let sandbox = Sandbox::new();
    sandbox.write("openapi.yaml", document.to_string());
    let design = import(&sandbox, &[]).stdout;
    assert_has(&design, "ids: {type: string");
    assert_has(&design, "Separate the items with `|`.");
}

#[test]
fn diff_tells_apart_operations_that_share_a_route() {
    let getting = |name: &str| json!({"get": {"operationId": name, "parameters": [{"name": name, "in": "query"}]}});
    let sandbox = with_paths(&json!({"/a#one": getting("one"), "/a#two": getting("two")}));
    import(&sandbox, &[]);
    let diff = sandbox.run(&["diff", "design.yaml", "openapi.yaml"]);
    assert_has(&diff.exits(0).stdout, "No changes.");
}

#[test]
fn a_reference_may_name_an_anchor_or_an_id() {
    let fields = json!({
        "anchor": {"$ref": "#flag"},
        "id": {"$ref": "https://example.com/a/list"},
        "relative": {"$ref": "https://example.com/a/sibling"},
        "top": {"$ref": "urn:example:top"},
        "far": {"$ref": "other.json#flag"},
    });
    let sandbox = with_paths(&json!({
        "/a": taking(&json!({"properties": fields})),
        "x-a/b": {"$anchor": "flag", "type": "boolean"},
        "x-list": {
            "$id": "https://example.com/a/list",
            "type": "array",
            "items": {"$ref": "#/$defs/item"},
            "$defs": {"item": {"$anchor": "flag", "type": "string"}},
        },
        "x-sibling": {"$id": "https://example.com/a/sibling", "$ref": "list#flag"},
        "x-top": {"$id": "urn:example:top", "$ref": "#/paths/x-a~1b"},
    }));
    let other = json!({"$defs": {"a": {"$anchor": "flag", "type": "number"}}});
    sandbox.write("other.json", other.to_string());
    assert!(!import(&sandbox, &[]).stderr.contains("any value"));
    let takes = jsonschema::validator_for(&tools(&sandbox)[0]["inputSchema"]).unwrap();
    let right = json!({"anchor": true, "id": ["a"], "relative": "a", "top": true, "far": 1});
    assert!(takes.is_valid(&right));
    for name in ["anchor", "id", "relative", "top", "far"] {
        assert!(!takes.is_valid(&json!({name: [1]})), "{name}");
    }
}

#[test]
fn the_parameters_of_a_media_type_are_sent_or_noted() {
    let content =
        |media_type: &str| json!({"content": {media_type: {"schema": {"properties": {"a": {}}}}}});
    let accept =
        json!({"name": "Accept", "in": "header", "schema": {"default": "application/x+json;v=4"}});
    let sandbox = with_paths(&json!({
        "/a": {"post": {
            "requestBody": content("application/json; version=2"),
            "responses": {"200": content("application/json; version=3")},
        }},
        "/b": {"post": {"parameters": [accept], "requestBody": content("application/json;charset=UTF-8")}},
        "/c": {"post": {"requestBody": content("application/json; charset=latin1")}},
        "/d": {"post": {"requestBody": content("multipart/form-data; version=2")}},
    }));
    let notes = import(&sandbox, &["--api", "http://127.0.0.1:1"]).stderr;
    assert_has(&notes, "`post_c` lost the `charset=latin1`");
    assert_has(&notes, "`post_d` lost the `version=2`");
    passes(&sandbox, "scenarios:
  - name: the API learns the version
    steps:
      - call: post_a
        with: {a: 1}
        api: {request: POST /a, body: {a: 1}, headers: {Content-Type: application/json; version=2, Accept: application/json; version=3}}
      - call: post_b
        with: {a: 1}
        api: {request: POST /b, headers: {Content-Type: application/json, Accept: application/x+json; v=4}}
");
    let diff = sandbox.run(&["diff", "design.yaml", "openapi.yaml"]);
    assert_has(&diff.exits(0).stdout, "No changes.");
}

#[test]
fn a_part_joins_its_items_as_the_document_says() {
    let list = |name: &str| json!({"name": name, "in": "formData", "type": "array", "items": {"type": "string"}, "collectionFormat": name});
    let post =
        json!({"consumes": ["multipart/form-data"], "parameters": [list("pipes"), list("ssv")]});
    let sandbox = Sandbox::new();
    let document = json!({"swagger": "2.0", "paths": {"/a": {"post": post}}});
    sandbox.write("openapi.yaml", document.to_string());
    import(&sandbox, &["--api", "http://127.0.0.1:1"]);
    passes(
        &sandbox,
        "scenarios:
  - name: each list is one part
    steps:
      - call: post_a
        with: {pipes: [a, b]}
        api: {request: POST /a, body: {$contains: a|b}}
      - call: post_a
        with: {ssv: [a, b]}
        api: {request: POST /a, body: {$contains: a b}}
",
    );
}

#[test]
fn a_style_or_a_rule_that_is_not_kept_gets_a_note() {
    let rules = json!({
        "properties": {"a": {}, "b": {}},
        "dependencies": {"a": ["b"]},
        "dependentRequired": {"a": ["b"]},
        "dependentSchemas": {"a": {"required": ["b"]}},
        "propertyNames": {"maxLength": 1},
    });
    let mut item = taking(&rules);
    item["parameters"] = json!([{"name": "c", "in": "cookie", "style": "cookie"}]);
    let notes = import(&with_paths(&json!({"/a": item})), &[]).stderr;
    assert_has(&notes, "lost the `style: cookie` of `c`");
    for rule in [
        "dependencies",
        "dependentRequired",
        "dependentSchemas",
        "propertyNames",
    ] {
        assert_has(&notes, &format!("leaves the `{rule}` of its body"));
    }
}

#[test]
fn an_enum_may_pick_from_a_choice_of_constants() {
    let all = json!({"type": "string", "oneOf": [{"const": "user"}, {"const": "role"}]});
    let fields = json!({"kind": {"enum": ["role"], "allOf": [all]}});
    let sandbox = with_paths(&json!({"/a": taking(&json!({"properties": fields}))}));
    let design = import(&sandbox, &[]).stdout;
    assert_has(&design, "role");
    assert!(!design.contains("user"), "{design}");
}
