//! Packaging a crate's program.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mcp_gen_check::Package;
use serde_json::Value;

use crate::fault::{Fault, Outcome};
use crate::output;

/// Tells of dependencies that an image's build would not find.
pub(super) fn note_outside_crates(package: &Package) -> Outcome {
    // This also trims a new crate's lock file, which the image's `--locked` needs.
    let metadata = cargo(&package.folder, &["metadata", "--format-version=1"])?;
    let metadata: Value = serde_json::from_str(&metadata).map_err(Fault::input)?;
    let all = metadata["packages"].as_array().into_iter().flatten();
    let outside = all.filter(|other| match other["source"].as_str() {
        Some(source) => source.starts_with("git+file:"),
        None => !Path::new(text(&other["manifest_path"])).starts_with(&package.workspace),
    });
    let outside: Vec<_> = outside.map(|other| text(&other["name"])).collect();
    if !outside.is_empty() {
        output::note(format_args!(
            "the crate is not self-contained, so its image will not build: it takes {} from elsewhere on this machine. \
             Depend on a git URL, or on a copy inside the crate, as `mcp-gen new --vendor` makes.",
            outside.join(" and ")
        ));
    }
    Ok(())
}

/// Gives the path of the release build.
pub(super) fn build(package: &Package, program: &str) -> Outcome<PathBuf> {
    let format = "--message-format=json-render-diagnostics";
    let arguments = ["build", "--release", "--bin", program, format];
    let messages = cargo(&package.folder, &arguments)?;
    let executable = |line: &str| {
        let message: Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    (messages.lines().find_map(executable))
        .ok_or_else(|| Fault::input("`cargo build` made no program"))
}

/// Gives cargo's stdout. Its progress and its errors go to the user.
fn cargo(folder: &Path, arguments: &[&str]) -> Outcome<String> {
    let mut command = Command::new("cargo");
    command.args(arguments).current_dir(folder);
    let ran = (command.stderr(Stdio::inherit()).output())
        .map_err(|error| Fault::input(format!("cannot run `cargo`: {error}")))?;
    match ran.status.success() {
        true => Ok(String::from_utf8_lossy(&ran.stdout).into_owned()),
        false => Err(Fault::input(format!("`cargo {}` failed", arguments[0]))),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
