//! Starting and stopping.

use std::time::Duration;

use mcp_gen_operations_tests::probe;
use mcp_gen_runtime::{Context, Progress};
use serde_json::json;
use tokio::net::TcpListener;

use crate::support::{eventually, listen, serve, soon};

#[tokio::test]
async fn a_port_in_use_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = taken.local_addr().unwrap();
    let error = probe()
        .0
        .build()
        .unwrap()
        .serve_http(address)
        .await
        .unwrap_err();
    let expected = format!("cannot listen on {address}; stop what uses that port");
    assert!(error.to_string().starts_with(&expected), "{error}");
}

#[tokio::test]
async fn the_last_handle_frees_the_port_and_ends_the_streams() {
    let (first, peer) = serve(|server| server).await;
    let mut stream = peer.session().await.get("/mcp").await;
    let second = first.clone();
    drop(first);
    assert_eq!(peer.status().await, 200);
    assert!(TcpListener::bind(peer.address).await.is_err());

    drop(second);
    assert_eq!(stream.data().await, None);
    eventually(async || TcpListener::bind(peer.address).await.is_ok()).await;
}

#[tokio::test]
async fn calls_in_flight_finish_before_the_server_stops() {
    let (builder, state) = probe();
    let (server, peer) =
        listen(builder.limits(|limits| limits.shutdown_grace = Duration::MAX)).await;
    let mut call = peer.call("wait", json!({})).await;
    assert_eq!(call.message().await["method"], "notifications/progress");
    let mut listener = peer
        .request("subscriptions/listen", json!({"notifications": {}}))
        .await;
    listener.message().await;

    let client = async {
        assert_eq!(listener.message().await["result"]["resultType"], "complete");
        state.release.add_permits(1);
        assert_eq!(
            call.message().await["result"]["content"][0]["text"],
            "released"
        );
        assert_eq!(call.data().await, None);
    };
    tokio::join!(soon(server.shutdown()), client);
}

#[tokio::test]
async fn a_call_that_outlasts_the_grace_period_gets_an_error() {
    let (server, peer) =
        serve(|server| server.limits(|limits| limits.shutdown_grace = Duration::ZERO)).await;
    let mut call = peer.session().await.call("wait", json!({})).await;
    call.message().await;
    soon(server.shutdown()).await;
    let error = &call.message().await["error"];
    assert_eq!(
        error["message"],
        "The server stopped before this call finished"
    );
}

#[tokio::test]
async fn so_does_one_that_spends_its_whole_budget_on_every_poll() {
    let (server, peer) = serve(|server| {
        let server = server.limits(|limits| limits.shutdown_grace = Duration::ZERO);
        server.before_call(async |context: Context, _| {
            context.progress(Progress::new(1.0)).await;
            loop {
                tokio::task::consume_budget().await;
            }
        })
    })
    .await;
    let mut call = peer.session().await.call("wait", json!({})).await;
    call.message().await;
    soon(server.shutdown()).await;
    assert_eq!(
        call.message().await["error"]["message"],
        "The server stopped before this call finished"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn sigterm_ends_the_streams_and_exits_zero() {
    use crate::support::{Program, command, signal};

    let Program { mut process, peer } =
        Program::serve(&mut command(&["--http", "127.0.0.1:0"])).await;
    let mut streams = [
        peer.session().await.get("/mcp").await,
        peer.get("/mcp/sse").await,
    ];
    streams[1].data().await.unwrap();
    signal(&process, "TERM");
    for stream in &mut streams {
        assert_eq!(stream.data().await, None);
    }
    assert_eq!(soon(process.wait()).await.unwrap().code(), Some(0));
}
