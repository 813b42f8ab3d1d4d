//! The keys that each map of a design takes.

use super::Reader;
use crate::diagnostic::Code;
use crate::model::Keyword;
use crate::source::{Span, Spanned};
use crate::suggest::one_of;
use crate::yaml::{Node, Value};

/// A kind of map.
pub(crate) struct Place {
    /// Follows "in" in a message.
    pub(crate) noun: &'static str,
    keys: &'static [&'static str],
}

impl Place {
    pub(crate) fn keys(&self) -> impl Iterator<Item = &'static str> + Clone {
        let has_constraints = self.noun == DEFINITION.noun;
        let constraints = Keyword::names().filter(move |_| has_constraints);
        self.keys.iter().copied().chain(constraints)
    }

    pub(super) fn takes(&self, key: &str) -> bool {
        self.keys().any(|known| known == key)
    }
}

macro_rules! places {
    ($($name:ident, $noun:literal: $($key:literal)*;)*) => {
        $(pub(crate) const $name: Place = Place { noun: $noun, keys: &[$($key),*] };)*
    };
}

places! {
    DESIGN, "a design": "name" "version" "title" "description" "instructions" "websiteUrl" "icons" "include"
        "http" "server" "client" "allow" "use" "config" "services" "apis" "types" "errors" "tools" "resources"
        "prompts" "notifications" "subscriptions" "skills" "$schema";
    INCLUDED, "an included file": "include" "use" "config" "services" "apis" "types" "errors" "tools" "resources"
        "prompts" "notifications" "subscriptions" "skills" "$schema";
    HTTP, "`http`": "path";
    SERVER, "`server`": "errorCodes" "arguments" "protocolVersions" "describeConstraints" "cache" "resultBytes"
        "discovery" "pinned" "schemas";
    CACHE, "`cache`": "ttl" "scope";
    ICON, "an icon": "src" "mimeType" "sizes" "theme";
    DEFINITION, "a type definition": "type" "fields" "enum" "oneOf" "schema" "rust" "items" "values" "open"
        "tag" "form" "nullable" "description" "title" "default" "examples" "deprecated" "alias" "rustName"
        "sensitive" "header" "complete" "in" "as" "style" "explode" "whole" "filename" "contentType"
        "sendDefault";
    SERVICE, "a service": "type" "build";
    HOOK, "this map": "call" "blocking";
    ERROR, "an error": "description" "fields" "kind" "when" "status" "api" "operations" "link";
    TOOL, "a tool": "description" "title" "icons" "meta" "deprecated" "alias" "errors"
        "ui" "input" "output" "stream" "readOnly" "destructive"
        "idempotent" "openWorld" "tags" "scopes" "timeout" "task" "resultBytes" "call" "blocking" "request" "allow";
    TASK, "`task`": "required" "ttl" "deferred";
    UI, "`ui`": "file" "visibility" "csp" "permissions" "domain" "prefersBorder";
    CSP, "`csp`": "connectDomains" "resourceDomains" "frameDomains" "baseUriDomains";
    RESOURCE, "a resource": "uri" "description" "title" "icons" "meta" "deprecated"
        "mimeType" "scopes" "cache" "text"
        "file" "output" "params" "call" "blocking" "request" "list";
    PROMPT, "a prompt": "description" "title" "icons" "meta" "deprecated"
        "scopes" "arguments" "messages" "dynamic" "call"
        "blocking";
    MESSAGE, "a message": "role" "text" "image" "audio" "resource";
    MEDIA, "an image or audio": "file" "mimeType";
    EMBEDDED_RESOURCE, "an embedded resource": "uri" "mimeType" "text";
    NOTIFICATION, "a notification": "direction" "description" "payload" "method" "call" "blocking";
    SUBSCRIPTION, "a subscription": "resource" "description" "watch";
    API, "an API": "description" "url" "auth" "headers" "timeout" "retries" "replyBytes" "roots";
    CREDENTIAL, "a credential": "bearer" "basic" "apiKey" "clientCredentials" "tokenExchange" "all";
    SECRET, "a secret": "env" "file" "config";
    FROM_CONFIG, "this map": "config";
    BASIC, "`basic`": "user" "password";
    API_KEY, "`apiKey`": "in" "name" "value" "prefix";
    OAUTH_CLIENT, "an OAuth client": "tokenUrl" "clientId" "clientSecret" "scopes" "audience" "resource"
        "clientAuth";
    REQUEST, "a request": "route" "api" "body" "fixed" "accept" "select" "next" "poll" "sendDefaults";
    FIXED, "`fixed`": "path" "query" "header" "cookie" "body";
    NEXT, "`next`": "pointer" "header" "field";
    POLL, "`poll`": "header" "pointer" "route" "status" "done" "failed" "progress" "total" "message" "every"
        "result" "cancel";
    FILENAME, "`filename`": "field";
}

