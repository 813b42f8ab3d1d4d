//! How generated code describes its server to the runtime.

mod config;
pub(crate) mod existing;
mod messages;
#[cfg(feature = "api")]
pub(crate) mod requests;
mod require;
mod text;
#[cfg(feature = "apps")]
mod views;

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use messages::{Body, Message};
pub use require::features;
pub use text::{Part, Text};

use crate::base::{Declared, Error, OperationKind, ServerError};
use crate::protocol::{Completion, ResourcePage};
use crate::server::{
    Builder, Classify, Config, Context, Handler, IntoOutput, Operation, Output, Registry, Starter,
};
use crate::uri::expand;
use crate::value::{Shape, decode};

/// A server's catalog, and the method behind each of its operations.
///
/// `S` is the generated state: the services and the user's trait implementation. A mismatch
/// between the catalog and the operations is kept, and reported when the server is built.
pub struct Blueprint<S> {
    state: Arc<S>,
    registry: Result<Registry, ServerError>,
    config: Config,
    #[cfg(feature = "api")]
    apis: crate::api::Apis,
}

/// The closure that runs one operation.
pub trait OperationFn<S, I, F>: Fn(Arc<S>, Context, I) -> F + Send + Sync + 'static {}

impl<S, I, F, M: Fn(Arc<S>, Context, I) -> F + Send + Sync + 'static> OperationFn<S, I, F> for M {}

