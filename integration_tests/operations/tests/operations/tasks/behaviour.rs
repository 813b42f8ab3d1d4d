//! What holds whatever the store.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::client::Client;
use super::{FOR_EVER, Site, failure, start, text};
use crate::support::{Peer, eventually, soon};

macro_rules! with_each_store {
    ($($test:ident)*) => {$(
        mod $test {
            #[tokio::test]
            async fn in_memory() {
                super::$test(super::Site::memory()).await;
            }

            #[tokio::test]
            async fn in_a_file() {
                super::$test(super::Site::file()).await;
            }

            #[cfg(feature = "redis-server")]
            #[tokio::test]
            async fn in_redis() {
                super::$test(super::Site::redis().await).await;
            }
        }
    )*};
}

with_each_store! {
    a_task_ends_as_its_call_would
    a_question_waits_in_the_task
    cancelling_stops_the_method
    a_task_is_its_callers_alone
    limits_refuse_new_tasks
    expiry_makes_room
}

async fn a_task_ends_as_its_call_would(site: Site) {
    let (_server, client) = site.start().await;
    let task = client
        .ended(&client.begin("write", site.job("\"é\"", 0)).await)
        .await;
    let plain = client
        .without_tasks()
        .call("write", site.job("\"é\"", 0))
        .await;
    assert_eq!(text(&task), "\"é\"");
    assert_eq!(task["result"]["content"], plain["result"]["content"]);
    assert!(task["ttlMs"].as_u64().unwrap() >= 3_600_000);

    for (tool, arguments) in [("hasty", json!({})), ("crash", json!({"at": 1}))] {
        let task = client.ended(&client.begin(tool, arguments).await).await;
        assert!(failure(&task).contains("reference"), "{task}");
        assert_eq!(task["error"]["code"], -32603);
    }
    let invalid = client.call("write", json!({})).await;
    assert_eq!(invalid["error"]["code"], -32602, "{invalid}");
}

async fn a_question_waits_in_the_task(site: Site) {
    let (_server, client) = site.start().await;
    let quick = client.call("interview", json!({"quick": true})).await;
    assert_eq!(quick["result"]["content"][0]["text"], "[]");

    let id = client.begin_interview().await;
    client.answer(&id, "before", "ignored").await;
    let task = client.get(&id).await;
    assert_eq!(task["statusMessage"], "1 of 2");
    assert_eq!(task["inputRequests"].as_object().unwrap().len(), 1);
    assert_eq!(
        task["inputRequests"]["within"]["params"]["message"],
        "And another."
    );
    client.answer(&id, "within", "two").await;
    assert_eq!(
        text(&client.ended(&id).await),
        r#"[{"word":"one"},{"word":"two"}]"#
    );
}

async fn cancelling_stops_the_method(site: Site) {
    let (_server, client) = start(site.command().args(["--concurrency", "1"])).await;
    let endless = client.begin("write", site.job("a", FOR_EVER)).await;
    client
        .until(&endless, |task| task["statusMessage"] == "Working on a")
        .await;
    let queued = client.begin("write", site.job("b", 0)).await;
    assert_eq!(client.get(&queued).await["status"], "working");
    assert_eq!(site.runs("b"), 0);

    client.about("tasks/cancel", &endless).await;
    assert_eq!(client.get(&endless).await["status"], "cancelled");
    assert_eq!(text(&client.ended(&queued).await), "b");
    client.about("tasks/cancel", &queued).await;
    assert_eq!(text(&client.get(&queued).await), "b");
}

async fn a_task_is_its_callers_alone(site: Site) {
    let (_server, ada) = site.start_with_users("").await;
    let id = ada.begin_interview().await;
    let bob = ada.of("bob");
    for reply in [
        bob.about("tasks/get", &id).await,
        bob.about("tasks/cancel", &id).await,
        bob.answer(&id, "within", "mine").await,
    ] {
        let message = format!("There is no task \"{id}\", or it has expired");
        assert_eq!(reply["error"], json!({"code": -32602, "message": message}));
    }
    assert_eq!(ada.get(&id).await["status"], "input_required");

    let id = ada.of("ada jobs").begin("guarded", json!({})).await;
    assert_eq!(ada.of("ada jobs").ended(&id).await["status"], "completed");
    assert_eq!(ada.about("tasks/get", &id).await["http"], 403);
}

