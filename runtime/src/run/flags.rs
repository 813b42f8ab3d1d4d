//! The command line of a generated server.

use std::ffi::OsString;
use std::sync::atomic::Ordering;
use std::time::Duration;

use lexopt::Arg::{Long, Short};
use lexopt::{Parser, ValueExt};

use super::log;
use crate::server::{Builder, Rate};
use crate::value::duration;

/// The help text of the flags.
pub const OPTIONS: &str = "\
Serves MCP on standard input and output, unless --http is given.

Options:
      --http ADDR              Serve HTTP on ADDR, such as 127.0.0.1:8080; port 0 picks one
      --catalog                Print the tools, resources and prompts as JSON, and exit
      --read-only              Hide every tool that is not marked readOnly
      --tools A,B              Offer only these tools, and those that --tags allows
      --tags X,Y               Offer only tools with these tags, and those that --tools allows
      --discovery list|search  With search, list search_tools and its callers in place of the tools
      --pin A,B                Keep these tools listed beside search_tools
      --schemas SUBSET         Publish input schemas as full, strict (for OpenAI) or gemini
      --allow-uri PATTERN      Offer only resources that match, where * is any text (repeatable)
      --deny-uri PATTERN       Hide resources that match (repeatable)
      --rate-limit N           Let each caller make N calls a minute
      --concurrency N          Run at most N methods at once; with 1, in order
      --timeout TIME           Fail a method that has no timeout of its own after this long, such as 30s
      --result-bytes N         Shorten a tool's result to N bytes; 0 means no limit
      --api [NAME=]URL         Replace the URL of an API that tools call (repeatable)
      --api-header NAME:VALUE  Send this header to the API; ${VAR} is filled in (repeatable)
      --state PATH             Keep tasks in this file, so that they survive a restart
      --task-limit NAME=N      Bound running, stored or bytes; or caller-running and so on (repeatable)
      --task-takeover TIME     Take over the tasks of a replica that is silent this long (10s)
      --idle-timeout TIME      Close an HTTP connection that waits this long for a request (2m)
      --write-timeout TIME     Drop an HTTP client that reads nothing for this long (30s)
      --log-payloads           Log requests and replies, without their sensitive values
      --log-format text|json   With json, each line of the log is a JSON object
      --metrics                Serve Prometheus metrics at /metrics, under the server's authentication
      --metrics-address ADDR   Serve them on ADDR, with no authentication
      --tls-cert FILE          Serve HTTPS and HTTP/2 with this PEM certificate and its chain
      --tls-key FILE           The certificate's private key
      --allow-origin ORIGIN    Let web pages from ORIGIN call the server (repeatable)
      --allow-host HOST        Accept HOST in the Host header (repeatable)
      --allow-unauthenticated  Listen beyond loopback with no authentication
      --oauth-issuer URL       Require access tokens from this authorization server
      --oauth-resource URL     The URL at which clients reach this server; needed with an issuer
      --oauth-audience TEXT    Accept this aud claim in place of that URL (repeatable)
      --oauth-jwks-url URL     Where the issuer's keys are, if its metadata does not say
      --oauth-scopes A,B       Require these scopes of every request
  -h, --help                   Print this help
  -V, --version                Print the version

Environment:
  MCP_TOKEN        The bearer token that HTTP clients must send
  MCP_SIGNING_KEY  The secret that signs cursors and input state; replicas must share it
  MCP_REDIS_URL    The Redis through which replicas share notifications, sessions and tasks
  OTEL_*           Where traces go, such as OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:4318
  RUST_LOG         What to log on standard error, such as debug or mcp_gen_runtime=warn
";

pub(super) enum Action {
    Stdio,
    Http(String),
    Catalog,
    Help,
    Version,
}

