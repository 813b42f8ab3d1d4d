//! Puts a request together from its arguments. It has no host and no credentials yet.

use std::sync::Arc;

use bytes::Bytes;
use http::header::{CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, HOST, TRANSFER_ENCODING};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::body::{self, Body};
use super::description::{Parameter, Place};
use super::styles::{self, Argument, Pair};
use crate::value::Violations;

/// Under the 64 KiB that a `Uri` holds, with room for the API's own URL.
const MAX_TARGET_BYTES: usize = 60_000;

/// What the design's own text may not hold as it is.
const LITERAL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// What a request is, apart from its arguments. An operation makes its own once.
pub(super) struct Template {
    method: Method,
    route: Arc<str>,
    path: String,
    /// `json`, `form`, `multipart` or a media type.
    body: Option<String>,
    accept: Option<HeaderValue>,
    /// The names of the parameters in each place, whether or not they have a value this time.
    in_query: Vec<String>,
    in_cookies: Vec<String>,
    in_body: Vec<String>,
    has_whole_body: bool,
}

pub(super) struct Outgoing {
    pub(super) method: Method,
    /// The method and the path's template, which a log may show.
    pub(super) route: Arc<str>,
    /// What `path` follows in place of the API's URL, in a link that the API gave.
    pub(super) origin: Option<String>,
    pub(super) path: String,
    pub(super) query: Vec<Pair>,
    pub(super) cookies: Vec<Pair>,
    pub(super) accept: Option<HeaderValue>,
    /// An `Accept` among these wins.
    pub(super) headers: HeaderMap,
    pub(super) body: Bytes,
}

impl Template {
    pub(super) fn new<'p>(
        method: Method,
        path: &str,
        body: Option<&str>,
        accept: &str,
        mut declared: impl Iterator<Item = &'p Parameter> + Clone,
    ) -> Self {
        let names = |place| {
            let there = declared.clone().filter(|it| it.place == place);
            there.map(|parameter| parameter.name().to_owned()).collect()
        };
        Self {
            route: format!("{method} {path}").into(),
            method,
            path: path.to_owned(),
            body: body.map(str::to_owned),
            accept: HeaderValue::from_str(accept).ok(),
            in_query: names(Place::Query),
            in_cookies: names(Place::Cookie),
            in_body: names(Place::Body),
            has_whole_body: declared.any(|it| it.whole),
        }
    }

    pub(super) fn fill(&self, arguments: &[Argument<'_>]) -> Result<Outgoing, Violations> {
        let at = |place| {
            arguments
                .iter()
                .filter(move |it| it.parameter.place == place)
        };
        let mut outgoing = Outgoing {
            route: Arc::clone(&self.route),
            method: self.method.clone(),
            origin: None,
            path: fill_path(&self.path, arguments)?,
            query: styles::all_pairs(at(Place::Query), &self.in_query)?,
            cookies: styles::all_pairs(at(Place::Cookie), &self.in_cookies)?,
            accept: self.accept.clone(),
            headers: HeaderMap::new(),
            body: Bytes::new(),
        };
        let query_bytes = (outgoing.query.iter()).map(|(name, value)| name.len() + value.len() + 2);
        if outgoing.path.len() + query_bytes.sum::<usize>() > MAX_TARGET_BYTES {
            let message = format!("makes a URL of more than {MAX_TARGET_BYTES} bytes");
            return Err(Violations::one(String::new(), "maxLength", message));
        }

        let in_body: Vec<_> = at(Place::Body).collect();
        let lacks_whole = in_body.is_empty() && self.has_whole_body;
        if let Some(kind) = self.body.as_ref().filter(|_| !lacks_whole) {
            outgoing.set_body(body::write(kind, &in_body, &self.in_body)?)?;
        }
        for argument in at(Place::Header) {
            let text = styles::in_header(argument.parameter, argument.json);
            let Some(text) = text.map_err(|refusal| argument.refused(refusal))? else {
                continue;
            };
            let value = HeaderValue::from_bytes(text.trim_matches([' ', '\t']).as_bytes())
                .map_err(|_| {
                    argument.refused(
                        "must have no line break or control character, since it is a header",
                    )
                })?;
            let name = HeaderName::try_from(argument.parameter.name());
            let name = name.map_err(|_| argument.refused("has a name that no header can have"))?;
            // These say where the request goes and where it ends, which no argument may.
            if ![HOST, CONNECTION, CONTENT_LENGTH, TRANSFER_ENCODING].contains(&name) {
                outgoing.headers.insert(name, value);
            }
        }
        Ok(outgoing)
    }
}

impl Outgoing {
    /// Without its query, but with room for a usual one.
    pub(super) fn url(&self, base: &str) -> String {
        let base = self.origin.as_deref().unwrap_or(base);
        String::with_capacity(base.len() + self.path.len() + 128) + base + &self.path
    }

    pub(super) fn set_body(&mut self, Body { media_type, bytes }: Body) -> Result<(), Violations> {
        let media_type = HeaderValue::try_from(media_type).map_err(|_| {
            let message = "has a media type that no header can hold".to_owned();
            Violations::one(String::new(), "format", message)
        })?;
        self.headers.insert(CONTENT_TYPE, media_type);
        self.body = bytes.into();
        Ok(())
    }
}

pub(super) fn fill_path(template: &str, arguments: &[Argument<'_>]) -> Result<String, Violations> {
    let mut path = String::with_capacity(template.len() + 64);
    for (index, mut rest) in template.split('/').enumerate() {
        path.extend((index > 0).then_some('/'));
        let (start, mut filled_by) = (path.len(), None);
        while let Some((literal, after)) = rest.split_once('{')
            && let Some((hole, after)) = after.split_once('}')
        {
            let name = hole.strip_prefix('+').unwrap_or(hole);
            let argument = (arguments.iter())
                .rfind(|it| it.parameter.place == Place::Path && it.parameter.name() == name);
            let argument =
                argument.ok_or_else(|| Violations::at_key(name, "required", "is required"))?;
            let value = styles::in_path(argument.parameter, argument.json, name != hole);
            path.extend(utf8_percent_encode(literal, LITERAL));
            path += &value.map_err(|refusal| argument.refused(refusal))?;
            (rest, filled_by) = (after, Some(argument));
        }
        path.extend(utf8_percent_encode(rest, LITERAL));
        // Servers resolve these even when they are percent-encoded.
        let is_dots = |part| {
            [&b"."[..], b".."]
                .iter()
                .any(|dots| percent_decode_str(part).eq(dots.iter().copied()))
        };
        if let Some(argument) = filled_by.filter(|_| path[start..].split('/').any(is_dots)) {
            return Err(argument.refused("must not put . or .. in a path"));
        }
    }
    Ok(path)
}
