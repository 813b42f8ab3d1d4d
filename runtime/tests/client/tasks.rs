//! Calls that become tasks, and links that the user must open.

use std::sync::mpsc;
use std::time::Duration;

use mcp_gen_runtime::Revision::{V2025_11_25, V2026_07_28};
use mcp_gen_runtime::client::{Client, ClientBuilder, ClientError, Started, TaskStatus, Transport};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::mock_http::MockHttp;
use crate::peer::{Peer, discovered, error, text};

const EXTENSION: &str = "io.modelcontextprotocol/tasks";

fn offering_tasks() -> Value {
    let mut result = discovered();
    result["capabilities"]["extensions"] = json!({EXTENSION: {}});
    result
}

async fn connected(settings: ClientBuilder) -> (Peer, Client) {
    let (mut peer, transport) = Peer::new();
    let (client, _) = tokio::join!(
        settings.connect(transport),
        peer.answer("server/discover", offering_tasks())
    );
    (peer, client.unwrap())
}

fn task(status: &str, more: &Value) -> Value {
    let mut task = json!({"taskId": "t1", "status": status, "pollIntervalMs": 50, "ttlMs": null});
    (task.as_object_mut().unwrap()).extend(more.as_object().unwrap().clone());
    task
}

fn created() -> Value {
    task("working", &json!({"resultType": "task"}))
}

fn completed(result: &str) -> Value {
    task("completed", &json!({"result": text(result)}))
}

fn capabilities(request: &Value) -> &Value {
    &request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"]
}

#[tokio::test(start_paused = true)]
async fn a_task_is_followed_at_its_servers_pace_for_longer_than_a_request_may_take() {
    let (mut peer, client) = connected(Client::builder()).await;
    let (reports, reported) = mpsc::channel();
    let call = client.call_tool("t", ()).on_progress(move |report| {
        let report = (report.task.clone().unwrap(), report.message.clone());
        reports.send(report).unwrap();
    });
    let (result, ()) = tokio::join!(call.text().into_future(), async {
        let request = peer.answer("tools/call", created()).await;
        assert_eq!(
            capabilities(&request),
            &json!({"extensions": {EXTENSION: {}}})
        );
        let began = Instant::now();
        for message in ["One", "One", "Two"] {
            let more = json!({"statusMessage": message, "pollIntervalMs": 40_000});
            let request = peer.answer("tasks/get", task("working", &more)).await;
            assert_eq!(request["params"]["taskId"], "t1");
            assert!(capabilities(&request)["extensions"][EXTENSION].is_object());
        }
        peer.answer("tasks/get", completed("done")).await;
        assert_eq!(began.elapsed().as_secs(), 120);
    });
    assert_eq!(result.unwrap(), "done");
    let messages = [None, Some("One"), Some("Two")];
    let expected = messages.map(|message| ("t1".to_owned(), message.map(String::from)));
    assert_eq!(Vec::from_iter(reported.try_iter()), expected);
    client.close().await;
    assert_eq!(peer.receive().await, None, "an ended task is not cancelled");
}

#[tokio::test]
async fn tasks_are_not_invited_unless_the_server_offers_them_and_the_capabilities_are_implied() {
    let explicit = connected(Client::builder().capabilities(json!({}))).await;
    let plain = Peer::connected(Client::builder(), V2026_07_28).await;
    for (mut peer, client) in [explicit, plain] {
        let (result, request) = tokio::join!(
            client.call_tool("t", ()).text().into_future(),
            peer.answer("tools/call", text("now"))
        );
        assert_eq!(result.unwrap(), "now");
        assert_eq!(capabilities(&request), &json!({}));
    }
}

#[tokio::test(start_paused = true)]
async fn a_question_is_answered_once_however_long_it_is_listed() {
    let settings = Client::builder()
        .on_elicitation(async |form| Ok(json!({"action": "accept", "content": form})));
    let (mut peer, client) = connected(settings).await;
    let form = |n: u8| json!({"method": "elicitation/create", "params": {"n": n}});
    let asking = |questions| task("input_required", &json!({"inputRequests": questions}));
    let (result, ()) = tokio::join!(client.call_tool("t", ()).text().into_future(), async {
        peer.answer("tools/call", created()).await;
        for (questions, key, n) in [
            (json!({"a": form(1)}), "a", 1),
            (json!({"a": form(1), "b": form(2)}), "b", 2),
        ] {
            peer.answer("tasks/get", asking(questions.clone())).await;
            let update = peer.answer("tasks/update", json!({})).await;
            let answers = json!({key: {"action": "accept", "content": {"n": n}}});
            assert_eq!(update["params"]["inputResponses"], answers);
            peer.answer("tasks/get", asking(questions)).await;
        }
        peer.answer("tasks/get", completed("done")).await;
    });
    assert_eq!(result.unwrap(), "done");
}

