//! Sends a request to an API, with its credentials, redirects and retries, inside one timeout.

use std::time::{Duration, SystemTime};

use bytes::Bytes;
use http::header::{
    ACCEPT, ACCEPT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, COOKIE, HOST, LOCATION, USER_AGENT,
};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri};
use tokio::time::Instant;

use super::credentials::{Credentials, Grant};
use super::description::{MessagePart, StatusError};
use super::error::{ApiError, internal, misread, refused};
use super::outgoing::Outgoing;
use super::reply::{Redirect, Reply};
use super::styles::{Pair, append, join};
use crate::base::Error;
use crate::dispatch::TraceParent;
use crate::http_client::{self, HttpClient, HttpError, MAX_REDIRECTS, url};
use crate::protocol::JsonText;
use crate::server::Context;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

const USUAL_HEADERS: usize = 8;
const GZIP: HeaderValue = HeaderValue::from_static("gzip");

/// Stands for no limit, without overflowing a clock.
pub(super) const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// One API, ready for requests. Its connections are pooled.
pub(super) struct Upstream {
    /// With no slash at its end.
    pub(super) base: String,
    /// Spares the client from writing it for each request. HTTP/2 has none, so neither has HTTPS here.
    pub(super) host: Option<HeaderValue>,
    pub(super) client: HttpClient,
    pub(super) credentials: Credentials,
    pub(super) errors: Vec<StatusError>,
    pub(super) timeout: Duration,
    pub(super) retries: u32,
    pub(super) reply_bytes: usize,
}

/// Finds an API by its name.
pub(super) type Lookup = for<'c> fn(&'c Context, &str) -> Result<&'c Upstream, Error>;

/// How one attempt ended: with a reply whose body may be unreadable, or with none.
type Attempt = Result<(Reply, Result<(), HttpError>), HttpError>;

impl Upstream {
    /// Whether any of the design's errors can show an argument.
    pub(super) fn quotes_arguments(&self) -> bool {
        let mut parts = self.errors.iter().flat_map(|error| &error.message);
        parts.any(|part| matches!(part, MessagePart::Hole { .. }))
    }

    /// Gives a 2xx reply. `arguments` fill the holes of a design's error.
    pub(super) async fn send(
        &self,
        context: &Context,
        request: &Outgoing,
        arguments: JsonText<'_>,
    ) -> Result<Reply, ApiError> {
        let timeout = context.time_for(self.timeout);
        self.send_within(timeout, context, request, arguments).await
    }

    pub(super) async fn send_within(
        &self,
        timeout: Duration,
        context: &Context,
        request: &Outgoing,
        arguments: JsonText<'_>,
    ) -> Result<Reply, ApiError> {
        let timeout = timeout.min(LONGEST_TIMEOUT);
        // Just ahead of the call's own timeout, which could not name the cause.
        let deadline = Instant::now() + timeout - (timeout / 20).min(Duration::from_millis(10));
        let attempts = tokio::time::timeout_at(deadline, self.attempts(context, request, deadline));
        let (reply, meaning) = match attempts.await {
            Ok(Ok(Ok((reply, _)))) if !reply.status().is_success() => {
                let meaning = refused(context, &self.errors, arguments, &reply);
                (Some(reply), meaning)
            }
            Ok(Ok(Ok((reply, Ok(()))))) => return Ok(reply),
            Ok(Ok(Ok((reply, Err(HttpError::TooLarge(limit)))))) => {
                let fault = format!("is larger than the limit of {limit} bytes; ask for less");
                let meaning = misread(context, &reply, fault);
                (Some(reply), meaning)
            }
            Ok(Ok(Ok((reply, Err(error))))) => {
                let status = reply.status();
                let summary =
                    format!("The API answered {status}, but its reply is cut short or damaged");
                (Some(reply), internal(summary, error))
            }
            Ok(Ok(Err(error))) => {
                let summary = match error {
                    HttpError::NotSent(_) => "The API cannot be reached",
                    HttpError::Redirect(_) => "The API redirected too many times",
                    _ => "The connection to the API broke",
                };
                (None, internal(summary, error))
            }
            Ok(Err(no_credentials)) => (None, no_credentials),
            Err(_) => {
                let summary = format!("The API did not answer within {timeout:?}");
                (
                    None,
                    internal(summary, format!("timed out after {timeout:?}")),
                )
            }
        };
        Err(ApiError::new(&request.route, reply, meaning))
    }

