//! Sends a request as often as it takes: again with the input that the server asks for, and again
//! in a new session if the old one has expired.

use serde_json::Value;

use super::connection::Request;
use super::in_flight::denies_access;
use super::{Client, ClientError, Progress, input};

/// A server that asks for input more often than this in one call is taken to be stuck.
const MAX_ROUNDS: usize = 64;

pub(super) type Watcher = Box<dyn FnMut(&Progress) -> Result<(), ClientError> + Send>;

impl Client {
    pub(super) async fn send(
        &self,
        request: &mut Request,
        watchers: &mut [Watcher],
    ) -> Result<Value, ClientError> {
        let connection = &self.connection;
        let handlers = &connection.settings.handlers;
        let mut may_renew = self.revision.has_handshake();
        for _ in 0..MAX_ROUNDS {
            self.renew_session().await?;
            let watch = |notification| match Progress::from_notification(notification) {
                Some(progress) => watchers.iter_mut().try_for_each(|watch| watch(&progress)),
                None => Ok(()),
            };
            let mut sent = connection.request(request)?;
            let result = match sent.result(denies_access, watch).await {
                // The server has not run the request, so it is safe to repeat.
                Err(ClientError::Http { status: 404, .. }) if may_renew => {
                    may_renew = false;
                    continue;
                }
                Err(ClientError::Rpc(refusal)) => {
                    if input::accepts_links_of(handlers, &refusal).await {
                        continue;
                    }
                    return Err(refusal.into());
                }
                result => result?,
            };
            if !input::prepare_retry(handlers, &result, &mut request.params).await? {
                return Ok(result);
            }
        }
        Err(ClientError::Protocol(format!(
            "the server still asks for input after {MAX_ROUNDS} rounds"
        )))
    }
}