#[tokio::test(start_paused = true)]
async fn each_end_of_a_task_is_what_its_call_would_have_given() {
    let (mut peer, client) = connected(Client::builder()).await;
    let failure = json!({"result": {"isError": true, "content": [{"text": "No."}]}});
    let crash = json!({"error": {"code": -32603, "message": "Interrupted"}});
    for (end, expected) in [
        (task("completed", &failure), "the tool failed: No."),
        (task("failed", &crash), "Interrupted (code -32603)"),
        (
            task("cancelled", &json!({"statusMessage": "By Ada"})),
            r#"the task "t1" was cancelled: By Ada"#,
        ),
        (task("completed", &json!({})), "has no result"),
        (task("paused", &json!({})), "unknown variant `paused`"),
    ] {
        let (result, ()) = tokio::join!(client.call_tool("t", ()).text().into_future(), async {
            peer.answer("tools/call", created()).await;
            peer.answer("tasks/get", end).await;
        });
        let error = result.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_times_out_cancels_its_task_before_the_client_closes() {
    let (mut peer, client) = connected(Client::builder()).await;
    let calling = async {
        let call = client.call_tool("t", ()).timeout(Duration::from_millis(10));
        assert!(matches!(call.await, Err(ClientError::Timeout { .. })));
        client.close().await;
    };
    tokio::join!(calling, async {
        peer.answer("tools/call", created()).await;
        let request = peer.answer("tasks/cancel", json!({})).await;
        assert_eq!(request["params"]["taskId"], "t1");
    });
}

#[tokio::test(start_paused = true)]
async fn a_handle_leaves_its_task_running_until_it_is_told_to_cancel() {
    let (mut peer, client) = connected(Client::builder()).await;
    let using = async {
        let Ok(Started::Task(task)) = client.call_tool("t", ()).text().start().await else {
            panic!("no task");
        };
        let impatient = task.result().timeout(Duration::from_millis(10)).await;
        assert!(matches!(impatient, Err(ClientError::Timeout { .. })));
        let same = client.task(task.id());
        assert_eq!(same.state().await.unwrap().status(), TaskStatus::Working);
        assert_eq!(task.result().await.unwrap(), "done");
        same.cancel().await.unwrap();
        let quick = client.call_tool("t", ()).text().start().await;
        assert!(matches!(quick, Ok(Started::Done(text)) if text == "now"));
    };
    tokio::join!(using, async {
        peer.answer("tools/call", created()).await;
        for _ in 0..2 {
            peer.answer("tasks/get", task("working", &json!({}))).await;
        }
        peer.answer("tasks/get", completed("done")).await;
        peer.answer("tasks/cancel", json!({})).await;
        peer.answer("tools/call", text("now")).await;
    });
}

#[tokio::test(start_paused = true)]
async fn a_lost_server_is_reported_with_the_tasks_id() {
    let (mut peer, client) = connected(Client::builder()).await;
    let (result, ()) = tokio::join!(client.call_tool("t", ()).into_future(), async move {
        peer.answer("tools/call", created()).await;
    });
    assert!(matches!(result, Err(ClientError::TaskOutOfReach { id, .. }) if id == "t1"));
}

#[tokio::test]
async fn polls_name_their_task_in_a_header_and_outlast_a_restart() {
    let server = MockHttp::start().await;
    let following = async {
        let client = Client::connect(Transport::http(&server.url)).await.unwrap();
        client.task("t1").result().text().await
    };
    let (result, ()) = tokio::join!(following, async {
        (server
            .expect("server/discover")
            .await
            .answer(offering_tasks()))
        .await;
        drop(server.expect("tasks/get").await);
        (server.expect("tasks/get").await.respond(503, "", "")).await;
        let request = server.expect("tasks/get").await;
        assert_eq!(request.header("mcp-name"), Some("t1"));
        request.answer(completed("done")).await;
    });
    assert_eq!(result.unwrap(), "done");
}

fn link(url: &str) -> Value {
    json!({"mode": "url", "message": "Sign in.", "url": url, "elicitationId": "e1"})
}

fn accepting_only(trusted: &'static str) -> ClientBuilder {
    Client::builder().on_url_elicitation(move |link| {
        let action = if link["url"] == trusted {
            "accept"
        } else {
            "decline"
        };
        std::future::ready(Ok(json!({"action": action})))
    })
}

#[tokio::test]
async fn only_a_link_to_the_web_reaches_its_handler() {
    let settings = accepting_only("https://example.com/a#b");
    let settings = settings.on_elicitation(async |_| panic!("a link is no form"));
    let (mut peer, client) = Peer::connected(settings, V2026_07_28).await;
    let asking = |url| {
        let question = json!({"method": "elicitation/create", "params": link(url)});
        json!({"resultType": "input_required", "inputRequests": {"key": question}})
    };
    let (result, retry) = tokio::join!(client.call_tool("t", ()).text().into_future(), async {
        (peer.answer("tools/call", asking("https://example.com/a#b"))).await;
        peer.answer("tools/call", text("done")).await
    });
    assert_eq!(result.unwrap(), "done");
    assert_eq!(retry["params"]["inputResponses"]["key"]["action"], "accept");
    let modes = json!({"elicitation": {"form": {}, "url": {}}});
    assert_eq!(capabilities(&retry), &modes);

    for url in [
        "javascript:alert(1)",
        "file:///a",
        "https://example.com@example.org/",
        "",
    ] {
        let (result, _) = tokio::join!(
            client.call_tool("t", ()).into_future(),
            peer.answer("tools/call", asking(url))
        );
        let error = result.unwrap_err().to_string();
        assert!(error.contains("got no answer: the link "), "{error}");
    }
}

#[tokio::test]
async fn a_call_that_is_refused_for_a_link_is_sent_again_only_if_that_is_accepted() {
    let (mut peer, client) =
        Peer::connected(accepting_only("https://example.com"), V2025_11_25).await;
    let (result, ()) = tokio::join!(client.call_tool("t", ()).into_future(), async {
        for url in ["https://example.com", "https://example.org"] {
            let request = peer.expect("tools/call").await;
            let data = json!({"elicitations": [link(url)]});
            peer.send(error(&request, -32042, &data)).await;
        }
    });
    assert!(matches!(result, Err(ClientError::Rpc(error)) if error.code == -32042));
}
