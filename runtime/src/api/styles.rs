//! Spells a value in a path, a query, a header or a cookie, in OpenAPI's styles.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::description::{Parameter, Place, Style};
use crate::protocol::JsonText;
use crate::value::Violations;

/// All but RFC 3986's unreserved characters.
const VALUE: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
const LABEL: &AsciiSet = &VALUE.add(b'.');
const SEGMENTS: &AsciiSet = &VALUE.remove(b'/');

/// Each pair or part repeats its name, so without these a small message could make a huge request.
const MOST_PAIRS: usize = 10_000;
const LONGEST_NAME: usize = 512;

/// Why a value cannot be sent. It completes "the value …".
pub(super) type Refusal = &'static str;

pub(super) const HOLDS_SEPARATOR: Refusal =
    "must have no item that holds the character which separates them";

/// A name and a value, both percent-encoded.
pub(super) type Pair = (String, String);

/// Whether a request may have `count` pairs or parts, of which the last has this name.
pub(super) fn check_size(name: &str, count: usize) -> Result<(), Refusal> {
    match (name.len(), count) {
        (..=LONGEST_NAME, ..=MOST_PAIRS) => Ok(()),
        (_, ..=MOST_PAIRS) => {
            Err("has a name that is too long, or keys too deeply nested, to be sent")
        }
        _ => Err("makes more than 10,000 parameters"),
    }
}

pub(super) fn encode(text: &str) -> String {
    utf8_percent_encode(text, VALUE).collect()
}

pub(super) fn join(pairs: &[Pair], separator: &str) -> String {
    let mut text = String::new();
    append(&mut text, "", pairs, separator);
    text
}

/// Writes `opening` only if there is a pair.
pub(super) fn append<'p>(
    text: &mut String,
    opening: &str,
    pairs: impl IntoIterator<Item = &'p Pair>,
    separator: &str,
) {
    for (index, (name, value)) in pairs.into_iter().enumerate() {
        text.extend([
            if index == 0 { opening } else { separator },
            name,
            "=",
            value,
        ]);
    }
}

