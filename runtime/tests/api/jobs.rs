//! Requests that start a job, and wait for it.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::bridge::{Bridge, assert_has, message};
use crate::recorder::{Answer, Recorder, answer, json, ok};

fn accepted(location: &str) -> Answer {
    answer(202, &[("location", location)], "")
}

/// It polls quickly, and by `Location` unless `poll` says otherwise.
fn bridge(api: &Recorder, mut poll: Value) -> Bridge {
    if poll["pointer"].is_null() && poll["path"].is_null() {
        poll["header"] = "Location".into();
    }
    if poll["everyMs"].is_null() {
        poll["everyMs"] = 1.into();
    }
    let bridge = Bridge::new(api, "POST /exports").with("poll", poll);
    bridge.api("url", format!("{}/v1", api.url))
}

#[tokio::test]
async fn a_job_is_polled_with_the_apis_credentials_wherever_it_moves() {
    let api = Recorder::start(|_, before| match before {
        0 => accepted("jobs/7?key=open-sesame&a[b]=c d"),
        1 => accepted("/queue/8"),
        2 => answer(303, &[("location", "/files/8")], ""),
        _ => json(200, json!({"rows": 3})),
    });
    let api = api.await;
    let key = json!({"apiKey": {"in": "query", "name": "key", "value": "open-sesame"}});
    let header = |name| json!({"in": "header", "name": name, "value": "x"});
    let bridge = bridge(&api, json!({})).api("auth", json!([key]));
    let fixed = json!([header("X-Tenant"), header("Idempotency-Key")]);
    let called = bridge.with("fixed", fixed).call("{}").await;
    assert_eq!(called.structured(), &json!({"rows": 3}));
    let expected = [
        "POST /v1/exports?key=open-sesame",
        "GET /v1/jobs/7?a[b]=c%20d&key=open-sesame",
        "GET /queue/8?key=open-sesame",
        "GET /files/8?key=open-sesame",
    ];
    assert_eq!(api.lines(), expected);
    assert_eq!(api.last().header("x-tenant"), Some("x"));
    assert_eq!(api.last().header("idempotency-key"), None);
}

#[tokio::test]
async fn work_that_is_done_at_once_is_not_polled() {
    let by_status = json!({"status": "/state", "done": ["ready"]});
    for (poll, body) in [
        (json!({}), json!({"rows": 1})),
        (by_status.clone(), json!({"rows": 1})),
        (by_status, json!({"state": "ready"})),
    ] {
        let reply = body.clone();
        let api = Recorder::start(move |_, _| json(200, &reply)).await;
        assert_eq!(bridge(&api, poll).call("{}").await.structured(), &body);
        assert_eq!(api.lines().len(), 1);
    }
}

#[tokio::test]
async fn nothing_is_sent_to_another_origin() {
    let elsewhere = Recorder::start(ok).await;
    let link = format!("{}/jobs/7", elsewhere.url);
    for link in [link.clone(), link.replace("http:", "")] {
        for (foreign, expected) in [
            ("job", "is no URL at the API's origin"),
            ("result", "is no URL at the API's origin"),
            ("redirect", "The job has ended"),
        ] {
            let link = link.clone();
            let api = Recorder::start(move |_, before| match (before, foreign) {
                (0, "job") => accepted(&link),
                (0, _) => accepted("/jobs/7"),
                (1, _) => accepted(&link),
                (_, "result") => json(200, json!({"url": link})),
                _ => answer(303, &[("location", &link)], ""),
            });
            let bridge = bridge(&api.await, json!({"result": {"pointer": "/url"}}));
            let bridge = bridge.api("auth", json!([{"bearer": "open-sesame"}]));
            assert_has(bridge.call("{}").await.failure(), expected);
        }
    }
    assert_eq!(elsewhere.lines(), [""; 0]);
}

#[tokio::test]
async fn a_jobs_id_stays_one_segment() {
    let poll = json!({"pointer": "/id", "path": "/jobs/{job}"});
    let api = Recorder::start(|_, before| match before {
        0 => json(202, json!({"id": "a/../b?c"})),
        1 => json(200, "{}"),
        2 => json(202, json!({"id": ".."})),
        _ => json(202, "{}"),
    });
    let api = api.await;
    bridge(&api, poll.clone()).call("{}").await.result();
    assert_eq!(api.last().line, "GET /v1/jobs/a%2F..%2Fb%3Fc");
    for expected in ["no path can hold", "names no job at /id"] {
        let called = bridge(&api, poll.clone()).call("{}").await;
        assert_has(called.failure(), expected);
        assert_has(called.failure(), "Do not send it again");
    }
}

