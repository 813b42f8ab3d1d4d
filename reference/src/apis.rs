//! Words for requests, and for what a server needs in order to send them.

use mcp_gen_dsl::model::{Credential, JobSource, Name, Poll, Request, Secret, Setting};

use crate::markdown::code;
use crate::shape::link;

pub(crate) fn route(request: &Request) -> String {
    let route = code(&format!("{} {}", request.method, request.path));
    format!("{route} of {}", link("api", &request.api))
}

/// How a request waits for the job that it starts.
pub(crate) fn job(request: &Request) -> Option<String> {
    let poll: &Poll = request.poll.as_deref()?;
    let path = poll.route.as_ref().and_then(|route| route.path.as_deref());
    let polled = match (path, &poll.source) {
        (None, Some(JobSource::Header(name))) => format!("the URL in {}", code(name)),
        (None, Some(JobSource::Pointer(pointer))) => format!("the URL at {}", code(pointer)),
        (path, _) => code(&format!("GET {}", path.unwrap_or_default())),
    };
    let ends = Vec::from_iter(poll.done.iter().chain(&poll.failed).map(|one| code(one)));
    let until = match &poll.status {
        Some(status) => format!("until {} is {}", code(status), ends.join(" or ")),
        None => "for as long as it answers 202".to_owned(),
    };
    let stopped = (poll.cancel.as_ref()).map_or("", |_| "; a cancelled call stops it");
    Some(format!("polls {polled} {until}{stopped}"))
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
