//! `request`, and the keys of a field that say how it is sent.

use super::Reader;
use super::keys::{FILENAME, FIXED, Keys, NEXT, REQUEST};
use super::values::name_of;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::header::is_token;
use crate::model::{
    Body, Filename, Fixed, Handler, Location, Name, Next, NextSource, Placement, Request, Spanned,
    Style,
};
use crate::suggest::one_of;
use crate::yaml::{Entry, Node};

impl Reader<'_> {
    /// `request`, or else `call` and `blocking`. A request with no path stands in for a mistake.
    pub(super) fn request_or_handler(&mut self, keys: &Keys) -> Handler {
        let Some(node) = keys.get("request") else {
            return self.handler(keys);
        };
        let help = "a `call` can make requests of its own, with `ctx.api(\"NAME\")`";
        for key in ["call", "blocking", "stream"] {
            self.conflict(keys, key, "request", help);
        }
        self.needs_api(keys, "request");
        Handler::Request(Box::new(self.request(node).unwrap_or_default()))
    }

    fn request(&mut self, node: &Node) -> Option<Request> {
        let (keys, route) = if node.as_map().is_some() {
            let keys = self.keys(node, node.span, &REQUEST);
            let route = self.required(&keys, ("route", "GET /orders"), Self::route);
            (keys, route)
        } else {
            (Keys::none(node, &REQUEST), self.route(node))
        };
        let mistakes = self.found.len();
        let request = Request {
            api: self.chosen_api(&keys).unwrap_or_default(),
            body: self.spanned(&keys, "body", Self::body),
            fixed: (self.optional(&keys, "fixed", Self::fixed)).unwrap_or_default(),
            accept: self.optional(&keys, "accept", Self::media_type),
            select: self.optional(&keys, "select", Self::pointer),
            next: self.spanned(&keys, "next", Self::next),
            poll: self.spanned(&keys, "poll", |reader, node| {
                reader.poll(node, route.as_ref())
            }),
            omits_defaults: self.optional(&keys, "sendDefaults", Self::boolean) == Some(false),
            ..route?
        };
        let is_whole = keys.iter().all(|(.., node)| !node.is_invalid());
        (is_whole && self.found.len() == mistakes).then_some(request)
    }

    fn chosen_api(&mut self, keys: &Keys) -> Option<String> {
        if let Some(node) = keys.get("api") {
            return Some(self.api_name(node)?.value);
        }
        if self.api_names.len() > 1 {
            let help = format!(
                "write `request: {{route: …, api: NAME}}`, with {}",
                one_of(&self.api_names)
            );
            self.missing(keys, "`api`, since there are several", &help);
        }
        self.api_names.first().cloned()
    }

    fn body(&mut self, node: &Node) -> Option<Body> {
        Some(match node.text() {
            Some("json" | "application/json") => Body::Json,
            Some("form" | "application/x-www-form-urlencoded") => Body::Form,
            Some("multipart" | "multipart/form-data") => Body::Multipart,
            Some(text) if text.contains('/') => Body::Media(self.media_type(node)?),
            Some(_) => {
                let help = "write `json`, `form`, `multipart`, or a media type such as `text/csv`";
                return self.bad_value(node, "a kind of body", help);
            }
            None => {
                let help = "it is `json`, `form`, `multipart` or a media type; the input's fields \
                            fill it, and so does `fixed: {body: {…}}`";
                self.wrong_shape(node, "text", Some(help.to_owned()));
                return None;
            }
        })
    }

    fn fixed(&mut self, node: &Node) -> Option<Vec<Fixed>> {
        let keys = self.keys(node, node.span, &FIXED);
        let mut all = Vec::new();
        for &(key, location) in Location::ALL {
            let entries = keys.get(key).and_then(|node| self.entries(node, "values"));
            let each = entries.into_iter().flatten();
            all.extend(each.filter_map(|entry| self.fixed_value(entry, location)));
        }
        Some(all)
    }

    fn fixed_value(&mut self, entry: &Entry, location: Location) -> Option<Fixed> {
        self.fixed_text(entry, location)?;
        let value = match entry.value.text() {
            // Outside a body a scalar is text, and `1.10` must stay as it is written.
            Some(_) if location == Location::Header => self.line(&entry.value)?.into(),
            Some(_) if location != Location::Body => self.text(&entry.value)?.value.into(),
            _ => entry.value.to_json(),
        };
        Some(Fixed {
            location,
            name: name_of(entry),
            value,
        })
    }

    fn next(&mut self, node: &Node) -> Option<Next> {
        let keys = self.keys(node, node.span, &NEXT);
        let field = self.optional(&keys, "field", Self::text);
        let source = match self.only_one(&keys, &["pointer", "header"]) {
            Some("pointer") => {
                NextSource::Pointer(self.optional(&keys, "pointer", Self::pointer)?.value)
            }
            Some(key) => {
                let expected = ("a header's name", "write one such as `Link`");
                NextSource::Header(self.text_that(keys.get(key)?, is_token, expected)?.value)
            }
            None => {
                let help = "add `pointer: /next` for a place in the reply, or `header: Link`";
                self.missing(&keys, "`pointer` or `header`", help);
                return None;
            }
        };
        Some(Next { source, field })
    }

    pub(super) fn pointer(&mut self, node: &Node) -> Option<Spanned<String>> {
        let is_pointer = |text: &str| {
            text.starts_with('/')
                && (text.split('~').skip(1)).all(|rest| rest.starts_with(['0', '1']))
        };
        let help = "write one such as `/data/items`; in a key, `~0` is `~` and `~1` is `/`";
        self.text_that(node, is_pointer, ("a JSON Pointer", help))
    }

    fn media_type(&mut self, node: &Node) -> Option<String> {
        let is_valid = |text: &str| {
            let essence = text.split([';', ',']).next().unwrap_or_default().trim_end();
            (essence.split_once('/')).is_some_and(|(kind, sub)| is_token(kind) && is_token(sub))
                && text.chars().all(|c| c.is_ascii_graphic() || c == ' ')
        };
        let expected = ("a media type", "write one such as `text/csv`");
        Some(self.text_that(node, is_valid, expected)?.value)
    }

    /// It has the span of its first key.
    pub(super) fn placement(
        &mut self,
        keys: &Keys,
        on_field: bool,
    ) -> Option<Box<Spanned<Placement>>> {
        let (_, span, _) = (keys.iter()).find(|(key, ..)| Placement::KEYS.contains(key))?;
        if !on_field {
            for key in Placement::KEYS {
                self.misplaced(keys, key, "on a field of a `request`'s input");
            }
            return None;
        }
        Some(Box::new(span.with(Placement {
            location: self.spanned(keys, "in", |reader, node| {
                reader.choice(node, Location::ALL)
            }),
            name: self.optional(keys, "as", Self::text),
            style: self.spanned(keys, "style", |reader, node| {
                reader.choice(node, Style::ALL)
            }),
            explode: self.spanned(keys, "explode", Self::boolean),
            whole: keys.span_of("whole").filter(|_| self.flag(keys, "whole")),
            filename: self.spanned(keys, "filename", Self::filename),
            content_type: self.spanned(keys, "contentType", Self::media_type),
            send_default: self.optional(keys, "sendDefault", Self::boolean),
        })))
    }

    fn filename(&mut self, node: &Node) -> Option<Filename> {
        if node.as_map().is_none() {
            return self.line(node).map(Filename::Fixed);
        }
        let keys = self.keys(node, node.span, &FILENAME);
        let field = self.required(&keys, ("field", "NAME"), Self::text)?;
        Some(Filename::Field(field.value))
    }
}

/// Why a value cannot be sent to `location` under `name`.
pub(crate) fn misnamed(location: Location, name: &Name) -> Option<Diagnostic> {
    const OWN_HEADERS: [&str; 8] = [
        "connection",
        "content-length",
        "content-type",
        "host",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
    ];
    let (message, help) = match location {
        Location::Header | Location::Cookie if !is_token(name) => (
            format!("`{name}` is not a {}'s name", location.as_str()),
            "use ASCII letters, digits and `-`; `as` gives a field another name",
        ),
        Location::Header if OWN_HEADERS.contains(&name.to_ascii_lowercase().as_str()) => (
            format!("the server sets `{name}` by itself"),
            "remove it; a request's `body` chooses the media type",
        ),
        _ => return None,
    };
    Some(Code::BadRequest.error(message).at(name.span, "").help(help))
}
