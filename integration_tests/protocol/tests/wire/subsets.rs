//! Input schemas for strict hosts: what is published, and what a host that obeys it then sends.

use mcp_gen_runtime::{Arguments, Content, Discovery, DynamicTool, Schemas};
use serde_json::{Value, json};

use crate::support::*;

/// A server with a tool `mirror`, which has this schema and gives back what it received.
struct Mirror {
    client: Pipe,
    published: Value,
}

impl Mirror {
    async fn new(schemas: Schemas, schema: Value) -> Self {
        let (server, _) =
            server_with(|builder| builder.schemas(schemas).arguments(Arguments::Strict));
        let method = async |_, input: Value| Ok(vec![Content::text(input.to_string())]);
        server
            .add_tool(DynamicTool::new("mirror", "Mirror.", schema), method)
            .unwrap();
        let mut client = Pipe::open(&server, NEW).await;
        let list = client.request("tools/list", json!({})).await;
        let published = column(&list["result"]["tools"], "inputSchema")
            .pop()
            .unwrap();
        Self { client, published }
    }

    /// Sends only what the published schema allows, as a strict host does.
    async fn send(&mut self, arguments: Value) -> Value {
        jsonschema::validate(&self.published, &arguments).unwrap();
        self.client.call("mirror", arguments).await
    }

    async fn receives(&mut self, sent: Value, meant: Value) {
        assert_eq!(
            text(&self.send(sent).await).parse::<Value>().unwrap(),
            meant
        );
    }

