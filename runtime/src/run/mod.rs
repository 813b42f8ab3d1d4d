//! A server as a whole program: flags, logs, signals and exit code.

mod flags;
#[cfg(feature = "json-log")]
mod json_log;
mod log;
mod reload;
#[cfg(feature = "otel")]
mod traces;

use std::ffi::OsString;
use std::io::{self, Write as _};
use std::process::ExitCode;

use tracing::Level;

use self::flags::Action;
pub use self::flags::OPTIONS;
use self::reload::Reloads;
use crate::base::ServerError;
use crate::server::{Builder, Server};

const WRONG_CALL: u8 = 2;

impl Builder {
    /// Runs the server as the whole program, on a runtime of its own, and gives `main` its result.
    ///
    /// It reads the standard flags (see `--help`), logs to standard error unless a `tracing`
    /// subscriber is set already, and stops gracefully on Ctrl-C, SIGTERM or the end of its input.
    #[must_use = "return this from `main`"]
    pub fn run(self) -> ExitCode {
        self.run_with(own_arguments(), None)
    }

    /// For `mcp-gen serve`: with these flags, and each of `reloads` in turn in place of this server.
    #[doc(hidden)]
    pub fn run_with(self, arguments: Vec<OsString>, reloads: Option<Reloads>) -> ExitCode {
        let run = move || match tokio::runtime::Builder::new_multi_thread()
            .enable_all()
            .build()
        {
            Ok(runtime) => {
                let code = runtime.block_on(self.run_program(arguments, reloads));
                // A blocking call that outlived its grace period must not keep the process alive.
                runtime.shutdown_background();
                code
            }
            Err(error) => fail(&ServerError::io("cannot start the async runtime", error)),
        };
        // One runtime cannot be started on a thread of another.
        match tokio::runtime::Handle::try_current() {
            Ok(_) => std::thread::spawn(run).join().unwrap_or(ExitCode::FAILURE),
            Err(_) => run(),
        }
    }

    /// Like [`run`](Self::run), on the caller's tokio runtime.
    #[must_use = "return this from `main`"]
    pub async fn run_async(self) -> ExitCode {
        self.run_program(own_arguments(), None).await
    }

    async fn run_program(self, arguments: Vec<OsString>, reloads: Option<Reloads>) -> ExitCode {
        let serve = async |builder: Builder, address| {
            log::start();
            let server = builder.reloaded(reloads.is_some()).build_async().await?;
            if let Some(reloads) = reloads {
                reload::start(&server, arguments.clone(), reloads)?;
            }
            #[cfg(feature = "otel")]
            let traces = traces::start(server.registry().info.text("name").unwrap_or_default())?;
            let serving = serve(server, address);
            #[cfg(feature = "otel")]
            let serving = traces::flushed_after(traces, serving);
            serving.await
        };
        let title = ["name", "version"].map(|key| self.info(key).unwrap_or_default());
        let title = title.join(" ");
        let served = match flags::apply(self, &arguments) {
            Ok((builder, Action::Help)) => {
                let settings = builder.settings.config.sources.map(|all| all.help());
                print(&format!(
                    "{title}\n\n{OPTIONS}{}",
                    settings.unwrap_or_default()
                ))
            }
            Ok((_, Action::Version)) => print(&format!("{title}\n")),
            Ok((builder, Action::Catalog)) => {
                builder.build().and_then(|server| print_catalog(&server))
            }
            Ok((builder, Action::Stdio)) => serve(builder, None).await,
            Ok((builder, Action::Http(address))) => serve(builder, Some(address)).await,
            Err(error) => {
                let _ = writeln!(
                    io::stderr(),
                    "error: {error}\n\nFor the options, try --help."
                );
                return ExitCode::from(WRONG_CALL);
            }
        };
        log::end();
        served.map_or_else(|error| fail(&error), |()| ExitCode::SUCCESS)
    }
}

fn own_arguments() -> Vec<OsString> {
    std::env::args_os().skip(1).collect()
}

async fn serve(server: Server, address: Option<String>) -> Result<(), ServerError> {
    let stop = stop_signal().map_err(|error| ServerError::io("cannot watch for signals", error))?;
    #[cfg(feature = "prometheus")]
    let (_metrics, stop) = {
        let (mut work, draining) = (
            tokio::task::JoinSet::new(),
            crate::base::Cancellation::default(),
        );
        if let Some(address) = server.start_metrics(&mut work, draining.clone()).await? {
            log::say(Level::INFO, &format!("metrics at http://{address}/metrics"));
        }
        (work, async move {
            stop.await;
            draining.cancel();
        })
    };
    match address {
        None => server.serve_stdio_until(stop).await,
        #[cfg(feature = "http")]
        Some(address) => {
            let http = server.serve_http(address).await?;
            log::say(Level::INFO, &format!("listening on {}", http.url()));
            stop.await;
            http.shutdown().await;
            Ok(())
        }
        #[cfg(not(feature = "http"))]
        Some(_) => Err(ServerError::new(
            "this server was built without the `http` feature of mcp-gen-runtime",
        )),
    }
}

/// Listens from now on, so that a signal just after `listening on` is not missed.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
    let (mut interrupt, mut broken) = (ctrl_c()?, ctrl_break()?);
    // These stand for SIGTERM: a closed console, and a stopped container.
    let (mut close, mut shutdown) = (ctrl_close()?, ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = broken.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
    })
}

fn print_catalog(server: &Server) -> Result<(), ServerError> {
    let catalog = server.catalog();
    let tree = crate::value::Node::parse(&catalog, usize::MAX)
        .and_then(|tree| serde_json::to_string_pretty(&tree));
    print(&format!("{}\n", tree.as_ref().unwrap_or(&catalog)))
}

fn print(text: &str) -> Result<(), ServerError> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(ServerError::io("cannot write to standard output", error))
        }
        _ => Ok(()),
    }
}

fn fail(error: &ServerError) -> ExitCode {
    log::end();
    log::say(Level::ERROR, &format!("error: {error}"));
    ExitCode::FAILURE
}
