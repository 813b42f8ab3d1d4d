//! Finding a design's package, and running cargo on it.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use mcp_gen_codegen::Generated;
use mcp_gen_dsl::diagnostic::Diagnostic;
use mcp_gen_dsl::outline::Outline;
use serde::Deserialize;

use crate::message::Message;
use crate::translate::{Report, translate};

/// The Cargo package that holds a design's code.
#[derive(Debug)]
pub struct Package {
    /// The folder of its `Cargo.toml`.
    pub folder: PathBuf,
    /// Whether its build script has the generator.
    pub generates_itself: bool,
    /// Its name in that file.
    pub name: String,
    /// The program that `cargo run` starts, if that is clear.
    pub program: Option<String>,
    /// The folder of its workspace.
    pub workspace: PathBuf,
    target: PathBuf,
}

/// What becomes of cargo's own stderr.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Shown,
    /// It is given only if cargo fails for a reason of its own.
    Hidden,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Member>,
    workspace_root: PathBuf,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Member {
    name: String,
    default_run: Option<String>,
    manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

impl Member {
    fn program(&self) -> Option<String> {
        let mut programs = self.targets.iter().filter(|target| target.kind == ["bin"]);
        let only = programs.next().filter(|_| programs.next().is_none());
        (self.default_run.clone()).or(only.map(|target| target.name.clone()))
    }
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    kind: Option<String>,
}

impl Package {
    /// The package around `path`, which need not exist yet.
    ///
    /// # Errors
    ///
    /// If cargo cannot be run, or refuses the manifest.
    pub fn around(path: &Path) -> io::Result<Option<Self>> {
        let path = std::path::absolute(path)?;
        let existing = path.ancestors().find(|folder| folder.is_dir());
        // On Windows, std's canonical form has a prefix that Cargo stumbles over.
        let existing = dunce::canonicalize(existing.unwrap_or(&path))?;
        let Some(folder) = (existing.ancestors()).find(|one| one.join("Cargo.toml").is_file())
        else {
            return Ok(None);
        };
        let output = run(cargo(folder).args(["metadata", "--no-deps", "--format-version=1"]))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            let cause = cause.trim().trim_start_matches("error: ");
            return Err(io::Error::other(format!(
                "cargo cannot read the crate: {cause}"
            )));
        }
        let metadata: Metadata = serde_json::from_slice(&output.stdout)?;
        let is_here = |member: &&Member| {
            let parent = member.manifest_path.parent().map(dunce::canonicalize);
            parent.is_some_and(|parent| parent.is_ok_and(|parent| parent == folder))
        };
        let is_generator = |one: &Dependency| {
            one.name == "mcp-gen-codegen" && one.kind.as_deref() == Some("build")
        };
        Ok(metadata.packages.iter().find(is_here).map(|member| Self {
            folder: folder.to_owned(),
            generates_itself: member.dependencies.iter().any(is_generator),
            name: member.name.clone(),
            program: member.program(),
            workspace: metadata.workspace_root.clone(),
            target: metadata.target_directory.clone(),
        }))
    }

    /// The newer of the debug and release builds of its program.
    pub fn latest_build(&self) -> Option<PathBuf> {
        let program = format!("{}{EXE_SUFFIX}", self.program.as_ref()?);
        let builds = ["debug", "release"].into_iter().filter_map(|profile| {
            let path = self.target.join(profile).join(&program);
            Some((path.metadata().ok()?.modified().ok()?, path))
        });
        builds.max().map(|(_, path)| path)
    }

    /// Runs `cargo check` with `arguments`. `generated` is the code of the design that `outline` is of.
    ///
    /// # Errors
    ///
    /// If cargo cannot be run. If it runs and fails, the report has an error.
    pub fn check(
        &self,
        outline: &Outline,
        generated: &Generated,
        arguments: &[OsString],
        progress: Progress,
    ) -> io::Result<Report> {
        let mut command = cargo(&self.folder);
        command.args(["check", "--message-format=json"]);
        match progress {
            Progress::Shown => command.stderr(Stdio::inherit()),
            Progress::Hidden => command.env("CARGO_TERM_QUIET", "true"),
        };
        let output = run(command.args(arguments))?;
        let messages: Vec<_> = Message::all(&String::from_utf8_lossy(&output.stdout)).collect();
        let mut report = translate(&messages, &self.workspace, outline, generated);
        if !output.status.success() && !messages.iter().any(Message::is_error) {
            let mut diagnostic = Diagnostic::error("cargo-failed", "`cargo check` failed");
            let cause = String::from_utf8_lossy(&output.stderr);
            diagnostic
                .notes
                .extend((!cause.is_empty()).then(|| cause.trim().to_owned()));
            report.fail(diagnostic);
        }
        Ok(report)
    }
}

/// The folder decides the toolchain and the configuration, as it does when the user runs cargo there.
fn cargo(folder: &Path) -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(folder);
    command
}

fn run(command: &mut Command) -> io::Result<Output> {
    let named = |error| io::Error::other(format!("cannot run `cargo`: {error}"));
    command.output().map_err(named)
}
