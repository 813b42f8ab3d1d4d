//! A design of `request` tools from an OpenAPI document.

mod body;
mod counterparts;
mod files;
mod identifiers;
mod media;
mod merge;
mod operations;
mod outputs;
mod parameters;
mod schemas;
mod security;
mod servers;
mod source;
mod syntax;
mod tidy;
mod tools;
mod unions;

use heck::ToKebabCase;
use indexmap::{IndexMap, IndexSet};
use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::Error;
use mcp_gen_listing::json::{object, printable};

pub use self::counterparts::Counterparts;
pub use self::files::{LARGEST_FILE, Reach, is_url};
use self::operations::Operation;
pub use self::operations::Selection;
use self::schemas::Schemas;
pub use self::source::OpenApi;
use self::source::Source;
use crate::mcp::import_requests;
use crate::yaml::Node;
use crate::{Imported, unique};

/// What to make of a document.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub selection: Selection,
    /// Whether tools publish what their replies usually are.
    pub outputs: bool,
    /// The one address of all operations, in place of the document's.
    pub url: Option<String>,
}

impl OpenApi {
    /// Writes a design with a tool for each chosen operation.
    pub fn import(&self, choices: &Choices) -> Result<(Imported, Design), Error> {
        self.with_source(|source| {
            let mut notes = self.notes.clone();
            let mut operations = operations::all(source, &mut notes).map_err(refusal)?;
            choices.selection.apply(&mut operations).map_err(refusal)?;
            let operations: Vec<_> = operations.iter().map(|one| (one, None)).collect();
            import(source, &operations, choices, notes, false)
        })
    }
}

fn refusal(cause: String) -> Error {
    Error::Input(printable(&cause))
}

/// Each operation comes with the kind of body to use, if it offers several.
/// A design that is only compared with another sends nothing beyond what the document requires.
fn import<'a>(
    source: Source<'a>,
    operations: &[(&Operation<'a>, Option<&str>)],
    choices: &Choices,
    notes: Vec<String>,
    is_compared: bool,
) -> Result<(Imported, Design), Error> {
    let (mut schemas, keys) = (Schemas::new(source), security::keys(source));
    schemas.notes.extend(notes);
    let mut tools = Vec::new();
    let mut by_url: IndexMap<String, Vec<_>> = IndexMap::new();
    for &(operation, preferred_body) in operations {
        if !schemas.can_copy([operation.json], 1) {
            break;
        }
        schemas.place.clone_from(&operation.name);
        match tools::read(&mut schemas, operation, &keys, preferred_body) {
            Ok(mut tool) => {
                if !is_compared {
                    tools::send_version(&mut tool);
                }
                tool.output = choices
                    .outputs
                    .then(|| outputs::schema(&mut schemas, operation))
                    .flatten();
                let url = choices
                    .url
                    .clone()
                    .unwrap_or_else(|| servers::url(source, Some(operation)));
                by_url
                    .entry(url)
                    .or_default()
                    .push((tools.len(), operation));
                tools.push(tool);
            }
            Err(cause) => schemas.note(format_args!(
                "({}) was left out: {cause}",
                operation.route()
            )),
        }
    }
    let definitions = schemas.definitions().map_err(refusal)?;
    tools::withhold_defaults(&mut tools, &definitions);

    let (mut apis, mut advice) = (IndexMap::new(), IndexSet::new());
    by_url.sort_by_cached_key(|_, users| std::cmp::Reverse(users.len()));
    for (url, users) in &by_url {
        let host = url.split('/').nth(2).and_then(slug);
        let wanted = host
            .filter(|_| !apis.is_empty())
            .unwrap_or_else(|| "main".to_owned());
        let name = unique(&wanted, |name| apis.contains_key(name));
        for (place, _) in users.iter().filter(|_| by_url.len() > 1) {
            tools[*place].request.push(("api", name.as_str().into()));
        }
        let users: Vec<_> = users.iter().map(|(_, operation)| *operation).collect();
        apis.insert(name, api(source, url, &users, choices, &mut advice)?);
    }
    if apis.len() > 1 {
        let names = Vec::from_iter(apis.keys().map(String::as_str)).join(", ");
        advice.insert(format!(
            "the operations go to several servers, each with an entry of `apis`: {names}"
        ));
    }
    let head = head(source.root(), apis.into_iter().collect());
    let mut notes = Vec::from_iter(schemas.notes);
    let (text, design) = import_requests(&head, tools, definitions, &mut notes)?;
    notes.extend(advice);
    Ok((Imported::new(text, &notes), design))
}

fn api(
    source: Source<'_>,
    url: &str,
    operations: &[&Operation<'_>],
    choices: &Choices,
    notes: &mut IndexSet<String>,
) -> Result<Node, Error> {
    let mut keys = Vec::new();
    match servers::fault("url", &url.into()) {
        None => keys.push(("url".to_owned(), url.into())),
        Some(cause) if choices.url.is_some() => {
            return Err(refusal(format!("cannot use `--api`: {cause}")));
        }
        Some(_) => {
            let path = if url.starts_with('/') { url } else { "" };
            notes.insert(format!("the document has no usable address, so the server needs one, as in `--api https://HOST{path}`"));
        }
    }
    match &security::auth(source, operations, url, notes)[..] {
        [] => {}
        [only] => keys.push(("auth".to_owned(), only.into())),
        all => keys.push((
            "auth".to_owned(),
            Node::List(all.iter().map(Node::from).collect()),
        )),
    }
    Ok(Node::Block(keys))
}

fn head(root: &Json, apis: Vec<(String, Node)>) -> Vec<(String, Node)> {
    let info = |key| prose(root.get("info")?.get(key).map(text_of).as_deref());
    let line = |text: String| text.lines().next().unwrap_or_default().to_owned();
    let paragraph = |text: String| text.split("\n\n").next().unwrap_or_default().to_owned();
    let texts = [
        (
            "name",
            info("title")
                .as_deref()
                .and_then(slug)
                .or(Some("api".to_owned())),
        ),
        (
            "version",
            info("version").map(line).or(Some("0.1.0".to_owned())),
        ),
        ("title", info("title").map(line)),
        (
            "description",
            info("summary").or(info("description")).map(paragraph),
        ),
    ];
    let texts = texts
        .into_iter()
        .filter_map(|(key, text)| Some((key, Node::Scalar(text?.into()))));
    let sections = [
        ("http", Node::from(&object([("path", "/mcp".into())]))),
        (
            "server",
            Node::from(&object([("errorCodes", "mcp".into())])),
        ),
        ("apis", Node::Block(apis)),
    ];
    texts
        .chain(sections)
        .map(|(key, node)| (key.to_owned(), node))
        .collect()
}

fn slug(text: &str) -> Option<String> {
    let slug = deunicode::deunicode(text)
        .replace(|c: char| !c.is_ascii_alphanumeric(), " ")
        .to_lowercase()
        .to_kebab_case();
    (!slug.is_empty()).then_some(slug)
}

/// A scalar as it was written. YAML makes numbers of many names and versions.
fn text_of(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Number(_) | Json::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}

/// A text without control characters and the spaces that end its lines, unless nothing is left.
fn prose(text: Option<&str>) -> Option<String> {
    let lines: Vec<_> = text?.trim().lines().map(str::trim_end).collect();
    let text = lines
        .join("\n")
        .replace(|c: char| c.is_control() && c != '\n', " ");
    (!text.trim().is_empty()).then_some(text)
}
