//! Compares what a design's requests send with what their API takes.

use std::collections::HashMap;

use indexmap::IndexMap;
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::Listing;
use mcp_gen_listing::json::{self, Inspect, object};
use mcp_gen_listing::schema::{Document, Schema};

use crate::effect::Flow;
use crate::{Diff, Subject, schemas};

/// Lists the requests of `design` that the API may refuse. What a design leaves out on purpose is no change.
///
/// `api` is an import of the API's operations. `names` gives its tool for the API and the route of each request.
pub fn diff_upstream(
    design: &Listing,
    api: Option<&Listing>,
    names: &HashMap<(String, String), Option<String>>,
) -> Diff {
    let mut found = Diff::default();
    let offered: HashMap<_, _> = api
        .into_iter()
        .flat_map(requests)
        .map(|one| (one.name, one))
        .collect();
    for own in requests(design) {
        let [api, method, path] =
            ["api", "method", "path"].map(|key| own.request.text_at(key).unwrap_or_default());
        let route = format!("{method} {path}");
        // Several operations may share a route.
        let namesake = offered.get(own.name).filter(|theirs| {
            ["method", "path"]
                .iter()
                .all(|key| theirs.request.get(key) == own.request.get(key))
        });
        match names.get(&(api.to_owned(), route.clone())) {
            None => found.skipped.push(json::printable(&format!(
                "`{}`, which goes to the API `{api}`",
                own.name
            ))),
            Some(None) => {
                found
                    .about(own.kind, own.name)
                    .add(true, "", format!("the API has no `{route}`"))
            }
            Some(Some(name)) => match namesake.or(offered.get(name.as_str())) {
                Some(theirs) => compare(&own, theirs, &mut found.about(own.kind, own.name)),
                None => found.about(own.kind, own.name).add(
                    true,
                    "",
                    format!("the API's `{route}` cannot be imported"),
                ),
            },
        }
    }
    found.changes.sort_by_key(|change| !change.breaking);
    found
}

struct Request<'a> {
    kind: &'static str,
    name: &'a str,
    request: &'a Json,
    input: &'a Json,
    is_deprecated: bool,
    /// Its API's entry.
    server: &'a Json,
}

fn requests(listing: &Listing) -> Vec<Request<'_>> {
    let unlisted = listing.unlisted.as_ref().unwrap_or(&Json::Null);
    let listed: HashMap<_, _> = listing
        .catalog
        .items_at("tools")
        .iter()
        .map(|tool| (tool.text_at("name"), tool))
        .collect();
    let mut all = Vec::new();
    for (kind, section) in [("tool", "tools"), ("resource", "resources")] {
        for (name, facts) in unlisted.members_at(section) {
            let Some(request @ Json::Object(_)) = facts.get("request") else {
                continue;
            };
            let tool = listed.get(&Some(name.as_str())).filter(|_| kind == "tool");
            let server = request
                .text_at("api")
                .and_then(|api| unlisted.get("apis")?.get(api));
            let description = tool.and_then(|tool| tool.text_at("description"));
            all.push(Request {
                kind,
                name,
                request,
                input: tool
                    .map_or(facts.get("params"), |tool| tool.get("inputSchema"))
                    .unwrap_or(&Json::Null),
                is_deprecated: description.is_some_and(|text| text.starts_with("Deprecated.")),
                server: server.unwrap_or(&Json::Null),
            });
        }
    }
    all
}

/// One value of a request.
struct Value {
    schema: Json,
    is_always_sent: bool,
    /// Its `style`, and whether it explodes.
    spelling: (String, bool),
}

/// By place and name. A whole body has no name.
type Values = IndexMap<(String, String), Value>;

