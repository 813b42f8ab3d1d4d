//! How the commands that talk to a server sign in to it.

use std::io::IsTerminal;
use std::path::PathBuf;

use etcetera::BaseStrategy;
use mcp_gen_runtime::client::sign_in::{OAuthClient, SignIn, TokenFolder};

use crate::commands::connect::printable;
use crate::fault::{Fault, Outcome};
use crate::{browser, output};

/// Not a flag, since other users can read a command line.
const SECRET_VARIABLE: &str = "MCP_CLIENT_SECRET";

const NO_TERMINAL: &str = "run `mcp-gen login` or this command at a terminal first, \
    or give --client-credentials, or send a token with --header";

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Signing in")]
pub(crate) struct SignInFlags {
    /// A client that the issuer already knows; its secret, if any, is in MCP_CLIENT_SECRET
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// That client's private key, as PEM, in place of a secret
    #[arg(long, value_name = "FILE", requires = "client_id")]
    client_key: Option<PathBuf>,
    /// Sign in as that client, with no user, as in CI
    #[arg(long, requires = "client_id")]
    pub(super) client_credentials: bool,
    /// A client ID metadata document, to use if the issuer takes those
    #[arg(long, value_name = "URL", conflicts_with = "client_id")]
    client_metadata: Option<String>,
    /// Deal only with this issuer
    #[arg(long, value_name = "URL")]
    issuer: Option<String>,
    /// Ask for this scope; may be repeated [default: those that the server names]
    #[arg(long, value_name = "SCOPE")]
    scope: Vec<String>,
    /// Take the browser's redirect here [default: http://127.0.0.1:0/callback, with a free port]
    #[arg(long, value_name = "URL")]
    redirect_url: Option<String>,
}

impl SignInFlags {
    /// The user at this terminal, and their saved tokens.
    pub(crate) fn user(&self) -> SignIn {
        let mut sign_in = SignIn::new("mcp-gen").on_ended(|notice| output::note(printable(notice)));
        if let Some(folder) = token_folder() {
            sign_in = sign_in.store(TokenFolder::new(folder));
        }
        if let Some(url) = &self.client_metadata {
            sign_in = sign_in.client_metadata_url(url);
        }
        if !std::io::stderr().is_terminal() {
            return sign_in.unattended(NO_TERMINAL);
        }
        sign_in.on_link(async |link| {
            output::status(format_args!(
                "To sign in, open this link if no browser does:\n  {link}"
            ));
            browser::open(link);
            Ok(())
        })
    }

    /// `None` if there is no `url`. The flags are for one server, so that a secret goes to no other.
    pub(crate) fn client(&self, url: Option<&str>) -> Outcome<Option<OAuthClient>> {
        if url.is_none() {
            return match *self == Self::default() {
                true => Ok(None),
                false => Err(Fault::usage(
                    "the flags for signing in need a server's URL; an entry of --config has `oauth` for them",
                )),
            };
        }
        let scopes = self.scope.iter();
        let mut client = scopes.fold(OAuthClient::new(), |client, scope| client.scope(scope));
        if let Some(id) = &self.client_id {
            client = client.id(id);
            let secret = std::env::var(SECRET_VARIABLE).unwrap_or_default();
            match (&self.client_key, secret.trim()) {
                (Some(path), _) => {
                    client = client.private_key(std::fs::read(path).map_err(Fault::io(path))?);
                }
                (None, "") if self.client_credentials => {
                    return Err(Fault::usage(format!(
                        "--client-credentials needs the secret in {SECRET_VARIABLE}, or --client-key"
                    )));
                }
                (None, "") => {}
                (None, secret) => client = client.secret(secret),
            }
        }
        if let Some(issuer) = &self.issuer {
            client = client.issuer(issuer);
        }
        if let Some(url) = &self.redirect_url {
            client = client.redirect_url(url);
        }
        if self.client_credentials {
            client = client.client_credentials();
        }
        Ok(Some(client))
    }
}

/// `None` for a user with no home folder, whose tokens last only as long as the command.
pub(crate) fn token_folder() -> Option<PathBuf> {
    let config = etcetera::choose_base_strategy().ok()?.config_dir();
    Some(config.join("mcp-gen").join("tokens"))
}
