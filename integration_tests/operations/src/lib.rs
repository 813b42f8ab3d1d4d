//! The server that these tests run, in their own process or as the program `probe`.

use std::sync::Arc;

use mcp_gen_runtime::Builder;
use tokio::sync::Semaphore;

/// The code of `probe.yaml`.
pub mod generated {
    include!(concat!(env!("OUT_DIR"), "/probe/mod.rs"));
}

/// What a test steers the server's methods with.
#[derive(Debug)]
pub struct State {
    /// Each permit lets one call of `wait` return.
    pub release: Semaphore,
    /// Each permit makes a watched clock report a change.
    pub ticks: Semaphore,
}

/// What an authentication hook attaches to its caller.
#[derive(Clone, Debug)]
pub struct Plan(pub &'static str);

/// The server, and its controls.
pub fn probe() -> (Builder, Arc<State>) {
    let state = Arc::new(State {
        release: Semaphore::new(0),
        ticks: Semaphore::new(0),
    });
    let services = generated::Services {
        state: Arc::clone(&state),
    };
    (generated::server(services), state)
}