impl Request<'_> {
    fn values(&self) -> Values {
        let document = Document::new(self.input);
        let input = Schema::root(&document);
        let [properties, required] =
            ["properties", "required"].map(|key| input.annotation(key).unwrap_or(&Json::Null));
        let mut values = Values::new();
        for entry in self
            .request
            .items_at("fields")
            .iter()
            .chain(self.request.items_at("fixed"))
        {
            let (place, field) = (
                entry.text_at("in").unwrap_or_default(),
                entry.text_at("field"),
            );
            let name = entry.text_at("name").or(field).unwrap_or_default();
            let schema = match entry.get("value") {
                Some(value) => only(value),
                None => field
                    .and_then(|field| document.member(properties, field))
                    .map_or(object([]), Json::clone),
            };
            let is_always_sent = field.is_none_or(|field| required.items().contains(&field.into()))
                || (schema.get("default").is_some() && entry.get("omitDefault").is_none());
            let style = entry
                .text_at("style")
                .unwrap_or(if matches!(place, "path" | "header") {
                    "simple"
                } else {
                    "form"
                });
            let explodes = entry
                .flag_at("explode")
                .unwrap_or(matches!(style, "form" | "deepObject"));
            let name = match place {
                _ if entry.get("whole").is_some() => String::new(),
                "header" => name.to_ascii_lowercase(),
                _ => name.to_owned(),
            };
            values.insert(
                (place.to_owned(), name),
                Value {
                    schema,
                    is_always_sent,
                    spelling: (style.to_owned(), explodes),
                },
            );
        }
        values
    }

    /// The variables of each segment of the path.
    fn variables(&self) -> impl Iterator<Item = Vec<&str>> {
        let segments = self.request.text_at("path").unwrap_or_default().split('/');
        segments.map(|segment| {
            let names = segment
                .split('{')
                .skip(1)
                .filter_map(|rest| rest.split_once('}'));
            names
                .map(|(name, _)| name.trim_start_matches('+'))
                .collect()
        })
    }

    /// Whether the API's entry sends this with every request.
    fn always_sends(&self, place: &str, name: &str) -> bool {
        let is_it = |text: Option<&str>| text.is_some_and(|text| text.eq_ignore_ascii_case(name));
        let mut headers = self
            .server
            .items_at("headers")
            .iter()
            .filter_map(|pair| pair.items().first());
        let mut keys = self
            .server
            .descendants()
            .filter_map(|json| json.get("apiKey"));
        (place == "header" && headers.any(|one| is_it(one.as_str())))
            || keys.any(|key| key.text_at("in") == Some(place) && is_it(key.text_at("name")))
    }

    /// The values as one object, with a member for each place.
    fn schema(&self, values: &Values) -> Json {
        let closed = |members: Vec<(&str, Json, bool)>, is_open: bool| {
            let required = members
                .iter()
                .filter(|(.., is_required)| *is_required)
                .map(|(name, ..)| (*name).into());
            let required = Json::Array(required.collect());
            let properties = object(members.into_iter().map(|(name, schema, _)| (name, schema)));
            vec![
                ("type", "object".into()),
                ("properties", properties),
                ("required", required),
                ("additionalProperties", is_open.into()),
            ]
        };
        let places = ["path", "query", "header", "cookie", "body"].map(|place| {
            if let Some(whole) = values.get(&(place.to_owned(), String::new())) {
                return (place, whole.schema.clone(), whole.is_always_sent);
            }
            let members = values.iter().filter(|((own, _), _)| own == place);
            let members = members.map(|((_, name), value)| {
                (name.as_str(), value.schema.clone(), value.is_always_sent)
            });
            (
                place,
                object(closed(
                    members.collect(),
                    self.request.text_at("rest") == Some(place),
                )),
                true,
            )
        });
        let definitions = self.input.get("$defs").map(|all| ("$defs", all.clone()));
        object(closed(places.into(), false).into_iter().chain(definitions))
    }
}

/// The schema of a fixed value. It has the bounds that follow, so that wider ones are no change.
fn only(value: &Json) -> Json {
    let bounds = match value {
        Json::Number(_) => Some((["minimum", "maximum"], value.clone())),
        Json::String(text) => Some((
            ["minLength", "maxLength"],
            (text.chars().count() as i128).into(),
        )),
        _ => None,
    };
    let bounds = bounds
        .into_iter()
        .flat_map(|(keys, bound)| keys.map(|key| (key, bound.clone())));
    object(bounds.chain([("const", value.clone())]))
}

fn compare(own: &Request<'_>, theirs: &Request<'_>, subject: &mut Subject<'_>) {
    if theirs.is_deprecated && !own.is_deprecated {
        subject.add(false, "", "the API has deprecated it");
    }
    let (mut sent, mut taken) = (own.values(), theirs.values());
    let [own_body, their_body] = [own, theirs].map(|one| one.request.text_at("body"));
    if let Some((own, theirs)) = own_body.zip(their_body)
        && !own
            .split(';')
            .next()
            .unwrap_or_default()
            .eq_ignore_ascii_case(theirs)
        && !(own.replace(' ', "")).eq_ignore_ascii_case(&theirs.replace(' ', ""))
    {
        subject.add(
            true,
            "body",
            format!("it is sent as `{own}`, and the API takes `{theirs}`"),
        );
    }
    let key = |name: &str| ("path".to_owned(), name.to_owned());
    let mut renamed = Vec::new();
    for (own, theirs) in own.variables().zip(theirs.variables()) {
        for (index, name) in theirs.into_iter().enumerate() {
            let value = taken.shift_remove(&key(name));
            renamed.extend(own.get(index).map(|own| key(own)).zip(value));
        }
    }
    taken.extend(renamed);
    taken.retain(|key, _| sent.contains_key(key) || !own.always_sends(&key.0, &key.1));
    let takes_others = |place: &str| theirs.request.text_at("rest") == Some(place);
    sent.retain(|key, _| taken.contains_key(key) || key.1.is_empty() || !takes_others(&key.0));
    for ((place, name), value) in &mut sent {
        let Some(wanted) = taken.get(&(place.clone(), name.clone())) else {
            continue;
        };
        let is_compound = !matches!(
            value.schema.text_at("type"),
            Some("string" | "integer" | "number" | "boolean")
        );
        if is_compound && value.schema.get("const").is_none() && value.spelling != wanted.spelling {
            let (style, explodes) = &wanted.spelling;
            subject.add(
                true,
                &format!("{place}.{name}"),
                format!("the API takes it with `style: {style}` and `explode: {explodes}`"),
            );
        }
        // Outside a body, a fixed number is written as text.
        if place != "body"
            && matches!(
                wanted.schema.text_at("type"),
                Some("integer" | "number" | "boolean")
            )
            && let Some(Ok(parsed)) = value.schema.text_at("const").map(json::parse)
        {
            value.schema = only(&parsed);
        }
    }
    for finding in schemas::compare(
        &own.schema(&sent),
        &theirs.schema(&taken),
        "",
        Flow::FromClient,
    ) {
        if finding.effect.breaks(Flow::FromClient) {
            // The API applies its own default, whatever the design shows.
            let may_fail = !finding.message.starts_with("the default changed");
            subject.add(
                may_fail,
                finding.path.trim_start_matches('.'),
                finding.message,
            );
        }
    }
}
