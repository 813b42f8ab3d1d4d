//! Round trips, defaults, repairs, and the Rust types themselves.

use mcp_gen_generated_tests::{awkward, bench, calculator, keywords};
use mcp_gen_runtime::Arguments;
use serde_json::{from_value, json, to_value};

use crate::peer::Peer;

#[tokio::test]
async fn scalars_make_the_round_trip_unchanged() {
    let scalars = json!({
        "id": "67e55044-10b1-426f-9247-bb680e5fe0c8",
        "day": "2024-02-29",
        "at": "2026-01-31T09:30:00.123456789Z",
        "price": "-1234567890123456.789012345670",
        "data": "AP+A",
        "chunks": ["", "/w=="],
        "blobs": {"none": null, "some": "AQ=="},
        "cleared": null,
        "large": u64::MAX,
        "least": i64::MIN,
        "anything": null,
    });
    let peer = Peer::new(keywords::server()).await;
    assert_eq!(peer.output("scalars", scalars.clone()).await, scalars);
    // Serde buffers a tagged variant and an open struct, which must lose nothing either.
    let buffered =
        json!({"shape": {"kind": "loose", "data": "AQ==", "large": u64::MAX, "more": u64::MAX}});
    assert_eq!(peer.output("unions", buffered.clone()).await, buffered);
}

#[tokio::test]
async fn what_the_rust_type_cannot_hold_is_refused() {
    let peer = Peer::new(keywords::server()).await;
    let scalars = json!({"at": "2016-12-31T23:59:60Z", "price": "9".repeat(30), "least": u64::MAX, "data": "A"});
    let expected = [
        "/at format",
        "/data contentEncoding",
        "/least maximum",
        "/price pattern",
    ];
    assert_eq!(peer.violations("scalars", scalars).await, expected);
}

#[tokio::test]
async fn defaults_are_filled_in_and_null_differs_from_absent() {
    let peer = Peer::new(keywords::server()).await;
    let filled = json!({"needed": null, "limit": 20, "tone": "plain", "nested": {"depth": 1}});
    assert_eq!(
        peer.output("presence", json!({"needed": null})).await,
        filled
    );
    let nulls =
        json!({"needed": "", "either": null, "limit": 0, "tone": null, "nested": {"depth": 2}});
    assert_eq!(peer.output("presence", nulls.clone()).await, nulls);
}

#[tokio::test]
async fn each_mode_repairs_what_it_should() {
    let quoted =
        json!({"needed": "12", "limit": "5", "optional": null, "nested": "{\"depth\": 3.0}"});
    let repaired = json!({"needed": "12", "limit": 5, "tone": "plain", "nested": {"depth": 3}});
    let mut surplus = quoted.clone();
    surplus["unknown"] = json!(1);

    let strict = Peer::new(keywords::server().arguments(Arguments::Strict)).await;
    assert_eq!(
        strict.violations("presence", quoted.clone()).await,
        ["/limit type", "/nested type", "/optional type"]
    );
    let coerce = Peer::new(keywords::server()).await;
    assert_eq!(coerce.output("presence", quoted).await, repaired);
    assert_eq!(
        coerce.violations("presence", surplus.clone()).await,
        ["/unknown additionalProperties"]
    );
    assert_eq!(
        coerce
            .violations("numbers", json!({"percent": "101"}))
            .await,
        ["/percent maximum"]
    );
    let lenient = Peer::new(keywords::server().arguments(Arguments::Lenient)).await;
    assert_eq!(lenient.output("presence", surplus).await, repaired);
}

#[test]
fn constraints_choose_the_variant_of_an_untagged_union() {
    use keywords::Choice;
    assert_eq!(
        from_value::<Choice>(json!("ab")).unwrap(),
        Choice::String("ab".into())
    );
    assert_eq!(
        from_value::<Choice>(json!("abc")).unwrap(),
        Choice::Long("abc".into())
    );
    assert_eq!(
        from_value::<Choice>(json!("AAE=")).unwrap(),
        Choice::Bytes(vec![0, 1])
    );
    assert!(from_value::<Choice>(json!(2)).is_err());
}

#[test]
fn enums_show_their_wire_values() {
    use keywords::{NumbersLevel, PresenceTone};
    assert_eq!(
        format!("{} {:>5}", NumbersLevel::Minus1, PresenceTone::Warm),
        "-1  warm"
    );
    assert_eq!(NumbersLevel::try_from(3), Ok(NumbersLevel::N3));
    assert!(NumbersLevel::try_from(2).is_err());
}

#[tokio::test]
async fn a_sensitive_value_is_neither_debugged_nor_echoed() {
    let login = keywords::Login {
        user: "ada".into(),
        password: "hunter2".into(),
        codes: Some(vec![1234]),
    };
    assert_eq!(
        format!("{login:?}"),
        r#"Login { user: "ada", password: "<hidden>", codes: "<hidden>" }"#
    );
    let error = Peer::new(keywords::server())
        .await
        .call("login", to_value(login).unwrap())
        .await
        .unwrap_err();
    assert!(
        error.message.contains("password") && !format!("{error:?}").contains("hunter2"),
        "{error:?}"
    );
}

#[test]
fn awkward_wire_names_are_kept() {
    for option in [">=", "<=", "", "a b", "A B", "1", "no", "null"] {
        let input = json!({
            "result": {
                "type": "a", "self": "b", "Self": "c", "gen": true, "url": "d", "_url": "e",
                "reactions-+1": 1, "reactions--1": 2, "2fa": false, "größe": 1.5,
            },
            "option": option,
            "string": {"at": "2026-01-01T00:00:00Z"},
            "expression": {"op": "sum", "terms": [{"op": "negate", "of": {"op": "literal", "value": 0.5}}]},
            "ctx": "f",
        });
        let typed: awkward::MatchInput = from_value(input.clone()).unwrap();
        assert_eq!(typed.option.as_str(), option);
        assert_eq!(to_value(typed).unwrap(), input);
    }
}

#[tokio::test]
async fn the_sample_designs_serve_with_no_hand_written_code() {
    let peer = Peer::new(calculator::server()).await;
    assert_eq!(
        peer.output("add", json!({"a": i32::MAX, "b": 1})).await,
        json!({"result": 2_147_483_648_u32})
    );
    assert_eq!(
        peer.failure("divide", json!({"dividend": 1, "divisor": 0}))
            .await,
        "Cannot divide by zero."
    );
    assert_eq!(
        peer.text("greet", json!({"name": "Ada"})).await,
        "Hello, Ada."
    );
    assert_eq!(
        peer.violations("greet", json!({"name": "ada", "tone": "cold"}))
            .await,
        ["/name pattern", "/tone enum"]
    );

    let rows = Peer::new(bench::server())
        .await
        .output("search", json!({"query": "q", "limit": 2}))
        .await;
    assert_eq!(rows["rows"][1]["title"], "q result 1");
}