async fn refusal(client: Client, site: &Site) -> (Value, String) {
    let reply = client.call("write", site.job("refused", 0)).await;
    let message = reply["error"]["message"].as_str().expect("it was taken");
    (
        reply["http"].clone(),
        message.split(';').next().unwrap().to_owned(),
    )
}

async fn limits_refuse_new_tasks(site: Site) {
    let flags = "--task-limit running=2 --task-limit caller-running=1 \
                 --task-limit stored=3 --task-limit caller-stored=2";
    let (_server, ada) = site.start_with_users(flags).await;
    let (bob, eve) = (ada.of("bob"), ada.of("eve"));
    let own = |limit| {
        (
            json!(429),
            format!("You have reached the limit of {limit} tasks"),
        )
    };
    let servers = |limit| {
        (
            json!(503),
            format!("The server has reached the limit of {limit} tasks"),
        )
    };

    let first = ada.begin("write", site.job("a", FOR_EVER)).await;
    assert_eq!(refusal(ada, &site).await, own("1 running"));
    bob.begin("write", site.job("b", FOR_EVER)).await;
    assert_eq!(refusal(eve, &site).await, servers("2 running"));

    ada.about("tasks/cancel", &first).await;
    ada.ended(&ada.begin("write", site.job("c", 0)).await).await;
    assert_eq!(refusal(ada, &site).await, own("2 stored"));
    assert_eq!(refusal(eve, &site).await, servers("3 stored"));
    assert_eq!(site.runs("refused"), 0);
}

async fn expiry_makes_room(site: Site) {
    let (_server, client) = site
        .start_with_users("--task-limit caller-bytes=100000")
        .await;
    let endless = client
        .of("bob")
        .begin("brief", json!({"bytes": 0, "hang": true}))
        .await;
    let large = client.begin("brief", json!({"bytes": 1_000_000})).await;
    assert_eq!(text(&client.ended(&large).await).len(), 1_000_000);
    let (_, reason) = refusal(client, &site).await;
    assert_eq!(
        reason,
        "You have reached the limit of 100000 bytes in stored tasks"
    );

    let overdue = client.of("bob").ended(&endless).await;
    assert!(failure(&overdue).contains("time to live. It may have changed something"));
    eventually(async || client.call("write", site.job("a", 0)).await["http"] == 200).await;
    assert_eq!(
        client.about("tasks/get", &large).await["error"]["code"],
        -32602
    );
    eventually(async || site.state().metadata().map_or(0, |file| file.len()) < 100_000).await;
}

#[tokio::test]
async fn a_client_without_the_extension_is_told_what_it_lacks() {
    let (_server, client) = Site::memory().start().await;
    let required = json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    let (plain, listen) = (
        client.without_tasks(),
        json!({"notifications": {"taskIds": ["a"]}}),
    );
    let session = Peer::new(client.address).session().await;
    for reply in [
        plain.call("guarded", json!({})).await,
        plain.about("tasks/get", "a").await,
        plain.send("subscriptions/listen", listen).await,
        session.call("guarded", json!({})).await.json().await,
    ] {
        assert_eq!(reply["error"]["code"], -32021, "{reply}");
        assert_eq!(reply["error"]["data"]["requiredCapabilities"], required);
    }
    let old = Peer::new(client.address).initialize().await.result().await;
    assert!(!old.to_string().contains("tasks"), "{old}");
}

#[tokio::test]
async fn a_task_counts_once_against_the_rate_limit() {
    let site = Site::memory();
    let (_server, client) = start(site.command().args(["--rate-limit", "1"])).await;
    let id = client.begin("write", site.job("a", 0)).await;
    assert_eq!(text(&client.ended(&id).await), "a");
    assert_eq!(refusal(client, &site).await.0, 429);
}

#[tokio::test]
async fn a_log_of_payloads_withholds_what_a_task_holds() {
    let site = Site::memory();
    let mut command = site.command();
    command.arg("--log-payloads").env("RUST_LOG", "info");
    let mut server = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stderr.take().unwrap()).lines();
    let mut next = async || soon(lines.next_line()).await.unwrap().unwrap();
    let client = loop {
        if let Some(url) = next().await.strip_prefix("listening on http://") {
            break Client::new(url.trim_end_matches("/mcp").parse().unwrap());
        }
    };
    let id = client.begin("brief", json!({"bytes": 9})).await;
    assert_eq!(text(&client.ended(&id).await), "xxxxxxxxx");
    loop {
        let line = next().await;
        assert!(!line.contains("xxxxxxxxx"), "{line}");
        if line.contains("completed") {
            break;
        }
    }
}
