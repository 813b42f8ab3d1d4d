//! The body of a request, as fields.

use indexmap::IndexMap;
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::{Inspect, object};
use mcp_gen_listing::schema::is_assertion;

use super::media::{self, is_json, kind};
use super::merge::{Keywords, refuse_null, to_json, types};
use super::operations::Operation;
use super::parameters::{self, Argument, Declared, is_required};
use super::schemas::Schemas;
use super::source::Source;
use super::{prose, unions};

pub(super) struct Body {
    /// The value of the request's `body`.
    pub(super) kind: String,
    pub(super) arguments: Vec<Argument>,
    /// Whether it takes keys that it does not list.
    pub(super) is_open: bool,
    /// A rule that spans its fields, in words for the model.
    pub(super) rule: Option<String>,
}

/// One of the ways in which an operation takes its body.
struct Offer<'a> {
    kind: String,
    media_type: &'a str,
    /// The request body, or Swagger's parameter.
    owner: &'a Json,
    /// What has the `schema`.
    content: &'a Json,
}

fn offers<'a>(
    source: Source<'a>,
    operation: &Operation<'a>,
    declared: &Declared<'a>,
) -> Result<Vec<Offer<'a>>, String> {
    if let Some((_, &owner)) = declared
        .iter()
        .find(|((location, _), _)| *location == "body")
    {
        let mut all = media::listed(source, operation, "consumes");
        all.extend(all.is_empty().then_some("application/json"));
        return Ok(all
            .into_iter()
            .map(|media_type| Offer {
                kind: kind(media_type),
                media_type,
                owner,
                content: owner,
            })
            .collect());
    }
    let Some(owner) = operation.json.get("requestBody") else {
        return Ok(Vec::new());
    };
    let owner = source.follow(owner)?;
    let offer = |(media_type, content): &'a (String, Json)| {
        Ok(Offer {
            kind: kind(media_type),
            media_type,
            owner,
            content: source.follow(content)?,
        })
    };
    owner.members_at("content").iter().map(offer).collect()
}

/// The body in the `preferred` kind, if it is offered, or else in the one that suits a model best.
pub(super) fn read<'a>(
    schemas: &mut Schemas<'a>,
    operation: &Operation<'a>,
    declared: &Declared<'a>,
    preferred: Option<&str>,
) -> Result<Option<Body>, String> {
    let offers = offers(schemas.source, operation, declared)?;
    let mut rank = |offer: &&Offer<'_>| match offer.kind.as_str() {
        kind if Some(kind) == preferred => 0,
        "multipart" if takes_file(schemas, offer.content) => 1,
        "json" => 2,
        "application/merge-patch+json" => 3,
        kind if is_json(kind) => 4,
        "form" => 5,
        "multipart" => 6,
        _ => 7,
    };
    let exact = offers.iter().find(|offer| {
        let full = media::with_parameters(&offer.kind, offer.media_type);
        Some(full.as_deref().unwrap_or(&offer.kind)) == preferred
    });
    let body = match exact.or_else(|| offers.iter().min_by_key(&mut rank)) {
        Some(offer) => {
            let mut body = offered(schemas, operation, offer);
            body.kind = media::sent(schemas, &body.kind, offer.media_type);
            Some(body)
        }
        None => form_data(schemas, operation, declared, preferred),
    };
    let is_read = matches!(&*operation.method, "GET" | "HEAD");
    match body {
        Some(body) if body.arguments.is_empty() && (is_read || operation.method == "DELETE") => {
            Ok(None)
        }
        Some(_) if is_read && offers.iter().any(|offer| is_required(offer.owner)) => Err(format!(
            "it needs a body, which a {} request cannot have",
            operation.method
        )),
        Some(_) if is_read => {
            schemas.note(format_args!(
                "lost its body, which a {} request cannot have",
                operation.method
            ));
            Ok(None)
        }
        body => Ok(body),
    }
}

