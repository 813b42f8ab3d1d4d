//! A server's APIs: as its catalog describes them, as its builder changes them, and ready for use.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use http::{HeaderMap, Method};

use super::credentials::{Credentials, GivenHeader, Hook, STAND_IN};
use super::description::{ApiServer, Description, Expected, Route, Setting, StatusError};
use super::exchange::Upstream;
use super::{bridge, configured};
use crate::base::{Error, OperationKind, ServerError};
use crate::http_client::{HttpClient, SystemRoots, url};
use crate::server::{Builder, Context, Handler, Operation, Options, Registry, Setup, damaged};
use crate::value::Node;

const TIMEOUT: Duration = Duration::from_secs(30);
const RETRIES: u32 = 2;
const REPLY_BYTES: usize = 16 << 20;
const RESULT_BYTES: usize = 100_000;

#[derive(Default)]
pub(crate) struct Apis {
    description: Description,
    /// Each with the name of its API, which a flag may leave out if there is only one.
    changes: Vec<(Option<String>, Change)>,
    /// The server only prints its catalog or is a mock, so it needs no URL and no secret.
    pub(crate) is_unused: bool,
    ready: HashMap<String, Upstream>,
}

enum Change {
    Url(String),
    Header(GivenHeader),
    Hook(Hook),
}

impl Apis {
    /// From the key `apis` of a catalog.
    pub(crate) fn read(apis: &Node<'_>) -> Result<Self, ServerError> {
        let description = serde_json::from_str::<Option<_>>(&apis.to_json())
            .map_err(|error| damaged(format_args!("has `apis` that cannot be read: {error}")))?;
        Ok(Self {
            description: description.unwrap_or_default(),
            ..Self::default()
        })
    }

    /// The method that sends an operation's request.
    pub(crate) fn bind(
        &mut self,
        kind: OperationKind,
        operation: &mut Operation,
    ) -> Result<Handler, ServerError> {
        let Description {
            servers,
            tools,
            resources,
            ..
        } = &mut self.description;
        let routes = match kind {
            OperationKind::Tool => tools,
            _ => resources,
        };
        let name = operation.name();
        let route = (routes.remove(name)).filter(|it| servers.contains_key(&it.api));
        let found = route.and_then(|route| Some((route.method.parse::<Method>().ok()?, route)));
        let (method, route) = (found.filter(|(_, route)| route.path.starts_with('/')))
            .ok_or_else(|| damaged(format_args!("has no valid request for {name:?}")))?;
        operation.is_untyped = route.reply == Expected::Auto;
        if let (Expected::Json, Some(output)) = (route.reply, &mut operation.output) {
            output.trust_method();
        }
        operation.route = format!("{method} {}", route.path);
        operation.usual_result_bytes = Some(RESULT_BYTES);
        Ok(bridge::handler(route, method, upstream))
    }

    /// For a server whose `request` operations have been given mocks. It needs no URL and no secret.
    pub(crate) fn mock(&mut self, registry: &mut Registry) {
        self.is_unused = true;
        let guard = |route: Option<Route>, handler: &mut Handler| {
            if let Some((method, route)) = route.and_then(|it| Some((it.method.parse().ok()?, it)))
            {
                *handler = bridge::mocked(route, method, handler.clone());
            }
        };
        for (name, tool) in registry.tools.get_mut() {
            if let Some(tool) = Arc::get_mut(tool) {
                guard(self.description.tools.remove(name), &mut tool.handler);
            }
        }
        for (name, resource) in &mut registry.resources {
            guard(
                self.description.resources.remove(name),
                &mut resource.handler,
            );
        }
    }

    pub(crate) fn plug_into(self, mut builder: Builder) -> Builder {
        builder.settings.change_options(|apis| *apis = self);
        builder
    }

    fn check_name(&self, name: Option<&str>) -> Result<(), ServerError> {
        let names: Vec<_> = self.description.servers.keys().map(|it| &**it).collect();
        let fault = match (name, &names[..]) {
            (None, [_]) => return Ok(()),
            (Some(name), _) if names.contains(&name) => return Ok(()),
            (_, []) => "this server's design has no `apis`".to_owned(),
            (Some(name), _) => format!("there is no API {name:?}, only: {}", names.join(", ")),
            (None, [first, ..]) => format!(
                "--api and --api-header must begin with an API's name, as in {first}=…, since there are several: {}",
                names.join(", ")
            ),
        };
        Err(ServerError::new(fault))
    }
}

impl Options for Apis {
    fn finish(&mut self, setup: &Setup<'_>) -> Result<(), ServerError> {
        (self.changes.iter()).try_for_each(|(name, _)| self.check_name(name.as_deref()))?;
        let mocked: Vec<_> = (self.changes.iter())
            .filter(|(_, change)| matches!(change, Change::Header(it) if it.name == STAND_IN))
            .map(|(api, _)| api.clone())
            .collect();
        let servers = self.description.servers.iter();
        for (name, server) in servers.filter(|_| !self.is_unused) {
            let is_own = |api: &Option<String>| api.as_ref().is_none_or(|api| api == name);
            // A scenario that mocks one API must not reach another by mistake.
            if !mocked.is_empty() && !mocked.iter().any(is_own) {
                continue;
            }
            let changes = self.changes.extract_if(.., |change| is_own(&change.0));
            let errors = self.description.errors.iter().filter(|it| is_own(&it.api));
            let upstream = configured::server(server, setup.config)
                .and_then(|server| {
                    connect(&server, changes.map(|it| it.1), errors.cloned().collect())
                })
                .map_err(|reason| {
                    ServerError::new(format!("cannot use the API {name:?}: {reason}"))
                })?;
            self.ready.insert(name.clone(), upstream);
        }
        Ok(())
    }
}