#[tokio::test]
async fn an_outage_is_waited_out_but_not_for_ever() {
    let api = Recorder::start(|_, before| match before {
        0 | 5 => accepted("/jobs/7"),
        2 => Answer::Broken(""),
        _ => json(503, "{}"),
    });
    let api = api.await;
    let called = bridge(&api, json!({})).call("{}").await;
    assert_has(called.error(-32603), "check before you repeat it");
    assert_eq!(api.lines().len(), 1 + 4 + 1 + 5);
}

#[tokio::test]
async fn retry_after_replaces_the_pause_and_a_timeout_stops_the_job() {
    let hour = 3_600_000;
    let api = Recorder::start(|request, before| match before {
        _ if request.line.starts_with("DELETE") => Answer::Never,
        0 => answer(202, &[("location", "/jobs/7"), ("retry-after", "0")], ""),
        1 => answer(429, &[("retry-after", "0")], ""),
        _ => json(202, json!({"note": "Queued"})),
    });
    let api = api.await;
    let mut bridge = bridge(
        &api,
        json!({"everyMs": hour, "cancel": {"method": "DELETE"}}),
    );
    bridge.operation = bridge.operation.timeout(Duration::from_secs(3));
    let called = bridge.call("{}").await;
    assert_has(called.failure(), "The job did not end within 3s");
    assert_has(called.failure(), "Queued");
    let stopping = tokio::time::timeout(Duration::from_secs(60), api.waiting.notified());
    stopping.await.unwrap();
    assert_eq!(
        api.lines()[1..],
        ["GET /jobs/7", "GET /jobs/7", "DELETE /jobs/7"]
    );
}

#[tokio::test]
async fn a_job_has_as_long_as_its_task() {
    let api = Recorder::start(|_, _| accepted("/jobs/7")).await;
    let mut bridge = bridge(&api, json!({}));
    bridge.operation = bridge.operation.task_ttl(Duration::from_secs(1));
    let called = bridge.call("{}").await;
    assert_has(called.failure(), "The job did not end within 1s");
}

#[tokio::test]
async fn a_call_reports_progress_and_stops_its_job_when_it_is_cancelled() {
    let api = Recorder::start(|request, before| match before {
        _ if request.line.ends_with("/stop") => Answer::Never,
        0 => json(201, json!({"id": 7, "state": "queued"})),
        _ => json(200, json!({"state": "running", "rows": 40, "of": 50})),
    });
    let api = api.await;
    let poll = json!({
        "pointer": "/id", "path": "/jobs/{job}", "status": "/state", "done": ["ready"],
        "progress": "/rows", "total": "/of", "cancel": {"method": "POST", "path": "/jobs/{job}/stop"},
    });
    let server = bridge(&api, poll).build();
    let (client, served) = tokio::io::duplex(1 << 16);
    let (input, output) = tokio::io::split(served);
    let asking = async {
        let mut lines = BufReader::new(client).lines();
        let call = message("tools/call", r#""name":"t""#, r#","progressToken":1"#) + "\n";
        lines.get_mut().write_all(call.as_bytes()).await.unwrap();
        for expected in [
            json!({"progressToken": 1, "progress": 0, "message": "queued"}),
            json!({"progressToken": 1, "progress": 40, "total": 50, "message": "running"}),
        ] {
            let line = lines.next_line().await.unwrap().unwrap();
            assert_eq!(line.parse::<Value>().unwrap()["params"], expected);
        }
        let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
        let cancel = format!("{cancel}\n");
        lines.get_mut().write_all(cancel.as_bytes()).await.unwrap();
        let stopping = tokio::time::timeout(Duration::from_secs(60), api.waiting.notified());
        stopping.await.unwrap();
    };
    let _ = tokio::join!(server.serve_pipe(input, output), asking);
    assert!(api.lines().contains(&"POST /v1/jobs/7/stop".to_owned()));
}
