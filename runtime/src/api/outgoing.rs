//! Puts a request together from its arguments. It has no host and no credentials yet.

use bytes::Bytes;
use http::header::{ACCEPT, CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, HOST, TRANSFER_ENCODING};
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

/// What a request is, apart from its arguments.
pub(super) struct Template<'a> {
    pub(super) method: Method,
    pub(super) path: &'a str,
    /// `json`, `form`, `multipart` or a media type.
    pub(super) body: Option<&'a str>,
    pub(super) accept: &'a str,
    /// Every parameter, whether or not it has a value this time.
    pub(super) declared: Vec<&'a Parameter>,
}

pub(super) struct Outgoing {
    pub(super) method: Method,
    /// The method and the path's template, which a log may show.
    pub(super) route: String,
    /// What `path` follows in place of the API's URL, in a link that the API gave.
    pub(super) origin: Option<String>,
    pub(super) path: String,
    pub(super) query: Vec<Pair>,
    pub(super) cookies: Vec<Pair>,
    pub(super) headers: HeaderMap,
    pub(super) body: Bytes,
}

impl Template<'_> {
    pub(super) fn fill(self, arguments: &[Argument<'_>]) -> Result<Outgoing, Violations> {
        let at = |place| {
            arguments
                .iter()
                .filter(move |it| it.parameter.place == place)
        };
        let names = |place| -> Vec<_> {
            let there = self.declared.iter().filter(|it| it.place == place);
            there.map(|parameter| parameter.name()).collect()
        };
        let mut outgoing = Outgoing {
            route: format!("{} {}", self.method, self.path),
            method: self.method.clone(),
            origin: None,
            path: fill_path(self.path, &at(Place::Path).collect::<Vec<_>>())?,
            query: styles::all_pairs(at(Place::Query), &names(Place::Query))?,
            cookies: styles::all_pairs(at(Place::Cookie), &names(Place::Cookie))?,
            headers: HeaderMap::new(),
            body: Bytes::new(),
        };
        let query_bytes = (outgoing.query.iter()).map(|(name, value)| name.len() + value.len() + 2);
        if outgoing.path.len() + query_bytes.sum::<usize>() > MAX_TARGET_BYTES {
            let message = format!("makes a URL of more than {MAX_TARGET_BYTES} bytes");
            return Err(Violations::one(String::new(), "maxLength", message));
        }
        let accept = HeaderValue::from_str(self.accept);
        outgoing.headers.extend(accept.map(|value| (ACCEPT, value)));

        let in_body: Vec<_> = at(Place::Body).collect();
        let lacks_whole = in_body.is_empty() && self.declared.iter().any(|it| it.whole);
        if let Some(kind) = self.body.filter(|_| !lacks_whole) {
            outgoing.set_body(body::write(kind, &in_body, &names(Place::Body))?)?;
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
    /// Without its query.
    pub(super) fn url(&self, base: &str) -> String {
        format!("{}{}", self.origin.as_deref().unwrap_or(base), self.path)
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

pub(super) fn fill_path(template: &str, arguments: &[&Argument<'_>]) -> Result<String, Violations> {
    let mut path = Vec::new();
    for mut rest in template.split('/') {
        let (mut segment, mut filled_by) = (String::new(), None);
        while let Some((literal, after)) = rest.split_once('{')
            && let Some((hole, after)) = after.split_once('}')
        {
            let name = hole.strip_prefix('+').unwrap_or(hole);
            let argument = arguments.iter().rfind(|it| it.parameter.name() == name);
            let argument =
                argument.ok_or_else(|| Violations::at_key(name, "required", "is required"))?;
            let value = styles::in_path(argument.parameter, argument.json, name != hole);
            segment.extend(utf8_percent_encode(literal, LITERAL));
            segment += &value.map_err(|refusal| argument.refused(refusal))?;
            (rest, filled_by) = (after, Some(argument));
        }
        segment.extend(utf8_percent_encode(rest, LITERAL));
        // Servers resolve these even when they are percent-encoded.
        let is_dots = |part| matches!(&*percent_decode_str(part).decode_utf8_lossy(), "." | "..");
        if let Some(argument) = filled_by.filter(|_| segment.split('/').any(is_dots)) {
            return Err(argument.refused("must not put . or .. in a path"));
        }
        path.push(segment);
    }
    Ok(path.join("/"))
}
