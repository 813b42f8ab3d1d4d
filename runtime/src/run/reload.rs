//! Replaces a running server's operations as its design is edited.

use std::error::Error;
use std::ffi::OsString;

use tracing::Level;

use super::{flags, log};
use crate::base::ServerError;
use crate::server::{Builder, Server};

/// It blocks until the next edit, and gives the new server or the text of what is wrong.
pub(super) type Reloads = Box<dyn Iterator<Item = Result<Builder, String>> + Send>;

pub(super) fn start(
    server: &Server,
    arguments: Vec<OsString>,
    reloads: Reloads,
) -> Result<(), ServerError> {
    let (server, runtime) = (server.clone(), tokio::runtime::Handle::current());
    let successor = move |builder: Result<Builder, String>| -> Result<Server, Box<dyn Error>> {
        let (builder, _) = flags::apply(builder?, &arguments)?;
        #[cfg(feature = "http")]
        let builder = builder.without_http_options();
        #[cfg(feature = "tasks")]
        let builder = builder.without_task_store();
        Ok(builder.reloaded(true).build()?)
    };
    let follow = move || {
        let _entered = runtime.enter();
        for builder in reloads {
            match successor(builder).map(|next| server.reload(next)) {
                Ok(()) => log::say(Level::INFO, "reloaded the design"),
                Err(cause) => log::say(
                    Level::ERROR,
                    &format!("{cause}\nthe last good design is still being served"),
                ),
            }
        }
    };
    let spawned = std::thread::Builder::new().spawn(follow);
    spawned
        .map(drop)
        .map_err(|error| ServerError::io("cannot watch the design", error))
}
