//! `call`, `when` and `rust:` over code that knows nothing of MCP.

use std::sync::Arc;

use mcp_gen_generated_tests::existing::{Event, Services, server};
use mcp_gen_generated_tests::library::{BookId, Catalogue, Greeter};
use mcp_gen_runtime::RpcError;
use serde_json::{Value, json};

use crate::peer::Peer;

struct English;

impl Greeter for English {
    fn greet(&self, name: &str) -> String {
        format!("Hello, {name}.")
    }
}

async fn start() -> (Peer, Services) {
    let services = Services {
        catalogue: Arc::new(Catalogue(vec!["Emma", "Ulysses", "Walden"])),
        greeter: Arc::new(English),
        counter: Arc::default(),
        events: Arc::default(),
        journal: Arc::default(),
    };
    (Peer::new(server(services.clone())).await, services)
}

fn book(title: &str) -> Value {
    json!({"title": title, "pages": 100, "reviews": [{"at": "1970-01-01T00:00:00Z"}]})
}

#[tokio::test]
async fn calls_reach_every_kind_of_method() {
    let (peer, services) = start().await;
    assert_eq!(
        peer.output("add", json!({"a": 2, "b": 3})).await,
        json!({"result": 5})
    );
    assert_eq!(
        peer.output("find", json!({"title": "Emma"})).await,
        book("Emma")
    );
    assert_eq!(
        peer.output("first", json!({"count": 1})).await,
        json!({"books": [book("Emma"), book("Ulysses")]})
    );
    assert_eq!(
        peer.output("titles", json!({})).await,
        json!({"items": ["Emma", "Ulysses", "Walden"]})
    );
    assert_eq!(
        peer.text("greet", json!({"name": "Ada"})).await,
        "Hello, Ada."
    );

    *services.counter.lock().unwrap() = 41;
    assert_eq!(peer.output("bump", json!({})).await, json!({"result": 42}));
    assert_eq!(
        peer.output("note", json!({"line": "ab"})).await,
        json!({"result": 3})
    );
    assert_eq!(*services.journal.lock().await, ["ab"]);
}

#[tokio::test]
async fn when_finds_an_error_however_it_is_wrapped() {
    let (peer, _) = start().await;
    for through in ["plain", "source", "anyhow", "boxed"] {
        let fail =
            |cause: &str, days: u32| json!({"cause": cause, "days": days, "through": through});
        assert_eq!(
            peer.failure("fail", fail("overdue", 31)).await,
            "31 days is too late."
        );
        for cause in ["overdue", "busy", "timeout"] {
            assert_eq!(
                peer.failure("fail", fail(cause, 30)).await,
                "Try again.",
                "{cause} {through}"
            );
        }
        let internal = peer.call("fail", fail("other", 0)).await.unwrap_err();
        assert_eq!(internal.code, RpcError::INTERNAL_ERROR);
        assert!(!format!("{internal:?}").contains("hunter2"));
    }
    assert_eq!(
        peer.failure("find", json!({"title": "Dune"})).await,
        "Nothing is called Dune."
    );
}

#[tokio::test]
async fn a_derived_schema_suits_hosts() {
    let (peer, _) = start().await;
    let expected = json!({
        "type": "object",
        "description": "Only ever written.",
        "properties": {
            "title": {"type": "string"},
            "pages": {"type": "integer", "minimum": 0, "maximum": u32::MAX},
            "genre": {"type": "string", "enum": ["prose", "verse"], "description": "Not an object in JSON."},
            "reviews": {"type": "array", "items": {
                "type": "object",
                "properties": {"at": {"type": "string", "format": "date-time"}, "text": {"type": "string"}},
                "required": ["at"],
            }},
        },
        "required": ["title", "pages", "reviews"],
    });
    assert_eq!(peer.tool("find")["outputSchema"], expected);
    assert_eq!(
        peer.tool("first")["outputSchema"]["properties"]["books"]["items"],
        expected
    );
    assert!(!peer.catalog.to_string().contains("x-rust-type"));
}

#[tokio::test]
async fn derived_constraints_are_enforced_and_repairs_apply() {
    let (peer, _) = start().await;
    let wrong = json!({"title": "too long", "pages": 0, "finished": "soon", "genre": "verse"});
    let expected = [
        "/finished format",
        "/pages minimum",
        "/title maxLength",
        "/title pattern",
    ];
    assert_eq!(peer.violations("submit", wrong).await, expected);
    for pages in [json!("12"), json!(12.0)] {
        let draft = json!({"title": "Emma", "pages": pages, "finished": null, "genre": "verse"});
        // The output is no object, which only the built server knows.
        assert_eq!(
            peer.output("submit", draft).await,
            json!({"result": "verse"})
        );
    }
}

#[tokio::test]
async fn a_recursive_derived_schema_has_its_definitions_at_the_root() {
    let (peer, _) = start().await;
    let children = json!([{"heading": "One", "children": [{"children": [{"children": []}]}]}]);
    let input = json!({"root": {"children": children}});
    assert!(jsonschema::is_valid(
        &peer.tool("outline")["inputSchema"],
        &input
    ));
    assert_eq!(
        peer.output("outline", input).await,
        json!({"result": children})
    );
    let wrong = json!({"root": {"children": [{"children": [{}]}]}});
    assert_eq!(
        peer.violations("outline", wrong).await,
        ["/root/children/0/children/0/children required"]
    );
}

#[tokio::test]
async fn a_described_type_is_checked_both_ways() {
    let (peer, services) = start().await;
    let lent = json!({"is": "lent", "book": 7, "due": "2026-01-31T09:30:00Z"});
    assert_eq!(
        peer.output("event", json!({"event": lent})).await,
        json!({"result": lent})
    );
    let wrong = json!({"event": {"is": "lent", "book": 0, "due": "2026-01-31"}});
    assert_eq!(
        peer.violations("event", wrong).await,
        ["/event/book minimum", "/event/due format"]
    );
    assert_eq!(
        *services.events.lock().unwrap(),
        [serde_json::from_value::<Event>(lent).unwrap()]
    );

    assert_eq!(
        peer.output("pay", json!({"total": 10})).await,
        json!({"total": 10})
    );
    assert_eq!(
        peer.call("pay", json!({"total": 11}))
            .await
            .unwrap_err()
            .code,
        RpcError::INTERNAL_ERROR
    );
}

#[test]
fn a_type_has_the_traits_that_its_existing_parts_have() {
    let lost = |id| Event::Lost {
        book: BookId(id),
        finder: Some("Ada".into()),
    };
    assert_eq!(lost(1).clone(), lost(1));
    assert_ne!(lost(1), lost(2));
    assert_ne!(lost(1), Event::Closed);
    assert_eq!(
        format!("{:?}", lost(1)),
        r#"Lost { book: BookId(1), finder: "<hidden>" }"#
    );
}
