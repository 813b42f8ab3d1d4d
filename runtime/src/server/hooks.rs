//! The user's own code in a request's path: who sees what, what wraps a method, and what runs at the end.

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::call::{CallInfo, CallOutput, Context, Handler, Middleware, Next};
use super::{Builder, Server};
use crate::base::{Caller, Error, OperationInfo};

type Visibility = dyn Fn(&Caller, &OperationInfo<'_>) -> bool + Send + Sync;
type Cleanup = dyn FnOnce() -> BoxFuture<'static, ()> + Send;

#[derive(Default)]
pub(crate) struct Hooks {
    pub(crate) visibility: Vec<Box<Visibility>>,
    cleanup: Mutex<CleanupState>,
}

#[derive(Default)]
struct CleanupState {
    hooks: Vec<Box<Cleanup>>,
    transports: usize,
}

impl Builder {
    /// Decides for each caller which operations exist. A hidden one is not listed, called, read,
    /// subscribed to, completed or suggested. With several hooks, all must agree.
    ///
    /// ```
    /// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
    /// # use generated::Greeter;
    /// // Hides what the caller could not use anyway.
    /// let server = generated::server(Greeter)
    ///     .visible_if(|caller, operation| operation.scopes.iter().all(|scope| caller.has_scope(scope)))
    ///     .build()?;
    /// # assert_eq!(generated::call(&server, "greet", "Ada"), "Hello, Ada!");
    /// # Ok::<(), mcp_gen_runtime::ServerError>(())
    /// ```
    pub fn visible_if(
        mut self,
        hook: impl Fn(&Caller, &OperationInfo<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.settings.hooks.visibility.push(Box::new(hook));
        self
    }

    /// Runs before a resource is read or subscribed to, with its variables as `P`: the generated
    /// `…Params`, or any other serde type. An error refuses, as one from the method would.
    pub fn validate_resource<P, F>(
        mut self,
        name: impl Into<String>,
        validator: impl Fn(Context, P) -> F + Send + Sync + 'static,
    ) -> Self
    where
        P: DeserializeOwned + Send + 'static,
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let validator = Handler::new(validator);
        let member = Middleware::new(Some(name.into()), move |_, _, next: Next| {
            let validating = next.start(&validator);
            async move {
                validating?.await?;
                next.run().await
            }
        });
        // Validators come first, in the order that they were added.
        let chain = &mut self.settings.chain;
        let position = chain.partition_point(|other| other.resource.is_some());
        chain.insert(position, member);
        self
    }

    /// Wraps every call, once its input is valid: tools, reads, prompts, lists, completions,
    /// subscriptions and notifications. It may skip the method, run it again, or change its
    /// arguments or its output, both of which are checked again. The first added is outermost.
    ///
    /// ```
    /// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
    /// # use generated::Greeter;
    /// use mcp_gen_runtime::CallOutput;
    ///
    /// let server = generated::server(Greeter)
    ///     .middleware(async |_ctx, _call, next| {
    ///         let output = next.run().await?;
    ///         Ok(match output.as_text() {
    ///             Some(text) => CallOutput::text(text.replace("Ada", "someone")),
    ///             None => output,
    ///         })
    ///     })
    ///     .build()?;
    /// # assert_eq!(generated::call(&server, "greet", "Ada"), "Hello, someone!");
    /// # Ok::<(), mcp_gen_runtime::ServerError>(())
    /// ```
    pub fn middleware<F>(
        mut self,
        around: impl Fn(Context, CallInfo, Next) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<CallOutput, Error>> + Send + 'static,
    {
        self.settings.chain.push(Middleware::new(None, around));
        self
    }

    /// Runs before every method, once its input is valid. An error refuses the call, as one from
    /// the method would. It is [`middleware`](Self::middleware) with nothing to do afterwards.
    ///
    /// ```
    /// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
    /// # use generated::Greeter;
    /// use mcp_gen_runtime::Error;
    ///
    /// let server = generated::server(Greeter)
    ///     .before_call(async |_ctx, call| match call.arguments["name"].as_str() {
    ///         Some("root") => Err(Error::failed("That name is reserved.")),
    ///         _ => Ok(()),
    ///     })
    ///     .build()?;
    /// # assert_eq!(generated::call(&server, "greet", "root"), "That name is reserved.");
    /// # assert_eq!(generated::call(&server, "greet", "Ada"), "Hello, Ada!");
    /// # Ok::<(), mcp_gen_runtime::ServerError>(())
    /// ```
    pub fn before_call<F>(
        self,
        hook: impl Fn(Context, CallInfo) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        self.middleware(move |context, call, next| {
            let before = hook(context, call);
            async move {
                before.await?;
                next.run().await
            }
        })
    }

    /// Runs once, when the last of the server's stdio and HTTP transports has stopped and its calls
    /// have ended. Hooks run last added first, each for at most the grace period.
    pub fn on_shutdown<F>(mut self, hook: impl FnOnce() -> F + Send + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let hooks = &mut self.settings.hooks.cleanup.get_mut().hooks;
        hooks.push(Box::new(move || Box::pin(async move { hook().await })));
        self
    }
}

/// One running transport. The last to finish runs the cleanup hooks.
pub(crate) struct RunningTransport(Server);

impl RunningTransport {
    pub(crate) fn begin(server: &Server) -> Self {
        server.first_settings().hooks.cleanup.lock().transports += 1;
        for part in &server.first_settings().plugged_in {
            part.start(server);
        }
        Self(server.clone())
    }

    pub(crate) async fn finish(self) {
        let server = self.0.clone();
        drop(self);
        let hooks = {
            let mut state = server.first_settings().hooks.cleanup.lock();
            if state.transports > 0 {
                return;
            }
            std::mem::take(&mut state.hooks)
        };
        for part in &server.first_settings().plugged_in {
            if let Some(stopping) = part.stop(&server) {
                stopping.await;
            }
        }
        for hook in hooks.into_iter().rev() {
            // A task, so that one hook's panic does not stop the others.
            let grace = server.settings().limits.shutdown_grace;
            let ran = tokio::time::timeout(grace, tokio::spawn(hook())).await;
            if !matches!(ran, Ok(Ok(()))) {
                tracing::error!("a shutdown hook panicked, or outlasted the grace period");
            }
        }
    }
}

impl Drop for RunningTransport {
    fn drop(&mut self) {
        self.0.first_settings().hooks.cleanup.lock().transports -= 1;
    }
}
