//! A server that is its own issuer, on loopback, and replaces each refresh token that is used.

use std::collections::HashMap;
use std::sync::Arc;

use http::{Request, Response};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use mcp_gen_runtime::client::sign_in::SignIn;
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::mock_http::MockHttp;
use crate::peer::{discovered, reply};

#[derive(Default)]
pub(crate) struct State {
    /// Tokens are `access-N` and `refresh-N`, and only the last ones are good.
    pub(crate) issued: usize,
    pub(crate) is_expired: bool,
    pub(crate) grants: Vec<String>,
    /// The `scope` of each link that the user was sent to.
    pub(crate) asked: Vec<String>,
    pub(crate) resource_metadata: Value,
    pub(crate) issuer_metadata: Value,
    /// In place of the token endpoint's answer.
    pub(crate) token_reply: Option<(u16, String)>,
}

#[derive(Clone)]
pub(crate) struct MockIssuer {
    pub(crate) url: String,
    pub(crate) origin: String,
    pub(crate) state: Arc<Mutex<State>>,
}

impl MockIssuer {
    pub(crate) async fn start() -> Self {
        let MockHttp { listener, url } = MockHttp::start().await;
        let origin = url.trim_end_matches("/mcp").to_owned();
        let state = Arc::new(Mutex::new(State {
            resource_metadata: json!({"resource": url, "authorization_servers": [origin], "scopes_supported": ["read"]}),
            issuer_metadata: json!({
                "issuer": origin,
                "authorization_endpoint": format!("{origin}/authorize"),
                "token_endpoint": format!("{origin}/token"),
                "registration_endpoint": format!("{origin}/register"),
                "code_challenge_methods_supported": ["S256"],
            }),
            ..State::default()
        }));
        let mock = Self { url, origin, state };
        let serving = mock.clone();
        tokio::spawn(async move {
            loop {
                let (stream, mock) = (listener.accept().await.unwrap().0, serving.clone());
                let service = service_fn(move |request| mock.clone().respond(request));
                let server = hyper::server::conn::http1::Builder::new();
                tokio::spawn(server.serve_connection(TokioIo::new(stream), service));
            }
        });
        mock
    }

    /// Where the issuer sends a user who agrees.
    pub(crate) fn consent(&self, link: &str) -> String {
        let link = Url::parse(link).unwrap();
        let query: HashMap<_, _> = link.query_pairs().collect();
        assert_eq!(query["resource"], self.url);
        self.state.lock().asked.push(query["scope"].to_string());
        format!(
            "{}?code=the-code&state={}",
            query["redirect_uri"], query["state"]
        )
    }

    pub(crate) fn willing_user(&self) -> SignIn {
        let mock = self.clone();
        SignIn::new("test").redirect_to("https://app.example/back", move |link| {
            std::future::ready(Ok(mock.consent(&link)))
        })
    }

    async fn respond(self, request: Request<Incoming>) -> Result<Response<String>, hyper::Error> {
        let (head, body) = request.into_parts();
        let body = body.collect().await?.to_bytes();
        let mut state = self.state.lock();
        let mut response = Response::builder().header("content-type", "application/json");
        let (status, body) = match head.uri.path() {
            "/.well-known/oauth-protected-resource/mcp" => {
                (200, state.resource_metadata.to_string())
            }
            "/.well-known/oauth-authorization-server" => (200, state.issuer_metadata.to_string()),
            "/register" => (201, json!({"client_id": "registered"}).to_string()),
            "/token" => state.token(&body),
            "/mcp" => {
                let token = head.headers.get("authorization");
                let token = token.map_or("", |token| token.to_str().unwrap());
                let message: Value = serde_json::from_slice(&body).unwrap();
                if state.is_expired || token != format!("Bearer access-{}", state.issued) {
                    let challenge =
                        format!(r#"Basic realm="a, b", Bearer error_description="{token}""#);
                    response = response.header("www-authenticate", challenge);
                    (401, format!("I do not know {token}"))
                } else if message["method"] == "greedy" {
                    let scope = format!("more-{}", state.issued);
                    let challenge =
                        format!(r#"Bearer error="insufficient_scope", scope="{scope}""#);
                    response = response.header("www-authenticate", challenge);
                    (403, String::new())
                } else if let Some(text) = message["params"]["answer"].as_str() {
                    if text.starts_with("data:") {
                        response = Response::builder().header("content-type", "text/event-stream");
                    }
                    let text = text.replace("ID", &message["id"].to_string());
                    (200, text.replace("TOKEN", token))
                } else {
                    (200, reply(&message, &discovered()).to_string())
                }
            }
            _ => (404, String::new()),
        };
        Ok(response.status(status).body(body).unwrap())
    }
}

impl State {
    fn token(&mut self, form: &[u8]) -> (u16, String) {
        let form: HashMap<_, _> = form_urlencoded::parse(form).collect();
        self.grants.push(form["grant_type"].to_string());
        if let Some(reply) = &self.token_reply {
            return reply.clone();
        }
        let last = format!("refresh-{}", self.issued);
        if form
            .get("refresh_token")
            .is_some_and(|token| *token != last)
        {
            return (400, json!({"error": "invalid_grant"}).to_string());
        }
        (self.issued, self.is_expired) = (self.issued + 1, false);
        let tokens = json!({
            "access_token": format!("access-{}", self.issued),
            "refresh_token": format!("refresh-{}", self.issued),
            "expires_in": "3600",
        });
        (200, tokens.to_string())
    }
}
