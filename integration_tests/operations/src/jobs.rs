//! The server of `jobs.yaml`, with the standard flags.

/// Its generated code.
pub mod generated {
    include!(concat!(env!("OUT_DIR"), "/jobs/mod.rs"));
}

use std::io::Write;
use std::time::Duration;

use mcp_gen_runtime::{Caller, Context, Error, Progress};

/// What authentication attaches to a caller, and no store can keep.
#[derive(Clone)]
struct Badge(String);

async fn work(ctx: &Context, job: generated::Job) -> Result<String, Error> {
    let generated::Job {
        journal,
        key,
        millis,
        ..
    } = job;
    let mut journal = std::fs::File::options()
        .create(true)
        .append(true)
        .open(journal)?;
    let mut note = |line: String| journal.write_all(line.as_bytes());
    note(format!("{key}\n"))?;
    ctx.progress(Progress::new(1.0).with_message(format!("Working on {key}")))
        .await;
    tokio::time::sleep(Duration::from_millis(millis.into())).await;
    note(format!("{key} ended\n"))?;
    let badge = ctx.caller().data().map_or("", |Badge(badge)| badge);
    Ok(format!("{key}{badge}"))
}

fn main() -> std::process::ExitCode {
    let mut builder =
        generated::server().limits(|limits| limits.shutdown_grace = Duration::from_secs(2));
    if std::env::var_os("JOBS_USERS").is_some() {
        // Takes `X-User: NAME SCOPE…` at its word.
        builder = builder.authenticate(|request| async move {
            let user = request
                .headers
                .get("x-user")
                .and_then(|user| user.to_str().ok());
            let mut words = user.unwrap_or("nobody").split(' ');
            let name = words.next().unwrap_or_default();
            Ok(Caller::new(name, words).with_data(Badge(format!(" for {name}"))))
        });
    }
    builder.run()
}