    async fn refuses(&mut self, sent: Value, rule: &str) {
        assert_eq!(
            self.send(sent).await["error"]["data"]["violations"][0]["rule"],
            rule
        );
    }
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

#[tokio::test]
async fn null_leaves_a_field_out_and_a_marker_gives_null() {
    let fields = json!({
        "title": {"type": "string"},
        "owner": {"type": ["string", "null"]},
        "parent": {"type": ["integer", "null"]},
        "lines": {"type": "array", "items": object(json!({"size": {"enum": ["s", "m"]}}), &[])},
    });
    let mut mirror = Mirror::new(Schemas::Strict, object(fields, &["parent"])).await;
    let sent = json!({"title": null, "owner": null, "parent": null, "lines": [{"size": null}, {"size": "m"}]});
    mirror
        .receives(sent, json!({"parent": null, "lines": [{}, {"size": "m"}]}))
        .await;
    let sent = json!({"title": "", "owner": {"set_null": true}, "parent": 1, "lines": null});
    mirror
        .receives(sent, json!({"title": "", "owner": null, "parent": 1}))
        .await;
}

#[tokio::test]
async fn what_a_subset_cannot_say_is_described_and_enforced() {
    let code =
        json!({"type": "string", "pattern": "^(?!x)", "format": "uri", "description": "A link"});
    let tags = json!({"type": "array", "items": {"type": "integer"}, "uniqueItems": true, "maxItems": 3, "default": []});
    for schemas in [Schemas::Strict, Schemas::Gemini] {
        let mut mirror = Mirror::new(
            schemas,
            object(json!({"code": code, "tags": tags}), &["code", "tags"]),
        )
        .await;
        assert_eq!(
            mirror.published["properties"],
            json!({
                "code": {"type": "string", "description": "A link. In the format uri. Matches `^(?!x)`."},
                "tags": {"type": "array", "items": {"type": "integer"}, "maxItems": 3, "description": "Default: []. No item twice."},
            })
        );
        mirror
            .refuses(json!({"code": "x:y", "tags": []}), "pattern")
            .await;
        mirror
            .refuses(json!({"code": "a:b", "tags": [1, 1]}), "uniqueItems")
            .await;
    }
}

#[tokio::test]
async fn maps_and_values_of_any_type_have_a_spelling() {
    let fields = json!({
        "counts": {"type": "object", "additionalProperties": {"type": "integer", "minimum": 0}, "maxProperties": 2},
        "free": {"type": "object"},
        "any": {},
    });
    let mut schema = object(fields, &["counts", "free", "any"]);
    schema["additionalProperties"] = json!({"type": "boolean"});
    let pair = |key: &str, value: Value| json!({"key": key, "value": value});
    for schemas in [Schemas::Strict, Schemas::Gemini] {
        let mut mirror = Mirror::new(schemas, schema.clone()).await;
        let mut sent = json!({
            "counts": [pair("a", 1.into())],
            "free": r#"{"deep": [null, 18446744073709551615]}"#,
            "any": "[1]",
            "other_properties": [pair("extra", true.into())],
        });
        let meant = json!({"counts": {"a": 1}, "free": {"deep": [null, u64::MAX]}, "any": [1], "extra": true});
        mirror.receives(sent.clone(), meant.clone()).await;
        let as_designed = mirror.client.call("mirror", meant.clone()).await;
        assert_eq!(text(&as_designed).parse::<Value>().unwrap(), meant);

        sent["counts"] = ["a", "b", "c"].map(|key| pair(key, 1.into())).into();
        mirror.refuses(sent.clone(), "maxProperties").await;
        (sent["counts"], sent["free"]) = (json!([]), json!("not JSON"));
        mirror.refuses(sent, "type").await;
    }
}

#[tokio::test]
async fn a_union_is_restored_by_the_choice_that_was_sent() {
    let variant = |kind, is_required| {
        let required = ["kind", "note"];
        object(
            json!({"kind": {"const": kind}, "note": {"type": ["string", "null"]}}),
            &required[..1 + usize::from(is_required)],
        )
    };
    let union = json!({"oneOf": [variant("a", true), variant("b", false), {"type": "string"}]});
    let mut mirror = Mirror::new(
        Schemas::Strict,
        object(json!({"all": {"type": "array", "items": union}}), &["all"]),
    )
    .await;
    let sent = json!({"all": [{"kind": "a", "note": null}, {"kind": "b", "note": null}, "{}"]});
    mirror
        .receives(
            sent,
            json!({"all": [{"kind": "a", "note": null}, {"kind": "b"}, "{}"]}),
        )
        .await;
}

#[tokio::test]
async fn a_union_at_the_root_offers_the_fields_of_every_choice() {
    let by = |name: &str| json!({"properties": {name: {"type": "string"}}, "required": [name]});
    let mut mirror = Mirror::new(
        Schemas::Strict,
        json!({"type": "object", "oneOf": [by("id"), by("slug")]}),
    )
    .await;
    assert!(
        mirror
            .published
            .get("oneOf")
            .or(mirror.published.get("anyOf"))
            .is_none()
    );
    mirror
        .receives(json!({"id": null, "slug": "a"}), json!({"slug": "a"}))
        .await;
    mirror
        .refuses(json!({"id": "1", "slug": "a"}), "oneOf")
        .await;
}

#[tokio::test]
async fn recursion_is_a_reference_for_openai_and_json_text_for_gemini() {
    let tree = json!({"$ref": "#/$defs/Tree"});
    let mut schema = object(json!({"tree": tree}), &["tree"]);
    schema["$defs"] = json!({"Tree": object(json!({"left": tree, "size": {"type": "integer", "enum": [1, 2]}}), &[])});
    let meant = json!({"tree": {"left": {"size": 2}}});

    let mut strict = Mirror::new(Schemas::Strict, schema.clone()).await;
    strict
        .receives(
            json!({"tree": {"size": null, "left": {"left": null, "size": 2}}}),
            meant.clone(),
        )
        .await;

    let mut gemini = Mirror::new(Schemas::Gemini, schema).await;
    let fields = &gemini.published["properties"]["tree"]["properties"];
    assert_eq!(
        fields["size"],
        json!({"type": "integer", "description": "One of [1,2]."})
    );
    assert_eq!(
        (&fields["left"]["type"], gemini.published.get("$defs")),
        (&json!("string"), None)
    );
    gemini
        .receives(json!({"tree": {"left": r#"{"size": 2}"#}}), meant)
        .await;
    gemini.refuses(json!({"tree": {"size": 3}}), "enum").await;
}

#[tokio::test]
async fn what_is_past_openais_sizes_is_still_accepted_and_enforced() {
    let nest = |inner| object(json!({"in": inner}), &["in"]);
    let deep = (0..20).fold(json!({"type": "integer"}), |inner, _| nest(inner));
    let wrap = |value, levels| (0..levels).fold(value, |inner, _| json!({"in": inner}));
    let mut mirror = Mirror::new(Schemas::Strict, deep).await;
    mirror
        .receives(
            wrap(wrap(json!(1), 11).to_string().into(), 9),
            wrap(json!(1), 20),
        )
        .await;

    let many = Vec::from_iter((0..1200).map(|at| format!("v{at}")));
    let mut mirror = Mirror::new(Schemas::Strict, nest(json!({"enum": many}))).await;
    mirror
        .receives(json!({"in": "v1199"}), json!({"in": "v1199"}))
        .await;
    mirror.refuses(json!({"in": "v1200"}), "enum").await;
}

#[tokio::test]
async fn a_strict_host_can_search_and_call_with_no_headers() {
    let options = |builder: mcp_gen_runtime::Builder| {
        builder
            .schemas(Schemas::Strict)
            .arguments(Arguments::Strict)
    };
    let (server, _) = server_with(|builder| {
        options(builder)
            .discovery(Discovery::Search)
            .pin_tools(["locate"])
    });
    let mut client = Web::raw(&server, NEW).await;
    let list = client.request("tools/list", json!({})).await.json().await;
    let schemas = column(&list["result"]["tools"], "inputSchema");
    for (at, name, arguments, part) in [
        (
            0,
            "search_tools",
            json!({"query": "sleep", "limit": null}),
            "nap",
        ),
        (
            1,
            "call_tool",
            tool("big", r#"{"bytes": 2, "padding": null}"#.into()),
            "xx",
        ),
        (
            2,
            "call_read_only_tool",
            tool("whoami", Value::Null),
            "tester",
        ),
        (
            3,
            "locate",
            json!({"region": "north", "near": null}),
            "north",
        ),
    ] {
        jsonschema::validate(&schemas[at], &arguments).unwrap();
        let reply = client
            .request("tools/call", tool(name, arguments))
            .await
            .json()
            .await;
        assert!(text(&reply).contains(part), "{reply}");
    }
}
