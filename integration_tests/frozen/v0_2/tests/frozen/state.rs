//! `state/tasks.db` is what `mcp-gen serve served.yaml --state` left when it was killed, and
//! `state/tasks.json` is what `tasks/get` last said of each task in it.
//!
//! A time to live is at most ten years. So that server's clock was set to 2100, and the tasks last until 2109.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use mcp_gen_interpreter::Design;
use mcp_gen_runtime::Caller;
use mcp_gen_runtime::client::{Client, ClientError, TaskStatus, Transport};
use mcp_gen_runtime::serde_json::{self, Value, json};

use crate::assert_kept;

const PATIENCE: Duration = Duration::from_secs(120);

#[tokio::test]
async fn every_stored_task_is_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("tasks.db");
    fs::write(&file, include_bytes!("../../state/tasks.db")).unwrap();
    let stored: BTreeMap<String, Value> =
        serde_json::from_str(include_str!("../../state/tasks.json")).unwrap();

    // The API does not answer yet, so the tasks that run again stay as they were stored.
    let api = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = mcp_gen_interpreter::server(&Design::load("served.yaml").unwrap())
        .unwrap()
        .api_url("files", format!("http://{}", api.local_addr().unwrap()))
        .state(file)
        .authenticate(async |_| Ok(Caller::new("clerk", ["exports"])))
        .build()
        .unwrap();
    let http = server.serve_http("127.0.0.1:0").await.unwrap();
    let clerk = Client::connect(Transport::http(http.url())).await.unwrap();
    let anyone = Client::builder()
        .on_url_elicitation(async |_| Ok(json!({"action": "accept"})))
        .connect(Transport::in_process(&server))
        .await
        .unwrap();
    let id = |name: &str| stored[name]["taskId"].as_str().unwrap().to_owned();

    // It was working, and may have changed something, so it fails and does not run again.
    let writing = anyone.task(&id("writing"));
    let ending = writing.result().timeout(PATIENCE).await;
    assert!(
        matches!(&ending, Err(ClientError::Rpc(error)) if error.code == -32603),
        "{ending:?}"
    );
    let state = writing.state().await.unwrap();
    assert_eq!(state.as_json()["createdAt"], stored["writing"]["createdAt"]);
    assert_eq!(state.status(), TaskStatus::Failed);

    let others = [
        ("owned", &clerk, TaskStatus::Completed),
        ("completed", &anyone, TaskStatus::Completed),
        ("refused", &anyone, TaskStatus::Completed),
        ("failed", &anyone, TaskStatus::Failed),
        ("cancelled", &anyone, TaskStatus::Cancelled),
        ("working", &anyone, TaskStatus::Working),
        ("answered", &anyone, TaskStatus::Working),
        ("asking", &anyone, TaskStatus::InputRequired),
    ];
    assert_eq!(others.len() + 1, stored.len());
    for (name, client, status) in others {
        let state = client.task(&id(name)).state().await.unwrap();
        assert_eq!(state.status(), status, "{name}");
        let mut kept = stored[name].clone();
        // Taking up an unfinished task may count as an update.
        if matches!(status, TaskStatus::Working | TaskStatus::InputRequired) {
            kept.as_object_mut().unwrap().remove("lastUpdatedAt");
        }
        assert_kept(name, &kept, state.as_json());
    }
    assert!(anyone.task(&id("owned")).state().await.is_err());

    // Each unfinished export runs again, with the argument that it had.
    std::thread::spawn(move || answer_exports(&api));
    for (name, file) in [
        ("working", "slow.csv"),
        ("answered", "locked.csv"),
        ("asking", "locked.csv"),
    ] {
        let result = anyone.task(&id(name)).result().timeout(PATIENCE).await;
        assert_eq!(result.unwrap().structured(), Some(&json!({"file": file})));
    }
    http.shutdown().await;
}

/// A client may open a connection that it never uses, so each has a thread of its own.
fn answer_exports(api: &TcpListener) {
    for connection in api.incoming().flatten() {
        std::thread::spawn(move || answer_export(connection));
    }
}

/// Answers `GET /exports/NAME` with the file `NAME.csv`.
fn answer_export(mut connection: TcpStream) -> Option<()> {
    let lines = BufReader::new(&connection).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let request = head.first()?.strip_prefix("GET /exports/")?;
    let (name, _) = request.split_once(' ')?;
    let head = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close";
    let body = json!({"file": format!("{name}.csv")});
    let reply = format!("{head}\r\n\r\n{body}");
    connection.write_all(reply.as_bytes()).ok()
}
