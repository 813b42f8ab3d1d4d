//! `ui`: a tool's view becomes a `ui://` resource, and an entry of the tool's `_meta`.

mod assets;

use super::Reader;
use super::extensions::uri_segment;
use super::keys::{CSP, Keys, UI};
use crate::diagnostic::Code;
use crate::model::{Content, EmbeddedFile, Extension, Json, Name, Presentation, Resource};
use crate::yaml::Node;

const MIME_TYPE: &str = "text/html;profile=mcp-app";
const PERMISSIONS: [&str; 4] = ["camera", "microphone", "geolocation", "clipboardWrite"];
const OF_THE_VIEW: [&str; 4] = ["csp", "permissions", "domain", "prefersBorder"];

impl Reader<'_> {
    /// A tool's presentation, with what its `ui` adds.
    pub(super) fn tool_presentation(&mut self, tool: &Name, keys: &Keys) -> Presentation {
        let mut presentation = self.presentation(keys);
        let Some(ui) = self.optional(keys, "ui", |reader, node| reader.ui(tool, node)) else {
            return presentation;
        };
        let mut meta = match presentation.meta.take() {
            Some(Json::Object(members)) => members,
            _ => Vec::new(),
        };
        // The official SDK also sends this older spelling, for the hosts that know no other.
        let flat = ui
            .get("resourceUri")
            .map(|uri| ("ui/resourceUri", uri.clone()));
        for (key, value) in [("ui", ui)].into_iter().chain(flat) {
            if meta.iter().any(|(own, _)| own == key) {
                self.conflict(keys, "ui", "meta", &format!("remove `{key}` from `meta`"));
            }
            meta.push((key.to_owned(), value));
        }
        presentation.meta = Some(Json::Object(meta));
        presentation
    }

    fn ui(&mut self, tool: &Name, node: &Node) -> Option<Json> {
        let (keys, file) = match node.as_map() {
            Some(_) => {
                let keys = self.keys(node, node.span, &UI);
                let file = keys.get("file").cloned();
                (keys, file)
            }
            None => (Keys::none(node, &UI), Some(node.clone())),
        };
        let visibility = self.optional(&keys, "visibility", Self::visibility);
        let uri = match file {
            Some(file) => Some(self.view(tool, &file, &keys)?),
            None if keys.has("visibility") => {
                for key in OF_THE_VIEW {
                    self.misplaced(&keys, key, "beside the `file` of a view");
                }
                None
            }
            None => {
                let help = "add `file: view.html`; or `visibility: [app]`, for a tool that only views call";
                self.missing(&keys, "`file`", help);
                None
            }
        };
        object([
            ("resourceUri", uri.map(Json::from)),
            ("visibility", visibility),
        ])
    }

    fn visibility(&mut self, node: &Node) -> Option<Json> {
        if node.is_null() || node.as_list().is_some_and(<[Node]>::is_empty) {
            let error =
                Code::BadValue.error("`visibility` is empty, so nobody could call the tool");
            return self.fail(error.at(node.span, "").help("write `[app]` or `[model]`"));
        }
        let callers = self.one_or_more(Some(node), |reader, node| {
            reader.choice(node, &[("model", "model"), ("app", "app")])
        });
        let callers = ["model", "app"]
            .into_iter()
            .filter(|it| callers.contains(it));
        Some(Json::Array(callers.map(Json::from).collect()))
    }

    /// Gives the view's URI. Tools with the same file and settings share one.
    fn view(&mut self, tool: &Name, file: &Node, keys: &Keys) -> Option<String> {
        let csp = self.optional(keys, "csp", Self::csp);
        let (permissions, border) = (
            self.optional(keys, "permissions", Self::permissions),
            self.optional(keys, "prefersBorder", Self::boolean),
        );
        let domain = self.optional(keys, "domain", Self::line);
        let path = self.path(file)?;
        let html = self.embedded_text(&path)?;
        let warnings = assets::unreachable(&html, csp.as_ref(), path.span);
        let settings = object([
            ("csp", csp),
            ("permissions", permissions),
            ("domain", domain.map(Json::from)),
            ("prefersBorder", border.map(Json::from)),
        ]);
        let meta = object([("ui", settings)]);
        let is_same = |view: &&Resource| {
            matches!(&view.content, Content::File(file) if file.path.value == path.value)
                && view.presentation.meta == meta
        };
        if let Some(view) = self.views.iter().find(is_same) {
            return Some(view.uri.source.clone());
        }
        self.warnings.extend(warnings);
        let uri = format!("ui://views/{}.html", uri_segment(tool));
        let name = path.span.with(format!("{tool}_view"));
        let bytes = html.as_bytes().into();
        let mut view = Extension::Apps.resource(name, &uri, EmbeddedFile { path, bytes });
        view.mime_type = Some(MIME_TYPE.to_owned());
        view.presentation.meta = meta;
        self.views.push(view);
        Some(uri)
    }

    fn csp(&mut self, node: &Node) -> Option<Json> {
        let keys = self.keys(node, node.span, &CSP);
        let expected = (
            "an origin",
            "write a scheme and a host with no path, as in `https://cdn.example.com` or `https://*.example.com`",
        );
        object(CSP.keys().map(|key| {
            let origins = self.words(keys.get(key), is_origin, expected);
            let origins = Vec::from_iter(origins.into_iter().map(|it| Json::from(it.value)));
            (key, (!origins.is_empty()).then_some(Json::Array(origins)))
        }))
    }

    fn permissions(&mut self, node: &Node) -> Option<Json> {
        let choices = PERMISSIONS.map(|name| (name, name));
        let asked = self.one_or_more(Some(node), |reader, node| reader.choice(node, &choices));
        object(PERMISSIONS.map(|name| {
            let granted = asked.contains(&name).then(|| Json::Object(Vec::new()));
            (name, granted)
        }))
    }
}

/// A host pastes it into a `Content-Security-Policy`, so it must hold nothing else.
fn is_origin(text: &str) -> bool {
    let Some((scheme, host)) = text.split_once("://") else {
        return false;
    };
    let host = host.strip_prefix("*.").unwrap_or(host);
    let (host, port) = host.split_once(':').unwrap_or((host, "*"));
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    matches!(scheme, "http" | "https" | "ws" | "wss")
        && host.split('.').all(is_label)
        && (port == "*" || port.parse::<u16>().is_ok())
}

/// The members that are given, if any is.
fn object<'k>(members: impl IntoIterator<Item = (&'k str, Option<Json>)>) -> Option<Json> {
    let members = members.into_iter();
    let given = Vec::from_iter(members.filter_map(|(key, value)| Some((key.to_owned(), value?))));
    (!given.is_empty()).then_some(Json::Object(given))
}
