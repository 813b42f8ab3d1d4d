//! Requests to the HTTP APIs that a design's `apis` names.
//!
//! A tool with `request` needs no Rust. This is for a method that combines several requests. They
//! get the API's URL, credentials, limits and retries, and `?` answers as a `request` tool would.
//!
//! ```
//! use mcp_gen_runtime::{Context, Error};
//! use serde::Deserialize;
//! use serde_json::json;
//!
//! #[derive(Deserialize)]
//! struct Order {
//!     payment: u64,
//! }
//!
//! async fn refund(ctx: &Context, id: &str) -> Result<String, Error> {
//!     let shop = ctx.api("shop")?;
//!     let order: Order = shop.get("/orders/{id}").path("id", id).json().await?;
//!     let refund = json!({"payment": order.payment});
//!     Ok(shop.post("/refunds").body(refund).text().await?)
//! }
//! ```

mod body;
mod bridge;
mod compact;
mod configured;
mod credentials;
mod description;
mod digits;
pub(crate) mod download;
mod error;
mod exchange;
mod job;
mod job_requests;
#[cfg(any(feature = "__metrics", feature = "otel"))]
mod observed;
mod options;
mod outgoing;
mod paging;
mod reply;
mod request;
mod secrets;
mod styles;
mod token;

pub use error::ApiError;
pub(crate) use options::Apis;
pub use reply::Reply;
pub use request::{Api, Request};
