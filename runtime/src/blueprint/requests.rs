//! Operations that send a request to an API, as the catalog's `apis` describes it.

use std::time::Duration;

use super::Blueprint;
use crate::api::Apis;
use crate::base::OperationKind;
use crate::server::Operation;
use crate::value::Shape;

/// A call of the [`Operation`]'s method of the same name, as data for a `static`.
#[derive(Clone, Copy)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the methods have them")]
pub enum Setting {
    Aliases(&'static [&'static str]),
    Input(&'static Shape),
    Output(&'static Shape),
    WrappedOutput(&'static Shape),
    Scopes(&'static [&'static str]),
    Tags(&'static [&'static str]),
    Timeout(Duration),
    Task,
    TaskRequired,
    TaskDeferred,
    TaskTtl(Duration),
    ResultBytes(usize),
}

impl Operation {
    fn with(self, setting: &Setting) -> Self {
        match *setting {
            Setting::Aliases(names) => self.aliases(names),
            Setting::Input(shape) => self.input(shape),
            Setting::Output(shape) => self.output(shape),
            Setting::WrappedOutput(shape) => self.wrapped_output(shape),
            Setting::Scopes(scopes) => self.scopes(scopes),
            Setting::Tags(tags) => self.tags(tags),
            Setting::Timeout(limit) => self.timeout(limit),
            Setting::Task => self.task(),
            Setting::TaskRequired => self.task_required(),
            Setting::TaskDeferred => self.task_deferred(),
            Setting::TaskTtl(ttl) => self.task_ttl(ttl),
            Setting::ResultBytes(bytes) => self.result_bytes(bytes),
        }
    }
}

impl<S: Send + Sync + 'static> Blueprint<S> {
    /// Adds a tool with `request`.
    pub fn request_tool(&mut self, mut operation: Operation) {
        let handler = self.apis.bind(OperationKind::Tool, &mut operation);
        self.change(|registry| registry.add_tool(operation, handler?));
    }

    /// Adds a table of them, by name.
    pub fn request_tools(&mut self, tools: &[(&'static str, &[Setting])]) {
        for (name, settings) in tools {
            self.request_tool(settings.iter().fold(Operation::new(*name), Operation::with));
        }
    }

    /// Adds a resource with `request`.
    pub fn request_resource(&mut self, mut operation: Operation) {
        let handler = self.apis.bind(OperationKind::Resource, &mut operation);
        self.change(|registry| registry.add_resource(operation, handler?));
    }

    /// For a server that sends no request, once each `request` has been added with a mock as its method.
    pub fn mock_requests(&mut self) {
        if let Ok(registry) = &mut self.registry {
            self.apis.mock(registry);
        }
    }

    pub(super) fn with_apis(mut self) -> Self {
        self.registry = self.registry.and_then(|mut registry| {
            self.apis = Apis::read(&std::mem::take(&mut registry.apis))?;
            Ok(registry)
        });
        self
    }
}
