//! The top level of a design, and the keys that several sections share.

use std::collections::HashSet;

use super::Reader;
use super::keys::{CACHE, DESIGN, HTTP, ICON, Keys, SERVER};
use crate::diagnostic::Code;
use crate::model::{
    ArgumentMode, Cache, CacheScope, ErrorCodes, Http, Json, Model, Presentation, SchemaSubset,
    Server,
};
use crate::source::Spanned;
use crate::yaml::{Entry, Node};

pub(crate) const REVISIONS: [&str; 5] = [
    "2026-07-28",
    "2025-11-25",
    "2025-06-18",
    "2025-03-26",
    "2024-11-05",
];

impl Reader<'_> {
    pub(super) fn model(&mut self, root: &Node) -> Option<Model> {
        if root.as_map().is_none() {
            let help = "a design starts with `name: my-server` and `version: 1.0.0`";
            self.wrong_shape(root, "a map", Some(help.to_owned()));
            return None;
        }
        let version = root.get("openapi").or(root.get("swagger"));
        if let (Some(version), None) = (version, root.get("name")) {
            let error = Code::WrongShape
                .error("expected a design, found an OpenAPI document")
                .at(version.span, "")
                .help("`mcp-gen import openapi FILE > design.yaml` makes a design of it")
                .help("`mcp-gen serve FILE` serves it as it is");
            return self.fail(error);
        }
        let tools = root.get("tools").filter(|tools| {
            let first = tools.as_list().and_then(|tools| tools.first());
            first.is_some_and(|tool| tool.get("inputSchema").is_some())
        });
        if let (Some(tools), None) = (tools, root.get("name")) {
            let error = Code::WrongShape
                .error("expected a design, found an MCP catalog")
                .at(tools.span, "")
                .help("`mcp-gen import mcp FILE > design.yaml` makes a design of it")
                .help("`mcp-gen diff FILE design.yaml` compares it with a design");
            return self.fail(error);
        }
        let top = self.keys(root, root.span, &DESIGN);
        let included = self.included(&top);
        let files: Vec<&Keys> = included.iter().chain([&top]).collect();

        self.written = files
            .iter()
            .flat_map(|file| file.iter())
            .map(|(key, _, node)| (key, node.clone()))
            .collect();

        let name = self.identity(&top, ("name", "my-server"));
        let types = self.section(&files, "types");
        let types = self.named_types(&types);
        let apis = self.each(&files, "apis", Self::api);
        let resources = self.each(&files, "resources", Self::resource);
        let mut model = Model {
            version: self.identity(&top, ("version", "1.0.0")),
            presentation: self.presentation(&top),
            instructions: self.optional(&top, "instructions", Self::prose),
            website_url: self.optional(&top, "websiteUrl", Self::url),
            http: self.http(&top),
            server: self
                .optional(&top, "server", Self::server)
                .unwrap_or_default(),
            client: self.flag(&top, "client"),
            allow: self.allow(&top),
            uses: self.uses(&files),
            config: None,
            services: self.each(&files, "services", Self::service),
            errors: self.each(&files, "errors", Self::failure),
            tools: self.each(&files, "tools", Self::tool),
            prompts: self.each(&files, "prompts", Self::prompt),
            notifications: self.each(&files, "notifications", |reader, entry| {
                reader.notification(entry, &name)
            }),
            subscriptions: self.subscriptions(&files, &resources),
            name,
            apis,
            types,
            resources,
            skills: Vec::new(),
        };
        model.config = self.config(&files, &model);
        self.check_setting_uses(&model);
        self.add_extensions(&mut model, &files);
        let exposed = model.tools.len()
            + model.resources.len()
            + model.prompts.len()
            + model.notifications.len();
        if exposed == 0 && !self.incomplete {
            let error = Code::NothingExposed
                .error("this design exposes nothing")
                .at(model.name.span, "")
                .help("add a tool, a resource or a prompt:\ntools:\n  hello:\n    description: Say hello.");
            self.report(error);
        }
        Some(model)
    }

    fn each<T>(
        &mut self,
        files: &[&Keys],
        section: &str,
        mut read: impl FnMut(&mut Self, &Entry) -> Option<T>,
    ) -> Vec<T> {
        let entries = self.section(files, section);
        entries
            .iter()
            .filter_map(|entry| read(self, entry))
            .collect()
    }

    fn identity(&mut self, top: &Keys, key: (&str, &str)) -> Spanned<String> {
        let valid = |text: &str| !text.trim().is_empty() && !text.contains(char::is_control);
        let expected = ("one line of text", "write a short name or version");
        self.required(top, key, |reader, node| {
            reader.text_that(node, valid, expected)
        })
        .unwrap_or_else(|| top.owner.with(String::new()))
    }

    pub(super) fn presentation(&mut self, keys: &Keys) -> Presentation {
        Presentation {
            title: self.optional(keys, "title", Self::prose),
            description: self.optional(keys, "description", Self::prose),
            deprecated: self.optional(keys, "deprecated", |reader, node| match node.as_bool() {
                Some(is_deprecated) => is_deprecated.then(String::new),
                None => Some(reader.prose(node)?.value),
            }),
            icons: self.list(keys.get("icons"), Self::icon),
            meta: self.optional(keys, "meta", Self::object),
        }
    }

    fn icon(&mut self, node: &Node) -> Option<Json> {
        let keys = self.keys(node, node.span, &ICON);
        let src = self.required(&keys, ("src", "https://example.com/icon.png"), Self::url);
        let sizes = self.list(keys.get("sizes"), |reader, size| {
            Some(Json::from(reader.text(size)?.value))
        });
        let theme = self.optional(&keys, "theme", |reader, node| {
            reader.choice(node, &[("light", "light"), ("dark", "dark")])
        });
        let members = [
            ("src", src.map(|src| src.value.into())),
            ("mimeType", self.mime_type(&keys, None).map(Json::from)),
            ("sizes", (!sizes.is_empty()).then_some(Json::Array(sizes))),
            ("theme", theme.map(Json::from)),
        ];
        let given = members.into_iter();
        let given = given.filter_map(|(key, value)| Some((key.to_owned(), value?)));
        Some(Json::Object(given.collect()))
    }

    fn url(&mut self, node: &Node) -> Option<Spanned<String>> {
        let expected = (
            "an absolute URI",
            "write one such as `https://example.com/a%20b`",
        );
        self.text_that(node, |text| fluent_uri::Iri::parse(text).is_ok(), expected)
    }

    fn http(&mut self, top: &Keys) -> Option<Http> {
        let (node, span) = (top.get("http")?, top.span_of("http")?);
        let keys = node.as_map().map(|_| self.keys(node, span, &HTTP));
        let Some(path) = keys.as_ref().and_then(|keys| keys.get("path")) else {
            let written = node.text().filter(|text| text.starts_with('/'));
            let error = Code::MissingHttpPath
                .error("`http` needs a `path`")
                .at(span, "no path is assumed")
                .help(format!(
                    "write\nhttp:\n  path: {}",
                    written.unwrap_or("/mcp")
                ))
                .help("for a server that speaks only stdio, remove `http`");
            return self.fail(error);
        };
        let valid = |text: &str| {
            let parsed = fluent_uri::UriRef::parse(text);
            text.starts_with('/') && parsed.is_ok_and(|uri| uri.path() == text) && text != "/health"
        };
        let help =
            "start with `/`, as in `/mcp`, and leave out spaces and queries; `/health` is taken";
        let path = self.text_that(path, valid, ("a path that can be served", help))?;
        Some(Http { path })
    }

    fn server(&mut self, node: &Node) -> Option<Server> {
        const CODES: &[(&str, ErrorCodes)] =
            &[("jsonrpc", ErrorCodes::JsonRpc), ("mcp", ErrorCodes::Mcp)];
        const MODES: &[(&str, ArgumentMode)] = &[
            ("strict", ArgumentMode::Strict),
            ("coerce", ArgumentMode::Coerce),
            ("lenient", ArgumentMode::Lenient),
        ];
        const DISCOVERY: &[(&str, bool)] = &[("list", false), ("search", true)];
        const SUBSETS: &[(&str, Option<SchemaSubset>)] = &[
            ("full", None),
            ("strict", Some(SchemaSubset::Strict)),
            ("gemini", Some(SchemaSubset::Gemini)),
        ];
        let keys = self.keys(node, node.span, &SERVER);
        let discovery = self.optional(&keys, "discovery", |r, node| r.choice(node, DISCOVERY));
        let tool_name = ("the name of a tool", "name an entry of `tools`");
        Some(Server {
            error_codes: self.optional(&keys, "errorCodes", |r, node| r.choice(node, CODES)),
            arguments: self.optional(&keys, "arguments", |r, node| r.choice(node, MODES)),
            protocol_versions: self.optional(&keys, "protocolVersions", Self::revisions),
            searches: discovery == Some(true),
            pinned: self.words(keys.get("pinned"), |name| !name.is_empty(), tool_name),
            schemas: self
                .optional(&keys, "schemas", |r, node| r.choice(node, SUBSETS))
                .flatten(),
            describe_constraints: self.flag(&keys, "describeConstraints"),
            cache: self.optional(&keys, "cache", Self::cache),
            result_bytes: self.optional(&keys, "resultBytes", Self::result_bytes),
        })
    }

    fn revisions(&mut self, node: &Node) -> Option<Vec<Spanned<String>>> {
        if node.is_null() || node.as_list().is_some_and(<[Node]>::is_empty) {
            let error = Code::BadValue.error("`protocolVersions` is empty");
            return self.fail(
                error
                    .at(node.span, "")
                    .help("remove it to speak every revision"),
            );
        }
        let help = format!("use {}", crate::suggest::one_of(REVISIONS));
        let known = |text: &str| REVISIONS.contains(&text);
        Some(self.words(Some(node), known, ("a known revision", &help)))
    }

    pub(super) fn cache(&mut self, node: &Node) -> Option<Cache> {
        const SCOPES: &[(&str, CacheScope)] = &[
            ("private", CacheScope::Private),
            ("public", CacheScope::Public),
        ];
        let keys = self.keys(node, node.span, &CACHE);
        Some(Cache {
            ttl: self.optional(&keys, "ttl", Self::duration),
            scope: self.optional(&keys, "scope", |r, node| r.choice(node, SCOPES)),
        })
    }

    pub(super) fn allow(&mut self, keys: &Keys) -> Vec<&'static str> {
        let lints: Vec<_> = Code::LINTS.iter().map(|code| (*code, *code)).collect();
        self.list(keys.get("allow"), |reader, node| {
            reader.choice(node, &lints)
        })
    }

    pub(super) fn aliases(&mut self, keys: &Keys) -> Vec<Spanned<String>> {
        let valid = |text: &str| !text.trim().is_empty() && !text.contains(char::is_control);
        self.one_or_more(keys.get("alias"), |reader, node| {
            reader.text_that(node, valid, ("a name", "write the name that it had"))
        })
    }

    pub(super) fn scopes(&mut self, keys: &Keys) -> Vec<Spanned<String>> {
        let allowed = |c: char| c.is_ascii_graphic() && !matches!(c, '"' | '\\');
        let valid = |text: &str| !text.is_empty() && text.chars().all(allowed);
        let help = "a scope is one ASCII word, with no space, `\"` or `\\`";
        self.words(keys.get("scopes"), valid, ("an OAuth scope", help))
    }

    /// A list of texts that pass a test, without repeats.
    pub(super) fn words(
        &mut self,
        node: Option<&Node>,
        valid: impl Fn(&str) -> bool,
        expected: (&str, &str),
    ) -> Vec<Spanned<String>> {
        let mut words = self.list(node, |reader, node| {
            reader.text_that(node, &valid, expected)
        });
        let mut seen = HashSet::new();
        words.retain(|word| seen.insert(word.value.clone()));
        words
    }
}
