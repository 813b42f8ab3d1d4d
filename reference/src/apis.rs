//! Words for requests, and for what a server needs in order to send them.

use mcp_gen_dsl::model::{Credential, Name, Request, Secret, Setting};

use crate::markdown::code;
use crate::shape::link;

pub(crate) fn route(request: &Request) -> String {
    let route = code(&format!("{} {}", request.method, request.path));
    format!("{route} of {}", link("api", &request.api))
}

pub(crate) fn credentials(alternatives: &[Credential]) -> Option<String> {
    let each: Vec<_> = alternatives.iter().map(credential).collect();
    (!each.is_empty()).then(|| each.join("; or else "))
}

fn credential(given: &Credential) -> String {
    match given {
        Credential::Bearer(token) => format!("a bearer token from {}", secret(token)),
        Credential::Basic { user, password } => {
            let password = password
                .as_ref()
                .map(|one| format!(" with a password from {}", secret(one)));
            format!("the user {}{}", setting(user), password.unwrap_or_default())
        }
        Credential::ApiKey { name, value, .. } => format!("{} from {}", code(name), secret(value)),
        Credential::ClientCredentials(client) | Credential::TokenExchange(client) => {
            let (id, source) = (setting(&client.client_id), secret(&client.client_secret));
            format!("an OAuth token for the client {id}, with a secret from {source}")
        }
        Credential::All(each) => Vec::from_iter(each.iter().map(credential)).join(" and "),
        Credential::Hook => "what the program gives".to_owned(),
        Credential::None => "none".to_owned(),
    }
}

pub(crate) fn header((name, value): &(Name, Setting)) -> String {
    format!("{} {}", code(&format!("{name}:")), setting(value))
}

fn setting(setting: &Setting) -> String {
    match setting {
        Setting::Text(text) => code(text),
        Setting::Secret(source) => format!("from {}", secret(source)),
    }
}

fn secret(secret: &Secret) -> String {
    match secret {
        Secret::Env(name) => code(&format!("${name}")),
        Secret::File(path) => format!("the file {}", code(path)),
        Secret::Config(name) => format!("the setting {}", link("setting", name)),
    }
}