fn offered(schemas: &mut Schemas<'_>, operation: &Operation<'_>, offer: &Offer<'_>) -> Body {
    let anything = object([]);
    let schema = offer.content.get("schema").unwrap_or(&anything);
    let mut keywords = schemas.merged(schema);
    refuse_null(schemas.source, &mut keywords);
    let mut body = Body {
        kind: offer.kind.clone(),
        arguments: Vec::new(),
        is_open: false,
        rule: None,
    };
    let is_flattened = body.kind == "multipart" && flatten(schemas, &mut keywords);
    let is_form = matches!(&*body.kind, "form" | "multipart");
    let is_binary = is_file(&keywords) && !is_form;
    if is_binary && body.kind == "json" {
        body.kind = kind("*");
    }
    let is_structured = is_form || (is_json(&body.kind) && !is_binary);
    let others = keywords.get("additionalProperties");
    let is_closed = others == Some(&false.into());
    body.is_open = others.is_some_and(|others| *others == true.into() || *others == anything);
    let has_fields = !fields(&keywords).is_empty();
    let is_union = keywords.contains_key("discriminator")
        || (["oneOf", "anyOf"].iter()).any(|key| {
            keywords
                .get(*key)
                .is_some_and(|all| !unions::only_adds_rules(all))
        });
    // The unknown keys of a DELETE would go to its query.
    let keeps_others =
        is_closed || others.is_none() || is_form || (body.is_open && operation.method != "DELETE");
    if is_structured && (has_fields || is_closed) && keeps_others && (is_flattened || !is_union) {
        body.is_open &= operation.method != "DELETE";
        body.rule = needed_fields(&keywords);
        body.arguments = members(schemas, offer, keywords);
        return body;
    }
    body.is_open = false;
    let is_text = !is_binary
        && (body.kind.starts_with("text/")
            || types(&keywords) == ["string"]
            || ["xml", "yaml", "json"]
                .iter()
                .any(|word| body.kind.contains(word)));
    let stand_in = match is_structured {
        true if is_form && !is_union && types(&keywords) != ["object"] => {
            Some(object([("type", "object".into())]))
        }
        true => None,
        false if !is_text => Some(bytes()),
        false
            if types(&keywords) == ["string"]
                && !keywords.contains_key("enum")
                && !keywords.contains_key("format") =>
        {
            None
        }
        false => Some(object([("type", "string".into())])),
    };
    let (mut whole, _) = Argument::new(
        schemas,
        "body",
        "body",
        stand_in.as_ref().unwrap_or(schema),
        true,
    );
    whole.required = is_required(offer.owner);
    whole.annotate("description", prose(offer.owner.text_at("description")));
    whole.keys.push(("whole", true.into()));
    body.arguments.push(whole);
    body
}

/// The commonest rule between fields is a choice of those that are required.
fn needed_fields(keywords: &Keywords) -> Option<String> {
    if keywords.get("minProperties") == Some(&Json::from(1_i128)) && choices(keywords).is_empty() {
        let names = fields(keywords)
            .iter()
            .filter_map(|(name, _)| prose(Some(name.as_str())));
        return Some(format!(
            "Give at least one of these: {}.",
            Vec::from_iter(names).join("; ")
        ));
    }
    let mut kinds = [("oneOf", "exactly"), ("anyOf", "at least")].into_iter();
    let (choices, amount) = kinds.find_map(|(key, amount)| Some((keywords.get(key)?, amount)))?;
    let names = |choice: &Json| {
        let names = choice
            .items_at("required")
            .iter()
            .filter_map(|name| prose(name.as_str()));
        Some(names.collect::<Vec<_>>().join(" and ")).filter(|names| !names.is_empty())
    };
    let choices = choices
        .items()
        .iter()
        .map(names)
        .collect::<Option<Vec<_>>>()?;
    Some(format!(
        "Give {amount} one of these: {}.",
        choices.join("; ")
    ))
}

/// The properties of an object.
fn members(schemas: &mut Schemas<'_>, offer: &Offer<'_>, mut keywords: Keywords) -> Vec<Argument> {
    for rule in [
        "oneOf",
        "anyOf",
        "not",
        "if",
        "unmerged",
        "const",
        "enum",
        "dependencies",
        "dependentRequired",
        "dependentSchemas",
        "propertyNames",
        "minProperties",
        "maxProperties",
        "patternProperties",
    ] {
        if keywords.contains_key(rule) {
            let rule = rule.replace("unmerged", "allOf");
            schemas.note(format_args!(
                "leaves the `{rule}` of its body for the API to check"
            ));
        }
    }
    let required = schemas.writable(&mut keywords);
    let mut all = Vec::new();
    for (name, schema) in fields(&keywords) {
        let (mut argument, mut keywords) =
            Argument::new(schemas, name, "body", schema, is_json(&offer.kind));
        argument.required = required.contains(name);
        let rules = offer
            .content
            .get("encoding")
            .and_then(|all| all.get(name))
            .unwrap_or(&Json::Null);
        let content_type = rules
            .text_at("contentType")
            .filter(|one| one.contains('/') && !one.contains([',', '*']));
        let has_style = rules.get("style").or(rules.get("explode")).is_some();
        match offer.kind.as_str() {
            "form"
                if !has_style
                    && (types(&keywords) == ["object"] || content_type.is_some_and(is_json)) =>
            {
                argument.keys.push(("style", "json".into()));
            }
            "form" => argument.style(schemas, rules, &keywords),
            "multipart" => {
                if has_style {
                    argument.style(schemas, rules, &keywords);
                }
                // Since 3.1, a file may have no schema but its media type.
                let is_binary = |one: &str| !is_json(one) && !one.starts_with("text/");
                if (rules.text_at("contentType").is_some_and(is_binary)
                    && !keywords.keys().any(|key| is_assertion(key)))
                    || keywords.get("contentEncoding") == Some(&"binary".into())
                {
                    keywords.insert("format".to_owned(), "binary".into());
                }
                argument
                    .keys
                    .extend(content_type.map(|one| ("contentType", one.into())));
                as_part(schemas, &mut argument, &keywords);
            }
            _ => {}
        }
        all.push(argument);
    }
    all
}

