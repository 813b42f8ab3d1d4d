//! Reading, listing and completing resources.

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn contents_carry_their_type_and_cache_hint() {
    let mut client = Pipe::open(&server().0, NEW).await;
    let cases = [
        (
            json!({"uri": "note://readme", "mimeType": "text/markdown", "text": "# Read me"}),
            300_000,
            "public",
        ),
        (
            json!({"uri": "note://picture", "mimeType": "image/png", "blob": "AJ//"}),
            0,
            "private",
        ),
        (
            json!({"uri": "item://items/3", "mimeType": "application/json", "text": r#"{"id":3}"#}),
            60_000,
            "public",
        ),
        // Public in the design, but only some callers may read it.
        (
            json!({"uri": "vault://right", "mimeType": "text/plain", "text": "gold"}),
            60_000,
            "private",
        ),
    ];
    for (contents, ttl, scope) in cases {
        let result = client.read(contents["uri"].as_str().unwrap()).await["result"].take();
        assert_eq!(
            (&result["contents"], &result["ttlMs"], &result["cacheScope"]),
            (&json!([contents]), &json!(ttl), &json!(scope))
        );
    }
}

#[tokio::test]
async fn variables_are_unescaped_and_converted_by_type() {
    let mut client = Pipe::open(
        &server_with(|builder| builder.arguments(mcp_gen_runtime::Arguments::Strict)).0,
        OLD,
    )
    .await;
    for (uri, expected) in [
        ("search://hello%20world", "hello world"),
        ("search://a+b", "a+b"),
        ("search://12345", "12345"),
        ("menu://caf%C3%A9/red", "red"),
        ("menu://café/green", "green"),
        ("data://query", r#"{"limit":50}"#),
        (
            "data://query?open=false&limit=7&ratio=0.5&id=1&id=-2",
            r#"{"limit":7,"open":false,"ratio":0.5,"id":[1,-2]}"#,
        ),
        (
            "data://query?id=3&any=true",
            r#"{"limit":50,"id":[3],"any":true}"#,
        ),
        (
            "data://query?any=1&any=1.5&any=x",
            r#"{"limit":50,"any":[1,1.5,"x"]}"#,
        ),
    ] {
        let reply = client.read(uri).await;
        assert_eq!(
            (text(&reply), &reply["result"]["contents"][0]["uri"]),
            (expected, &json!(uri))
        );
    }
    for (uri, path, rule) in [
        ("item://items/abc", "/id", "type"),
        ("item://items/-1", "/id", "minimum"),
        ("menu://café/blue", "/color", "enum"),
        ("data://query?limit=501", "/limit", "maximum"),
        ("data://query?limit=1&limit=2", "/limit", "type"),
        ("data://query?id=1&id=x", "/id/1", "type"),
        ("data://query?other=1", "/other", "additionalProperties"),
        ("search://%FF", "/query", "type"),
    ] {
        let reply = client.read(uri).await;
        let violation = &reply["error"]["data"]["violations"][0];
        assert_eq!(
            (code(&reply), &violation["path"], &violation["rule"]),
            (-32602, &json!(path), &json!(rule)),
            "{uri}"
        );
    }
}

pub(crate) async fn pages(client: &mut Pipe, method: &str, list: &str, key: &str) -> Value {
    let (mut pages, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut result = client.request(method, json!({"cursor": cursor})).await["result"].take();
        pages.push(column(&result[list], key));
        cursor = result["nextCursor"].take();
        if cursor.is_null() {
            return json!(pages);
        }
    }
}

#[tokio::test]
async fn lists_are_one_page_but_for_enumerated_instances() {
    let mut client = Pipe::open(&server().0, OLD).await;
    assert_eq!(
        pages(&mut client, "resources/list", "resources", "name").await,
        json!([
            ["note", "picture", "query", "item-1", "item-2"],
            ["item-3", "item-4"],
            ["item-5"]
        ])
    );
    assert_eq!(
        pages(
            &mut client,
            "resources/templates/list",
            "resourceTemplates",
            "name"
        )
        .await,
        json!([["search", "menu", "query", "item", "vault"]])
    );
}

#[tokio::test]
async fn a_page_size_pages_every_list_and_a_foreign_cursor_is_refused() {
    let mut client = Pipe::open(&server_with(|builder| builder.page_size(2)).0, NEW).await;
    assert_eq!(
        pages(&mut client, "resources/list", "resources", "name").await,
        json!([
            ["note", "picture"],
            ["query", "item-1", "item-2"],
            ["item-3", "item-4"],
            ["item-5"]
        ])
    );
    assert_eq!(
        pages(&mut client, "prompts/list", "prompts", "name").await,
        json!([["greet", "advise"]])
    );
    let cursor = client.request("tools/list", json!({})).await["result"]["nextCursor"].take();
    assert_eq!(
        client
            .request("tools/list", json!({"cursor": cursor}))
            .await["result"]["tools"][0]["name"],
        "big"
    );
    for cursor in [cursor, json!("nonsense"), json!(2)] {
        assert_eq!(
            code(
                &client
                    .request("resources/list", json!({"cursor": cursor}))
                    .await
            ),
            -32602
        );
    }
}

#[tokio::test]
async fn variables_complete_from_their_enum_or_their_method() {
    let mut client = Pipe::open(&server().0, NEW).await;
    let mut complete = async |uri: &str, name: &str, value: &str| {
        let params = json!({"ref": {"type": "ref/resource", "uri": uri}, "argument": {"name": name, "value": value}});
        client.request("completion/complete", params).await
    };
    let colors = complete("menu://café/{color}", "color", "GR").await;
    assert_eq!(
        colors["result"]["completion"],
        json!({"values": ["green", "grey"], "total": 2, "hasMore": false})
    );
    let ids = complete("item://items/{id}", "id", "").await["result"]["completion"].take();
    assert_eq!(
        (
            ids["values"].as_array().unwrap().len(),
            &ids["total"],
            &ids["hasMore"]
        ),
        (100, &json!(150), &json!(true))
    );
    assert_eq!(
        complete("search://{query}", "query", "").await["result"]["completion"]["values"],
        json!([])
    );
    assert_eq!(
        code(&complete("search://{query}", "nope", "").await),
        -32602
    );
    assert_eq!(code(&complete("nope://{id}", "id", "").await), -32602);
}
