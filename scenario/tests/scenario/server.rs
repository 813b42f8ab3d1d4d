//! A server written by hand, so that it can break rules that the real runtime would keep.

use mcp_gen_runtime::client::Transport;
use mcp_gen_scenario::Target;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

pub(crate) fn in_process() -> Target {
    Target::transport(|| {
        let (near, far) = tokio::io::duplex(1 << 16);
        tokio::spawn(async move {
            let mut lines = BufReader::new(far).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                let text: String = respond(&line)
                    .iter()
                    .map(|message| format!("{message}\n"))
                    .collect();
                lines.get_mut().write_all(text.as_bytes()).await.ok();
            }
        });
        let (reader, writer) = tokio::io::split(near);
        Transport::pipe(reader, writer)
    })
}

pub(crate) async fn over_http() -> Target {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            serve(BufReader::new(stream)).await.ok();
        }
    });
    Target::url(url)
}

async fn serve(mut stream: BufReader<TcpStream>) -> std::io::Result<()> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).await? > 0 {}
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    stream.read_exact(&mut body).await?;
    let status = if head.contains("x-refuse: yes") {
        403
    } else {
        200
    };
    let events: String = respond(&String::from_utf8_lossy(&body))
        .iter()
        .map(|message| format!("data: {message}\n\n"))
        .collect();
    let response = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Type: text/event-stream\r\n\r\n{events}"
    );
    stream.write_all(response.as_bytes()).await
}

fn respond(text: &str) -> Vec<Value> {
    let Ok(request) = serde_json::from_str::<Value>(text) else {
        return vec![
            json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32700, "message": "not JSON"}}),
        ];
    };
    let (id, params) = (&request["id"], &request["params"]);
    let result = |result: Value| json!({"jsonrpc": "2.0", "id": id, "result": result});
    let error = |code: i64, data: Value| json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": "no", "data": data}});
    let notification =
        |method: &str, params: Value| json!({"jsonrpc": "2.0", "method": method, "params": params});
    let progress = |n: u8| {
        notification(
            "notifications/progress",
            json!({"progressToken": params["_meta"]["progressToken"], "progress": n}),
        )
    };
    let arguments = &params["arguments"];
    match (
        request["method"].as_str().unwrap_or_default(),
        params["name"].as_str().unwrap_or_default(),
    ) {
        ("server/discover", _) => vec![result(
            json!({"supportedVersions": ["2026-07-28"], "capabilities": {}}),
        )],
        ("tools/list", _) => {
            let schema = json!({"properties": {"n": {"type": "integer"}}});
            vec![result(
                json!({"tools": [{"name": "echo", "outputSchema": schema}, {"name": "bare", "outputSchema": schema}]}),
            )]
        }
        ("tools/call", "echo") => vec![result(
            json!({"structuredContent": arguments, "content": [{"text": arguments.to_string()}]}),
        )],
        ("tools/call", "bare") => vec![result(json!({"content": []}))],
        ("tools/call", "fail") => vec![result(
            json!({"isError": true, "content": [{"text": "bad title"}]}),
        )],
        ("tools/call", "say") => vec![result(
            json!({"isError": true, "content": [{"text": arguments["text"]}]}),
        )],
        ("tools/call", "refuse") => {
            vec![error(-32602, json!({"violations": [{"path": "/title"}]}))]
        }
        ("tools/call", "count") => vec![progress(1), progress(2), result(json!({}))],
        ("tools/call", "hang") => vec![progress(1)],
        ("tools/call", "ask") if params["inputResponses"].is_null() => {
            let form = |field: &str| json!({"method": "elicitation/create", "params": {"requestedSchema": {"properties": {field: {}}}}});
            vec![result(
                json!({"resultType": "input_required", "inputRequests": {"a": form("x"), "b": form("y")}}),
            )]
        }
        ("tools/call", "ask") => vec![result(
            json!({"structuredContent": params["inputResponses"]}),
        )],
        ("resources/read" | "prompts/get", _) => vec![result(params.clone())],
        ("notifications/shout", _) => vec![notification("notifications/message", params.clone())],
        _ if id.is_null() => Vec::new(),
        _ => vec![error(-32601, Value::Null)],
    }
}
