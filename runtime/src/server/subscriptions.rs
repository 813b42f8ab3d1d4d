//! A subscription to a resource, and the `watch` method that runs while it has any.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::FutureExt;

use super::Server;
use super::call::{CallRequest, Context, Handler, Operation};
use super::fault::{Fault, caught};
use super::origin::Origin;
use super::registry::ResourceEntry;
use crate::base::{Cancellation, Switch};
use crate::protocol::Revision;
use crate::session::Subscription;
use crate::uri::Match;
use crate::value::{Node, Violations};

impl Server {
    /// The checked variables of a URI that matched `resource`.
    pub(crate) fn variables(
        &self,
        resource: &ResourceEntry,
        found: &Match<'_>,
    ) -> Result<Node<'static>, Violations> {
        let (operation, mode) = (&resource.operation, self.settings().arguments);
        let mut variables = found.to_params(operation.input)?;
        operation.check_input(&mut variables, mode)?;
        Ok(variables)
    }

    pub(crate) fn subscription(
        &self,
        resource: &ResourceEntry,
        uri: &str,
        topic: String,
        variables: Node<'static>,
    ) -> Subscription {
        let watch = resource.watch.clone().map(|handler| {
            let (server, operation, topic) =
                (self.clone(), Arc::clone(&resource.operation), topic.clone());
            let watch = move |stop| server.watch(operation, handler, topic, variables, stop);
            Box::new(|stop| drop(tokio::spawn(watch(stop).boxed()))) as _
        });
        Subscription {
            uri: uri.to_owned(),
            topic,
            enabled: resource.enabled.clone(),
            watch,
        }
    }

    /// Repeats a subscription that another replica accepted. That replica checked the caller's rights.
    pub(crate) fn subscription_from_replica(&self, uri: &str, topic: &str) -> Subscription {
        let found = self.registry().resource_at(uri, |resource, found| {
            let variables = self.variables(resource, &found).ok()?;
            Some(self.subscription(resource, uri, topic.to_owned(), variables))
        });
        // That replica may run a newer design.
        found.flatten().unwrap_or_else(|| Subscription {
            uri: uri.to_owned(),
            topic: topic.to_owned(),
            enabled: Switch::default(),
            watch: None,
        })
    }

    /// It runs for all the subscribers of one URI, and so on behalf of none of them.
    async fn watch(
        self,
        operation: Arc<Operation>,
        handler: Handler,
        topic: String,
        variables: Node<'static>,
        stop: Cancellation,
    ) {
        let unrequested = CallRequest {
            origin: Origin::internal(),
            method: None,
            uri: Some(topic),
            revision: Revision::ALL[0],
            message: Bytes::new(),
            meta: &[],
            cancel: stop.clone(),
        };
        let context = Context::new(&self, &operation, unrequested);
        let watching = caught(async {
            let running = context.start(&handler, variables)?;
            running.await.map_err(Fault::Internal)
        });
        if let Some(Err(fault)) = stop.unless_cancelled(watching).await {
            let (resource, cause) = (operation.name(), fault.to_string());
            tracing::error!(resource, cause, "a watch method failed");
        }
    }
}
