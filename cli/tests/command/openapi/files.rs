//! How a document is saved, and where its references lead.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use super::{import, names, taking, tools, with_paths};
use crate::support::{Sandbox, assert_has};

/// Serves JSON files. Gives their origin, and the head of each request in lower case.
fn host(files: Value) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let (record, heads) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
            let body = files[head.split(' ').nth(1).unwrap()].to_string();
            let _ = record.send(head.to_lowercase());
            let length = body.len();
            let head = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {length}");
            write!(stream, "{head}\r\n\r\n{body}").unwrap();
        }
    });
    (origin, heads)
}

#[test]
fn another_origin_is_fetched_only_with_the_flag_and_never_gets_the_header() {
    let (other, asked_other) = host(json!({
        "/types/far.json": {"$ref": "word.json"},
        "/types/word.json": {"type": "string", "maxLength": 7},
    }));
    let schema = json!({"properties": {
        "near": {"$ref": "near.json"},
        "far": {"$ref": format!("{other}/types/far.json")},
    }});
    let paths = json!({"/a": taking(&schema)});
    let (own, asked_own) = host(json!({
        "/v1/openapi.json": {"openapi": "3.1.0", "paths": paths},
        "/v1/near.json": {"type": "string", "maxLength": 3},
    }));
    let sandbox = with_paths(&paths);
    let url = format!("{own}/v1/openapi.json");
    let command = ["import", "openapi", &url, "--header", "X-Key: open"];

    let ran = sandbox.run(&command).exits(0);
    assert_has(&ran.stdout, "maxLength: 3");
    assert_has(&ran.stderr, "`--fetch-refs` allows that");
    assert_has(&import(&sandbox, &[]).stderr, "`--fetch-refs` allows that");
    assert_eq!(asked_other.try_iter().count(), 0);

    let ran = sandbox.run(&[&command[..], &["--fetch-refs"]].concat());
    assert_has(&ran.exits(0).stdout, "maxLength: 7");
    let local = import(&sandbox, &["--fetch-refs", "--header", "X-Key: open"]);
    assert_has(&local.stdout, "maxLength: 7");
    let keyed = |heads: Receiver<String>| {
        Vec::from_iter(heads.try_iter().map(|head| head.contains("x-key: open")))
    };
    assert_eq!(keyed(asked_own), [true; 4]);
    assert_eq!(keyed(asked_other), [false; 4]);
}

#[test]
fn a_document_may_be_thousands_of_files() {
    let mut paths = json!({});
    let sandbox = Sandbox::new();
    for number in 0..1000 {
        paths[format!("/{number:04}")] = json!({"$ref": format!("paths/{number}.json")});
        let item = taking(&json!({"$ref": format!("../types/{number}/input.yaml")}));
        sandbox.write(&format!("paths/{number}.json"), item.to_string());
        let schema = format!("properties: {{text: {{type: string, maxLength: {number}}}}}");
        sandbox.write(&format!("types/{number}/input.yaml"), schema);
    }
    let document = json!({"openapi": "3.1.0", "paths": paths});
    sandbox.write("openapi.yaml", document.to_string());
    import(&sandbox, &[]);
    let bound = |tool: &Value| tool["inputSchema"]["properties"]["text"]["maxLength"].as_u64();
    let bounds = Vec::from_iter(tools(&sandbox).iter().filter_map(bound));
    assert_eq!(bounds, Vec::from_iter(0..1000));
}

