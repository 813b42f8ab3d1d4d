//! Messages that are far too long or too deep are refused, cheaply, by a real process.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::Child;

use crate::support::{Program, command, soon};

const PIECE: usize = 1_000_000;
const PIECES: usize = 100;
const OPENING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping","params":{"filler":"#;

/// Both kinds of nesting, and arrays that never close.
fn deep_messages() -> [String; 3] {
    const DEPTH: usize = 100_000;
    [
        format!("{OPENING}{}{}}}}}", "[".repeat(DEPTH), "]".repeat(DEPTH)),
        format!(
            "{OPENING}{}1{}}}}}",
            r#"{"a":"#.repeat(DEPTH),
            "}".repeat(DEPTH)
        ),
        "[".repeat(DEPTH),
    ]
}

const DEEP_CODES: [i32; 3] = [-32600, -32600, -32700];

fn assert_stayed_small(process: &Child) {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", process.id().unwrap())).unwrap();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap();
    let kibibytes: usize = peak.trim().trim_end_matches(" kB").parse().unwrap();
    println!("peak resident memory: {kibibytes} KiB");
    assert!(kibibytes < 45 * 1024, "the server grew to {kibibytes} KiB");
}

#[tokio::test]
async fn on_stdio() {
    let mut process = command(&[])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = process.stdin.take().unwrap();
    let mut output = BufReader::new(process.stdout.take().unwrap()).lines();
    let mut send = async |text: &str| soon(input.write_all(text.as_bytes())).await.unwrap();
    let mut reply = async || -> Value {
        serde_json::from_str(&soon(output.next_line()).await.unwrap().unwrap()).unwrap()
    };

    send(&format!("{OPENING}\"")).await;
    let piece = "x".repeat(PIECE);
    for sent in 1..=PIECES {
        send(&piece).await;
        // Just past the limit, long before the line ends.
        if sent == 5 {
            let refusal = reply().await;
            assert_eq!(
                (&refusal["id"], &refusal["error"]["code"]),
                (&json!(1), &json!(-32600))
            );
        }
    }
    send("\"}}\n").await;
    for (message, code) in deep_messages().iter().zip(DEEP_CODES) {
        send(&format!("{message}\n")).await;
        assert_eq!(reply().await["error"]["code"], code);
    }

    let params = json!({"name": "whoami", "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }});
    send(&format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params})
    ))
    .await;
    assert_eq!(reply().await["result"]["structuredContent"], json!({}));
    assert_stayed_small(&process);
}

#[tokio::test]
async fn on_http() {
    let Program { process, peer } = Program::serve(&mut command(&["--http", "127.0.0.1:0"])).await;
    let filler = "x".repeat(PIECE);
    // The framing, each piece of the body, and how many of those it takes to be refused.
    for (framing, piece, enough) in [
        (
            format!("Content-Length: {}", PIECE * PIECES),
            filler.clone(),
            0,
        ),
        (
            "Transfer-Encoding: chunked".to_owned(),
            format!("{PIECE:x}\r\n{filler}\r\n"),
            5,
        ),
    ] {
        let mut stream = TcpStream::connect(peer.address).await.unwrap();
        let head = format!("POST /mcp HTTP/1.1\r\nHost: localhost\r\n{framing}\r\n\r\n");
        stream
            .write_all((head + &piece.repeat(enough)).as_bytes())
            .await
            .unwrap();
        let mut status = [0; 12];
        soon(stream.read_exact(&mut status)).await.unwrap();
        assert_eq!(&status, b"HTTP/1.1 413", "{framing}");
        for _ in enough..PIECES {
            if soon(stream.write_all(piece.as_bytes())).await.is_err() {
                break;
            }
        }
    }
    for (message, code) in deep_messages().iter().zip(DEEP_CODES) {
        let refusal = peer.send("POST", "/mcp", message).await;
        assert_eq!(refusal.status(), 400);
        assert_eq!(refusal.json().await["error"]["code"], code);
    }
    assert_eq!(peer.whoami().await.output().await, json!({}));
    assert_stayed_small(&process);
}
