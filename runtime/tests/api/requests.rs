//! What arrives at the API for given arguments.

use mcp_gen_runtime::__private::{Field, Shape};
use serde_json::{Value, json};

use crate::bridge::{Bridge, assert_has, call, message, send};
use crate::recorder::{Recorder, ok};

fn color(place: &str, style: &str, explode: bool) -> Value {
    json!([{"field": "color", "in": place, "style": style, "explode": explode}])
}

/// The table of OpenAPI 3.1.1, "Style Examples".
#[tokio::test]
async fn every_style_is_spelled_as_openapi_shows_it() {
    let api = Recorder::start(ok).await;
    let values = [r#""blue""#, r#"["blue","black"]"#, r#"{"R":100,"G":200}"#];
    #[rustfmt::skip]
    let table = [
        ("path", "matrix", false, [";color=blue", ";color=blue,black", ";color=R,100,G,200"]),
        ("path", "matrix", true, [";color=blue", ";color=blue;color=black", ";R=100;G=200"]),
        ("path", "label", false, [".blue", ".blue,black", ".R,100,G,200"]),
        ("path", "label", true, [".blue", ".blue.black", ".R=100.G=200"]),
        ("path", "simple", false, ["blue", "blue,black", "R,100,G,200"]),
        ("path", "simple", true, ["blue", "blue,black", "R=100,G=200"]),
        ("header", "simple", false, ["blue", "blue,black", "R,100,G,200"]),
        ("header", "simple", true, ["blue", "blue,black", "R=100,G=200"]),
        ("query", "form", false, ["?color=blue", "?color=blue,black", "?color=R,100,G,200"]),
        ("query", "form", true, ["?color=blue", "?color=blue&color=black", "?R=100&G=200"]),
        ("query", "spaceDelimited", false, ["?color=blue", "?color=blue%20black", "?color=R%20100%20G%20200"]),
        ("query", "pipeDelimited", false, ["?color=blue", "?color=blue%7Cblack", "?color=R%7C100%7CG%7C200"]),
        ("query", "deepObject", true, ["?color=blue", "?color%5B0%5D=blue&color%5B1%5D=black", "?color%5BR%5D=100&color%5BG%5D=200"]),
        ("query", "json", false, ["?color=%22blue%22", "?color=%5B%22blue%22%2C%22black%22%5D", "?color=%7B%22R%22%3A100%2C%22G%22%3A200%7D"]),
        ("cookie", "form", false, ["color=blue", "color=blue,black", "color=R,100,G,200"]),
        ("cookie", "form", true, ["color=blue", "color=blue; color=black", "R=100; G=200"]),
    ];
    for (place, style, explode, expected) in table {
        let route = if place == "path" {
            "GET /{color}"
        } else {
            "GET /"
        };
        let server = Bridge::new(&api, route)
            .with("fields", color(place, style, explode))
            .build();
        for (value, expected) in values.iter().zip(expected) {
            call(&server, format!(r#"{{"color":{value}}}"#))
                .await
                .result();
            let request = api.last();
            let found = match place {
                "header" => request.header("color"),
                "cookie" => request.header("cookie"),
                _ => request.line.strip_prefix("GET /"),
            };
            assert_eq!(found, Some(expected), "{place} {style} {explode}");
        }
    }
}

#[tokio::test]
async fn a_value_stays_a_value() {
    let api = Recorder::start(ok).await;
    let fields = json!([
        {"field": "id", "in": "path"}, {"field": "file", "in": "path"}, {"field": "q", "in": "query"},
        {"field": "c", "in": "cookie"}, {"field": "absent", "in": "query"}, {"field": "none", "in": "query"},
    ]);
    let bridge = Bridge::new(&api, "GET /é/{id}.json/{+file}").with("fields", fields);
    let text = "a/b?c=d&e#f %2e;@é+";
    let bridge = bridge.api("url", format!("{}/v1/", api.url));
    (bridge
        .call(json!({"id": text, "file": text, "q": text, "c": text, "none": null}))
        .await)
        .result();
    let encoded = "a%2Fb%3Fc%3Dd%26e%23f%20%252e%3B%40%C3%A9%2B";
    let file = encoded.replace("%2F", "/");
    assert_eq!(
        api.lines(),
        [format!(
            "GET /v1/%C3%A9/{encoded}.json/{file}?q={encoded}&none=null"
        )]
    );
    assert_eq!(api.last().header("cookie").unwrap(), format!("c={encoded}"));
}

#[tokio::test]
async fn what_encoding_cannot_make_safe_is_refused_before_anything_is_sent() {
    let api = Recorder::start(ok).await;
    let simple = |place| color(place, "simple", false);
    let beside_tenant =
        json!([{"field": "color", "in": "query"}, {"field": "tenant", "in": "query"}]);
    for (route, fields, value, reason) in [
        ("GET /a/{color}", simple("path"), json!(""), "empty"),
        ("GET /a/{color}", simple("path"), json!([]), "empty"),
        ("GET /a/{color}", simple("path"), json!("."), ". or .."),
        ("GET /a/{color}/b", simple("path"), json!(".."), ". or .."),
        ("GET /a/.{color}", simple("path"), json!("."), ". or .."),
        (
            "GET /a/{color}",
            color("path", "label", true),
            json!(["."]),
            ". or ..",
        ),
        (
            "GET /a/{+color}",
            simple("path"),
            json!("b/../../c"),
            ". or ..",
        ),
        (
            "GET /",
            simple("header"),
            json!("a\r\nX-Admin: 1"),
            "line break",
        ),
        ("GET /", simple("header"), json!(["a,b"]), "comma"),
        (
            "GET /",
            color("query", "pipeDelimited", false),
            json!(["a|b"]),
            "separates",
        ),
        (
            "GET /",
            color("query", "deepObject", true),
            json!({"a][b": 1}),
            "bracket",
        ),
        (
            "GET /",
            color("query", "form", true),
            json!(vec![0; 10_001]),
            "more than 10,000",
        ),
        (
            "GET /",
            color("query", "deepObject", true),
            json!({"k".repeat(600): [1]}),
            "too long",
        ),
        (
            "GET /",
            beside_tenant.clone(),
            json!({"tenant": "other"}),
            "another parameter",
        ),
        (
            "GET /",
            beside_tenant,
            json!("x".repeat(70_000)),
            "makes a URL of more than",
        ),
    ] {
        let called = Bridge::new(&api, route)
            .with("fields", fields)
            .call(json!({"color": value}));
        assert_has(called.await.error(-32602), reason);
    }
    assert!(api.all().is_empty());
}

#[tokio::test]
async fn a_json_body_keeps_digits_and_nulls_and_its_fixed_values() {
    static INPUT: Shape = Shape::open_object(&[
        Field::optional("absent", Shape::STRING),
        Field::optional("either", Shape::union(&[Shape::STRING, Shape::F64])),
        Field::defaulted("sent", Shape::U8, "1"),
        Field::defaulted("shown", Shape::U8, "2"),
        Field::optional(
            "inner",
            Shape::object(&[Field::defaulted("shown", Shape::U8, "3")]),
        ),
    ]);
    let api = Recorder::start(ok).await;
    let fields = json!([
        {"field": "absent", "in": "body"}, {"field": "either", "in": "body", "name": "e"},
        {"field": "sent", "in": "body"}, {"field": "shown", "in": "body", "omitDefault": true},
        {"field": "inner", "in": "body", "omitDefault": true}, {"field": "q", "in": "query"},
    ]);
    let bridge = Bridge::new(&api, "PATCH /")
        .input(&INPUT)
        .with("fields", fields);
    let bridge = bridge.with("body", "json").with("rest", "body");
    let bridge = bridge.with(
        "fixed",
        json!([{"in": "body", "name": "role", "value": "user"}]),
    );
    let rest = r#""n":[9007199254740993,123456789012345678901234567890,0.10,null]"#;
    let arguments = format!(r#"{{"either": 1.50, "inner":{{}},"role":"admin","q":1.10,{rest}}}"#);
    bridge.call(arguments).await.result();
    let request = api.last();
    assert_eq!(request.line, "PATCH /?q=1.10");
    assert_eq!(request.header("content-type"), Some("application/json"));
    assert_eq!(
        request.text(),
        format!(r#"{{"role":"user","e":1.50,"sent":1,"inner":{{}},{rest}}}"#)
    );
}

#[tokio::test]
async fn one_field_can_be_the_whole_body() {
    let api = Recorder::start(ok).await;
    for (kind, file, value, media_type, body) in [
        (
            "json",
            false,
            json!([1, "a"]),
            "application/json",
            &br#"[1,"a"]"#[..],
        ),
        (
            "application/merge-patch+json",
            false,
            json!("a"),
            "application/merge-patch+json",
            br#""a""#,
        ),
        (
            "text/csv",
            false,
            json!("a,\"é\"\n"),
            "text/csv",
            "a,\"é\"\n".as_bytes(),
        ),
        ("image/png", true, json!("AP8="), "image/png", b"\0\xff"),
        (
            "form",
            false,
            json!({"a b": ["&", 2]}),
            "application/x-www-form-urlencoded",
            b"a%20b=%26&a%20b=2",
        ),
    ] {
        let fields = json!([{"field": "v", "in": "body", "whole": true, "file": file}]);
        let server = Bridge::new(&api, "PUT /")
            .with("fields", fields)
            .with("body", kind)
            .build();
        call(&server, json!({"v": value})).await.result();
        assert_eq!(api.last().header("content-type"), Some(media_type));
        assert_eq!(api.last().body, body);

        call(&server, "{}").await.result();
        let headers =
            ["content-type", "content-length"].map(|it| api.last().header(it).map(String::from));
        assert_eq!(headers, [None, Some("0".into())]);
    }
}

#[tokio::test]
async fn multipart_has_a_part_for_each_file_item_and_object() {
    let api = Recorder::start(ok).await;
    let fields = json!([
        {"field": "photo", "in": "body", "file": true, "filenameField": "name"},
        {"field": "tags", "in": "body"}, {"field": "meta", "in": "body"},
        {"field": "link", "in": "body", "style": "deepObject"},
    ]);
    let bridge = Bridge::new(&api, "POST /")
        .with("fields", fields)
        .with("body", "multipart");
    let arguments = json!({"photo": "UE5H", "name": "a\"\r\n.PNG", "tags": ["x", 2], "meta": {"a": 1}, "link": {"to": ["a b%20"]}});
    bridge.call(arguments).await.result();
    let request = api.last();
    let media_type = request.header("content-type").unwrap();
    let boundary = media_type
        .strip_prefix("multipart/form-data; boundary=")
        .unwrap();
    let expected = "--B\n\
        Content-Disposition: form-data; name=\"photo\"; filename=\"a%22%0D%0A.PNG\"\n\
        Content-Type: image/png\n\nPNG\n--B\n\
        Content-Disposition: form-data; name=\"tags\"\n\nx\n--B\n\
        Content-Disposition: form-data; name=\"tags\"\n\n2\n--B\n\
        Content-Disposition: form-data; name=\"meta\"\n\
        Content-Type: application/json\n\n{\"a\":1}\n--B\n\
        Content-Disposition: form-data; name=\"link[to][0]\"\n\na b%20\n--B--\n";
    assert_eq!(
        request.text().replace(boundary, "B"),
        expected.replace('\n', "\r\n")
    );
}

#[tokio::test]
async fn a_valid_trace_goes_on_and_calls_share_a_connection() {
    let api = Recorder::start(ok).await;
    let server = Bridge::new(&api, "GET /").build();
    let parent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    for (given, expected) in [(parent, [Some(parent), Some("a=b")]), ("00-x", [None; 2])] {
        let meta = format!(r#","traceparent":"{given}","tracestate":"a=b""#);
        send(&server, &message("tools/call", r#""name":"t""#, &meta))
            .await
            .result();
        let request = api.last();
        assert_eq!(
            ["traceparent", "tracestate"].map(|name| request.header(name)),
            expected
        );
        assert_eq!(request.connection, 0);
    }
}

#[tokio::test]
async fn an_argument_cannot_name_the_host_or_the_length() {
    let api = Recorder::start(ok).await;
    let fields =
        json!([{"field": "Host", "in": "header"}, {"field": "Content-Length", "in": "header"}]);
    let bridge = Bridge::new(&api, "POST /")
        .with("fields", fields)
        .with("body", "json");
    bridge
        .call(json!({"Host": "other", "Content-Length": 0}))
        .await
        .result();
    assert_eq!(api.last().header("host"), api.url.strip_prefix("http://"));
    assert_eq!(api.last().text(), "{}");
}
