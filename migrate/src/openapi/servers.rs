//! Where each operation is sent.

use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::{Inspect, object};

use super::operations::Operation;
use super::source::Source;
use super::{identifiers, text_of};
use crate::yaml::{Node, YamlText};

/// The base URL of an operation, or of the whole document. It may be relative.
pub(super) fn url(source: Source<'_>, operation: Option<&Operation<'_>>) -> String {
    let root = source.root();
    let owners = operation.into_iter().flat_map(|one| [one.json, one.item]);
    let url = match owners
        .chain([root])
        .find_map(|owner| owner.items_at("servers").first())
    {
        Some(server) => {
            let mut url = server
                .text_at("url")
                .or(server.as_str())
                .unwrap_or("/")
                .trim()
                .to_owned();
            for (name, variable) in server.members_at("variables") {
                let value = variable
                    .get("default")
                    .or(variable.items_at("enum").first());
                if let Some(value) = value.map(text_of).filter(|value| !value.contains('{')) {
                    url = url.replacen(&format!("{{{name}}}"), &value, 4);
                }
            }
            url
        }
        None => {
            let base = root
                .text_at("basePath")
                .unwrap_or_default()
                .trim_start_matches('/');
            let schemes = root.items_at("schemes");
            let scheme =
                match schemes.contains(&"http".into()) && !schemes.contains(&"https".into()) {
                    true => "http:",
                    false if schemes.is_empty() && source.api.url.is_some() => "",
                    false => "https:",
                };
            match root.text_at("host").filter(|host| !host.is_empty()) {
                Some(host) if host.contains("://") => {
                    format!("{}/{base}", host.trim_end_matches('/'))
                }
                Some(host) => format!("{scheme}//{}/{base}", host.trim_end_matches('/')),
                None => format!("/{base}"),
            }
        }
    };
    let joined = source
        .api
        .url
        .as_ref()
        .and_then(|own| identifiers::join(own, &url));
    let url = joined.unwrap_or_else(|| {
        url.strip_prefix("//")
            .map_or(url.clone(), |rest| format!("https://{rest}"))
    });
    url.trim_end_matches('/').to_owned()
}

/// Why the design language refuses this key of an API.
pub(super) fn fault(key: &str, value: &Json) -> Option<String> {
    let tool = object([("description", "T.".into()), ("request", "GET /".into())]);
    let design = [
        ("name", "probe".into()),
        ("version", "0.1.0".into()),
        ("apis", object([("a", object([(key, value.clone())]))])),
        ("tools", object([("t", tool)])),
    ];
    let design = design.map(|(key, value)| (key.to_owned(), Node::from(&value)));
    let found = Design::parse("design.yaml", &YamlText::document(&design).text).err()?;
    found.iter().next().map(|error| error.message.clone())
}
