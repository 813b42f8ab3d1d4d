//! What a generated server does on the wire.

mod arguments;
mod discovery;
mod errors;
mod extensions;
mod input;
mod limits;
mod links;
mod middleware;
mod observers;
mod policy;
mod process;
mod prompts;
mod resources;
mod resumption;
mod revisions;
mod stalls;
mod streams;
mod subscriptions;
mod subsets;
#[path = "../support/mod.rs"]
#[allow(unreachable_pub, reason = "shared with another test binary")]
mod support;