/// Swagger's `in: formData`.
fn form_data(
    schemas: &mut Schemas<'_>,
    operation: &Operation<'_>,
    declared: &Declared<'_>,
    preferred: Option<&str>,
) -> Option<Body> {
    let fields: Vec<_> = declared
        .iter()
        .filter(|((location, _), _)| *location == "formData")
        .collect();
    let consumed = media::listed(schemas.source, operation, "consumes");
    let find = |wanted: &str| consumed.iter().copied().find(|one| kind(one) == wanted);
    let takes = |wanted: &str| find(wanted).is_some();
    let is_multipart = (takes("multipart") && (!takes("form") || preferred == Some("multipart")))
        || fields
            .iter()
            .any(|(_, field)| field.text_at("type") == Some("file"));
    let argument = |((_, name), field): (&(&str, String), &&Json)| {
        let mut argument = parameters::argument(schemas, name, "body", field);
        if is_multipart {
            as_part(
                schemas,
                &mut argument,
                &field.members().iter().cloned().collect(),
            );
        }
        argument
    };
    let arguments: Vec<_> = fields.into_iter().map(argument).collect();
    let chosen = if is_multipart { "multipart" } else { "form" };
    (!arguments.is_empty()).then(|| Body {
        kind: media::sent(schemas, chosen, find(chosen).unwrap_or_default()),
        arguments,
        is_open: false,
        rule: None,
    })
}

fn bytes() -> Json {
    object([
        ("type", "string".into()),
        ("contentEncoding", "base64".into()),
    ])
}

fn is_file(keywords: &Keywords) -> bool {
    types(keywords) == ["file"]
        || keywords.get("format") == Some(&"binary".into())
        || (keywords.contains_key("contentMediaType") && !keywords.contains_key("contentEncoding"))
}

fn choices(keywords: &Keywords) -> &[Json] {
    let all = keywords.get("oneOf").or(keywords.get("anyOf"));
    all.map_or(&[][..], Inspect::items)
}

fn fields(keywords: &Keywords) -> &[(String, Json)] {
    keywords.get("properties").map_or(&[][..], Inspect::members)
}

/// A list of one file is sent as that file is, so a list also stands for a choice of the two.
fn holds_files(schemas: &mut Schemas<'_>, keywords: &Keywords) -> bool {
    let mut all = Vec::from_iter(choices(keywords).iter().map(|one| schemas.merged(one)));
    all.extend(all.is_empty().then(|| keywords.clone()));
    all.iter().all(|one| match one.get("items") {
        Some(items) => is_file(&schemas.merged(items)),
        None => is_file(one),
    })
}

fn is_upload(schemas: &mut Schemas<'_>, field: &Json) -> bool {
    let mut field = schemas.merged(field);
    refuse_null(schemas.source, &mut field);
    holds_files(schemas, &field)
}

fn takes_file(schemas: &mut Schemas<'_>, content: &Json) -> bool {
    let mut keywords = schemas.merged(content.get("schema").unwrap_or(&Json::Null));
    flatten(schemas, &mut keywords)
        || (fields(&keywords).iter()).any(|(_, field)| is_upload(schemas, field))
}

/// Only a field at the top can be a file. If a choice has one, the fields of all go there. Gives whether they did.
fn flatten(schemas: &mut Schemas<'_>, keywords: &mut Keywords) -> bool {
    let mut offered: IndexMap<String, Vec<Json>> = IndexMap::new();
    for choice in choices(keywords) {
        for (name, field) in fields(&schemas.merged(choice)) {
            offered.entry(name.clone()).or_default().push(field.clone());
        }
    }
    let mut all: Keywords = fields(keywords).iter().cloned().collect();
    let mut has_file = false;
    for (name, mut forms) in offered {
        forms.dedup();
        let file = forms.iter().position(|form| is_upload(schemas, form));
        has_file |= file.is_some();
        all.entry(name)
            .or_insert(match file.or((forms.len() == 1).then_some(0)) {
                Some(index) => forms.swap_remove(index),
                None => object([("anyOf", Json::Array(forms))]),
            });
    }
    if has_file {
        keywords.insert("properties".to_owned(), to_json(all));
    }
    has_file
}

/// In a multipart body, `bytes` means a file, and nothing else does.
fn as_part(schemas: &mut Schemas<'_>, argument: &mut Argument, keywords: &Keywords) {
    let description = prose(keywords.get("description").and_then(Json::as_str));
    if is_file(keywords) {
        argument.schema = bytes();
        argument.keys.push(("filename", Json::Null));
    } else if holds_files(schemas, keywords) {
        let bounds = ["minItems", "maxItems"].map(|key| Some((key, keywords.get(key)?.clone())));
        argument.schema = object(
            [("type", "array".into()), ("items", bytes())]
                .into_iter()
                .chain(bounds.into_iter().flatten()),
        );
        argument
            .keys
            .retain(|(key, _)| !matches!(*key, "style" | "explode"));
    } else if keywords.get("format") == Some(&"byte".into())
        || keywords.contains_key("contentEncoding")
    {
        argument.schema = object([("type", "string".into()), ("format", "base64".into())]);
    } else {
        return;
    }
    argument.annotate("description", description);
}
