use std::io::ErrorKind;
use std::time::Duration;

use mcp_gen_runtime::client::sign_in::{OAuthClient, SavedTokens, SignIn, TokenFolder, TokenStore};
use mcp_gen_runtime::client::{Client, ClientError, Hub, HubConfig, Transport};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use url::{Position, Url};

use crate::mock_issuer::MockIssuer;

/// As the first release that signs in wrote it. Never change it: it must open for ever.
const VERSION_1: &str = r#"{
  "version": 1,
  "server": "ORIGIN/mcp",
  "resource": "ORIGIN/mcp",
  "issuer": "ORIGIN",
  "client": {
    "id": "app",
    "secret": "app-secret",
    "authMethod": "client_secret_basic",
    "isDynamic": false,
    "redirectUrl": "http://localhost:8123/callback"
  },
  "scopes": ["read"],
  "accessToken": "access-0",
  "refreshToken": "refresh-0"
}"#;

async fn connect(mock: &MockIssuer, sign_in: SignIn) -> Result<Client, ClientError> {
    let settings = Client::builder().sign_in(sign_in);
    settings.connect(Transport::http(&mock.url)).await
}

async fn twenty_calls(client: &Client) -> Vec<Result<Value, ClientError>> {
    let calls = (0..20).map(|_| client.request("m", ()).into_future());
    calls.collect::<JoinSet<_>>().join_all().await
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(outcome: Result<T, ClientError>, part: &str) {
    let error = outcome.unwrap_err();
    let text = format!("{error} {error:?}");
    assert!(text.contains(part), "expected `{part}` in: {text}");
    for secret in ["access-", "refresh-", "the-code", "app-secret"] {
        assert!(!text.contains(secret), "{text}");
    }
}

#[tokio::test]
async fn twenty_calls_share_one_refresh_and_an_outage_costs_no_sign_in() {
    let mock = MockIssuer::start().await;
    let client = connect(&mock, mock.willing_user()).await.unwrap();
    mock.state.lock().is_expired = true;
    mock.state.lock().token_reply = Some((503, r#"{"error": "server_error"}"#.into()));
    for outcome in twenty_calls(&client).await {
        assert_says(outcome, "HTTP 503");
    }
    mock.state.lock().token_reply = None;
    assert!(twenty_calls(&client).await.iter().all(Result::is_ok));
    let state = mock.state.lock();
    assert_eq!(
        state.grants,
        ["authorization_code", "refresh_token", "refresh_token"]
    );
    assert_eq!(state.asked, ["read"]);
}

#[tokio::test]
async fn the_user_is_asked_again_once_the_refresh_token_is_refused() {
    let mock = MockIssuer::start().await;
    let user = mock.willing_user();
    connect(&mock, user.clone()).await.unwrap();
    let client = connect(&mock, user).await.unwrap();
    mock.state.lock().issued += 1;
    assert!(twenty_calls(&client).await.iter().all(Result::is_ok));
    let grants = &mock.state.lock().grants;
    assert_eq!(
        *grants,
        ["authorization_code", "refresh_token", "authorization_code"]
    );
}

#[tokio::test]
async fn a_refused_refresh_is_explained_and_asks_the_user_only_if_that_can_help() {
    let unknown = r#"{"error": "invalid_client"}"#;
    for (status, body, is_dynamic, cause, asks) in [
        (403, "<p>refresh-0</p>", false, "HTTP 403 Forbidden", true),
        (401, unknown, true, "invalid_client", true),
        (401, unknown, false, "invalid_client", false),
    ] {
        let mock = MockIssuer::start().await;
        let (_folder, store) = saved(&mock, |json| json.replace("false", &is_dynamic.to_string()));
        mock.state.lock().is_expired = true;
        mock.state.lock().token_reply = Some((status, body.into()));
        let (tell, told) = std::sync::mpsc::channel();
        let user = mock.willing_user().store(store);
        let user = user.on_ended(move |notice| tell.send(notice.to_owned()).unwrap());
        assert_says(connect(&mock, user).await, cause);
        let notice = format!(
            "the sign-in to {} has ended: its issuer gave no token: {cause}",
            mock.url
        );
        assert_eq!(told.try_recv().ok(), asks.then_some(notice));
        assert_eq!(mock.state.lock().asked.len(), usize::from(asks));
    }
}

#[tokio::test]
async fn scopes_add_up_but_not_without_end() {
    let mock = MockIssuer::start().await;
    let client = connect(&mock, mock.willing_user()).await.unwrap();
    assert_says(client.request("greedy", ()).await, "HTTP 403");
    let expected = [
        "read",
        "more-1 read",
        "more-1 more-2 read",
        "more-1 more-2 more-3 read",
    ];
    assert_eq!(mock.state.lock().asked, expected);
}

#[tokio::test]
async fn loopback_waits_for_the_right_state_and_a_slow_user_causes_no_timeout() {
    const TIMEOUT: Duration = Duration::from_secs(2);
    async fn get(url: &str) -> String {
        let url = Url::parse(url).unwrap();
        let mut stream = TcpStream::connect(url.authority()).await.unwrap();
        let request = format!(
            "GET {} HTTP/1.1\r\nHost: a\r\n\r\n",
            &url[Position::BeforePath..]
        );
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut page = String::new();
        stream.read_to_string(&mut page).await.unwrap();
        page
    }
    let mock = MockIssuer::start().await;
    let issuer = mock.clone();
    let user = SignIn::new("test").on_link(move |link| {
        let back = issuer.consent(&link);
        async move {
            let _idle = TcpStream::connect(Url::parse(&back)?.authority()).await?;
            assert!(get(&format!("{back}x")).await.starts_with("HTTP/1.1 404"));
            tokio::time::sleep(TIMEOUT + TIMEOUT / 4).await;
            assert!(get(&back).await.starts_with("HTTP/1.1 200"));
            Ok(())
        }
    });
    let settings = Client::builder().sign_in(user).timeout(TIMEOUT);
    settings.connect(Transport::http(&mock.url)).await.unwrap();
}

#[tokio::test]
async fn bad_metadata_is_refused_before_the_user_is_asked() {
    let huge = "x".repeat(1 << 20);
    for (key, value, cause) in [
        (
            "authorization_endpoint",
            json!("file:///etc/hosts"),
            "neither https",
        ),
        (
            "authorization_endpoint",
            json!("javascript:alert(1)"),
            "neither https",
        ),
        (
            "token_endpoint",
            json!("ftp://127.0.0.1/token"),
            "neither https",
        ),
        (
            "registration_endpoint",
            json!("http://a:b@127.0.0.1/"),
            "user name",
        ),
        ("registration_endpoint", Value::Null, "give its ID"),
        ("code_challenge_methods_supported", json!(["plain"]), "PKCE"),
        ("issuer", json!("https://other.example"), "another issuer"),
        ("padding", json!(huge), "more than 1048576 bytes"),
    ] {
        let mock = MockIssuer::start().await;
        mock.state.lock().issuer_metadata[key] = value;
        assert_says(connect(&mock, mock.willing_user()).await, cause);
        assert!(mock.state.lock().asked.is_empty(), "{key}");
    }
    for (key, value, cause) in [
        ("padding", json!(huge), "more than 1048576 bytes"),
        ("authorization_servers", json!(1), "not OAuth metadata"),
    ] {
        let mock = MockIssuer::start().await;
        mock.state.lock().resource_metadata[key] = value;
        mock.state.lock().issuer_metadata = Value::Null;
        assert_says(connect(&mock, mock.willing_user()).await, cause);
    }
    for path in ["/mc", "/mcp/inner", "/other", "/mcp?tenant=a"] {
        let mock = MockIssuer::start().await;
        mock.state.lock().resource_metadata["resource"] = format!("{}{path}", mock.origin).into();
        assert_says(
            connect(&mock, mock.willing_user()).await,
            "another resource",
        );
    }
}

#[tokio::test]
async fn no_error_repeats_a_token_or_a_secret() {
    for (status, body, cause) in [
        (
            400,
            r#"{"error": "invalid_grant", "error_description": "the-code, app-secret"}"#,
            "invalid_grant",
        ),
        (200, r#"{"error": "bad_client"}"#, "bad_client"),
        (200, r#"{"access_token": ["access-1"]}"#, "neither a token"),
        (
            200,
            r#"{"access_token": "access-1\r\nX: y"}"#,
            "neither a token",
        ),
        (
            200,
            r#"{"access_token": "access-9"}"#,
            "I do not know Bearer [redacted]",
        ),
    ] {
        let mock = MockIssuer::start().await;
        mock.state.lock().token_reply = Some((status, body.into()));
        let client = OAuthClient::new().id("app").secret("app-secret");
        let settings = Client::builder().sign_in(mock.willing_user());
        assert_says(
            settings
                .connect(Transport::http(&mock.url).oauth(client))
                .await,
            cause,
        );
        assert_eq!(mock.state.lock().asked.len(), 1);
    }
}

#[tokio::test]
async fn only_a_good_result_may_repeat_the_token() {
    let mock = MockIssuer::start().await;
    let client = connect(&mock, mock.willing_user()).await.unwrap();
    let ask = |answer: &str| client.request("m", json!({"answer": answer}));
    let error = r#"{"jsonrpc": "2.0", "id": ID, "error": {"code": 1, "message": "TOKEN"}}"#;
    let event = format!("data: {error}\n\n");
    for answer in [error, event.as_str(), "no JSON, but TOKEN"] {
        assert_says(ask(answer).await, "Bearer [redacted]");
    }
    for (is_error, expected) in [(true, "Bearer [redacted]"), (false, "Bearer access-1")] {
        let result = json!({"isError": is_error, "said": "TOKEN"});
        let answer = format!(r#"{{"jsonrpc": "2.0", "id": ID, "result": {result}}}"#);
        assert_eq!(ask(&answer).await.unwrap()["said"], expected);
    }
}

#[tokio::test]
async fn a_401_stays_one_for_a_token_of_the_callers_own_or_a_server_with_no_oauth() {
    let mock = MockIssuer::start().await;
    let settings = Client::builder().sign_in(mock.willing_user());
    let own = Transport::http(&mock.url).header("authorization", "Bearer mine");
    assert_says(settings.connect(own).await, "HTTP 401");
    mock.state.lock().resource_metadata = Value::Null;
    mock.state.lock().issuer_metadata = Value::Null;
    assert_says(connect(&mock, mock.willing_user()).await, "HTTP 401");
    assert!(mock.state.lock().asked.is_empty());
}

#[tokio::test]
async fn a_hub_entry_gives_client_credentials_only_to_its_issuer() {
    let mock = MockIssuer::start().await;
    let entry = |issuer: &str| {
        let oauth = json!({"clientId": "app", "clientSecret": "app-secret", "issuer": issuer,
            "grantType": "client_credentials", "audiences": ["a"]});
        json!({"url": mock.url, "oauth": oauth})
    };
    let servers = json!({"good": entry(&mock.origin), "moved": entry("https://other.example")});
    let config: HubConfig = json!({"servers": servers}).to_string().parse().unwrap();
    assert!(config.warnings()[0].contains("`oauth.audiences` has no effect"));
    let hub = Hub::new();
    hub.connect("good", config.transport("good").unwrap())
        .await
        .ok();
    assert_eq!(mock.state.lock().grants, ["client_credentials"]);
    let moved = hub
        .connect("moved", config.transport("moved").unwrap())
        .await;
    assert_says(moved, "not from https://other.example");
    assert_eq!(mock.state.lock().grants.len(), 1);
}

fn saved(
    mock: &MockIssuer,
    change: impl FnOnce(String) -> String,
) -> (tempfile::TempDir, TokenFolder) {
    let folder = tempfile::tempdir().unwrap();
    let store = TokenFolder::new(folder.path().join("tokens"));
    let json = change(VERSION_1.into()).replace("ORIGIN", &mock.origin);
    let tokens = SavedTokens::from_json(json.as_bytes()).unwrap();
    store.save(&mock.url, &tokens).unwrap();
    (folder, store)
}

#[tokio::test]
async fn version_1_opens_whole_and_is_refreshed_with_nobody_there() {
    let with_bom = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let written = SavedTokens::from_json(with_bom.as_bytes())
        .unwrap()
        .to_json();
    assert_eq!(
        written.parse::<Value>().unwrap(),
        VERSION_1.parse::<Value>().unwrap()
    );

    let mock = MockIssuer::start().await;
    let (_folder, store) = saved(&mock, |json| json);
    mock.state.lock().is_expired = true;
    connect(&mock, SignIn::new("test").store(store.clone()))
        .await
        .unwrap();
    assert!(
        store
            .load(&mock.url)
            .unwrap()
            .unwrap()
            .to_json()
            .contains("refresh-1")
    );
}

#[tokio::test]
async fn an_empty_refresh_token_does_not_replace_the_saved_one() {
    let mock = MockIssuer::start().await;
    let (_folder, store) = saved(&mock, |json| json);
    let tokens = json!({"access_token": "access-1", "refresh_token": ""});
    mock.state.lock().issued = 1;
    mock.state.lock().token_reply = Some((200, tokens.to_string()));
    let nobody = SignIn::new("test").store(store.clone());
    connect(&mock, nobody).await.unwrap();
    let json = store.load(&mock.url).unwrap().unwrap().to_json();
    assert!(json.contains("access-1") && json.contains("refresh-0"));
}

#[test]
fn a_file_is_private_keeps_its_name_and_is_named_when_it_cannot_be_read() {
    let (server, folder) = ("https://example.com/mcp", tempfile::tempdir().unwrap());
    let store = TokenFolder::new(folder.path().join("tokens"));
    let tokens = SavedTokens::from_json(VERSION_1.as_bytes()).unwrap();
    assert!(!format!("{tokens:?}").contains("access-"));
    store.save(server, &tokens).unwrap();
    let file = folder
        .path()
        .join("tokens/example.com_c3d80a4ed901ee05b21755a88273b4a4.json");
    assert_eq!(file.parent().unwrap().read_dir().unwrap().count(), 1);
    #[cfg(unix)]
    for (path, mode) in [(&*file, 0o600), (file.parent().unwrap(), 0o700)] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(path.metadata().unwrap().mode() & 0o777, mode);
    }
    for (text, cause) in [
        (r#"{"version": 2}"#.to_owned(), "format version 2"),
        (String::new(), "damaged"),
        (VERSION_1[..VERSION_1.len() - 5].to_owned(), "damaged"),
        (VERSION_1.replace("\"version\"", "\"v\""), "no `version`"),
        (VERSION_1.replace("\"issuer\"", "\"i\""), "`issuer`"),
        (
            VERSION_1.replace(r#"["read"]"#, r#""access-0""#),
            "wrong type",
        ),
    ] {
        std::fs::write(&file, text).unwrap();
        let error = store.load(server).unwrap_err();
        let text = error.to_string();
        assert_eq!(error.kind(), ErrorKind::InvalidData);
        assert!(
            text.contains(cause) && text.contains("example.com_"),
            "{text}"
        );
        assert!(!text.contains("access-"), "{text}");
    }
    assert!(store.remove(server).unwrap() && !store.remove(server).unwrap());
}

#[tokio::test]
async fn saved_tokens_and_secrets_go_to_no_other_server_resource_or_issuer() {
    for (key, is_expired) in [("server", false), ("resource", true), ("issuer", true)] {
        let mock = MockIssuer::start().await;
        let field = format!(r#""{key}": "ORIGIN"#);
        let (_folder, store) = saved(&mock, |json| {
            json.replace(&field, &format!("{field}/other"))
        });
        mock.state.lock().is_expired = is_expired;
        let nobody = SignIn::new("test")
            .store(store)
            .unattended("come back later");
        assert_says(connect(&mock, nobody.clone()).await, "come back later");
        if key == "issuer" {
            let transport = Transport::http(&mock.url).oauth(OAuthClient::new().id("app"));
            let outcome = Client::builder().sign_in(nobody).connect(transport).await;
            assert_says(outcome, "belongs to");
        }
        assert!(mock.state.lock().grants.is_empty(), "{key}");
    }
}

#[tokio::test]
async fn each_query_has_its_own_tokens_and_is_not_saved() {
    let (mock, folder) = (MockIssuer::start().await, tempfile::tempdir().unwrap());
    let user = mock.willing_user().store(TokenFolder::new(folder.path()));
    let at = |query: &str| Transport::http(format!("{}{query}", mock.url));
    for (query, sign_ins) in [
        ("?key=hush1", 1),
        ("?key=hush1", 1),
        ("?key=hush2", 2),
        ("", 3),
    ] {
        let settings = Client::builder().sign_in(user.clone());
        settings.connect(at(query)).await.unwrap();
        assert_eq!(mock.state.lock().asked.len(), sign_ins, "{query}");
    }
    for file in folder.path().read_dir().unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        assert!(!text.contains("hush"), "{text}");
    }
    mock.state.lock().resource_metadata["resource"] = format!("{}?tenant=a", mock.url).into();
    for (query, cause) in [
        ("?tenant=b", "another resource"),
        ("?key=1&tenant=a", "consent"),
    ] {
        let settings = Client::builder().sign_in(SignIn::new("test"));
        assert_says(settings.connect(at(query)).await, cause);
    }
}

#[tokio::test]
async fn a_client_metadata_url_is_https_with_a_path() {
    let mock = MockIssuer::start().await;
    let user = |url: &str| mock.willing_user().client_metadata_url(url);
    for url in [
        "client.json",
        "http://127.0.0.1/client.json",
        "https://app.example",
        "https://app.example/",
        "https://app.example/client.json#a",
        "https://me@app.example/client.json",
    ] {
        assert_says(connect(&mock, user(url)).await, "https, with a path");
    }
    connect(&mock, user("https://app.example/client.json"))
        .await
        .unwrap();
}