fn connect(
    server: &ApiServer,
    changes: impl Iterator<Item = Change>,
    errors: Vec<StatusError>,
) -> Result<Upstream, String> {
    let mut base = match &server.url {
        Some(Setting::Text(url)) => Ok(url.clone()),
        Some(Setting::Unset { unset }) => Err(unset.as_str()),
        _ => Err("it has no URL; give one with --api"),
    };
    let (mut headers, mut hook) = (Vec::new(), None);
    for change in changes {
        match change {
            Change::Url(url) => base = Ok(url),
            Change::Header(header) => headers.push(header),
            Change::Hook(new) => hook = Some(new),
        }
    }
    let base = base?;
    let url = url::of_server(&base).map_err(|reason| format!("its URL {reason}"))?;
    if base.contains(['?', '#']) {
        return Err("its URL must have no query and no fragment".to_owned());
    }
    let credentials = Credentials::new(server, &url, &headers, hook)?;
    let roots = server.roots.iter().map(|path| {
        std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
    });
    let roots = roots.collect::<Result<Vec<_>, _>>()?;
    let system = match url::is_https(&url) || credentials.uses_https {
        false => SystemRoots::Unused,
        true if roots.is_empty() => SystemRoots::Required,
        true => SystemRoots::Optional,
    };
    Ok(Upstream {
        base: base.trim_end_matches('/').to_owned(),
        host: (url::origin(&url).strip_prefix("http://")).and_then(|host| host.parse().ok()),
        client: HttpClient::new(system, &roots)?,
        credentials,
        errors,
        timeout: server.timeout_ms.map_or(TIMEOUT, Duration::from_millis),
        retries: server.retries.unwrap_or(RETRIES),
        reply_bytes: server.reply_bytes.unwrap_or(REPLY_BYTES),
    })
}

pub(super) fn upstream<'c>(context: &'c Context, name: &str) -> Result<&'c Upstream, Error> {
    let apis = context.server().settings().options::<Apis>();
    let upstream = apis.and_then(|apis| apis.ready.get(name));
    upstream.ok_or_else(|| match apis {
        Some(apis) if !apis.is_unused && apis.description.servers.contains_key(name) => {
            format!("the scenario does not mock the API {name:?}; add it to its `apis`").into()
        }
        _ => format!("the design has no API {name:?}").into(),
    })
}

impl Builder {
    /// Replaces the whole `url` of one of the design's `apis`, its base path included.
    pub fn api_url(self, api: impl Into<String>, url: impl Into<String>) -> Self {
        self.change_api(Some(api.into()), Change::Url(url.into()))
    }

    /// Sends a header with every request to an API. It counts as that API's credentials, so the
    /// server starts even if the secrets of the design's `auth` are not set.
    pub fn api_header(
        self,
        api: impl Into<String>,
        name: impl Into<String>,
        value: impl Into<String>,
    ) -> Self {
        let header = GivenHeader {
            name: name.into(),
            value: value.into(),
            has_variables: false,
        };
        self.change_api(Some(api.into()), Change::Header(header))
    }

    /// Gives the headers that authenticate each request to an API, in place of the design's `auth`.
    /// It must not itself send a request to that API.
    ///
    /// ```
    /// use mcp_gen_runtime::http::HeaderMap;
    /// use mcp_gen_runtime::{Builder, Error};
    /// # async fn key_of(user: &str) -> std::io::Result<Option<String>> { Ok(None) }
    ///
    /// fn with_each_users_key(server: Builder) -> Builder {
    ///     server.api_credentials("shop", |ctx| async move {
    ///         let key = key_of(ctx.caller().subject().unwrap_or("owner")).await?;
    ///         let key = key.ok_or_else(|| Error::failed("Connect your shop account first."))?;
    ///         let mut headers = HeaderMap::new();
    ///         headers.insert("x-api-key", key.parse()?);
    ///         Ok(headers)
    ///     })
    /// }
    /// ```
    pub fn api_credentials<F>(
        self,
        api: impl Into<String>,
        hook: impl Fn(Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<HeaderMap, Error>> + Send + 'static,
    {
        let hook = Box::new(move |context| hook(context).boxed());
        self.change_api(Some(api.into()), Change::Hook(hook))
    }

    /// `--api [NAME=]URL`.
    pub(crate) fn api_flag(self, text: &str) -> Self {
        let (api, url) = split_name(text);
        self.change_api(api, Change::Url(url.to_owned()))
    }

    /// `--api-header '[NAME=]Header: value'`.
    pub(crate) fn api_header_flag(self, text: &str) -> Result<Self, &'static str> {
        let (api, header) = split_name(text);
        let (name, value) = (header.split_once(':')).ok_or("--api-header takes 'Name: value'")?;
        let header = GivenHeader {
            name: name.trim().to_owned(),
            value: value.trim().to_owned(),
            has_variables: true,
        };
        Ok(self.change_api(api, Change::Header(header)))
    }

    pub(crate) fn leave_apis_unused(mut self) -> Self {
        (self.settings).change_options(|apis: &mut Apis| apis.is_unused = true);
        self
    }

    fn change_api(mut self, api: Option<String>, change: Change) -> Self {
        (self.settings).change_options(|apis: &mut Apis| apis.changes.push((api, change)));
        self
    }
}

/// A URL and a header both have a colon ahead of any `=` of their own.
fn split_name(text: &str) -> (Option<String>, &str) {
    match text.split_once('=') {
        Some((name, rest)) if !name.contains(':') && rest.contains(':') => {
            (Some(name.into()), rest)
        }
        _ => (None, text),
    }
}
