//! Generated clients against generated servers, in process and over HTTP.

use std::collections::BTreeMap;
use std::sync::mpsc;

use mcp_gen_runtime::client::{self, ClientError, Transport};
use mcp_gen_runtime::serde_json::{from_value, json, to_value};
use mcp_gen_runtime::{Content, Context, Error, PromptMessage, Revision};
use mcp_gen_typed_client_tests::workshop::client::Client;
use mcp_gen_typed_client_tests::workshop::types;
use mcp_gen_typed_client_tests::{awkward, newer, workshop};

fn ada() -> types::Client {
    types::Client {
        name: "Ada".into(),
        seats: 3,
        note: None,
        photo: None,
    }
}

async fn tools_give_their_types(client: &Client) {
    let booked = types::Client {
        note: Some(None),
        photo: Some(vec![0, 255]),
        ..ada()
    };
    assert_eq!(client.book(&booked).await.unwrap(), booked);
    assert_eq!(
        client.add(&types::AddInput { a: 2, b: -5 }).await.unwrap(),
        -3
    );
    assert_eq!(client.index().await.unwrap(), "one");
    assert_eq!(client.blocks().await.unwrap(), [Content::text("one")]);
    let parts = BTreeMap::from([("a".to_owned(), vec![255]), ("b".to_owned(), vec![0, 1])]);
    assert_eq!(client.join(&parts).await.unwrap(), [255, 0, 1]);
    for code in [
        json!({"short": "a"}),
        json!({"short": "a", "long": "b"}),
        json!({"short": "abc"}),
    ] {
        let input: types::Coded = from_value(json!({"code": code})).unwrap();
        let output = client.decode(&input).await.unwrap();
        assert_eq!(output, input.code);
        assert_eq!(to_value(output).unwrap(), code);
    }
}

async fn streams_give_their_items(client: &Client) {
    let (sender, seen) = mpsc::channel();
    let all = client.count(&types::CountInput { to: 3 }, move |number| {
        sender.send(number).unwrap()
    });
    assert_eq!(all.await.unwrap(), [1, 2, 3]);
    assert_eq!(Vec::from_iter(seen.try_iter()), [1, 2, 3]);

    let (sender, seen) = mpsc::channel();
    let all = client.chunks(move |chunk| sender.send(chunk).unwrap());
    assert_eq!(all.await.unwrap(), [[0, 255]]);
    assert_eq!(Vec::from_iter(seen.try_iter()), [[0, 255]]);

    assert_eq!(client.spell(drop).await.unwrap(), "ab");
}

async fn resources_and_prompts_take_their_types(client: &Client) {
    assert_eq!(client.read_rules().await.unwrap(), "Wear goggles.");
    assert_eq!(
        client.read_design().await.unwrap(),
        include_bytes!("../design.yaml")
    );
    assert_eq!(client.read_logo().await.unwrap(), [0, 159]);
    let shelf = types::ShelfParams {
        name: "a/b c?".into(),
        tags: Some(vec!["x&y".into(), "é".into()]),
    };
    assert_eq!(
        client.read_shelf(&shelf).await.unwrap(),
        ["a/b c?", "x&y", "é"]
    );
    let arguments = types::BookArguments {
        name: "Ada".into(),
        seats: 3,
        hall: None,
    };
    assert_eq!(
        client.book_prompt(&arguments).await.unwrap(),
        [PromptMessage::user("Book 3 for Ada.")]
    );
}

async fn failures_are_errors(client: &Client) {
    let closed = client.enter().await.unwrap_err();
    assert!(
        matches!(&closed, ClientError::Tool(result) if result.text() == "Closed until 9."),
        "{closed}"
    );
    let nameless = types::Client {
        name: String::new(),
        ..ada()
    };
    let refused = client.book(&nameless).await.unwrap_err().to_string();
    assert!(refused.contains("name"), "{refused}");
}

async fn everything_works(client: &Client) {
    tools_give_their_types(client).await;
    streams_give_their_items(client).await;
    resources_and_prompts_take_their_types(client).await;
    failures_are_errors(client).await;
    client.untyped().close().await;
}

#[tokio::test]
async fn every_kind_of_operation_works_in_process() {
    let server = workshop::server().build().unwrap();
    everything_works(
        &Client::connect(Transport::in_process(&server))
            .await
            .unwrap(),
    )
    .await;
}

#[tokio::test]
async fn the_url_of_http_with_sse_is_recognised() {
    let server = workshop::server().build().unwrap();
    let http = server.serve_http("127.0.0.1:0").await.unwrap();
    let client = Client::connect(Transport::http(format!("{}/sse", http.url()))).await;
    assert_eq!(client.unwrap().index().await.unwrap(), "one");
}

#[tokio::test]
async fn every_kind_of_operation_works_over_http_in_old_and_new_revisions() {
    let server = workshop::server().build().unwrap();
    let http = server.serve_http("127.0.0.1:0").await.unwrap();
    for revision in [
        Revision::V2026_07_28,
        Revision::V2025_11_25,
        Revision::V2025_03_26,
    ] {
        let builder = client::Client::builder().revision(revision);
        everything_works(
            &builder
                .connect(Transport::http(http.url()))
                .await
                .unwrap()
                .into(),
        )
        .await;
    }
    http.shutdown().await;
}

#[tokio::test]
async fn results_of_a_newer_server_are_read_through_the_design() {
    let server = newer::server().build().unwrap();
    let client = Client::connect(Transport::in_process(&server))
        .await
        .unwrap();
    assert_eq!(
        client.book(&ada()).await.unwrap(),
        types::Client { seats: 2, ..ada() }
    );
    let error = client
        .add(&types::AddInput { a: 1, b: 2 })
        .await
        .unwrap_err();
    assert!(
        matches!(&error, ClientError::Protocol(text) if text.contains("does not fit the design")),
        "{error}"
    );
}

struct Awkward(mpsc::Sender<awkward::MatchInput>);

impl awkward::Service for Awkward {
    async fn r#match(&self, _: &Context, input: awkward::MatchInput) -> Result<(), Error> {
        Ok(self.0.send(input)?)
    }

    async fn get_item_d446(&self, _: &Context) -> Result<(), Error> {
        Ok(())
    }

    async fn get_item_add1(&self, _: &Context) -> Result<(), Error> {
        Err(Error::failed("the other one"))
    }
}

#[tokio::test]
async fn awkward_names_reach_their_own_methods_and_fields() {
    let (sender, received) = mpsc::channel();
    let server = awkward::server(Awkward(sender)).build().unwrap();
    let client = awkward::client::Client::connect(Transport::in_process(&server))
        .await
        .unwrap();
    let result = json!({
        "type": "a", "self": "b", "Self": "c", "gen": true, "url": "d", "_url": "e",
        "reactions-+1": 1, "reactions--1": 2, "2fa": false, "größe": 1.5,
    });
    let sent = json!({"result": result, "option": ">="});
    client
        .r#match(&from_value(sent.clone()).unwrap())
        .await
        .unwrap();
    assert_eq!(to_value(received.try_recv().unwrap()).unwrap(), sent);
    client.get_item_d446().await.unwrap();
    let error = client.get_item_add1().await.unwrap_err();
    assert_eq!(error.to_string(), "the tool failed: the other one");
}
