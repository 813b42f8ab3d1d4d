//! A design's errors with a `link`: the person is sent there, and the call is tried again.

use super::token;
use crate::base::{Declared, Error, Link};
use crate::protocol::{Feature, Method};
use crate::server::Builder;
use crate::server::call::{CallOutput, Context, Elicited, Next};

impl Builder {
    /// Acts on the errors of the design that have a `link`.
    #[doc(hidden)]
    pub fn with_links(self) -> Self {
        self.middleware(|context, _, next| async move {
            let outcome = match next.run().await {
                Err(error) => context.follow_link(error, &next).await,
                done => done,
            };
            outcome.map_err(|error| context.spell_out_link(error))
        })
    }
}

impl Context {
    async fn follow_link(&self, error: Error, next: &Next) -> Result<CallOutput, Error> {
        let may_ask = self.revision().has(Feature::UrlElicitation)
            && self.client().can_elicit_url()
            && self.0.method.and_then(Method::target_parameter).is_some();
        let repeatable = |error: &Error| self.link_of(error).filter(|_| !self.may_have_written());
        let Some((declared, link)) = repeatable(&error).filter(|_| may_ask) else {
            return Err(error);
        };
        let is_same = |error: &Error| repeatable(error).is_some_and(|(_, it)| it.name == link.name);
        let is_same = &is_same;
        let outcome = || async move {
            let outcome = next.run().await;
            Ok(Some(outcome).filter(|outcome| !outcome.as_ref().is_err_and(is_same)))
        };
        let Declared { kind, message, .. } = declared;
        match (self.send_to_page(&link.name, &message, &link.url, outcome)).await? {
            Elicited::Accepted(outcome) => outcome,
            Elicited::Declined | Elicited::Cancelled => {
                let message = format!("{message}\nThe person chose not to open the link for that.");
                Err(Declared::new(kind, message).into())
            }
        }
    }

    /// Where the client was not asked, the model can still pass the link on.
    fn spell_out_link(&self, error: Error) -> Error {
        let Some((Declared { kind, message, .. }, link)) = self.link_of(&error) else {
            return error;
        };
        match token::sign(
            self.server(),
            &link.name,
            &link.url,
            self.caller().subject(),
        ) {
            Ok(url) => {
                Declared::new(kind, format!("{message}\nAsk the person to open {url}")).into()
            }
            Err(error) => error,
        }
    }

    fn link_of(&self, error: &Error) -> Option<(Declared, Box<Link>)> {
        let mut declared = self.declared(error)?;
        let link = declared.link.take()?;
        Some((declared, link))
    }
}
