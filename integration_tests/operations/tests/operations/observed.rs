//! Metrics, probes, traces and the JSON log of a real process.

use std::convert::Infallible;
use std::process::Stdio;

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::common::v1::any_value::Value::StringValue;
use prost::Message;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::Command;
use tokio::sync::mpsc;

use crate::support::{Peer, Program, command, eventually, failure, signal, soon};

const HTTP: [&str; 2] = ["--http", "127.0.0.1:0"];
const TRACE: &str = "01010101010101010101010101010101";

async fn has_metric(peer: &Peer, line: &str) -> bool {
    let text = peer.get("/metrics").await.text().await;
    text.lines().any(|one| one == line)
}

#[tokio::test]
async fn metrics_need_the_token_and_count_requests_calls_and_sessions() {
    let program = Program::serve(command(&HTTP).arg("--metrics").env("MCP_TOKEN", "secret")).await;
    assert_eq!(program.peer.get("/metrics").await.status(), 401);
    let peer = program.peer.bearing("secret");
    let scraper = peer.with("host", "replica-7.internal");
    assert!(has_metric(&scraper, "mcp_sessions 0").await);

    let session = peer.session().await;
    session.whoami().await.result().await;
    let mut call = session.call("wait", json!({})).await;
    call.message().await;
    for line in [
        r#"mcp_requests_total{method="tools/call",name="whoami",outcome="success"} 1"#,
        r#"mcp_request_duration_seconds_bucket{method="tools/call",name="whoami",outcome="success",le="+Inf"} 1"#,
        "mcp_calls_in_flight 1",
        "mcp_sessions 1",
    ] {
        assert!(has_metric(&scraper, line).await, "{line}");
    }

    session.send("DELETE", "/mcp", "").await;
    drop(call);
    for line in ["mcp_calls_in_flight 0", "mcp_sessions 0"] {
        eventually(async || has_metric(&scraper, line).await).await;
    }
}

#[tokio::test]
async fn metrics_need_their_flag_and_without_a_token_a_known_host() {
    let plain = Program::serve(&mut command(&HTTP)).await;
    assert_eq!(plain.peer.get("/metrics").await.status(), 404);
    let open = Program::serve(command(&HTTP).arg("--metrics")).await;
    assert_eq!(open.peer.get("/metrics").await.status(), 200);
    let stranger = open.peer.with("host", "other.example");
    assert_eq!(stranger.get("/metrics").await.status(), 403);
    let ready = stranger.get("/ready").await.json().await;
    assert_eq!(ready, json!({"status": "ok", "store": "reachable"}));
}

#[tokio::test]
async fn the_metrics_address_is_not_ready_while_calls_drain() {
    let mut command = command(&HTTP);
    command.args(["--metrics-address", "127.0.0.1:0"]);
    let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(process.stderr.take().unwrap()).lines();
    let mut peers = Vec::new();
    while peers.len() < 2 {
        let line = soon(log.next_line()).await.unwrap().unwrap();
        let address = line.split('/').nth(2).and_then(|it| it.parse().ok());
        peers.extend(address.map(Peer::new));
    }
    let (monitor, client) = (&peers[0], &peers[1]);
    assert_eq!(client.get("/metrics").await.status(), 404);
    assert_eq!(monitor.status().await, 404);
    assert_eq!(monitor.get("/ready").await.status(), 200);

    let mut call = client.call("wait", json!({})).await;
    call.message().await;
    signal(&process, "TERM");
    eventually(async || monitor.get("/ready").await.status() == 503).await;
    assert_eq!(monitor.get("/health").await.status(), 200);
    assert!(has_metric(monitor, "mcp_calls_in_flight 1").await);
    drop(call);
    assert!(soon(process.wait()).await.unwrap().success());
}

