//! The four lists, and their cursors.

use std::borrow::Cow;

use bytes::Bytes;

use crate::base::Caller;
use crate::dispatch::request::Request;
use crate::protocol::{Cacheable, Feature, ListResult, ResourcePage, Revision};
use crate::server::{Fault, Listing, Output, ResourceEntry, Server, View};
use crate::value::Node;

/// The official TypeScript client closes stdio on a message of more than 10 MiB.
const LARGEST_PAGE: usize = 9 << 20;

pub(super) fn tools(request: &Request<'_>, params: &Node<'_>) -> Result<Bytes, Fault> {
    let view = request.view();
    let tools = request.server.registry().tools.read_recursive();
    let visible = tools.values().filter(|tool| view.lists_tool(tool));
    simple_list(request, params, "tools", visible.map(|tool| &tool.listing))
}

pub(super) fn prompts(request: &Request<'_>, params: &Node<'_>) -> Result<Bytes, Fault> {
    simple_list(request, params, "prompts", prompt_listings(request.view()))
}

pub(super) fn templates(request: &Request<'_>, params: &Node<'_>) -> Result<Bytes, Fault> {
    let listings = template_listings(request.view());
    simple_list(request, params, "resourceTemplates", listings)
}

/// The design's own resources come first, then the instances that each `list` method enumerates.
/// A page ends where a method's page does, so that a host that reads only one sees the most.
pub(super) async fn resources(request: &Request<'_>, mut params: Node<'_>) -> Result<Bytes, Fault> {
    let (view, revision) = (request.view(), request.revision);
    let resources = request.server.registry().resources.values().enumerate();
    let listers = || resources.clone().filter(|(_, one)| one.list.is_some());
    let start = Cursor::read(request, &params)?;
    let (mut entries, mut next) = match start.lister {
        None => page_of(request, start.offset, resource_listings(view)),
        Some(_) => (Vec::new(), None),
    };
    let (first, mut cursor) = start.lister.unwrap_or_default();
    for (index, resource) in listers().filter(|(index, _)| *index >= first) {
        let cursor = cursor.take();
        if next.is_some()
            || !view.shows_resource(resource)
            || !view.has_scopes(&resource.operation.access)
        {
            continue;
        }
        let page = instances(request, &mut params, resource, cursor).await?;
        for mut instance in page.resources {
            if !view.permits_uri(&instance.uri) {
                continue;
            }
            instance.title.take_if(|_| !revision.has(Feature::Titles));
            instance.meta.take_if(|_| !revision.has(Feature::Meta));
            instance.mime_type = instance.mime_type.or_else(|| resource.mime_type.clone());
            let json = serde_json::to_string(&instance).map_err(Fault::internal)?;
            entries.push(json.into());
        }
        next = page.next_cursor.map(|cursor| Cursor {
            offset: 0,
            lister: Some((index, Some(cursor))),
        });
    }
    // A method may list other instances for each caller.
    let differs_by_caller = listers().next().is_some() || view.differs_by_caller();
    let page = (entries, next);
    Ok(reply(request, "resources", page, differs_by_caller))
}

impl Server {
    /// The JSON text of `{tools, resources, resourceTemplates, prompts}`, as the newest revision
    /// lists them. Instances that a `list` method would enumerate are left out.
    pub fn catalog(&self) -> String {
        fn join<'l>(listings: impl Iterator<Item = &'l Listing>) -> String {
            let entries: Vec<_> = listings
                .map(|listing| listing.json(Revision::ALL[0]))
                .collect();
            entries.join(",")
        }

        let owner = Caller::OWNER;
        let view = self.view(&owner);
        let tools = self.registry().tools.read_recursive();
        let tools = tools.values().filter(|tool| view.lists_tool(tool));
        format!(
            r#"{{"tools":[{}],"resources":[{}],"resourceTemplates":[{}],"prompts":[{}]}}"#,
            join(tools.map(|tool| &tool.listing)),
            join(resource_listings(view)),
            join(template_listings(view)),
            join(prompt_listings(view)),
        )
    }
}

fn prompt_listings(view: View<'_>) -> impl Iterator<Item = &Listing> {
    let prompts = view.server.registry().prompts.values();
    prompts
        .filter(move |prompt| view.shows_prompt(prompt))
        .map(|prompt| &prompt.listing)
}

