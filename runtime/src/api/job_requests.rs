//! The requests about a job: for its status, its result, and its end. All stay within the API's origin.

use bytes::Bytes;
use http::header::ACCEPT;
use http::{HeaderValue, Method};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::description::{JobResult, Parameter, Place, Poll, Route};
use super::outgoing::{Outgoing, fill_path};
use super::reply::Reply;
use super::styles::{Argument, encode};
use crate::http_client::url;
use crate::protocol::JsonText;

/// What an API may write in a query, and a request line cannot hold.
const UNSENDABLE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>');

/// The variable of a route that takes the job's id.
const JOB: &str = "job";

/// Why there is no such request. It completes "the reply …".
type Fault = String;

pub(super) struct JobRequests<'a> {
    /// The API's URL.
    pub(super) base: &'a str,
    pub(super) route: &'a Route,
    pub(super) poll: &'a Poll,
    /// The request that started the job, its arguments, and its reply.
    pub(super) first: &'a Outgoing,
    pub(super) arguments: JsonText<'a>,
    pub(super) started: &'a Reply,
}

impl JobRequests<'_> {
    pub(super) fn status(&self) -> Result<Outgoing, Fault> {
        let mut request = match &self.poll.path {
            Some(path) => self.along(path)?,
            None => self.linked(self.first, self.started, &self.job_in(self.started)?)?,
        };
        if self.poll.status.is_some() {
            let json_first = HeaderValue::from_static("application/json, */*;q=0.8");
            request.headers.insert(ACCEPT, json_first);
        }
        Ok(request)
    }

    /// The next poll, if the header of `reply` gives the job a new URL.
    pub(super) fn moved(&self, polled: &Outgoing, reply: &Reply) -> Option<Outgoing> {
        let header = (self.poll.header.as_ref()).filter(|_| self.poll.path.is_none())?;
        let mut request = self.linked(polled, reply, reply.header(header)?).ok()?;
        request.headers.clone_from(&polled.headers);
        Some(request)
    }

    /// `None` if `last` is the result itself.
    pub(super) fn result(
        &self,
        polled: &Outgoing,
        last: &Reply,
    ) -> Result<Option<Outgoing>, Fault> {
        let request = match &self.poll.result {
            // A poll has been sent on to the result already.
            Some(_) if last.is_see_other() && !self.started.is_see_other() => return Ok(None),
            None => return Ok(None),
            Some(JobResult::Path(path)) => self.along(path),
            Some(JobResult::Pointer(pointer)) => match last.text_at(pointer) {
                Some(link) => self.linked(polled, last, &link),
                None => Err(format!("has no link to the result at {pointer}")),
            },
        };
        request.map(Some)
    }

    pub(super) fn cancel(&self) -> Option<Outgoing> {
        let cancel = self.poll.cancel.as_ref()?;
        let request = match &cancel.path {
            Some(path) => self.along(path),
            None => self.status(),
        };
        Some(Outgoing {
            method: cancel.method.parse().ok()?,
            route: format!("{} for the job of {}", cancel.method, self.first.route).into(),
            ..request.ok()?
        })
    }

    /// Its URL, or its id.
    fn job_in(&self, reply: &Reply) -> Result<String, Fault> {
        let (found, place) = match (&self.poll.pointer, &self.poll.header) {
            (Some(pointer), _) => (reply.text_at(pointer), format!("at {pointer}")),
            (_, name) => {
                let name = name.as_deref().unwrap_or_default();
                let found = reply.header(name).map(str::to_owned);
                (found, format!("in a header {name}"))
            }
        };
        let found = found.filter(|found| !found.is_empty());
        found.ok_or_else(|| format!("names no job {place}"))
    }

    /// A GET of a route of the design, with the first request's fixed query.
    fn along(&self, path: &str) -> Result<Outgoing, Fault> {
        let has_id =
            self.poll.path.is_some() && (self.poll.pointer.is_some() || self.poll.header.is_some());
        let id = has_id.then(|| self.job_in(self.started)).transpose()?;
        let (id, job) = (
            id.map(|id| Value::from(id).to_string()),
            Parameter::new(Place::Path, JOB),
        );
        let Route { fixed, fields, .. } = self.route;
        let own = fixed.iter().chain(fields).filter_map(|parameter| {
            let fixed = parameter.value.as_ref().map(|json| JsonText(json.get()));
            let json = fixed.or_else(|| self.arguments.get(&parameter.field))?;
            (parameter.place == Place::Path).then_some((parameter, json))
        });
        let all = own.chain(id.as_deref().map(|id| (&job, JsonText(id))));
        let arguments = Vec::from_iter(all.map(|(parameter, json)| Argument {
            parameter,
            json,
            filename: None,
        }));
        let path = fill_path(path, &arguments)
            .map_err(|faults| format!("names a job that no path can hold: {faults}"))?;
        let is_fixed = |name: &str| {
            (fixed.iter()).any(|it| it.place == Place::Query && encode(it.name()) == name)
        };
        let query = self.first.query.iter().filter(|pair| is_fixed(&pair.0));
        Ok(Outgoing {
            path,
            query: query.cloned().collect(),
            ..self.read()
        })
    }

    /// A GET of a URL that the API gave in its `reply` to `asked`.
    fn linked(&self, asked: &Outgoing, reply: &Reply, link: &str) -> Result<Outgoing, Fault> {
        let whole = link.split('#').next().unwrap_or_default().trim();
        let (reference, query) = whole.split_once('?').unwrap_or((whole, ""));
        let from = (reply.redirected_to().cloned()).or_else(|| asked.url(self.base).parse().ok());
        let target = from.and_then(|from| url::resolve_within_origin(&from, reference).ok());
        let target = target.ok_or_else(|| {
            format!("points to {link}, which is no URL at the API's origin, and so is not followed")
        })?;
        let escaped = |text| utf8_percent_encode(text, UNSENDABLE).to_string();
        let pairs = query.split('&').filter(|pair| !pair.is_empty());
        let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        Ok(Outgoing {
            origin: Some(url::origin(&target)),
            path: target.path().to_owned(),
            query: Vec::from_iter(pairs.map(|(name, value)| (escaped(name), escaped(value)))),
            ..self.read()
        })
    }

    /// It has the first request's headers, such as a tenant's, but for those about that request alone.
    fn read(&self) -> Outgoing {
        const OF_ONE_REQUEST: [&str; 5] = ["content-", "if-", "idempotency", "prefer", "range"];
        let kept = self.first.headers.iter().filter(|(name, _)| {
            let name = name.as_str().trim_start_matches("x-");
            !OF_ONE_REQUEST.iter().any(|start| name.starts_with(start))
        });
        Outgoing {
            method: Method::GET,
            route: format!("GET for the job of {}", self.first.route).into(),
            origin: None,
            path: String::new(),
            query: Vec::new(),
            cookies: self.first.cookies.clone(),
            accept: self.first.accept.clone(),
            headers: (kept.map(|(name, value)| (name.clone(), value.clone()))).collect(),
            body: Bytes::new(),
        }
    }
}
