//! The skills extension. A skill's files are ordinary resources; this adds the methods that describe them.

mod directory;

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Builder;
use super::call::Context;
use super::extension::Extension;
use super::registry::{Registry, ResourceEntry};
use crate::base::Error;
use crate::protocol::{Feature, quoted};
use crate::uri::normalise;
use crate::value::Node;

struct Skill {
    /// As `skills/list` gives it.
    entry: Node<'static>,
    /// The names of the resources that hold its files.
    files: Vec<String>,
}

#[derive(Deserialize)]
struct ListParams {
    cursor: Option<String>,
}

#[derive(Deserialize)]
struct GetParams {
    uri: String,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    skills: Option<Vec<Node<'static>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skill: Option<Node<'static>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resources: Option<Vec<Node<'static>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ttl_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_scope: Option<&'static str>,
}

impl Builder {
    /// Offers the skills of the catalog.
    #[doc(hidden)]
    pub fn with_skills(mut self) -> Self {
        let skills: Arc<[Skill]> = self.registry.iter_mut().flat_map(Skill::take_all).collect();
        let [listed, got, read] = [(); 3].map(|()| Arc::clone(&skills));
        let extension = Extension::new("io.modelcontextprotocol/skills")
            .setting("directoryRead", true)
            .method("skills/list", move |context, params| {
                std::future::ready(list(&listed, &context, &params))
            })
            .method("skills/get", move |context, params| {
                std::future::ready(get(&got, &context, &params))
            })
            .method("resources/directory/read", move |context, params| {
                std::future::ready(directory::read(&read, &context, &params))
            });
        self.extension(extension)
    }
}

fn list(skills: &[Skill], context: &Context, params: &ListParams) -> Result<Reply, Error> {
    let visible = skills.iter().filter(|it| it.files(context).is_some());
    let entries = visible.map(|skill| &skill.entry);
    let (entries, next_cursor) = page(context, params.cursor.as_deref(), entries)?;
    Ok(Reply {
        skills: Some(entries),
        next_cursor,
        ..Reply::cacheable(context)
    })
}

fn get(skills: &[Skill], context: &Context, params: &GetParams) -> Result<Reply, Error> {
    let uri = normalise(&params.uri);
    let skill = skills.iter().find(|skill| skill.uri() == uri);
    let skill = skill.filter(|it| it.files(context).is_some());
    let unknown = || Error::invalid(format!("There is no skill at {}", quoted(&params.uri)));
    Ok(Reply {
        skill: Some(skill.ok_or_else(unknown)?.entry.clone()),
        ..Reply::cacheable(context)
    })
}

/// A cursor is the URI of the first entry of its page.
fn page<'n>(
    context: &Context,
    cursor: Option<&str>,
    entries: impl Iterator<Item = &'n Node<'static>>,
) -> Result<(Vec<Node<'static>>, Option<String>), Error> {
    let cursor = cursor.filter(|cursor| !cursor.is_empty());
    let mut rest = entries.skip_while(|entry| cursor.is_some() && entry.text("uri") != cursor);
    let size = context.server().settings().page_size.unwrap_or(usize::MAX);
    let page = Vec::from_iter(rest.by_ref().take(size).cloned());
    if page.is_empty() && cursor.is_some() {
        return Err(Error::invalid(
            "The cursor is not one that this list gave; list again without it",
        ));
    }
    let next = rest.next().and_then(|entry| entry.text("uri"));
    Ok((page, next.map(String::from)))
}

impl Skill {
    fn take_all(registry: &mut Registry) -> Vec<Self> {
        let entries = std::mem::take(&mut registry.skills);
        let resources = registry.resources.iter();
        let names: HashMap<_, _> = resources.map(|(name, it)| (&*it.uri, name)).collect();
        let skill = |entry: &Node<'static>| {
            let files = entry.get("resources").into_iter().flat_map(Node::items);
            let files = files.filter_map(|file| names.get(file.text("uri")?).copied());
            Self {
                entry: entry.clone(),
                files: files.cloned().collect(),
            }
        };
        entries.items().iter().map(skill).collect()
    }

    fn uri(&self) -> &str {
        self.entry.text("uri").unwrap_or_default()
    }

    /// `None` if any is hidden from the caller, since a skill's list of files must be complete.
    fn files<'c>(&self, context: &'c Context) -> Option<Vec<&'c ResourceEntry>> {
        let (server, view) = (context.server(), context.server().view(context.caller()));
        let visible = |name: &String| {
            let file = server.registry().resources.get(name)?;
            view.shows_instance(file, &file.uri, None).then_some(file)
        };
        self.files.iter().map(visible).collect()
    }
}

impl Reply {
    fn cacheable(context: &Context) -> Self {
        let server = context.server();
        let differs_by_caller = server.view(context.caller()).differs_by_caller();
        let hint = server.settings().cache.narrowed(differs_by_caller);
        let has_hints = context.revision().has(Feature::CacheHints);
        let (ttl_ms, cache_scope) = has_hints.then(|| hint.members()).unzip();
        Self {
            ttl_ms,
            cache_scope,
            ..Self::default()
        }
    }
}