    /// Gives the last attempt, unless credentials cannot be had.
    async fn attempts(
        &self,
        context: &Context,
        request: &Outgoing,
        deadline: Instant,
    ) -> Result<Attempt, Error> {
        let may_repeat = request.method.is_idempotent() || is_safe(&request.method);
        let (mut retries, mut is_renewed) = (0, false);
        loop {
            let grant = self.credentials.grant(&self.client, context).await?;
            let prepared = prepare(context, self, request, &grant)?;
            #[cfg(any(feature = "__metrics", feature = "otel"))]
            let (observed, prepared) = super::observed::Observed::begin(context, request, prepared);
            let attempt = self.follow(context, prepared, &grant).await;
            let status = attempt.as_ref().map(|(reply, _)| reply.status());
            #[cfg(any(feature = "__metrics", feature = "otel"))]
            observed.end(status.ok());
            tracing::debug!(
                route = &*request.route,
                status = status.ok().map(|it| it.as_u16()),
                "API request"
            );
            if status.is_ok_and(|status| status == StatusCode::UNAUTHORIZED)
                && self.credentials.renew(context, &grant).await
                && may_repeat
                && !std::mem::replace(&mut is_renewed, true)
            {
                continue;
            }
            let pause = pause_after(&attempt, retries).filter(|pause| {
                may_repeat
                    && retries < self.retries
                    && *pause < deadline.saturating_duration_since(Instant::now())
            });
            match pause {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return Ok(attempt),
            }
            retries += 1;
        }
    }

    /// Follows redirects within the origin, unless that would turn a write into a read unasked.
    async fn follow(
        &self,
        context: &Context,
        mut request: http::Request<Bytes>,
        grant: &Grant,
    ) -> Attempt {
        let mut redirect: Option<Box<Redirect>> = None;
        for _ in 0..=MAX_REDIRECTS {
            let is_write = !is_safe(request.method());
            context.count_writes(is_write.into());
            let response = self.client.send(request.clone()).await;
            let had_no_effect = match &response {
                Ok(response) => matches!(response.status().as_u16(), 301 | 307 | 308 | 400..500),
                Err(error) => matches!(error, HttpError::NotSent(_)),
            };
            context.count_writes(-isize::from(is_write && had_no_effect));
            let response = response?;

            let status = response.status().as_u16();
            let is_followed = matches!(
                (status, is_write),
                (303 | 307 | 308, _) | (301 | 302, false)
            );
            let location = is_followed.then(|| response.headers().get(LOCATION));
            let target = location.flatten().and_then(|location| {
                let location = String::from_utf8_lossy(location.as_bytes());
                let target = url::resolve_within_origin(request.uri(), &location).ok()?;
                with_query(&target, &grant.query)
            });
            let Some(target) = target else {
                let (reply, body) = Reply::read(response, self.reply_bytes, &grant.secrets).await;
                return Ok((reply.after(redirect), body));
            };
            redirect = Some(Box::new(Redirect {
                target: target.clone(),
                is_see_other: status == 303 || redirect.is_some_and(|last| last.is_see_other),
            }));
            *request.uri_mut() = target;
            if status == 303 && request.method() != Method::HEAD {
                (*request.method_mut(), *request.body_mut()) = (Method::GET, Bytes::new());
                request.headers_mut().remove(CONTENT_TYPE);
                request.headers_mut().remove(CONTENT_LENGTH);
            }
        }
        let reason = format!("the API redirected more than {MAX_REDIRECTS} times");
        Err(HttpError::Redirect(reason))
    }
}

fn is_safe(method: &Method) -> bool {
    method.is_safe() || method == "QUERY"
}

