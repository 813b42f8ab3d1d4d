//! Requests whose meaning is easily lost.

use serde_json::{Value, json};

use super::{import, with_paths};
use crate::support::assert_has;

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
        ],
    );
}
