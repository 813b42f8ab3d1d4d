//! Sends the user to the issuer, and waits for them to come back.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::OnceLock;
use std::time::Duration;

use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderValue, Request, Response, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use url::{Url, form_urlencoded};

use super::fetch::secure_url;
use super::settings::LinkHandler;

const USER_TIMEOUT: Duration = Duration::from_secs(300);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// The query that the user comes back with.
pub(super) type Answer = HashMap<String, String>;

pub(super) enum WayBack {
    Loopback(TcpListener, LinkHandler<()>),
    Program(LinkHandler<String>),
}

/// Also gives the redirect URL, which is as it was written unless it leaves the port open.
pub(super) async fn listen(chosen: Option<&str>) -> Result<(TcpListener, String), String> {
    let written = chosen.unwrap_or("http://127.0.0.1:0/callback");
    let url = secure_url(written)
        .ok()
        .filter(|url| url.scheme() == "http");
    let mut url =
        url.ok_or_else(|| format!("the redirect URL {written:?} must be http, on loopback"))?;
    let host = url.host_str().filter(|host| *host != "localhost");
    let host = host.unwrap_or("127.0.0.1").trim_matches(['[', ']']);
    let failed = |error: std::io::Error| format!("cannot listen at {written}: {error}");
    let listener = TcpListener::bind((host, url.port().unwrap_or(80))).await;
    let listener = listener.map_err(failed)?;
    if url.port() != Some(0) {
        return Ok((listener, written.into()));
    }
    let _ = url.set_port(Some(listener.local_addr().map_err(failed)?.port()));
    Ok((listener, url.into()))
}

impl WayBack {
    /// Gives only an answer that has the right `state`.
    pub(super) async fn visit(self, link: Url, state: &str) -> Result<Answer, String> {
        let visiting = async {
            match self {
                Self::Loopback(listener, show) => {
                    // `show` may itself follow the link, or last as long as a browser does.
                    tokio::select! {
                        Err(error) = show(link.into()) => Err(format!("{error:#}")),
                        answer = receive(listener, state) => answer,
                    }
                }
                Self::Program(visit) => {
                    let url = visit(link.into()).await.map_err(|why| format!("{why:#}"))?;
                    let url = Url::parse(&url).ok();
                    answer_in(url.as_ref().and_then(Url::query), state)
                        .ok_or_else(|| "the redirect has the wrong `state`".to_owned())
                }
            }
        };
        let late = |_| Err(format!("nobody signed in within {USER_TIMEOUT:?}"));
        timeout(USER_TIMEOUT, visiting).await.unwrap_or_else(late)
    }
}

/// Browsers open spare connections and ask for icons, and any page can send a request here.
async fn receive(listener: TcpListener, state: &str) -> Result<Answer, String> {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => {
                let (stream, _) = accepted.map_err(|why| format!("cannot take the redirect: {why}"))?;
                connections.spawn(respond(stream, state.to_owned()));
            }
            Some(ended) = connections.join_next() => {
                if let Ok(Some(answer)) = ended {
                    return Ok(answer);
                }
            }
        }
    }
}

/// Ends only once the page is sent, since the program may exit soon after.
async fn respond(stream: TcpStream, state: String) -> Option<Answer> {
    let found = OnceLock::new();
    let service = service_fn(|request: Request<Incoming>| {
        let answer = answer_in(request.uri().query(), &state);
        let (status, text) = match answer.map(|answer| found.get_or_init(|| answer)) {
            None => (
                StatusCode::NOT_FOUND,
                "No sign-in is waiting for this link.\n",
            ),
            Some(answer) if answer.contains_key("code") => (
                StatusCode::OK,
                "You can close this page, and go back to the program.\n",
            ),
            Some(_) => (
                StatusCode::OK,
                "You are not signed in. The program says why.\n",
            ),
        };
        let mut response = Response::new(text.to_owned());
        *response.status_mut() = status;
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        std::future::ready(Ok::<_, Infallible>(response))
    });
    let mut server = http1::Builder::new();
    let serving = (server.keep_alive(false)).serve_connection(TokioIo::new(stream), service);
    let _ = timeout(REQUEST_TIMEOUT, serving).await;
    found.into_inner()
}

fn answer_in(query: Option<&str>, state: &str) -> Option<Answer> {
    let answer: Answer = form_urlencoded::parse(query?.as_bytes())
        .into_owned()
        .collect();
    (answer.get("state")? == state).then_some(answer)
}
