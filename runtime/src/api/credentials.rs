//! Reads an API's secrets at the start, and gives each request its credentials.

use std::borrow::Cow;
use std::{env, fs, io};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures_util::future::BoxFuture;
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, HeaderValue, Uri};

use super::description::{ApiServer, Credential, OAuthClient, Place, Setting};
use super::secrets::Secrets;
use super::styles::{Pair, encode};
use super::token::TokenSource;
use crate::base::Error;
use crate::http_client::{HttpClient, url};
use crate::server::Context;

/// The scenario runner gives this header when it stands in for the API.
pub(super) const STAND_IN: &str = "Mcp-Gen-Stand-In";

/// A header's value or a user name of this length is taken for a key.
const KEY_LENGTH: usize = 16;

pub(super) type Hook =
    Box<dyn Fn(Context) -> BoxFuture<'static, Result<HeaderMap, Error>> + Send + Sync>;

/// What a request carries beside its arguments.
#[derive(Clone, Default)]
pub(super) struct Grant {
    pub(super) headers: HeaderMap,
    pub(super) query: Vec<Pair>,
    pub(super) cookies: Vec<Pair>,
    pub(super) secrets: Secrets,
}

/// A header from `--api-header` or the builder.
pub(super) struct GivenHeader {
    pub(super) name: String,
    pub(super) value: String,
    /// Whether `${NAME}` in it comes from the environment.
    pub(super) has_variables: bool,
}

#[derive(Default)]
pub(super) struct Credentials {
    fixed: Grant,
    tokens: Option<TokenSource>,
    hook: Option<Hook>,
    /// Whether a token endpoint needs TLS.
    pub(super) uses_https: bool,
}

/// Why a credential cannot be used.
enum Lack {
    /// The next of a list may be.
    Unset(String),
    Faulty(String),
}

impl Lack {
    fn reason(self) -> String {
        let (Self::Unset(reason) | Self::Faulty(reason)) = self;
        reason
    }
}

impl Credentials {
    /// No error shows a secret.
    pub(super) fn new(
        server: &ApiServer,
        base: &Uri,
        given: &[GivenHeader],
        hook: Option<Hook>,
    ) -> Result<Self, String> {
        let mut credentials = match hook {
            Some(_) => Self::default(),
            None => Self::first_set(&server.auth, base, !given.is_empty())?,
        };
        credentials.hook = hook;
        let is_given = |name: &str| given.iter().any(|it| it.name.eq_ignore_ascii_case(name));
        let grant = &mut credentials.fixed;
        for (name, setting) in server.headers.iter().filter(|(name, _)| !is_given(name)) {
            let value = match read(setting) {
                Err(Lack::Unset(_)) if is_given(STAND_IN) => continue,
                Err(_) if matches!(setting, Setting::Unset { .. }) => continue,
                value => value.map_err(Lack::reason)?,
            };
            if !matches!(setting, Setting::Text(_)) {
                grant.add_secret_header(&value);
            }
            grant.set_header(name, &value).map_err(Lack::reason)?;
        }
        for header in given {
            let value = match header.has_variables {
                true => expand(&header.value, &mut grant.secrets).map_err(Lack::reason)?,
                false => header.value.clone(),
            };
            if looks_secret(&header.name, &value) {
                grant.add_secret_header(&value);
            }
            (grant.set_header(&header.name, &value)).map_err(Lack::reason)?;
        }
        if is_given(AUTHORIZATION.as_str()) || is_given(STAND_IN) {
            credentials.tokens = None;
        }
        Ok(credentials)
    }