/// One level of a value. What lies deeper has no spelling in a style, and stays JSON.
enum Flat<'a> {
    Scalar(Cow<'a, str>),
    List(Vec<Cow<'a, str>>),
    Map(Vec<[Cow<'a, str>; 2]>),
}

impl<'a> Flat<'a> {
    fn of(parameter: &Parameter, json: JsonText<'a>) -> Self {
        match parameter.style() {
            Style::Json => Self::Scalar(json.0.into()),
            _ if json.is_array() => Self::List(json.children().map(|it| it.1.to_text()).collect()),
            _ if json.is_object() => {
                Self::Map((json.members().map(|(key, value)| [key, value.to_text()])).collect())
            }
            _ => Self::Scalar(json.to_text()),
        }
    }

    /// With the keys and values of a map in turn.
    fn texts(&self) -> &[Cow<'a, str>] {
        match self {
            Self::Scalar(text) => std::slice::from_ref(text),
            Self::List(items) => items,
            Self::Map(members) => members.as_flattened(),
        }
    }

    fn joined(&self, separator: &str, encode: impl Fn(&str) -> String) -> String {
        match self.texts() {
            [only] => encode(only),
            texts => Vec::from_iter(texts.iter().map(|text| encode(text))).join(separator),
        }
    }

    /// As [`joined`](Self::joined), with each member of a map as `key=value`.
    fn exploded(&self, separator: &str, encode: impl Fn(&str) -> String) -> String {
        match self {
            Self::Map(members) => {
                let pairs = members
                    .iter()
                    .map(|[key, value]| (encode(key), encode(value)));
                join(&pairs.collect::<Vec<_>>(), separator)
            }
            _ => self.joined(separator, encode),
        }
    }

    fn has_item_with(&self, separator: char) -> bool {
        !matches!(self, Self::Scalar(_)) && self.texts().iter().any(|it| it.contains(separator))
    }
}

/// `keeps_slashes` is for `{+name}`.
pub(super) fn in_path(
    parameter: &Parameter,
    json: JsonText<'_>,
    keeps_slashes: bool,
) -> Result<String, Refusal> {
    let (value, style) = (Flat::of(parameter, json), parameter.style());
    if value.texts().iter().all(|text| text.is_empty()) {
        return Err("must not be empty, since it is part of a path");
    }
    let set = match style {
        _ if keeps_slashes => SEGMENTS,
        Style::Label if parameter.explodes() && !matches!(value, Flat::Scalar(_)) => LABEL,
        _ => VALUE,
    };
    let escape = |text: &str| utf8_percent_encode(text, set).collect::<String>();
    let name = utf8_percent_encode(parameter.name(), VALUE);
    Ok(match (style, parameter.explodes(), &value) {
        (Style::Label, true, _) => format!(".{}", value.exploded(".", escape)),
        (Style::Label, false, _) => format!(".{}", value.joined(",", escape)),
        (Style::Matrix, true, Flat::Map(_)) => format!(";{}", value.exploded(";", escape)),
        (Style::Matrix, true, _) => value.joined("", |text| format!(";{name}={}", escape(text))),
        (Style::Matrix, false, _) => format!(";{name}={}", value.joined(",", escape)),
        (_, true, _) => value.exploded(",", escape),
        (_, false, _) => value.joined(",", escape),
    })
}

/// A header has no escapes. An empty array or object gives none.
pub(super) fn in_header(
    parameter: &Parameter,
    json: JsonText<'_>,
) -> Result<Option<String>, Refusal> {
    let value = Flat::of(parameter, json);
    if value.has_item_with(',') {
        return Err("must have no comma in an item, since commas separate them in a header");
    }
    Ok(match (&value, parameter.explodes()) {
        _ if value.texts().is_empty() => None,
        (Flat::Map(members), true) if members.iter().any(|[key, _]| key.contains('=')) => {
            return Err("must have no = in a key, since it is sent in a header");
        }
        (_, true) => Some(value.exploded(",", str::to_owned)),
        (_, false) => Some(value.joined(",", str::to_owned)),
    })
}

/// For a query, a form or a cookie. An empty array or object adds none.
fn add_pairs(
    parameter: &Parameter,
    json: JsonText<'_>,
    pairs: &mut Vec<Pair>,
) -> Result<(), Refusal> {
    let name = match parameter.place {
        // No server decodes a cookie's name.
        Place::Cookie => parameter.name().to_owned(),
        _ => encode(parameter.name()),
    };
    let (separator, spelled) = match parameter.style() {
        Style::DeepObject => return add_bracketed(name, json, pairs),
        Style::SpaceDelimited => (Some(' '), "%20"),
        Style::PipeDelimited => (Some('|'), "%7C"),
        Style::TabDelimited => (Some('\t'), "%09"),
        _ => (None, ","),
    };
    let value = Flat::of(parameter, json);
    let count = if parameter.explodes() {
        json.children().count().max(1)
    } else {
        1
    };
    check_size(&name, pairs.len() + count)?;
    match &value {
        Flat::Scalar(text) => pairs.push((name, encode(text))),
        Flat::Map(members) if parameter.explodes() => {
            pairs.extend(members.iter().map(|[key, it]| (encode(key), encode(it))));
        }
        _ if parameter.explodes() || value.texts().is_empty() => {
            pairs.extend(value.texts().iter().map(|it| (name.clone(), encode(it))));
        }
        _ if separator.is_some_and(|separator| value.has_item_with(separator)) => {
            return Err(HOLDS_SEPARATOR);
        }
        _ => pairs.push((name, value.joined(spelled, encode))),
    }
    Ok(())
}

/// `a[b][0]=c`, to any depth, as Rails, PHP and Stripe read it.
fn add_bracketed(name: String, json: JsonText<'_>, pairs: &mut Vec<Pair>) -> Result<(), Refusal> {
    check_size(&name, pairs.len() + 1)?;
    if !json.is_array() && !json.is_object() {
        pairs.push((name, encode(&json.to_text())));
        return Ok(());
    }
    for (index, (key, value)) in json.children().enumerate() {
        let key = key.map_or(index.to_string().into(), JsonText::to_text);
        if key.is_empty() || key.contains(['[', ']']) {
            return Err("must have no key that is empty or holds a square bracket");
        }
        add_bracketed(format!("{name}%5B{}%5D", encode(&key)), value, pairs)?;
    }
    Ok(())
}

/// A value with the way that it is sent.
pub(super) struct Argument<'a> {
    pub(super) parameter: &'a Parameter,
    pub(super) json: JsonText<'a>,
    /// Of a file, if the caller gave one.
    pub(super) filename: Option<&'a str>,
}

impl Argument<'_> {
    pub(super) fn refused(&self, refusal: Refusal) -> Violations {
        Violations::at_key(&self.parameter.field, "format", refusal)
    }
}

/// The pairs of several arguments. An object's keys may not pass for any of the `declared` names.
pub(super) fn all_pairs<'a>(
    arguments: impl Iterator<Item = &'a Argument<'a>>,
    declared: &[String],
) -> Result<Vec<Pair>, Violations> {
    let mut pairs = Vec::new();
    for argument in arguments {
        let Argument {
            parameter, json, ..
        } = argument;
        let is_spread =
            parameter.explodes() && !matches!(parameter.style(), Style::DeepObject | Style::Json);
        let is_taken = |key: &str| key != parameter.name() && declared.iter().any(|it| it == key);
        if is_spread && json.members().any(|(key, _)| is_taken(&key)) {
            return Err(argument.refused("must have no key that names another parameter"));
        }
        add_pairs(parameter, *json, &mut pairs).map_err(|refusal| argument.refused(refusal))?;
    }
    Ok(pairs)
}
