//! `config`, and the places in `apis` that name one of its settings.

use std::collections::HashMap;

use heck::ToSnakeCase;

use super::Reader;
use super::keys::{FROM_CONFIG, Keys};
use crate::diagnostic::Code;
use crate::graph::reach;
use crate::model::{Config, ConfigEntry, Field, Json, Kind, Model, Presence, Span, Struct, Type};
use crate::yaml::Node;

/// The flags and variables of every server, and of `mcp-gen serve`. A later one does not join them, since
/// a design that has taken its name must still generate; the setting then wins.
const RESERVED: &str = "\
    --allow-host --allow-origin --allow-unauthenticated --allow-uri --api --api-header --catalog --concurrency \
    --deny-uri --discovery --fetch-refs --header --help --http --idle-timeout --log-format --log-payloads --method \
    --metrics --metrics-address --mock --oauth-audience --oauth-issuer --oauth-jwks-url --oauth-resource \
    --oauth-scopes --operation --outputs --path --pin --rate-limit --read-only --ref-root --result-bytes --schemas \
    --state --tag --tags --task-limit --task-takeover --timeout --tls-cert --tls-key --tools --version --watch \
    --write-timeout \
    MCP_REDIS_URL MCP_SIGNING_KEY MCP_TOKEN RUST_LOG";

/// What a setting stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Url,
    Text,
    Secret,
}

impl Reader<'_> {
    /// `model` has all but its `config`.
    pub(super) fn config(&mut self, files: &[&Keys], model: &Model) -> Option<Config> {
        let entries = self.section(files, "config");
        let span = entries.first()?.key.span;
        if let Some(service) = model.services.iter().find(|one| one.ident == "config") {
            let error = Code::ShadowedName
                .error("a design with `config` cannot name a service `config`")
                .at(service.name.span, "every `call` has this name already");
            self.report(error.help("rename the service"));
        }
        let (fields, prefix) = (self.fields_of(&entries), variable_prefix(&model.name));
        let entries = fields.iter();
        let entries: Vec<_> = entries
            .map(|field| self.config_entry(model, &prefix, field))
            .collect();
        let mut taken = HashMap::new();
        for entry in &entries {
            self.claim_names(entry, &mut taken);
        }
        let open = false;
        let ty = Type::new(Kind::Struct(Struct { fields, open }), span);
        Some(Config { ty, entries })
    }

    fn config_entry(&mut self, model: &Model, prefix: &str, field: &Field) -> ConfigEntry {
        let mut is_secret = false;
        reach(model, [&field.ty], |ty| {
            is_secret |= ty.annotations.sensitive
        });
        let default = model.default_of(&field.ty);
        if let Some(default) = default.filter(|_| is_secret) {
            self.typed_secret::<()>(default.span, "remove it; with `?` a setting is optional");
        }
        let words = field.name.to_snake_case();
        let file = if is_secret { "-file" } else { "" };
        let mut layers = model.layers(&field.ty);
        let description = layers.find_map(|layer| layer.annotations.description.as_ref());
        ConfigEntry {
            name: field.name.clone(),
            variable: format!("{prefix}_{}", words.to_uppercase()),
            flag: format!("--{}{file}", words.replace('_', "-")),
            description: description.map(|text| text.trim().to_owned()),
            default: default.map(|default| match &default.value {
                Json::String(text) => text.clone(),
                other => other.to_string(),
            }),
            is_secret,
            is_required: field.presence == Presence::Required && default.is_none(),
        }
    }

    fn claim_names(&mut self, entry: &ConfigEntry, taken: &mut HashMap<String, Span>) {
        let name = &entry.name;
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(is_allowed) {
            let error = Code::BadName.error(format!("a setting cannot be named `{name}`"));
            let help = "use ASCII letters, digits, `_` and `-`, with a letter first, as a flag and a variable can";
            return self.report(error.at(name.span, "").help(help));
        }
        let own = [entry.flag.clone(), entry.variable.clone()];
        for word in own.into_iter().chain(entry.file_variable()) {
            let error = Code::BadName
                .error(format!("the setting `{name}` would take `{word}`"))
                .help(format!("rename it, as in `service_{name}`"));
            if RESERVED.split(' ').any(|reserved| reserved == word) {
                return self.report(error.at(name.span, "mcp-gen's servers have that already"));
            }
            if let Some(first) = taken.insert(word, name.span) {
                return self.report(error.at(name.span, "").at(first, "and so would this one"));
            }
        }
    }

    /// An API's `url: {config: NAME}`.
    pub(super) fn url_setting(&mut self, node: &Node) -> Option<String> {
        let keys = self.keys(node, node.span, &FROM_CONFIG);
        self.required(&keys, ("config", "api_url"), |reader, node| {
            reader.use_setting(node, Use::Url)
        })
    }

    pub(super) fn use_setting(&mut self, node: &Node, purpose: Use) -> Option<String> {
        let name = self.text(node)?;
        self.setting_uses.push((name.clone(), purpose));
        Some(name.value)
    }

    pub(super) fn check_setting_uses(&mut self, model: &Model) {
        let settings = model.settings().iter().zip(model.setting_fields());
        let settings: HashMap<_, _> = settings.map(|one| (one.0.name.as_str(), one)).collect();
        for (name, purpose) in std::mem::take(&mut self.setting_uses) {
            let Some((entry, field)) = settings.get(name.as_str()) else {
                if !self.incomplete {
                    let known = model.settings().iter().filter(|_| self.can_search_names());
                    let error = Code::UnknownSetting
                        .error(format!("`config` has no setting named `{name}`"))
                        .at(name.span, "")
                        .suggest(&name, known.map(|one| one.name.as_str()));
                    self.report(error);
                }
                continue;
            };
            let kind = model.resolve(&field.ty);
            let (fault, help) = match (purpose, entry.is_secret) {
                (Use::Secret, false) => (
                    "is used as a secret",
                    "give it `sensitive: true`, which keeps it off the command line",
                ),
                (Use::Url, true) => (
                    "is sensitive, and URLs are logged",
                    "put the secret under `auth`",
                ),
                _ if holds_several(kind) => ("holds more than one value", "give it `type: string`"),
                _ => continue,
            };
            let error = Code::BadValue.error(format!("the setting `{name}` {fault}"));
            self.report(error.at(name.span, "").at(entry.name.span, "").help(help));
        }
    }
}

fn holds_several(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Array(_) | Kind::Map(_) | Kind::Struct(_) | Kind::Tagged(_)
    )
}

/// The design's name as a shell can spell it.
fn variable_prefix(design: &str) -> String {
    let words = design.split(|c: char| !c.is_ascii_alphanumeric());
    let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    if !(words.first()).is_some_and(|first| first.starts_with(char::is_alphabetic)) {
        words.insert(0, "MCP");
    }
    words.join("_").to_uppercase()
}
