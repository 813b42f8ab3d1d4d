//! Writes a request's body: JSON, a form, multipart, or one value as it is.

use std::borrow::Cow;

use base64::Engine as _;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use percent_encoding::{percent_decode_str, percent_encode_byte};
use sha2::{Digest, Sha256};

use super::description::{Parameter, Place, Style};
use super::digits;
use super::styles::{self, Argument};
use crate::value::Violations;

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

pub(super) struct Body {
    pub(super) media_type: String,
    pub(super) bytes: Vec<u8>,
}

/// Without parameters, in lower case.
pub(super) fn essence(media_type: &str) -> Cow<'_, str> {
    let essence = media_type.split(';').next().unwrap_or_default().trim();
    match essence.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => essence.to_ascii_lowercase().into(),
        false => essence.into(),
    }
}

pub(super) fn is_json(essence: &str) -> bool {
    essence.ends_with("/json") || essence.ends_with("+json")
}

/// `kind` is `json`, `form`, `multipart` or a media type.
pub(super) fn write(
    kind: &str,
    arguments: &[&Argument<'_>],
    declared: &[String],
) -> Result<Body, Violations> {
    let given = match kind {
        "json" => JSON,
        "form" => FORM,
        "multipart" => MULTIPART,
        other => other,
    };
    let (mut media_type, essence) = (given.to_owned(), essence(given));
    let whole = arguments.iter().find(|argument| argument.parameter.whole);
    let bytes = match (&*essence, whole) {
        (FORM | MULTIPART, Some(whole)) if whole.json.is_object() => {
            let fields: Vec<_> = (whole.json.members())
                .map(|(key, json)| (Parameter::new(Place::Body, &key), json))
                .collect();
            let fields: Vec<_> = (fields.iter())
                .map(|(parameter, json)| Argument {
                    parameter,
                    json: *json,
                    filename: None,
                })
                .collect();
            return write(kind, &fields.iter().collect::<Vec<_>>(), &[]);
        }
        (_, Some(whole)) if whole.parameter.file => decode(whole, &whole.json.to_text())?,
        (_, Some(whole)) if is_json(&essence) => whole.json.0.into(),
        (_, Some(whole)) => whole.json.to_text().as_bytes().into(),
        (FORM, None) => styles::join(
            &styles::all_pairs(arguments.iter().copied(), declared)?,
            "&",
        )
        .into(),
        (MULTIPART, None) => {
            let (boundary, bytes) = multipart(arguments)?;
            media_type = format!("{MULTIPART}; boundary={boundary}");
            bytes
        }
        (_, None) => {
            let mut json = vec![b'{'];
            for (index, argument) in arguments.iter().enumerate() {
                json.extend((index > 0).then_some(b','));
                digits::write_key(argument.parameter.name(), &mut json);
                json.extend(argument.json.0.as_bytes());
            }
            json.push(b'}');
            json
        }
    };
    Ok(Body { media_type, bytes })
}

fn decode(argument: &Argument<'_>, base64: &str) -> Result<Vec<u8>, Violations> {
    let bytes = BASE64_STANDARD.decode(base64);
    bytes.map_err(|_| argument.refused("must be base64, with padding"))
}

/// The boundary is a digest of the parts, so no part can hold it, and equal requests are equal.
fn multipart(arguments: &[&Argument<'_>]) -> Result<(String, Vec<u8>), Violations> {
    let mut parts = Vec::new();
    for argument in arguments {
        add_parts(argument, &mut parts)?;
    }
    let digest = parts.iter().fold(Sha256::new(), Digest::chain_update);
    let boundary = BASE64_URL_SAFE_NO_PAD.encode(digest.finalize());
    let mut bytes = Vec::new();
    for part in parts {
        bytes.extend([b"--", boundary.as_bytes(), b"\r\n", &part, b"\r\n"].concat());
    }
    bytes.extend(format!("--{boundary}--\r\n").bytes());
    Ok((boundary, bytes))
}

/// An array gives a part for each item.
fn add_parts(argument: &Argument<'_>, parts: &mut Vec<Vec<u8>>) -> Result<(), Violations> {
    let Argument {
        parameter,
        json,
        filename,
    } = argument;
    if parameter.style() == Style::DeepObject && !parameter.file {
        for (name, value) in styles::all_pairs(std::iter::once(argument), &[])? {
            let name = quoted(&percent_decode_str(&name).decode_utf8_lossy());
            let head = format!("Content-Disposition: form-data; name={name}\r\n\r\n");
            parts.push(head.bytes().chain(percent_decode_str(&value)).collect());
        }
        return Ok(());
    }
    let declared_type = parameter.content_type.as_deref();
    let as_json = !parameter.file
        && (parameter.style() == Style::Json
            || declared_type.is_some_and(|it| is_json(&essence(it))));
    let values: Vec<_> = match json.is_array() && !as_json {
        true => json.children().map(|child| child.1).collect(),
        false => vec![*json],
    };
    let count = parts.len() + values.len();
    let names = [parameter.name(), filename.unwrap_or_default()];
    names
        .iter()
        .try_for_each(|name| styles::check_size(name, count))
        .map_err(|refusal| argument.refused(refusal))?;
    let mut add = |filename: Option<&str>, media_type: Option<&str>, content: &[u8]| {
        let name = quoted(parameter.name());
        let mut head = format!("Content-Disposition: form-data; name={name}");
        head.extend(filename.map(|name| format!("; filename={}", quoted(name))));
        head.extend((declared_type.or(media_type)).map(|it| format!("\r\nContent-Type: {it}")));
        parts.push([head.as_bytes(), b"\r\n\r\n", content].concat());
    };
    if json.is_array() && !as_json && !parameter.file && !parameter.explodes() {
        let texts: Vec<_> = values.iter().map(|value| value.to_text()).collect();
        let (separator, refusal) = match parameter.style() {
            Style::SpaceDelimited => (" ", styles::HOLDS_SEPARATOR),
            Style::PipeDelimited => ("|", styles::HOLDS_SEPARATOR),
            Style::TabDelimited => ("\t", styles::HOLDS_SEPARATOR),
            _ => (
                ",",
                "must have no comma in an item, since commas separate them",
            ),
        };
        if texts.iter().any(|text| text.contains(separator)) {
            return Err(argument.refused(refusal));
        }
        add(None, None, texts.join(separator).as_bytes());
        return Ok(());
    }
    for value in values {
        if parameter.file && value.is_string() {
            let given = filename.filter(|name| !name.is_empty());
            let name = (given.or(parameter.filename.as_deref())).unwrap_or(parameter.name());
            let content = decode(argument, &value.to_text())?;
            add(Some(name), Some(media_type_of(name)), &content);
        } else if as_json || value.is_object() || value.is_array() {
            add(None, Some(JSON), value.0.as_bytes());
        } else {
            add(None, None, value.to_text().as_bytes());
        }
    }
    Ok(())
}

/// As browsers write a name. A backslash goes too, since some servers take it for an escape.
fn quoted(name: &str) -> String {
    let mut quoted = String::from('"');
    for character in name.chars() {
        match character {
            '"' | '\\' | ..' ' => quoted.push_str(percent_encode_byte(character as u8)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

fn media_type_of(filename: &str) -> &'static str {
    let extension = filename
        .rsplit_once('.')
        .map(|it| it.1.to_ascii_lowercase());
    match extension.as_deref().unwrap_or_default() {
        "csv" => "text/csv",
        "gif" => "image/gif",
        "html" => "text/html",
        "jpeg" | "jpg" => "image/jpeg",
        "json" => JSON,
        "md" => "text/markdown",
        "mp3" => "audio/mpeg",
        "pdf" => "application/pdf",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "txt" => "text/plain",
        "wav" => "audio/wav",
        "webp" => "image/webp",
        "xml" => "application/xml",
        "zip" => "application/zip",
        _ => "application/octet-stream",
    }
}
