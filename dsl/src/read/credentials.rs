//! `auth`, and secrets, which a design may only point to.

use super::Reader;
use super::config::Use;
use super::keys::{API_KEY, BASIC, CREDENTIAL, Keys, OAUTH_CLIENT, Place, SECRET};
use super::requests::misnamed;
use crate::diagnostic::Code;
use crate::model::{Credential, Location, OAuthClient, Secret, Setting, Span};
use crate::suggest::one_of;
use crate::yaml::{Entry, Node};

const FROM_ENV: &str = "{env: API_TOKEN}";

impl Reader<'_> {
    pub(super) fn credential(&mut self, node: &Node) -> Option<Credential> {
        match node.text() {
            Some("none") => return Some(Credential::None),
            Some("hook") => return Some(Credential::Hook),
            Some(text) => {
                let help = "write `{bearer: {env: API_TOKEN}}` or another kind, `hook` or `none`";
                if !node.is_null() && !CREDENTIAL.takes(text) {
                    return self.typed_secret(node.span, help);
                }
                self.wrong_shape(node, "a map", Some(help.to_owned()));
                return None;
            }
            None => {}
        }
        let keys = self.secret_keys(node, &CREDENTIAL);
        let kind = self.kind_of(&keys, node, &CREDENTIAL)?;
        let node = keys.get(kind)?;
        Some(match kind {
            "bearer" => Credential::Bearer(self.secret(node)?),
            "basic" => self.basic(node)?,
            "apiKey" => self.api_key(node)?,
            "clientCredentials" => Credential::ClientCredentials(self.oauth_client(node)?),
            "tokenExchange" => Credential::TokenExchange(self.oauth_client(node)?),
            _ => Credential::All(self.list(Some(node), Self::credential)),
        })
    }

    /// What stands under a wrong key here, or in place of the map, may well be a secret.
    fn secret_keys(&mut self, node: &Node, place: &Place) -> Keys {
        let entries = node.as_map().unwrap_or_default().iter();
        let unknown = entries.filter(|entry| !place.takes(entry.name()));
        for value in unknown.map(|entry| &entry.value).chain([node]) {
            if value.text().is_some() {
                self.sources.conceal(value.span);
            }
        }
        self.keys(node, node.span, place)
    }

    /// The one key that the map has.
    fn kind_of(&mut self, keys: &Keys, node: &Node, place: &Place) -> Option<&'static str> {
        let kinds: Vec<_> = place.keys().collect();
        if node.as_map().is_some_and(<[Entry]>::is_empty) {
            self.missing(keys, &one_of(&kinds), "add one of them");
        }
        self.only_one(keys, &kinds)
    }

    fn basic(&mut self, node: &Node) -> Option<Credential> {
        let keys = self.secret_keys(node, &BASIC);
        let password = self.optional(&keys, "password", Self::secret);
        let user = self.required(&keys, ("user", "NAME"), Self::setting)?;
        Some(Credential::Basic { user, password })
    }

    fn api_key(&mut self, node: &Node) -> Option<Credential> {
        let locations = [Location::Header, Location::Query, Location::Cookie];
        let locations = locations.map(|location| (location.as_str(), location));
        let keys = self.secret_keys(node, &API_KEY);
        let location = self.optional(&keys, "in", |reader, node| reader.choice(node, &locations));
        let location = location.unwrap_or(Location::Header);
        let prefix = self.optional(&keys, "prefix", Self::line);
        let value = self.required(&keys, ("value", FROM_ENV), Self::secret);
        let name = self.required(&keys, ("name", "X-Api-Key"), Self::text)?;
        self.found.extend(misnamed(location, &name));
        Some(Credential::ApiKey {
            location,
            name: name.value,
            value: value?,
            prefix,
        })
    }

    fn oauth_client(&mut self, node: &Node) -> Option<OAuthClient> {
        let keys = self.secret_keys(node, &OAUTH_CLIENT);
        let example = ("tokenUrl", "https://id.example.com/token");
        let token_url = self.required(&keys, example, |reader, node| match node.text() {
            Some(path) if path.starts_with('/') && fluent_uri::UriRef::parse(path).is_ok() => {
                reader.text(node)
            }
            _ => reader.http_url(node),
        });
        let client_id = self.required(&keys, ("clientId", "NAME"), Self::setting);
        let client_secret = self.required(&keys, ("clientSecret", FROM_ENV), Self::secret);
        let scopes = self.scopes(&keys).into_iter().map(|scope| scope.value);
        Some(OAuthClient {
            scopes: scopes.collect(),
            audience: self.optional(&keys, "audience", Self::line),
            resource: self.optional(&keys, "resource", Self::line),
            client_auth: self.optional(&keys, "clientAuth", |reader, node| {
                reader.choice(node, &[("basic", "basic"), ("body", "body")])
            }),
            token_url: token_url?.value,
            client_id: client_id?,
            client_secret: client_secret?,
        })
    }

    pub(super) fn setting(&mut self, node: &Node) -> Option<Setting> {
        if node.as_map().is_some() || node.text().and_then(variable_in).is_some() {
            return self.source(node, Use::Text).map(Setting::Secret);
        }
        self.line(node).map(Setting::Text)
    }

    fn secret(&mut self, node: &Node) -> Option<Secret> {
        self.source(node, Use::Secret)
    }

    fn source(&mut self, node: &Node, purpose: Use) -> Option<Secret> {
        if let Some(text) = node.text().filter(|_| !node.is_null()) {
            let Some(name) = variable_in(text) else {
                let help = format!("write `{FROM_ENV}` or `{{file: /run/secrets/token}}`");
                return self.typed_secret(node.span, &help);
            };
            self.wrong_shape(node, "a map", Some(format!("write `{{env: {name}}}`")));
            return None;
        }
        let keys = self.secret_keys(node, &SECRET);
        if node.is_null() {
            self.missing(&keys, "`env` or `file`", &format!("write `{FROM_ENV}`"));
        }
        let kind = self.kind_of(&keys, node, &SECRET)?;
        let node = keys.get(kind)?;
        if kind == "config" {
            return self.use_setting(node, purpose).map(Secret::Config);
        }
        let name = self.line(node)?;
        match variable_in(&name) {
            _ if kind == "file" => Some(Secret::File(name)),
            _ if is_variable_name(&name) => Some(Secret::Env(name)),
            Some(bare) => self.bad_value(node, "a variable's name", &format!("write `{bare}`")),
            None => self.typed_secret(node.span, "`env` takes a name, such as `API_TOKEN`"),
        }
    }

    /// Refuses a value that is sent as it is written, if its name says that it is a secret.
    pub(super) fn fixed_text(&mut self, entry: &Entry, location: Location) -> Option<()> {
        const ENDINGS: [&str; 8] = [
            "authorization",
            "apikey",
            "apitoken",
            "accesstoken",
            "authtoken",
            "privatetoken",
            "secret",
            "password",
        ];
        let name = entry.name().replace(['_', '-'], "").to_ascii_lowercase();
        let value = &entry.value;
        let is_text = !value.is_null() && value.as_bool().is_none();
        let is_written = (value.text()).is_some_and(|text| variable_in(text).is_none());
        if !is_text || !is_written || !ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            return Some(());
        }
        let help = match location {
            Location::Path | Location::Body => {
                "take it as a field with `sensitive: true`".to_owned()
            }
            _ => format!(
                "write `auth: {{apiKey: {{in: {}, name: {}, value: {FROM_ENV}}}}}` on the API",
                location.as_str(),
                entry.name()
            ),
        };
        self.typed_secret(value.span, &help)
    }

    /// Messages end up in logs, so the secret is blanked out of every line that they quote.
    pub(super) fn typed_secret<T>(&mut self, span: Span, help: &str) -> Option<T> {
        self.sources.conceal(span);
        let error = Code::SecretInDesign.error("a design cannot hold a secret");
        self.fail(
            (error.at(span, "hidden in this message").help(help))
                .note("designs are committed, and compiled into servers; replace one that was"),
        )
    }
}

/// The name in a shell's `$NAME` or `${NAME}`.
fn variable_in(text: &str) -> Option<&str> {
    let name = text.strip_prefix('$')?;
    let braced = || name.strip_prefix('{')?.strip_suffix('}');
    Some(braced().unwrap_or(name)).filter(|name| is_variable_name(name))
}

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