#[test]
fn a_schema_is_the_same_by_every_reference_to_it() {
    let sandbox = Sandbox::new();
    let pet = json!({
        "oneOf": [{"$ref": "cat.yaml"}, {"$ref": "dog.yaml"}],
        "discriminator": {"propertyName": "kind", "mapping": {"feline": "Cat"}},
    });
    let schema = json!({"properties": {"pet": {"$ref": "#/components/schemas/Pet"}}});
    let components = json!({"schemas": {"$ref": "index.json"}});
    let document =
        json!({"openapi": "3.0.0", "paths": {"/a": taking(&schema)}, "components": components});
    sandbox.write("openapi.yaml", document.to_string());
    let index = json!({"Pet": pet, "Cat": {"$ref": "cat.yaml"}, "Hound": {"$ref": "dog.yaml"}});
    sandbox.write("index.json", index.to_string());
    sandbox.write("cat.yaml", "properties: {$ref: fields.yaml}");
    sandbox.write("fields.yaml", "lives: {type: integer}");
    sandbox.write("dog.yaml", "properties: {barks: {type: boolean}}");
    import(&sandbox, &[]);
    let takes = jsonschema::validator_for(&tools(&sandbox)[0]["inputSchema"]).unwrap();
    assert!(takes.is_valid(&json!({"pet": {"kind": "feline", "lives": 9}})));
    assert!(takes.is_valid(&json!({"pet": {"kind": "Hound", "barks": true}})));
    assert!(!takes.is_valid(&json!({"pet": {"kind": "Hound", "lives": 9}})));
}

#[test]
fn json_may_have_comments_and_last_commas() {
    let sandbox = Sandbox::new();
    let paths = r#"{"/a": {"get": {"operationId": "a"},}, /* "/b": {"get": {}} */}"#;
    let text =
        format!("// Ours.\r\n{{\r\n\t\"openapi\": \"3.0.0\", // So.\r\n\t\"paths\": {paths}}}");
    sandbox.write("openapi.yaml", text);
    import(&sandbox, &[]);
    assert_eq!(names(&sandbox), ["a"]);
}

#[test]
fn references_stay_in_the_folder_unless_a_flag_allows_more() {
    let sandbox = Sandbox::new();
    let schema = json!({"properties": {
        "near": {"$ref": "../parts/types.yaml#/Near"},
        "far": {"$ref": "../../far.yaml"},
        "remote": {"$ref": "http://127.0.0.1:1/remote.yaml"},
    }});
    sandbox.write(
        "api/openapi.yaml",
        "{openapi: 3.0.0, paths: {/a: {$ref: paths/a.json}}}",
    );
    sandbox.write("api/paths/a.json", taking(&schema).to_string());
    sandbox.write(
        "api/parts/types.yaml",
        "{Near: {$ref: '#/Word'}, Word: {type: string, maxLength: 7}}",
    );
    sandbox.write("far.yaml", "{type: string, description: From outside.}");
    let command = ["import", "openapi", "api/openapi.yaml"];
    let ran = sandbox.run(&command).exits(0);
    assert_has(&ran.stdout, "maxLength: 7");
    assert!(!ran.stdout.contains("From outside."));
    assert_has(&ran.stderr, "`--ref-root DIR` allows that");
    assert_has(&ran.stderr, "`--fetch-refs` allows that");
    let ran = sandbox.run(&[&command[..], &["--ref-root", "."]].concat());
    assert_has(&ran.exits(0).stdout, "From outside.");
}

#[test]
fn bombs_and_other_files_are_refused() {
    let sandbox = Sandbox::new();
    let level = |n: usize| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9));
    let aliases = format!(
        "openapi: 3.0.0\na0: &a0 x\n{}",
        (0..12).map(level).collect::<String>()
    );
    for (text, cause) in [
        (aliases.as_str(), "aliases make this file too large"),
        (
            "<!DOCTYPE html>\n<title>Swagger UI</title>",
            "is a web page",
        ),
        (
            "{\"openapi\": \"3.0.0\",\n \"paths\": {",
            "is not valid JSON",
        ),
        (
            "openapi: 3.0.0\npaths:\n\t/a: {}\n",
            "cannot be indented with tabs",
        ),
        ("```yaml\nopenapi: 3.0.0\n```\n", "a Markdown fence"),
        (
            "```json\n{\"openapi\": \"3.0.0\"}\n```\n",
            "a Markdown fence",
        ),
        ("name: a", "is not an OpenAPI document"),
        ("openapi: 4.0.0", "has the version `4.0.0`"),
        ("openapi: 3.0.0", "there is no tool"),
    ] {
        sandbox.write("openapi.yaml", text);
        sandbox
            .run(&["import", "openapi", "openapi.yaml"])
            .fails_with(cause);
    }
}
