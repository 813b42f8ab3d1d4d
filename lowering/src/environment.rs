//! The environment variables that a design's server reads.

use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::{Credential, Secret, Setting};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    /// Never empty.
    pub description: String,
    pub is_secret: bool,
    /// Whether the server cannot start without it. A credential that has an alternative is not.
    pub is_required: bool,
    pub default: Option<String>,
}

/// Those of `config`, then each `{env: NAME}` of `apis`. No two have the same name.
pub fn variables(design: &Design) -> Vec<Variable> {
    let settings = design.settings().iter().map(|setting| Variable {
        name: setting.variable.clone(),
        description: (setting.description.clone())
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| format!("The setting {}.", setting.name.as_str())),
        is_secret: setting.is_secret,
        is_required: setting.is_required,
        default: setting.default.clone(),
    });
    let mut all: Vec<Variable> = settings.collect();
    for api in &design.apis {
        let mut add = |secret: &Secret, role: &str, is_required: bool| {
            let Secret::Env(name) = secret else { return };
            match all.iter_mut().find(|known| known.name == *name) {
                Some(known) => {
                    known.is_secret = true;
                    known.is_required |= is_required;
                }
                None => all.push(Variable {
                    name: name.clone(),
                    description: format!("The {role} for the API {}.", api.name.as_str()),
                    is_secret: true,
                    is_required,
                    default: None,
                }),
            }
        };
        for (secret, role) in api.auth.iter().flat_map(secrets) {
            add(secret, role, api.auth.len() == 1);
        }
        for (name, value) in &api.headers {
            if let Some(secret) = secret_of(value) {
                add(secret, &format!("header {}", name.as_str()), true);
            }
        }
    }
    all
}

/// Each with what it is.
fn secrets(credential: &Credential) -> Vec<(&Secret, &'static str)> {
    let parts = match credential {
        Credential::Hook | Credential::None => Vec::new(),
        Credential::All(each) => return each.iter().flat_map(secrets).collect(),
        Credential::Bearer(token) => vec![(Some(token), "token")],
        Credential::ApiKey { value, .. } => vec![(Some(value), "key")],
        Credential::Basic { user, password } => vec![
            (secret_of(user), "user name"),
            (password.as_ref(), "password"),
        ],
        Credential::ClientCredentials(client) | Credential::TokenExchange(client) => vec![
            (secret_of(&client.client_id), "OAuth client id"),
            (Some(&client.client_secret), "OAuth client secret"),
        ],
    };
    (parts.into_iter())
        .filter_map(|(secret, role)| secret.map(|secret| (secret, role)))
        .collect()
}

fn secret_of(setting: &Setting) -> Option<&Secret> {
    match setting {
        Setting::Secret(secret) => Some(secret),
        Setting::Text(_) => None,
    }
}
