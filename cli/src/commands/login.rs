//! `mcp-gen login` and `mcp-gen logout`.

use std::path::PathBuf;

use mcp_gen_runtime::client::{Client, HubConfig, Transport};

use super::connect::block_on;
use super::sign_in::{SignInFlags, token_folder};
use crate::fault::{Fault, Outcome};
use crate::output;

/// Sign in to a server, and save the tokens
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen login https://example.com/mcp
  mcp-gen login https://example.com/mcp --client-id my-app --scope tickets:write
  mcp-gen login --config mcp.json --server wiki")]
pub(crate) struct LoginArgs {
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    flags: SignInFlags,
}

/// Forget the saved tokens of a server
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  mcp-gen logout https://example.com/mcp")]
pub(crate) struct LogoutArgs {
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
struct Server {
    /// The server's URL
    #[arg(group = "target", value_name = "URL")]
    address: Option<String>,
    /// The same, as the other commands spell it
    #[arg(long, group = "target", hide = true)]
    url: Option<String>,
    /// An mcp.json that has the server
    #[arg(long, value_name = "FILE", group = "target", requires = "name")]
    config: Option<PathBuf>,
    /// The server's name in --config
    #[arg(long = "server", value_name = "NAME", conflicts_with_all = ["address", "url"])]
    name: Option<String>,
}

impl Server {
    fn transport(&self, flags: &SignInFlags) -> Outcome<Transport> {
        let url = self.address.as_deref().or(self.url.as_deref());
        let client = flags.client(url)?.unwrap_or_default();
        Ok(match self.config.as_ref().zip(self.name.as_ref()) {
            Some((path, name)) => HubConfig::load(path)?.transport(name)?,
            None => Transport::http(url.unwrap_or_default()).oauth(client),
        })
    }
}

pub(crate) fn login(LoginArgs { server, flags }: LoginArgs) -> Outcome {
    let transport = server.transport(&flags)?;
    token_folder().ok_or_else(|| Fault::input("there is no home folder to keep tokens in"))?;
    block_on(async {
        Ok(Client::builder()
            .sign_in(flags.user())
            .login(transport)
            .await?)
    })?;
    output::status(match flags.client_credentials {
        true => "The credentials work. Nothing is saved, so give them to each command.",
        false => "Signed in.",
    });
    Ok(())
}

pub(crate) fn logout(LogoutArgs { server }: LogoutArgs) -> Outcome {
    let flags = SignInFlags::default();
    let (settings, transport) = (
        Client::builder().sign_in(flags.user()),
        server.transport(&flags)?,
    );
    output::status(
        match block_on(async { Ok(settings.logout(transport).await?) })? {
            true => "Signed out.",
            false => "No tokens are saved for that server.",
        },
    );
    Ok(())
}
