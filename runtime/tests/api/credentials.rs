//! Each kind of credential reaches the API, and goes nowhere else.

use mcp_gen_runtime::http::HeaderMap;
use mcp_gen_runtime::{Caller, Error};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::bridge::{Bridge, Called, assert_has, call, message};
use crate::recorder::{Received, Recorder, answer, json, ok};

const SECRET: &str = "s3cret/+value";

/// A secret in a file, which lasts as long as the folder.
fn secret() -> (Value, TempDir) {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("secret");
    std::fs::write(&file, format!("{SECRET}\n")).unwrap();
    (json!({"file": file}), folder)
}

fn unset() -> Value {
    json!({"bearer": {"env": "MCP_GEN_TEST_UNSET"}})
}

fn echo(request: &Received, status: u16) -> crate::recorder::Answer {
    json(
        status,
        json!({"line": request.line, "headers": request.headers}),
    )
}

#[tokio::test]
async fn each_kind_is_sent_and_never_comes_back() {
    let (secret, _folder) = secret();
    let key = |place, name| json!({"apiKey": {"in": place, "name": name, "value": secret}});
    let token = json!({"apiKey": {"in": "header", "name": "Authorization", "value": secret, "prefix": "Token "}});
    for (auth, header, expected) in [
        (
            json!({"bearer": secret}),
            "authorization",
            "Bearer s3cret/+value",
        ),
        (
            json!({"basic": {"user": "ada", "password": secret}}),
            "authorization",
            "Basic YWRhOnMzY3JldC8rdmFsdWU=",
        ),
        (
            json!({"basic": {"user": secret}}),
            "authorization",
            "Basic czNjcmV0Lyt2YWx1ZTo=",
        ),
        (token, "authorization", "Token s3cret/+value"),
        (key("cookie", "session"), "cookie", "session=s3cret/+value"),
        (
            json!({"all": [key("query", "key"), key("header", "X-Key")]}),
            "x-key",
            SECRET,
        ),
        (key("query", "key"), "", "GET /?key=s3cret%2F%2Bvalue"),
    ] {
        let api = Recorder::start(|request, count| echo(request, [200, 403][count])).await;
        let fields = json!([{"field": "key", "in": "query"}]);
        let bridge = Bridge::new(&api, "GET /").with("fields", fields);
        let server = bridge.api("auth", json!([unset(), auth, "none"])).build();
        for _ in 0..2 {
            let called = call(&server, json!({"key": "the model's"})).await;
            let request = api.last();
            assert_eq!(request.header(header).unwrap_or(&request.line), expected);
            assert_has(&called.line, "[redacted]");
            for spelling in ["s3cret", "YWRhOnMz", "czNjcmV0"] {
                assert!(!called.line.contains(spelling), "{}", called.line);
            }
        }
    }
}

