//! Which store a server keeps its tasks in.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::store::{MemoryTasks, TaskStore};
use super::{Rerun, Tasks};
use crate::base::ServerError;
use crate::server::{Builder, Options, Server, Setup};

#[derive(Default)]
struct TaskOptions {
    rerun: Option<Rerun>,
    file: Option<PathBuf>,
    redis_url: Option<String>,
    tasks: Option<Arc<Tasks>>,
}

impl Builder {
    /// Keeps [tasks](crate::Limits::tasks) in an SQLite database at this path, so that they survive a
    /// restart. The file is made if it is missing, and serves one process at a time.
    #[cfg(feature = "state")]
    pub fn state(self, path: impl Into<PathBuf>) -> Self {
        self.with_tasks(|tasks| tasks.file = Some(path.into()))
    }

    pub(crate) fn offer_tasks(self, rerun: Rerun) -> Self {
        self.with_tasks(|tasks| tasks.rerun = Some(rerun))
    }

    pub(crate) fn share_tasks(self, url: &str) -> Self {
        self.with_tasks(|tasks| tasks.redis_url = Some(url.to_owned()))
    }

    /// For a server that is built, but will not serve by itself.
    pub(crate) fn without_task_store(self) -> Self {
        self.with_tasks(|tasks| *tasks = TaskOptions::default())
    }

    fn with_tasks(mut self, change: impl FnOnce(&mut TaskOptions)) -> Self {
        self.settings.change_options(change);
        self
    }
}

impl Server {
    /// `None` for a server that can have no task.
    pub(crate) fn tasks(&self) -> Option<&Arc<Tasks>> {
        self.first_settings()
            .options::<TaskOptions>()?
            .tasks
            .as_ref()
    }
}

impl Options for TaskOptions {
    fn finish(&mut self, setup: &Setup<'_>) -> Result<(), ServerError> {
        let may_have_tasks = setup.registry.has_tasks() || setup.registry.is_reloaded;
        let Some(rerun) = self.rerun.filter(|_| may_have_tasks) else {
            return Ok(());
        };
        let store: Box<dyn TaskStore> = match (&self.file, &self.redis_url) {
            (Some(_), Some(_)) => {
                return Err(ServerError::new(
                    "tasks are kept either in a state file or in Redis: give only one of them",
                ));
            }
            #[cfg(feature = "state")]
            (Some(path), None) => Box::new(super::store::FileTasks::open(path)?),
            #[cfg(feature = "redis")]
            (None, Some(url)) => Box::new(super::store::RedisTasks::new(url, setup)?),
            _ => Box::new(MemoryTasks::default()),
        };
        self.tasks = Some(Arc::new(Tasks {
            store,
            rerun,
            running: Default::default(),
            lifetime: Default::default(),
        }));
        Ok(())
    }

    fn start(&self, server: &Server) {
        // A service that is made outside a runtime starts with its first request about a task.
        if let (Some(tasks), Ok(_)) = (&self.tasks, tokio::runtime::Handle::try_current()) {
            tasks.serve(server);
        }
    }

    fn stop<'a>(&'a self, server: &'a Server) -> Option<BoxFuture<'a, ()>> {
        let grace = server.settings().limits.shutdown_grace;
        Some(Box::pin(self.tasks.as_ref()?.stop(grace)))
    }
}
