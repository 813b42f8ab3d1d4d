//! The route of an operation, and its parameters as fields.

use indexmap::IndexMap;
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::{Inspect, object};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::merge::{self, Keywords, types};
use super::operations::Operation;
use super::schemas::Schemas;
use super::source::Source;
use super::{prose, text_of};

pub(super) const FORM: &str = "application/x-www-form-urlencoded";

/// OpenAPI says to ignore the first two as parameters, and the server writes the rest.
const OWN_HEADERS: [&str; 9] = [
    "accept",
    "content-type",
    "connection",
    "content-length",
    "host",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];
const LOCATIONS: [&str; 6] = ["path", "query", "header", "cookie", "body", "formData"];
const UNSAFE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'|');

/// One field of a tool's input.
pub(super) struct Argument {
    /// The API's name for it.
    pub(super) name: String,
    pub(super) location: &'static str,
    pub(super) schema: Json,
    pub(super) required: bool,
    /// Those of the design language, such as `style`.
    pub(super) keys: Vec<(&'static str, Json)>,
}

impl Argument {
    /// `keywords` are those of `schema`. It keeps its type's name unless they have to differ.
    pub(super) fn new(
        schemas: &mut Schemas<'_>,
        name: &str,
        location: &'static str,
        schema: &Json,
        is_json: bool,
    ) -> (Self, Keywords) {
        let mut keywords = schemas.merged(schema);
        let has_changed = !is_json && merge::refuse_null(schemas.source, &mut keywords);
        let schema = match has_changed || keywords.contains_key("default") {
            true => schemas.keywords(keywords.clone(), 0),
            false => schemas.schema(schema, 0),
        };
        let argument = Self {
            name: name.to_owned(),
            location,
            schema,
            required: false,
            keys: Vec::new(),
        };
        (argument, keywords)
    }

    pub(super) fn annotate(&mut self, keyword: &str, value: Option<impl Into<Json>>) {
        if let (Json::Object(members), Some(value)) = (&mut self.schema, value) {
            members.retain(|(key, _)| key != keyword);
            members.push((keyword.to_owned(), value.into()));
        }
    }

    /// Takes `style` and `explode`, or `collectionFormat`, from `rules`, where they differ from the defaults.
    pub(super) fn style(&mut self, schemas: &mut Schemas<'_>, rules: &Json, keywords: &Keywords) {
        let is_pair = matches!(self.location, "query" | "body" | "cookie");
        let (style, explode) = match rules.text_at("collectionFormat") {
            _ if !schemas.source.is_swagger() => (rules.text_at("style"), rules.flag_at("explode")),
            _ if !is_pair || types(keywords) != ["array"] => return,
            Some("multi") => return,
            Some("ssv") => (Some("spaceDelimited"), None),
            Some("pipes") => (Some("pipeDelimited"), None),
            Some("tsv") => (Some("tabDelimited"), None),
            _ => (None, Some(false)),
        };
        let known: &[&str] = match self.location {
            "path" => &["label", "matrix"],
            "query" | "body" => &[
                "spaceDelimited",
                "pipeDelimited",
                "tabDelimited",
                "deepObject",
            ],
            _ => &[],
        };
        let usual = if is_pair { "form" } else { "simple" };
        if let Some(lost) = style.filter(|style| *style != usual && !known.contains(style)) {
            let name = &self.name;
            let encoded = if lost == "cookie" {
                ", percent-encoded"
            } else {
                ""
            };
            schemas.note(format_args!(
                "lost the `style: {lost}` of `{name}`, which is sent as `{usual}`{encoded}"
            ));
        }
        let style = style.filter(|style| known.contains(style));
        self.keys.extend(style.map(|style| ("style", style.into())));
        let is_scalar = matches!(
            types(keywords)[..],
            ["string" | "integer" | "number" | "boolean"]
        );
        let explodes = is_pair && style.is_none();
        let explode = explode
            .filter(|explode| *explode != explodes && !is_scalar && style != Some("deepObject"));
        self.keys
            .extend(explode.map(|explode| ("explode", explode.into())));
    }
}

/// Those of the operation and of its path, by place and name.
pub(super) type Declared<'a> = IndexMap<(&'a str, String), &'a Json>;

pub(super) fn declared<'a>(
    source: Source<'a>,
    operation: &Operation<'a>,
) -> Result<Declared<'a>, String> {
    let mut all = Declared::new();
    for owner in [operation.item, operation.json] {
        let list = owner
            .get("parameters")
            .map(|list| source.follow(list))
            .transpose()?;
        for parameter in list.map_or(&[][..], Inspect::items) {
            let parameter = source.follow(parameter)?;
            let (Some(location), Some(name)) = (parameter.text_at("in"), parameter.get("name"))
            else {
                return Err("a parameter has no `name`, or no `in`".to_owned());
            };
            let is_meant = |known: &&str| known.eq_ignore_ascii_case(location.trim());
            let location = LOCATIONS.into_iter().find(is_meant).unwrap_or(location);
            let name = match location {
                "header" => text_of(name).to_ascii_lowercase(),
                _ => text_of(name),
            };
            all.insert((location, name), parameter);
        }
    }
    Ok(all)
}

