//! What needs another party, or a failure that is hard to cause, and so only has to compile.

use std::io;

use mcp_gen_runtime::client::sign_in::{OAuthClient, SavedTokens, SignIn, TokenFolder, TokenStore};
use mcp_gen_runtime::client::{Client, ClientError, Progress, Transport};
use mcp_gen_runtime::http::HeaderMap;
use mcp_gen_runtime::{Builder, Candidate, Content, Context, Discovery, LinkError, Schemas};

use super::{Tried, builder};

fn deployment() -> Builder {
    builder()
        .api_url("ledger", "https://ledger.example.com")
        .api_header("ledger", "X-Client", "depot")
        .api_credentials("ledger", async |_: Context| Ok(HeaderMap::new()))
        .discovery(Discovery::default())
        .schemas(Schemas::default())
        .state("tasks.db")
        .tls("certificate.pem", "key.pem")
}

/// A store needs no `lock` of its own.
struct Keychain(String);

impl TokenStore for Keychain {
    fn load(&self, _: &str) -> io::Result<Option<SavedTokens>> {
        SavedTokens::from_json(self.0.as_bytes()).map(Some)
    }

    fn save(&self, _: &str, tokens: &SavedTokens) -> io::Result<()> {
        Err(io::Error::other(tokens.to_json()))
    }

    fn remove(&self, _: &str) -> io::Result<bool> {
        Ok(false)
    }
}

async fn sign_in(url: &str, store: &dyn TokenStore) -> Tried {
    let _: Box<dyn Send> = store.lock(url)?;
    let sign_in = SignIn::new("Depot")
        .store(TokenFolder::new("tokens"))
        .store(Keychain(String::new()))
        .client_metadata_url("https://example.com/client.json")
        .on_link(async |_: String| Ok(()))
        .redirect_to("https://example.com/back", async |link: String| Ok(link))
        .unattended("Sign in first.")
        .on_ended(|notice: &str| eprintln!("{notice}"));
    let registered = OAuthClient::new()
        .id("depot")
        .secret("made-up")
        .private_key(Vec::<u8>::new())
        .issuer("https://issuer.example.com")
        .scope("crates:read")
        .redirect_url("http://127.0.0.1:0/back")
        .client_credentials();
    let client = Client::builder().sign_in(sign_in);
    client.login(Transport::http(url).oauth(registered)).await?;
    let transport = Transport::http(url).oauth(OAuthClient::default());
    let _: bool = client.logout(transport).await?;
    Ok(())
}

fn explain(error: ClientError) -> Option<String> {
    match error {
        ClientError::InvalidOutput { reason, result, .. } => Some(reason + &result.text()),
        ClientError::SignIn { reason, .. } => Some(reason),
        ClientError::TaskCancelled { message, .. } => message,
        ClientError::TaskOutOfReach { id, cause, .. } => explain(*cause).or(Some(id)),
        ClientError::Timeout { skipped, .. } => skipped,
        _ => None,
    }
}

fn members(progress: Progress, tool: &Candidate, block: &Content) -> bool {
    let _: Option<String> = progress.task;
    let _: (&str, &[String], f32) = (tool.title(), tool.tags(), tool.score());
    let _: &dyn std::error::Error = &LinkError::Expired;
    matches!(
        block,
        Content::Image { meta: None, .. }
            | Content::Audio { meta: None, .. }
            | Content::Resource { meta: None, .. }
    )
}