fn visible_resources(view: View<'_>) -> impl Iterator<Item = &ResourceEntry> {
    let resources = view.server.registry().resources.values();
    resources.filter(move |resource| view.shows_resource(resource))
}

fn resource_listings(view: View<'_>) -> impl Iterator<Item = &Listing> {
    let listings = visible_resources(view).filter_map(|resource| resource.listing.as_ref());
    let is_permitted = move |uri| view.permits_uri(uri);
    listings.filter(move |listing| listing.node.text("uri").is_some_and(is_permitted))
}

fn template_listings(view: View<'_>) -> impl Iterator<Item = &Listing> {
    visible_resources(view).filter_map(|resource| resource.template_listing.as_ref())
}

async fn instances(
    request: &Request<'_>,
    params: &mut Node<'_>,
    resource: &ResourceEntry,
    cursor: Option<String>,
) -> Result<ResourcePage, Fault> {
    let handler = resource.list.as_ref().ok_or_else(Fault::wrong_output)?;
    let context = request.call(&resource.operation, None, params)?;
    let cursor = cursor.map_or(Node::Null, |cursor| Node::String(cursor.into()));
    match context.admit().await?.run(handler, cursor).await? {
        Output::Page(page) => Ok(page),
        _ => Err(Fault::wrong_output()),
    }
}

fn simple_list<'l>(
    request: &Request<'_>,
    params: &Node<'_>,
    key: &'static str,
    listings: impl Iterator<Item = &'l Listing>,
) -> Result<Bytes, Fault> {
    let page = page_of(request, Cursor::read(request, params)?.offset, listings);
    let differs_by_caller = request.view().differs_by_caller();
    Ok(reply(request, key, page, differs_by_caller))
}

/// The JSON of each entry, and where the next page starts.
type Page<'l> = (Vec<Cow<'l, str>>, Option<Cursor>);

fn page_of<'l>(
    request: &Request<'_>,
    offset: usize,
    listings: impl Iterator<Item = &'l Listing>,
) -> Page<'l> {
    let size = request.server.settings().page_size.unwrap_or(usize::MAX);
    let (mut entries, mut bytes) = (Vec::new(), 0);
    for listing in listings.skip(offset) {
        let entry = listing.json(request.revision);
        bytes += entry.len();
        if entries.len() == size || bytes > LARGEST_PAGE && !entries.is_empty() {
            let offset = offset + entries.len();
            return (
                entries,
                Some(Cursor {
                    offset,
                    lister: None,
                }),
            );
        }
        entries.push(entry.into());
    }
    (entries, None)
}

fn reply(
    request: &Request<'_>,
    key: &'static str,
    (entries, next): Page<'_>,
    differs_by_caller: bool,
) -> Bytes {
    let hint = request.server.settings().cache.narrowed(differs_by_caller);
    let next_cursor = next.map(|next| next.seal(request));
    let result = ListResult {
        key,
        entries,
        next_cursor,
    };
    request.reply(&Cacheable(hint, result))
}

/// Signed, so that a `list` method is only ever handed a cursor that it issued to this caller.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Cursor {
    #[serde(rename = "o")]
    offset: usize,
    /// The position of a resource in the design, and its method's own cursor.
    #[serde(rename = "l")]
    lister: Option<(usize, Option<String>)>,
}

impl Cursor {
    fn read(request: &Request<'_>, params: &Node<'_>) -> Result<Self, Fault> {
        let Some(cursor) = params
            .given("cursor")
            .filter(|cursor| cursor.as_str() != Some(""))
        else {
            return Ok(Self::default());
        };
        let caller = request.origin.caller.binding();
        let binding = ["cursor", request.method_name, &caller];
        let payload = cursor
            .as_str()
            .and_then(|token| request.server.signer().open(&binding, token));
        let cursor = payload.and_then(|payload| serde_json::from_str(&payload).ok());
        cursor.ok_or_else(|| {
            Fault::invalid_params(
                "The cursor is not one that this list gave; list again without it",
            )
        })
    }

    fn seal(&self, request: &Request<'_>) -> String {
        let caller = request.origin.caller.binding();
        let binding = ["cursor", request.method_name, &caller];
        let payload = serde_json::json!(self).to_string();
        request.server.signer().seal(&binding, &payload)
    }
}
