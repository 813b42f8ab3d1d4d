//! HTTPS, in HTTP/1.1 and HTTP/2.

use std::fs;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::Request;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use mcp_gen_operations_tests::probe;
use mcp_gen_runtime::Builder;
use serde_json::json;
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::{ClientConfig, RootCertStore, crypto};

use crate::support::{build_error, command, failure, listen, serve, soon};

struct Identity {
    folder: TempDir,
    roots: RootCertStore,
}

impl Identity {
    /// Its files are saved as Notepad would.
    fn new() -> Self {
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        let (folder, mut roots) = (TempDir::new().unwrap(), RootCertStore::empty());
        for (name, pem) in [
            ("cert.pem", made.cert.pem()),
            ("key.pem", made.signing_key.serialize_pem()),
        ] {
            let saved = format!("\u{feff}{}", pem.replace('\n', "\r\n"));
            fs::write(folder.path().join(name), saved).unwrap();
        }
        roots.add(made.cert.der().clone()).unwrap();
        Self { folder, roots }
    }

    fn secure(&self, builder: Builder) -> Builder {
        let folder = self.folder.path();
        builder.tls(folder.join("cert.pem"), folder.join("key.pem"))
    }

    async fn connect(&self, address: SocketAddr, protocol: &str) -> TokioIo<TlsStream<TcpStream>> {
        #[allow(deprecated, reason = "the test needs no post-quantum key exchange")]
        let provider = Arc::new(crypto::ring::default_provider());
        let mut config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(self.roots.clone())
            .with_no_client_auth();
        config.alpn_protocols = vec![protocol.as_bytes().to_vec()];
        let stream = TcpStream::connect(address).await.unwrap();
        let connector = TlsConnector::from(Arc::new(config));
        let connecting = connector.connect("localhost".try_into().unwrap(), stream);
        TokioIo::new(soon(connecting).await.unwrap())
    }
}

fn call(host: &str, tool: &str) -> Request<String> {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "progressToken": 1,
    });
    let params = json!({"name": tool, "_meta": meta});
    let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    Request::post(format!("https://{host}/mcp"))
        .header("mcp-protocol-version", "2026-07-28")
        .header("mcp-method", "tools/call")
        .header("mcp-name", tool)
        .body(message.to_string())
        .unwrap()
}

#[tokio::test]
async fn http_2_serves_calls_side_by_side_and_lets_them_finish_at_a_stop() {
    let (identity, (builder, state)) = (Identity::new(), probe());
    let (server, peer) = listen(identity.secure(builder)).await;
    assert_eq!(server.url(), format!("https://{}/mcp", peer.address));
    let stream = identity.connect(peer.address, "h2").await;
    let (mut sender, connection) = http2::handshake(TokioExecutor::new(), stream)
        .await
        .unwrap();
    tokio::spawn(connection);

    let waiting = soon(sender.send_request(call("localhost", "wait")))
        .await
        .unwrap();
    for (host, status) in [("localhost", 200), ("other.example", 403)] {
        let answer = soon(sender.send_request(call(host, "whoami")))
            .await
            .unwrap();
        assert_eq!(answer.status().as_u16(), status);
    }
    let client = async {
        state.release.add_permits(1);
        soon(waiting.into_body().collect())
            .await
            .unwrap()
            .to_bytes()
    };
    let ((), events) = tokio::join!(biased; soon(server.shutdown()), client);
    assert!(String::from_utf8_lossy(&events).contains("released"));
}

#[tokio::test]
async fn http_2_takes_a_long_token_and_resets_a_reply_that_is_not_read() {
    let identity = Identity::new();
    let (_server, peer) = serve(|server| {
        identity
            .secure(server)
            .limits(|limits| limits.write_timeout = Duration::from_secs(1))
    })
    .await;
    let stream = identity.connect(peer.address, "h2").await;
    let mut builder = http2::Builder::new(TokioExecutor::new());
    builder.initial_stream_window_size(0_u32);
    let (mut sender, connection) = builder.handshake(stream).await.unwrap();
    tokio::spawn(connection);

    // The connection outlives the first reply.
    for tool in ["whoami", "wait"] {
        let mut request = call("localhost", tool);
        let token = format!("Bearer {}", "x".repeat(16 * 1024));
        request
            .headers_mut()
            .insert("authorization", token.parse().unwrap());
        let answer = soon(sender.send_request(request)).await.unwrap();
        assert_eq!(answer.status().as_u16(), 200);
        assert!(soon(answer.into_body().collect()).await.is_err());
    }
}

#[tokio::test]
async fn http_1_works_too() {
    let identity = Identity::new();
    let (_server, peer) = serve(|server| identity.secure(server)).await;
    let stream = identity.connect(peer.address, "http/1.1").await;
    let (mut sender, connection) = http1::handshake(stream).await.unwrap();
    tokio::spawn(connection);
    let answer = soon(sender.send_request(call("localhost", "whoami"))).await;
    assert_eq!(answer.unwrap().status().as_u16(), 200);
}

#[tokio::test]
async fn a_silent_connection_is_closed_before_its_handshake_and_after() {
    let identity = Identity::new();
    let (_server, peer) = serve(|server| {
        identity.secure(server).limits(|limits| {
            limits.header_timeout = Duration::from_secs(2);
            limits.idle_timeout = Some(Duration::from_millis(100));
            limits.write_timeout = Duration::from_secs(1);
        })
    })
    .await;
    let mut before = TcpStream::connect(peer.address).await.unwrap();
    let mut after = identity.connect(peer.address, "h2").await.into_inner();
    // With no goodbye in TLS, the end may come as an error.
    let _ = soon(after.read_to_end(&mut Vec::new())).await;
    assert_eq!(soon(before.read(&mut [0; 1])).await.unwrap(), 0);
}

#[tokio::test]
async fn a_wrong_file_is_named() {
    let (own, other) = (Identity::new(), Identity::new());
    let file = |name: &str| own.folder.path().join(name);
    for (certificate, key, cause) in [
        ("none.pem", file("key.pem"), r#"none.pem" for TLS"#),
        (
            "key.pem",
            file("key.pem"),
            r#"key.pem" holds no certificate"#,
        ),
        (
            "cert.pem",
            file("cert.pem"),
            r#"cert.pem" holds no unencrypted private key"#,
        ),
        (
            "cert.pem",
            other.folder.path().join("key.pem"),
            "cannot use the key",
        ),
    ] {
        let error = build_error(|server| server.tls(file(certificate), key));
        assert!(error.contains(cause), "{error}");
    }
    let (code, said) = failure(&mut command(&[
        "--http",
        "127.0.0.1:0",
        "--tls-key",
        "key.pem",
    ]))
    .await;
    assert!(code == Some(2) && said.contains("--tls-cert"), "{said}");
}
