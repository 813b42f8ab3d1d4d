//! `alias`, `deprecated` and open enums, in a compiled server and its typed client.

use mcp_gen_generated_tests::changed::{self, Code, State, StatesInput};
use serde_json::json;

use crate::peer::Peer;

#[tokio::test]
async fn old_names_are_accepted_and_not_advertised() {
    let peer = Peer::new(changed::server()).await;
    let old = json!({"query": "a", "place": {"city": "Oslo"}});
    let new = json!({"text": "a", "place": {"town": "Oslo"}});
    assert_eq!(peer.text("search", old).await, peer.text("find", new).await);
    assert_eq!(
        peer.violations("find", json!({"q": ""})).await,
        ["/text minLength"]
    );
    let both = json!({"q": "a", "text": "b"});
    assert_eq!(peer.violations("find", both).await, ["/text properties"]);
    let prompt = json!({"name": "greet", "arguments": {"who": "Ada"}});
    let prompt = peer.request("prompts/get", prompt).await.unwrap();
    assert_eq!(prompt["messages"][0]["content"]["text"], "Hello, Ada.");
    for name in ["search", "query", "city", "who"] {
        assert!(!peer.catalog.to_string().contains(name), "{name}");
    }
}

#[tokio::test]
async fn an_alias_is_hidden_and_allowed_with_its_tool() {
    let peer = Peer::new(changed::server().allow_tools(["states"])).await;
    assert!(peer.call("search", json!({"text": "a"})).await.is_err());
    let peer = Peer::new(changed::server().allow_tools(["search"])).await;
    assert_eq!(peer.text("find", json!({"text": "a"})).await, "a None None");
}

#[tokio::test]
async fn what_is_deprecated_says_so_first() {
    let peer = Peer::new(changed::server()).await;
    let description = "Deprecated: Use find.\n\nGive what a back end said.";
    assert_eq!(peer.tool("states")["description"], description);
    assert_eq!(peer.catalog["resources"][0]["description"], "Deprecated.");
}

#[tokio::test]
async fn an_open_enum_takes_any_value_in_a_result_and_none_in_an_input() {
    let peer = Peer::new(changed::server()).await;
    let output = peer
        .output("states", json!({"word": "lost", "code": 418}))
        .await;
    assert_eq!(output, json!({"states": ["open", "lost"], "code": 418}));
    let input = json!({"text": "a", "state": "lost"});
    assert_eq!(peer.violations("find", input).await, ["/state enum"]);

    let client = changed::client::Client::from(peer.client.clone());
    for (word, code, state, known) in [
        (
            "lost",
            418,
            State::OtherValue("lost".into()),
            Code::Other(418),
        ),
        ("other", 404, State::Other, Code::N404),
    ] {
        let word = word.to_owned();
        let output = client.states(&StatesInput { word, code }).await.unwrap();
        assert_eq!(
            (output.states, output.code),
            (vec![State::Open, state], known)
        );
    }
}
