//! Requests that a method makes by itself.

use http::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::body::Body;
use super::description::{Parameter, Place};
use super::error::{ApiError, misread};
use super::options::upstream;
use super::outgoing::{Outgoing, Template};
use super::reply::Reply;
use super::styles::Argument;
use crate::base::{Error, opaque_debug};
use crate::protocol::JsonText;
use crate::server::Context;
use crate::value::{EncodeError, Violations, one_line};

impl Context {
    /// One of the design's `apis`, to make [requests](crate::api) to.
    ///
    /// # Errors
    ///
    /// If the design has none of this name.
    pub fn api(&self, name: &str) -> Result<Api, Error> {
        upstream(self, name).map(|_| Api {
            context: self.clone(),
            name: name.to_owned(),
        })
    }
}

/// An API, as one call uses it. See [`Context::api`].
///
/// A path follows the API's `url`, and begins with `/`. Give its values with [`Request::path`] and
/// never with `format!`, so that they are encoded.
#[derive(Clone, Debug)]
pub struct Api {
    context: Context,
    name: String,
}

impl Api {
    /// A GET request.
    pub fn get(&self, path: &str) -> Request {
        self.request(Method::GET, path)
    }

    /// A POST request.
    pub fn post(&self, path: &str) -> Request {
        self.request(Method::POST, path)
    }

    /// A PUT request.
    pub fn put(&self, path: &str) -> Request {
        self.request(Method::PUT, path)
    }

    /// A PATCH request.
    pub fn patch(&self, path: &str) -> Request {
        self.request(Method::PATCH, path)
    }

    /// A DELETE request.
    pub fn delete(&self, path: &str) -> Request {
        self.request(Method::DELETE, path)
    }

    /// A request with any method.
    pub fn request(&self, method: Method, path: &str) -> Request {
        Request {
            api: self.clone(),
            method,
            path: path.to_owned(),
            values: Vec::new(),
            body: None,
            fault: None,
        }
    }
}

/// A request that is being put together. Its values are spelled in OpenAPI's default styles, and
/// one that is `None` is left out.
#[must_use = "a request does nothing until it is sent"]
pub struct Request {
    api: Api,
    method: Method,
    path: String,
    /// Each as JSON.
    values: Vec<(Parameter, String)>,
    body: Option<Payload>,
    fault: Option<EncodeError>,
}

enum Payload {
    /// One of the values, as `json` or `form`.
    Value(&'static str),
    Raw(Body),
}

impl Request {
    /// Fills `{name}` in the path, or `{+name}`, which keeps slashes.
    pub fn path(self, name: &str, value: impl Serialize) -> Self {
        self.with(Parameter::new(Place::Path, name), value)
    }

    /// Adds to the query. A list repeats the name.
    pub fn query(self, name: &str, value: impl Serialize) -> Self {
        self.with(Parameter::new(Place::Query, name), value)
    }

    /// Sets a header.
    pub fn header(self, name: &str, value: impl Serialize) -> Self {
        self.with(Parameter::new(Place::Header, name), value)
    }

    /// Sends this as JSON.
    pub fn body(self, value: impl Serialize) -> Self {
        self.with_body("json", value)
    }

    /// Sends a struct or a map as a URL-encoded form.
    pub fn form(self, value: impl Serialize) -> Self {
        self.with_body("form", value)
    }

    /// Sends these bytes as they are.
    pub fn raw(mut self, media_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let (media_type, bytes) = (media_type.to_owned(), bytes.into());
        self.body = Some(Payload::Raw(Body { media_type, bytes }));
        self
    }

    /// Sends the request.
    ///
    /// # Errors
    ///
    /// If a value cannot be sent, or no 2xx reply comes within the API's limits.
    pub async fn send(self) -> Result<Reply, ApiError> {
        self.exchange("application/json, */*;q=0.8").await
    }

    /// Sends the request, and gives the reply's text.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub async fn text(self) -> Result<String, ApiError> {
        Ok(self.exchange("*/*").await?.text())
    }

    /// Sends the request, and reads the reply as JSON.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send); and if the reply does not fit the type.
    pub async fn json<T: DeserializeOwned>(self) -> Result<T, ApiError> {
        let (context, route) = (self.api.context.clone(), self.route());
        let reply = self.exchange("application/json").await?;
        reply.json().map_err(|error| {
            let meaning = misread(&context, &reply, format!("is not as expected: {error}"));
            ApiError::new(&route, Some(reply), meaning)
        })
    }

    fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    fn with(mut self, parameter: Parameter, value: impl Serialize) -> Self {
        match one_line(&value) {
            Ok(json) if json == "null" && !parameter.whole => {}
            Ok(json) => self.values.push((parameter, json)),
            Err(error) => self.fault = Some(error),
        }
        self
    }

    fn with_body(mut self, kind: &'static str, value: impl Serialize) -> Self {
        let mut parameter = Parameter::new(Place::Body, "body");
        parameter.whole = true;
        self.values.retain(|(parameter, _)| !parameter.whole);
        self.body = Some(Payload::Value(kind));
        self.with(parameter, value)
    }

    async fn exchange(mut self, accept: &str) -> Result<Reply, ApiError> {
        let route = self.route();
        let unsent = |meaning| ApiError::new(&route, None, meaning);
        let request = self.outgoing(accept).map_err(unsent)?;
        let named = self.values.iter().filter(|(parameter, _)| !parameter.whole);
        let named = named.map(|(it, json)| format!("{}:{json}", Value::from(it.name())));
        let arguments = format!("{{{}}}", named.collect::<Vec<_>>().join(","));
        let Api { context, name } = &self.api;
        let upstream = upstream(context, name).map_err(unsent)?;
        (upstream.send(context, &request, JsonText(&arguments))).await
    }

    fn outgoing(&mut self, accept: &str) -> Result<Outgoing, Error> {
        if let Some(fault) = self.fault.take() {
            return Err(fault.into());
        }
        if !self.path.starts_with('/') || self.path.contains(['?', '#']) {
            return Err("a path must begin with /, and its query comes from `query`".into());
        }
        let body = self.body.take();
        if let (Some(Payload::Value("form")), Some((_, json))) =
            (&body, self.values.iter_mut().find(|it| it.0.whole))
        {
            // A form has no spelling for `None`.
            let given = JsonText(json).children().filter(|it| it.1.0 != "null");
            let given = given.map(|(key, value)| Some(format!("{}:{}", key?.0, value.0)));
            let given: Option<Vec<_>> = given.collect();
            let given = given.filter(|_| JsonText(json).is_object());
            *json = format!(
                "{{{}}}",
                given.ok_or("a form must be a struct or a map")?.join(",")
            );
        }
        let arguments = self.values.iter().map(|(parameter, json)| Argument {
            parameter,
            json: JsonText(json),
            filename: None,
        });
        let kind = match body {
            Some(Payload::Value(kind)) => Some(kind),
            _ => None,
        };
        let declared = self.values.iter().map(|(parameter, _)| parameter);
        let template = Template::new(self.method.clone(), &self.path, kind, accept, declared);
        let invalid = |faults: Violations| Error::invalid(format!("Invalid arguments: {faults}"));
        let mut request = (template.fill(&arguments.collect::<Vec<_>>())).map_err(invalid)?;
        if let Some(Payload::Raw(body)) = body {
            request.set_body(body)?;
        }
        Ok(request)
    }
}

opaque_debug!(Request, method = [method], path = [path]);
