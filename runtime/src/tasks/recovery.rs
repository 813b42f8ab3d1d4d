//! Upkeep while the server serves: tasks expire, and those of a process that died are taken over.

use std::sync::Arc;
use std::time::Duration;

use super::store::EXPIRED_AT_ONCE;
use super::{Ending, Record, Tasks};
use crate::base::{Cancellation, Error};
use crate::protocol::{Method, Revision};
use crate::server::{CallRequest, Context, Lifetime, Origin, Server, WeakServer};
use crate::value::Node;

/// Also the longest that a cancellation or an answer takes from one replica to another.
const BETWEEN_ROUNDS: Duration = Duration::from_millis(500);

impl Tasks {
    /// Starts the upkeep, unless it is running.
    pub(crate) fn serve(self: &Arc<Self>, server: &Server) -> Arc<Lifetime> {
        let mut current = self.lifetime.lock();
        Arc::clone(current.get_or_insert_with(|| {
            let lifetime = Arc::default();
            tokio::spawn(keep_up(server.downgrade(), Arc::clone(&lifetime)));
            lifetime
        }))
    }

    /// Running tasks get the grace period, and are then interrupted.
    pub(super) async fn stop(&self, grace: Duration) {
        let Some(lifetime) = self.lifetime.lock().take() else {
            return;
        };
        lifetime.wind_down(grace).await;
        // A file lets go of the arguments of the last tasks in this round.
        let _ = self.store.round(Vec::new(), false).await;
    }

    /// Runs a paused task again, as a request from `origin`.
    pub(crate) async fn resume(
        self: &Arc<Self>,
        server: &Server,
        id: &str,
        origin: &Origin,
    ) -> Result<(), Error> {
        let lifetime = self.serve(server);
        let Some(runner) = self.reserve(id) else {
            return Ok(());
        };
        // The design, or what the operator exposes, may have changed.
        let tool_of = |record: &Record| {
            let tool = server.registry().tool(&record.tool)?;
            let is_shown = server.view(&origin.caller).shows_tool(&tool);
            (is_shown && tool.may_run_again() && tool.operation.task.is_some()).then_some(tool)
        };
        let mut tool = None;
        let taking = self.update(id, |record| {
            let was_paused = std::mem::take(&mut record.is_paused);
            tool = tool_of(record).filter(|_| was_paused);
            if was_paused && tool.is_none() {
                record.end(Ending::failure(
                    "The task was interrupted, since its server stopped, and its tool cannot run it again",
                ));
            }
        });
        let record = taking.await?;
        let (Some(tool), Some(record @ Record { call: Some(_), .. })) = (tool, record) else {
            return Ok(());
        };
        let message = record.call.clone().unwrap_or_default();
        let parsed = Node::parse(&message, usize::MAX).unwrap_or_default();
        let meta = parsed.get("params").and_then(|params| params.get("_meta"));
        let request = CallRequest {
            origin: origin.for_task(),
            method: Some(Method::CallTool),
            uri: None,
            revision: Revision::V2026_07_28,
            message: message.clone().into(),
            meta: meta.map_or(&[], Node::members),
            cancel: Cancellation::default(),
        };
        let context = Context::new(server, &tool.operation, request);
        let link = context.link_task();
        runner.spawn(&record, link, (self.rerun)(context, tool), lifetime);
        Ok(())
    }

    /// Gives whether more tasks may have expired.
    async fn round(self: &Arc<Self>, server: &Server, may_claim: bool) -> Result<bool, Error> {
        let running: Vec<_> = self.running.lock().keys().cloned().collect();
        let round = self.store.round(running.clone(), may_claim).await?;
        for (id, revision) in running.iter().zip(round.revisions) {
            self.tell_runner(id, revision);
        }
        let claims = round.unattended.iter().map(|id| self.take_over(server, id));
        let outcomes = futures_util::future::join_all(claims).await;
        outcomes.into_iter().collect::<Result<(), _>>()?;
        Ok(round.expired >= EXPIRED_AT_ONCE)
    }

    async fn take_over(self: &Arc<Self>, server: &Server, id: &str) -> Result<(), Error> {
        let Some(place) = self.reserve(id) else {
            return Ok(());
        };
        let record = self.update(id, Record::interrupt).await?;
        drop(place);
        // A task with an owner waits for that caller's next request, which proves its rights anew.
        match record.is_some_and(|record| record.is_paused && record.owner.is_empty()) {
            true => self.resume(server, id, &Origin::internal()).await,
            false => Ok(()),
        }
    }
}

async fn keep_up(server: WeakServer, lifetime: Arc<Lifetime>) {
    let mut is_failing = false;
    while let Some(server) = server
        .upgrade()
        .filter(|_| !lifetime.aborted.is_cancelled())
    {
        let Some(tasks) = server.tasks() else { return };
        let round = tasks
            .round(&server, !lifetime.stopping.is_cancelled())
            .await;
        match (&round, std::mem::replace(&mut is_failing, round.is_err())) {
            (Err(error), false) => {
                let cause = format!("{error:#}");
                tracing::warn!(cause, "the store of tasks is failing");
            }
            (Ok(_), true) => tracing::info!("the store of tasks works again"),
            _ => {}
        }
        drop(server);
        match round {
            Ok(true) => tokio::task::yield_now().await,
            _ => tokio::time::sleep(BETWEEN_ROUNDS).await,
        }
    }
}