/// Applies the flags and the environment to the builder.
pub(super) fn apply(
    mut builder: Builder,
    arguments: &[OsString],
) -> Result<(Builder, Action), lexopt::Error> {
    let mut parser = Parser::from_args(arguments);
    let (mut address, mut prints_catalog) = (None, false);
    #[cfg(feature = "prometheus")]
    let mut serves_metrics = false;
    #[cfg(feature = "tls")]
    let (mut certificate, mut key) = (None, None);
    while let Some(argument) = parser.next()? {
        let settings = builder.settings.config.sources.as_mut();
        if let Long(name) = argument
            && let Some((values, is_switch)) = settings.and_then(|all| all.flag(name))
        {
            values.push(match is_switch {
                true => parser.optional_value().unwrap_or_else(|| "true".into()),
                false => parser.value()?,
            });
            continue;
        }
        match argument {
            Short('h') | Long("help") => return Ok((builder, Action::Help)),
            Short('V') | Long("version") => return Ok((builder, Action::Version)),
            Long("http") => address = Some(text(&mut parser)?),
            Long("catalog") => prints_catalog = true,
            Long("read-only") => builder = builder.read_only(true),
            Long("tools") => builder = builder.allow_tools(list(&mut parser)?),
            Long("allow-uri") => builder = builder.allow_uris([text(&mut parser)?]),
            Long("deny-uri") => builder = builder.deny_uris([text(&mut parser)?]),
            Long("rate-limit") => {
                builder = builder.rate_limit(Rate::per_minute(parser.value()?.parse()?))
            }
            Long("concurrency") => {
                builder.settings.limits.calls_in_flight = parser.value()?.parse()?
            }
            Long("timeout") => {
                builder.settings.limits.call_timeout = Some(seconds("timeout", &mut parser)?)
            }
            Long("idle-timeout") => {
                builder.settings.limits.idle_timeout = Some(seconds("idle-timeout", &mut parser)?)
            }
            Long("write-timeout") => {
                builder.settings.limits.write_timeout = seconds("write-timeout", &mut parser)?
            }
            Long("result-bytes") => builder = builder.result_bytes(parser.value()?.parse()?),
            #[cfg(feature = "api")]
            Long("api") => builder = builder.api_flag(&text(&mut parser)?),
            #[cfg(feature = "api")]
            Long("api-header") => builder = builder.api_header_flag(&text(&mut parser)?)?,
            #[cfg(not(feature = "api"))]
            Long(name @ ("api" | "api-header")) => return Err(lacks(&format!("--{name}"), "api")),
            #[cfg(feature = "search")]
            Long("discovery") => {
                use crate::Discovery::{List, Search};
                builder = builder.discovery(choice(
                    "discovery",
                    &mut parser,
                    [("list", List), ("search", Search)],
                )?)
            }
            #[cfg(feature = "search")]
            Long("pin") => builder = builder.pin_tools(list(&mut parser)?),
            #[cfg(not(feature = "search"))]
            Long(name @ ("discovery" | "pin")) => {
                return Err(lacks(&format!("--{name}"), "search"));
            }
            #[cfg(feature = "subsets")]
            Long("schemas") => {
                use crate::Schemas::{Full, Gemini, Strict};
                let subsets = [("full", Full), ("strict", Strict), ("gemini", Gemini)];
                builder = builder.schemas(choice("schemas", &mut parser, subsets)?)
            }
            #[cfg(not(feature = "subsets"))]
            Long("schemas") => return Err(lacks("--schemas", "subsets")),
            #[cfg(feature = "state")]
            Long("state") => builder = builder.state(parser.value()?),
            #[cfg(not(feature = "state"))]
            Long("state") => return Err(lacks("--state", "state")),
            #[cfg(feature = "tasks")]
            Long("task-limit") => task_limit(&mut builder.settings.limits, &text(&mut parser)?)?,
            #[cfg(feature = "tasks")]
            Long("task-takeover") => {
                builder.settings.limits.task_takeover = seconds("task-takeover", &mut parser)?
            }
            #[cfg(not(feature = "tasks"))]
            Long(name @ ("task-limit" | "task-takeover")) => {
                return Err(lacks(&format!("--{name}"), "tasks"));
            }
            Long("log-payloads") => builder = builder.log_payloads(true),
            Long("log-format") => {
                let is_json = choice("log-format", &mut parser, [("text", false), ("json", true)])?;
                #[cfg(not(feature = "json-log"))]
                if is_json {
                    return Err(lacks("--log-format json", "json-log"));
                }
                log::IS_JSON.store(is_json, Ordering::Relaxed);
            }
            #[cfg(feature = "prometheus")]
            Long("metrics") => serves_metrics = true,
            #[cfg(feature = "prometheus")]
            Long("metrics-address") => builder = builder.serve_metrics(Some(text(&mut parser)?)),
            #[cfg(not(feature = "prometheus"))]
            Long(name @ ("metrics" | "metrics-address")) => {
                return Err(lacks(&format!("--{name}"), "prometheus"));
            }
            #[cfg(feature = "tls")]
            Long("tls-cert") => certificate = Some(parser.value()?),
            #[cfg(feature = "tls")]
            Long("tls-key") => key = Some(parser.value()?),
            #[cfg(not(feature = "tls"))]
            Long(name @ ("tls-cert" | "tls-key")) => {
                return Err(lacks(&format!("--{name}"), "tls"));
            }
            Long("tags") => builder = builder.allow_tags(list(&mut parser)?),
            #[cfg(feature = "http")]
            Long("allow-origin") => {
                builder = list(&mut parser)?
                    .iter()
                    .fold(builder, Builder::allow_origin)
            }
            #[cfg(feature = "http")]
            Long("allow-host") => {
                builder = list(&mut parser)?.iter().fold(builder, Builder::allow_host)
            }
            #[cfg(feature = "http")]
            Long("allow-unauthenticated") => builder = builder.allow_unauthenticated(true),
            #[cfg(feature = "oauth")]
            Long(name) if name.starts_with("oauth-") => {
                let name = name.to_owned();
                builder = oauth(builder, &name, &mut parser)?;
            }
            #[cfg(not(feature = "oauth"))]
            Long(name) if name.starts_with("oauth-") => {
                return Err(lacks(&format!("--{name}"), "oauth"));
            }
            Long(name) => {
                let settings = builder.settings.config.sources.as_ref();
                let refusal = settings.and_then(|all| all.refusal(name));
                return Err(refusal.map_or_else(|| Long(name).unexpected(), Into::into));
            }
            _ => return Err(argument.unexpected()),
        }
    }
    #[cfg(feature = "prometheus")]
    if serves_metrics {
        address
            .as_ref()
            .ok_or("--metrics needs --http; on stdio, use --metrics-address ADDR")?;
        builder = builder.serve_metrics(None);
    }
    #[cfg(feature = "tls")]
    match (certificate, key, &address) {
        (None, None, _) => {}
        (Some(certificate), Some(key), Some(_)) => builder = builder.tls(certificate, key),
        _ => return Err("TLS needs all of --http, --tls-cert and --tls-key".into()),
    }
    if let Some(key) = std::env::var_os("MCP_SIGNING_KEY") {
        builder = builder.signing_key(key.into_encoded_bytes());
    }
    // Set but empty is an error, not "no token": it is what an unset secret looks like in a script.
    #[cfg(feature = "http")]
    if let (Some(token), Some(_)) = (std::env::var_os("MCP_TOKEN"), &address) {
        builder = builder.bearer_token(token.to_string_lossy().trim());
    }
    #[cfg(feature = "oauth")]
    if let Some(oauth) = builder.oauth_options()
        && (oauth.issuer.is_empty() || oauth.resource.is_empty())
    {
        return Err("OAuth needs both --oauth-issuer and --oauth-resource".into());
    }
    match std::env::var_os("MCP_REDIS_URL").filter(|_| address.is_some()) {
        #[cfg(feature = "redis")]
        Some(url) => builder = builder.redis(url.to_string_lossy().trim()),
        #[cfg(not(feature = "redis"))]
        Some(_) => return Err(lacks("MCP_REDIS_URL", "redis")),
        None => {}
    }
    #[cfg(feature = "api")]
    if prints_catalog {
        builder = builder.leave_apis_unused();
    }
    builder.settings.config.is_unused |= prints_catalog;
    builder.settings.config.read()?;
    #[cfg(feature = "tasks")]
    if prints_catalog {
        builder = builder.without_task_store();
    }
    let action = if prints_catalog {
        Action::Catalog
    } else {
        address.map_or(Action::Stdio, Action::Http)
    };
    Ok((builder, action))
}

