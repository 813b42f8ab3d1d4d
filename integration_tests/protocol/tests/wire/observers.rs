//! Loggers, the audit record, the error mapper and metrics.

use std::sync::{Arc, Mutex};

use mcp_gen_runtime::{ErrorReply, LoggedMessage, Outcome, RpcError};
use metrics::{
    Counter, CounterFn, Gauge, Histogram, HistogramFn, Key, KeyName, Metadata, Recorder,
    SharedString, Unit,
};
use serde_json::{Value, json};

use crate::support::*;

type Log<T> = Arc<Mutex<Vec<T>>>;

fn payloads_into(log: &Log<Option<Value>>) -> impl Fn(&LoggedMessage<'_>) + use<> {
    let log = Arc::clone(log);
    move |message| log.lock().unwrap().push(message.payload.cloned())
}

#[tokio::test]
async fn loggers_get_payloads_only_when_switched_on_and_never_secrets() {
    for switched_on in [false, true] {
        let log = Log::default();
        let (server, _) = server_with(|builder| {
            builder
                .on_request(payloads_into(&log))
                .on_response(payloads_into(&log))
                .log_payloads(switched_on)
        });
        let mut client = Pipe::open(&server, OLD).await;
        log.lock().unwrap().clear();
        client
            .call("login", json!({"user": "ada", "password": "secret-1"}))
            .await;
        client
            .call("login", json!({"user": "ada", "pasword": "secret-2"}))
            .await;
        client.call("logn", json!({"password": "secret-3"})).await;
        client
            .request(
                "tools/call",
                tool("login", json!(r#"{"user":"ada","password":"secret-4"}"#)),
            )
            .await;
        client
            .request(
                "tools/call",
                json!({"name": "login", "args": {"password": "secret-7"}}),
            )
            .await;
        let reference = json!({"type": "ref/resource", "uri": "vault://secret-8"});
        client
            .request("completion/complete", json!({"ref": reference}))
            .await;
        client.read("vault://secret-5").await;
        client.read("valt://secret-6").await;
        client.call("echo", json!({"text": "plain"})).await;

        let log = log.lock().unwrap();
        let log = &log[log.len() - 18..];
        assert!(log.iter().all(|payload| payload.is_some() == switched_on));
        assert!(!json!(log).to_string().contains("secret"), "{}", json!(log));
        if switched_on {
            assert_eq!(
                json!(log[0])["arguments"],
                json!({"user": "ada", "password": "[redacted]"})
            );
            assert_eq!(
                json!(log[17])["result"]["structuredContent"],
                json!({"text": "plain"})
            );
        }
    }
}

#[tokio::test]
async fn every_request_leaves_one_audit_record_even_if_another_auditor_panics() {
    let (sender, mut records) = tokio::sync::mpsc::unbounded_channel();
    let (server, mut control) = server_with(|builder| {
        builder
            .audit(|_| panic!("in an auditor"))
            .audit(move |record| {
                let what = [Some(record.method), record.name, record.uri]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(" ");
                sender
                    .send((what, record.outcome, record.duration))
                    .unwrap();
            })
    });
    let mut client = Pipe::open(&server, NEW).await;
    let cases = [
        (
            "tools/call",
            tool("nap", json!({"ms": 5})),
            "tools/call nap",
            Outcome::Success,
        ),
        (
            "tools/call",
            tool("fail", json!({"how": "declared"})),
            "tools/call fail",
            Outcome::ToolFailed,
        ),
        (
            "tools/call",
            tool("fail", json!({"how": "panic"})),
            "tools/call fail",
            Outcome::Error(-32603),
        ),
        (
            "tools/call",
            json!({"name": "book"}),
            "tools/call book",
            Outcome::InputRequired,
        ),
        (
            "tools/call",
            json!({"name": "nope"}),
            "tools/call",
            Outcome::Error(-32601),
        ),
        (
            "resources/read",
            json!({"uri": "item://items/1"}),
            "resources/read item item://items/1",
            Outcome::Success,
        ),
        (
            "resources/read",
            json!({"uri": "vault://right"}),
            "resources/read vault",
            Outcome::Success,
        ),
    ];
    for (method, params, what, outcome) in cases {
        client.request(method, params).await;
        let record = records.try_recv().unwrap();
        assert_eq!((&*record.0, record.1), (what, outcome));
        assert!(!what.ends_with("nap") || record.2.as_millis() >= 5);
    }
    let id = client
        .start("tools/call", tool("wait", json!({"name": "a"})))
        .await;
    expect_event(&mut control, "wait a began").await;
    client.cancel(&id).await;
    let last = [
        soon(records.recv()).await.unwrap(),
        soon(records.recv()).await.unwrap(),
    ];
    assert!(
        last.iter()
            .any(|record| record.0 == "tools/call wait" && record.1 == Outcome::Cancelled),
        "{last:?}"
    );
}

#[tokio::test]
async fn the_mapper_sees_every_error_and_may_replace_it() {
    let (server, _) = server_with(|builder| {
        builder.map_errors(|report| match (report.reply, report.cause) {
            (_, Some(cause)) => cause
                .downcast_ref::<std::io::Error>()
                .map(|_| ErrorReply::ToolResult("Try later.".into())),
            (ErrorReply::ToolResult(text), _) => Some(ErrorReply::Rpc(RpcError::new(7, text))),
            (ErrorReply::Rpc(error), _) if error.code == -32700 => {
                Some(ErrorReply::Rpc(RpcError::new(8, "Eh?")))
            }
            _ => None,
        })
    });
    let mut client = Pipe::open(&server, OLD).await;
    assert_eq!(
        text(&client.call("fail", json!({"how": "internal"})).await),
        "Try later."
    );
    assert_eq!(
        client.call("fail", json!({"how": "declared"})).await["error"],
        json!({"code": 7, "message": "Only 2 left."})
    );
    assert_eq!(
        code(&client.call("fail", json!({"how": "panic"})).await),
        -32603
    );
    client.write("{\n").await;
    assert_eq!(code(&client.next().await), 8);
}

/// Writes down each measurement as `name label=value…`.
#[derive(Clone, Default)]
struct Tally(Log<String>, String);

impl Tally {
    fn of(&self, key: &Key) -> Arc<Self> {
        let labels: String = key
            .labels()
            .map(|label| format!(" {}={}", label.key(), label.value()))
            .collect();
        Arc::new(Self(Arc::clone(&self.0), format!("{}{labels}", key.name())))
    }
}

impl CounterFn for Tally {
    fn increment(&self, _: u64) {
        self.0.lock().unwrap().push(self.1.clone());
    }

    fn absolute(&self, _: u64) {}
}

impl HistogramFn for Tally {
    fn record(&self, _: f64) {
        self.increment(1);
    }
}

impl Recorder for Tally {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        Counter::from_arc(self.of(key))
    }

    fn register_gauge(&self, _: &Key, _: &Metadata<'_>) -> Gauge {
        Gauge::noop()
    }

    fn register_histogram(&self, key: &Key, _: &Metadata<'_>) -> Histogram {
        Histogram::from_arc(self.of(key))
    }
}

#[tokio::test]
async fn metrics_count_and_time_requests_under_labels_that_no_client_chooses() {
    let tally = Tally::default();
    let _recording = metrics::set_default_local_recorder(&tally);
    let mut client = Pipe::open(&server().0, NEW).await;
    client.call("echo", json!({})).await;
    client.call("made-up", json!({})).await;
    client.request("made/up", json!({})).await;
    let labels = [
        "method=tools/call name=echo outcome=success",
        "method=tools/call name= outcome=-32601",
        "method=other name= outcome=-32601",
    ];
    let expected = labels.map(|labels| {
        [
            format!("mcp_requests_total {labels}"),
            format!("mcp_request_duration_seconds {labels}"),
        ]
    });
    assert_eq!(*tally.0.lock().unwrap(), expected.concat());
}
