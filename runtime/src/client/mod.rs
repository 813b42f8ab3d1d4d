//! A client for any MCP server, in any [`Revision`](crate::Revision).
//!
//! ```no_run
//! use mcp_gen_runtime::client::{Client, ClientError, Transport};
//! use serde_json::json;
//!
//! # async fn run() -> Result<(), ClientError> {
//! let client = Client::connect(Transport::http("http://127.0.0.1:8080/mcp")).await?;
//! for tool in client.list_tools().await? {
//!     println!("{}", tool.name);
//! }
//! let result = client.call_tool("add", json!({"a": 1, "b": 2})).await?;
//! println!("{}", result.text());
//! client.close().await;
//! # Ok(())
//! # }
//! ```

mod builder;
mod call;
mod catalog;
mod connection;
mod error;
mod following;
mod handle;
mod hub;
mod in_flight;
mod input;
mod lenient;
mod link;
#[cfg(feature = "sign-in")]
mod login;
#[doc(hidden)]
pub mod low_level;
mod messages;
mod mirror;
mod negotiate;
#[cfg(feature = "schema")]
mod output_schema;
mod paging;
mod results;
mod rounds;
mod router;
#[cfg(feature = "sign-in")]
pub mod sign_in;
mod subscription;
mod task;
mod task_state;
mod tool_result;
mod tools;
mod transport;
#[doc(hidden)]
pub mod typed;

pub use self::builder::ClientBuilder;
pub use self::call::Call;
pub use self::catalog::{Prompt, PromptArgument, Resource, ResourceTemplate, ServerInfo, Tool};
pub use self::error::ClientError;
pub use self::handle::Client;
pub use self::hub::{Hub, HubConfig, HubTool};
pub use self::messages::{Notification, Progress};
pub use self::results::{PromptResult, ResourceResult};
pub use self::subscription::{Interest, Subscription};
pub use self::task::{Started, Task};
pub use self::task_state::{TaskState, TaskStatus};
pub use self::tool_result::ToolResult;
pub use self::transport::Transport;