    pub(super) async fn grant(
        &self,
        client: &HttpClient,
        context: &Context,
    ) -> Result<Cow<'_, Grant>, Error> {
        let mut grant = Cow::Borrowed(&self.fixed);
        if let Some(tokens) = &self.tokens {
            let grant = grant.to_mut();
            let token = tokens.token(client, context, &mut grant.secrets).await?;
            let set = grant.set_header(AUTHORIZATION.as_str(), &format!("Bearer {token}"));
            set.map_err(Lack::reason)?;
        }
        if let Some(hook) = &self.hook {
            let (grant, mut headers) = (grant.to_mut(), hook(context.clone()).await?);
            for (name, value) in &mut headers {
                let text = String::from_utf8_lossy(value.as_bytes());
                if value.is_sensitive() || looks_secret(name.as_str(), &text) {
                    grant.add_secret_header(&text);
                }
                value.set_sensitive(true);
            }
            grant.headers.extend(headers);
        }
        Ok(grant)
    }

    /// After a 401. Tells whether the next request will have another token.
    pub(super) async fn renew(&self, context: &Context, refused: &Grant) -> bool {
        let (Some(tokens), Some(sent)) = (&self.tokens, refused.headers.get(AUTHORIZATION)) else {
            return false;
        };
        tokens.forget(context, sent).await;
        true
    }

    fn first_set(choices: &[Credential], base: &Uri, is_optional: bool) -> Result<Self, String> {
        let mut unset = Vec::new();
        for choice in choices {
            let mut credentials = Self::default();
            match credentials.add(choice, base) {
                Ok(()) => return Ok(credentials),
                Err(Lack::Unset(reason)) => unset.push(reason),
                Err(Lack::Faulty(reason)) => return Err(reason),
            }
        }
        match is_optional || unset.is_empty() {
            true => Ok(Self::default()),
            false => Err(format!("it has no credentials: {}", unset.join(", and "))),
        }
    }

    fn add(&mut self, credential: &Credential, base: &Uri) -> Result<(), Lack> {
        let grant = &mut self.fixed;
        match credential {
            Credential::Bearer(token) => {
                let token = grant.read_secret(token)?;
                grant.set_header(AUTHORIZATION.as_str(), &format!("Bearer {token}"))
            }
            Credential::Basic { user, password } => {
                let name = read(user)?;
                let password = password.as_ref().map(|it| grant.read_secret(it));
                let password = password.transpose()?.unwrap_or_default();
                // Many APIs take their key as the user name.
                let is_key = password.len() < 2 || name.len() >= KEY_LENGTH && !name.contains('@');
                if is_key && !matches!(user, Setting::Text(_)) {
                    grant.secrets.add(&name);
                }
                let encoded = BASE64_STANDARD.encode(format!("{name}:{password}"));
                grant.secrets.add(&encoded);
                grant.set_header(AUTHORIZATION.as_str(), &format!("Basic {encoded}"))
            }
            Credential::ApiKey {
                place,
                name,
                value,
                prefix,
            } => {
                let value = format!("{prefix}{}", grant.read_secret(value)?);
                match place {
                    Place::Query => grant.query.push((encode(name), encode(&value))),
                    // A server gave it out, and expects the same bytes back.
                    Place::Cookie if value.contains(|c: char| c == ';' || c.is_control()) => {
                        return Err(Lack::Faulty(format!(
                            "the cookie {name} cannot hold its secret"
                        )));
                    }
                    Place::Cookie => grant.cookies.push((name.clone(), value)),
                    _ => grant.set_header(name, &value)?,
                }
                Ok(())
            }
            Credential::ClientCredentials(client) => self.add_tokens(client, base, false),
            Credential::TokenExchange(client) => self.add_tokens(client, base, true),
            Credential::All(all) => all.iter().try_for_each(|one| self.add(one, base)),
            Credential::Hook => Err(Lack::Unset(
                "the program does not call `Builder::api_credentials`".to_owned(),
            )),
            Credential::None => Ok(()),
        }
    }

    fn add_tokens(&mut self, client: &OAuthClient, base: &Uri, exchange: bool) -> Result<(), Lack> {
        let login = [read(&client.client_id)?, read(&client.client_secret)?];
        let url = match client.token_url.starts_with('/') {
            true => url::origin(base) + &client.token_url,
            false => client.token_url.clone(),
        };
        let url = url::of_server(&url).map_err(|it| Lack::Faulty(format!("its token URL {it}")))?;
        self.uses_https = url::is_https(&url);
        let secrets = &mut self.fixed.secrets;
        self.tokens = Some(TokenSource::new(client, url, login, exchange, secrets));
        Ok(())
    }
}