#[tokio::test]
async fn a_missing_secret_stops_the_start_unless_a_header_stands_in() {
    let api = Recorder::start(|request, _| echo(request, 200)).await;
    let auth = json!([unset(), {"bearer": {"file": "no/such/file"}}]);
    let builder = || {
        Bridge::new(&api, "GET /")
            .api("auth", auth.clone())
            .builder()
    };
    assert_eq!(
        builder().build().unwrap_err().to_string(),
        "cannot use the API \"shop\": it has no credentials: the environment variable \
         MCP_GEN_TEST_UNSET is not set, and the file no/such/file does not exist"
    );
    let builder = builder().api_header("shop", "Authorization", format!("Bearer {SECRET}"));
    let builder = builder.api_header("shop", "X-Tenant", "acme");
    let called = call(
        &builder
            .api_url("shop", format!("{}/v2", api.url))
            .build()
            .unwrap(),
        "{}",
    )
    .await;
    assert_eq!(api.lines(), ["GET /v2/"]);
    assert_has(called.text(0), r#"["authorization","Bearer [redacted]"]"#);
    assert_has(called.text(0), r#"["x-tenant","acme"]"#);
}

#[tokio::test]
async fn wrong_options_are_refused_without_showing_their_values() {
    let api = Recorder::start(ok).await;
    let builder = || Bridge::new(&api, "GET /").builder();
    for (builder, expected) in [
        (
            builder().api_url("shoq", &api.url),
            "there is no API \"shoq\", only: shop",
        ),
        (builder().api_url("shop", "localhost:3000"), "is not a URL"),
        (
            builder().api_url("shop", api.url.replace("//", "//a:s3cret@")),
            "must have no user name",
        ),
        (
            builder().api_url("shop", format!("{}?key=s3cret", api.url)),
            "must have no query",
        ),
        (
            builder().api_header("shop", "X-Key", "s3cret\nb"),
            "line break",
        ),
        (
            builder().api_header("shop", "Bearer s3cret", ""),
            "name that is not valid",
        ),
        (
            Bridge::new(&api, "GET /").api("url", Value::Null).builder(),
            "give one with --api",
        ),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert_has(&error, expected);
        assert!(!error.contains("s3cret"), "{error}");
    }
}

#[tokio::test]
async fn a_secret_follows_a_redirect_only_within_the_origin() {
    let (secret, _folder) = secret();
    let other = Recorder::start(ok).await;
    let elsewhere = format!("{}/file?key=s3cret%2f%2bvalue", other.url);
    let api = Recorder::start(move |_, count| {
        answer(302, &[("location", ["/b?x=1", &elsewhere][count])], "")
    })
    .await;
    let auth = json!([{"apiKey": {"in": "query", "name": "key", "value": secret}}]);
    let called = Bridge::new(&api, "GET /a")
        .api("auth", auth)
        .call("{}")
        .await;
    assert_eq!(
        api.lines(),
        [
            "GET /a?key=s3cret%2F%2Bvalue",
            "GET /b?x=1&key=s3cret%2F%2Bvalue"
        ]
    );
    assert_has(
        called.failure(),
        &format!("{}/file?key=[redacted], which", other.url),
    );
    assert!(other.all().is_empty());
}

#[tokio::test]
async fn client_credentials_give_one_token_until_the_api_refuses_it() {
    let (secret, _folder) = secret();
    let api = Recorder::start(|request, count| match &*request.line {
        "POST /token" => json(
            200,
            json!({"access_token": format!("access-{count}"), "expires_in": 3600}),
        ),
        _ => echo(request, if count == 3 { 401 } else { 200 }),
    });
    let api = api.await;
    let client = json!({"tokenUrl": "/token", "clientId": "me", "clientSecret": secret, "scopes": ["a", "b"]});
    let server = Bridge::new(&api, "GET /")
        .api("auth", json!([{"clientCredentials": client}]))
        .build();
    let (first, second) = tokio::join!(call(&server, "{}"), call(&server, "{}"));
    for called in [first, second, call(&server, "{}").await] {
        assert_has(called.text(0), "Bearer [redacted]");
    }
    let all = api.all();
    let sent: Vec<_> = all
        .iter()
        .map(|it| it.header("authorization").unwrap())
        .collect();
    let (login, old) = ("Basic bWU6czNjcmV0JTJGJTJCdmFsdWU=", "Bearer access-0");
    assert_eq!(sent, [login, old, old, old, login, "Bearer access-4"]);
    assert_eq!(all[0].text(), "grant_type=client_credentials&scope=a%20b");
}

#[tokio::test]
async fn the_callers_token_is_exchanged_and_never_sent_to_the_api() {
    let (secret, _folder) = secret();
    let api = Recorder::start(ok).await;
    let issuer =
        Recorder::start(
            |request, _| match request.text().split_once("subject_token=mcp-") {
                Some((_, user)) => json(200, json!({"access_token": format!("api-{user}")})),
                None => json(400, json!({"error": "invalid_grant"})),
            },
        );
    let issuer = issuer.await;
    let client = json!({"tokenUrl": issuer.url, "clientId": "me", "clientSecret": secret, "audience": "shop", "clientAuth": "body"});
    let builder = Bridge::new(&api, "GET /")
        .api("auth", json!([{"tokenExchange": client}]))
        .builder();
    let builder = builder.authenticate(async |_| Ok(Caller::new("user", ["all"])));
    let server = builder.http_path("/mcp").build().unwrap();
    let http = server.serve_http("127.0.0.1:0").await.unwrap();
    let post = async |token: &str| {
        let body = message("tools/call", r#""name":"t""#, "");
        let request = format!(
            "POST /mcp HTTP/1.0\r\nhost: localhost\r\nauthorization: Bearer {token}\r\naccept: application/json\r\n\
             content-type: application/json\r\nmcp-protocol-version: 2026-07-28\r\nmcp-method: tools/call\r\n\
             mcp-name: t\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = tokio::net::TcpStream::connect(http.local_addr())
            .await
            .unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await.unwrap();
        Called::of(reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    };
    for user in ["ada", "bob", "ada"] {
        post(&format!("mcp-{user}")).await.result();
        assert_eq!(
            api.last().header("authorization").unwrap(),
            format!("Bearer api-{user}")
        );
    }
    assert_eq!(
        issuer
            .last()
            .text()
            .replace("urn%3Aietf%3Aparams%3Aoauth%3A", ""),
        "grant_type=grant-type%3Atoken-exchange&subject_token_type=token-type%3Aaccess_token&audience=shop\
         &client_id=me&client_secret=s3cret%2F%2Bvalue&subject_token=mcp-bob"
    );
    assert_has(post("revoked").await.error(-32603), "No access token");
    assert_has(call(&server, "{}").await.error(-32603), "no bearer token");
    assert_eq!(api.all().len(), 3);
}

#[tokio::test]
async fn a_hook_gives_headers_or_a_failure() {
    let api = Recorder::start(|request, _| echo(request, 200)).await;
    let builder = || {
        Bridge::new(&api, "GET /")
            .api("auth", json!(["hook"]))
            .builder()
    };
    assert_has(
        &builder().build().unwrap_err().to_string(),
        "api_credentials",
    );

    let giving = builder().api_credentials("shop", async |_| {
        Ok(HeaderMap::from_iter([(
            "x-api-key".parse()?,
            SECRET.parse()?,
        )]))
    });
    let called = call(&giving.build().unwrap(), "{}").await;
    assert_eq!(api.last().header("x-api-key"), Some(SECRET));
    assert_has(called.text(0), r#"["x-api-key","[redacted]"]"#);

    let failing = builder().api_credentials("shop", async |_| Err(Error::failed("Sign in first.")));
    assert_eq!(
        call(&failing.build().unwrap(), "{}").await.failure(),
        "Sign in first."
    );
}

#[tokio::test]
async fn a_hook_replaces_a_usual_header_with_all_of_its_values() {
    let api = Recorder::start(ok).await;
    let builder = Bridge::new(&api, "GET /").builder();
    let builder = builder.api_credentials("shop", async |_| {
        let mut headers = HeaderMap::new();
        headers.append("accept", "a/b".parse()?);
        headers.append("accept", "c/d".parse()?);
        Ok(headers)
    });
    call(&builder.build().unwrap(), "{}").await;
    let sent = api.last().headers;
    let accepted = sent.iter().filter(|header| header.0 == "accept");
    assert_eq!(Vec::from_iter(accepted.map(|it| &*it.1)), ["a/b", "c/d"]);
}
