//! Signs a client in to servers that ask for OAuth.
//!
//! ```no_run
//! use mcp_gen_runtime::client::sign_in::{SignIn, TokenFolder};
//! use mcp_gen_runtime::client::{Client, ClientError, Transport};
//!
//! # async fn run() -> Result<(), ClientError> {
//! let sign_in = SignIn::new("My agent")
//!     .store(TokenFolder::new("tokens"))
//!     .on_link(async |link| Ok(println!("Open {link}")));
//! let client = Client::builder()
//!     .sign_in(sign_in)
//!     .connect(Transport::http("https://example.com/mcp"))
//!     .await?;
//! # Ok(())
//! # }
//! ```
//!
//! A request that gets a 401, or a 403 for a scope, is sent again with a new token. Time that is spent
//! waiting for the user counts towards no timeout.

mod assertion;
mod authorizer;
mod challenge;
mod discovery;
mod fetch;
mod grants;
mod keeper;
mod oauth_client;
mod redirect;
mod registration;
mod renewal;
mod saved;
mod settings;
mod store;

pub(super) use self::authorizer::{Authorizer, Setup};
pub use self::oauth_client::OAuthClient;
pub use self::saved::SavedTokens;
pub use self::settings::SignIn;
pub use self::store::{TokenFolder, TokenStore};
