//! Tools that call an API, against scripted servers on loopback.

mod bridge;
mod credentials;
mod failures;
mod jobs;
mod recorder;
mod replies;
mod requests;
mod shortening;
mod typed;
