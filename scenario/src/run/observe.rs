//! Records what comes back for one step, without judging it.

use std::time::Duration;

use mcp_gen_runtime::client::low_level::{self, Event, InFlight, Request};
use mcp_gen_runtime::client::{Client, ClientError};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::observation::Observation;
use super::tasks::Follower;

/// Each POST has its own connection, so a cancellation could overtake the request that it names.
const HEAD_START: Duration = Duration::from_millis(250);

pub(super) struct Recorder {
    pub(super) client: Client,
    /// The request to send again with answers, if the step answers questions.
    pub(super) retry: Option<Request>,
    /// Present if the step calls a tool.
    pub(super) follower: Option<Follower>,
    pub(super) limit: Duration,
    /// Whether the step is over once the server has taken the message.
    pub(super) until_sent: bool,
    pub(super) over_http: bool,
}

impl Recorder {
    pub(super) async fn observe(
        mut self,
        mut sent: InFlight,
        cancelled: oneshot::Receiver<Duration>,
    ) -> Observation {
        let (mut seen, limit) = (Observation::default(), self.limit);
        let quiet = tokio::select! {
            biased;
            ended = timeout(limit, self.rounds(&mut sent, &mut seen)) => {
                seen.timed_out = ended.is_err().then_some(limit);
                return seen;
            }
            Ok(quiet) = cancelled => quiet,
        };
        seen.cancelled = true;
        if self.over_http
            && seen.http.is_none()
            && timeout(HEAD_START, self.listen(&mut sent, &mut seen))
                .await
                .is_ok()
        {
            return seen;
        }
        match timeout(limit, sent.cancel()).await {
            Ok(Ok(())) => drop(timeout(quiet, self.listen(&mut sent, &mut seen)).await),
            Ok(Err(error)) => seen.failure = Some(error),
            Err(_) => {
                seen.failure = Some(ClientError::Protocol(
                    "the server did not take the cancellation".into(),
                ))
            }
        }
        seen
    }

    async fn rounds(&mut self, sent: &mut InFlight, seen: &mut Observation) {
        loop {
            self.listen(sent, seen).await;
            let result = seen.reply.as_ref().and_then(|reply| reply.get("result"));
            let Some((result, request)) = result.zip(self.retry.as_mut()) else {
                return;
            };
            let next = match low_level::prepare_retry(&self.client, result, request).await {
                Ok(false) => break,
                Ok(true) => low_level::request(&self.client, request),
                Err(error) => Err(error),
            };
            (seen.reply, seen.http) = (None, None);
            match next {
                Ok(next) => *sent = next,
                Err(error) => return seen.failure = Some(error),
            }
        }
        if let Some(follower) = &self.follower {
            follower.follow(&self.client, seen).await;
        }
    }

    async fn listen(&self, sent: &mut InFlight, seen: &mut Observation) {
        // Over HTTP+SSE the reply can come before the response to its POST.
        while seen.reply.is_none() || (self.over_http && seen.http.is_none()) {
            match sent.next().await {
                Event::Http(status, headers) => seen.http = Some((status, headers)),
                Event::Sent if self.until_sent => return,
                Event::Notification(notification) if seen.reply.is_none() => {
                    seen.notifications.push(notification)
                }
                Event::Sent | Event::Notification(_) => {}
                Event::Reply(reply) => seen.reply = Some(reply),
                Event::Ended => return,
                Event::Failed(error) => return seen.failure = Some(error),
            }
        }
    }
}