/// Changes one of the OAuth options, and keeps those that the program set.
#[cfg(feature = "oauth")]
fn oauth(builder: Builder, flag: &str, parser: &mut Parser) -> Result<Builder, lexopt::Error> {
    let options = builder.oauth_options().cloned();
    let mut options = options.unwrap_or_else(|| crate::OAuth::new("", ""));
    match flag {
        "oauth-issuer" => options.issuer = text(parser)?,
        "oauth-resource" => options.resource = text(parser)?,
        "oauth-audience" => options = options.audience(text(parser)?),
        "oauth-jwks-url" => options = options.jwks_url(text(parser)?),
        "oauth-scopes" => options = options.require_scopes(list(parser)?),
        _ => return Err(Long(flag).unexpected()),
    }
    Ok(builder.oauth(options))
}

#[cfg(feature = "tasks")]
fn task_limit(limits: &mut crate::Limits, setting: &str) -> Result<(), lexopt::Error> {
    let wrong = || {
        format!(
            "--task-limit: `{setting}` is not NAME=N, with a whole number and one of running, \
             stored, bytes, caller-running, caller-stored and caller-bytes"
        )
    };
    let (name, number) = setting.split_once('=').ok_or_else(wrong)?;
    let (limits, name) = match name.strip_prefix("caller-") {
        Some(name) => (&mut limits.tasks_per_caller, name),
        None => (&mut limits.tasks, name),
    };
    let limit = match name {
        "running" => &mut limits.running,
        "stored" => &mut limits.stored,
        "bytes" => &mut limits.bytes,
        _ => return Err(wrong().into()),
    };
    *limit = number.parse().map_err(|_| wrong())?;
    Ok(())
}

