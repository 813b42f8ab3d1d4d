//! Signing in and out with no connection.

use serde_json::json;

use super::link::{Outgoing, ServerUrl};
use super::sign_in::{OAuthClient, SignIn};
use super::transport::Kind;
use super::{ClientBuilder, ClientError, Transport};
use crate::protocol::Method;

impl Transport {
    /// Says who the client is at this server's issuer. Only the HTTP transports sign in.
    pub fn oauth(mut self, client: OAuthClient) -> Self {
        if let Kind::Http(address) | Kind::Sse(address) = &mut self.kind {
            address.sign_in.client = Some(client);
        }
        self
    }
}

impl ClientBuilder {
    /// Signs in to the HTTP servers that ask for it, unless the transport has an `Authorization` header.
    pub fn sign_in(mut self, sign_in: SignIn) -> Self {
        self.sign_in = Some(sign_in);
        self
    }

    /// Asks the user to sign in now, even if there are tokens or the server would answer without, and saves the new ones.
    ///
    /// # Errors
    ///
    /// If the server cannot be reached or has no OAuth, or signing in fails.
    pub async fn login(&self, transport: Transport) -> Result<(), ClientError> {
        let server = self.server_url(transport)?;
        let ping = json!({"jsonrpc": "2.0", "id": 1, "method": Method::Ping.as_str()});
        let limit = self.timeout.unwrap_or(super::builder::DEFAULT_TIMEOUT);
        let ping = Outgoing::new(&ping);
        tokio::select! {
            outcome = server.login(&ping) => outcome,
            () = server.deadline(limit) => {
                Err(ClientError::disconnected(format!("no answer within {limit:?}")))
            }
        }
    }

    /// Forgets the server's saved tokens, and tells whether there were any. The issuer is not told.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn logout(&self, transport: Transport) -> Result<bool, ClientError> {
        self.server_url(transport)?.authorizer()?.logout().await
    }

    fn server_url(&self, transport: Transport) -> Result<ServerUrl, ClientError> {
        match transport.kind.signing_in(self.sign_in.clone(), false) {
            Kind::Http(address) | Kind::Sse(address) => ServerUrl::new(&address),
            _ => Err(ClientError::Invalid(
                "only a server that has a URL needs signing in to".into(),
            )),
        }
    }
}
