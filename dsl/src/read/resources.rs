//! `resources` and `subscriptions`.

use std::collections::HashMap;

use super::Reader;
use super::keys::{Keys, RESOURCE, SUBSCRIPTION};
use super::values::name_of;
use crate::diagnostic::Code;
use crate::model::{Content, DynamicResource, Resource, ResourceOutput, Subscription, UriTemplate};
use crate::source::{Span, Spanned};
use crate::yaml::{Entry, Node};

impl Reader<'_> {
    pub(super) fn resource(&mut self, entry: &Entry) -> Option<Resource> {
        let keys = self.keys(&entry.value, entry.key.span, &RESOURCE);
        let uri = self.required(&keys, ("uri", "notes://all"), Self::uri);
        let content = self.content(&keys);
        let file = match &content {
            Some(Content::File(file)) => Some(file),
            _ => None,
        };
        Some(Resource {
            name: name_of(entry),
            presentation: self.presentation(&keys),
            mime_type: self.mime_type(&keys, file),
            scopes: self.scopes(&keys),
            cache: self.optional(&keys, "cache", Self::cache),
            // A URI without parts is the stand-in for either mistake.
            uri: uri.filter(|_| content.is_some()).unwrap_or(UriTemplate {
                source: String::new(),
                parts: Vec::new(),
                span: keys.owner,
            }),
            extension: None,
            content: content.unwrap_or(Content::Text(keys.owner.with(String::new()))),
        })
    }

    fn content(&mut self, keys: &Keys) -> Option<Content> {
        let form = self.only_one(keys, &["text", "file", "output"]);
        let Some(form) = form.or(keys.has("request").then_some("output")) else {
            let help =
                "add `text:` or `file:` for fixed content, or `output:` for what a method returns";
            self.missing(keys, "content", help);
            return None;
        };
        if form != "output" {
            for key in ["params", "call", "blocking", "request", "list"] {
                let help =
                    "for content that a method returns, write `output: text` or `output: bytes`";
                self.conflict(keys, key, form, help);
            }
        }
        match form {
            "text" => self.optional(keys, form, Self::prose).map(Content::Text),
            "file" => self
                .optional(keys, form, Self::embedded_file)
                .map(Content::File),
            _ => Some(Content::Dynamic(Box::new(DynamicResource {
                params: self.optional(keys, "params", Self::shape),
                handler: self.request_or_handler(keys),
                list: self.optional(keys, "list", Self::hook),
                output: match keys.get(form) {
                    Some(node) => self.resource_output(node)?,
                    None => ResourceOutput::Reply,
                },
            }))),
        }
    }

    fn resource_output(&mut self, node: &Node) -> Option<ResourceOutput> {
        Some(match node.text() {
            Some("text") => ResourceOutput::Text,
            Some("bytes") => ResourceOutput::Bytes,
            Some("content") => {
                let help = "write `text`, `bytes` or a type";
                return self.bad_value(node, "an output of a resource", help);
            }
            _ => ResourceOutput::Json(Box::new(self.definition_or_fields(node))),
        })
    }

    pub(super) fn subscriptions(
        &mut self,
        files: &[&Keys],
        resources: &[Resource],
    ) -> Vec<Subscription> {
        let names = resources.iter().map(|resource| resource.name.as_str());
        let indexes: HashMap<&str, usize> = names.zip(0..).collect();
        let mut taken: HashMap<usize, Span> = HashMap::new();
        let mut subscriptions = Vec::new();
        for entry in self.section(files, "subscriptions") {
            let keys = self.keys(&entry.value, entry.key.span, &SUBSCRIPTION);
            let description = self.optional(&keys, "description", Self::prose);
            let watch = self.optional(&keys, "watch", Self::hook);
            let Some(name) = self.required(&keys, ("resource", "NAME"), Self::text) else {
                continue;
            };
            let Some(&index) = indexes.get(name.as_str()) else {
                self.unknown_resource(&name, resources);
                continue;
            };
            if let Some(first) = taken.insert(index, name.span) {
                let error = Code::DuplicateName
                    .error(format!("the resource `{name}` has two subscriptions"))
                    .at(name.span, "again here")
                    .at(first, "first here");
                self.report(error.help("one serves every subscriber; remove the other"));
            }
            subscriptions.push(Subscription {
                name: name_of(&entry),
                description,
                resource: name.span.with(index),
                watch,
            });
        }
        subscriptions
    }

    fn unknown_resource(&mut self, name: &Spanned<String>, resources: &[Resource]) {
        if self.incomplete {
            return;
        }
        let searched = if self.can_search_names() {
            resources
        } else {
            &[]
        };
        let error = Code::UnknownResource
            .error(format!("there is no resource named `{name}`"))
            .at(name.span, "");
        self.report(
            match searched.iter().find(|one| one.uri.source == name.value) {
                Some(one) => error.help(format!("write its name, `{}`, not its URI", one.name)),
                None => error.suggest(name, searched.iter().map(|one| one.name.as_str())),
            },
        );
    }
}