#[tokio::test]
async fn a_wrong_setting_is_named() {
    for (flags, endpoint, cause) in [
        (&["--metrics"][..], "", "--metrics needs --http"),
        (
            &["--metrics-address", "9090"][..],
            "",
            r#"metrics on "9090""#,
        ),
        (&["--log-format", "xml"][..], "", "not one of text, json"),
        (&[][..], "127.0.0.1:4318", "OTLP endpoint is not a URL"),
    ] {
        let (code, said) =
            failure(command(flags).env("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)).await;
        assert!(code != Some(0) && said.contains(cause), "{said}");
    }
}

/// Sends requests over stdio, and gives the log once the server has ended.
async fn log_of(command: &mut Command, requests: &[(&str, Value)]) -> String {
    command.stdin(Stdio::piped()).stdout(Stdio::null());
    let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut input = process.stdin.take().unwrap();
    for (id, (method, params)) in requests.iter().enumerate() {
        let mut request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let meta = &mut request["params"]["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
        meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
        input
            .write_all(format!("{request}\n").as_bytes())
            .await
            .unwrap();
    }
    drop(input);
    let output = soon(process.wait_with_output()).await.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn traced_call(flags: &str) -> (&'static str, Value) {
    let meta = json!({"traceparent": format!("00-{TRACE}-0202020202020202-{flags}")});
    ("tools/call", json!({"name": "whoami", "_meta": meta}))
}

#[tokio::test]
async fn every_line_of_a_json_log_is_an_object() {
    let mut command = command(&["--log-format", "json", "--log-payloads"]);
    command.args(["--metrics-address", "127.0.0.1:0"]);
    let log = log_of(&mut command, &[traced_call("01")]).await;
    let parse = |line: &str| serde_json::from_str::<Value>(line).unwrap();
    let lines: Vec<_> = log.lines().map(parse).collect();
    assert!(lines.iter().all(|line| line["timestamp"].is_string()));
    assert!(log.contains(r#""metrics at http://127.0.0.1:"#), "{log}");
    let request = lines.iter().find(|line| line["message"] == "request");
    let fields = ["level", "name", "trace_id"].map(|key| request.unwrap()[key].as_str().unwrap());
    assert_eq!(fields, ["INFO", "whoami", TRACE]);

    let (_, said) = failure(command.args(["--tools", "missing"])).await;
    assert_eq!(parse(&said)["level"], "ERROR");
}

#[tokio::test]
async fn a_collector_that_hangs_up_is_logged_in_lines_that_have_a_message() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    let mut command = command(&["--log-format", "json"]);
    command.env("OTEL_EXPORTER_OTLP_ENDPOINT", url);
    let log = log_of(&mut command, &[traced_call("01")]).await;
    assert!(log.contains("cannot export traces"), "{log}");
    for line in log.lines() {
        let fields: Value = serde_json::from_str(line).unwrap();
        assert!(fields["message"].is_string(), "{line}");
    }
}

/// Gives its URL, and each export that has the right path and key.
async fn collector() -> (String, mpsc::UnboundedReceiver<ExportTraceServiceRequest>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, exports) = mpsc::unbounded_channel();
    let take = move |request: Request<Incoming>| {
        let sender = sender.clone();
        async move {
            assert_eq!(request.uri().path(), "/v1/traces");
            assert_eq!(request.headers()["x-key"], "open sesame");
            let body = request.into_body().collect().await.unwrap().to_bytes();
            sender
                .send(ExportTraceServiceRequest::decode(body).unwrap())
                .unwrap();
            Ok::<_, Infallible>(Response::new(String::new()))
        }
    };
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (stream, service) = (TokioIo::new(stream), service_fn(take.clone()));
            tokio::spawn(http1::Builder::new().serve_connection(stream, service));
        }
    });
    (url, exports)
}

fn text<'a>(attributes: &'a [KeyValue], key: &str) -> Option<&'a str> {
    let attribute = attributes.iter().find(|it| it.key == key)?;
    match attribute.value.as_ref()?.value.as_ref()? {
        StringValue(text) => Some(text.as_str()),
        _ => None,
    }
}

#[tokio::test]
async fn spans_follow_the_client_and_are_sent_before_the_process_ends() {
    let (url, mut exports) = collector().await;
    let mut command = command(&[]);
    command
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", url)
        .env("OTEL_EXPORTER_OTLP_HEADERS", "x-key=open%20sesame")
        .env("OTEL_BSP_SCHEDULE_DELAY", "600000");
    let requests = [
        traced_call("01"),
        traced_call("00"),
        ("made/up", json!({})),
        ("tasks/get", json!({})),
    ];
    log_of(&mut command, &requests).await;

    let export = &exports.try_recv().unwrap().resource_spans[0];
    let service = &export.resource.as_ref().unwrap().attributes;
    assert_eq!(text(service, "service.name"), Some("probe"));
    let mut spans = export.scope_spans[0].spans.clone();
    spans.sort_by_key(|span| span.name.clone());
    let names: Vec<_> = spans.iter().map(|span| span.name.as_str()).collect();
    assert_eq!(names, ["other", "tasks/get", "tools/call whoami"]);
    let (unknown, call) = (&spans[0], &spans[2]);
    assert_eq!(call.trace_id, [1; 16]);
    assert_eq!(call.parent_span_id, [2; 8]);
    assert!(unknown.parent_span_id.is_empty());
    for (span, key, value) in [
        (call, "mcp.method.name", Some("tools/call")),
        (call, "mcp.protocol.version", Some("2026-07-28")),
        (call, "gen_ai.tool.name", Some("whoami")),
        (call, "jsonrpc.request.id", Some("0")),
        (call, "network.transport", Some("pipe")),
        (unknown, "rpc.response.status_code", Some("-32601")),
        (unknown, "error.type", None),
    ] {
        assert_eq!(text(&span.attributes, key), value, "{key}");
    }

    log_of(command.env("OTEL_SDK_DISABLED", "true"), &requests).await;
    assert!(exports.try_recv().is_err());
}
