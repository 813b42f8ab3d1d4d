//! `apis`, and the keys of an error that speak of replies.

use super::Reader;
use super::keys::{API, Keys};
use super::requests::misnamed;
use super::values::name_of;
use crate::diagnostic::Code;
use crate::model::{Api, Location, Name, Replies, Setting, Spanned};
use crate::yaml::{Entry, Node};

const MOST_RETRIES: u64 = 10;

impl Reader<'_> {
    pub(super) fn api(&mut self, entry: &Entry) -> Option<Api> {
        let name = name_of(entry);
        if name.contains(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-')) {
            let error = Code::BadName.error(format!("an API cannot be named `{name}`"));
            let help = "use ASCII letters, digits, `_` and `-`, which `--api NAME=URL` can take";
            self.report(error.at(name.span, "").help(help));
        }
        self.api_names.insert(name.value.clone());
        let keys = self.keys(&entry.value, entry.key.span, &API);
        let (url, url_setting) = match keys.get("url") {
            Some(node) if node.as_map().is_some() => (None, self.url_setting(node)),
            node => (node.and_then(|node| self.base_url(node)), None),
        };
        Some(Api {
            name,
            description: self.optional(&keys, "description", Self::prose),
            url,
            url_setting,
            auth: self.one_or_more(keys.get("auth"), Self::credential),
            headers: (self.optional(&keys, "headers", Self::api_headers)).unwrap_or_default(),
            timeout: self.optional(&keys, "timeout", Self::timeout),
            retries: self.optional(&keys, "retries", |reader, node| {
                reader.count_within(node, 0..=MOST_RETRIES)
            }),
            reply_bytes: self.optional(&keys, "replyBytes", |reader, node| {
                reader.count_within(node, 1..=u32::MAX.into())
            }),
            roots: self.one_or_more(keys.get("roots"), |reader, node| {
                Some(reader.text(node)?.value)
            }),
        })
    }

    fn base_url(&mut self, node: &Node) -> Option<Spanned<String>> {
        let url = self.http_url(node)?;
        if url.contains('?') {
            let help = "put a query under a request's `fixed`, or a key under `auth`";
            let error = Code::BadValue.error("an API's `url` cannot have a query");
            return self.fail(error.at(node.span, "").help(help));
        }
        Some(url)
    }

    pub(super) fn http_url(&mut self, node: &Node) -> Option<Spanned<String>> {
        let url = self.text(node)?;
        let after_scheme = url.split_once("://").map_or("", |(_, rest)| rest);
        let authority = after_scheme.split('/').next().unwrap_or_default();
        if let Some((user, _)) = authority.rsplit_once('@') {
            let help = "write `auth: {basic: {user: NAME, password: {env: API_PASSWORD}}}`";
            return self.typed_secret(self.sources.narrow(node.span, user), help);
        }
        let is_valid = fluent_uri::Uri::parse(url.as_str()).is_ok_and(|uri| {
            matches!(uri.scheme().as_str(), "http" | "https")
                && uri.authority().is_some_and(|one| !one.host().is_empty())
                && !uri.has_fragment()
        });
        let help = match url.contains(['{', '$']) {
            true => {
                "write it out, or as `{config: NAME}`; `--api URL` replaces it when the server starts"
            }
            false => "write one such as `https://api.example.com/v1`",
        };
        (is_valid.then_some(url)).or_else(|| self.bad_value(node, "an HTTP URL", help))
    }

    fn api_headers(&mut self, node: &Node) -> Option<Vec<(Name, Setting)>> {
        let entries = self.entries(node, "values")?;
        let header = |entry: &Entry| {
            let name = name_of(entry);
            self.found.extend(misnamed(Location::Header, &name));
            if entry.value.as_map().is_none() {
                self.fixed_text(entry, Location::Header)?;
            }
            Some((name, self.setting(&entry.value)?))
        };
        Some(entries.iter().filter_map(header).collect())
    }

    /// The name of an entry of `apis`.
    pub(super) fn api_name(&mut self, node: &Node) -> Option<Name> {
        let name = self.text(node)?;
        if !self.api_names.contains(name.as_str()) && !self.incomplete {
            let error = Code::UnknownApi.error(format!("there is no API named `{name}`"));
            let names = self.api_names.iter().filter(|_| self.can_search_names());
            let error = (error.at(name.span, "")).suggest(&name, names.map(String::as_str));
            return self.fail(error);
        }
        Some(name)
    }

    /// Reports that `key` needs an API, if the design has none.
    pub(super) fn needs_api(&mut self, keys: &Keys, key: &str) {
        if let Some(span) = keys.span_of(key)
            && self.api_names.is_empty()
            && !self.incomplete
        {
            let error = Code::UnknownApi.error(format!("`{key}` needs an entry of `apis`"));
            let help = "add\napis:\n  main:\n    url: https://api.example.com";
            self.report(error.at(span, "").help(help));
        }
    }

    pub(super) fn replies(&mut self, keys: &Keys) -> Option<Replies> {
        if !keys.has("status") {
            self.misplaced(keys, "api", "beside a `status`");
            self.misplaced(keys, "operations", "beside a `status`");
            return None;
        }
        self.needs_api(keys, "status");
        for key in ["status", "operations"] {
            if let Some(node) = keys.get(key)
                && node.as_list().is_some_and(<[Node]>::is_empty)
            {
                let error = Code::BadValue.error(format!("`{key}` is empty"));
                self.report(error.at(node.span, "").help("fill it, or remove it"));
            }
        }
        Some(Replies {
            statuses: self.one_or_more(keys.get("status"), |reader, node| {
                let status = reader.count_within(node, 300..=599)?;
                Some(node.span.with(u16::try_from(status).ok()?))
            }),
            api: self.optional(keys, "api", Self::api_name),
            operations: self.one_or_more(keys.get("operations"), Self::text),
        })
    }
}