/// The design's and the operator's values win over the model's.
fn prepare(
    context: &Context,
    upstream: &Upstream,
    outgoing: &Outgoing,
    grant: &Grant,
) -> Result<http::Request<Bytes>, Error> {
    let mut url = outgoing.url(&upstream.base);
    append(
        &mut url,
        "?",
        overridden(&outgoing.query, &grant.query),
        "&",
    );
    let mut request = http::Request::new(outgoing.body.clone());
    (*request.method_mut(), *request.uri_mut()) = (outgoing.method.clone(), url.try_into()?);

    let headers = request.headers_mut();
    headers.reserve(USUAL_HEADERS);
    if let Some(host) = &upstream.host {
        headers.insert(HOST, host.clone());
    }
    headers.insert(USER_AGENT, http_client::USER_AGENT);
    headers.insert(ACCEPT_ENCODING, GZIP);
    // Some servers refuse these with no length, even when there is no body.
    if [Method::POST, Method::PUT, Method::PATCH].contains(&outgoing.method) {
        headers.insert(CONTENT_LENGTH, outgoing.body.len().into());
    }
    add_trace(context, headers);
    if let Some(accept) = &outgoing.accept {
        headers.insert(ACCEPT, accept.clone());
    }
    replace(headers, &outgoing.headers);
    replace(headers, &grant.headers);
    let mut cookies = String::new();
    append(
        &mut cookies,
        "",
        overridden(&outgoing.cookies, &grant.cookies),
        "; ",
    );
    if !cookies.is_empty() {
        let given = headers
            .get(COOKIE)
            .map(|it| [it.as_bytes(), b"; "].concat());
        let mut all = HeaderValue::try_from([given.unwrap_or_default(), cookies.into()].concat())?;
        all.set_sensitive(true);
        headers.insert(COOKIE, all);
    }
    Ok(request)
}

/// As `extend`, with no copy of the map. A name may have several values.
fn replace(headers: &mut HeaderMap, winners: &HeaderMap) {
    let mut last = None;
    for (name, value) in winners {
        if last.replace(name) == Some(name) {
            headers.append(name, value.clone());
        } else {
            headers.insert(name, value.clone());
        }
    }
}

fn overridden<'p>(pairs: &'p [Pair], winners: &'p [Pair]) -> impl Iterator<Item = &'p Pair> {
    let stays = |pair: &&Pair| winners.iter().all(|winner| winner.0 != pair.0);
    pairs.iter().filter(stays).chain(winners)
}

/// The target of a redirect, with a key that belongs in the query.
fn with_query(target: &Uri, keys: &[Pair]) -> Option<Uri> {
    let query = target.query().unwrap_or_default();
    let is_there = |name: &str| {
        query
            .split('&')
            .any(|it| it.split('=').next() == Some(name))
    };
    let lacking: Vec<_> = keys.iter().filter(|it| !is_there(&it.0)).cloned().collect();
    let mark = if target.query().is_some() { '&' } else { '?' };
    match lacking.is_empty() {
        true => Some(target.clone()),
        false => format!("{target}{mark}{}", join(&lacking, "&"))
            .parse()
            .ok(),
    }
}

fn add_trace(context: &Context, headers: &mut HeaderMap) {
    const NAMES: [&str; 2] = ["traceparent", "tracestate"];
    let is_valid = |[parent, _]: &[Option<&str>; 2]| parent.and_then(TraceParent::parse).is_some();
    let trace = context.propagated(NAMES).into_iter().find(is_valid);
    for (name, value) in NAMES.into_iter().zip(trace.unwrap_or_default()) {
        let value = value.filter(|value| value.len() <= 512);
        if let Some(Ok(value)) = value.map(|value| HeaderValue::from_str(value.trim())) {
            headers.insert(HeaderName::from_static(name), value);
        }
    }
}

/// How long to wait before another attempt, if one could end better.
fn pause_after(attempt: &Attempt, retries: u32) -> Option<Duration> {
    let asked = match attempt {
        Ok((reply, _)) if is_transient(reply.status()) => {
            reply.header("retry-after").and_then(retry_after)
        }
        Ok((reply, Err(HttpError::Connection(_)))) if reply.status().is_success() => None,
        Err(HttpError::Connection(_) | HttpError::NotSent(_)) => None,
        _ => return None,
    };
    // Random, so that calls which failed together do not come back together.
    let share = 0.5 + f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX) / 2.0;
    let back_off = FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(retries));
    Some(asked.unwrap_or(back_off.min(LONGEST_PAUSE).mul_f64(share)))
}

pub(super) fn is_transient(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429 | 500 | 502..=504)
}

pub(super) fn retry_after(header: &str) -> Option<Duration> {
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    let seconds = header.parse().ok().map(Duration::from_secs);
    seconds.or_else(|| httpdate::parse_http_date(header).ok().map(until))
}