/// The known keys of one map.
pub(super) struct Keys {
    noun: &'static str,
    /// Where to report a missing key: the name that the map defines.
    pub(super) owner: Span,
    entries: Vec<(&'static str, Span, Node)>,
    /// Whether the map itself was a mistake.
    pub(super) broken: bool,
}

impl Keys {
    /// Those of a map for which `node` is the short form.
    pub(super) fn none(node: &Node, place: &Place) -> Self {
        Self {
            noun: place.noun,
            owner: node.span,
            entries: Vec::new(),
            broken: node.is_invalid(),
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Node> {
        self.iter()
            .find_map(|(name, _, node)| (name == key).then_some(node))
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Where a key is written, unless its value was a mistake.
    pub(super) fn span_of(&self, key: &str) -> Option<Span> {
        self.iter()
            .find_map(|(name, span, node)| (name == key && !node.is_invalid()).then_some(span))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&'static str, Span, &Node)> {
        self.entries.iter().map(|(key, at, node)| (*key, *at, node))
    }
}

impl Reader<'_> {
    /// Reads a map, reporting each key that `place` lacks. A misspelt key is present, but invalid.
    pub(super) fn keys(&mut self, node: &Node, owner: Span, place: &Place) -> Keys {
        let mut keys = Keys {
            noun: place.noun,
            owner,
            entries: Vec::new(),
            broken: node.as_map().is_none() && !node.is_null(),
        };
        if keys.broken {
            let help = format!("{} takes {}", place.noun, one_of(place.keys()));
            self.wrong_shape(node, "a map", Some(help));
        }
        let top_level = place.takes("include");
        let mut misspelt = Vec::new();
        for entry in node.as_map().unwrap_or_default() {
            if let Some(key) = place.keys().find(|key| *key == entry.name()) {
                keys.entries
                    .push((key, entry.key.span, entry.value.clone()));
            } else if !(top_level && entry.name().starts_with("x-")) {
                let (error, meant) = self.unknown_key(node, entry, place);
                self.report(error);
                let span = entry.key.span;
                let value = Value::Invalid;
                misspelt.extend(meant.map(|key| (key, span, Node { value, span })));
            }
        }
        for entry in misspelt {
            if !keys.has(entry.0) {
                keys.entries.push(entry);
            }
        }
        keys
    }

    pub(super) fn optional<T>(
        &mut self,
        keys: &Keys,
        key: &str,
        read: impl FnOnce(&mut Self, &Node) -> Option<T>,
    ) -> Option<T> {
        read(self, keys.get(key)?)
    }

    /// An optional value, with its place.
    pub(super) fn spanned<T>(
        &mut self,
        keys: &Keys,
        key: &str,
        read: impl FnOnce(&mut Self, &Node) -> Option<T>,
    ) -> Option<Spanned<T>> {
        let node = keys.get(key)?;
        Some(node.span.with(read(self, node)?))
    }

    /// `example` is a value to show beside the key if it is missing.
    pub(super) fn required<T>(
        &mut self,
        keys: &Keys,
        (key, example): (&str, &str),
        read: impl FnOnce(&mut Self, &Node) -> Option<T>,
    ) -> Option<T> {
        if !keys.has(key) {
            self.missing(
                keys,
                &format!("`{key}`"),
                &format!("add `{key}: {example}`"),
            );
        }
        self.optional(keys, key, read)
    }

    pub(super) fn missing(&mut self, keys: &Keys, what: &str, help: &str) {
        if !keys.broken {
            let error = Code::MissingKey.error(format!("{} needs {what}", keys.noun));
            self.report(error.at(keys.owner, "").help(help));
        }
    }

    /// A boolean that is false unless given.
    pub(super) fn flag(&mut self, keys: &Keys, key: &str) -> bool {
        self.optional(keys, key, Self::boolean).unwrap_or(false)
    }

    /// The first of `choices` that the map has; any other is an error.
    pub(super) fn only_one(&mut self, keys: &Keys, choices: &[&str]) -> Option<&'static str> {
        let mut given = keys.iter().filter(|(key, ..)| choices.contains(key));
        let (first, ..) = given.next()?;
        for (key, ..) in given {
            self.conflict(
                keys,
                key,
                first,
                &format!("keep one of {}", one_of(choices)),
            );
        }
        Some(first)
    }

    /// Reports `key` if it stands beside `other`.
    pub(super) fn conflict(&mut self, keys: &Keys, key: &str, other: &str, help: &str) {
        if let (Some(span), Some(other_span)) = (keys.span_of(key), keys.span_of(other)) {
            let error =
                Code::ConflictingKeys.error(format!("`{key}` cannot stand beside `{other}`"));
            self.report(error.at(span, "").at(other_span, "").help(help));
        }
    }

    /// Reports `key`, if it is there, as having no meaning but for `home`.
    pub(super) fn misplaced(&mut self, keys: &Keys, key: &str, home: &str) {
        if let Some(span) = keys.span_of(key) {
            let error = Code::MisplacedKeyword.error(format!("`{key}` has no meaning here"));
            self.report(error.at(span, "").help(format!("it goes {home}")));
        }
    }
}