impl<S: Send + Sync + 'static> Blueprint<S> {
    /// `catalog` is JSON with `serverInfo` and, where there are any, `instructions`, `forms` (name
    /// to schema), and the `tools`, `resources`, `resourceTemplates` and `prompts` as they are listed.
    pub fn new(catalog: &'static str, state: S) -> Self {
        let blueprint = Self {
            state: Arc::new(state),
            registry: Registry::new(catalog),
            config: Config::default(),
            #[cfg(feature = "api")]
            apis: Default::default(),
        };
        #[cfg(feature = "api")]
        let blueprint = blueprint.with_apis();
        blueprint
    }

    /// Sets the function that recognises the design's errors.
    pub fn failures(&mut self, classify: fn(&Error) -> Option<Declared>) {
        self.change(|registry| {
            registry.classify = classify as Classify;
            Ok(())
        });
    }

    /// Gives the `rust:` type behind the catalog's placeholders of this name, ahead of the tools.
    #[cfg(feature = "schemars")]
    pub fn rust_type(&mut self, name: &'static str, shape: &Shape) {
        self.change(|registry| {
            registry.rust_types.add(name, shape);
            Ok(())
        });
    }

    /// Adds a tool. Its method gives `()`, a `String`, a `Vec<Content>` or `Json`.
    pub fn tool<I, O, F>(&mut self, operation: Operation, method: impl OperationFn<S, I, F>)
    where
        I: DeserializeOwned + Send + 'static,
        O: IntoOutput,
        F: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let handler = self.handler(method);
        self.change(|registry| registry.add_tool(operation, handler));
    }

    /// Adds a tool, as [`tool`](Self::tool) does, with far less to compile for each.
    #[inline(never)]
    pub fn add_tool(&mut self, operation: Operation, start: Starter<S>) {
        let handler = Handler::started_by(Arc::clone(&self.state), start);
        self.change(|registry| registry.add_tool(operation, handler));
    }

    /// Adds a resource. Its method gives a `String`, a `Blob` or `Json`.
    pub fn resource<I, O, F>(&mut self, operation: Operation, method: impl OperationFn<S, I, F>)
    where
        I: DeserializeOwned + Send + 'static,
        O: IntoOutput,
        F: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let handler = self.handler(method);
        self.change(|registry| registry.add_resource(operation, handler));
    }

    /// Adds a resource with fixed contents.
    pub fn static_resource(&mut self, operation: Operation, body: Body) {
        self.change(|registry| registry.add_resource(operation, body.handler()));
    }

    /// Sets the method that enumerates a resource's instances, from a cursor.
    pub fn list<F>(&mut self, resource: &str, method: impl OperationFn<S, Option<String>, F>)
    where
        F: Future<Output = Result<ResourcePage, Error>> + Send + 'static,
    {
        let handler = self.handler(method);
        self.change(|registry| {
            registry
                .resource_mut(resource)
                .map(|resource| resource.list = Some(handler))
        });
    }

    /// Makes a resource subscribable. `P` is the type of its variables.
    pub fn subscribable<P: DeserializeOwned + Serialize>(&mut self, resource: &str) {
        // Through the Rust type, as the notifier's URIs go, so that both spell one URI alike.
        let topic = |template: &str, shape: &Shape, params: crate::value::Node<'_>| {
            decode::<P>(shape, params).map(|params| expand(template, &params))
        };
        self.change(|registry| {
            registry
                .resource_mut(resource)
                .map(|resource| resource.topic = Some(topic))
        });
    }

    /// Sets the method that runs while one URI of a resource has subscribers.
    pub fn watch<I, F>(&mut self, resource: &str, method: impl OperationFn<S, I, F>)
    where
        I: DeserializeOwned + Send + 'static,
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let handler = self.handler(method);
        self.change(|registry| {
            registry
                .resource_mut(resource)
                .map(|resource| resource.watch = Some(handler))
        });
    }

    /// Sets the method that completes one variable of a resource.
    pub fn complete_resource<F>(
        &mut self,
        resource: &str,
        variable: &'static str,
        method: impl OperationFn<S, Completion, F>,
    ) where
        F: Future<Output = Result<Vec<String>, Error>> + Send + 'static,
    {
        let completer = (variable, self.handler(method));
        self.change(|registry| {
            registry
                .resource_mut(resource)
                .map(|resource| resource.completers.push(completer))
        });
    }

    /// Adds a dynamic prompt. Its method gives a `Vec<PromptMessage>`; or an `Option` of one, and
    /// then `fallback` answers for `None`.
    pub fn prompt<I, O, F>(
        &mut self,
        operation: Operation,
        fallback: &'static [Message],
        method: impl OperationFn<S, I, F>,
    ) where
        I: DeserializeOwned + Send + 'static,
        O: IntoOutput,
        F: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let handler = Message::handler(fallback, self.handler(method));
        self.change(|registry| registry.add_prompt(operation, handler));
    }

    /// Adds a static prompt.
    pub fn static_prompt(&mut self, operation: Operation, messages: &'static [Message]) {
        let handler = Message::handler(messages, Handler::fixed(|| Output::Empty));
        self.change(|registry| registry.add_prompt(operation, handler));
    }

    /// Sets the method that completes one argument of a prompt.
    pub fn complete_prompt<F>(
        &mut self,
        prompt: &str,
        argument: &'static str,
        method: impl OperationFn<S, Completion, F>,
    ) where
        F: Future<Output = Result<Vec<String>, Error>> + Send + 'static,
    {
        let completer = (argument, self.handler(method));
        self.change(|registry| {
            registry
                .prompt_mut(prompt)
                .map(|prompt| prompt.completers.push(completer))
        });
    }

    /// Adds a `toServer` notification. The operation's name is its JSON-RPC method.
    pub fn incoming<I, F>(&mut self, operation: Operation, method: impl OperationFn<S, I, F>)
    where
        I: DeserializeOwned + Send + 'static,
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let handler = self.handler(method);
        self.change(|registry| {
            let operation = operation.of_kind(OperationKind::Notification);
            let method = operation.name().to_owned();
            registry.custom.insert(method, (operation, handler));
            Ok(())
        });
    }

    /// Declares a `toClient` notification, so that a listener can ask for it.
    pub fn outgoing(&mut self, name: &'static str, method: &'static str) {
        self.change(|registry| {
            registry.outgoing.push((name, method));
            Ok(())
        });
    }

    /// Finishes the description.
    pub fn into_builder(self) -> Builder {
        let mut builder = Builder::new(self.registry);
        builder.settings.config = self.config;
        #[cfg(feature = "tasks")]
        let builder = builder.offer_tasks(crate::dispatch::rerun_task);
        #[cfg(feature = "api")]
        let builder = self.apis.plug_into(builder);
        builder
    }

    fn handler<I, O, F>(&self, method: impl OperationFn<S, I, F>) -> Handler
    where
        I: DeserializeOwned + Send + 'static,
        O: IntoOutput,
        F: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let state = Arc::clone(&self.state);
        Handler::new(move |context, input| method(Arc::clone(&state), context, input))
    }

    fn change(&mut self, change: impl FnOnce(&mut Registry) -> Result<(), ServerError>) {
        if let Ok(registry) = &mut self.registry
            && let Err(error) = change(registry)
        {
            self.registry = Err(error);
        }
    }
}
