//! An operation as a tool.

use std::collections::HashSet;

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::{Inspect, object};

use super::operations::Operation;
use super::parameters::{self, Argument};
use super::schemas::Schemas;
use super::{body, media};
use crate::mcp::RequestTool;
use crate::unique;

/// The tool, but for its output and its API. `keys` are the places of the API's credentials.
pub(super) fn read<'a>(
    schemas: &mut Schemas<'a>,
    operation: &Operation<'a>,
    keys: &[(&str, &str)],
    preferred_body: Option<&str>,
) -> Result<RequestTool, String> {
    let declared = parameters::declared(schemas.source, operation)?;
    let (path, fixed) = parameters::route(operation, &declared);
    let mut arguments = parameters::arguments(schemas, &path, &declared, keys);
    let mut request = vec![("route", format!("{} {path}", operation.method).into())];
    let (mut is_open, mut description) = (false, operation.description());
    if let Some(body) = body::read(schemas, operation, &declared, preferred_body)? {
        if body.kind != "json" || body.arguments.is_empty() {
            request.push(("body", body.kind.into()));
        }
        is_open = body.is_open;
        description.extend(body.rule.map(|rule| format!("\n\n{rule}")));
        arguments.extend(body.arguments);
    }
    let accept = media::accept(schemas.source, operation, &declared);
    request.extend(accept.map(|media_type| ("accept", media_type.into())));
    request
        .extend((!fixed.is_empty()).then(|| ("fixed", object([("query", Json::Object(fixed))]))));
    let tags: Vec<Json> = operation.tags().into_iter().map(Json::from).collect();
    let mut tool = RequestTool {
        name: operation.name.clone(),
        route: operation.route(),
        keys: vec![("description", description.into())],
        request,
        input: Json::Null,
        output: None,
        placements: Vec::new(),
    };
    tool.keys
        .extend((!tags.is_empty()).then_some(("tags", Json::Array(tags))));
    add_input(&mut tool, &operation.method, arguments, is_open);
    Ok(tool)
}

fn add_input(tool: &mut RequestTool, method: &str, arguments: Vec<Argument>, is_open: bool) {
    let usual = if matches!(method, "GET" | "HEAD" | "DELETE") {
        "query"
    } else {
        "body"
    };
    let wanted: HashSet<_> = arguments.iter().map(|one| one.name.clone()).collect();
    let mut taken = HashSet::new();
    let mut claim = |name: &str, other: String| {
        let name = match taken.contains(name) || name.is_empty() {
            true => unique(&other, |one| taken.contains(one) || wanted.contains(one)),
            false => name.to_owned(),
        };
        taken.insert(name.clone());
        name
    };
    let (mut fields, mut required) = (Vec::new(), Vec::new());
    for Argument {
        name: sent_name,
        location,
        schema,
        required: is_required,
        mut keys,
    } in arguments
    {
        let has = |wanted| keys.iter().any(|(key, _)| *key == wanted);
        let (is_whole, is_file) = (has("whole"), has("filename"));
        let name = match plain_name(&sent_name).filter(|_| location != "path") {
            Some(plain) => claim("", plain),
            None => claim(&sent_name, format!("{location}_{sent_name}")),
        };
        if name != sent_name && !is_whole {
            keys.insert(0, ("as", sent_name.into()));
        }
        if location != usual && location != "path" && !is_whole {
            keys.insert(0, ("in", location.into()));
        }
        match (is_required, schema.get("default")) {
            (true, Some(_)) => {
                keys.extend([("sendDefault", true.into()), ("required", true.into())])
            }
            (true, None) => required.push(name.as_str().into()),
            (false, _) => {}
        }
        fields.push((name.clone(), schema));
        if is_file {
            let field = claim("", format!("{name}_filename"));
            keys.retain(|(key, _)| *key != "filename");
            keys.push(("filename", object([("field", field.as_str().into())])));
            let description = format!("The file name of `{name}`, with its extension.");
            fields.push((
                field,
                object([
                    ("type", "string".into()),
                    ("description", description.into()),
                ]),
            ));
        }
        tool.placements.push((name, keys));
    }
    tool.input = object([
        ("type", "object".into()),
        ("properties", Json::Object(fields)),
        ("required", Json::Array(required)),
        ("additionalProperties", is_open.into()),
    ]);
}

/// Some hosts refuse a whole list for one field such as `filter[name]`. None if the name is plain already.
fn plain_name(name: &str) -> Option<String> {
    let is_mark = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"_.-".contains(c);
    let spelled = name.replace('<', " lt ").replace('>', " gt ");
    let words = Vec::from_iter(spelled.split(is_mark).filter(|word| !word.is_empty()));
    Some(words.join("_")).filter(|plain| !plain.is_empty() && plain != name)
}

/// An API often needs the header that names its version, although its document says otherwise.
pub(super) fn send_version(tool: &mut RequestTool) {
    let in_header = ("in", Json::from("header"));
    for (name, keys) in &mut tool.placements {
        if name.to_ascii_lowercase().contains("version") && keys.contains(&in_header) {
            keys.push(("sendDefault", true.into()));
        }
    }
}

/// An API applies its own defaults. One that is sent would overwrite a stored value, or clash with another argument.
pub(super) fn withhold_defaults(tools: &mut [RequestTool], definitions: &[(String, Json)]) {
    let has = |schema: &Json, keyword| schema.descendants().any(|json| json.get(keyword).is_some());
    let types_have_any = definitions.iter().any(|(_, schema)| has(schema, "default"));
    for tool in tools {
        if has(&tool.input, "default") || (types_have_any && has(&tool.input, "$ref")) {
            tool.request.push(("sendDefaults", false.into()));
        }
    }
}