/// The path as a route has it, and the query that some documents write into it.
pub(super) fn route(
    operation: &Operation<'_>,
    declared: &Declared<'_>,
) -> (String, Vec<(String, Json)>) {
    let path = operation.path.split('#').next().unwrap_or_default();
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let mut route = String::from(if path.starts_with('/') { "" } else { "/" });
    for piece in path.split_inclusive('}') {
        let (text, variable) = piece.split_once('{').unwrap_or((piece, ""));
        route.extend(utf8_percent_encode(text, UNSAFE));
        if piece.contains('{') {
            let parameter = declared.get(&("path", variable.trim_end_matches('}').to_owned()));
            let has = |flag: &&str| parameter.is_some_and(|one| one.flag_at(flag) == Some(true));
            let has_slashes = ["x-multi-segment", "allowReserved"].iter().any(has);
            route += if has_slashes { "{+" } else { "{" };
            route += variable;
        }
    }
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pairs = query
        .split('&')
        .filter(|pair| !pair.is_empty() && !pair.contains('{'));
    let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let fixed = pairs.map(|(name, value)| (decode(name), decode(value).into()));
    let fixed = fixed.filter(|(name, _)| !declared.contains_key(&("query", name.clone())));
    (route, fixed.collect())
}

/// The variables of the path come first, declared or not. `keys` are the places of the API's credentials.
pub(super) fn arguments(
    schemas: &mut Schemas<'_>,
    path: &str,
    declared: &Declared<'_>,
    keys: &[(&str, &str)],
) -> Vec<Argument> {
    let variables = path
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split_once('}'));
    let variables: indexmap::IndexSet<_> = variables
        .map(|(name, _)| name.trim_start_matches('+'))
        .collect();
    let mut all = Vec::new();
    for name in variables {
        let unknown = object([("type", "string".into())]);
        let parameter = declared
            .get(&("path", name.to_owned()))
            .map_or(&unknown, |one| one);
        all.push(argument(schemas, name, "path", parameter));
    }
    for (&(location, ref key), parameter) in declared {
        let name = parameter.get("name").map(text_of).unwrap_or_default();
        let location = match location {
            _ if keys
                .iter()
                .any(|(place, name)| *place == location && name.eq_ignore_ascii_case(key)) =>
            {
                continue;
            }
            "header" if key == "authorization" => {
                let note = "no tool takes the parameter `Authorization`; credentials or `--api-header` send it";
                schemas.notes.insert(note.to_owned());
                continue;
            }
            "header" if OWN_HEADERS.contains(&&**key) => continue,
            "path" | "body" | "formData" => continue,
            "query" => "query",
            "querystring"
                if parameter
                    .get("content")
                    .and_then(|all| all.get(FORM))
                    .is_some() =>
            {
                "query"
            }
            "header" => "header",
            "cookie" => "cookie",
            other => {
                schemas.note(format_args!(
                    "lost its parameter `{name}`, which is `in: {other}`"
                ));
                continue;
            }
        };
        all.push(argument(schemas, &name, location, parameter));
    }
    all
}

pub(super) fn argument(
    schemas: &mut Schemas<'_>,
    name: &str,
    location: &'static str,
    parameter: &Json,
) -> Argument {
    let content = parameter.members_at("content").first();
    let is_json = content.is_some_and(|(media_type, _)| media_type.contains("json"));
    let separator = match parameter.text_at("collectionFormat") {
        _ if !matches!(location, "path" | "header") => None,
        Some("ssv") => Some("spaces"),
        Some("tsv") => Some("tabs"),
        Some("pipes") => Some("`|`"),
        _ => None,
    };
    // Only commas can join the items there, so the model joins them.
    let own = match separator {
        Some(_) => object([("type", "string".into())]),
        None => own_schema(parameter),
    };
    let owner = content.and_then(|(_, content)| schemas.source.follow(content).ok());
    let schema = owner.unwrap_or(parameter).get("schema");
    let (mut argument, keywords) =
        Argument::new(schemas, name, location, schema.unwrap_or(&own), is_json);
    argument.required = location == "path" || is_required(parameter);
    let mut description = parameter
        .text_at("description")
        .unwrap_or_default()
        .to_owned();
    description.extend(separator.map(|one| format!(" Separate the items with {one}.")));
    argument.annotate("description", prose(Some(description.as_str())));
    argument.annotate("deprecated", parameter.flag_at("deprecated"));
    match is_json {
        true => argument.keys.push(("style", "json".into())),
        false => argument.style(schemas, parameter, &keywords),
    }
    argument
}

pub(super) fn is_required(json: &Json) -> bool {
    json.get("required")
        .is_some_and(|flag| text_of(flag) == "true")
}

/// In Swagger, a parameter is its own schema.
fn own_schema(parameter: &Json) -> Json {
    let members = parameter
        .members()
        .iter()
        .filter(|(key, _)| key != "required");
    let mut keywords: Keywords = members.cloned().collect();
    keywords.entry("type".to_owned()).or_insert("string".into());
    merge::to_json(keywords)
}
