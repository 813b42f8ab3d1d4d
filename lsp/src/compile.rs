//! Regenerates and runs `cargo check` on a thread of its own, so that the server answers meanwhile.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};

use crossbeam_channel::{Receiver, Sender, unbounded};
use mcp_gen_check::{Package, Progress, Report, generated_folder};
use mcp_gen_dsl::Design;
use mcp_gen_dsl::diagnostic::Diagnostic;

/// As much as a main thread has, for the deepest design that the limits allow.
const STACK: usize = 8 << 20;

pub(crate) struct Compiler {
    /// Takes the main file of a design that was saved.
    pub(crate) saved: Sender<PathBuf>,
    pub(crate) reports: Receiver<(PathBuf, Report)>,
}

impl Compiler {
    pub(crate) fn start() -> std::io::Result<Self> {
        let ((saved, due), (done, reports)) = (unbounded::<PathBuf>(), unbounded());
        std::thread::Builder::new()
            .stack_size(STACK)
            .spawn(move || {
                while let Ok(first) = due.recv() {
                    // However often a design was saved during the last run, it needs only one more.
                    for path in due.try_iter().chain([first]).collect::<BTreeSet<_>>() {
                        let report = compile(&path).unwrap_or_else(|cause| Some(failure(&*cause)));
                        proc_macro2::extra::invalidate_current_thread_spans();
                        if report.is_some_and(|report| done.send((path, report)).is_err()) {
                            return;
                        }
                    }
                }
            })?;
        Ok(Self { saved, reports })
    }
}

/// Gives nothing for a design with errors, which the editor shows already.
fn compile(path: &Path) -> Result<Option<Report>, Box<dyn Error>> {
    let (design, outline) = Design::outlined(path, &|_| None);
    let Ok(generated) = design.and_then(|design| mcp_gen_codegen::generate(&design)) else {
        return Ok(None);
    };
    let Some(package) = Package::around(path)? else {
        return Ok(Some(Report::default()));
    };
    // A design may be only for `mcp-gen serve`, so saving never starts a folder of code.
    match generated_folder(path, &generated, &package) {
        Some(folder) => drop(generated.write(folder)?),
        None if package.generates_itself => {}
        None => return Ok(Some(Report::default())),
    }
    Ok(Some(package.check(
        &outline,
        &generated,
        &[],
        Progress::Hidden,
    )?))
}

fn failure(cause: &dyn Error) -> Report {
    let mut report = Report::default();
    report.fail(Diagnostic::error("cargo-failed", cause.to_string()));
    report
}
