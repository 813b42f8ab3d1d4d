//! Requests to the URLs that a server names, none of which is trusted.

use std::io;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, LOCATION, USER_AGENT};
use http::{Request, Response};
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use url::{Origin, Url};

use crate::base::is_loopback_host;
use crate::client::error::excerpt;
use crate::http_client::boundary::{self, Boundary};
use crate::http_client::network::Network;
use crate::http_client::{self, HttpClient, MAX_REDIRECTS};

const MAX_REPLY_BYTES: usize = 1 << 20;
const REPLY_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Fetcher {
    client: HttpClient,
    /// The server's.
    network: Network,
    /// The server, and the issuer if the user named it.
    chosen: Vec<Origin>,
}

impl Fetcher {
    pub(super) fn new(
        server: &Url,
        network: Network,
        issuer: Option<&str>,
        roots: &[Vec<u8>],
    ) -> Result<Self, String> {
        let issuer = issuer.and_then(|issuer| Url::parse(issuer).ok());
        let boundary = Boundary {
            nearest: network,
            trusted_host: issuer.as_ref().and_then(Url::host_str).map(String::from),
        };
        Ok(Self {
            client: HttpClient::within(boundary, roots)?,
            network,
            chosen: issuer.iter().chain([server]).map(Url::origin).collect(),
        })
    }

    /// Refuses a link that may be neither fetched nor opened.
    pub(super) async fn check(&self, link: &str) -> Result<Url, String> {
        let url = secure_url(link)?;
        if self.network == Network::Machine || self.chosen.contains(&url.origin()) {
            return Ok(url);
        }
        // A name that has no address here may have one at the proxy.
        let host = url.host_str().unwrap_or_default();
        match timeout(REPLY_TIMEOUT, boundary::resolve(host, self.network)).await {
            Ok(Err(error)) if error.kind() == io::ErrorKind::PermissionDenied => Err(format!(
                "{}: {error}; name the issuer if you trust it",
                excerpt(url.as_str())
            )),
            _ => Ok(url),
        }
    }

    /// Follows no redirect.
    pub(super) async fn send(
        &self,
        request: Request<Vec<u8>>,
    ) -> Result<Response<Vec<u8>>, String> {
        let mut request = request.map(Bytes::from);
        let url = self.check(&request.uri().to_string()).await?;
        (request.headers_mut()).insert(USER_AGENT, http_client::USER_AGENT);
        let exchange = async {
            let (head, body) = self.client.send(request).await?.into_parts();
            let body = http_client::read_body(body, MAX_REPLY_BYTES).await;
            body.map(|body| Response::from_parts(head, Vec::from(body)))
        };
        let reason = match timeout(REPLY_TIMEOUT, exchange).await {
            Ok(Ok(response)) => return Ok(response),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no answer within {REPLY_TIMEOUT:?}"),
        };
        Err(format!("{}: {reason}", excerpt(url.as_str())))
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, link: &str) -> Result<T, String> {
        document(link, &self.follow(link).await?)
    }

    /// Metadata is public, so redirects are followed, and each is checked.
    pub(super) async fn follow(&self, link: &str) -> Result<Response<Vec<u8>>, String> {
        let mut url = secure_url(link)?;
        for _ in 0..=MAX_REDIRECTS {
            let request = Request::get(url.as_str()).header(ACCEPT, "application/json");
            let request = request.body(Vec::new());
            let response = self
                .send(request.map_err(|why| failed(link, &why.to_string()))?)
                .await?;
            let location = response.headers().get(LOCATION);
            match location.and_then(|location| url.join(location.to_str().ok()?).ok()) {
                Some(next) if response.status().is_redirection() => url = next,
                _ => return Ok(response),
            }
        }
        Err(failed(
            link,
            &format!("more than {MAX_REDIRECTS} redirects"),
        ))
    }
}

pub(super) fn document<T: DeserializeOwned>(
    link: &str,
    response: &Response<Vec<u8>>,
) -> Result<T, String> {
    if !response.status().is_success() {
        return Err(failed(link, &format!("HTTP {}", response.status())));
    }
    serde_json::from_slice(response.body())
        .map_err(|why| failed(link, &format!("not OAuth metadata: {why}")))
}

fn failed(link: &str, why: &str) -> String {
    format!("{}: {}", excerpt(link), excerpt(why))
}

/// Tokens and passwords cross a network only under TLS.
pub(super) fn secure_url(link: &str) -> Result<Url, String> {
    let refuse = |why: &str| format!("{:?} {why}", excerpt(link));
    let url = Url::parse(link).map_err(|_| refuse("is not a URL"))?;
    match url.scheme() {
        _ if !url.username().is_empty() || url.password().is_some() => {
            Err(refuse("holds a user name"))
        }
        "https" => Ok(url),
        "http" if url.host_str().is_some_and(is_loopback_host) => Ok(url),
        _ => Err(refuse("is neither https nor on loopback")),
    }
}

#[cfg(test)]
mod tests {
    use super::Network::{Machine, Private, Public};
    use super::{Fetcher, Url};

    /// Every link has an address for its host, so nothing is looked up, and `check` never connects.
    #[tokio::test]
    async fn a_link_may_lead_no_nearer_than_its_server_unless_to_the_named_issuer() {
        let server = Url::parse("https://192.0.2.1/mcp").unwrap();
        for (network, allowed, refused) in [
            (
                Public,
                "192.0.2.2 10.0.0.9:8443",
                "10.0.0.1 10.0.0.9 [fd00::1] 2130706433",
            ),
            (
                Private,
                "192.0.2.2 10.0.0.1",
                "0x7f.1 169.254.0.1 [::1] [::ffff:127.0.0.1]",
            ),
            (Machine, "10.0.0.1 127.0.0.1", "user@127.0.0.1"),
        ] {
            let issuer = Some("https://10.0.0.9:8443");
            let fetcher = Fetcher::new(&server, network, issuer, &[]).unwrap();
            for (hosts, is_allowed) in [(allowed, true), (refused, false)] {
                for host in hosts.split(' ') {
                    let outcome = fetcher.check(&format!("https://{host}/a")).await;
                    assert_eq!(outcome.is_ok(), is_allowed, "{host} from {network:?}");
                }
            }
            assert!(fetcher.check("http://192.0.2.1/a").await.is_err());
        }
    }
}