impl Grant {
    fn read_secret(&mut self, setting: &Setting) -> Result<String, Lack> {
        read(setting).inspect(|secret| self.secrets.add(secret))
    }

    /// An API may repeat a token without its scheme, one cookie alone, or a password decoded.
    fn add_secret_header(&mut self, value: &str) {
        let token = value.split_once(' ').map_or(value, |it| it.1.trim());
        let login = BASE64_STANDARD.decode(token).ok();
        let login = login.and_then(|bytes| String::from_utf8(bytes).ok());
        let password = login
            .as_deref()
            .and_then(|login| match login.split_once(':')? {
                (key, "") | (_, key) => Some(key),
            });
        let cookies = (value.split([';', ',']).filter_map(|it| it.split_once('=')))
            .map(|(_, value)| value.trim_matches([' ', '"']));
        let whole = if token.len() < 4 { value } else { token };
        for secret in [whole].into_iter().chain(password).chain(cookies) {
            self.secrets.add(secret);
        }
    }

    fn set_header(&mut self, name: &str, value: &str) -> Result<(), Lack> {
        // What stands in the name's place may be a secret that was typed there by mistake.
        let name = HeaderName::try_from(name)
            .map_err(|_| Lack::Faulty("one of its headers has a name that is not valid".into()))?;
        let mut value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| {
            Lack::Faulty(format!(
                "the value of its header {name} has a line break or a control character"
            ))
        })?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(())
    }
}

/// A tenant's name or a version is no secret, and taking it out would spoil every result.
fn looks_secret(name: &str, value: &str) -> bool {
    const SECRET: [&str; 9] = [
        "auth",
        "cookie",
        "credential",
        "key",
        "pass",
        "secret",
        "session",
        "sign",
        "token",
    ];
    const PLAIN: [&str; 4] = ["accept", "content-type", "user-agent", "version"];
    let name = name.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has(&SECRET) || value.len() >= KEY_LENGTH && !has(&PLAIN)
}

/// An empty secret counts as unset: that is what one looks like in a script.
fn read(setting: &Setting) -> Result<String, Lack> {
    let (text, source) = match setting {
        Setting::Text(text) => return Ok(text.clone()),
        Setting::Secret { secret } => (secret.clone(), "its setting".to_owned()),
        Setting::Unset { unset } => return Err(Lack::Unset(unset.clone())),
        Setting::Variable { env: name } => {
            let source = format!("the environment variable {name}");
            match env::var(name) {
                Ok(text) => (text, source),
                Err(env::VarError::NotPresent) => {
                    return Err(Lack::Unset(format!("{source} is not set")));
                }
                Err(_) => return Err(Lack::Faulty(format!("{source} is not UTF-8"))),
            }
        }
        Setting::File { file } => {
            let source = format!("the file {}", file.display());
            match fs::read_to_string(file) {
                Ok(text) => (text, source),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    return Err(Lack::Unset(format!("{source} does not exist")));
                }
                Err(error) => return Err(Lack::Faulty(format!("cannot read {source}: {error}"))),
            }
        }
    };
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Err(Lack::Unset(format!("{source} is empty"))),
        text if text.contains(['\r', '\n']) => {
            Err(Lack::Faulty(format!("{source} has several lines")))
        }
        text => Ok(text.to_owned()),
    }
}

/// Fills in each `${NAME}`, whose value is a secret.
fn expand(mut text: &str, secrets: &mut Secrets) -> Result<String, Lack> {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        let value = read(&Setting::Variable { env: name.into() })?;
        secrets.add(&value);
        expanded.extend([before, &value]);
        text = after;
    }
    Ok(expanded + text)
}
