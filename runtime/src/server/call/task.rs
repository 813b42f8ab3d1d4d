//! A call that runs as a task: its progress and questions wait here, and are not sent.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use super::operation::TaskPolicy;
use super::{Context, Operation};
use crate::server::origin::Origin;
use crate::value::Node;

/// Between a method and whoever keeps its task.
pub(crate) type TaskLink = Arc<watch::Sender<TaskProgress>>;

#[derive(Default)]
pub(crate) struct TaskProgress {
    /// Whether the method has called [`Context::start_task`].
    pub(crate) is_wanted: bool,
    pub(crate) is_stored: bool,
    pub(crate) message: Option<String>,
    /// By name, the JSON of each request for input; `None` once the method has stopped waiting.
    pub(crate) questions: BTreeMap<String, Option<String>>,
    pub(crate) answers: BTreeMap<String, Node<'static>>,
}

/// Withdrawn on drop.
pub(super) struct TaskQuestion {
    link: TaskLink,
    name: String,
}

impl Operation {
    /// Makes each call a task, for a client that declares the extension.
    pub fn task(self) -> Self {
        self.with_task(|_| ())
    }

    /// Refuses a client that cannot follow a task.
    pub fn task_required(self) -> Self {
        self.with_task(|task| task.is_required = true)
    }

    /// Lets the method say when its task begins.
    pub fn task_deferred(self) -> Self {
        self.with_task(|task| task.is_deferred = true)
    }

    /// How long its task may run, and is then kept.
    pub fn task_ttl(self, ttl: Duration) -> Self {
        self.with_task(|task| task.ttl = Some(ttl))
    }

    fn with_task(mut self, change: impl FnOnce(&mut TaskPolicy)) -> Self {
        change(self.task.get_or_insert_default());
        self
    }
}

impl Context {
    /// In a tool with `task: {deferred: true}`, turns the call into a task, and returns once that
    /// is stored. Questions before this are asked ahead of the task, and a method that returns
    /// without calling it gives an ordinary result. In any other call it does nothing.
    pub async fn start_task(&self) {
        if let Some(link) = self.task() {
            link.send_modify(|task| task.is_wanted = true);
            let _ = link.subscribe().wait_for(|task| task.is_stored).await;
        }
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.0.origin
    }

    pub(crate) fn link_task(&self) -> TaskLink {
        Arc::clone(self.0.state.lock().task.get_or_insert_default())
    }

    #[inline]
    pub(super) fn task(&self) -> Option<TaskLink> {
        let may_be_one = cfg!(feature = "tasks") && self.0.operation.task.is_some();
        may_be_one.then(|| self.0.state.lock().task.clone())?
    }

    /// `None` unless the call is a task by now.
    pub(super) fn ask_in_task(
        &self,
        name: &str,
        method: &str,
        params: &str,
    ) -> Option<TaskQuestion> {
        let link = self.task().filter(|link| link.borrow().is_stored)?;
        let request = format!(r#"{{"method":"{method}","params":{params}}}"#);
        link.send_modify(|task| _ = task.questions.insert(name.to_owned(), Some(request)));
        let name = name.to_owned();
        Some(TaskQuestion { link, name })
    }
}

impl TaskProgress {
    pub(crate) fn is_asking(&self) -> bool {
        self.questions.values().any(Option::is_some)
    }
}

impl TaskQuestion {
    pub(super) async fn answer(self) -> Node<'static> {
        let mut task = self.link.subscribe();
        let answered = task.wait_for(|task| task.answers.contains_key(&self.name));
        let answer = answered.await.map(|task| task.answers[&self.name].clone());
        answer.unwrap_or_default()
    }
}

impl Drop for TaskQuestion {
    fn drop(&mut self) {
        let name = std::mem::take(&mut self.name);
        self.link
            .send_modify(|task| _ = task.questions.insert(name, None));
    }
}
