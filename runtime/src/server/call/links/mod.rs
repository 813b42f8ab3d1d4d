//! URL elicitation: sending the person to a web page, for what must not pass through the client.

mod declared;
mod token;

use std::time::Duration;

use serde_json::json;

pub use self::token::LinkError;
use super::questions::Question;
use super::{Context, Elicited};
use crate::base::{Error, random_token};
use crate::protocol::{Feature, NotificationMethod, writer};
use crate::server::fault::Fault;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

impl Context {
    /// Sends the person to a page of yours, to enter a secret or to give consent.
    ///
    /// `outcome` looks up what the page stores. It is called first, and nobody is asked if it finds
    /// something. Once the person agrees to open the link, it is called until it does.
    ///
    /// The link is `url` with one more query parameter, which ties it to this caller. The page must
    /// check that with [`Server::verify_link`](crate::Server::verify_link).
    ///
    /// ```
    /// use mcp_gen_runtime::{Context, Error};
    /// # async fn stored_key(_user: Option<&str>) -> Result<Option<String>, Error> { Ok(None) }
    ///
    /// async fn key(ctx: &Context) -> Result<String, Error> {
    ///     let outcome = || stored_key(ctx.caller().subject());
    ///     let asked = ctx.elicit_url("key", "Enter your API key.", "https://example.com/key", outcome);
    ///     asked.await?.accepted().ok_or_else(|| Error::failed("There is no API key."))
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// If the answer is not there yet, the client [cannot open
    /// links](crate::ClientInfo::can_elicit_url), `url` is not an HTTP URL, `outcome` fails, or it
    /// finds nothing within [`input_timeout`](crate::Limits::input_timeout).
    pub async fn elicit_url<T, F>(
        &self,
        name: &str,
        message: &str,
        url: &str,
        mut outcome: impl FnMut() -> F,
    ) -> Result<Elicited<T>, Error>
    where
        F: Future<Output = Result<Option<T>, Error>>,
    {
        match outcome().await? {
            Some(found) => Ok(Elicited::Accepted(found)),
            None => self.send_to_page(name, message, url, outcome).await,
        }
    }

    async fn send_to_page<T, F>(
        &self,
        name: &str,
        message: &str,
        url: &str,
        outcome: impl FnMut() -> F,
    ) -> Result<Elicited<T>, Error>
    where
        F: Future<Output = Result<Option<T>, Error>>,
    {
        let link = token::sign(self.server(), name, url, self.caller().subject())?;
        let mut params = json!({"mode": "url", "message": message, "url": link});
        let has_id = self.revision().has(Feature::ElicitationIds);
        let id = has_id.then(random_token).transpose()?;
        if let Some(id) = &id {
            params["elicitationId"] = id.as_str().into();
        }
        let answer = self.ask(name, Question::Url, params.to_string()).await?;
        match answer.text("action") {
            Some("accept") => {}
            Some("decline") => return Ok(Elicited::Declined),
            Some("cancel") => return Ok(Elicited::Cancelled),
            _ => {
                let cause = "its action must be accept, decline or cancel";
                let message = format!("The answer to {name:?} is not valid: {cause}");
                return Err(Fault::invalid_params(message).into());
            }
        }

        // Accepting only means that the link was opened.
        let found = self.wait_for(outcome).await?;
        if let Some(id) = id {
            let method = NotificationMethod::ElicitationComplete.as_str();
            let done = writer::notification(method, |params| params.member("elicitationId", &id));
            self.send(|_| done).await;
        }
        Ok(Elicited::Accepted(found))
    }

    /// Polls, since the page may be served by another replica or by another program.
    async fn wait_for<T, F>(&self, mut outcome: impl FnMut() -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<Option<T>, Error>>,
    {
        let limit = self.server().settings().limits.input_timeout;
        let (start, mut pause) = (tokio::time::Instant::now(), FIRST_PAUSE);
        while start.elapsed() < limit {
            tokio::select! {
                () = self.cancelled() => return Err("the request was cancelled".into()),
                () = self.0.origin.lifetime.stopping.cancelled() => {
                    return Err(Fault::unavailable("The server is stopping").into());
                }
                () = tokio::time::sleep(pause) => pause = LONGEST_PAUSE.min(pause * 2),
            }
            if let Some(found) = outcome().await? {
                return Ok(found);
            }
        }
        Err(Error::failed(format!(
            "The person did not finish on the web page within {limit:?}."
        )))
    }
}
