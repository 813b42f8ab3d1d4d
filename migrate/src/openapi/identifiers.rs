//! What a reference names: relative URLs are joined, and `$id` and `$anchor` become pointers.

use std::collections::HashMap;

use fluent_uri::{Uri, UriRef};
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::Inspect;
use mcp_gen_listing::schema::Document;

/// Each name keeps a copy of its pointer and of its base, so both have a limit.
const LONGEST: usize = 1024;

#[derive(Default)]
struct Index {
    /// The pointer for each base and anchor. A whole resource has an empty anchor.
    names: HashMap<(String, String), String>,
    anchors: Vec<(String, String)>,
    /// The address of each `$ref`'s value, with the resource and the fragment that it names.
    references: Vec<(*const Json, String, String)>,
}

/// Rewrites the references that stay within `file`. Gives its anchors with their pointers, for other files.
pub(super) fn resolve(file: &mut Json) -> Vec<(String, String)> {
    let keys = ["$id", "$anchor", "$dynamicAnchor"];
    let is_named = |json: &Json| keys.iter().any(|key| json.text_at(key).is_some());
    if !file.descendants().any(is_named) {
        return Vec::new();
    }
    let mut index = Index::default();
    index.add(file, "", "file:///");
    let (document, mut targets) = (Document::new(file), HashMap::new());
    for (address, resource, fragment) in index.references {
        let (anchor, rest) = match fragment.starts_with('/') {
            true => (String::new(), fragment),
            false => (fragment, String::new()),
        };
        let found = index.names.get(&(resource, anchor));
        // Below an `$id`, many documents still mean a pointer from their top.
        let target = found
            .map(|pointer| format!("#{pointer}{rest}"))
            .filter(|target| document.resolve(target).is_some());
        targets.extend(target.map(|target| (address, target)));
    }
    rewrite(file, &mut targets);
    index.anchors
}

impl Index {
    fn add(&mut self, json: &Json, pointer: &str, base: &str) {
        let locate = |base: &str, reference: &str| {
            let (resource, fragment) = reference.split_once('#').unwrap_or((reference, ""));
            let resource = match resource {
                "" => base.to_owned(),
                _ => join(base, resource).filter(|uri| uri.len() <= LONGEST)?,
            };
            Some((resource, fragment.to_owned()))
        };
        if pointer.len() > LONGEST {
            return;
        }
        let id = json.text_at("$id").and_then(|id| locate(base, id));
        let base = id.as_ref().map_or(base, |(resource, _)| resource.as_str());
        let mut names = Vec::from_iter(id.clone());
        for key in ["$anchor", "$dynamicAnchor"] {
            if let Some(anchor) = json.text_at(key) {
                names.push((base.to_owned(), anchor.to_owned()));
                self.anchors.push((anchor.to_owned(), pointer.to_owned()));
            }
        }
        for name in names {
            self.names.entry(name).or_insert_with(|| pointer.to_owned());
        }
        if let Some(value @ Json::String(reference)) = json.get("$ref")
            && let Some((resource, fragment)) = locate(base, reference)
        {
            self.references
                .push((&raw const *value, resource, fragment));
        }
        for (place, item) in json.items().iter().enumerate() {
            self.add(item, &format!("{pointer}/{place}"), base);
        }
        for (key, value) in json.members() {
            self.add(value, &format!("{pointer}/{}", step(key)), base);
        }
    }
}

/// `reference`, as seen from the URL `base`.
pub(super) fn join(base: &str, reference: &str) -> Option<String> {
    let base = Uri::parse(base.split('#').next()?).ok()?;
    let joined = UriRef::parse(reference).ok()?.resolve_against(&base).ok()?;
    Some(joined.into_string())
}

/// A key as a reference spells it.
pub(super) fn step(key: &str) -> String {
    key.replace('~', "~0")
        .replace('/', "~1")
        .replace('%', "%25")
}

fn rewrite(json: &mut Json, targets: &mut HashMap<*const Json, String>) {
    if let Some(target) = targets.remove(&&raw const *json) {
        *json = target.into();
    }
    for item in json.items_mut() {
        rewrite(item, targets);
    }
    for (_, value) in json.members_mut() {
        rewrite(value, targets);
    }
}
