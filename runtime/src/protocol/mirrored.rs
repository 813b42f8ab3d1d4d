//! The HTTP headers that repeat parts of a 2026-07-28 body, and must agree with it.

use std::borrow::Cow;

use http::{HeaderMap, HeaderValue};

use super::headers;
use super::method::{Method, TaskMethod};
use super::rpc_error::RpcError;
use crate::value::{Node, Number, Violations};

/// The revision that a request's header names. It is empty if the header is not text.
pub(crate) fn version_header(headers: &HeaderMap) -> Option<&str> {
    let found = headers
        .iter()
        .find(|(name, _)| name.as_str() == headers::VERSION);
    found.map(|(_, value)| value.to_str().unwrap_or_default())
}

/// The headers that repeat a request's envelope.
#[derive(Default)]
pub(crate) struct MirroredHeaders<'h> {
    version: HeaderValues<'h>,
    method: HeaderValues<'h>,
    name: HeaderValues<'h>,
}

/// What came under one header name.
#[derive(Clone, Copy, Default)]
struct HeaderValues<'h> {
    first: Option<&'h HeaderValue>,
    is_repeated: bool,
}

impl<'h> MirroredHeaders<'h> {
    /// A request has few headers, so looking at each costs less than hashing these names.
    pub(crate) fn of(headers: &'h HeaderMap) -> Self {
        let mut envelope = Self::default();
        for (name, value) in headers {
            match name.as_str() {
                headers::VERSION => envelope.version.add(value),
                headers::METHOD => envelope.method.add(value),
                headers::NAME => envelope.name.add(value),
                _ => {}
            }
        }
        envelope
    }

    /// As [`version_header`].
    pub(crate) fn version(&self) -> Option<&'h str> {
        self.version
            .first
            .map(|value| value.to_str().unwrap_or_default())
    }

    pub(crate) fn check(
        &self,
        version: &str,
        method: &str,
        params: &Node<'_>,
    ) -> Result<(), RpcError> {
        self.version.repeats(headers::VERSION, version)?;
        self.method.repeats(headers::METHOD, method)?;
        let key = match Method::parse(method) {
            Some(method) => method.target_parameter(),
            // FastMCP's client sends a task's id in no header. It serves only for routing, which no replica needs.
            None => self
                .name
                .first
                .and(TaskMethod::parse(method))
                .map(|_| "taskId"),
        };
        let name = key.and_then(|key| params.text(key));
        // A body without its name has an error of its own, which says more.
        let Some(name) = name else { return Ok(()) };
        let header = self.name.decoded(headers::NAME)?;
        agree(headers::NAME, header.as_deref(), Some(name), str::eq)
    }
}

/// An argument that a tool's schema marks with `x-mcp-header`.
pub(crate) struct MirroredArgument {
    /// In lower case.
    header: String,
    path: Vec<String>,
    /// Its published `minimum` and `maximum`, which for the sake of the header may be tighter than its type's.
    bounds: [Option<Number>; 2],
}

impl MirroredArgument {
    pub(crate) fn find_all(schema: &Node<'_>) -> Vec<Self> {
        let mut found = Vec::new();
        for property in schema.get("properties").into_iter().flat_map(Node::members) {
            let name = property.value.text(headers::PARAMETER_KEYWORD);
            let header = name.map(headers::parameter);
            let own = header.map(|header| Self {
                header,
                path: Vec::new(),
                bounds: ["minimum", "maximum"].map(|bound| match property.value.get(bound) {
                    Some(Node::Number(bound)) => Some(*bound),
                    _ => None,
                }),
            });
            for mut argument in own.into_iter().chain(Self::find_all(&property.value)) {
                argument.path.insert(0, property.key.to_string());
                found.push(argument);
            }
        }
        found
    }

    pub(crate) fn is_sent(&self, headers: &HeaderMap) -> bool {
        headers.contains_key(&self.header)
    }

    /// Takes arguments that have passed their other checks.
    pub(crate) fn check_bounds(&self, arguments: &Node<'_>) -> Result<(), Violations> {
        let value = (self.path.iter()).try_fold(arguments, |value, key| value.get(key));
        let (rule, words, bound) = match (value, self.bounds) {
            (Some(Node::Number(value)), [Some(least), _])
                if value.as_float() < least.as_float() =>
            {
                ("minimum", "least", least)
            }
            (Some(Node::Number(value)), [_, Some(most)]) if value.as_float() > most.as_float() => {
                ("maximum", "most", most)
            }
            _ => return Ok(()),
        };
        let path = self
            .path
            .iter()
            .map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1")));
        Err(Violations::one(
            path.collect(),
            rule,
            format!("must be at {words} {bound}"),
        ))
    }

    pub(crate) fn check(&self, headers: &HeaderMap, arguments: &Node<'_>) -> Result<(), RpcError> {
        let mut value = Some(arguments);
        for key in &self.path {
            // JSON text that coercion would unpack could smuggle a value past a gateway.
            if let Some(Node::String(_)) = value {
                let fault = "cannot be checked: an object on its path was sent as a string";
                return Err(mismatch(&self.header, fault));
            }
            value = value.and_then(|value| value.given(key));
        }
        let is_same = |header: &str, body: &str| match (value, Node::parse(header, 0)) {
            (Some(Node::Number(_)), Ok(number @ Node::Number(_))) => number.to_text() == body,
            _ => header == body,
        };
        let body = value.map(Node::to_text);
        let mut sent = HeaderValues::default();
        for value in headers.get_all(&self.header) {
            sent.add(value);
        }
        let header = sent.decoded(&self.header)?;
        agree(&self.header, header.as_deref(), body.as_deref(), is_same)
    }
}

fn agree(
    name: &str,
    header: Option<&str>,
    body: Option<&str>,
    is_same: impl Fn(&str, &str) -> bool,
) -> Result<(), RpcError> {
    match (header, body) {
        (None, None) => Ok(()),
        (Some(header), Some(body)) if is_same(header, body) => Ok(()),
        (None, Some(_)) => Err(mismatch(name, "is missing")),
        (Some(_), _) => Err(mismatch(name, "does not match the body")),
    }
}

impl<'h> HeaderValues<'h> {
    fn add(&mut self, value: &'h HeaderValue) {
        self.is_repeated = self.first.is_some();
        self.first.get_or_insert(value);
    }

    fn repeats(self, name: &str, body: &str) -> Result<(), RpcError> {
        // Comparing bytes first spares nearly every request the reading of the header as text.
        if !self.is_repeated && body.is_ascii() && self.first.is_some_and(|value| value == body) {
            return Ok(());
        }
        agree(name, self.plain(name)?, Some(body), str::eq)
    }

    fn plain(self, name: &str) -> Result<Option<&'h str>, RpcError> {
        if self.is_repeated {
            return Err(mismatch(name, "is given more than once"));
        }
        let text = self.first.map(|value| value.to_str().map(str::trim_ascii));
        text.transpose()
            .map_err(|_| mismatch(name, "is not plain ASCII"))
    }

    fn decoded(self, name: &str) -> Result<Option<Cow<'h, str>>, RpcError> {
        let decode = |value| {
            headers::decode(value).ok_or_else(|| mismatch(name, "is not base64 of UTF-8 text"))
        };
        self.plain(name)?.map(decode).transpose()
    }
}

#[cold]
fn mismatch(name: &str, fault: &str) -> RpcError {
    let message = format!("Header mismatch: {name} {fault}");
    RpcError::new(RpcError::HEADER_MISMATCH, message)
}