#[cfg(not(all(
    feature = "api",
    feature = "json-log",
    feature = "oauth",
    feature = "prometheus",
    feature = "redis",
    feature = "state",
    feature = "tls"
)))]
fn lacks(option: &str, feature: &str) -> lexopt::Error {
    format!("{option} needs a server built with the `{feature}` feature of mcp-gen-runtime").into()
}

fn text(parser: &mut Parser) -> Result<String, lexopt::Error> {
    parser.value()?.string()
}

fn choice<T: Copy, const N: usize>(
    flag: &str,
    parser: &mut Parser,
    choices: [(&str, T); N],
) -> Result<T, lexopt::Error> {
    let text = text(parser)?;
    let chosen = choices.iter().find(|(word, _)| *word == text);
    let words = choices.map(|(word, _)| word).join(", ");
    Ok(chosen
        .ok_or(format!("--{flag}: `{text}` is not one of {words}"))?
        .1)
}

fn seconds(flag: &str, parser: &mut Parser) -> Result<Duration, lexopt::Error> {
    let text = text(parser)?;
    let duration = duration::parse(&text).or_else(|| duration::parse(&format!("{text}s")));
    let expected = || {
        format!(
            "--{flag}: `{text}` is not seconds, nor a duration such as {}",
            duration::EXAMPLES
        )
    };
    Ok(duration.ok_or_else(expected)?)
}

fn list(parser: &mut Parser) -> Result<Vec<String>, lexopt::Error> {
    Ok(text(parser)?
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(String::from)
        .collect())
}
