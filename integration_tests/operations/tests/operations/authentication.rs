//! The static token and the authentication hook.

use std::time::Duration;

use http_body_util::BodyExt;
use mcp_gen_operations_tests::probe;
use mcp_gen_runtime::{Builder, Caller, OAuth, Rejection};
use serde_json::{Value, json};
use tower_service::Service;

use crate::support::{Program, build_error, command, failure, serve, with_users};

#[tokio::test]
async fn only_the_whole_token_gets_in() {
    let (_server, peer) = serve(|server| server.bearer_token("open-sesame")).await;

    let nameless = peer.whoami().await;
    assert_eq!(
        (nameless.status(), nameless.header("www-authenticate")),
        (401, "Bearer")
    );
    for wrong in ["open", "open-sesame!", "OPEN-SESAME"] {
        let answer = peer.bearing(wrong).whoami().await;
        assert_eq!(answer.status(), 401, "{wrong}");
        assert_eq!(
            answer.header("www-authenticate"),
            r#"Bearer error="invalid_token""#
        );
    }
    assert_eq!(
        peer.with("authorization", "Basic open-sesame")
            .status()
            .await,
        401
    );

    let holder = peer.with("authorization", "bearer open-sesame");
    assert_eq!(holder.whoami().await.output().await, json!({}));
    holder.call("touch", json!({"id": 1})).await.result().await;
}

#[tokio::test]
async fn every_way_in_needs_the_token() {
    let (_server, peer) = serve(|server| server.bearer_token("open-sesame")).await;
    let thief = peer.bearing("open-sesame").session().await.bearing("guess");
    for (method, path) in [
        ("POST", "/mcp"),
        ("GET", "/mcp"),
        ("DELETE", "/mcp"),
        ("GET", "/mcp/sse"),
        ("POST", "/mcp/sse?sessionId=1"),
        ("POST", "/mcp?access_token=open-sesame"),
    ] {
        assert_eq!(
            thief.send(method, path, "").await.status(),
            401,
            "{method} {path}"
        );
    }
}

#[tokio::test]
async fn a_program_takes_its_token_from_the_environment() {
    let http = || command(&["--http", "127.0.0.1:0"]);
    let program = Program::serve(http().env("MCP_TOKEN", "open-sesame\n")).await;
    assert_eq!(program.peer.status().await, 401);
    assert_eq!(program.peer.bearing("open-sesame").status().await, 200);

    let (code, complaint) = failure(http().env("MCP_TOKEN", "")).await;
    assert_eq!(code, Some(1));
    assert!(complaint.contains("not empty"), "{complaint}");
}

#[tokio::test]
async fn a_hook_names_the_caller_and_its_scopes() {
    let (_server, peer) = serve(with_users).await;

    let nameless = peer.whoami().await;
    assert_eq!(nameless.status(), 401);
    assert_eq!(nameless.header("www-authenticate"), r#"User realm="probe""#);
    assert_eq!(nameless.json().await["error"]["message"], "Who are you?");

    let (ada, bob) = (peer.with("x-user", "ada"), peer.with("x-user", "bob"));
    assert_eq!(
        ada.whoami().await.output().await,
        json!({"subject": "ada", "plan": "pro"})
    );
    assert_eq!(bob.whoami().await.output().await, json!({"subject": "bob"}));

    ada.call("touch", json!({"id": 1})).await.result().await;
    let refused = bob.call("touch", json!({"id": 1})).await;
    assert_eq!(refused.status(), 403);
    assert_eq!(
        refused.header("www-authenticate"),
        r#"Bearer error="insufficient_scope", scope="notes:write""#
    );
}

#[tokio::test]
async fn a_hook_that_fails_lets_nobody_in_and_tells_no_cause() {
    let (_server, peer) = serve(|server| {
        server
            .limits(|limits| limits.body_timeout = Duration::from_millis(50))
            .authenticate(|request| async move {
                match request.headers["x-case"].as_bytes() {
                    b"banned" => Err(Rejection::forbidden("You are banned")),
                    b"broken" => Err(Rejection::unavailable("secret cause")),
                    b"smuggling" => {
                        Err(Rejection::unauthorized("No").with_challenge("A\r\nX-Evil: 1"))
                    }
                    b"stuck" => std::future::pending().await,
                    _ => panic!("secret cause"),
                }
            })
    })
    .await;
    for (case, status, challenge) in [
        ("banned", 403, ""),
        ("broken", 503, ""),
        ("smuggling", 401, "Bearer"),
        ("stuck", 503, ""),
        ("panicking", 503, ""),
    ] {
        let answer = peer.with("x-case", case).whoami().await;
        assert_eq!(
            (answer.status(), answer.header("www-authenticate")),
            (status, challenge),
            "{case}"
        );
        assert!(
            !answer.json().await.to_string().contains("secret"),
            "{case}"
        );
    }
}

#[test]
fn two_schemes_are_refused_by_name() {
    type Scheme = (&'static str, fn(Builder) -> Builder);
    let schemes: [Scheme; 3] = [
        ("a bearer token", |server| server.bearer_token("secret")),
        ("an authentication hook", with_users),
        ("OAuth", |server| {
            server.oauth(OAuth::new("http://127.0.0.1/a", "http://127.0.0.1/mcp"))
        }),
    ];
    for (first, second) in [(0, 1), (0, 2), (1, 2)] {
        let ((one, set_one), (other, set_other)) = (schemes[first], schemes[second]);
        let error = build_error(|server| set_one(set_other(server)));
        assert!(error.contains(one) && error.contains(other), "{error}");
    }
}

#[tokio::test]
async fn a_token_does_not_widen_the_caller_that_middleware_found() {
    let server = probe().0.bearer_token("open-sesame").build().unwrap();
    let mut service = server.http_service();
    let mut touch = async |token: &str| {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({"name": "touch", "arguments": {"id": 1}, "_meta": meta});
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let request = hyper::Request::post("/")
            .header("authorization", format!("Bearer {token}"))
            .header("mcp-protocol-version", "2026-07-28")
            .header("mcp-method", "tools/call")
            .header("mcp-name", "touch")
            .extension(Caller::new("bob", ["notes:read"]))
            .body(message.to_string());
        let response = service.call(request.unwrap()).await.unwrap();
        let status = response.status().as_u16();
        let body = response.collect().await.unwrap().to_bytes();
        (status, serde_json::from_slice::<Value>(&body).unwrap())
    };
    assert_eq!(touch("guess").await.0, 401);
    let (status, reply) = touch("open-sesame").await;
    assert_eq!(
        (status, &reply["error"]["data"]["scopes"]),
        (403, &json!(["notes:write"]))
    );
}
